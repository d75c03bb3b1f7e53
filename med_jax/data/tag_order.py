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
        alphabetical = tuple(sorted(tag))
        return self._seen.get(alphabetical) or tuple(
            sorted(alphabetical, key=lambda subtag: self._usual_place.get(subtag, MAX_SUBTAGS))
        )


def order_is_meaningful(examples: Iterable[Example], subtags_of: Mapping[str, Subtags]) -> bool:
    """Whether two orders of the same subtags give one word different forms."""
    orders = collections.Counter(tuple(sorted(names)) for names in set(subtags_of.values()))
    rivals = {tag for tag, names in subtags_of.items() if orders[tuple(sorted(names))] > 1}
    rows = (
        ((q.source, subtags_of[q.source_tag], *sorted(subtags_of[q.tag])), subtags_of[q.tag], form)
        for q, form in (examples if rivals else ())
        if q.tag in rivals
    )
    return any(contrasts(rows))


def contrasts(rows: Iterable[tuple[object, Subtags, str]]) -> Iterator[list[Subtags]]:
    """In (question, its tag as typed, form): the typings of one question that differ in form."""
    forms: dict[object, dict[Subtags, set[str]]] = collections.defaultdict(dict)
    for question, tag, form in rows:
        forms[question].setdefault(tag, set()).add(form)
    return (list(typed) for typed in forms.values() if len(set(map(frozenset, typed.values()))) > 1)
