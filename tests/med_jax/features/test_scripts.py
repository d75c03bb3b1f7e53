import itertools
import random

import numpy as np
import pytest

from med_jax.core.arrays.ragged import Ragged
from med_jax.data.spelling import decompose
from med_jax.features.edits.alignment import RUN_COST, align
from med_jax.features.edits.alphabet import Alphabet, code_points
from med_jax.network.inputs import COPY, DELETE, END, FIRST_LETTER


def random_words(rng, count, letters="abc", longest=6):
    return ["".join(rng.choices(letters, k=rng.randint(1, longest))) for _ in range(count)]


def sequences(ragged):
    return [part.tolist() for part in np.split(ragged.values, ragged.starts[1:])]


def test_ragged_sequences():
    ragged = Ragged.of([[1, 2, 3], [4], [5, 6, 7, 8]])
    assert sequences(ragged.take(np.array([2, 0])).after(9)) == [[9, 5, 6, 7, 8], [9, 1, 2, 3]]
    assert sequences(ragged.mirrored()) == [[2, 1, 3], [4], [7, 6, 5, 8]]
    assert ragged.padded(np.array([1, -1, 2]), 3).tolist() == [[4, 0, 0], [0, 0, 0], [5, 6, 7]]
    assert sequences(Ragged.grouping(np.array([2, 0, 2]), 3)) == [[1], [], [0, 2]]


def test_alignments_are_as_good_as_the_best_by_brute_force():
    rng = random.Random(0)
    sources, targets = random_words(rng, 200), random_words(rng, 200)
    worth = {"a": 0.6, "b": 1.0, "c": 1.4, "\n": 10}

    def value(source, matches):
        steps = itertools.pairwise([(-1, -1), *matches])
        return sum(
            worth[source[i]] - RUN_COST * ((i, j) != (k + 1, m + 1)) for (k, m), (i, j) in steps
        )

    points = code_points(sources), code_points(targets)
    worths = np.array([worth[chr(point)] for point in points[0].values], np.float32)
    kept = [
        sequences(side.holding(m)) for side, m in zip(points, align(*points, worths), strict=True)
    ]
    for source, target, *masks in zip(sources, targets, *kept, strict=True):
        found = list(zip(*map(np.flatnonzero, masks), strict=True))
        assert all(f"{source}\n"[i] == f"{target}\n"[j] for i, j in found)
        best = max(
            value(f"{source}\n", [*zip(left, right, strict=True), (len(source), len(target))])
            for size in range(len(source) + 1)
            for left in itertools.combinations(range(len(source)), size)
            for right in itertools.combinations(range(len(target)), size)
            if all(source[i] == target[j] for i, j in zip(left, right, strict=True))
        )
        assert value(f"{source}\n", found) == pytest.approx(best, abs=1e-3)


def test_a_script_makes_its_form_from_either_end():
    rng = random.Random(1)
    sources, forms = (random_words(rng, 300, "ab \u0308𝔞", 40) for _ in range(2))
    alphabet, points = Alphabet.from_pairs(sources, forms), code_points(sources)
    forward, backward, _ = alphabet.scripts(points, code_points(forms))
    rows = np.arange(len(sources))
    assert alphabet.apply(forward.padded(rows, 81), points.padded(rows, 41)).tolist() == forms
    mirrored = alphabet.apply(backward.padded(rows, 81), points.mirrored().padded(rows, 41))
    assert [form[::-1] for form in mirrored.tolist()] == forms


def test_an_umlaut_is_one_edit_and_deletions_come_first():
    sources, forms = ["sagen", "Hut"], ["gesagt", decompose("Hüte")]
    alphabet = Alphabet.from_pairs(sources, forms)
    names = {COPY: "=", DELETE: "-", END: "$"} | dict(enumerate(alphabet.letters, FIRST_LETTER))
    scripts = alphabet.scripts(code_points(sources), code_points(forms)).forward
    assert ["".join(map(names.get, s)) for s in sequences(scripts)] == ["ge===--t$", "==\u0308=e$"]
    assert set(alphabet.letters[: alphabet.writable]) == set("get\u0308")


def test_hangul_syllables_share_their_letters():
    alphabet = Alphabet.from_pairs([decompose("가다")], [decompose("간다")])
    assert set(decompose("단")) <= set(alphabet.letters)
