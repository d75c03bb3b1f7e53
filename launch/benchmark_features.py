"""Times every feature, through its command and through Python, on an input and on ten times it.

python launch/benchmark_features.py --train=DATA/swa.trn --words=DATA/swa.tst \
    --gold=DATA/it/gold1000.conllu --text=DATA/it/test.conllu --source=DATA/it/parallel.en \
    --target=DATA/it/parallel.it --source_model=runs/en
"""

import dataclasses
import functools
import itertools
import logging
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmark_poet import repeated, with_typos
from lib.timing import report_latency, run_timed, seconds

import debias
import med_jax
import poet
from debias.reports.check import check_text
from med_jax.core.cli.commands import Command, run_script
from med_jax.core.io import files
from med_jax.core.io.text import read_lines
from med_jax.core.runtime import compilation_cache, devices
from med_jax.core.settings import INPUT, Settings, required
from med_jax.reports.check import check_table


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(Settings):
    train: str = required(
        "A table of lemmas, forms and tags, with at least 1,000 rows.", path=INPUT
    )
    words: str = required("A table of other words, with their forms.", path=INPUT)
    gold: str = required("A little tagged text.", path=INPUT)
    text: str = required("Other tagged text, as CoNLL-U.", path=INPUT)
    source: str = required("The source side of at least 10,000 translations.", path=INPUT)
    target: str = required("Their target side.", path=INPUT)
    source_model: str = required("A tagger for the source side.", path=INPUT)


class Case(NamedTuple):
    """One thing to time: a command, and the Python call that does the same, if there is one."""

    name: str
    size: str
    command: list[str]
    call: Callable[[], object] | None
    is_cold: bool = False  # the command starts with no compiled programs


def command_line(program: str, *arguments: str, **flags: object) -> list[str]:
    return [program, *arguments, *(f"--{name}={value}" for name, value in flags.items())]


med = functools.partial(command_line, "med_jax")
deb = functools.partial(command_line, "debias")


