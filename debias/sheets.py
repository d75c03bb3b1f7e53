"""Tables with a word in each row: their cells, and which of these hold the word and its tag."""

import re
from typing import NamedTuple

from med_jax.core.files import PathLike
from med_jax.core.grid import Grid, split_text, trimmed
from med_jax.core.text import Text

# Those of Universal Dependencies, and of Petrov, Das and McDonald (2012).
UNIVERSAL_TAG = re.compile(
    r"AD[JPV]|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PA?RT|PRON|PROPN|PUNCT|SYM|VERB|[X.]", re.IGNORECASE
)

_WORD_HEADINGS = ("word", "words", "token", "tokens", "form", "wordform")
_TAG_HEADINGS = ("tag", "tags", "pos", "upos", "xpos", "postag", "partofspeech")
_CSV_ROW = re.compile(r'[^\s|/]+[,;]"?[A-Z][A-Z$_-]*"?')
_MOST_TITLE_ROWS, _SAMPLE_ROWS, _SAMPLE_LETTERS = 20, 200, 10_000


class Columns(NamedTuple):
    """Places of columns, and numbers of lines."""

    word: int
    tag: int
    header: int | None
    first: int  # the first line after any titles and header
    lacks_tag: bool = False  # the header names no column of tags, so `tag` is a new one


def find_columns(grid: Grid) -> Columns:
    """Titles are single cells above a header, or phrases that an empty row sets off from tags."""
    sample, first = list(map(trimmed, grid.rows[:_SAMPLE_ROWS])), 0
    for place, cells in enumerate(sample[:_MOST_TITLE_ROWS]):
        names = ["".join(filter(str.isalpha, cell[:100].lower())) for cell in cells]
        word, tag = (
            next((names.index(heading) for heading in headings if heading in names), None)
            for headings in (_WORD_HEADINGS, _TAG_HEADINGS)
        )
        if word is not None and (tag is not None or len(names) > 2):
            line, new = grid.lines[place], max(map(len, grid.rows))
            return Columns(word, new if tag is None else tag, line, line + 1, tag is None)
        if len(cells) > 1:
            is_set_off = place and not sample[place - 1]
            if is_set_off and all(" " in row[0] for row in sample[:place] if row):
                first = grid.lines[place]
            break
    pairs = [cells for cells in sample if len(cells) == 2]
    left, right = (sum(bool(UNIVERSAL_TAG.fullmatch(p[side])) for p in pairs) for side in (0, 1))
    tag_is_first = 2 * left > len(pairs) > 2 * right and len(pairs) > 1
    return Columns(int(tag_is_first), int(not tag_is_first), None, first)


def looks_like_csv(text: Text) -> bool:
    lines = [line for line in Text(text.content[:_SAMPLE_LETTERS]).lines if line.strip(",; ")]
    return 2 * sum(bool(_CSV_ROW.fullmatch(line)) for line in lines) > len(lines)


def split_csv(path: PathLike, text: Text, *, is_whole: bool) -> Grid:
    """At commas, semicolons or tabs, whichever most lines have."""
    lines = text.lines
    separator = max(",;\t", key=lambda mark: sum(mark in line for line in lines))
    return split_text(path, text, separator, is_whole=is_whole)


def split_plain(path: PathLike, text: Text, head: Text) -> Grid:
    """At tabs or, in a line without one, at spaces. A quote is a token, unless all are quoted.

    Args:
        head: the start of the file that `text` is a piece of, or all of it.
    """
    sample = list(filter(None, head.lines))
    if all(line.startswith('"') and line.endswith('"') and "\t" in line for line in sample):
        return split_text(path, text, "\t")
    # Among tabbed lines, one with only spaces is a title or a word that has lost its tag.
    tabbed = 10 * sum("\t" in line for line in sample) > 7 * len(sample)

    def split(line: str) -> list[str]:
        if "\t" in line:
            return line.split("\t")
        return [line] if tabbed and not line.split(" ")[-1].isupper() else line.split()

    rows = list(map(split, text.lines))
    return Grid(path, rows, text.numbers(len(rows)), text=text)
