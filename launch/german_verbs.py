"""MED with and without POET on four pairs of German verb forms, after Kann & Schütze (2016).

The paper's data, CELEX, is licensed. This is an open stand-in built from the complete tables of
Durrett & DeNero (2013), so its figures are not comparable with the paper's.

python launch/german_verbs.py --tables=DATA/train,DATA/dev,DATA/test --model_dir=runs/verbs \
    --preset=paper
"""

import dataclasses
import random
import statistics
import sys

import med_jax
from med_jax.core.commands import Command, run_command
from med_jax.core.devices import enable_compilation_cache
from med_jax.core.errors import UserError
from med_jax.core.settings import Settings, required, setting
from med_jax.examples import Example, Query
from med_jax.tables import Table


def finite(person: str, number: str, tense: str, mood: str) -> str:
    return f"person={person},number={number},tense={tense},mood={mood}"


# Each CELEX pair, by its source, with the source and target tags that stand in for it.
PAIRS = {
    "13SIA": (
        finite("1st", "singular", "past", "indicative"),
        finite("1st", "singular", "present", "subjunctive"),
    ),
    "2PIE": (
        finite("2nd", "plural", "present", "indicative"),
        finite("1st", "plural", "present", "subjunctive"),
    ),
    "2PKE": (finite("2nd", "plural", "present", "subjunctive"), "type=infinitive"),
    "rP": (finite("2nd", "plural", "present", "indicative"), "type=participle,tense=past"),
}
PARTS = {"train": slice(500), "dev": slice(500, 1000), "test": slice(1000, 2000)}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(Settings):
    tables: str = required("The files of complete tables, separated by commas.")
    model_dir: str = required("The folder to train in.")
    fold: int = setting(0, "Seed of the split; each pair splits the verbs anew.", at_least=0)


def build_fold(paths: list[str], fold: int) -> dict[str, dict[str, list[Example]]]:
    """The examples of each part and pair."""
    forms = {query: form for path in paths for query, form in med_jax.read_table(path).examples()}
    needed = {tag for tags in PAIRS.values() for tag in tags}
    lemmas = sorted({query.source for query in forms})
    lemmas = [lemma for lemma in lemmas if all(Query(lemma, tag) in forms for tag in needed)]
    if len(lemmas) < PARTS["test"].stop:
        raise UserError(f"Found {len(lemmas)} complete verbs; 2,000 are needed. Give all files.")
    rng = random.Random(fold)
    parts: dict[str, dict[str, list[Example]]] = {part: {} for part in PARTS}
    for name, (source_tag, tag) in PAIRS.items():
        examples = [
            Example(
                Query(forms[Query(lemma, source_tag)], tag, source_tag), forms[Query(lemma, tag)]
            )
            for lemma in rng.sample(lemmas, len(lemmas))
        ]
        for part, rows in PARTS.items():
            parts[part][name] = examples[rows]
    return parts


def experiment(options: Options, config: med_jax.Config) -> None:
    """Train one model on all four pairs, and print its test accuracy with and without POET."""
    parts = build_fold(options.tables.split(","), options.fold)
    train, dev = (
        Table.of([x for pair in parts[part].values() for x in pair], part)
        for part in ("train", "dev")
    )
    enable_compilation_cache()
    med_jax.train(train, options.model_dir, config, dev=dev)
    print(f"{'':<10}", *(f"{name:>6}" for name in [*PAIRS, "mean"]))
    for system, poet in (("MED", False), ("MED+POET", True)):
        inflector = med_jax.Inflector.load(options.model_dir, poet=poet)
        accuracies = [inflector.score(examples).accuracy for examples in parts["test"].values()]
        accuracies.append(statistics.fmean(accuracies))
        print(f"{system:<10}", *(f"{accuracy:6.2f}" for accuracy in accuracies))


if __name__ == "__main__":
    command = Command(experiment, Options, med_jax.PRESETS)
    sys.exit(run_command("german_verbs.py", command, sys.argv[1:]))
