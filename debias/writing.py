"""Writes a text back in its own format, with new tags."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from debias.corpus import SEPARATORS, TAG_COLUMNS, Corpus, Sentences
from debias.sheets import TAGGED, sentence_place
from med_jax.core import files, privacy, spreadsheets
from med_jax.core.errors import UserError
from med_jax.core.grid import Grid
from med_jax.core.paths import PathLike, extension, require_format
from med_jax.core.spreadsheets import TABLE_FORMATS
from med_jax.core.values import items_of


def write_tagged(corpus: Corpus, tags: Sentences, path: PathLike) -> None:
    """Plain text comes back as word|TAG. Any text can be written as a table, by its name.

    Raises:
        UserError: if the tags do not fit the words, or would replace what may be words.
    """
    tags = [
        list(row) if isinstance(row, Iterable) else [row] for row in items_of(tags, "lists of tags")
    ]
    is_text = all(isinstance(tag, str) for tag in itertools.chain(*tags))
    if not is_text or list(map(len, tags)) != list(map(len, corpus.words)):
        raise UserError(
            f"Expected a list of tags for each sentence of {corpus.path}, one for each word."
        )
    if corpus.is_guess and corpus.tagset.isdisjoint(itertools.chain(*tags)):
        raise UserError(
            f"What was read as the tags of {corpus.path} may be words. To replace them, read it "
            f"with format={corpus.format!r}; to tag them, with format='text'."
        )
    with privacy.derived_from([corpus.path]), tagged_writer(path, corpus) as write:
        write(corpus, tags)


def require_writable(path: PathLike, head: Corpus) -> None:
    """Refuses a name that promises another format than this text can be written in."""
    require_format(path, (".txt", *TABLE_FORMATS, *[".conllu"] * (head.format == "conllu")))


@contextlib.contextmanager
def tagged_writer(
    path: PathLike, head: Corpus, *, is_start: bool = True
) -> Iterator[Callable[[Corpus, Sentences], None]]:
    """Takes the pieces of the text that starts with `head`, each with its tags."""
    require_writable(path, head)
    grid, name = head.grid, extension(path)
    # CoNLL-U and tabbed columns are tab-separated already, and keep their quotes as they are.
    is_table = name in TABLE_FORMATS and not (name == ".tsv" and (grid or head.format == "conllu"))
    if is_table or (grid and (grid.is_csv or grid.name)):
        like = grid or Grid(head.path, [], [])
        with spreadsheets.row_writer(path, like, is_start=is_start) as write_rows:
            yield lambda piece, tags: write_rows(_rows(piece, tags))
    elif head.format == "conllu":
        with files.byte_writer(path) as write:
            yield lambda piece, tags: write(piece.text.replaced(_conllu_lines(piece, tags)))
    else:
        with files.line_writer(path, mark=head.text.is_legacy and is_start) as write_lines:
            yield lambda piece, tags: write_lines(_lines(piece, tags, keeps_spaces=name != ".tsv"))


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
        for words, given in zip(corpus.words, tags, strict=True):
            rows += [*map(list, zip(words, given, strict=True)), []] if words else []
        return rows
    if columns.holds_sentences:
        body = [line for line in grid.lines if line >= columns.first]
        new = {n: text for n, text in zip(body, _inline(corpus, tags), strict=True) if text}
    else:
        new = _tag_by_line(corpus, tags)
    if columns.lacks_tag and columns.header:
        new[columns.header] = TAGGED if columns.holds_sentences else "tag"

    def written(row: list[str], content: str) -> list[str]:
        in_place = columns.holds_sentences and not columns.lacks_tag
        place = sentence_place(row, columns) if in_place else columns.tag
        return _with_cell(row, place, content, columns.lacks_tag)

    rows_by_line = zip(grid.lines, grid.rows, strict=True)
    return [written(row, new[line]) if line in new else row for line, row in rows_by_line]


def _inline(corpus: Corpus, tags: Sentences) -> list[str]:
    join = SEPARATORS.get(corpus.format, "|").join
    pairs = zip(corpus.words, tags, strict=True)
    return [" ".join(map(join, zip(words, new, strict=True))) for words, new in pairs]


def _lines(corpus: Corpus, tags: Sentences, *, keeps_spaces: bool) -> list[str]:
    if not corpus.grid:
        return _inline(corpus, tags)
    return [
        (" " if keeps_spaces and "\t" not in old and len(old.split()) > 1 else "\t").join(row)
        for old, row in zip(corpus.text.lines, _rows(corpus, tags), strict=True)
    ]
