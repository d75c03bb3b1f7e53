"""Edit trees (Chrupała 2008), as Kann & Schütze (2016) use them."""

import sys
from typing import Any, NamedTuple, Self


class Match(NamedTuple):
    """An inner node, which keeps the middle of a string.

    Its two subtrees rewrite the first `before` letters and the last `after` letters.
    """

    before: int
    after: int


class Substitution(NamedTuple):
    """A leaf, which replaces exactly `source` by `target`."""

    source: str
    target: str


_NOTHING = Substitution("", "")


class EditTree(tuple[Match | Substitution, ...]):
    """A rewrite of one string into another, which can be applied to other strings too.

    A tree is the flat tuple of its nodes in pre-order, so that no operation on it recurses, however
    deep it is. Equal trees compare and hash equal.

    >>> from poet import EditTree
    >>> tree = EditTree.build("abgesagt", "absagen")
    >>> print(tree)
    (4,1)[(0,2)[sub(ε,ε), sub(ge,ε)], sub(t,en)]
    >>> tree.apply("angelacht"), tree.apply("gesagt")
    ('anlachen', None)
    """

    __slots__ = ()

    @classmethod
    def build(cls, source: str, target: str) -> Self:
        """Builds the tree that rewrites `source` as `target`.

        Both strings are split at their longest common substring, and so on within the parts. Of
        several longest substrings, the one that starts first in `source` wins, at its first place
        in `target`.

        Args:
            source: the string before the rewrite.
            target: the string after it.

        Returns:
            The edit tree.

        >>> from poet import EditTree
        >>> EditTree.build("cry", "cried")
        <EditTree (0,1)[sub(ε,ε), sub(y,ied)]>
        """
        nodes: list[Match | Substitution] = []
        pending = [(source, target, len(source))]
        while pending:
            source, target, bound = pending.pop()
            start = length = 0
            if source and target:
                start, length = _longest_common_substring(source, target, bound)
            if not length:
                nodes.append(Substitution(source, target) if source or target else _NOTHING)
                continue
            end = start + length
            target_before, _, target_after = target.partition(source[start:end])
            nodes.append(Match(start, len(source) - end))
            pending.append((source[end:], target_after, length))
            pending.append((source[:start], target_before, length))
        return cls(nodes)

    def apply(self, word: str) -> str | None:
        """Rewrites a word with this tree.

        Args:
            word: the string to rewrite.

        Returns:
            The rewritten word, or None if the tree does not fit it.

        >>> from poet import EditTree
        >>> tree = EditTree.build("cry", "cried")
        >>> tree.apply("try"), tree.apply("walk")
        ('tried', None)
        """
        return Rule(self).apply(word)

    @property
    def growth(self) -> int:
        """The number of letters by which the tree lengthens any word that it fits.

        >>> from poet import EditTree
        >>> EditTree.build("cry", "cried").growth
        2
        """
        return sum(len(n.target) - len(n.source) for n in self if isinstance(n, Substitution))

    def to_json(self) -> list[list[Any]]:
        """Converts the tree to values that `json.dumps` accepts.

        Returns:
            The nodes in pre-order: [before, after] for a match, [source, target] for a leaf.

        >>> from poet import EditTree
        >>> EditTree.build("cry", "cried").to_json()
        [[0, 1], ['', ''], ['y', 'ied']]
        """
        return [list(node) for node in self]

    @classmethod
    def from_json(cls, content: list[list[Any]]) -> Self:
        """Rebuilds a tree from its JSON form.

        Args:
            content: the result of `to_json`.

        Returns:
            The edit tree.

        Raises:
            ValueError: if the nodes do not make up exactly one tree.

        >>> from poet import EditTree
        >>> EditTree.from_json([[0, 1], ["", ""], ["y", "ied"]]).apply("try")
        'tried'
        """
        nodes: list[Match | Substitution] = []
        missing_subtrees = 1
        for node in content:
            match node:
                case [int(before), int(after)] if missing_subtrees and min(before, after) >= 0:
                    nodes.append(Match(before, after))
                    missing_subtrees += 1
                case [str(source), str(target)] if missing_subtrees:
                    nodes.append(Substitution(source, target))
                    missing_subtrees -= 1
                case _:
                    raise ValueError(f"{node!r} is not a node that can follow in an edit tree")
        if missing_subtrees:
            raise ValueError("an edit tree is incomplete")
        return cls(nodes)

    def __str__(self) -> str:
        parts, closers = [], [""]
        for node in self:
            if isinstance(node, Match):
                parts.append(f"({node.before},{node.after})[")
                closers[-1] = "]" + closers[-1]
                closers.append(", ")
            else:
                parts.append(f"sub({node.source or 'ε'},{node.target or 'ε'}){closers.pop()}")
        return "".join(parts)

    def __repr__(self) -> str:
        return f"<EditTree {self}>"


class Rule:
    """An edit tree compiled to slices of a word, which is faster to apply many times.

    Only the root's match can vary in length, so all other parts of a word lie at fixed distances
    from its start or its end.

    Attributes:
        conditions: (start, stop, letters) for each slice that a word must match, longest first.
    """

    __slots__ = ("_lengths", "_segments", "conditions", "tree")

    def __init__(self, tree: EditTree) -> None:
        root = tree[0]
        if isinstance(root, Match):
            shortest, middle = root.before + 1 + root.after, root.before
            self._lengths = range(shortest, sys.maxsize)
        else:
            shortest = middle = len(root.source)
            self._lengths = range(shortest, shortest + 1)

        def anchored(place: int) -> int | None:
            """Turns a position in the shortest word into a slice bound for words of any length."""
            return place if place <= middle else place - shortest or None

        self.tree = tree
        self.conditions: list[tuple[int | None, int | None, str]] = []
        self._segments: list[tuple[slice, str]] = []
        # For each subtree still to come: where the kept text before it starts, and its own part.
        pending = [(0, 0, shortest)]
        for node in tree:
            kept, start, stop = pending.pop()
            if isinstance(node, Match):
                pending.append((start + node.before, stop - node.after, stop))
                pending.append((kept, start, start + node.before))
                consistent = start + node.before < stop - node.after
            else:
                if node.source:
                    self.conditions.append((anchored(start), anchored(stop), node.source))
                if kept < start or node.target:
                    self._segments.append((slice(anchored(kept), anchored(start)), node.target))
                consistent = stop - start == len(node.source)
            if not consistent:
                self._lengths = range(0)
        self.conditions.sort(key=lambda condition: -len(condition[2]))

    def apply(self, word: str) -> str | None:
        """Returns the rewritten word, or None if the tree does not fit it."""
        for start, stop, letters in self.conditions:
            if word[start:stop] != letters:
                return None
        if len(word) not in self._lengths:
            return None
        form = ""
        for kept, added in self._segments:
            form += word[kept] + added
        return form


def _longest_common_substring(source: str, target: str, bound: int) -> tuple[int, int]:
    """Returns its first start in `source` and its length, which is known not to exceed `bound`."""
    if source in target:
        return 0, len(source)
    best_start = length = start = 0
    size = len(source)
    # Each pass tries to beat the best length by one, so there are at most len(source) searches.
    while start + length < size and length < bound:
        if source[start : start + length + 1] in target:
            best_start = start
            length += 1
        else:
            start += 1
    return best_start, length
