"""Tasks on whole files, and their options: filling in forms, completing and correcting tables."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import poet
from med_jax.config import Search
from med_jax.core.errors import UserError, error_at
from med_jax.core.io import chunks, paths, row_files
from med_jax.core.runtime.options import ClusterOptions, ShardOptions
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
    """The files of a training run, shared by `med-jax train` and the launch script."""

    train: tuple[str, ...] = required("The table to learn from.", path=INPUT)
    dev: str | None = setting(
        None,
        "A table to measure accuracy and calibrate on, in place of held-out words.",
        path=INPUT,
    )
    model_dir: str = required("The folder to train in.", path=OUTPUT)


@dataclasses.dataclass(frozen=True, kw_only=True)
class OutputOptions(TableOptions):
    """The options of a task that writes a table."""

    output: str = setting(
        paths.STANDARD_STREAM,
        "The file to write (.tsv, .csv, .xlsx), or - for standard output.",
        formats=row_files.TABLE_FORMATS,
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class FillOptions(OutputOptions):
    """The options of a task that writes new forms into a table."""

    strict: bool = setting(
        False, "Stop with an error at an unknown subtag, or at a row that gets no answer."
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class AnswerOptions(ShardOptions, FillOptions):
    """The options of a task that answers every row of a table, of any length."""

    input: str = required("The table to fill in, or - for standard input.", path=INPUT)
    nbest: int = setting(1, "Rows to write for each word, best first.", at_least=1, below=101)


class Filling:
    """Fills in the forms of a table of any length, a chunk at a time.

    Constructing it reads only the start of the input, so bad input fails before a model is loaded.

    Attributes:
        head: the first rows of the input.

    Raises:
        UserError: if the input cannot be read, or only one of it and `tagset` has tags.
    """

    def __init__(self, options: AnswerOptions, tagset: Tagset, search: Search) -> None:
        chunking = chunks.Chunking(chunks.Shard.parse(options.shard), search.words_per_run)
        self._reader = open_table(options.input, options, tagset.known_subtags, chunking)
        self._shortfalls = Shortfalls(tagset, options.input, strict=options.strict)
        self._output, self._is_start = options.output, chunking.shard.number == 0
        self.head = self._reader.head
        refuse_other_kind(self.head.queries, tagset)

    def run(
        self,
        inflect: Inflect,
        why_unanswered: Callable[[Query], str],
        usual: Layout,
        *,
        with_probabilities: bool = False,
    ) -> None:
        """Answers every row, writes the output, and then logs any warnings.

        Args:
            inflect: returns the answers to a chunk's queries.
            why_unanswered: returns the reason that a query got no answer.
            usual: the layout that says where the form goes if the input has no column for it.
            with_probabilities: whether to add a probability column if the input has none.
        """

        def answers_to(table: Table) -> list[list[Answer]]:
            def reason(index: int) -> str:
                return table.rows[index].fault or why_unanswered(table.rows[index].query)

            lines = [row.line for row in table.rows]
            return self._shortfalls.answered(table.queries, lines, inflect, reason)

        with self._reader.format.writer(self._output, is_start=self._is_start) as write:
            for chunk in self._reader:
                write(chunk, Filled(answers_to(chunk), usual, with_probabilities))
        self._shortfalls.warn()


def lemmas_of(table: Table) -> list[str]:
    """Returns the words of a list of lemmas, refusing a row that is unusable or has a form."""
    for row in table.rows:
        table.require_usable(row, needs_form=False)
        if row.form:
            raise error_at(table.path, row.line, "a given form needs its tag. Add a column.")
    return [row.query.source for row in table.rows]


def empty_paradigms(
    saved: SavedModel, lemmas: Sequence[str], pos: str | None, source_tag: str
) -> TableFile:
    """Returns a table with an empty row for each cell of each lemma, in the training layout."""
    paradigms = Paradigms(saved.examples, saved.tagset, saved.spelling)
    queries = (query for lemma in lemmas for query in paradigms.cells(lemma, pos, source_tag))
    layout = tuple(dict.fromkeys(role for role in saved.layout if role in REINFLECTION))
    rows = [Row(line, query, "") for line, query in enumerate(queries, 1)]
    return LongTable.file_of(Table("the table", layout, rows))


def complete_file(
    predictor: "Predictor", table: TableFile, options: FillOptions, *, with_probabilities: bool
) -> None:
    """Writes a table with its empty forms filled in. Other rows stay as they are."""
    from med_jax.inference.completion import complete_tables

    shortfalls, rows = Shortfalls(predictor.saved.tagset, table.path, strict=options.strict), []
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
    table.write(options.output, [new.get(row.line) for row in table.rows], predictor.saved.layout)
    shortfalls.warn()


def correct_file(
    trees: TreeModel, table: TableFile, output: paths.PathLike, seed: int
) -> dict[Row, poet.Correction]:
    """Writes a table of predictions with POET's corrections, and returns the changes by row."""
    if not any(row.form for row in table.rows):
        raise UserError(f"{table.path} has no forms to correct. `med-jax propose` fills them in.")
    warn_of_unknown_subtags(table.queries, trees.tagset)
    rows = (row for row in table.rows if row.form and not why_unanswerable(row.query, trees.tagset))
    changes = {row: fix for row in rows if (fix := trees.correct(row.query, row.form, seed))}
    answers = [[Answer(changes[row].form)] if row in changes else None for row in table.rows]
    table.write(output, answers)
    return changes
