"""Tagging accuracy: overall, on known and unknown words, and by tag."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Collection, Sequence

from debias.data.corpus import Corpus
from debias.data.tags import UNLABELLED, spelt_like
from debias.data.tokenizer import standardize
from med_jax.core.errors import UserError, error_at
from med_jax.core.reports.text_tables import text_table

_CONFUSIONS_SHOWN = 10


@dataclasses.dataclass(frozen=True)
class Accuracy:
    """The percentage of `count` words that are tagged correctly; None if `count` is 0."""

    accuracy: float | None
    count: int


@dataclasses.dataclass(frozen=True)
class TagScores:
    """One tag's scores in percent (None if undefined), and the `count` of gold words with it."""

    precision: float | None
    recall: float | None
    f1: float | None
    count: int


@dataclasses.dataclass(frozen=True)
class Confusion:
    """One kind of error: `count` words with the tag `gold` were tagged as `predicted`."""

    gold: str
    predicted: str
    count: int


@dataclasses.dataclass(frozen=True)
class Evaluation(Accuracy):
    """The accuracy over all words that have a gold tag, and its breakdown.

    Attributes:
        known: the accuracy on words that occur in the training text; None if that was not given.
        unknown: the same for the other words.
        by_tag: each tag's precision, recall and F1.
        confusions: the kinds of error, commonest first.
    """

    known: Accuracy | None
    unknown: Accuracy | None
    by_tag: dict[str, TagScores]
    confusions: list[Confusion]


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def _accuracy(pairs: collections.Counter[tuple[str, str]]) -> Accuracy:
    right = sum(count for (gold, predicted), count in pairs.items() if gold == predicted)
    return Accuracy(_percent(right, pairs.total()), pairs.total())


def score(
    gold: Corpus, tags: Sequence[Sequence[str]], known_words: Collection[str] | None = None
) -> Evaluation:
    """Scores `tags`, a list for each sentence of `gold`. Universal tags match in any case."""
    outcomes: collections.Counter[tuple[str, str, str]] = collections.Counter()
    for sentence, predicted in zip(gold.sentences, tags, strict=True):
        outcomes.update(zip(sentence.words, sentence.tags, predicted, strict=True))
    pairs, known = (collections.Counter[tuple[str, str]]() for _ in range(2))
    wanted, given = (collections.Counter[str]() for _ in range(2))
    spelling = spelt_like({tag for *_, tag in outcomes}, {right for _, right, _ in outcomes})
    for (word, right, predicted_tag), count in outcomes.items():
        tag = spelling.get(predicted_tag, predicted_tag)
        if right != UNLABELLED:
            pairs[right, tag] += count
            known[right, tag] += count * (word in (known_words or ()))
            wanted[right] += count
            given[tag] += count
    return Evaluation(
        **vars(_accuracy(pairs)),
        known=None if known_words is None else _accuracy(known),
        unknown=None if known_words is None else _accuracy(pairs - known),
        by_tag={
            tag: TagScores(
                precision=_percent(pairs[tag, tag], given[tag]),
                recall=_percent(pairs[tag, tag], wanted[tag]),
                f1=_percent(2 * pairs[tag, tag], given[tag] + wanted[tag]),
                count=wanted[tag],
            )
            for tag in sorted(wanted | given)
        },
        confusions=[Confusion(*pair, n) for pair, n in pairs.most_common() if pair[0] != pair[1]],
    )


def evaluate(gold: Corpus, predictions: Corpus, training: Corpus | None = None) -> Evaluation:
    """Scores predicted tags against the gold tags of the same words.

    Args:
        gold: the text with the right tags.
        predictions: the same words with predicted tags. Its sentence breaks may differ.
        training: the text that the tagger learned from, to score known and unknown words apart.

    Returns:
        The accuracy, with its breakdown.

    Raises:
        UserError: if either text has no tags, or their words differ.

    Example:
        >>> from debias import evaluate, read_corpus
        >>> gold = read_corpus("launch/samples/spanish-gold.txt")
        >>> evaluate(gold, gold.renamed({"ADJ": "NOUN"})).by_tag["ADJ"].recall
        0.0
    """
    gold.require_tags()
    predictions.require_tags()
    wanted, given = (
        (pair for s in corpus.sentences for pair in zip(s.words, s.lines, strict=True))
        for corpus in (gold, predictions)
    )
    for (word, gold_line), (other, line) in zip(wanted, given, strict=False):
        if word != other and standardize(word) != standardize(other):
            raise error_at(
                predictions.path,
                line,
                f"found {other!r} where line {gold_line} of {gold.path} has {word!r}. Tag the gold "
                "file itself, so that the words are the same.",
            )
    needed, found = (sum(map(len, corpus.words)) for corpus in (gold, predictions))
    if needed != found:
        raise UserError(
            f"{predictions.path} has {found:,} words and {gold.path} has {needed:,}. "
            "Tag the whole gold file."
        )
    remaining = itertools.chain.from_iterable(s.tags for s in predictions.sentences)
    tags = [list(itertools.islice(remaining, len(words))) for words in gold.words]
    known = {word for words in training.words for word in words} if training else None
    return score(gold, tags, known)


def format_report(evaluation: Evaluation, *, by_tag: bool) -> list[str]:
    """Returns the lines of the tables that `debias evaluate` prints."""
    table = functools.partial(text_table, floatfmt=".2f")
    groups = {"all": evaluation, "known": evaluation.known, "unknown": evaluation.unknown}
    accuracies = ([g.accuracy, g.count, name] for name, g in groups.items() if g)
    lines = table(["accuracy", "count", "words"], accuracies)
    if by_tag:
        scores = (
            [s.precision, s.recall, s.f1, s.count, tag] for tag, s in evaluation.by_tag.items()
        )
        commonest = evaluation.confusions[:_CONFUSIONS_SHOWN]
        confusions = ([c.count, f"{c.gold}, {c.predicted}"] for c in commonest)
        lines += ["", *table(["precision", "recall", "F1", "count", "tag"], scores)]
        lines += ["", *table(["count", "gold tag, tagged as"], confusions)]
    return lines
