"""Gold and projected text as arrays."""

import hashlib
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from debias.config import Config
from debias.corpus import Sentence
from debias.features import CLASS_COUNT, Features
from debias.projection import ProjectedSentence
from debias.streams import GAP, WordIds, with_gaps
from debias.tag_maps import one_tagset
from debias.tokenizer import fold
from med_jax.core import folder

NO_TAG = -1
_UNSEEN_CONFUSION = 0.05


def _tag_ids(tags: Iterable[Sequence[str | None]], tagset: Sequence[str]) -> np.ndarray:
    ids: dict[str | None, int] = {tag: index for index, tag in enumerate(tagset)}
    return np.fromiter(map(ids.get, with_gaps(tags), itertools.repeat(NO_TAG)), np.int32)


class Tables(NamedTuple):
    """Each text is one ring of words, with a gap after each sentence."""

    gold_words: Any  # [gold tokens]
    gold_tags: Any  # [gold tokens]
    projected_words: Any  # [projected tokens]
    projected_tags: Any  # [projected tokens]
    sentence_of: Any  # [projected tokens]
    soft_labels: Any  # [projected sentences, projected tags]
    features: Any  # [words, kinds of feature]
    classes: Any  # [words]
    entry_of: Any  # [words]: one entry for all spellings of a word, capitalised or not
    lexicon: Any  # [entries, gold tags]: how often gold gives each to each


class TrainingSet:
    def __init__(
        self,
        gold: Sequence[Sentence],
        projected: Sequence[ProjectedSentence],
        tags: Sequence[str],
        projected_tags: Sequence[str],
        config: Config,
    ) -> None:
        self._tags, self._projected_tags = tags, projected_tags
        word_ids = WordIds()
        gold_words = word_ids.stream(sentence.words for sentence in gold)
        projected_words = word_ids.stream(sentence.words for sentence in projected)
        gold_ids = _tag_ids((sentence.tags for sentence in gold), tags)
        self._words = words = word_ids.words
        self.config = config.sized_for(len(gold_words), len(projected_words))

        def counts(stream: np.ndarray) -> dict[str, int]:
            numbers = np.bincount(stream).tolist()
            return {word: n for word, n in zip(words, numbers, strict=False) if word and n}

        self.features = Features.from_counts(
            counts(gold_words), counts(projected_words), config.subwords, config.least_count
        )
        feature_ids = self.features.encode(words)
        classes = self.features.classes(feature_ids)
        classes[GAP] = CLASS_COUNT - 1
        lengths = [len(sentence.words) + 1 for sentence in projected]
        seen = [[s.source_counts.get(tag, 0) for tag in projected_tags] for s in projected]
        frequencies = np.array(seen, np.float32).reshape(len(projected), len(projected_tags))
        entry_of = WordIds().stream([[fold(word) for word in words]])[:-1]
        self.tables = Tables(
            gold_words=gold_words,
            gold_tags=gold_ids,
            projected_words=projected_words,
            projected_tags=_tag_ids((sentence.tags for sentence in projected), projected_tags),
            sentence_of=np.repeat(np.arange(len(projected), dtype=np.int32), lengths),
            soft_labels=frequencies / frequencies.sum(axis=1, keepdims=True),
            features=feature_ids,
            classes=classes,
            entry_of=entry_of,
            lexicon=_tally(entry_of, gold_words, gold_ids, len(tags)),
        )

    def fingerprint(self) -> str:
        t = self.tables
        arrays = (t.gold_words, t.gold_tags, t.projected_words, t.projected_tags, t.soft_labels)
        digests = [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays]
        return folder.fingerprint([self._words, self._tags, self._projected_tags, digests])

    def initial_bias(self) -> np.ndarray:
        """A [gold tags, projected tags] to start from."""
        same_name = np.equal.outer(np.array(self._tags), np.array(self._projected_tags))
        # Between two tagsets there is no identity, and from zeros A pairs the tags off by chance.
        if self.config.bias_start == "identity" and one_tagset(self._tags, self._projected_tags):
            return same_name.astype(np.float32)
        t = self.tables
        seen = _tally(t.entry_of, t.projected_words, t.projected_tags, len(self._projected_tags))
        confusions = t.lexicon.T @ (seen / (seen.sum(axis=1, keepdims=True) + 1))
        log_counts = np.log(confusions + same_name + _UNSEEN_CONFUSION)
        return (log_counts - log_counts.mean(axis=1, keepdims=True)).astype(np.float32)


def _tally(entry_of: np.ndarray, words: np.ndarray, tags: np.ndarray, tag_count: int) -> np.ndarray:
    """[lexicon entries, tags]: how often each has each."""
    table = np.zeros((entry_of.max() + 1, tag_count), np.float32)
    tagged = tags != NO_TAG
    np.add.at(table, (entry_of[words[tagged]], tags[tagged]), 1)
    return table
