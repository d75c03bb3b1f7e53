"""Tables with a word or a sentence in each row: their cells, and which of these hold what."""

import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import regex

from debias.tags import Evidence, tag_evidence
from med_jax.core.grid import Grid, sample_lines, split_text, trimmed
from med_jax.core.paths import PathLike
from med_jax.core.text import Text

# The heading of the column that a table of sentences gains.
TAGGED = "tagged"

_WORD_HEADINGS = ("word", "words", "token", "tokens", "form", "wordform")
_TAG_HEADINGS = ("tag", "tags", "pos", "upos", "xpos", "postag", "partofspeech")
_SENTENCE_HEADINGS = (TAGGED, "sentence", "sentences", "text", "utterance", "transcription")
_CSV_ROW = re.compile(r'[^\s|/]+[,;]"?[A-Z][A-Z$_-]*"?')
_CSV_HEADER = re.compile(
    r'("?\w[\w ]*"?[,;])+"?(sentence|text)"?([,;]"?\w[\w ]*"?)*', re.IGNORECASE
)
# Such as 12, s12, doc1-3 or GEN 1:1.
_ID = re.compile(r"(\w{1,12} )?(?=\S*\d)\S{1,40}")
_NO_WORD = regex.compile(r"\s|\w\p{Sentence_Terminal}+\W*$")
_UNSPACED_SCRIPT = regex.compile(r"[\p{Line_Break=ID}\p{Line_Break=SA}\p{Tibetan}]")
_MOST_TITLE_ROWS, _SAMPLE_ROWS = 20, 500

Rows = Sequence[Sequence[str]]


class Columns(NamedTuple):
    """Places of columns, and numbers of lines.

    In a table of sentences, `word` is their column, and `tag` the one to write them to, tagged.
    """

    word: int = 0
    tag: int = 1
    header: int | None = None
    first: int = 0  # the first line after any titles and header
    lacks_tag: bool = False  # the header names no column of tags, so `tag` is a new one
    holds_sentences: bool = False
    evidence: Evidence = Evidence.STRONG  # that `tag` holds tags


def find_columns(
    grid: Grid, known_tags: Collection[str] = (), *, is_spaced: bool = False
) -> Columns | None:
    """None unless a header or the cells show what the rows hold.

    Args:
        is_spaced: whether the cells were found by splitting lines at spaces.
    """
    filled = ((place, trimmed(row)) for place, row in enumerate(grid.rows))
    sample = dict(itertools.islice((row for row in filled if row[1]), _SAMPLE_ROWS))
    first = 0
    # Titles are single cells above a header, or phrases that an empty row sets off from the rest.
    for place, cells in itertools.islice(sample.items(), _MOST_TITLE_ROWS):
        if named := _named_columns(grid, place, sample, known_tags, is_spaced):
            return named
        if len(cells) > 1:
            above = [row for n, row in sample.items() if n < place]
            if above and place - 1 not in sample and all(" " in row[0] for row in above):
                first, sample = grid.lines[place], {n: r for n, r in sample.items() if n >= place}
            break
    found = _unnamed_columns(list(sample.values()), known_tags, " " if is_spaced else "\t")
    return found and found._replace(first=first)


def _named_columns(
    grid: Grid, place: int, sample: dict[int, list[str]], known: Collection[str], is_spaced: bool
) -> Columns | None:
    names = ["".join(filter(str.isalpha, cell[:100].lower())) for cell in sample[place]]
    word, tag, sentence = (
        next((names.index(heading) for heading in headings if heading in names), None)
        for headings in (_WORD_HEADINGS, _TAG_HEADINGS, _SENTENCE_HEADINGS)
    )
    if word is None and sentence is None:
        return None
    line, new = grid.lines[place], max(map(len, grid.rows))
    # A sentence about words and tags is no header.
    if word is not None and tag is not None and not (is_spaced and _is_ragged(sample, place)):
        return Columns(word, tag, line, line + 1)
    # Nor is "word NOUN".
    below = [row for n, row in sample.items() if n > place and len(row) == 2]
    is_tagged = (
        len(names) == 2
        and tag_evidence(below or [sample[place]], known, marks="\t") == Evidence.STRONG
    )
    if is_spaced or is_tagged:
        return None
    if word is not None and len(names) > 1:
        return Columns(word, new, line, line + 1, lacks_tag=True)
    is_lone_word = len(names) == 1 and _is_word_list([row[0] for row in sample.values()])
    if sentence is not None and not is_lone_word:
        is_new = names[sentence] != TAGGED
        new = len(grid.rows[place]) if grid.is_csv else new
        return Columns(sentence, new if is_new else sentence, line, line + 1, is_new, True)
    return None


