import random

import pytest

from poet import EditTree, Proposer, TreeIndex
from poet.resemblance import find_vowels
from tests.helpers import toy_rows


def forms(examples, *query):
    return [proposal.form for proposal in Proposer(TreeIndex(examples)).propose(*query)]


def test_every_form_that_a_tree_gives_is_proposed_with_its_evidence():
    rng = random.Random(0)
    words = ["".join(rng.choices("abc", k=rng.randint(1, 5))) for _ in range(260)]
    examples = [(s, t, rng.choice("XY")) for s, t in zip(words[:100], words[100:], strict=False)]
    proposer = Proposer(TreeIndex(examples))
    for word in words[200:]:
        proposals = proposer.propose(word, "X")
        expected = {EditTree.build(s, t).apply(word) for s, t, _ in examples} - {None}
        assert sorted(proposal.form for proposal in proposals) == sorted(expected)
        supports = [proposal.support for proposal in proposals]
        assert supports == sorted(supports, reverse=True)
        assert sum(supports) == pytest.approx(1)
        for form, _, tree, example in proposals:
            assert tree.apply(word) == form
            assert tree == EditTree.build(example.source, example.form)
        assert proposer.propose(word, "X", limit=1) == proposals[:1]


def test_it_backs_off_from_the_pair_to_the_target_tag_to_nearby_tags():
    examples = [
        ("kat", "kat4", "V;PST", "N;SG"),
        ("kat", "kat3", "N;GEN;SG", "N;SG"),
        ("kat", "kat2", "N;GEN;PL", "N;DU"),
        ("kat", "kat1", "N;GEN;PL", "N;SG"),
    ]
    assert forms(examples, "mop", "N;GEN;PL", "N;SG") == ["mop1", "mop2", "mop3", "mop4"]
    assert forms(examples, "mop", "V;PST;PL", "N;SG")[0] == "mop4"


def test_resemblance_outweighs_frequency():
    examples = [("cat", "cats"), ("dog", "dogs"), ("pen", "pens"), ("wish", "wishes")]
    assert forms(examples, "dish") == ["dishes", "dishs"]
    assert forms(examples, "cup") == ["cups", "cupes"]


def test_nothing_is_proposed_where_no_tree_fits():
    assert forms([("go", "went")], "do") == forms([], "do") == []


def test_vowels_are_found():
    assert find_vowels(lemma for lemma, *_ in toy_rows(200)) == set("aeio")
