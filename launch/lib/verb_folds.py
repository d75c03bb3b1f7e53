"""Four pairs of German verb forms, as Kann & Schütze (2016) took them from CELEX.

CELEX is licensed. The open stand-in is built from the complete tables of Durrett & DeNero (2013).
"""

import random
from collections.abc import Sequence
from pathlib import Path

from med_jax import Example, Query, UserError, read_table

# part ("train" or "test") -> pair -> examples
Fold = dict[str, dict[str, list[Example]]]


def finite(person: str, number: str, tense: str, mood: str) -> str:
    """Returns the tag of a finite verb form, as the open tables spell it."""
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
_CELEX_TARGETS = {"13SIA": "13SKE", "2PIE": "13PKE", "2PKE": "z", "rP": "pA"}
# The 500 verbs between these are left for dev.
_PARTS = {"train": slice(500), "test": slice(1000, 2000)}


def celex_fold(pattern: str, fold: int) -> Fold:
    """Reads one fold of the CELEX data.

    Args:
        pattern: names files of `source⇥target` lines, with {fold}, {pair} and {part} in it.
    """
    if not all(field in pattern for field in ("{fold}", "{pair}", "{part}")):
        raise UserError("--celex needs {fold}, {pair} and {part}, as in DIR/{fold}/{pair}.{part}.")

    def read(part: str, pair: str) -> list[Example]:
        table = read_table(pattern.format(fold=fold, pair=pair, part=part), columns="source,form")
        tag = _CELEX_TARGETS[pair]
        return [Example(Query(query.source, tag, pair), form) for query, form in table.examples()]

    return {part: {pair: read(part, pair) for pair in PAIRS} for part in _PARTS}


def stand_in_folds(paths: Sequence[Path], count: int) -> list[Fold]:
    """Builds `count` folds from the open tables. Each pair of each fold has its own split."""
    forms = {query: form for path in paths for query, form in read_table(path).examples()}
    needed = {tag for tags in PAIRS.values() for tag in tags}
    lemmas = sorted({query.source for query in forms})
    lemmas = [lemma for lemma in lemmas if all(Query(lemma, tag) in forms for tag in needed)]
    if len(lemmas) < _PARTS["test"].stop:
        raise UserError(f"Found {len(lemmas)} complete verbs; 2,000 are needed. Give all files.")

    def example(lemma: str, source_tag: str, tag: str) -> Example:
        source = forms[Query(lemma, source_tag)]
        return Example(Query(source, tag, source_tag), forms[Query(lemma, tag)])

    folds: list[Fold] = [{part: {} for part in _PARTS} for _ in range(count)]
    for number, fold in enumerate(folds):
        rng = random.Random(number)
        for pair, tags in PAIRS.items():
            shuffled = rng.sample(lemmas, len(lemmas))
            for part, rows in _PARTS.items():
                fold[part][pair] = [example(lemma, *tags) for lemma in shuffled[rows]]
    return folds