def _is_ragged(sample: dict[int, list[str]], header: int) -> bool:
    widths = [len(row) for place, row in sample.items() if place > header]
    return 10 * widths.count(len(sample[header])) <= 9 * len(widths)


def _unnamed_columns(rows: Rows, known: Collection[str], marks: str) -> Columns | None:
    wide = [row for row in rows if len(row) > 1]
    pairs = [row for row in wide if len(row) == 2 and all(row)]
    width = max((2, 3), key=lambda n: sum(len(row) == n for row in wide))
    # A word has its tag on most lines of spaced columns, though maybe not on all of tabbed ones.
    is_regular = 2 * sum(len(row) == width for row in rows) >= len(rows) or marks != " "
    if width == 3 and is_regular:
        # Such rows are refused, with a message that asks for a header.
        ends = [[row[0], row[-1]] for row in wide]
        if tag_evidence(ends, known, marks=marks) == Evidence.STRONG:
            return Columns()
    elif pairs and is_regular:
        evidence = tag_evidence(pairs, known, marks=marks)
        swapped = tag_evidence([pair[::-1] for pair in pairs], known, marks=marks)
        has_ids = 2 * sum(bool(_ID.fullmatch(first)) for first, _ in pairs) > len(rows)
        if evidence == Evidence.STRONG:
            return Columns()
        if has_ids and marks != " ":
            return Columns(1, 1, holds_sentences=True)
        if swapped == Evidence.STRONG and len(pairs) > 1:
            return Columns(1, 0)
        if evidence and not has_ids and 2 * len(pairs) >= len(rows):
            return Columns(evidence=evidence)
    if not wide and _is_word_list([row[0] for row in rows]):
        return Columns()
    return Columns(0, 0, holds_sentences=True) if 2 * len(wide) < len(rows) else None


def _is_word_list(cells: Sequence[str]) -> bool:
    """In a script without spaces, a line without one may be a whole sentence."""
    if len(cells) < 2 or 2 * sum(map(bool, map(_NO_WORD.search, cells))) >= len(cells):
        return False
    is_unspaced = 2 * sum(map(bool, map(_UNSPACED_SCRIPT.search, cells))) >= len(cells)
    return not is_unspaced or any(not any(map(str.isalnum, cell)) for cell in cells)


def looks_like_csv(text: Text) -> bool:
    lines = [line[:1000] for line in sample_lines(text) if line.strip(",; ")]
    if lines and _CSV_HEADER.fullmatch(lines[0]) and ", " not in lines[0]:
        return True
    return 2 * sum(bool(_CSV_ROW.fullmatch(line)) for line in lines) > len(lines)


def split_csv(path: PathLike, text: Text, *, is_whole: bool) -> Grid:
    """At commas, semicolons or tabs, whichever most lines have outside their quotes."""
    lines = [re.sub(r'"[^"]*"(?=[,;\t]|$)', "", line) for line in sample_lines(text)]
    counts = {mark: sum(mark in line for line in lines) for mark in ",;\t"}
    separator = max(counts, key=counts.__getitem__)
    return split_text(path, text, separator, is_whole=is_whole)


def is_tabbed(text: Text) -> bool:
    lines = list(filter(str.strip, sample_lines(text)))
    return 2 * sum("\t" in line.strip() for line in lines) >= len(lines)


def split_plain(path: PathLike, text: Text, head: Text, *, holds_sentences: bool = False) -> Grid:
    """At tabs or, in a line without one, at spaces. A quote is a token, unless all are quoted.

    Args:
        head: the start of the file that `text` is a piece of, or all of it.
        holds_sentences: split at tabs alone.
    """
    sample = list(filter(None, sample_lines(head)))
    if all(line.startswith('"') and line.endswith('"') and "\t" in line for line in sample):
        return split_text(path, text, "\t")
    # Among tabbed lines, one with only spaces is a title or a word that has lost its tag.
    tabbed = 10 * sum("\t" in line for line in sample) > 7 * len(sample)

    def split(line: str) -> list[str]:
        if "\t" in line or holds_sentences:
            return line.split("\t")
        return [line] if tabbed and not line.split(" ")[-1].isupper() else line.split()

    rows = list(map(split, text.lines))
    return Grid(path, rows, text.numbers(len(rows)), text=text)


def sentence_place(row: Sequence[str], columns: Columns) -> int:
    """The place of a row's sentence. Among numbered lines, one may lack its number."""
    lacks_id = not columns.header and len(row) == 1 and not _ID.fullmatch(row[0].strip())
    return 0 if lacks_id else columns.word
