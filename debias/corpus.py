"""Tagged and untagged text: reading it, and writing it back with tags."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from debias.tokenizer import Tokenizer
from med_jax.core.errors import UserError, error_at
from med_jax.core.files import PathLike, read_lines

Sentences = Sequence[Sequence[str]]

FORMATS = ("conllu", "columns", "pipes", "slashes", "text", "tokenized")
TAG_COLUMNS = {"upos": 3, "xpos": 4}
UNLABELLED = "_"
MAX_SENTENCE_LENGTH = 10_000

_SEPARATORS = {"pipes": "|", "slashes": "/"}
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){4}")
_CONLLU_ID = re.compile(r"([0-9]+)(?:([-.])([0-9]+))?")
_SAMPLE_LINES = 500


class Sentence(NamedTuple):
    words: list[str]
    tags: list[str]  # `UNLABELLED` where there is none
    lines: list[int]  # of each word


@dataclasses.dataclass(frozen=True)
class Corpus:
    """Where a line is a sentence, an empty line is an empty sentence, to keep two files in step.

    Attributes:
        multiwords: each multiword token of a CoNLL-U file, followed by its words.
    """

    path: PathLike
    format: str
    tag_column: str
    sentences: list[Sentence]
    lines: list[str]
    multiwords: list[list[str]]

    @property
    def words(self) -> list[list[str]]:
        return [sentence.words for sentence in self.sentences]

    @property
    def tagset(self) -> set[str]:
        return set().union(*(sentence.tags for sentence in self.sentences)) - {UNLABELLED}

    def tokenizer(self) -> Tokenizer:
        return Tokenizer.imitating((w for words in self.words for w in words), self.multiwords)

    def require_tags(self) -> None:
        if not self.tagset:
            raise UserError(
                f"{self.path} has no tags when read as {self.format}. Give CoNLL-U, `word TAG` "
                "lines or word|TAG sentences, or set --format or --tag_column."
            )

    def with_tags(self, tags: Sequence[Sequence[str]]) -> list[str]:
        """The file's lines with these tags. Plain text comes back as word|TAG."""
        pairs = zip(self.sentences, tags, strict=True)
        if self.format not in ("conllu", "columns"):
            join = _SEPARATORS.get(self.format, "|").join
            return [" ".join(map(join, zip(s.words, new, strict=True))) for s, new in pairs]
        lines, column = list(self.lines), TAG_COLUMNS[self.tag_column]
        for sentence, new in pairs:
            for word, line, tag in zip(sentence.words, sentence.lines, new, strict=True):
                old = lines[line - 1]
                if self.format == "conllu":
                    cells = old.split("\t")
                    cells[column] = tag
                    lines[line - 1] = "\t".join(cells)
                else:
                    spaced = "\t" not in old and " " in old.strip()
                    lines[line - 1] = f"{word}{' ' if spaced else chr(9)}{tag}"
        return lines


def read_corpus(
    path: PathLike,
    *,
    format: str | None = None,
    tag_column: str = "upos",
    encoding: str = "utf-8",
    tokenizer: Tokenizer | None = None,
) -> Corpus:
    """Reads any of `FORMATS`, plain or gzipped; by default, the one that the content shows."""
    return parse_corpus(path, read_lines(path, encoding), format, tag_column, tokenizer)


def parse_corpus(
    path: PathLike,
    lines: list[str],
    format: str | None = None,
    tag_column: str = "upos",
    tokenizer: Tokenizer | None = None,
) -> Corpus:
    if not any(map(str.strip, lines)):
        raise UserError(f"{path} has no text.")
    format = format or recognize_format(lines)
    multiwords: list[list[str]] = []
    if format == "conllu":
        column = TAG_COLUMNS[tag_column]
        sentences = [_conllu(path, block, column, multiwords) for block in _blocks(lines)]
        sentences = [sentence for sentence in sentences if sentence.words]
    elif format == "columns":
        sentences = [_columns(path, block) for block in _blocks(lines)]
    elif format in _SEPARATORS:
        sentences = [_inline(path, *pair, _SEPARATORS[format]) for pair in enumerate(lines, 1)]
    else:
        split: Callable[[str], list[str]] = str.split
        if format == "text":
            split = (tokenizer or Tokenizer()).tokenize
        sentences = [
            Sentence(words, [UNLABELLED] * len(words), [number] * len(words))
            for number, words in enumerate(map(split, lines), 1)
        ]
    for words, _, numbers in sentences:
        if len(words) > MAX_SENTENCE_LENGTH:
            raise error_at(
                path,
                numbers[0],
                f"a sentence has {len(words):,} words, and the limit is {MAX_SENTENCE_LENGTH:,}. "
                "Split it into sentences.",
            )
    return Corpus(path, format, tag_column, sentences, lines, multiwords)


def recognize_format(lines: Sequence[str]) -> str:
    sample = list(itertools.islice(filter(str.strip, lines), _SAMPLE_LINES))
    if any(map(_CONLLU_ROW.match, sample)):
        return "conllu"
    tokens = [token for line in sample for token in line.split()]
    for name, separator in _SEPARATORS.items():
        if 2 * sum(separator in token[1:-1] for token in tokens) > len(tokens):
            return name
    rows = [line.strip().split("\t") if "\t" in line else line.split() for line in sample]
    tags = [row[1] for row in rows if len(row) == 2]
    if tags and 2 * len(tags) >= len(rows):
        # Two-word sentences look like this too, but their second words are not all alike.
        in_capitals = 2 * sum(map(str.isupper, tags)) > len(tags)
        if in_capitals or 3 * len(set(tags)) <= len(tags) or any("\t" in line for line in sample):
            return "columns"
    one_word_per_line = all(len(row) == 1 for row in rows) and len(rows) > 1
    return "columns" if one_word_per_line else "text"


def _blocks(lines: Sequence[str]) -> Iterator[list[tuple[int, str]]]:
    block: list[tuple[int, str]] = []
    for number, line in enumerate([*lines, ""], 1):
        if line.strip():
            block.append((number, line))
        elif block:
            yield block
            block = []


def _conllu(
    path: PathLike, block: list[tuple[int, str]], column: int, multiwords: list[list[str]]
) -> Sentence:
    sentence, words_owed = Sentence([], [], []), 0
    for number, line in block:
        if line.startswith("#"):
            continue
        cells = line.split("\t")
        if len(cells) < 10 or not (match := _CONLLU_ID.fullmatch(cells[0].strip())):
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


def _columns(path: PathLike, block: list[tuple[int, str]]) -> Sentence:
    sentence = Sentence([], [], [])
    for number, line in block:
        word, *tag = map(str.strip, line.strip().split("\t" if "\t" in line else None))
        if len(tag) > 1:
            raise error_at(
                path,
                number,
                f"found {1 + len(tag)} columns where a word and its tag were expected. If the word "
                "has a space, put a tab before the tag.",
            )
        sentence.words.append(word)
        sentence.tags.append(tag[0] if tag else UNLABELLED)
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
