"""The edit trees of a training set, by pair of tags: E[s, t] in Kann & Schütze (2016)."""

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from poet.tags import Subtags, Tag, as_subtags
from poet.trees import EditTree, Rule

# (target tag, source tag)
TagPair = tuple[Subtags, Subtags]


class Example(NamedTuple):
    """`source_tag` is empty where the source is a lemma."""

    source: str
    form: str
    tag: Tag = ""
    source_tag: Tag = ""


class TreeFinder:
    """Finds the trees that fit a word, trying only those whose longest demand it meets."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_demand: dict[tuple[int | None, int | None], dict[str, list[Rule]]] = {}
        for rule in rules:
            start, stop, letters = rule.demands[0] if rule.demands else (0, 0, "")
            self._by_demand.setdefault((start, stop), {}).setdefault(letters, []).append(rule)

    def apply_all(self, word: str) -> list[tuple[Rule, str]]:
        return [
            (rule, form)
            for (start, stop), by_letters in self._by_demand.items()
            for rule in by_letters.get(word[start:stop], ())
            if (form := rule.apply(word)) is not None
        ]


class TreeIndex:
    """Each tag pair's trees, with the source words that each was seen on.

    >>> index = TreeIndex([("walk", "walked", "V;PST"), ("talk", "talked", "V;PST")])
    >>> index.counts("V;PST")
    {<EditTree (0,0)[sub(ε,ε), sub(ε,ed)]>: 2}
    """

    def __init__(self, examples: Iterable[tuple[Any, ...]] = ()) -> None:
        """Takes (source, form), (source, form, tag) or (source, form, tag, source tag)."""
        self.sources: dict[TagPair, dict[EditTree, list[str]]] = {}
        self._finders: dict[TagPair, dict[int, TreeFinder]] = {}
        for example in examples:
            source, form, tag, source_tag = Example(*example)
            trees = self.sources.setdefault(tag_pair(tag, source_tag), {})
            trees.setdefault(EditTree.build(source, form), []).append(source)

    def counts(self, tag: Tag = "", source_tag: Tag = "") -> dict[EditTree, int]:
        trees = self.sources.get(tag_pair(tag, source_tag), {})
        return {tree: len(sources) for tree, sources in trees.items()}

    def finders(self, pair: TagPair) -> Mapping[int, TreeFinder]:
        """A seen pair's trees, by the number of letters that they add."""
        if pair not in self._finders:
            by_growth = collections.defaultdict(list)
            for tree in self.sources[pair]:
                by_growth[tree.growth].append(Rule(tree))
            self._finders[pair] = {key: TreeFinder(trees) for key, trees in by_growth.items()}
        return self._finders[pair]

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {
                "tag": tag,
                "source_tag": source_tag,
                "trees": [[tree.to_json(), sources] for tree, sources in trees.items()],
            }
            for (tag, source_tag), trees in self.sources.items()
        ]

    @classmethod
    def from_json(cls, content: Sequence[Mapping[str, Any]]) -> Self:
        index = cls()
        for entry in content:
            trees = {EditTree.from_json(nodes): list(sources) for nodes, sources in entry["trees"]}
            index.sources[tuple(entry["tag"]), tuple(entry["source_tag"])] = trees
        return index


def tag_pair(tag: Tag, source_tag: Tag) -> TagPair:
    return as_subtags(tag), as_subtags(source_tag)
