"""Reading tagged and untagged text."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from debias.corpus import (
    FORMATS,
    MAX_LINE_LENGTH,
    MAX_SENTENCE_LENGTH,
    SEPARATORS,
    TAG_COLUMNS,
    Corpus,
    Sentence,
)
from debias.sheets import (
    Columns,
    find_columns,
    is_tabbed,
    looks_like_csv,
    sentence_place,
    split_csv,
    split_plain,
)
from debias.tags import UNLABELLED, Evidence, capitalized, tag_evidence
from debias.tokenizer import Tokenizer
from med_jax.core import memory, spreadsheets
from med_jax.core.errors import UserError, error_at
from med_jax.core.foreign import refuse_foreign_format
from med_jax.core.grid import Grid, trimmed
from med_jax.core.paths import PathLike, extension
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

    xlsx and CSV files have a word, or a sentence, in each row.
    """
    return CorpusReader(format, tag_column, sheet, encoding, tokenizer).read(path)


@dataclasses.dataclass(frozen=True)
class CorpusReader:
    """The arguments of `read_corpus`, and its steps.

    Attributes:
        known_tags: a model's tags, for a text whose tags are not needed. What only may be tags is
            then read as words.
        raw_format: how to split untagged sentences.
        has_word_lists: whether lines of one word each are a sentence's words, and not sentences.
    """

    format: str | None = None
    tag_column: str = "upos"
    sheet: str | None = None
    encoding: str = "utf-8"
    tokenizer: Tokenizer | None = None
    known_tags: Collection[str] | None = None
    raw_format: str = "text"
    has_word_lists: bool = True

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS) or self.tag_column not in TAG_COLUMNS:
            raise UserError(
                f"The format must be one of {', '.join(FORMATS)}, and the tag column one of "
                f"{', '.join(TAG_COLUMNS)}."
            )

    def read(self, path: PathLike) -> Corpus:
        if spreadsheets.is_workbook(path):
            corpus = self.from_grid(self.read_sheet(path))
        else:
            text = read_text(path, self.encoding)
            memory.require_room_for_text(path, text.content)
            corpus = self.from_text(path, text)
        return corpus.require_text().renamed(capitalized(corpus.tagset))

    def read_sheet(self, path: PathLike) -> Grid:
        def has_header(grid: Grid) -> bool:
            return bool((columns := find_columns(grid)) and columns.header)

        return spreadsheets.read_sheet(path, self.sheet, has_header)

    def is_csv(self, path: PathLike, text: Text) -> bool:
        may_be = self.format in (None, "columns")
        return may_be and (extension(path) == ".csv" or looks_like_csv(text))

    def from_text(self, path: PathLike, text: Text, *, is_whole: bool = True) -> Corpus:
        if not self.format:
            remedy = "Export its sentences as plain text or CoNLL-U, or give --format=text."
            refuse_foreign_format(path, text, remedy)
        if self.is_csv(path, text):
            return self.from_grid(split_csv(path, text, is_whole=is_whole))
        return self.parse(path, text)

    def parse(self, path: PathLike, text: Text) -> Corpus:
        """Text that is not CSV."""
        numbered = list(enumerate(text.lines, text.first_line))
        for number, line in numbered:
            if (length := len(line)) > MAX_LINE_LENGTH:
                problem = f"a line has {length:,} characters, and the limit is {MAX_LINE_LENGTH:,}."
                raise error_at(path, number, f"{problem} Put each sentence on a line of its own.")
        sample = list(itertools.islice(filter(lambda row: row[1].strip(), numbered), _SAMPLE_LINES))
        if self.format == "conllu" or (
            not self.format and any(_CONLLU_ROW.match(line) for _, line in sample)
        ):
            column, multiwords = TAG_COLUMNS[self.tag_column], list[list[str]]()
            blocks = _blocks((number, line.strip() and line) for number, line in numbered)
            sentences = [_conllu(path, block, column, multiwords) for block in blocks]
            sentences = [sentence for sentence in sentences if sentence.words]
            return _checked(Corpus(path, "conllu", self.tag_column, sentences, multiwords, text))
        if self.format in (None, "columns") and sample:
            start = Text("\n".join(line for n, line in numbered if n <= sample[-1][0]))
            columns = self._plain_columns(split_plain(path, start, start), [s for _, s in sample])
            if columns:
                grid = split_plain(path, text, text, holds_sentences=columns.holds_sentences)
                return self.from_grid(grid, columns)
        return self._sentences(path, numbered, text)

    def from_grid(self, grid: Grid, columns: Columns | None = None) -> Corpus:
        if not (columns := columns or self._columns(grid)):
            raise UserError(
                f"{grid.path}: cannot tell which column holds the words or sentences. Add a header "
                "with `word` and `tag`, or with `sentence`; or give --format=columns or text."
            )
        rows = zip(grid.lines, grid.rows, strict=True)
        body = (row for row in rows if row[0] >= columns.first)
        if columns.holds_sentences:
            cells = [(number, _sentence_cell(grid, number, row, columns)) for number, row in body]
            return dataclasses.replace(
                self._sentences(grid.path, cells, grid.text), grid=grid, columns=columns
            )
        blocks = _blocks((number, trimmed(row)) for number, row in body)
        sentences = [_columns(grid, block, columns) for block in blocks]
        fields = grid.path, "columns", self.tag_column, sentences
        is_guess = columns.evidence < Evidence.STRONG
        return _checked(Corpus(*fields, [], grid.text, grid, columns, is_guess))

    def _columns(self, grid: Grid, *, is_spaced: bool = False) -> Columns | None:
        columns = find_columns(grid, self.known_tags or (), is_spaced=is_spaced)
        if self.format == "columns":
            is_usable = columns and not columns.holds_sentences
            return (columns if columns and is_usable else Columns())._replace(
                evidence=Evidence.STRONG
            )
        if not any(grid.rows):
            return Columns()
        if not columns or not self._accepts(columns.evidence):
            return None
        is_word_list = not columns.header and all(len(trimmed(row)) < 2 for row in grid.rows)
        if is_word_list and not self.has_word_lists:
            return Columns(0, 0, holds_sentences=True)
        return columns

    def _plain_columns(self, start: Grid, lines: Sequence[str]) -> Columns | None:
        """None where each line is a sentence, and nothing else."""
        tabbed = is_tabbed(start.text)
        if not self.format and not tabbed and self._inline_format(lines)[1]:
            return None
        if tabbed:
            start = split_plain(start.path, start.text, start.text, holds_sentences=True)
        columns = self._columns(start, is_spaced=not tabbed)
        return None if columns and columns.holds_sentences and not tabbed else columns

    def _accepts(self, evidence: Evidence) -> bool:
        return evidence >= (Evidence.WEAK if self.known_tags is None else Evidence.STRONG)

    def _inline_format(self, lines: Iterable[str]) -> tuple[str, Evidence]:
        """How these sentences are written, and the evidence of their tags if they have any."""
        sample = itertools.islice(filter(str.strip, lines), _SAMPLE_LINES)
        tokens = [token for line in sample for token in line.split()[:_SAMPLE_LINES]]
        for name, mark in SEPARATORS.items():
            pairs = [token.rsplit(mark, 1) for token in tokens if mark in token[1:-1]]
            pairs = list(filter(all, pairs))
            if 2 * len(pairs) > len(tokens):
                evidence = tag_evidence(pairs, self.known_tags or (), marks=mark)
                if self._accepts(evidence):
                    return name, evidence
        return self.raw_format, Evidence.NONE

    def _sentences(self, path: PathLike, numbered: Sequence[tuple[int, str]], text: Text) -> Corpus:
        """A sentence from each numbered line or cell."""
        format, evidence = self.format or "", Evidence.STRONG
        if format in ("", "columns", "conllu"):
            format, evidence = self._inline_format(line for _, line in numbered)
        if format in SEPARATORS:
            sentences = [_inline(path, *pair, SEPARATORS[format]) for pair in numbered]
        else:
            split: Callable[[str], list[str]] = str.split
            if format == "text":
                split = (self.tokenizer or Tokenizer()).tokenize
            sentences = [
                Sentence(words := split(line), [UNLABELLED] * len(words), [number] * len(words))
                for number, line in numbered
            ]
        is_guess = evidence == Evidence.WEAK
        return _checked(
            Corpus(path, format, self.tag_column, sentences, [], text, is_guess=is_guess)
        )


def _checked(corpus: Corpus) -> Corpus:
    for words, _, numbers in corpus.sentences:
        if len(words) > MAX_SENTENCE_LENGTH:
            raise error_at(
                corpus.path,
                numbers[0],
                f"a sentence has {len(words):,} words, and the limit is {MAX_SENTENCE_LENGTH:,}. "
                "Split it into sentences.",
            )
    return corpus


def _sentence_cell(grid: Grid, number: int, row: Sequence[str], columns: Columns) -> str:
    width = columns.tag if columns.lacks_tag else columns.word + 1
    if (columns.lacks_tag or not columns.header) and len(trimmed(row)) > width:
        raise error_at(
            grid.path,
            number,
            f"found {len(row)} columns where the table has {width}. Put the sentence in quotes, or "
            "name its column `sentence` in a header.",
        )
    cells = row[sentence_place(row, columns) :][:1]
    if fault := find_conversion(cells):
        raise error_at(grid.path, number, f"{fault}.")
    return "".join(cells)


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
