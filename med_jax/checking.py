"""What is in an inflection table, and what in it is likely a mistake."""

import collections
import os
from collections.abc import Iterator, Sequence

from med_jax.core.errors import listed
from med_jax.core.grid import SEPARATORS
from med_jax.core.slips import ERROR, Report, Slip, mixed_spellings, one_offs
from med_jax.examples import Example, find_excess
from med_jax.spelling import compose
from med_jax.tables import Row, Table
from med_jax.tag_spelling import case_variants
from poet.tags import subtags


def check(table: Table, dev: Table | None = None) -> Report:
    """A table without forms, or with some left empty, is taken for one to be filled in."""
    problems = [table.problem_of(row, needs_form=False) for row in table.rows]
    rows = [row for row, problem in zip(table.rows, problems, strict=True) if not problem]
    examples = [Example(row.query, row.form) for row in rows]
    slips = [
        Slip(ERROR, [row.line], problem)
        for row, problem in zip(table.rows, problems, strict=True)
        if problem
    ]
    if excess := find_excess(examples):
        slips.append(Slip(ERROR, [], excess))
    blank = [row.line for row in rows if not row.form]
    if 0 < len(blank) < len(rows):
        slips.append(Slip("empty forms", blank, "fine to fill in, but not to train on"))
    lines_of: dict[str, list[int]] = collections.defaultdict(list)
    for row in rows:
        for name in dict.fromkeys(subtags(row.query.tag) + subtags(row.query.source_tag)):
            lines_of[name].append(row.line)
    slips += _conflicts(rows)
    if not excess:
        slips += _odd_subtags(lines_of, case_variants(examples))
    slips += mixed_spellings((row.line, word) for row in rows for word in (row.query[0], row.form))
    if dev:
        slips += _overlap(rows, dev)
    separator = next(name for name, mark in SEPARATORS.items() if mark == table.grid.separator)
    facts = {
        "format": f"xlsx, sheet {table.grid.name}" if table.grid.name else f"text, {separator}",
        "layout": ",".join(table.layout),
        "header_line": table.header_line,
        "rows": len(table.rows),
        "rows_with_a_form": len(rows) - len(blank),
        "sources": len({row.query.source for row in rows}),
        "tags": len({subtags(row.query.tag) for row in rows} - {()}),
        "subtags": len(lines_of),
        "letters": len(set("".join(row.query.source + row.form for row in rows))),
    }
    return Report(os.fspath(table.path), facts, slips)


def _question(row: Row) -> object:
    source, tag, source_tag = row.query
    return compose(source), subtags(tag), subtags(source_tag)


def _conflicts(rows: Sequence[Row]) -> Iterator[Slip]:
    alike = collections.defaultdict(list)
    for row in rows:
        if row.form:
            alike[_question(row)].append(row)
    for group in alike.values():
        if group[1:] and len(forms := list(dict.fromkeys(compose(r.form) for r in group))) > 1:
            source, tag, _ = group[0].query
            message = f"{source} {tag} has the forms {listed(forms)}; all will count as right"
            yield Slip("conflicting duplicates", [row.line for row in group], message)


def _odd_subtags(lines_of: dict[str, list[int]], variants: dict[str, str]) -> Iterator[Slip]:
    for name, usual in variants.items():
        yield Slip("subtags in another case", lines_of[name], f"{name} will be read as {usual}")
    yield from one_offs("one-off subtags", lines_of, variants)


def _overlap(rows: Sequence[Row], dev: Table) -> Iterator[Slip]:
    usable = (row for row in dev.rows if not dev.problem_of(row, needs_form=False))
    dev_lines = {_question(row): row.line for row in usable}
    for row in rows:
        if line := dev_lines.get(_question(row)):
            message = f"{row.query.source} {row.query.tag} is also on line {line} of {dev.path}"
            yield Slip("overlap with dev", [row.line], message)
