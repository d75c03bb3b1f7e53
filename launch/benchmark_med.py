"""Times MED beside Yoyodyne, at the paper's sizes, on the same cores and in one run.

python launch/benchmark_med.py --train=DATA/german-task2-train --predict=DATA/german-task2-test
"""

import contextlib
import dataclasses
import logging
import os
import statistics
import subprocess
import tempfile
import venv
from collections.abc import Callable, Iterator
from pathlib import Path
from subprocess import PIPE

from lib.timing import print_heading, report, report_latency, run_timed, seconds

from med_jax import PRESETS, Example, Inflector, SavedModel, Table, UserError, read_table
from med_jax.core.cli.commands import Command, run_script
from med_jax.core.io import files
from med_jax.core.runtime import devices
from med_jax.core.settings import INPUT, Settings, required, setting
from med_jax.core.storage.checkpoints import Checkpoints
from med_jax.core.storage.folder import claim
from med_jax.core.training.members import Trainer
from med_jax.formats.long_table import LongTable
from med_jax.training.task import build_task
from poet.tags import subtags

logger = logging.getLogger("med_jax.benchmark")

PEER_REQUIREMENTS = ["yoyodyne==0.5.27", "jsonargparse<5"]
PEER_SCRIPT = Path(__file__).with_name("yoyodyne_peer.py")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(Settings):
    train: str = required("The table to train on.", path=INPUT)
    predict: str = required("The table to predict; it needs its forms.", path=INPUT)
    peer_env: str = setting(
        ".venv-yoyodyne", "Yoyodyne's environment; made if it is missing.", path=INPUT
    )
    model_dir: str | None = setting(
        None, "A trained model whose whole ensemble to time as well.", path=INPUT
    )
    rounds: int = setting(3, "Epochs, and passes over the words, to time on each side.", at_least=1)


def install_peer(environment: Path) -> Path:
    """Installs Yoyodyne in a virtual environment if it is missing, and returns its Python."""
    python = environment / "bin" / "python"
    if not (environment / "bin" / "yoyodyne").exists():
        logger.info("Installing Yoyodyne in %s.", environment)
        venv.create(environment, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER_REQUIREMENTS], check=True)
    return python


def peer_line(example: Example) -> str:
    """Formats an example as a line of Yoyodyne's input."""
    query = example.query
    features = [f"IN={subtag}" for subtag in subtags(query.source_tag)]
    features += [f"OUT={subtag}" for subtag in subtags(query.tag)]
    return "\t".join([query.source, example.form, ";".join(features)])


def peer_device() -> str:
    return "cpu" if devices.on_cpu() else "gpu"


def share_the_gpu() -> None:
    """Stops JAX from reserving most of the GPU's memory, which Yoyodyne needs too."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@contextlib.contextmanager
def peer(python: Path, folder: Path) -> Iterator[Callable[[str], float]]:
    """Starts Yoyodyne, and yields a function that runs "train" or "predict" and returns its rate.

    On a CPU, Yoyodyne is fastest with one process for each core, so their rates are added up.
    """
    command, log = (python, PEER_SCRIPT, folder, peer_device()), folder / "log"
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with log.open("a") as errors, contextlib.ExitStack() as stack:
        processes = []
        for _ in range(devices.core_count() if devices.on_cpu() else 1):
            process = subprocess.Popen(
                command, stdin=PIPE, stdout=PIPE, stderr=errors, env=environment, text=True
            )
            processes.append(stack.enter_context(process))

        def rate(job: str) -> float:
            for process in processes:
                print(job, file=process.stdin, flush=True)
            answers = [process.stdout.readline() for process in processes if process.stdout]
            if not all(answers):
                raise UserError(f"Yoyodyne failed:\n{log.read_text()[-2000:]}")
            return sum(map(float, answers))

        yield rate


def time_first_answers(python: Path, folder: Path, models: dict[str, Path], rounds: int) -> None:
    """Prints the time from a process's start to its first answer, after one run to fill caches."""
    theirs = [PEER_SCRIPT, folder, peer_device(), next(folder.glob("*/weights.pt")).parent]
    ours = ["-m", "med_jax", "predict", f"--input={folder / 'one'}"]
    times = [
        [run_timed(theirs, python=python).to_first_output]
        + [run_timed([*ours, f"--model_dir={model}"]).to_first_output for model in models.values()]
        for _ in range(1 + rounds)
    ]
    peer_seconds, *medians = map(statistics.median, zip(*times[1:], strict=True))
    for name, own in zip(models, medians, strict=True):
        share = f"{own / peer_seconds:.2f} of Yoyodyne's {peer_seconds:.2f} s"
        print(f"First answer, {name}: {own:.2f} s, {share}")