def inflection_cases(options: Options, folder: Path, scale: int) -> Iterator[Case]:
    """Yields the cases of `med-jax`. Scale 10 must run first: its model serves both scales."""

    def table(name: str, rows: list) -> Path:
        files.write_lines(folder / name, ("\t".join(row[:3]) for row in rows))
        return folder / name

    known = repeated(options.train)
    train = table("train", known[:: len(known) // (100 * scale)][: 100 * scale])
    command = med("train", train=train, model_dir=folder / f"inflector{scale}")
    yield Case("med-jax train", f"{100 * scale:,} rows", command, None, is_cold=True)

    model, output = folder / "inflector10", folder / "output"
    inflector, words = med_jax.Inflector.load(model), med_jax.read_table(options.words).queries
    searches = [("", 4000, 1, 1), ("--beam_size=4", 500, 1, 4), ("--nbest=5", 500, 5, 1)]
    for flag, count, nbest, beam in searches:
        queries = list(itertools.islice(itertools.cycle(words), count * scale))
        path = table("words", [(query.source, "", query.tag) for query in queries])
        command = med("predict", *flag.split(), model_dir=model, input=path, output=output)
        call = functools.partial(inflector.nbest, queries, nbest, beam_size=beam)
        yield Case(f"predict {flag}", f"{len(queries):,} rows", command, call)
        if not flag:
            med_jax.read_table(path).write(book := folder / "words.xlsx", [[]] * len(queries))
            command = med("predict", model_dir=model, input=book, output=folder / "output.xlsx")
            yield Case("predict, xlsx", f"{len(queries):,} rows", command, None)

    right = repeated(options.words, 20_000 * scale)
    wrong, size = with_typos(right, 0.2), f"{len(right):,} rows"
    gold, guesses, index = table("gold", right), table("guesses", wrong), poet.TreeIndex(known)
    command = med("correct", train=options.train, predictions=guesses, output=output)
    yield Case("correct", size, command, lambda: [poet.correct(index, *row) for row in wrong])
    command = med("propose", train=options.train, input=table("few", right[::4]), output=output)
    propose = functools.partial(poet.Proposer(index).propose, limit=1)
    few = f"{len(right[::4]):,} rows"
    yield Case("propose", few, command, lambda: [propose(row[0], row[2]) for row in right[::4]])
    tables = list(map(med_jax.read_table, (gold, guesses)))
    command = med("evaluate", gold=gold, predictions=guesses)
    yield Case("med-jax evaluate", size, command, lambda: med_jax.evaluate(*tables))
    yield Case("med-jax check", size, med("check", input=gold), lambda: check_table(tables[0]))


def tagging_cases(options: Options, folder: Path, scale: int) -> Iterator[Case]:
    """Yields the cases of `debias`. Scale 10 must run first: its model serves both scales."""
    source, target, projected = (folder / name for name in ("source", "target", "projected"))
    for path, whole in ((source, options.source), (target, options.target)):
        lines = read_lines(whole)
        files.write_lines(path, lines[:: len(lines) // (1000 * scale)][: 1000 * scale])
    sides = [debias.read_corpus(path, format="text") for path in (source, target)]
    tag = debias.Tagger.load(options.source_model).tag_batch
    command = deb("project", source=source, target=target, output=projected)
    command.append(f"--source_model={options.source_model}")
    pairs = f"{1000 * scale:,} pairs"
    yield Case("project", pairs, command, lambda: debias.project(*sides, tag=tag))
    model = folder / f"tagger{scale}"
    command = deb("train", gold=options.gold, projected=projected, model_dir=model)
    yield Case("debias train", pairs, command, None, is_cold=True)

    model, text, once = folder / "tagger10", folder / "text", debias.read_corpus(options.text)
    copies = scale * -(-100_000 // sum(map(len, once.words)))
    files.write_lines(text, read_lines(options.text) * copies)
    tagger, corpus = debias.Tagger.load(model), debias.read_corpus(text)
    size, output = f"{sum(map(len, corpus.words)):,} words", folder / "output"
    command = deb("tag", model_dir=model, input=text, output=output)
    yield Case("tag", size, command, lambda: tagger.tag_batch(corpus.words))
    command = deb("evaluate", gold=text, predictions=output)
    yield Case("debias evaluate", size, command, lambda: debias.evaluate(corpus, corpus))
    yield Case("debias check", size, deb("check", input=text), lambda: check_text(corpus))


def measure(case: Case) -> str:
    """Times a case, and returns its row of the table.

    The Python call runs first, and once untimed, which also fills the compilation cache.
    """
    taken = f"{[seconds(case.call) for _ in range(2)][1]:.2f}" if case.call else ""
    with tempfile.TemporaryDirectory() as empty:
        environment = {"JAX_COMPILATION_CACHE_DIR": empty} if case.is_cold else {}
        run = run_timed(["-m", *case.command], environment)
    name = case.name.strip()
    return f"| `{name}` | {case.size} | {run.seconds:.1f} | {run.mebibytes:,} | {taken} |"


def one_at_a_time(options: Options, folder: Path) -> None:
    """Prints the latency of calls on a single word or sentence, and the start-up time."""
    inflector = med_jax.Inflector.load(folder / "inflector10")
    tagger = debias.Tagger.load(folder / "tagger10")
    queries, text = med_jax.read_table(options.words).queries, debias.read_corpus(options.text)
    report_latency("Inflector.inflect", inflector.inflect, queries[:1000])
    report_latency("Tagger.tag", tagger.tag, [(words,) for words in text.words[:1000]])
    for program in ("med_jax", "debias"):
        print(f"{program} --help: {run_timed(['-m', program, '--help']).seconds:.2f} s")


def benchmark(options: Options) -> None:
    """Print each command's time and peak memory, and the time of its call on inputs in memory."""
    compilation_cache.enable_compilation_cache()
    for package in ("med_jax", "debias"):
        logging.getLogger(package).setLevel(logging.ERROR)
    print(f"{devices.describe_devices()}\n\n| | Input | Command, s | MiB | Python, s |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        for cases in (inflection_cases, tagging_cases):
            large, small = (list(map(measure, cases(options, Path(name), n))) for n in (10, 1))
            print(*itertools.chain(*zip(small, large, strict=True)), sep="\n", flush=True)
        one_at_a_time(options, Path(name))


if __name__ == "__main__":
    run_script(Command(benchmark, Options))
