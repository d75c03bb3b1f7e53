"""What the commands that fill in a table share: its pieces, and the warnings at its end."""

from collections.abc import Callable, Sequence

from med_jax.cli.options import AnswerOptions
from med_jax.core.pieces import Cutting, Shard
from med_jax.examples import Answer, Query
from med_jax.screening import Shortfalls, refuse_other_kind
from med_jax.symbols import Symbols
from med_jax.tables import Table
from med_jax.tables.layouts import Layout
from med_jax.tables.streaming import TableStream


class Filling:
    """Opens the input, and refuses one that does not suit these symbols."""

    def __init__(self, options: AnswerOptions, symbols: Symbols, lines: int) -> None:
        cutting = Cutting(Shard.parse(options.shard), lines)
        self._stream = TableStream(options.input, options.reader(symbols.known_subtags), cutting)
        self._output, self.head = options.output, self._stream.head
        self._shortfalls = Shortfalls(symbols, options.input, strict=options.strict)
        refuse_other_kind(self.head.queries, symbols)

    def run(
        self,
        answer: Callable[[Sequence[Query]], list[list[Answer]]],
        explain_silence: Callable[[Query], str],
        usual: Layout,
        *,
        rated: bool = False,
    ) -> None:
        def answer_piece(piece: Table) -> list[list[Answer]]:
            self._shortfalls.check_subtags(piece.queries, [row.line for row in piece.rows])
            lists = answer(piece.queries)
            for row, answers in zip(piece.rows, lists, strict=True):
                if not answers:
                    reason = row.fault or explain_silence(row.query)
                    self._shortfalls.add_unanswered(row.line, reason)
            return lists

        self._stream.fill(self._output, answer_piece, usual, rated=rated)
        self._shortfalls.warn()
