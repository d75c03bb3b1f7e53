"""Tables with a word in each row: their cells, and which of these hold the word and its tag."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from med_jax.core.files import PathLike, Text
from med_jax.core.grid import Grid, split_text, trimmed

# Those of Universal Dependencies, and of Petrov, Das and McDonald (2012).
UNIVERSAL_TAG = re.compile(
    r"AD[JPV]|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PA?RT|PRON|PROPN|PUNCT|SYM|VERB|[X.]", re.IGNORECASE
)

_WORD_HEADINGS = ("word", "words", "token", "tokens", "form", "wordform")
_TAG_HEADINGS = ("tag", "tags", "pos", "upos", "xpos", "postag", "partofspeech")
_CSV_ROW = re.compile(r'[^\s|/]+[,;]"?[A-Z][A-Z$_-]*"?')
_MOST_TITLE_ROWS, _SAMPLE_ROWS, _SAMPLE_LETTERS = 20, 200, 10_000


class Columns(NamedTuple):
    """Places of columns and rows. `tag` is None where a header names no column of tags."""

    word: int
    tag: int | None
    header: int | None
    first: int  # the first row after any titles and header


def find_columns(rows: Sequence[Sequence[str]]) -> Columns:
    """Titles are single cells above a header, or phrases that an empty row sets off from tags."""
    sample, first = list(map(trimmed, rows[:_SAMPLE_ROWS])), 0
    for place, cells in enumerate(sample[:_MOST_TITLE_ROWS]):
        names = ["".join(filter(str.isalpha, cell[:100].lower())) for cell in cells]
        word, tag = (
            next((names.index(heading) for heading in headings if heading in names), None)
            for headings in (_WORD_HEADINGS, _TAG_HEADINGS)
        )
        if word is not None and (tag is not None or len(names) > 2):
            return Columns(word, tag, place, place + 1)
        if len(cells) > 1:
            is_set_off = place and not sample[place - 1]
            first = place if is_set_off and all(" " in r[0] for r in sample[:place] if r) else 0
            break
    pairs = [cells for cells in sample if len(cells) == 2]
    left, right = (sum(bool(UNIVERSAL_TAG.fullmatch(p[side])) for p in pairs) for side in (0, 1))
    tag_is_first = 2 * left > len(pairs) > 2 * right and len(pairs) > 1
    return Columns(int(tag_is_first), int(not tag_is_first), None, first)


def looks_like_csv(text: Text) -> bool:
    lines = [line for line in Text(text.content[:_SAMPLE_LETTERS]).lines if line.strip(",; ")]
    return 2 * sum(bool(_CSV_ROW.fullmatch(line)) for line in lines) > len(lines)


def split_csv(path: PathLike, text: Text) -> Grid:
    """At commas, semicolons or tabs, whichever most lines have."""
    lines = text.lines
    return split_text(path, text, max(",;\t", key=lambda mark: sum(mark in line for line in lines)))


def split_plain(path: PathLike, text: Text) -> Grid:
    """At tabs or, in a line without one, at spaces. A quote is a token, unless all are quoted."""
    lines = text.lines
    if all(line.startswith('"') and line.endswith('"') and "\t" in line for line in lines if line):
        return split_text(path, text, "\t")
    # Among tabbed lines, one with only spaces is a title or a word that has lost its tag.
    tabbed = 10 * sum("\t" in line for line in lines) > 7 * sum(map(bool, lines))

    def split(line: str) -> list[str]:
        cells = line.split("\t" if "\t" in line else None)
        return (
            [line] if tabbed and "\t" not in line and not line.split(" ")[-1].isupper() else cells
        )

    return Grid(path, list(map(split, lines)), range(1, len(lines) + 1), text=text)
