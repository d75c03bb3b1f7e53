"""The German verb experiments of Kann & Schütze (2016): their table, and both learning curves.

python launch/german_verbs.py --flagfile=launch/flags/german-verbs-table.flags \
    --data_dir=data/german-verbs --work_dir=runs/verbs
"""

import dataclasses
import functools
import io
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lib.published import CELEX, show_table
from lib.verb_folds import PAIRS, Fold, celex_fold, stand_in_folds

import med_jax
from med_jax.core.cli.commands import Command, run_script
from med_jax.core.io import files
from med_jax.core.reports.text_tables import markdown_table, mean_of
from med_jax.core.runtime.jobs import Figures, Job, JobOptions, run_jobs
from med_jax.core.settings import INPUT, setting
from med_jax.core.storage.folder import fingerprint

FULL = 500
SIZES = (32, 63, 125, 250, FULL)
THINNED_PAIR = "2PIE"
STAND_IN = "Our rows are on an open stand-in for CELEX, and not comparable with the paper's."


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(JobOptions):
    data_dir: str | None = setting(
        None, "The folder of the open tables of German verbs.", path=INPUT
    )
    celex: str | None = setting(
        None, "Or CELEX's fold files, as in DIR/{fold}/{pair}.{part}.", path=INPUT
    )
    folds: int = setting(5, "Folds of the table, numbered from 0.", at_least=1)
    curve_folds: int = setting(5, "Folds of the learning curves; 0 leaves them out.", at_least=0)


class Model(NamedTuple):
    """One model to train, identified by its fold and its amount of data."""

    fold: int
    sizes: tuple[int, ...]  # training examples of each pair

    @property
    def name(self) -> str:
        return f"fold{self.fold}-" + "-".join(map(str, self.sizes))


# The models, each with the name of one of its scores, whose mean is a table cell or a curve point.
Cell = list[tuple[Model, str]]


def cell(system: str, folds: int, pairs: list[str], size: int, size_of_others: int) -> Cell:
    """Returns the models and scores that make up one result of `system`.

    Each of `pairs` in turn has `size` training examples, and the other pairs `size_of_others`.
    MODEL*TAG has a separate network for each pair, so it sees none of the others.
    """
    others = 0 if system == "MODEL*TAG" else size_of_others
    suffix = "+POET" if system == "MED+POET" else ""
    sizes = {pair: tuple(size if name == pair else others for name in PAIRS) for pair in pairs}
    return [(Model(fold, sizes[pair]), pair + suffix) for fold in range(folds) for pair in pairs]


def train_and_score(data: Fold, model: Model, folder: Path, config: med_jax.Config) -> Figures:
    """Trains one model, and returns its test accuracy on each pair, without and with POET."""
    sizes = {pair: size for pair, size in zip(PAIRS, model.sizes, strict=True) if size}
    examples = [example for pair, size in sizes.items() for example in data["train"][pair][:size]]
    plain = med_jax.train(med_jax.Table.of(examples), folder, config)
    with_poet = med_jax.Inflector(plain.saved, plain.weights, poet=True)
    return {
        pair + suffix: inflector.predictor.score(data["test"][pair]).accuracy
        for suffix, inflector in (("", plain), ("+POET", with_poet))
        for pair in sizes
    }


def draw_curves(curves: Mapping[str, Mapping[str, list]], title: str, path: Path) -> None:
    """Writes a PNG with a panel for each experiment in `curves`, and a line for each system."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (name, lines) in zip(figure.subplots(1, 2, sharey=True), curves.items(), strict=True):
        for system, accuracies in lines.items():
            axes.plot(SIZES, accuracies, marker="o", label=system)
        axes.set(title=name, xlabel="training examples of a pair", xscale="log", ylim=(0, 102))
        axes.set_xticks(SIZES, list(map(str, SIZES)))
        axes.minorticks_off()
        axes.legend(loc="lower right")
    figure.supylabel("test accuracy, %", size="medium")
    figure.suptitle(title, size="medium")
    figure.savefig(picture := io.BytesIO(), format="png", dpi=110)
    files.write_bytes(path, picture.getvalue())


def read_folds(options: Options) -> list[Fold]:
    count = max(options.folds, options.curve_folds)
    if options.celex and not options.data_dir:
        return [celex_fold(options.celex, fold) for fold in range(count)]
    if options.data_dir and not options.celex:
        return stand_in_folds(sorted(Path(options.data_dir).glob("[!.]*")), count)
    raise med_jax.UserError("Give either --data_dir or --celex.")


def experiment(options: Options, config: med_jax.Config) -> None:
    """Train or resume all models, and write table.md, curves.md and curves.png."""
    folds, work, count = read_folds(options), Path(options.work_dir), options.curve_folds
    table = {
        system: {pair: cell(system, options.folds, [pair], FULL, FULL) for pair in PAIRS}
        for system in ("MODEL*TAG", "MED", "MED+POET")
    }
    systems = ("MED", "MODEL*TAG")
    one_pair = {s: [cell(s, count, [THINNED_PAIR], size, FULL) for size in SIZES] for s in systems}
    all_pairs = {s: [cell(s, count, list(PAIRS), size, size) for size in SIZES] for s in systems}
    curves = {f"Less of {THINNED_PAIR} alone": one_pair, "Less of all pairs": all_pairs}
    cells = [one for row in table.values() for one in row.values()]
    cells += [one for lines in curves.values() for line in lines.values() for one in line]

    def job(model: Model) -> Job:
        data = folds[model.fold]
        run = functools.partial(train_and_score, data, model, work / model.name, config)
        return Job(model.name, run, fingerprint([data, vars(config)]))

    models = dict.fromkeys(model for one in cells for model, _ in one)
    outcome = run_jobs(list(map(job, models)), options)

    def mean(one: Cell) -> float | None:
        return mean_of([outcome.figures.get(model.name, {}).get(key) for model, key in one])

    note = "" if options.celex else STAND_IN
    ours = {system: {p: mean(one) for p, one in row.items()} for system, row in table.items()}
    show_table(options.work_dir, list(PAIRS), {**ours, **CELEX}, note)
    if count:
        points = {n: {s: list(map(mean, c[s])) for s in systems} for n, c in curves.items()}
        rows = {f"{name}: {s}": lines[s] for name, lines in points.items() for s in systems}
        files.write_lines(work / "curves.md", markdown_table(list(map(str, SIZES)), rows))
        title = "CELEX" if options.celex else "An open stand-in for CELEX"
        draw_curves(points, f"{title}; folds: {count}", work / "curves.png")
    outcome.require_success()


if __name__ == "__main__":
    run_script(Command(experiment, Options, med_jax.PRESETS))
