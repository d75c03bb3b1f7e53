"""Prediction with a trained ensemble: ranked forms, probabilities and table completion."""
