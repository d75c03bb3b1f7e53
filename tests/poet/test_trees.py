import itertools
import json
import random

import pytest

from poet import EditTree

ALPHABETS = ["ab", "abcdefgh", "ae\u0301\u0308 ε"]


def words(alphabet, count, longest=8):
    rng = random.Random(0)
    return ["".join(rng.choices(alphabet, k=rng.randint(0, longest))) for _ in range(count)]


def plain_tree(source, target):
    """The definition, recursively and by brute force."""
    matches = [
        (-n, i, j)
        for i, j in itertools.product(range(len(source)), range(len(target)))
        for n in range(1, len(source) - i + 1)
        if source[i : i + n] == target[j : j + n]
    ]
    if not matches:
        return source, target
    negated, i, j = min(matches)
    left = plain_tree(source[:i], target[:j])
    return (
        i,
        len(source) - i + negated,
        left,
        plain_tree(source[i - negated :], target[j - negated :]),
    )


def plain_text(tree):
    if len(tree) == 2:
        return f"sub({tree[0] or 'ε'},{tree[1] or 'ε'})"
    return f"({tree[0]},{tree[1]})[{plain_text(tree[2])}, {plain_text(tree[3])}]"


def plain_apply(tree, word):
    if len(tree) == 2:
        return tree[1] if word == tree[0] else None
    before, end = tree[0], len(word) - tree[1]
    if end <= before:
        return None
    left, right = plain_apply(tree[2], word[:before]), plain_apply(tree[3], word[end:])
    return None if None in (left, right) else left + word[before:end] + right


def test_the_papers_tree():
    tree = EditTree.build("abgesagt", "absagen")
    assert str(tree) == "(4,1)[(0,2)[sub(ε,ε), sub(ge,ε)], sub(t,en)]"
    assert tree == EditTree.build("angelacht", "anlachen") != EditTree.build("gesagt", "sagen")
    assert (tree.apply("zugemacht"), tree.apply("gemacht")) == ("zumachen", None)


def test_the_first_of_several_longest_substrings_wins():
    assert str(EditTree.build("ab", "baa")) == "(0,1)[sub(ε,b), sub(b,a)]"


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_trees_follow_the_definition(alphabet):
    sample, others = words(alphabet, 1500), words(alphabet, 40, longest=6)
    for source, target in itertools.pairwise(sample):
        tree, plain = EditTree.build(source, target), plain_tree(source, target)
        assert str(tree) == plain_text(plain)
        assert tree.apply(source) == target
        assert tree.growth == len(target) - len(source)
        assert EditTree.from_json(json.loads(json.dumps(tree.to_json()))) == tree
        for word in [*others, source[:2] + alphabet[0] + source[2:]]:
            assert tree.apply(word) == plain_apply(plain, word)


def test_a_very_deep_tree_overflows_nothing():
    source, target = "ab" * 3000, "ac" * 3000
    tree = EditTree.build(source, target)
    assert tree.apply(source) == target
    assert {tree} == {EditTree.from_json(json.loads(json.dumps(tree.to_json())))}
    assert str(tree).endswith("]" * 3000)


@pytest.mark.parametrize(
    "content",
    [[], [[0, 0], ["", ""]], [["", ""], ["", ""]], [[-1, 0], ["", ""], ["", ""]], [[1, "a"]]],
)
def test_what_is_not_a_tree_is_refused(content):
    with pytest.raises(ValueError, match="edit tree"):
        EditTree.from_json(content)


def test_a_stored_tree_whose_parts_disagree_fits_nothing():
    assert EditTree.from_json([[0, 2], ["", ""], ["t", "en"]]).apply("sagt") is None
