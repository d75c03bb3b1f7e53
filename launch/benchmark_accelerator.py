"""Checks that a GPU or TPU agrees with the CPU, and times training and prediction on it.

python launch/benchmark_accelerator.py --train=DATA/german-task2-train --dev=DATA/german-task2-dev \
    --predict=DATA/german-task2-test
"""

import dataclasses
import tempfile
from pathlib import Path

import benchmark_med
import jax
import numpy as np
from lib.timing import seconds

import debias
import med_jax
from debias.training import task as tagger_training
from med_jax.core.cli.commands import Command, run_script
from med_jax.core.runtime import devices, member_axis
from med_jax.core.settings import INPUT, PRECISIONS, required, setting
from med_jax.core.training import members, step
from med_jax.training.task import build_task

ROOT = Path(__file__).parents[1]
PARITY_STEPS, PARITY_TOLERANCE = 10, 1e-3
MANY_WORDS = 200_000


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(benchmark_med.Options):
    dev: str = required("The table to score each precision on.", path=INPUT)
    steps: int = setting(20_000, "Training steps in each precision.", at_least=1)
    peer: bool = setting(True, "Also time Yoyodyne on this device, which cannot be a TPU.")


def loss_gap(task: members.Task) -> float:
    """Returns the largest relative gap between the first training losses here and on the CPU."""
    state = member_axis.stack([jax.jit(task.initial_state)(member) for member in range(2)])
    feed, losses = task.feed(), []
    for device in (jax.local_devices()[0], jax.local_devices(backend="cpu")[0]):
        group = member_axis.Group((0, 1), (device,))
        steps = step.build_train_steps(task.loss, feed, task.settings, group)
        turn = members.draw_turn(feed, group, range(PARITY_STEPS), PARITY_STEPS)
        losses.append(np.asarray(steps(feed.tables, group.take(state), turn)[1]))
    return float(np.abs(losses[0] / losses[1] - 1).max())


def check_training(table: med_jax.Table) -> None:
    """Checks that both tools, with both presets, start training as they do on the CPU."""
    gold = debias.read_corpus(ROOT / "launch" / "samples" / "spanish-gold.txt")
    projection = debias.Projection.read(ROOT / "tests" / "stored" / "projection-1.jsonl")
    for preset in ("default", "paper"):
        saved = med_jax.SavedModel.of(table.examples()[:200], table.layout, med_jax.PRESETS[preset])
        prepared = tagger_training.prepare(gold, debias.PRESETS[preset], projection)
        tasks = {"MED": build_task(saved), "debias": tagger_training.build_task(*prepared)}
        for name, task in tasks.items():
            gap = loss_gap(task)
            print(f"{name}, {preset}: losses differ from the CPU's by {gap:.1e}")
            if not gap < PARITY_TOLERANCE:
                raise med_jax.UserError("Training on this device does not agree with the CPU.")


def check_answers() -> None:
    """Checks that the models stored with the tests give the answers that they gave on a CPU."""
    stored = ROOT / "tests" / "stored" / "1"
    for name in ("edits", "letters"):
        table = med_jax.read_table(stored / f"{name}.tsv")
        forms = med_jax.Inflector.load(stored / name).inflect_batch(table.queries)
        if forms != [row.form for row in table.rows]:
            raise med_jax.UserError(f"The stored model {name} answers otherwise on this device.")
    corpus = debias.read_corpus(stored / "tagger.txt")
    if debias.Tagger.load(stored / "tagger").score(corpus).accuracy != 100:
        raise med_jax.UserError("The stored tagger answers otherwise on this device.")
    print("The stored models answer as on a CPU.")


def benchmark(options: Options) -> None:
    """Check against the CPU; time the paper's run in each precision; time it beside Yoyodyne."""
    print(devices.describe_devices())
    table, dev = med_jax.read_table(options.train), med_jax.read_table(options.dev).examples()
    queries = med_jax.read_table(options.predict).queries
    queries *= 1 if devices.on_cpu() else -(-MANY_WORDS // len(queries))
    check_answers()
    check_training(table)
    print("| Precision | Whole run, s | Dev accuracy | Ensemble, words/s |\n|---|--:|--:|--:|")
    paper = med_jax.PRESETS["paper"]
    for precision in PRECISIONS:
        config = dataclasses.replace(paper, steps=options.steps, precision=precision)
        with tempfile.TemporaryDirectory() as folder:
            taken = seconds(med_jax.train, table, folder, config)
            inflector = med_jax.Inflector.load(folder)
        _, warm = (seconds(inflector.inflect_batch, queries) for _ in range(2))
        accuracy, rate = inflector.score(dev).accuracy, len(queries) / warm
        print(f"| {precision} | {taken:.0f} | {accuracy:.1f} | {rate:,.0f} |", flush=True)
    if options.peer:
        benchmark_med.benchmark(options)


if __name__ == "__main__":
    benchmark_med.share_the_gpu()
    run_script(Command(benchmark, Options))
