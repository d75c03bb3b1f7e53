"""The order in which a model reads subtags."""

import collections
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence

from med_jax.data.examples import Example
from poet.tags import MAX_SUBTAGS, Subtags


class TagOrder:
    """Puts subtags in the order of the training data, however they were typed."""

    def __init__(self, training_tags: Sequence[Subtags]) -> None:
        self._seen = {tuple(sorted(tag)): tag for tag in reversed(training_tags)}
        places = collections.defaultdict(list)
        for tag in self._seen.values():
            for place, subtag in enumerate(tag):
                places[subtag].append(place)
        self._usual_place = {subtag: statistics.fmean(found) for subtag, found in places.items()}

    def arrange(self, tag: Subtags) -> Subtags:
        """Returns the subtags in the order of the first training tag that has exactly these.

        A new combination is sorted by each subtag's mean position, with unknown subtags last.
        """
        alphabetical = tuple(sorted(tag))
        return self._seen.get(alphabetical) or tuple(
            sorted(alphabetical, key=lambda subtag: self._usual_place.get(subtag, MAX_SUBTAGS))
        )


def order_is_meaningful(examples: Iterable[Example], subtags_of: Mapping[str, Subtags]) -> bool:
    """Returns whether two orders of the same subtags give some word different forms."""
    orders = collections.Counter(tuple(sorted(names)) for names in set(subtags_of.values()))
    reordered = {tag for tag, names in subtags_of.items() if orders[tuple(sorted(names))] > 1}
    rows = (
        ((q.source, subtags_of[q.source_tag], *sorted(subtags_of[q.tag])), subtags_of[q.tag], form)
        for q, form in (examples if reordered else ())
        if q.tag in reordered
    )
    return any(contrasts(rows))


def contrasts(rows: Iterable[tuple[object, Subtags, str]]) -> Iterator[list[Subtags]]:
    """Finds the ways of writing one tag that give a word different forms.

    Args:
        rows: (key, tag as written, form), where the key is equal for queries that differ only in
            how the tag is written.

    Returns:
        For each key whose forms depend on how the tag is written, all its written tags.
    """
    forms: dict[object, dict[Subtags, set[str]]] = collections.defaultdict(dict)
    for question, tag, form in rows:
        forms[question].setdefault(tag, set()).add(form)
    return (list(typed) for typed in forms.values() if len(set(map(frozenset, typed.values()))) > 1)
