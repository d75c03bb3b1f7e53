"""Tagging experiments on the CPU, GPU or TPU that JAX finds: project, train and score.

python launch/train_debias.py --data_dir=DATA --work_dir=runs/pos --languages=de,mg --name=first

DATA has a folder for each language L, with `gold1000.*`, `dev.*`, `test.*`, `parallel.en*` and
`parallel.L*`; `en/train.*`; and `tagmaps/upos.map`, or `tagmaps/L.map` where L has its own tags.
"""

import dataclasses
import json
import statistics
import sys
from pathlib import Path

import debias
from debias.cli.run import RunOptions, make_projection
from med_jax.core.commands import Command, run_command
from med_jax.core.errors import UserError
from med_jax.core.settings import Settings, required, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(Settings):
    data_dir: str = required("The folder of all languages.")
    work_dir: str = required("The folder for models and projections, which experiments share.")
    languages: str = required("The languages' folders, separated by commas.")
    name: str = required("The name of this experiment's model folders.")
    part: str = setting("dev", "The file to score.", choices=("dev", "test"))


def find(folder: Path, pattern: str) -> str:
    if not (paths := sorted(folder.glob(pattern))):
        raise UserError(f"{folder} has no file {pattern}. Check --data_dir and --languages.")
    return str(paths[0])


def experiment(options: Options, config: debias.Config) -> None:
    """Train or resume a tagger for each language, and print their accuracies as JSON."""
    data, work = Path(options.data_dir), Path(options.work_dir)
    universal = debias.TagMap.read(data / "tagmaps" / "upos.map")
    accuracies = {}
    for language in options.languages.split(","):
        folder, own_map = data / language, data / "tagmaps" / f"{language}.map"
        tag_map = debias.TagMap.read(own_map) if own_map.exists() else universal
        held_out = tag_map.apply(debias.read_corpus(find(folder, f"{options.part}.*")))
        chain = RunOptions(
            gold=find(folder, "gold1000.*"),
            source=find(folder, "parallel.en*"),
            target=find(folder, f"parallel.{language}*"),
            source_gold=find(data / "en", "train.*"),
            work_dir=str(work / language),
        )
        projected = make_projection(chain, source_model=work / "en")
        # Only the default's A works on the fine projected tags; all else needs the universal ones.
        keeps_fine = config.fine_tags and config.method == "debias"
        tagger = debias.train(
            debias.read_corpus(chain.gold),
            work / language / options.name,
            config,
            projection=debias.Projection.read(projected),
            tag_map=tag_map,
            projected_tag_map=None if keeps_fine else universal,
        )
        accuracies[language] = tagger.score(held_out).accuracy or 0.0
    accuracies["mean"] = statistics.fmean(accuracies.values())
    print(json.dumps({name: round(value, 2) for name, value in accuracies.items()}))


if __name__ == "__main__":
    command = Command(experiment, Options, debias.PRESETS)
    sys.exit(run_command("train_debias.py", command, sys.argv[1:]))
