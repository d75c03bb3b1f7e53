"""Encodes gold and projected text as the arrays that training reads."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from debias.config import Config
from debias.data.corpus import Sentence
from debias.data.projection import ProjectedSentence
from debias.data.tags import one_tagset
from debias.data.tokenizer import fold
from debias.features.word_features import CLASS_COUNT, Features
from debias.features.word_ids import GAP, WordIds
from debias.training.streams import NO_TAG, GoldStream, Lexicon, ProjectedStream, Stream
from med_jax.core.storage import folder

_UNSEEN_CONFUSION = 0.05  # added to every count, to keep its logarithm finite


class Tables(NamedTuple):
    """All the arrays that batches are made from."""

    streams: list[Stream]
    features: Any  # [words, kinds of feature]
    classes: Any  # [words]
    lexicon: Lexicon


class TrainingSet:
    """The encoded training data.

    Attributes:
        config: the settings, with the number of steps filled in.
        features: the vocabulary of word features, built from this data.
        tables: the arrays that batches are made from.
    """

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
        gold_stream = GoldStream.of(gold, tags, word_ids)
        self._projected = ProjectedStream.of(projected, projected_tags, word_ids)
        gold_words, projected_words = gold_stream.words, self._projected.words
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
        entry_of = WordIds().extend(map(fold, words))
        lexicon = Lexicon(entry_of, _tally(entry_of, gold_stream, len(tags)))
        self.tables = Tables([gold_stream, self._projected], feature_ids, classes, lexicon)

    def fingerprint(self) -> str:
        """Hashes the data, so that a resumed run can check that it is the same."""
        arrays = [array for stream in self.tables.streams for array in stream.content]
        digests = [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays]
        return folder.fingerprint([self._words, self._tags, self._projected_tags, digests])

    def initial_bias(self) -> np.ndarray:
        """Returns the initial bias matrix A [gold tags, projected tags].

        It is the identity or, by default, centred log counts of the tags that are projected onto
        the words of the gold text.
        """
        same_name = np.equal.outer(np.array(self._tags), np.array(self._projected_tags))
        # Different tagsets always get the estimate: started at zero, A would pair tags at random.
        if self.config.bias_start == "identity" and one_tagset(self._tags, self._projected_tags):
            return same_name.astype(np.float32)
        lexicon = self.tables.lexicon
        seen = _tally(lexicon.entry_of, self._projected, len(self._projected_tags))
        confusions = lexicon.counts.T @ (seen / (seen.sum(axis=1, keepdims=True) + 1))
        log_counts = np.log(confusions + same_name + _UNSEEN_CONFUSION)
        return (log_counts - log_counts.mean(axis=1, keepdims=True)).astype(np.float32)


def _tally(entry_of: np.ndarray, stream: Stream, tag_count: int) -> np.ndarray:
    """Counts how often each lexicon entry has each tag in a stream: [entries, tags]."""
    table = np.zeros((entry_of.max() + 1, tag_count), np.float32)
    tagged = stream.tags != NO_TAG
    np.add.at(table, (entry_of[stream.words[tagged]], stream.tags[tagged]), 1)
    return table
