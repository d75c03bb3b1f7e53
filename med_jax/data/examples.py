"""What MED is asked, and what it learns from."""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from poet.tags import subtags

MAX_FORM_LENGTH = 250
MAX_LETTERS, MAX_DISTINCT_SUBTAGS, MAX_DISTINCT_TAGS = 10_000, 1_000, 50_000
_CONTROL = re.compile(r"[\0\t\n\r]")


class Query(NamedTuple):
    """A word to inflect. `source_tag` is empty for a lemma; `tag` is empty in untagged data."""

    source: str
    tag: str = ""
    source_tag: str = ""

    @property
    def tags(self) -> tuple[str, str]:
        return self.tag, self.source_tag


class Example(NamedTuple):
    query: Query
    form: str


class Answer(NamedTuple):
    """A form, and the chance that it is right, where that is known."""

    form: str
    probability: float | None = None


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


def with_reversed_pairs(
    examples: Sequence[Example], reverse: bool
) -> tuple[list[Example], np.ndarray]:
    """The examples, and each backwards too where its source has a tag; and their origins."""
    pairs = list(examples)
    if reverse and examples[0].query.source_tag:
        pairs += [
            Example(q._replace(source=form, tag=q.source_tag, source_tag=q.tag), q.source)
            for q, form in examples
        ]
    return pairs, np.arange(len(pairs)) % len(examples)
