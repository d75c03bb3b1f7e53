"""Reads and writes inflection tables. Each file format implements `base.TableFormat`."""
