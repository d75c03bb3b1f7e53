"""Morphological tags: their subtags, and the order in which a model reads them."""

import collections
import functools
import re
import statistics
from collections.abc import Iterable, Sequence

Subtags = tuple[str, ...]

MAX_SUBTAGS = 64
MAX_TAG_LENGTH = 1000

# A brace group, as in case={NOM/ACC}, is one value whatever it holds.
_PIECE = re.compile(r"((?:\{[^{}]*\}|[^;,()])*)([;,()]|$)")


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
    for text, mark in _PIECE.findall(tag):
        name = "=".join(part.strip() for part in text.split("="))
        if mark == "(":
            heads.append(name)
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


class TagOrder:
    """Puts subtags in the order of the training data, however they were typed."""

    def __init__(self, training_tags: Sequence[Subtags]) -> None:
        self._seen = {tuple(sorted(tag)): tag for tag in reversed(training_tags)}
        places = collections.defaultdict(list)
        for tag in self._seen.values():
            for place, subtag in enumerate(tag):
                places[subtag].append(place)
        self._usual_place = {subtag: statistics.fmean(found) for subtag, found in places.items()}

    def arrange(self, tag: Subtags) -> Subtags:
        alphabetical = tuple(sorted(tag))
        return self._seen.get(alphabetical) or tuple(
            sorted(alphabetical, key=lambda subtag: self._usual_place.get(subtag, MAX_SUBTAGS))
        )


def order_is_meaningful(rows: Iterable[tuple[object, Subtags, str]]) -> bool:
    """Whether two orders of the same subtags give different forms, in (word, subtags, form)."""
    forms: dict[object, dict[Subtags, set[str]]] = collections.defaultdict(dict)
    for word, tag, form in rows:
        forms[word, tuple(sorted(tag))].setdefault(tag, set()).add(form)
    return any(len(set(map(frozenset, orders.values()))) > 1 for orders in forms.values())
