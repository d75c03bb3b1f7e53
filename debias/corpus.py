"""Reading tagged and untagged text."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from debias.sheets import (
    UNIVERSAL_TAG,
    Columns,
    find_columns,
    looks_like_csv,
    split_csv,
    split_plain,
)
from debias.tokenizer import Tokenizer
from med_jax.core import spreadsheets
from med_jax.core.errors import UserError, error_at
from med_jax.core.files import PathLike, Text, extension, read_text
from med_jax.core.grid import Grid, trimmed
from med_jax.core.workbooks import find_conversion

Sentences = Sequence[Sequence[str]]

FORMATS = ("conllu", "columns", "pipes", "slashes", "text", "tokenized")
TAG_COLUMNS = {"upos": 3, "xpos": 4}
UNLABELLED = "_"
MAX_SENTENCE_LENGTH, MAX_LINE_LENGTH, MAX_TAGS = 10_000, 500_000, 1_000

SEPARATORS = {"pipes": "|", "slashes": "/"}
# The second kind has lost its tabs, which is to be reported and not read as running text.
_CONLLU_ROW = re.compile(
    r" *\d+([-.]\d+)? *(\t[^\t]*){4}|\d+( +\S+){2} +[A-Z_]+( +\S+){2} +[\d_]+( +\S+){3}$"
)
_CONLLU_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_BREAK = re.compile(r"[\t\n\r]")
_SAMPLE_LINES = 500

Content = TypeVar("Content")


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str]  # `UNLABELLED` where there is none
    lines: list[int]  # of each word


@dataclasses.dataclass(frozen=True)
class Corpus:
    """Where a line is a sentence, an empty line is an empty sentence, to keep two files in step.

    Attributes:
        multiwords: each multiword token of a CoNLL-U file, followed by its words.
        text: the file as it was.
        grid: the cells of a file in the format `columns`.
    """

    path: PathLike
    format: str
    tag_column: str
    sentences: list[Sentence]
    multiwords: list[list[str]]
    text: Text
    grid: Grid | None = None

    @property
    def words(self) -> list[list[str]]:
        return [sentence.words for sentence in self.sentences]

    @property
    def tagset(self) -> set[str]:
        return set().union(*(sentence.tags for sentence in self.sentences)) - {UNLABELLED}

    def tokenizer(self) -> Tokenizer:
        return Tokenizer.imitating((w for words in self.words for w in words), self.multiwords)

    @property
    def excess(self) -> str | None:
        if (count := len(self.tagset)) > MAX_TAGS:
            return f"there are {count:,} different tags, and the limit is {MAX_TAGS:,}"
        return None

    def require_tags(self) -> None:
        if not self.tagset:
            raise UserError(
                f"{self.path} has no tags when read as {self.format}. Give CoNLL-U, `word TAG` "
                "lines or word|TAG sentences, or set --format or --tag_column."
            )
        if self.excess:
            raise UserError(f"{self.path}: {self.excess}. Is its format {self.format}?")


def read_corpus(
    path: PathLike,
    *,
    format: str | None = None,
    tag_column: str = "upos",
    sheet: str | None = None,
    encoding: str = "utf-8",
    tokenizer: Tokenizer | None = None,
) -> Corpus:
    """Reads any of `FORMATS`, plain or gzipped; by default, the one that the content shows.

    xlsx and CSV files are in the format `columns`.
    """
    if spreadsheets.is_workbook(path):
        grid = spreadsheets.read_sheet(
            path, sheet, lambda g: find_columns(g.rows).header is not None
        )
        return _from_grid(grid, tag_column)
    text = read_text(path, encoding)
    if format in (None, "columns") and (extension(path) == ".csv" or looks_like_csv(text)):
        return _from_grid(split_csv(path, text), tag_column)
    return parse_corpus(path, text, format, tag_column, tokenizer)


def parse_corpus(
    path: PathLike,
    text: Text,
    format: str | None = None,
    tag_column: str = "upos",
    tokenizer: Tokenizer | None = None,
) -> Corpus:
    lines = text.lines
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            problem = f"a line has {len(line):,} characters, and the limit is {MAX_LINE_LENGTH:,}."
            raise error_at(path, number, f"{problem} Put each sentence on a line of its own.")
    format = format or recognize_format(lines)
    multiwords: list[list[str]] = []
    if format == "columns":
        return _from_grid(split_plain(path, text), tag_column)
    if format == "conllu":
        column = TAG_COLUMNS[tag_column]
        blocks = _blocks((number, line.strip() and line) for number, line in enumerate(lines, 1))
        sentences = [_conllu(path, block, column, multiwords) for block in blocks]
        sentences = [sentence for sentence in sentences if sentence.words]
    elif format in SEPARATORS:
        sentences = [_inline(path, *pair, SEPARATORS[format]) for pair in enumerate(lines, 1)]
    else:
        split: Callable[[str], list[str]] = str.split
        if format == "text":
            split = (tokenizer or Tokenizer()).tokenize
        sentences = [
            Sentence(words, [UNLABELLED] * len(words), [number] * len(words))
            for number, words in enumerate(map(split, lines), 1)
        ]
    return _checked(Corpus(path, format, tag_column, sentences, multiwords, text))


def _checked(corpus: Corpus) -> Corpus:
    """Refuses an empty or overlong text, and puts universal tags in capitals."""
    if not any(corpus.words):
        raise UserError(f"{corpus.path} has no text.")
    for words, _, numbers in corpus.sentences:
        if len(words) > MAX_SENTENCE_LENGTH:
            raise error_at(
                corpus.path,
                numbers[0],
                f"a sentence has {len(words):,} words, and the limit is {MAX_SENTENCE_LENGTH:,}. "
                "Split it into sentences.",
            )
    tagset = corpus.tagset
    if all(map(UNIVERSAL_TAG.fullmatch, tagset)) and any(tag != tag.upper() for tag in tagset):
        for sentence in corpus.sentences:
            sentence.tags[:] = map(str.upper, sentence.tags)
    return corpus


def recognize_format(lines: Sequence[str]) -> str:
    sample = list(itertools.islice(filter(str.strip, lines), _SAMPLE_LINES))
    if any(map(_CONLLU_ROW.match, sample)):
        return "conllu"
    tokens = [token for line in sample for token in line.split()]
    for name, separator in SEPARATORS.items():
        if 2 * sum(separator in token[1:-1] for token in tokens) > len(tokens):
            return name
    rows = [line.strip().split("\t") if "\t" in line else line.split() for line in sample]
    if 2 * sum("\t" in line.strip() for line in sample) > len(sample) and any(
        UNIVERSAL_TAG.fullmatch(cell) for row in rows for cell in row[1:]
    ):
        return "columns"
    if find_columns(rows).header is not None and any("\t" in line for line in sample):
        return "columns"
    tags = [row[1] for row in rows if len(row) == 2]
    if tags and 2 * len(tags) >= len(rows):
        # Two-word sentences look like this too, but their second words are not all alike.
        in_capitals = 2 * sum(map(str.isupper, tags)) > len(tags)
        if in_capitals or 3 * len(set(tags)) <= len(tags) or any("\t" in line for line in sample):
            return "columns"
    one_word_per_line = all(len(row) == 1 for row in rows) and len(rows) > 1
    return "columns" if one_word_per_line else "text"


def _blocks(rows: Iterable[tuple[int, Content]]) -> Iterator[list[tuple[int, Content]]]:
    """The runs of numbered rows between empty ones."""
    runs = itertools.groupby(rows, key=lambda row: bool(row[1]))
    return (list(run) for is_filled, run in runs if is_filled)


def _conllu(
    path: PathLike, block: list[tuple[int, str]], column: int, multiwords: list[list[str]]
) -> Sentence:
    sentence, words_owed = Sentence([], [], []), 0
    for number, line in block:
        if line.lstrip("\ufeff ").startswith("#"):
            continue
        cells = line.split("\t")
        if len(cells) < 10 or not (match := _CONLLU_ID.fullmatch(cells[0].strip("\ufeff "))):
            raise error_at(
                path, number, "a CoNLL-U row needs 10 tab-separated columns, the first its number."
            )
        if match[2] == "-":
            multiwords.append([cells[1]])
            words_owed = int(match[3]) - int(match[1]) + 1
        elif not match[2]:
            sentence.words.append(cells[1].strip())
            sentence.tags.append(cells[column].strip() or UNLABELLED)
            sentence.lines.append(number)
            if words_owed > 0:
                multiwords[-1].append(cells[1])
                words_owed -= 1
    return sentence


def _from_grid(grid: Grid, tag_column: str) -> Corpus:
    columns = find_columns(grid.rows)
    first = columns.first
    rows = zip(grid.lines[first:], map(trimmed, grid.rows[first:]), strict=True)
    sentences = [_columns(grid, block, columns) for block in _blocks(rows)]
    return _checked(Corpus(grid.path, "columns", tag_column, sentences, [], grid.text, grid))


def _columns(grid: Grid, block: list[tuple[int, list[str]]], columns: Columns) -> Sentence:
    sentence = Sentence([], [], [])
    for number, cells in block:
        if columns.header is None and len(cells) > 2:
            raise error_at(
                grid.path,
                number,
                f"found {len(cells)} columns where a word and its tag were expected. If the word "
                "has a space, put a tab before the tag; if there are more columns, add a header "
                "with `word` and `tag`.",
            )
        word, tag = (
            cells[place] if place is not None and place < len(cells) else ""
            for place in columns[:2]
        )
        fault = grid.name and find_conversion(grid.rows[number - 1][columns.word :][:1])
        if fault or not word or _BREAK.search(word + tag):
            raise error_at(grid.path, number, f"{fault or 'a word is missing or spans lines'}.")
        sentence.words.append(word)
        sentence.tags.append(tag or UNLABELLED)
        sentence.lines.append(number)
    return sentence


def _inline(path: PathLike, number: int, line: str, separator: str) -> Sentence:
    sentence = Sentence([], [], [])
    for token in line.split():
        word, _, tag = token.rpartition(separator)
        if not (word and tag):
            raise error_at(
                path,
                number,
                f"{token[:50]!r} is not word{separator}TAG. Give it a tag, or _ for none.",
            )
        sentence.words.append(word)
        sentence.tags.append(tag)
        sentence.lines.append(number)
    return sentence
