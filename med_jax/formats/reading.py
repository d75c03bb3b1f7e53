"""Opens an inflection table in whichever format it has."""

from collections.abc import Collection

from med_jax.core.io.chunks import Chunking
from med_jax.core.io.formats import Reader
from med_jax.core.io.paths import PathLike
from med_jax.formats.base import Filled, Guide, TableFile, TableFormat, TableOptions
from med_jax.formats.long_table import LongTable
from med_jax.formats.recognition import is_table

# A file is read in the first of these formats that recognises it.
FORMATS: list[type[TableFormat]] = [LongTable]


def read_table(
    path: PathLike,
    *,
    columns: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    known_subtags: Collection[str] = (),
) -> TableFile:
    """Reads an inflection table from an xlsx workbook, or from text that may be gzipped.

    Args:
        path: the file, or "-" for standard input.
        columns: the columns' roles, as in "source,form,tag". By default a header names them, or
            they are recognised from the content.
        separator: "tab", "comma", "semicolon", "pipe" or "spaces"; by default, recognised.
        sheet: the workbook's sheet to read; by default, the only one that holds a table.
        encoding: the encoding of text that has no byte-order mark.
        known_subtags: a model's subtags, to help recognise a column of tags that look like words.

    Returns:
        The whole table. A row that cannot be read is kept, with the reason in its `fault`.

    Raises:
        UserError: if the file cannot be read as a table, has no rows, or has unclear columns.

    >>> from med_jax import read_table
    >>> table = read_table("launch/samples/spanish-train.tsv")
    >>> table.layout
    ('source', 'form', 'tag')
    >>> table.rows[0].query.source, table.rows[0].form
    ('abandonar', 'abandonaremos')
    """
    options = TableOptions(columns=columns, separator=separator, sheet=sheet, encoding=encoding)
    return load_table(path, options, known_subtags)


def load_table(
    path: PathLike, options: TableOptions, known_subtags: Collection[str] = ()
) -> TableFile:
    """Reads a whole table, as `read_table` does, with the settings in one object."""
    return open_table(path, options, known_subtags).head


def open_table(
    path: PathLike,
    options: TableOptions,
    known_subtags: Collection[str] = (),
    chunking: Chunking | None = None,
) -> Reader[TableFile, Filled]:
    """Returns a reader that yields the table in chunks, or whole if `chunking` is None."""
    guide = Guide(options, known_subtags)
    source = options.open(path, lambda sheet: is_table(sheet, guide), chunking)
    return Reader(source, FORMATS, guide)