def store(inflector: Inflector, folder: Path) -> Path:
    """Saves a model that exists only in memory, so that a command can load it."""
    stored, extras = inflector.saved.to_store()
    with claim(folder, stored, inflector.saved.config, extras):
        steps = inflector.saved.config.steps or 0
        Checkpoints(folder, writable=True).save(steps, {"weights": inflector.weights})
    return folder


def benchmark(options: Options) -> None:
    """Print the rates of MED and Yoyodyne, model for model, and their ratios."""
    with tempfile.TemporaryDirectory() as folder:
        compare(options, Path(folder))


def compare(options: Options, folder: Path) -> None:
    """Times both tools in alternating rounds, with `folder` for scratch files."""
    table = read_table(options.train)
    examples, words = table.examples(), read_table(options.predict).examples()
    queries = [word.query for word in words]
    config = PRESETS["paper"]
    members = config.ensemble_size
    saved = SavedModel.of(examples, table.layout, config)
    task = build_task(saved)
    python = install_peer(Path(options.peer_env))
    epoch = -(-len(examples) // config.batch_size)

    def train_epoch(number: int) -> float:
        steps = range(number * epoch, (number + 1) * epoch)
        # Some batches are not full, so count the examples that were really there.
        seen = sum(int((trainer.feed.draw(0, n).choices[0].target >= 0).sum()) for n in steps)
        return members * seen / seconds(trainer.advance, steps)

    for name, rows in {"train": examples, "predict": words, "one": words[:1]}.items():
        files.write_lines(folder / f"{name}.tsv", map(peer_line, rows))
    LongTable.file_of(Table.of(words[:1])).write(folder / "one", [[]])
    with peer(python, folder) as peer_rate:
        logger.info("Training: an epoch to warm up, then %d in turn with Yoyodyne.", options.rounds)
        trainer = Trainer(task)
        training = [(train_epoch(n), peer_rate("train")) for n in range(1 + options.rounds)]
        logger.info("Predicting likewise.")
        inflector = Inflector(saved, trainer.state().weights)
        trained = Inflector.load(options.model_dir) if options.model_dir else None
        prediction, whole = [], []
        for _ in range(1 + options.rounds):
            theirs = peer_rate("predict")
            ours = members * len(words) / seconds(inflector.inflect_batch, queries)
            prediction.append((ours, theirs))
            if trained:
                whole.append((len(words) / seconds(trained.nbest, queries, 1), theirs))
    print(f"{devices.describe_devices()}; our rates are {members} times the ensemble's.")
    print_heading("Yoyodyne")
    report("Training, examples/s", training[1:])
    report("Prediction, words/s", prediction[1:])
    report("  first pass, compiling", prediction[:1])
    if whole:
        report("Whole --model_dir, words/s", whole[1:])
        report("  first pass, compiling", whole[:1])
    models = {"the paper's sizes": store(inflector, folder / "model")}
    models |= {"--model_dir": Path(options.model_dir)} if options.model_dir else {}
    time_first_answers(python, folder, models, options.rounds)
    for name, model in zip(models, filter(None, [inflector, trained]), strict=True):
        report_latency(f"One word, {name}", model.inflect, queries[::16])


if __name__ == "__main__":
    share_the_gpu()
    run_script(Command(benchmark, Options))
