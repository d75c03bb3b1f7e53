"""Whole tasks on files: filling in forms, completing paradigms, and correcting predictions."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import poet
from med_jax.core.errors import UserError, error_at
from med_jax.core.io.chunks import Chunking
from med_jax.core.io.paths import PathLike
from med_jax.core.runtime.options import ClusterOptions
from med_jax.core.settings import INPUT, OUTPUT, required, setting
from med_jax.data.examples import Answer, Example, Query
from med_jax.data.paradigms import Paradigms
from med_jax.data.shortfalls import Inflect, Shortfalls, warn_of_unknown_subtags
from med_jax.data.table import REINFLECTION, Layout, Row, Table
from med_jax.data.tagset import Tagset
from med_jax.data.validation import refuse_other_kind, why_unanswerable
from med_jax.formats.base import Filled, TableFile, TableOptions
from med_jax.formats.long_table import LongTable
from med_jax.formats.reading import open_table
from med_jax.inference.tree_model import TreeModel
from med_jax.saved_model import SavedModel

if TYPE_CHECKING:
    from med_jax.inference.predictor import Predictor


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainOptions(ClusterOptions, TableOptions):
    train: tuple[str, ...] = required("The table to learn from.", path=INPUT)
    dev: str | None = setting(
        None,
        "A table to measure accuracy and calibrate on, in place of held-out words.",
        path=INPUT,
    )
    model_dir: str = required("The folder to train in.", path=OUTPUT)


class Filling:
    """Fills in a table of any length, a chunk at a time. It refuses one that has other tags.

    Args:
        strict: whether an unknown subtag or an unanswered row is an error, and not a warning.
    """

    def __init__(
        self,
        path: PathLike,
        options: TableOptions,
        tagset: Tagset,
        chunking: Chunking,
        *,
        strict: bool,
    ) -> None:
        self._reader = open_table(path, options, tagset.known_subtags, chunking)
        self._shortfalls = Shortfalls(tagset, path, strict=strict)
        self._is_start, self.head = chunking.shard.number == 0, self._reader.head
        refuse_other_kind(self.head.queries, tagset)

    def run(
        self,
        output: PathLike,
        inflect: Inflect,
        why_unanswered: Callable[[Query], str],
        usual: Layout,
        *,
        with_probabilities: bool = False,
    ) -> None:
        def answers_to(table: Table) -> list[list[Answer]]:
            rows, lines = table.rows, [row.line for row in table.rows]
            return self._shortfalls.answered(
                table.queries,
                lines,
                inflect,
                lambda n: rows[n].fault or why_unanswered(rows[n].query),
            )

        with self._reader.format.writer(output, is_start=self._is_start) as write:
            for chunk in self._reader:
                write(chunk, Filled(answers_to(chunk), usual, with_probabilities))
        self._shortfalls.warn()


def lemmas_of(table: Table) -> list[str]:
    """The words of a table that has no tags, and so must have no forms."""
    for row in table.rows:
        table.require_usable(row, needs_form=False)
        if row.form:
            raise error_at(table.path, row.line, "a given form needs its tag. Add a column.")
    return [row.query.source for row in table.rows]


def empty_paradigms(
    saved: SavedModel, lemmas: Sequence[str], pos: str | None, source_tag: str
) -> TableFile:
    """A table of all cells of these lemmas, in the layout of the model's training data."""
    paradigms = Paradigms(saved.examples, saved.tagset, saved.spelling)
    queries = (query for lemma in lemmas for query in paradigms.cells(lemma, pos, source_tag))
    layout = tuple(dict.fromkeys(role for role in saved.layout if role in REINFLECTION))
    rows = [Row(line, query, "") for line, query in enumerate(queries, 1)]
    return LongTable.file_of(Table("the table", layout, rows))


def complete_file(
    predictor: "Predictor",
    table: TableFile,
    output: PathLike,
    *,
    with_probabilities: bool,
    strict: bool,
) -> None:
    """Writes a table with its gaps filled. Rows with a form, and broken ones, stay as they are."""
    from med_jax.inference.completion import complete_tables

    shortfalls, rows = Shortfalls(predictor.saved.tagset, table.path, strict=strict), []
    for row in table.rows:
        if fault := row.fault or row.form_fault:
            shortfalls.add_unanswered(row.line, fault)
        else:
            rows.append(row)
    cells = [Example(row.query, row.form) for row in rows]
    answers = complete_tables(predictor, cells, [row.line for row in rows], shortfalls)
    new = {
        row.line: [answer if with_probabilities else Answer(answer.form)]
        for row, answer in zip(rows, answers, strict=True)
        if not row.form
    }
    table.write(output, [new.get(row.line) for row in table.rows], predictor.saved.layout)
    shortfalls.warn()


def correct_file(
    trees: TreeModel, table: TableFile, output: PathLike, seed: int
) -> dict[Row, poet.Correction]:
    """Writes a table of predictions with POET's corrections, and returns those."""
    if not any(row.form for row in table.rows):
        raise UserError(f"{table.path} has no forms to correct. `med-jax propose` fills them in.")
    warn_of_unknown_subtags(table.queries, trees.tagset)
    rows = (row for row in table.rows if row.form and not why_unanswerable(row.query, trees.tagset))
    changes = {row: fix for row in rows if (fix := trees.correct(row.query, row.form, seed))}
    table.write(
        output, [[Answer(changes[row].form)] if row in changes else None for row in table.rows]
    )
    return changes
