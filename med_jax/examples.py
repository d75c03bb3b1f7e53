"""What MED is asked, and what it learns from."""

from collections.abc import Iterable
from typing import NamedTuple

from poet.tags import subtags

MAX_FORM_LENGTH = 250


class Query(NamedTuple):
    """A word to inflect. `source_tag` is empty for a lemma; `tag` is empty in untagged data."""

    source: str
    tag: str = ""
    source_tag: str = ""


class Example(NamedTuple):
    query: Query
    form: str


def as_queries(items: Iterable[str | tuple[str, ...]]) -> list[Query]:
    """Accepts plain tuples, and plain words for untagged data."""
    return [Query(item) if isinstance(item, str) else Query(*item) for item in items]


def find_problem(query: Query, form: str = "") -> str | None:
    """Why MED cannot take this row, if it cannot."""
    if not query.source.strip():
        return "the source word is empty"
    if (length := max(len(query.source), len(form))) > MAX_FORM_LENGTH:
        return f"a word has {length:,} letters, and the limit is {MAX_FORM_LENGTH}"
    try:
        subtags(query.tag)
        subtags(query.source_tag)
    except ValueError as error:
        return str(error)
    return None
