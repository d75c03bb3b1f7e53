"""Writing systems, to tell text of a kind that a model has never seen."""

import functools
import unicodedata
from collections.abc import Iterable


def scripts_of(text: Iterable[str]) -> set[str]:
    return set(map(script, set(text))) - {""}


@functools.cache
def script(character: str) -> str:
    """Such as LATIN, CYRILLIC, CJK or DIGIT; empty for a mark, a space or punctuation."""
    if unicodedata.category(character)[0] in "MZP":
        return ""
    return unicodedata.name(character, "UNNAMED").partition(" ")[0]
