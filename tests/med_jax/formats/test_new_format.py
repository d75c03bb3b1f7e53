"""A format is one class, and need not have one example on each line."""

import contextlib
import itertools

from med_jax import read_table
from med_jax.core.io import files
from med_jax.core.io.chunks import Chunking
from med_jax.data.examples import Query
from med_jax.data.table import Row
from med_jax.formats import reading
from med_jax.formats.base import TableFile, TableFormat, TableOptions
from tests.helpers import STORED


class Entries(TableFormat):
    """A line `@lemma`, and then a line of `tag:form` cells."""

    facts, has_header, expects_probabilities = {"format": "entries"}, True, False

    @classmethod
    def recognize(cls, source, options):
        return cls() if source.head.content.startswith("@") else None

    def whole_lines(self, chunk):
        return len(chunk.lines) // 2 * 2

    def read(self, chunk):
        entries = zip(itertools.count(chunk.first_line, 2), chunk.lines[::2], chunk.lines[1::2])
        rows = [
            Row(line, Query(lemma[1:], cell.split(":")[0]), cell.split(":")[1])
            for line, lemma, cells in entries
            for cell in cells.split()
        ]
        return TableFile("entries", ("source", "form", "tag"), rows, self, None)

    @contextlib.contextmanager
    def writer(self, path, *, is_start=True):
        def lines(table, filled):
            pairs = zip(table.queries, filled.answers, strict=True)
            for lemma, cells in itertools.groupby(pairs, lambda pair: pair[0].source):
                yield f"@{lemma}"
                yield " ".join(f"{query.tag}:{found[0].form}" for query, found in cells)

        with files.line_writer(path) as write:
            yield lambda table, filled: write(lines(table, filled))


def test_a_new_format_is_read_whole_and_in_chunks_and_filled_in(med, file, monkeypatch):
    monkeypatch.setattr(reading, "FORMATS", [Entries, *reading.FORMATS])
    path = file("entries", "@pata\nN;GEN;SG: N;NOM;PL:\n@kele\nN;NOM;PL:\n")
    chunks = reading.open_table(path, TableOptions(), chunking=Chunking(lines=3))
    assert [chunk.rows for chunk in chunks] == [(rows := read_table(path).rows)[:2], rows[2:]]
    result = med("predict", model_dir=STORED / "edits", input=path)
    assert result.out == "@pata\nN;GEN;SG:üpata N;NOM;PL:patalar\n@kele\nN;NOM;PL:keleler\n"
    assert "rows: 3" in med("check", str(path)).out
