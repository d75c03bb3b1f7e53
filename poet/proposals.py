"""Proposes forms for a word from observed edit trees: an inflector that needs no training."""

import functools
from typing import NamedTuple

import numpy as np

from poet.index import Example, TagPair, TreeFinder, TreeIndex, tag_pair
from poet.nearness import TagNearness
from poet.resemblance import Resemblance, find_vowels
from poet.tags import Tag
from poet.trees import EditTree, Match, Rule

# Terms of a log-weight, chosen on the dev sets of SIGMORPHON 2016 and 2017.
_PER_MATCH = -0.5
_PER_REQUIRED_LETTER = 0.35
_SOURCE_TAG_SHARE = 0.5
# Besides all examples of the target tag, this many examples with the nearest tags are used.
_NEIGHBOURS = 200


class Proposal(NamedTuple):
    """A proposed form, with the evidence for it.

    Attributes:
        form: the proposed form.
        support: its share, from 0 to 1, of the support for all forms of the query.
        tree: the edit tree of `example`.
        example: the training example that supports the form most strongly.
    """

    form: str
    support: float
    tree: EditTree
    example: Example


class _Neighbourhood(NamedTuple):
    """The training examples that are used for one tag pair."""

    examples: np.ndarray  # their indices
    log_weights: np.ndarray  # before any word is compared
    slots: np.ndarray  # for each example, the value of its rule in `slot_of`
    slot_of: dict[Rule, int]
    finder: TreeFinder


class Proposer:
    """Inflects by analogy: each example whose tree fits a word supports the form that it gives.

    An example's support is the product of how near its tags are to the wanted ones, how much its
    source resembles the word, and how plausible its tree is. So the exact tag pair counts most,
    then the same target tag, then nearby tags.

    Args:
        index: the edit trees of the training data.

    >>> from poet import Proposer, TreeIndex
    >>> proposer = Proposer(TreeIndex([("walk", "walked", "V;PST"), ("cry", "cried", "V;PST")]))
    >>> [proposal.form for proposal in proposer.propose("try", "V;PST")]
    ['tried', 'tryed']
    """

    def __init__(self, index: TreeIndex) -> None:
        # (tag pair, tree, source words)
        groups = [(pair, *seen) for pair, trees in index.sources.items() for seen in trees.items()]
        tree_ids: dict[EditTree, int] = {}
        numbers = [tree_ids.setdefault(tree, len(tree_ids)) for _, tree, _ in groups]
        self._rules = list(map(Rule, tree_ids))
        self._examples = [
            Example(word, self._rules[number].apply(word) or "", *pair)
            for (pair, _, words), number in zip(groups, numbers, strict=True)
            for word in words
        ]
        sizes = [len(sources) for *_, sources in groups]
        self._nearness, self._tag_ids = [], []
        for side in range(2):
            nearness = TagNearness((pair[side], tree, len(words)) for pair, tree, words in groups)
            self._nearness.append(functools.lru_cache(maxsize=512)(nearness.log_weights))
            ids = np.array([nearness.ids[pair[side]] for pair, *_ in groups], int)
            self._tag_ids.append(np.repeat(ids, sizes))
        self._tree_ids = np.repeat(np.array(numbers, int), sizes)
        self._plausibility = np.array(list(map(_plausibility, tree_ids)))[self._tree_ids]
        sources = [example.source for example in self._examples]
        forms = [example.form for example in self._examples]
        self._resemblance = Resemblance(sources, find_vowels(sources + forms))
        self._neighbourhood = functools.lru_cache(maxsize=4096)(self._find_neighbourhood)

    def propose(
        self, source: str, tag: Tag = "", source_tag: Tag = "", *, limit: int | None = None
    ) -> list[Proposal]:
        """Ranks the forms that the observed trees give for a word.

        Args:
            source: the word to inflect.
            tag: the target tag, as a string or a tuple of subtags.
            source_tag: the tag of `source`; empty for a lemma.
            limit: the most forms to return; by default, all.

        Returns:
            The proposals, from the most supported to the least; none if no tree fits.

        Raises:
            ValueError: if a tag is too large or its brackets do not pair up.

        >>> from poet import Proposer, TreeIndex
        >>> [best] = Proposer(TreeIndex([("cry", "cried", "V;PST")])).propose("try", "V;PST")
        >>> best.form, best.support, best.example.source
        ('tried', 1.0, 'cry')
        """
        near = self._neighbourhood(tag_pair(tag, source_tag))
        forms: dict[str, int] = {}
        form_of_slot = np.full(len(near.slot_of), -1)
        for rule, form in near.finder.apply_all(source):
            form_of_slot[near.slot_of[rule]] = forms.setdefault(form, len(forms))
        if not forms:
            return []
        form_ids = form_of_slot[near.slots]
        fits = form_ids >= 0
        examples, form_ids = near.examples[fits], form_ids[fits]
        log_weights = near.log_weights[fits] + self._resemblance.log_weights(source, examples)
        weights = np.exp(log_weights - log_weights.max())
        supports = np.bincount(form_ids, weights) / weights.sum()
        spelt, proposals = list(forms), []
        for form_id in np.argsort(-supports, kind="stable")[:limit].tolist():
            strongest = examples[np.where(form_ids == form_id, weights, -1).argmax()]
            tree, example = self._rules[self._tree_ids[strongest]].tree, self._examples[strongest]
            proposals.append(Proposal(spelt[form_id], float(supports[form_id]), tree, example))
        return proposals

    def _find_neighbourhood(self, pair: TagPair) -> _Neighbourhood:
        target, source = (
            log_weights(tag)[ids]
            for log_weights, ids, tag in zip(self._nearness, self._tag_ids, pair, strict=True)
        )
        nearness = target + _SOURCE_TAG_SHARE * source
        chosen = target == 0
        others = nearness[~chosen]
        if len(others) > _NEIGHBOURS:
            chosen |= nearness >= np.partition(others, -_NEIGHBOURS)[-_NEIGHBOURS]
        else:
            chosen[:] = True
        examples = np.flatnonzero(chosen)
        tree_ids, slots = np.unique(self._tree_ids[examples], return_inverse=True)
        slot_of = {self._rules[tree_id]: slot for slot, tree_id in enumerate(tree_ids.tolist())}
        log_weights = nearness[examples] + self._plausibility[examples]
        return _Neighbourhood(examples, log_weights, slots, slot_of, TreeFinder(slot_of))


def _plausibility(tree: EditTree) -> float:
    """Returns a tree's prior log-weight.

    Deep trees are often accidents of alignment, and weigh less. A tree that requires certain
    letters seldom fits by accident, and weighs more.
    """
    return sum(
        _PER_MATCH if isinstance(node, Match) else _PER_REQUIRED_LETTER * len(node.source)
        for node in tree
    )
