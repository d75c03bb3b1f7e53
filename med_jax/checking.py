"""What is in an inflection table, and what in it is likely a mistake."""

import collections
import itertools
import os
from collections.abc import Iterable, Iterator

from med_jax.core.errors import listed
from med_jax.core.grid import SEPARATORS
from med_jax.core.slips import ERROR, MOST_KEPT, Findings, Report, Slip, keep, one_offs
from med_jax.core.spool import Spool, count_distinct, hashes, spool, with_several_values
from med_jax.examples import Example, Query, find_excess
from med_jax.spelling import compose
from med_jax.tables import Table
from med_jax.tag_spelling import case_variants
from med_jax.tagset import Tagset
from poet.tags import subtags


def check(head: Table, pieces: Iterable[Table] | None = None, dev: Table | None = None) -> Report:
    """Checks a table, or all the `pieces` of a table that starts with `head`.

    A table with tags and no forms, or with some forms left empty, is taken for one to be filled in.
    """
    findings = Findings()
    with spool() as stored:
        rows = _UsableRows(stored, findings)
        for piece in [head] if pieces is None else pieces:
            rows.add(piece)
        if not rows.with_form:
            findings.add([_no_forms(head)])
        elif rows.blank_lines:
            findings.add(
                [Slip("empty forms", rows.blank_lines, "fine to fill in, but not to train on")]
            )
        if not rows.excess:
            tagset = Tagset.of(rows, rows.tags)
            findings.add(_conflicts(rows, tagset))
            _note_odd_subtags(rows, findings)
            findings.add(_overlap(rows, tagset, dev) if dev else ())
        else:
            findings.add([Slip(ERROR, [], rows.excess)])
        sources = count_distinct(hashes(source for _, source, *_ in stored))
    separator = next(name for name, mark in SEPARATORS.items() if mark == head.grid.separator)
    facts = {
        "format": f"xlsx, sheet {head.grid.name}" if head.grid.name else f"text, {separator}",
        "layout": ",".join(head.layout),
        "header_line": head.header_line,
        "rows": rows.total,
        "rows_with_a_form": rows.with_form,
        "sources": sources,
        "tags": len({subtags(tag) for tag, _ in rows.pair_counts} - {()}),
        "subtags": len({name for tag in rows.tags for name in subtags(tag)}),
        "letters": len(rows.letters),
    }
    return Report(os.fspath(head.path), facts, findings.slips())


class _UsableRows:
    """The rows without an error, as (line, source, tag, source tag, form), and their counts."""

    def __init__(self, stored: Spool[tuple[int, str, str, str, str]], findings: Findings) -> None:
        self.stored, self._findings = stored, findings
        self.total = self.with_form = 0
        self.blank_lines, self.letters = list[int](), set[str]()
        # Of each (tag, source tag), and of the tags of both kinds.
        self.pair_counts = collections.Counter[tuple[str, str]]()
        self.tags = collections.Counter[str]()
        self.excess: str | None = None

    def add(self, piece: Table) -> None:
        rows = []
        for row in piece.rows:
            if problem := piece.problem_of(row, needs_form=False):
                self._findings.add([Slip(ERROR, [row.line], problem)])
                continue
            rows.append(row)
            self.with_form += bool(row.form)
            if not row.form:
                keep(self.blank_lines, row.line)
        self.total += len(piece.rows)
        self.stored.extend([(row.line, *row.query, row.form) for row in rows])
        self._findings.note_spellings((r.line, word) for r in rows for word in (r.query[0], r.form))
        if not self.excess:
            self.letters.update("".join(row.query.source + row.form for row in rows))
            self.pair_counts.update(row.query[1:] for row in rows)
            self.tags.update(tag for row in rows for tag in row.query[1:])
            self.excess = find_excess(self.tags.keys(), self.letters)

    def __iter__(self) -> Iterator[Example]:
        return (Example(Query._make(row[1:4]), row[4]) for row in self.stored)

    def numbered(self) -> Iterator[tuple[int, Query, str]]:
        return ((row[0], Query._make(row[1:4]), row[4]) for row in self.stored)


def _no_forms(head: Table) -> Slip:
    if head.header_line or "tag" in head.layout:
        return Slip("no forms", [], "the table can be filled in, but not trained on")
    return Slip(
        ERROR, [], "it has no forms, tags or header. Add a header, such as lemma, form, tag"
    )


def _conflicts(rows: _UsableRows, tagset: Tagset) -> Iterator[Slip]:
    pairs = ((tagset.identity(query), compose(form)) for _, query, form in rows.numbered() if form)
    keys, forms = hashes(itertools.chain.from_iterable(pairs)).reshape(-1, 2).T
    if not (disputed := with_several_values(keys, forms, MOST_KEPT)):
        return
    groups: dict[object, tuple[Query, list[int], dict[str, None]]] = {}
    for line, query, form in rows.numbered():
        if form and hash(key := tagset.identity(query)) in disputed:
            _, lines, spellings = groups.setdefault(key, (query, [], {}))
            keep(lines, line)
            if len(spellings) < MOST_KEPT:
                spellings[compose(form)] = None
    for query, lines, spellings in groups.values():
        forms_text = listed(list(spellings))
        message = f"{query.source} {query.tag} has the forms {forms_text}; all will count as right"
        yield Slip("conflicting duplicates", lines, message)


def _note_odd_subtags(rows: _UsableRows, findings: Findings) -> None:
    names_of = {tags: dict.fromkeys(sum(map(subtags, tags), ())) for tags in rows.pair_counts}
    counts = collections.Counter[str]()
    for tags, names in names_of.items():
        counts.update(dict.fromkeys(names, rows.pair_counts[tags]))
    variants, lines = case_variants(rows, rows.tags), {}
    odd = {
        tags: odd_names
        for tags, names in names_of.items()
        if (odd_names := [name for name in names if name in variants or counts[name] == 1])
    }
    for line, _, tag, source_tag, _ in rows.stored if odd else ():
        for name in odd.get((tag, source_tag), ()):
            lines[name] = line
            if name in variants:
                message = f"{name} will be read as {variants[name]}"
                findings.add_line("subtags in another case", message, line)
    findings.add(one_offs("one-off subtags", counts, lines, variants))


def _overlap(rows: _UsableRows, tagset: Tagset, dev: Table) -> Iterator[Slip]:
    usable = (row for row in dev.rows if not dev.problem_of(row, needs_form=False))
    dev_lines = {tagset.identity(row.query): row.line for row in usable}
    for line, query, _ in rows.numbered():
        if dev_line := dev_lines.get(tagset.identity(query)):
            message = f"{query.source} {query.tag} is also on line {dev_line} of {dev.path}"
            yield Slip("overlap with dev", [line], message)
