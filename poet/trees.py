"""Edit trees (Chrupała 2008), as Kann & Schütze (2016) use them."""

import sys
from typing import Any, NamedTuple, Self


class Match(NamedTuple):
    """Keeps the middle of a string; two subtrees rewrite the parts of these lengths around it."""

    before: int
    after: int


class Substitution(NamedTuple):
    """Replaces exactly `source` by `target`."""

    source: str
    target: str


_NOTHING = Substitution("", "")


class EditTree(tuple[Match | Substitution, ...]):
    """A way to turn one string into another that carries over to other strings.

    A tree is the flat tuple of its nodes in pre-order, so that no operation on it recurses,
    however deep it is. Equal trees compare and hash equal.

    >>> tree = EditTree.build("abgesagt", "absagen")
    >>> print(tree)
    (4,1)[(0,2)[sub(ε,ε), sub(ge,ε)], sub(t,en)]
    >>> tree.apply("angelacht"), tree.apply("gesagt")
    ('anlachen', None)
    """

    __slots__ = ()

    @classmethod
    def build(cls, source: str, target: str) -> Self:
        """Splits both strings at their longest common substring, and so on within the parts.

        Of several longest substrings, the one that starts first in `source` wins, at its first
        place in `target`.
        """
        nodes: list[Match | Substitution] = []
        pending = [(source, target, len(source))]
        while pending:
            source, target, bound = pending.pop()
            if not (source and target):
                nodes.append(Substitution(source, target) if source or target else _NOTHING)
                continue
            start, length = _longest_common_substring(source, target, bound)
            if not length:
                nodes.append(Substitution(source, target))
                continue
            end = start + length
            target_before, _, target_after = target.partition(source[start:end])
            nodes.append(Match(start, len(source) - end))
            pending.append((source[end:], target_after, length))
            pending.append((source[:start], target_before, length))
        return cls(nodes)

    def apply(self, word: str) -> str | None:
        """The rewritten word, or None if the tree does not fit it."""
        return Rule(self).apply(word)

    @property
    def growth(self) -> int:
        """The number of letters by which any word that fits gets longer."""
        return sum(len(n.target) - len(n.source) for n in self if isinstance(n, Substitution))

    def to_json(self) -> list[list[Any]]:
        """The nodes in pre-order: [before, after] for a match, [source, target] for the others."""
        return [list(node) for node in self]

    @classmethod
    def from_json(cls, content: list[list[Any]]) -> Self:
        nodes: list[Match | Substitution] = []
        open_places = 1
        for node in content:
            match node:
                case [int(before), int(after)] if open_places and min(before, after) >= 0:
                    nodes.append(Match(before, after))
                    open_places += 1
                case [str(source), str(target)] if open_places:
                    nodes.append(Substitution(source, target))
                    open_places -= 1
                case _:
                    raise ValueError(f"{node!r} is not a node that can follow in an edit tree")
        if open_places:
            raise ValueError("an edit tree is incomplete")
        return cls(nodes)

    def __str__(self) -> str:
        pieces, closers = [], [""]
        for node in self:
            if isinstance(node, Match):
                pieces.append(f"({node.before},{node.after})[")
                closers[-1] = "]" + closers[-1]
                closers.append(", ")
            else:
                pieces.append(f"sub({node.source or 'ε'},{node.target or 'ε'}){closers.pop()}")
        return "".join(pieces)

    def __repr__(self) -> str:
        return f"<EditTree {self}>"


class Rule:
    """A tree laid out as slices of a word, to be applied many times.

    Only the root's match can vary in length, so all other parts of a word lie at fixed distances
    from its start or its end.

    Attributes:
        demands: (start, stop, letters) for each part that the tree prescribes, longest first.
    """

    __slots__ = ("_lengths", "_pieces", "demands", "tree")

    def __init__(self, tree: EditTree) -> None:
        root = tree[0]
        if isinstance(root, Match):
            shortest, middle = root.before + 1 + root.after, root.before
            self._lengths = range(shortest, sys.maxsize)
        else:
            shortest = middle = len(root.source)
            self._lengths = range(shortest, shortest + 1)

        def anchored(place: int) -> int | None:
            return place if place <= middle else place - shortest or None

        self.tree = tree
        self.demands: list[tuple[int | None, int | None, str]] = []
        self._pieces: list[tuple[slice, str]] = []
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
                    self.demands.append((anchored(start), anchored(stop), node.source))
                if kept < start or node.target:
                    self._pieces.append((slice(anchored(kept), anchored(start)), node.target))
                consistent = stop - start == len(node.source)
            if not consistent:
                self._lengths = range(0)
        self.demands.sort(key=lambda demand: -len(demand[2]))

    def apply(self, word: str) -> str | None:
        for start, stop, letters in self.demands:
            if word[start:stop] != letters:
                return None
        if len(word) not in self._lengths:
            return None
        form = ""
        for kept, added in self._pieces:
            form += word[kept] + added
        return form


def _longest_common_substring(source: str, target: str, bound: int) -> tuple[int, int]:
    """Its first start in `source` and its length, which is known not to exceed `bound`."""
    if source in target:
        return 0, len(source)
    best_start = length = start = 0
    size = len(source)
    # Each turn tries to beat the best length by one, so there are at most len(source) searches.
    while start + length < size and length < bound:
        if source[start : start + length + 1] in target:
            best_start = start
            length += 1
        else:
            start += 1
    return best_start, length
