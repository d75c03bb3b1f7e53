"""The edit trees of a training set, by pair of tags: E[s, t] in Kann & Schütze (2016)."""

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from poet.tags import Subtags, Tag, as_subtags
from poet.trees import EditTree, Rule

# (target tag, source tag)
TagPair = tuple[Subtags, Subtags]


class Example(NamedTuple):
    """A source word and its inflected form. `source_tag` is empty where the source is a lemma."""

    source: str
    form: str
    tag: Tag = ""
    source_tag: Tag = ""


class TreeFinder:
    """Finds the rules that fit a word, trying only those whose longest condition it meets."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_condition: dict[tuple[int | None, int | None], dict[str, list[Rule]]] = {}
        for rule in rules:
            start, stop, letters = rule.conditions[0] if rule.conditions else (0, 0, "")
            self._by_condition.setdefault((start, stop), {}).setdefault(letters, []).append(rule)

    def apply_all(self, word: str) -> list[tuple[Rule, str]]:
        """Returns each rule that fits `word`, with the form that it gives."""
        return [
            (rule, form)
            for (start, stop), by_letters in self._by_condition.items()
            for rule in by_letters.get(word[start:stop], ())
            if (form := rule.apply(word)) is not None
        ]


class TreeIndex:
    """The edit trees of a training set by tag pair, with the source words that each was seen on.

    Args:
        examples: (source, form), (source, form, tag) or (source, form, tag, source_tag) tuples.

    Raises:
        ValueError: if a tag is too large or its brackets do not pair up.

    >>> from poet import TreeIndex
    >>> index = TreeIndex([("walk", "walked", "V;PST"), ("talk", "talked", "V;PST")])
    >>> index.counts("V;PST")
    {<EditTree (0,0)[sub(ε,ε), sub(ε,ed)]>: 2}
    """

    def __init__(self, examples: Iterable[tuple[Any, ...]] = ()) -> None:
        self.sources: dict[TagPair, dict[EditTree, list[str]]] = {}
        self._finders: dict[TagPair, dict[int, TreeFinder]] = {}
        for example in examples:
            source, form, tag, source_tag = Example(*example)
            trees = self.sources.setdefault(tag_pair(tag, source_tag), {})
            trees.setdefault(EditTree.build(source, form), []).append(source)

    def counts(self, tag: Tag = "", source_tag: Tag = "") -> dict[EditTree, int]:
        """Counts the edit trees of one tag pair.

        Args:
            tag: the target tag.
            source_tag: the source tag; empty for lemmas.

        Returns:
            The number of examples of each tree; empty for a pair that was never seen.

        >>> from poet import TreeIndex
        >>> TreeIndex([("walk", "walks", "V;3;SG")]).counts("V;3;SG")
        {<EditTree (0,0)[sub(ε,ε), sub(ε,s)]>: 1}
        """
        trees = self.sources.get(tag_pair(tag, source_tag), {})
        return {tree: len(sources) for tree, sources in trees.items()}

    def finders(self, pair: TagPair) -> Mapping[int, TreeFinder]:
        """Groups a tag pair's trees for fast lookup, as `correct` needs. The result is cached.

        Args:
            pair: (target subtags, source subtags), which must be a key of `sources`.

        Returns:
            A finder for each number of letters that the trees add to a word.

        >>> from poet import TreeIndex
        >>> list(TreeIndex([("walk", "walked", "V;PST")]).finders((("V", "PST"), ())))
        [2]
        """
        if pair not in self._finders:
            by_growth = collections.defaultdict(list)
            for tree in self.sources[pair]:
                by_growth[tree.growth].append(Rule(tree))
            self._finders[pair] = {key: TreeFinder(trees) for key, trees in by_growth.items()}
        return self._finders[pair]

    def to_json(self) -> list[dict[str, Any]]:
        """Converts the index to values that `json.dumps` accepts.

        Returns:
            For each tag pair, its "tag", "source_tag" and "trees", the last as [nodes, sources].

        >>> from poet import TreeIndex
        >>> TreeIndex([("go", "went", "PST")]).to_json()
        [{'tag': ('PST',), 'source_tag': (), 'trees': [[[['go', 'went']], ['go']]]}]
        """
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
        """Rebuilds an index from its JSON form.

        Args:
            content: the result of `to_json`.

        Returns:
            An index with the same trees and source words.

        Raises:
            ValueError: if a tree is malformed.

        >>> from poet import TreeIndex
        >>> TreeIndex.from_json(TreeIndex([("go", "went", "PST")]).to_json()).counts("PST")
        {<EditTree sub(go,went)>: 1}
        """
        index = cls()
        for entry in content:
            trees = {EditTree.from_json(nodes): list(sources) for nodes, sources in entry["trees"]}
            index.sources[tuple(entry["tag"]), tuple(entry["source_tag"])] = trees
        return index


def tag_pair(tag: Tag, source_tag: Tag) -> TagPair:
    return as_subtags(tag), as_subtags(source_tag)
