"""What MED is asked, and what it learns from."""

import re
from collections.abc import Set
from typing import NamedTuple

from med_jax.core.errors import UserError
from med_jax.core.values import as_text, describe, is_missing, items_of
from poet.tags import subtags

MAX_FORM_LENGTH = 250
MAX_LETTERS, MAX_DISTINCT_SUBTAGS, MAX_DISTINCT_TAGS = 10_000, 1_000, 50_000
_CONTROL = re.compile(r"[\0\t\n\r]")


class Query(NamedTuple):
    """A word to inflect. `source_tag` is empty for a lemma; `tag` is empty in untagged data."""

    source: str
    tag: str = ""
    source_tag: str = ""


class Example(NamedTuple):
    query: Query
    form: str


class Answer(NamedTuple):
    """A form, and the chance that it is right, where that is known."""

    form: str
    probability: float | None = None


def as_query(item: object) -> Query:
    """A query from a caller's (source, tag, source_tag), or a plain word for untagged data.

    A missing value, such as None or NaN, counts as empty.
    """
    if isinstance(item, str) or is_missing(item):
        return Query(as_text(item, "a word"))
    parts = () if isinstance(item, Set) else tuple(items_of(item, "a word and its tags"))
    if not 0 < len(parts) <= len(Query._fields):
        raise UserError(
            f"Expected (source, tag) or (source, tag, source_tag), not {describe(item)}."
        )
    return Query(*(part if type(part) is str else as_text(part, "a word or tag") for part in parts))


def as_examples(cells: object) -> list[Example]:
    """Examples from a caller's (query, form) pairs."""
    pairs = [tuple(items_of(cell, "a query and its form")) for cell in items_of(cells, "cells")]
    if odd := [pair for pair in pairs if len(pair) != 2]:
        raise UserError(f"Expected ((source, tag), form), not {describe(odd[0])}.")
    return [Example(as_query(query), as_text(form, "a form")) for query, form in pairs]


def find_problem(query: Query, form: str = "") -> str | None:
    """Why MED cannot take this row, if it cannot."""
    if not query.source.strip():
        return "the source word is empty"
    if (length := max(len(query.source), len(form))) > MAX_FORM_LENGTH:
        return f"a word has {length:,} letters, and the limit is {MAX_FORM_LENGTH}"
    if _CONTROL.search(query.source + form):
        return "a word holds a line break, a tab or a null character"
    try:
        subtags(query.tag)
        subtags(query.source_tag)
    except ValueError as error:
        return str(error)
    return None


def find_excess(tags: Set[str], letters: Set[str]) -> str | None:
    """Why a model cannot have this vocabulary, if it cannot."""
    for name, count, limit in (
        ("letters", len(letters), MAX_LETTERS),
        ("subtags", len(set().union(*map(subtags, tags))), MAX_DISTINCT_SUBTAGS),
        ("tags", len(tags - {""}), MAX_DISTINCT_TAGS),
    ):
        if count > limit:
            return f"there are {count:,} different {name}, and the limit is {limit:,}"
    return None
