"""`debias run`."""

import dataclasses
import logging
from pathlib import Path
from typing import Any, TypeVar

from debias.cli.project import ParallelOptions, ProjectOptions, project, read_sides
from debias.cli.train import GoldOptions, TrainOptions, train
from debias.config import PRESETS, Config
from debias.corpus import TAG_COLUMNS
from debias.projection import Projection
from med_jax.core import files, folder
from med_jax.core.errors import UserError
from med_jax.core.settings import Settings, required, setting
from med_jax.core.text import read_lines

logger = logging.getLogger(__name__)

Options = TypeVar("Options", bound=Settings)


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunOptions(GoldOptions, ParallelOptions):
    source_gold: str | None = setting(None, "Tagged source text, to train a source model on.")
    source_tag_column: str = setting(
        "upos", "The CoNLL-U column of the source side's tags.", choices=tuple(TAG_COLUMNS)
    )
    work_dir: str = required("The folder for source_model/, projected.jsonl and model/.")

    def for_step(self, kind: type[Options], **changes: Any) -> Options:
        names = {field.name for field in dataclasses.fields(kind)}
        return kind(**{k: v for k, v in vars(self).items() if k in names} | changes)


def run(options: RunOptions, config: Config) -> None:
    """Go from raw files to a tagger: train a source model, project, and train.

    Run the same command again to resume; finished steps are not repeated.
    """
    if files.STANDARD_STREAM in vars(options).values():
        raise UserError("A run reads its inputs more than once, so they must be files and not -.")
    # Mistakes in these show now, not after minutes of work.
    for path in filter(None, (options.gold, options.dev)):
        options.read_tagged(path)
    for path in filter(None, (options.tag_map, options.projected_tag_map)):
        options.read_map(path)
    work = Path(options.work_dir)
    projected = make_projection(options, source_model=work / "source_model")
    paths = {"projected": str(projected), "model_dir": str(work / "model")}
    train(options.for_step(TrainOptions, **paths), config)


def train_source_model(options: RunOptions, model_dir: Path) -> None:
    assert options.source_gold
    source = TrainOptions(
        gold=options.source_gold,
        model_dir=str(model_dir),
        encoding=options.encoding,
        tag_column=options.source_tag_column,
    )
    train(source, PRESETS["default"])


def make_projection(options: RunOptions, source_model: Path) -> Path:
    """Makes the projection unless it is there, after training any `source_model` that it needs."""
    if options.source_gold and options.source_model:
        raise UserError("Give either --source_gold or --source_model.")
    path = Path(options.work_dir, "projected.jsonl")
    column = options.source_tag_column
    projecting = options.for_step(ProjectOptions, output=str(path), tag_column=column)
    if options.source_gold:
        if not path.exists():
            read_sides(projecting)  # for its checks, before the training
        train_source_model(options, source_model)
        projecting = dataclasses.replace(projecting, source_model=str(source_model))

    origin = _fingerprint(projecting)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        project(projecting, origin)
    elif Projection.read(path).origin == origin:
        logger.info("%s is already made.", path)
    else:
        raise UserError(
            f"{path} was made from other files or settings. Repeat the first command to resume "
            "it, or choose another --work_dir."
        )
    return path


def _fingerprint(options: ProjectOptions) -> str:
    paths = (options.source, options.target, options.links)
    contents = [read_lines(path, options.encoding) if path else None for path in paths]
    if options.gold:
        contents.append([" ".join(words) for words in options.read(options.gold).words])
    if options.source_model:
        contents.append(read_lines(Path(options.source_model, folder.DESCRIPTION)))
    settings = [options.keep, options.source_format, options.target_format, options.tag_column]
    return folder.fingerprint([contents, *settings])
