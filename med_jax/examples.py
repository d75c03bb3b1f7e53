"""What MED is asked, and what it learns from."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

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


def as_queries(items: Iterable[str | tuple[str, ...]]) -> list[Query]:
    """Accepts plain tuples, and plain words for untagged data."""
    return [Query(item) if isinstance(item, str) else Query(*item) for item in items]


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


def find_excess(examples: Sequence[Example]) -> str | None:
    """Why a model cannot have the vocabulary of these examples, if it cannot."""
    tags = {tag for query, _ in examples for tag in (query.tag, query.source_tag)}
    letters = set("".join(query.source + form for query, form in examples))
    for name, count, limit in (
        ("letters", len(letters), MAX_LETTERS),
        ("subtags", len(set().union(*map(subtags, tags))), MAX_DISTINCT_SUBTAGS),
        ("tags", len(tags - {""}), MAX_DISTINCT_TAGS),
    ):
        if count > limit:
            return f"there are {count:,} different {name}, and the limit is {limit:,}"
    return None
