"""The sections of `debias report`: what a tagger has learned, and where it fails."""

import collections
import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from debias.corpus import Corpus
from debias.evaluation import Evaluation, score
from debias.tagger import Tagger
from debias.tags import UNLABELLED, spelt_like
from med_jax.core.errors import counted
from med_jax.core.pages import element, heat_map, learning_curves, section, table, word

_ROWS, _CONTEXT_WORDS, _MOST_TAGS_DRAWN = 30, 4, 80


class _Trial(NamedTuple):
    chance: float
    words: Sequence[str]
    place: int
    tag: str
    right_tag: str

    @property
    def in_context(self) -> Element:
        before = self.words[max(0, self.place - _CONTEXT_WORDS) : self.place]
        after = self.words[self.place + 1 :][:_CONTEXT_WORDS]
        own = element("strong", self.words[self.place])
        return word(" ".join(before), " ", own, " ", " ".join(after))


def sections(tagger: Tagger, model_dir: Path, gold: Corpus | None) -> Iterator[Element]:
    config = tagger.description.config
    members = counted(config.ensemble_size, "member")
    yield element("p", f"{members}, trained with --method={config.method}.")
    yield learning_curves(model_dir)
    if gold:
        gold = gold.renamed(spelt_like(gold.tagset, tagger.tags))
        shares = tagger.probabilities(gold.words)
        tags = [[tagger.tags[best] for best in rows.argmax(axis=1)] for rows in shares]
        trials = [
            _Trial(chance, sentence.words, place, given[place], sentence.tags[place])
            for sentence, given, rows in zip(gold.sentences, tags, shares, strict=True)
            for place, chance in enumerate(rows.max(axis=1).tolist())
            if sentence.tags[place] != UNLABELLED
        ]
        scores = score(gold, tags)
        yield from (_accuracy(scores), _confusions(scores), _errors(trials), _doubts(trials))
    if tagger.description.projected_tags:
        yield _bias(tagger)


def _accuracy(scores: Evaluation) -> Element:
    return section(
        "Accuracy by tag",
        f"{scores.accuracy or 0:.1f}% of {counted(scores.count, 'word')} are right.",
        table(
            ["tag", "words", "precision", "recall", "F1"],
            ([tag, s.count, s.precision, s.recall, s.f1] for tag, s in scores.by_tag.items()),
        ),
    )


def _confusions(scores: Evaluation) -> Element:
    by_tag = scores.by_tag
    tags = sorted(heapq.nlargest(_MOST_TAGS_DRAWN, by_tag, key=lambda tag: by_tag[tag].count))
    shares = {(c.gold, c.predicted): c.count / by_tag[c.gold].count for c in scores.confusions}
    shares |= {(tag, tag): (by_tag[tag].recall or 0) / 100 for tag in tags}
    rows = [[shares.get((gold, given), 0) for given in tags] for gold in tags]
    return section(
        "Confusions",
        "Of the words with a row's tag, the percentage that got each column's.",
        heat_map(_cut_note(len(by_tag)), tags, tags, rows, numbered=True),
    )


def _errors(trials: Sequence[_Trial]) -> Element:
    alike = collections.defaultdict(list)
    for trial in trials:
        if trial.tag != trial.right_tag:
            alike[trial.words[trial.place], trial.tag, trial.right_tag].append(trial)
    ranked = sorted(alike.items(), key=lambda item: -len(item[1]))[:_ROWS]
    return section(
        "The commonest errors",
        "Each word with its wrong tag, and one place where it got it.",
        table(
            ["times", "word", "tagged", "right tag", "as in"],
            ([len(found), *error, found[0].in_context] for error, found in ranked),
        ),
    )


def _doubts(trials: Sequence[_Trial]) -> Element:
    doubtful = heapq.nsmallest(_ROWS, trials, key=lambda trial: trial.chance)
    return section(
        "The least confident tags",
        "These are the ones to check first.",
        table(
            ["chance, %", "word", "tagged", "right tag"],
            (
                [100 * t.chance, t.in_context, t.tag, "✓" if t.tag == t.right_tag else t.right_tag]
                for t in doubtful
            ),
        ),
    )


def _bias(tagger: Tagger) -> Element:
    matrix, drawn = tagger.bias_matrix(), slice(_MOST_TAGS_DRAWN)
    return section(
        "The bias matrix A",
        "For words with a row's gold tag, the percentage that the model expects to be projected "
        "as each column's.",
        heat_map(
            _cut_note(max(matrix.values.shape)),
            *(matrix.gold_tags[drawn], matrix.projected_tags[drawn]),
            matrix.probabilities()[drawn, drawn],
            numbered=True,
        ),
    )


def _cut_note(tag_count: int) -> str:
    return f"{_MOST_TAGS_DRAWN} of {tag_count} tags" if tag_count > _MOST_TAGS_DRAWN else ""
