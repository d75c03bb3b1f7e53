"""Morphological tags as sequences of subtags."""

import functools
import re

Subtags = tuple[str, ...]
Tag = str | Subtags

MAX_SUBTAGS = 64
MAX_TAG_LENGTH = 1000
MAX_NESTING = 8

# A brace group, as in case={NOM/ACC}, is one value whatever it holds.
_SUBTAG_AND_MARK = re.compile(r"((?:\{[^{}]*\}|[^;,()])*)([;,()]|$)")


@functools.lru_cache(maxsize=2**16)
def subtags(tag: str) -> Subtags:
    """Splits a tag at commas and semicolons. A nested subtag keeps the path that leads to it.

    >>> subtags("V; NOM(1,SG);ACC(2,SG)")
    ('V', 'NOM(1)', 'NOM(SG)', 'ACC(2)', 'ACC(SG)')

    Raises:
        ValueError: if the tag is past a limit or its brackets do not pair up.
    """
    if len(tag) > MAX_TAG_LENGTH:
        raise ValueError(f"a tag has {len(tag):,} characters, and the limit is {MAX_TAG_LENGTH:,}")
    found: list[str] = []
    heads: list[str] = []
    previous_mark = ""
    for text, mark in _SUBTAG_AND_MARK.findall(tag):
        name = "=".join(part.strip() for part in text.split("="))
        if mark == "(":
            heads.append(name)
            if len(heads) > MAX_NESTING:
                raise ValueError(f"a tag nests its brackets over {MAX_NESTING} deep")
        elif name or (previous_mark, mark) == ("(", ")"):
            found.append("(".join([*heads, name]) + ")" * len(heads))
        if mark == ")":
            if not heads:
                raise ValueError(f"the tag {tag!r} closes a bracket that it did not open")
            heads.pop()
        previous_mark = mark
    if heads:
        raise ValueError(f"the tag {tag!r} opens a bracket that it does not close")
    if len(found) > MAX_SUBTAGS:
        raise ValueError(f"a tag has {len(found)} subtags, and the limit is {MAX_SUBTAGS}")
    return tuple(found)


def as_subtags(tag: Tag) -> Subtags:
    """Splits a tag that is a string, and returns a tuple of subtags as it is."""
    return subtags(tag) if isinstance(tag, str) else tag
