"""From a trained ensemble to ranked forms with probabilities, and to filled tables."""
