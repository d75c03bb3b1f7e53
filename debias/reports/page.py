"""The sections of `debias report`: what a tagger has learned, and where it fails."""

import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from debias.data.corpus import Corpus
from debias.data.tags import UNLABELLED, spelt_like
from debias.evaluation import Evaluation, score
from debias.tagger import Tagger
from med_jax.core.errors import counted
from med_jax.core.io.paths import PathLike
from med_jax.core.reports import sections
from med_jax.core.reports.pages import Content, HeatMap, Listing, Section, write_page

_CONTEXT_WORDS, _MOST_TAGS_DRAWN = 4, 80


class _TaggedWord(NamedTuple):
    """A word in its sentence, with its predicted tag, that tag's probability, and its gold tag."""

    probability: float
    words: Sequence[str]
    place: int
    answer: str
    right_answer: str

    @property
    def is_right(self) -> bool:
        return self.answer == self.right_answer

    @property
    def question(self) -> list[Content]:
        """The word in bold, with some words on either side."""
        before = " ".join(self.words[max(0, self.place - _CONTEXT_WORDS) : self.place])
        after = " ".join(self.words[self.place + 1 :][:_CONTEXT_WORDS])
        return [Markup("{} <strong>{}</strong> {}").format(before, self.words[self.place], after)]


def write_report(tagger: Tagger, model_dir: Path, gold: Corpus | None, output: PathLike) -> None:
    """Writes the web page. The sections on errors are included only if `gold` is given."""
    config = tagger.saved.config
    summary = f"{counted(config.ensemble_size, 'member')}, trained with --method={config.method}."
    title = f"The tagger {model_dir.resolve().name}"
    write_page(output, title, summary, _sections(tagger, model_dir, gold))


def _sections(tagger: Tagger, model_dir: Path, gold: Corpus | None) -> Iterator[Section]:
    yield sections.learning_curves(model_dir)
    if gold:
        gold = gold.renamed(spelt_like(gold.tagset, tagger.tags))
        shares = tagger.probabilities(gold.words)
        tags = [[tagger.tags[best] for best in rows.argmax(axis=1)] for rows in shares]
        trials = [
            _TaggedWord(chance, sentence.words, place, given[place], sentence.tags[place])
            for sentence, given, rows in zip(gold.sentences, tags, shares, strict=True)
            for place, chance in enumerate(rows.max(axis=1).tolist())
            if sentence.tags[place] != UNLABELLED
        ]
        scores = score(gold, tags)
        yield from (_accuracy(scores), _confusions(scores))
        yield sections.commonest_errors(
            trials,
            lambda trial: (trial.words[trial.place], trial.answer, trial.right_answer),
            lambda trial: trial.question,
            ["word", "tagged", "right tag", "as in"],
            "Each word with its wrong tag, and one place where it got it.",
        )
        yield sections.least_confident(trials, "tags", ["word", "tagged", "right tag"])
    if tagger.saved.projected_tags:
        yield _bias(tagger)


def _accuracy(scores: Evaluation) -> Section:
    listing = Listing(
        ["tag", "words", "precision", "recall", "F1"],
        [[tag, s.count, s.precision, s.recall, s.f1] for tag, s in scores.by_tag.items()],
    )
    return sections.accuracy_by_tag(scores.accuracy or 0, counted(scores.count, "word"), listing)


def _confusions(scores: Evaluation) -> Section:
    by_tag = scores.by_tag
    tags = sorted(heapq.nlargest(_MOST_TAGS_DRAWN, by_tag, key=lambda tag: by_tag[tag].count))
    shares = {(c.gold, c.predicted): c.count / by_tag[c.gold].count for c in scores.confusions}
    shares |= {(tag, tag): (by_tag[tag].recall or 0) / 100 for tag in tags}
    rows = [[shares.get((gold, given), 0) for given in tags] for gold in tags]
    return Section(
        "Confusions",
        "Of the words with a row's tag, the percentage that got each column's.",
        heat_maps=[HeatMap(_cut_note(len(by_tag)), tags, tags, rows, numbered=True)],
    )


def _bias(tagger: Tagger) -> Section:
    matrix, drawn = tagger.bias_matrix(), slice(_MOST_TAGS_DRAWN)
    note, shares = _cut_note(max(matrix.values.shape)), matrix.probabilities()[drawn, drawn]
    rows, columns = matrix.gold_tags[drawn], matrix.projected_tags[drawn]
    return Section(
        "The bias matrix A",
        "For words with a row's gold tag, the percentage that the model expects to be projected "
        "as each column's.",
        heat_maps=[HeatMap(note, rows, columns, shares, numbered=True)],
    )


def _cut_note(tag_count: int) -> str:
    """Returns a caption for a heat map that leaves out some tags, and otherwise ""."""
    return f"{_MOST_TAGS_DRAWN} of {tag_count} tags" if tag_count > _MOST_TAGS_DRAWN else ""
