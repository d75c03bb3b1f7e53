"""`med-jax paradigm`."""

import dataclasses
from pathlib import Path

from med_jax.cli.options import FillOptions
from med_jax.core.errors import UserError, error_at
from med_jax.core.settings import INPUT, required, setting
from med_jax.description import Description
from med_jax.examples import Answer, Example
from med_jax.paradigms import Tables
from med_jax.screening import Shortfalls
from med_jax.tables import Table, layouts


@dataclasses.dataclass(frozen=True, kw_only=True)
class ParadigmOptions(FillOptions):
    model_dir: str = required("A folder made by `med-jax train`.", path=INPUT)
    lemma: str | None = setting(None, "The word whose whole table to write.")
    input: str | None = setting(
        None, "Partly filled tables, or a list of lemmas; - for standard input.", path=INPUT
    )
    pos: str | None = setting(
        None, "The lemmas' part of speech; by default, that of the most similar training words."
    )
    source_tag: str = setting("", "The tag of --lemma itself, for a reinflection model.")
    probabilities: bool = setting(False, "Add a column with each new form's chance of being right.")


def paradigm(options: ParadigmOptions) -> None:
    """Write the whole table of a lemma, or complete partly filled tables.

    Forms that are given stay, and guide the others as far as the model finds them plausible.
    """
    if (options.lemma is None) == (options.input is None):
        raise UserError("Give either a lemma or --input.")
    description = Description.read(Path(options.model_dir))
    options.check_output(options.input, options.model_dir)
    table = _cells_to_fill(options, description)

    from med_jax.completion import complete_tables
    from med_jax.core.compilation_cache import enable_compilation_cache
    from med_jax.inflector import Inflector

    enable_compilation_cache()
    inflector = Inflector.restore(Path(options.model_dir), description)
    shortfalls = Shortfalls(description.symbols, table.path, strict=options.strict)
    rows = []
    for row in table.rows:
        if fault := row.fault or row.form_fault:
            shortfalls.add_unanswered(row.line, fault)
        else:
            rows.append(row)
    cells = [Example(row.query, row.form) for row in rows]
    answers = complete_tables(inflector, cells, [row.line for row in rows], shortfalls)
    new = {
        row.line: [answer if options.probabilities else Answer(answer.form)]
        for row, answer in zip(rows, answers, strict=True)
        if not row.form
    }
    table.write(options.output, [new.get(row.line) for row in table.rows], description.layout)
    shortfalls.warn()


def _cells_to_fill(options: ParadigmOptions, description: Description) -> Table:
    symbols = description.symbols
    if options.input:
        table = options.read(options.input, symbols.known_subtags)
        if "tag" in table.layout or not symbols.target_subtags:
            return table
        for row in table.rows:
            table.require_usable(row, needs_form=False)
            if row.form:
                raise error_at(table.path, row.line, "a given form needs its tag. Add a column.")
        words = [row.query.source for row in table.rows]
    else:
        words = [options.lemma or ""]
    tables = Tables(description.examples, symbols)
    queries = [query for w in words for query in tables.cells(w, options.pos, options.source_tag)]
    layout = tuple(dict.fromkeys(r for r in description.layout if r in layouts.REINFLECTION))
    return Table.of([Example(query, "") for query in queries], "the table", layout)
