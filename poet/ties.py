"""Reproducible random tie-breaking."""

import hashlib


def tie_break_key(seed: int, question: object, form: str) -> bytes:
    """Returns a sort key that orders forms at random, the same way for one seed and question."""
    return hashlib.sha256(ascii((seed, question, form)).encode()).digest()
