"""Random choices that repeat."""

import hashlib


def lot(seed: int, question: object, form: str) -> bytes:
    """A sort key that orders forms at random, but always alike for one seed and one question."""
    return hashlib.sha256(ascii((seed, question, form)).encode()).digest()
