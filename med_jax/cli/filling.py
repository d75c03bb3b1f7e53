"""What the commands that fill in a table share: its pieces, and the warnings at its end."""

import logging
from collections.abc import Callable, Sequence

from med_jax.cli.options import AnswerOptions
from med_jax.core.errors import MOST_LISTED, counted, listed
from med_jax.core.pieces import Cutting, Shard
from med_jax.examples import Answer, Query
from med_jax.screening import UnknownSubtags, refuse_other_kind
from med_jax.symbols import Symbols
from med_jax.tables import Table
from med_jax.tables.layouts import Layout
from med_jax.tables.streaming import TableStream

logger = logging.getLogger(__name__)

Answers = Sequence[Sequence[Answer]]


class Silences:
    """Counts the rows that got no form, and keeps the reasons for the first few."""

    def __init__(self, explain: Callable[[Query], str]) -> None:
        self._explain, self._count, self._first = explain, 0, list[str]()

    def count(self, table: Table, answers: Answers) -> None:
        for row, found in zip(table.rows, answers, strict=True):
            if not (found and found[0].form):
                self._count += 1
                if self._count <= MOST_LISTED:
                    self._first.append(f"line {row.line} ({row.fault or self._explain(row.query)})")

    def warn(self, table: Table) -> None:
        if self._count:
            rows, lines = counted(self._count, "row"), listed(self._first, self._count)
            logger.warning("%s: %s left without a form: %s.", table.path, rows, lines)


class Filling:
    """Opens the input, and refuses one that does not suit these symbols."""

    def __init__(self, options: AnswerOptions, symbols: Symbols, lines: int) -> None:
        cutting = Cutting(Shard.parse(options.shard), lines)
        self._stream = TableStream(options.input, options.reader(symbols.known_subtags), cutting)
        self._output, self._symbols, self.head = options.output, symbols, self._stream.head
        refuse_other_kind(self.head.queries, symbols)

    def run(
        self,
        answer: Callable[[list[Query]], Answers],
        explain_silence: Callable[[Query], str],
        usual: Layout,
        *,
        rated: bool = False,
    ) -> None:
        unknown, silences = UnknownSubtags(self._symbols), Silences(explain_silence)

        def answer_piece(piece: Table) -> Answers:
            unknown.count(piece.queries)
            answers = answer(piece.queries)
            silences.count(piece, answers)
            return answers

        self._stream.fill(self._output, answer_piece, usual, rated=rated)
        unknown.warn()
        silences.warn(self.head)
