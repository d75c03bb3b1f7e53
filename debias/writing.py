"""Writes a text back in its own format, with new tags."""

from collections.abc import Iterator, Sequence

from debias.corpus import SEPARATORS, TAG_COLUMNS, Corpus, Sentences
from debias.sheets import find_columns
from med_jax.core import files, spreadsheets
from med_jax.core.files import PathLike
from med_jax.core.grid import Grid


def write_tagged(corpus: Corpus, tags: Sentences, path: PathLike) -> None:
    """Plain text comes back as word|TAG. Any text can be written as CSV or xlsx, by its name."""
    grid = corpus.grid
    if files.extension(path) in (".csv", ".xlsx") or (grid and (grid.is_csv or grid.name)):
        spreadsheets.write_rows(path, _rows(corpus, tags), grid or Grid(corpus.path, [], []))
    elif corpus.format == "conllu":
        files.write_bytes(path, corpus.text.replaced(_conllu_lines(corpus, tags)))
    else:
        files.write_lines(path, _lines(corpus, tags), mark=corpus.text.is_legacy)


def _tag_by_line(corpus: Corpus, tags: Sentences) -> dict[int, str]:
    return {
        line: tag
        for sentence, new in zip(corpus.sentences, tags, strict=True)
        for line, tag in zip(sentence.lines, new, strict=True)
    }


def _with_cell(cells: Sequence[str], place: int, value: str) -> list[str]:
    return [*cells[:place], *[""] * (place - len(cells)), value, *cells[place + 1 :]]


def _conllu_lines(corpus: Corpus, tags: Sentences) -> Iterator[str]:
    new, column = _tag_by_line(corpus, tags), TAG_COLUMNS[corpus.tag_column]
    for number, line in enumerate(corpus.text.lines, 1):
        yield (
            "\t".join(_with_cell(line.split("\t"), column, new[number])) if number in new else line
        )


def _rows(corpus: Corpus, tags: Sentences) -> list[list[str]]:
    if not (grid := corpus.grid):
        rows = [["word", "tag"]]
        for words, new in zip(corpus.words, tags, strict=True):
            rows += [*map(list, zip(words, new, strict=True)), []] if words else []
        return rows
    new_tags, (_, place, header, _) = _tag_by_line(corpus, tags), find_columns(grid.rows)
    if place is None:
        assert header is not None
        place, new_tags[grid.lines[header]] = max(map(len, grid.rows)), "tag"
    return [
        _with_cell(row, place, new_tags[line]) if line in new_tags else row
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
