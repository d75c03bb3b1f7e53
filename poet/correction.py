"""POET, "prefer observed edit trees" (Kann & Schütze 2016)."""

from typing import NamedTuple

from poet.index import Example, TreeIndex, tag_pair
from poet.tags import Tag
from poet.ties import lot
from poet.trees import EditTree


class Correction(NamedTuple):
    """A better form, and why: its tree, how often training showed it, and one such example."""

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
    """The correction of a prediction, or None if it stays as it is.

    A prediction stays if its tree was seen with this tag pair. Otherwise it becomes the form one
    edit away whose tree was seen most often, if there is one. Ties fall at random, from the seed
    and the input.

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
    form = min(best, key=lambda form: lot(seed, question, form)) if best[1:] else best[0]
    tree = candidates[form]
    witness = seen[tree][0]
    return Correction(form, tree, frequency, Example(witness, tree.apply(witness) or "", *pair))


def _one_edit_apart(first: str, second: str) -> bool:
    short, long = (first, second) if len(first) <= len(second) else (second, first)
    for place, letter in enumerate(short):
        if letter != long[place]:
            return short[place + (len(short) == len(long)) :] == long[place + 1 :]
    return len(long) == len(short) + 1
