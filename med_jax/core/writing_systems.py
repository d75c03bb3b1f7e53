"""Identifies writing systems, to detect text in a script that a model has never seen."""

import functools
import unicodedata
from collections.abc import Iterable


def scripts_of(text: Iterable[str]) -> set[str]:
    """Returns the names of the scripts that these characters belong to."""
    return set(map(script, set(text))) - {""}


@functools.cache
def script(character: str) -> str:
    """Returns a character's script, such as LATIN, CYRILLIC, CJK or DIGIT.

    This is the first word of its Unicode name. It is empty for marks, spaces and punctuation.
    """
    if unicodedata.category(character)[0] in "MZP":
        return ""
    return unicodedata.name(character, "UNNAMED").partition(" ")[0]
