"""Converts the plain values that Python callers pass into queries and examples."""

from collections.abc import Set

from med_jax.core.errors import UserError
from med_jax.core.values import as_text, describe, is_missing, items_of
from med_jax.data.examples import Example, Query


def as_query(item: object) -> Query:
    """Converts (source, tag), (source, tag, source_tag) or a bare word into a `Query`.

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
    """Converts (query, form) pairs into examples. Each query is read as by `as_query`."""
    pairs = [tuple(items_of(cell, "a query and its form")) for cell in items_of(cells, "cells")]
    if odd := [pair for pair in pairs if len(pair) != 2]:
        raise UserError(f"Expected ((source, tag), form), not {describe(odd[0])}.")
    return [Example(as_query(query), as_text(form, "a form")) for query, form in pairs]
