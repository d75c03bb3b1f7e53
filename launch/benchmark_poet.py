"""Times POET on one core, on a table's words made distinct and repeated to any size.

python launch/benchmark_poet.py --train=DATA/german-train-high --words=DATA/german-dev
"""

import dataclasses
import itertools
import random
from collections.abc import Callable, Sequence

from lib.timing import seconds

import poet
from med_jax import read_table
from med_jax.core.cli.commands import Command, run_script
from med_jax.core.settings import INPUT, Settings, required, setting

Row = tuple[str, str, str, str]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(Settings):
    train: str = required("The table to take trees from.", path=INPUT)
    words: str = required("A table of other words, with their forms.", path=INPUT)
    size: int = setting(
        100_000, "The smaller number of rows; the larger is ten times it.", at_least=1
    )
    wrong: float = setting(0.2, "Share of the predictions that get a wrong letter.", at_least=0)


def repeated(path: str, size: int) -> list[Row]:
    """`size` rows. Copies differ by a mark inside the stem, so that no word recurs."""
    examples = read_table(path).examples()
    rows = []
    for number, (query, form) in zip(range(size), itertools.cycle(examples)):
        source = query.source
        if copy := number // len(examples):
            middle = source[len(source) // 2 - 1 :][:2]
            marked = middle[:1] + chr(0x4E00 + copy) + middle[1:]
            source, form = source.replace(middle, marked, 1), form.replace(middle, marked, 1)
        rows.append((source, form, query.tag, query.source_tag))
    return rows


def spoiled(rows: Sequence[Row], share: float) -> list[Row]:
    rng = random.Random(0)

    def spoil(form: str) -> str:
        place = rng.randrange(len(form))
        return form[:place] + rng.choice(form) + form[place + 1 :]

    return [(s, spoil(form) if rng.random() < share else form, t, u) for s, form, t, u in rows]


def report(work: str, count: int, function: Callable[[], object]) -> None:
    taken = seconds(function)
    print(f"{work:<28}{count:>10,}{taken:>9.3f} s{count / taken:>11,.0f}/s", flush=True)


def benchmark(options: Options) -> None:
    """Print the time to index, correct and propose, at two sizes, and for very long forms."""
    index = poet.TreeIndex(repeated(options.train, len(read_table(options.train).rows)))
    proposer = poet.Proposer(index)

    def at_size(size: int) -> None:
        pairs, words = repeated(options.train, size), repeated(options.words, size)
        predictions = spoiled(words, options.wrong)
        report("Index pairs", size, lambda: poet.TreeIndex(pairs))
        report("Correct predictions", size, lambda: [poet.correct(index, *p) for p in predictions])
        few = words[: size // 10]
        report(
            "Propose forms",
            len(few),
            lambda: [proposer.propose(w[0], *w[2:], limit=1) for w in few],
        )

    def long_form(name: str, source: str, form: str) -> None:
        def work() -> None:
            poet.correct(poet.TreeIndex([(source, form)]), source, form[:-1] + "x")

        report(f"1,000 letters, {name}", 1, work)

    at_size(options.size)
    at_size(10 * options.size)
    rng = random.Random(0)
    long_form("deep tree", "ab" * 500, "ac" * 500)
    long_form("random", *("".join(rng.choices("ab", k=1000)) for _ in range(2)))


if __name__ == "__main__":
    run_script(Command(benchmark, Options))
