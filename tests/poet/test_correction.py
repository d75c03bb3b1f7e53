import collections
import json
import random

import pytest

from poet import EditTree, TreeIndex, correct


def one_edit_away(word, alphabet):
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    edits = {
        left + new + right[n:] for left, right in cuts for new in ["", *alphabet] for n in (0, 1)
    }
    return edits - {word}


@pytest.mark.parametrize(("alphabet", "longest"), [("ab", 5), ("abc", 3), ("a\u0301", 4)])
def test_correction_equals_a_search_of_all_forms_at_distance_one(alphabet, longest):
    rng = random.Random(0)

    def word():
        return "".join(rng.choices(alphabet, k=rng.randint(0, longest)))

    outcomes = collections.Counter()
    for _ in range(30):
        examples = [(word(), word(), rng.choice("XY")) for _ in range(120)]
        seen = collections.Counter(EditTree.build(s, t) for s, t, tag in examples if tag == "X")
        index = TreeIndex(examples)
        assert index.counts("X") == seen
        for source, prediction in ((word(), word()) for _ in range(100)):
            fix = correct(index, source, prediction, "X")
            counts = {
                f: seen[EditTree.build(source, f)] for f in one_edit_away(prediction, alphabet)
            }
            if seen[EditTree.build(source, prediction)] or not any(counts.values()):
                assert fix is None
            else:
                assert counts[fix.form] == fix.frequency == max(counts.values())
                assert fix.tree == EditTree.build(source, fix.form)
                assert fix.tree == EditTree.build(*fix.example[:2])
                assert (*fix.example[:2], "X") in examples
            outcomes[fix is None] += 1
    assert min(outcomes[True], outcomes[False]) > 200


def test_only_the_exact_tag_pair_counts():
    index = TreeIndex([("sagte", "sagen", "INF", "PST")])
    assert correct(index, "lachte", "lachn", "INF", "PST").form == "lachen"
    assert correct(index, "lachte", "lachn", "INF", "SBJV") is None
    assert correct(index, "lachte", "lachn", "PL", "PST") is None


def test_ties_depend_on_the_seed_and_not_on_the_order_of_training():
    examples = [("kot", "kota"), ("dom", "domu")]

    def choices(index):
        return [correct(index, "las", "lasx", seed=seed).form for seed in range(100)]

    forms = choices(TreeIndex(examples))
    assert forms == choices(TreeIndex(examples[::-1]))
    assert 30 < forms.count("lasa") == 100 - forms.count("lasu") < 70


def test_an_index_survives_json():
    index = TreeIndex([("a", "as", "N;PL"), ("b", "bs", "N;PL"), ("went", "go", "INF", "V;PST")])
    assert TreeIndex.from_json(json.loads(json.dumps(index.to_json()))).sources == index.sources
