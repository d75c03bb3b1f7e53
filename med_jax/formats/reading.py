"""Opens an inflection table in whichever format it has."""

from collections.abc import Collection

from med_jax.core.io.chunks import Chunking
from med_jax.core.io.formats import Reader
from med_jax.core.io.paths import PathLike
from med_jax.formats.base import Filled, Guide, TableFile, TableFormat, TableOptions
from med_jax.formats.long_table import LongTable
from med_jax.formats.recognition import is_table

# In the order in which they are tried.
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
    """Reads xlsx, or text that may be gzipped.

    Args:
        columns: the columns' roles, as in "source,form,tag". By default a header names them, or
            they are recognised from the content.
        separator: "tab", "comma", "semicolon", "pipe" or "spaces"; by default, recognised.
        sheet: of a workbook; by default, the only one that holds a table.
        known_subtags: these help to recognise a column of tags that look like words.
    """
    options = TableOptions(columns=columns, separator=separator, sheet=sheet, encoding=encoding)
    return load_table(path, options, known_subtags)


def load_table(
    path: PathLike, options: TableOptions, known_subtags: Collection[str] = ()
) -> TableFile:
    return open_table(path, options, known_subtags).head


def open_table(
    path: PathLike,
    options: TableOptions,
    known_subtags: Collection[str] = (),
    chunking: Chunking | None = None,
) -> Reader[TableFile, Filled]:
    """A reader of the whole table or, with `chunking`, of its chunks."""
    guide = Guide(options, known_subtags)
    return Reader(
        options.open(path, lambda sheet: is_table(sheet, guide), chunking), FORMATS, guide
    )
