"""Trains the tagger on many languages, and compares its accuracy with Fang & Cohn (2016).

It also draws each bias matrix A, which maps true tags to projected tags, as a heat map.

python launch/train_debias.py --flagfile=launch/flags/tagging-languages.flags --preset=paper \
    --data_dir=DATA --work_dir=runs/pos --name=paper

DATA has a folder for each language L, with `gold1000.*`, `dev.*`, `test.*`, `parallel.en*` and
`parallel.L*`; `en/train.*`; and `tagmaps/upos.map`, or `tagmaps/L.map` where L has its own tags.
`debias download` makes such a folder, as data/pos.
"""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path

import filelock
from lib.published import TAGGING, show_table

import debias
from debias.pipeline.training import RunOptions, make_projection, train_source_model
from med_jax.core.cli.commands import Command, run_script
from med_jax.core.errors import UserError
from med_jax.core.io import files
from med_jax.core.runtime.jobs import Figures, Job, JobOptions, run_jobs
from med_jax.core.settings import INPUT, required, setting
from med_jax.core.storage.folder import fingerprint

ROWS = {"annotated": "Annotated", "projected": "Projected", "union": "Ann+Proj", "debias": "Debias"}
NOTE = "The paper's rows are on other corpora, and not comparable with ours."

Work = Callable[..., Figures]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(JobOptions):
    data_dir: str = required("The folder of all languages.", path=INPUT)
    languages: str = required("The languages' folders, separated by commas.")
    name: str = required(
        "The name of this recipe. Recipes share the source models and projections."
    )
    methods: str = setting(",".join(ROWS), "The table's rows, in place of --method.")
    penn: str = setting("", "The languages that also get Debias from Penn Treebank tags.")
    part: str = setting("dev", "The file to score.", choices=("dev", "test"))

    def find(self, language: str, pattern: str) -> str:
        """Returns the first file that matches `pattern` in a language's folder."""
        folder = Path(self.data_dir, language)
        if not (paths := sorted(folder.glob(pattern))):
            raise UserError(f"{folder} has no file {pattern}. Check --data_dir and --languages.")
        return str(paths[0])

    def run_options(self, language: str, column: str) -> RunOptions:
        """Returns the options to project the English tags in `column` onto `language`."""
        return RunOptions(
            gold=(self.find(language, "gold1000.*"),),
            source=self.find(language, "parallel.en*"),
            target=self.find(language, f"parallel.{language}*"),
            source_gold=(self.find("en", "train.*"),),
            source_tag_column=column,
            work_dir=str(Path(self.work_dir, f"{language}-{column}")),
        )

    def source_model(self, column: str) -> Path:
        return Path(self.work_dir, f"en-{column}")


def train_source(options: Options, language: str, column: str) -> Figures:
    train_source_model(options.run_options(language, column), options.source_model(column))
    return {}


def project(options: Options, language: str, column: str) -> Figures:
    make_projection(options.run_options(language, column), options.source_model(column))
    return {}


def train_and_score(
    config: debias.Config, name: str, options: Options, language: str, column: str
) -> Figures:
    """Trains one tagger, draws its bias matrix if it has one, and returns its accuracy."""
    maps, run = Path(options.data_dir, "tagmaps"), options.run_options(language, column)
    universal, own_map = debias.TagMap.read(maps / "upos.map"), maps / f"{language}.map"
    tag_map = debias.TagMap.read(own_map) if own_map.exists() else universal
    held_out = tag_map.apply(debias.read_corpus(options.find(language, f"{options.part}.*")))
    # The bias matrix can take fine projected tags; the paper uses them only in its Penn variant.
    keeps_fine = config.method == "debias" and (config.fine_tags or column == "xpos")
    tagger = debias.train(
        list(map(debias.read_corpus, run.gold)),
        Path(options.work_dir, name),
        config,
        projection=debias.Projection.read(Path(run.work_dir, "projected.jsonl")),
        tag_map=tag_map,
        projected_tag_map=None if keeps_fine else universal,
    )
    if config.method == "debias":
        tagger.bias_matrix().draw(Path(options.work_dir, f"{name}.png"))
    return {"accuracy": tagger.score(held_out).accuracy or 0.0}


def experiment(options: Options, config: debias.Config) -> None:
    """Train or resume the taggers, and write table.md and a picture of each A."""
    languages, methods = options.languages.split(","), options.methods.split(",")
    configs = {method: dataclasses.replace(config, method=method) for method in methods}
    # (row, language) -> the recipe, and the column of the English tags.
    runs = {(ROWS[m], language): (configs[m], "upos") for m in methods for language in languages}
    for language in filter(languages.__contains__, options.penn.split(",")):
        runs["Debias, Penn tags", language] = dataclasses.replace(config, method="debias"), "xpos"

    def job(name: str, work: Work, language: str, column: str, *more: object) -> Job:
        """Makes a job, with a fingerprint of the files that it reads and of `more`."""
        folders = {"en", "tagmaps"} | (set() if work is train_source else {language})
        paths = sorted(path for f in folders for path in Path(options.data_dir, f).glob("*.*"))
        origin = fingerprint([list(map(files.digest, paths)), *more])
        return Job(name, functools.partial(work, options, language, column), origin)

    inputs = list(dict.fromkeys((language, column) for (_, language), (_, column) in runs.items()))
    sources = {column: job(f"en-{column}", train_source, one, column) for one, column in inputs}
    projections = [job("-".join(pair), project, *pair) for pair in inputs]
    # Every shard needs all of these, so the first to come makes them and the others wait.
    with filelock.FileLock(Path(options.work_dir, "projections.lock")):
        for stage in (list(sources.values()), projections):
            run_jobs(stage, dataclasses.replace(options, shard="0/1"))
    jobs = {}
    for (row, language), (recipe, column) in runs.items():
        name = f"{language}-{column}-{options.name}-{recipe.method}"
        work = functools.partial(train_and_score, recipe, name)
        jobs[row, language] = job(name, work, language, column, vars(recipe), options.part)
    outcome = run_jobs(list(jobs.values()), options)
    ours: dict[str, dict[str, float | None]] = {row: {} for row, _ in jobs}
    for (row, language), (name, *_) in jobs.items():
        ours[row][language] = outcome.figures.get(name, {}).get("accuracy")
    show_table(options.work_dir, languages, {**ours, **TAGGING}, NOTE)
    outcome.require_success()


if __name__ == "__main__":
    run_script(Command(experiment, Options, debias.PRESETS))
