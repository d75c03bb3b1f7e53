"""Chooses among a workbook's sheets, and among the formats to write rows in."""

from collections.abc import Callable, Sequence

from med_jax.core import files, grid, workbooks
from med_jax.core.errors import UserError, listed
from med_jax.core.files import PathLike
from med_jax.core.grid import Cell, Grid

_UNREAD_EXTENSIONS = (".xls", ".xlsb", ".ods", ".numbers")


def is_workbook(path: PathLike) -> bool:
    if (extension := files.extension(path)) in _UNREAD_EXTENSIONS:
        raise UserError(f"{path}: {extension} files are not read. Save the sheet as xlsx or CSV.")
    return extension in (".xlsx", ".xlsm")


def read_sheet(path: PathLike, name: str | None, is_table: Callable[[Grid], bool]) -> Grid:
    """The sheet of that name or else the only one in use, or the only one that `is_table`."""
    sheets = workbooks.read_sheets(path)
    found = [sheet for sheet in sheets if (sheet.name == name if name else any(sheet.rows))]
    if len(found) > 1:
        found = list(filter(is_table, found)) or found
    if len(found) == 1:
        return found[0]
    if not found and not name:
        return Grid(path, [], [])
    problem = f"has no sheet {name!r}" if name else "has several tables"
    raise UserError(f"{path} {problem}. Give --sheet one of: {listed([s.name for s in sheets])}.")


def write_rows(path: PathLike, rows: Sequence[Sequence[Cell]], like: Grid) -> None:
    """The name's extension chooses between xlsx, CSV and tabs; by default, CSV stays CSV."""
    extension = files.extension(path)
    if extension == ".xlsx":
        workbooks.write_workbook(path, rows, like)
    elif extension == ".csv" or (like.is_csv and extension != ".tsv"):
        grid.write_csv(path, rows, like)
    else:
        grid.write_tabbed(path, rows, like)
