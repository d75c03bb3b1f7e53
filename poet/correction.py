"""POET, "prefer observed edit trees" (Kann & Schütze 2016)."""

from typing import NamedTuple

from poet.index import Example, TreeIndex, tag_pair
from poet.tags import Tag
from poet.ties import tie_break_key
from poet.trees import EditTree


class Correction(NamedTuple):
    """A corrected form, with the evidence for it.

    Attributes:
        form: the corrected form.
        tree: the edit tree that turns the source into `form`.
        frequency: how many training examples of this tag pair have that tree.
        example: the first of those examples.
    """

    form: str
    tree: EditTree
    frequency: int
    example: Example


def correct(
    index: TreeIndex,
    source: str,
    prediction: str,
    tag: Tag = "",
    source_tag: Tag = "",
    *,
    seed: int = 0,
) -> Correction | None:
    """Corrects a predicted form whose edit tree was never seen in training.

    A prediction stays if its tree was seen with this tag pair. Otherwise it becomes the form one
    edit away whose tree was seen most often, if there is one.

    Args:
        index: the edit trees of the training data.
        source: the word that was inflected.
        prediction: the form that some inflector gave for it.
        tag: the target tag, as a string or a tuple of subtags.
        source_tag: the tag of `source`; empty for a lemma.
        seed: ties are broken at random, as a function of this seed and the input.

    Returns:
        The correction, or None if the prediction stays as it is.

    Raises:
        ValueError: if a tag is too large or its brackets do not pair up.

    >>> from poet import TreeIndex, correct
    >>> index = TreeIndex([("walk", "walked", "V;PST")])
    >>> correct(index, "jump", "jumpd", "V;PST").form
    'jumped'
    """
    pair = tag_pair(tag, source_tag)
    seen = index.sources.get(pair)
    if not seen or EditTree.build(source, prediction) in seen:
        return None
    finders, growth = index.finders(pair), len(prediction) - len(source)
    candidates = {
        form: rule.tree
        for change in (growth - 1, growth, growth + 1)
        if change in finders
        for rule, form in finders[change].apply_all(source)
        # A form's own tree can differ from the one that made it. If its own tree was seen, that
        # tree makes it too, and is met in this loop.
        if _one_edit_apart(form, prediction) and EditTree.build(source, form) == rule.tree
    }
    if not candidates:
        return None
    frequency = max(len(seen[tree]) for tree in candidates.values())
    best = [form for form, tree in candidates.items() if len(seen[tree]) == frequency]
    question = (source, prediction, pair)
    form = min(best, key=lambda form: tie_break_key(seed, question, form)) if best[1:] else best[0]
    tree = candidates[form]
    seen_on = seen[tree][0]
    return Correction(form, tree, frequency, Example(seen_on, tree.apply(seen_on) or "", *pair))


def _one_edit_apart(first: str, second: str) -> bool:
    """Returns whether the Levenshtein distance between two strings is exactly 1."""
    short, long = (first, second) if len(first) <= len(second) else (second, first)
    for place, letter in enumerate(short):
        if letter != long[place]:
            return short[place + (len(short) == len(long)) :] == long[place + 1 :]
    return len(long) == len(short) + 1
