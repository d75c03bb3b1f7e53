"""Which cells of a table with a word in each row hold the word and its tag."""

from collections.abc import Sequence
from typing import NamedTuple

from med_jax.core.files import PathLike, Text
from med_jax.core.grid import Grid, split_text, trimmed

_WORD_HEADINGS = ("word", "words", "token", "tokens", "form", "wordform")
_TAG_HEADINGS = ("tag", "tags", "pos", "upos", "xpos", "postag", "partofspeech")
_MOST_TITLE_ROWS = 20


class Columns(NamedTuple):
    """`tag` is None where a header names no column of tags."""

    word: int = 0
    tag: int | None = 1
    header: int | None = None  # its place among the rows


def find_columns(rows: Sequence[Sequence[str]]) -> Columns:
    """A header may follow titles, which are single cells."""
    for place, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        names = ["".join(filter(str.isalpha, cell[:100].lower())) for cell in trimmed(row)]
        word, tag = (
            next((names.index(heading) for heading in headings if heading in names), None)
            for headings in (_WORD_HEADINGS, _TAG_HEADINGS)
        )
        # "word POS" could be a row of a tagset with possessives, but not the first of a text.
        if word is not None and (tag is not None or len(names) > 2):
            return Columns(word, tag, place)
        if len(names) > 1:
            break
    return Columns()


def split_csv(path: PathLike, text: Text) -> Grid:
    """At commas or at semicolons, whichever more lines have."""
    lines = text.lines
    return split_text(path, text, max(",;\t", key=lambda mark: sum(mark in line for line in lines)))
