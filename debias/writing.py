"""Writes a text back in its own format, with new tags."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from debias.corpus import SEPARATORS, TAG_COLUMNS, Corpus, Sentences
from med_jax.core import files, spreadsheets
from med_jax.core.files import PathLike
from med_jax.core.grid import Grid


def write_tagged(corpus: Corpus, tags: Sentences, path: PathLike) -> None:
    """Plain text comes back as word|TAG. Any text can be written as CSV or xlsx, by its name."""
    with tagged_writer(path, corpus) as write:
        write(corpus, tags)


@contextlib.contextmanager
def tagged_writer(
    path: PathLike, head: Corpus, *, is_start: bool = True
) -> Iterator[Callable[[Corpus, Sentences], None]]:
    """Takes the pieces of the text that starts with `head`, each with its tags."""
    grid = head.grid
    if files.extension(path) in (".csv", ".xlsx") or (grid and (grid.is_csv or grid.name)):
        like = grid or Grid(head.path, [], [])
        with spreadsheets.row_writer(path, like, is_start=is_start) as write_rows:
            yield lambda piece, tags: write_rows(_rows(piece, tags))
    elif head.format == "conllu":
        with files.byte_writer(path) as write:
            yield lambda piece, tags: write(piece.text.replaced(_conllu_lines(piece, tags)))
    else:
        with files.line_writer(path, mark=head.text.is_legacy and is_start) as write_lines:
            yield lambda piece, tags: write_lines(_lines(piece, tags))


def _tag_by_line(corpus: Corpus, tags: Sentences) -> dict[int, str]:
    return {
        line: tag
        for sentence, new in zip(corpus.sentences, tags, strict=True)
        for line, tag in zip(sentence.lines, new, strict=True)
    }


def _with_cell(cells: Sequence[str], place: int, value: str, is_new: bool) -> list[str]:
    return [*cells[:place], *[""] * (place - len(cells)), value, *cells[place + (not is_new) :]]


def _conllu_lines(corpus: Corpus, tags: Sentences) -> list[str]:
    lines, first, column = corpus.text.lines, corpus.text.first_line, TAG_COLUMNS[corpus.tag_column]
    for number, tag in _tag_by_line(corpus, tags).items():
        cells = lines[number - first].split("\t", column + 1)
        cells[column] = tag
        lines[number - first] = "\t".join(cells)
    return lines


def _rows(corpus: Corpus, tags: Sentences) -> list[list[str]]:
    grid, columns = corpus.grid, corpus.columns
    if not grid or not columns:
        rows = [["word", "tag"]] if corpus.text.first_line == 1 else []
        for words, new in zip(corpus.words, tags, strict=True):
            rows += [*map(list, zip(words, new, strict=True)), []] if words else []
        return rows
    new_tags = _tag_by_line(corpus, tags)
    if columns.lacks_tag and columns.header:
        new_tags[columns.header] = "tag"
    return [
        _with_cell(row, columns.tag, new_tags[line], columns.lacks_tag) if line in new_tags else row
        for line, row in zip(grid.lines, grid.rows, strict=True)
    ]


def _lines(corpus: Corpus, tags: Sentences) -> list[str]:
    if not corpus.grid:
        join = SEPARATORS.get(corpus.format, "|").join
        pairs = zip(corpus.words, tags, strict=True)
        return [" ".join(map(join, zip(words, new, strict=True))) for words, new in pairs]
    return [
        (" " if "\t" not in old and len(old.split()) > 1 else "\t").join(row)
        for old, row in zip(corpus.text.lines, _rows(corpus, tags), strict=True)
    ]
