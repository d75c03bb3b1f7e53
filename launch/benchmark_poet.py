"""Times POET on one core, on a table's words made distinct and repeated to any size.

python launch/benchmark_poet.py --train=DATA/german-train-high --words=DATA/german-dev
"""

import dataclasses
import functools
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


def repeated(path: str, size: int | None = None) -> list[Row]:
    """Returns a table's rows, repeated up to `size` if that is given.

    Each copy has its own extra letter inside the stem, so that no word recurs.
    """
    examples = read_table(path).examples()
    rows = []
    for number, (query, form) in zip(range(size or len(examples)), itertools.cycle(examples)):
        source = query.source
        if copy := number // len(examples):
            middle = source[len(source) // 2 - 1 :][:2]
            marked = middle[:1] + chr(0x4E00 + copy) + middle[1:]
            source, form = source.replace(middle, marked, 1), form.replace(middle, marked, 1)
        rows.append((source, form, query.tag, query.source_tag))
    return rows


def with_typos(rows: Sequence[Row], share: float) -> list[Row]:
    """Returns the rows with one letter replaced at random in about `share` of the forms."""
    rng = random.Random(0)

    def mistype(form: str) -> str:
        place = rng.randrange(len(form))
        return form[:place] + rng.choice(form) + form[place + 1 :]

    return [
        (source, mistype(form) if rng.random() < share else form, tag, source_tag)
        for source, form, tag, source_tag in rows
    ]


def report(work: str, count: int, function: Callable[..., object], *arguments: object) -> None:
    taken = seconds(function, *arguments)
    print(f"{work:<28}{count:>10,}{taken:>9.3f} s{count / taken:>11,.0f}/s", flush=True)


def index_and_correct(source: str, form: str) -> None:
    poet.correct(poet.TreeIndex([(source, form)]), source, form[:-1] + "x")


def benchmark(options: Options) -> None:
    """Print the time to index, correct and propose, at two sizes, and for very long forms."""
    index = poet.TreeIndex(repeated(options.train))
    propose = functools.partial(poet.Proposer(index).propose, limit=1)
    for size in (options.size, 10 * options.size):
        pairs, words = repeated(options.train, size), repeated(options.words, size)
        predictions, few = with_typos(words, options.wrong), words[: size // 10]
        report("Index pairs", size, poet.TreeIndex, pairs)
        # `list` runs these generators while the clock is on.
        report("Correct predictions", size, list, (poet.correct(index, *p) for p in predictions))
        report("Propose forms", len(few), list, (propose(word, *tags) for word, _, *tags in few))
    rng = random.Random(0)
    random_words = ["".join(rng.choices("ab", k=1000)) for _ in range(2)]
    report("1,000 letters, deep tree", 1, index_and_correct, "ab" * 500, "ac" * 500)
    report("1,000 letters, random", 1, index_and_correct, *random_words)


if __name__ == "__main__":
    run_script(Command(benchmark, Options))
