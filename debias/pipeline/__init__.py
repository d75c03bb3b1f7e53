"""Whole tasks from files to files: projecting, training, tagging, and the first two in one run."""
