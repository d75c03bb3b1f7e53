"""Array helpers that know nothing of either model."""
