"""Reading tagged and untagged text."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from debias.corpus import (
    MAX_LINE_LENGTH,
    MAX_SENTENCE_LENGTH,
    SEPARATORS,
    TAG_COLUMNS,
    UNLABELLED,
    Corpus,
    Sentence,
)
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
from med_jax.core.errors import error_at
from med_jax.core.files import PathLike, extension
from med_jax.core.grid import Grid, trimmed
from med_jax.core.text import Text, read_text
from med_jax.core.workbooks import find_conversion

# The second kind has lost its tabs, which is to be reported and not read as running text.
_CONLLU_ROW = re.compile(
    r" *\d+([-.]\d+)? *(\t[^\t]*){4}|\d+( +\S+){2} +[A-Z_]+( +\S+){2} +[\d_]+( +\S+){3}$"
)
_CONLLU_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_BREAK = re.compile(r"[\t\n\r]")
_SAMPLE_LINES = 500

Content = TypeVar("Content")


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
    return CorpusReader(format, tag_column, sheet, encoding, tokenizer).read(path)


@dataclasses.dataclass(frozen=True)
class CorpusReader:
    """The arguments of `read_corpus`, and its steps."""

    format: str | None = None
    tag_column: str = "upos"
    sheet: str | None = None
    encoding: str = "utf-8"
    tokenizer: Tokenizer | None = None

    def read(self, path: PathLike) -> Corpus:
        if spreadsheets.is_workbook(path):
            return self.from_grid(self.read_sheet(path)).require_text()
        return self.from_text(path, read_text(path, self.encoding)).require_text()

    def read_sheet(self, path: PathLike) -> Grid:
        return spreadsheets.read_sheet(path, self.sheet, lambda g: bool(find_columns(g).header))

    def is_csv(self, path: PathLike, text: Text) -> bool:
        may_be = self.format in (None, "columns")
        return may_be and (extension(path) == ".csv" or looks_like_csv(text))

    def from_text(self, path: PathLike, text: Text, *, is_whole: bool = True) -> Corpus:
        if self.is_csv(path, text):
            return self.from_grid(split_csv(path, text, is_whole=is_whole))
        return self.parse(path, text)

    def parse(self, path: PathLike, text: Text) -> Corpus:
        """Text that is not CSV."""
        lines = text.lines
        numbered = list(enumerate(lines, text.first_line))
        for number, line in numbered:
            if (length := len(line)) > MAX_LINE_LENGTH:
                problem = f"a line has {length:,} characters, and the limit is {MAX_LINE_LENGTH:,}."
                raise error_at(path, number, f"{problem} Put each sentence on a line of its own.")
        format = self.format or recognize_format(lines)
        multiwords: list[list[str]] = []
        if format == "columns":
            return self.from_grid(split_plain(path, text, text))
        if format == "conllu":
            column = TAG_COLUMNS[self.tag_column]
            blocks = _blocks((number, line.strip() and line) for number, line in numbered)
            sentences = [_conllu(path, block, column, multiwords) for block in blocks]
            sentences = [sentence for sentence in sentences if sentence.words]
        elif format in SEPARATORS:
            sentences = [_inline(path, *pair, SEPARATORS[format]) for pair in numbered]
        else:
            split: Callable[[str], list[str]] = str.split
            if format == "text":
                split = (self.tokenizer or Tokenizer()).tokenize
            sentences = [
                Sentence(words, [UNLABELLED] * len(words), [number] * len(words))
                for number, words in enumerate(map(split, lines), text.first_line)
            ]
        return _checked(Corpus(path, format, self.tag_column, sentences, multiwords, text))

    def from_grid(self, grid: Grid, columns: Columns | None = None) -> Corpus:
        columns = columns or find_columns(grid)
        rows = zip(grid.lines, map(trimmed, grid.rows), strict=True)
        blocks = _blocks(row for row in rows if row[0] >= columns.first)
        sentences = [_columns(grid, block, columns) for block in blocks]
        fields = grid.path, "columns", self.tag_column, sentences
        return _checked(Corpus(*fields, [], grid.text, grid, columns))


def _checked(corpus: Corpus) -> Corpus:
    """Refuses an overlong sentence, and puts universal tags in capitals."""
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
    has_header = find_columns(Grid("", rows, range(1, len(rows) + 1))).header
    if has_header and any("\t" in line for line in sample):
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
    (words, tags, lines), words_owed = Sentence([], [], []), 0
    for number, line in block:
        cells = line.split("\t")
        # Nearly every row is a word, and these are much quicker tests than the pattern.
        if len(cells) < 10 or not cells[0].isdecimal():
            if line.lstrip("\ufeff ").startswith("#"):
                continue
            if len(cells) < 10 or not (match := _CONLLU_ID.fullmatch(cells[0].strip("\ufeff "))):
                problem = "a CoNLL-U row needs 10 tab-separated columns, the first its number."
                raise error_at(path, number, problem)
            if match[2] == "-":
                multiwords.append([cells[1]])
                words_owed = int(match[3]) - int(match[1]) + 1
            if match[2]:
                continue
        words.append(cells[1].strip())
        tags.append(cells[column].strip() or UNLABELLED)
        lines.append(number)
        if words_owed > 0:
            multiwords[-1].append(cells[1])
            words_owed -= 1
    return Sentence(words, tags, lines)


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
        word, tag = (cells[place] if place < len(cells) else "" for place in columns[:2])
        fault = grid.name and find_conversion(grid.rows[number - grid.lines[0]][columns.word :][:1])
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
