"""Gold and projected text as arrays, and the batches drawn from them."""

import hashlib
import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from debias.config import Config
from debias.corpus import Sentence
from debias.features import CLASS_COUNT, Features
from debias.loss import Batch
from debias.projection import ProjectedSentence
from debias.streams import GAP, WordIds, with_gaps
from debias.tokenizer import fold
from med_jax.core import folder

_NO_TAG = -1
# For a word that gold knows well, a projected tag loses this share of its weight.
_LEXICON_PRIORITY = 0.8
_UNSEEN_CONFUSION = 0.05


def _tag_ids(tags: Iterable[Sequence[str | None]], tagset: Sequence[str]) -> np.ndarray:
    ids: dict[str | None, int] = {tag: index for index, tag in enumerate(tagset)}
    return np.fromiter(map(ids.get, with_gaps(tags), itertools.repeat(_NO_TAG)), np.int32)


def _one_hot(ids: np.ndarray, size: int) -> np.ndarray:
    return (ids[..., None] == np.arange(size)).astype(np.float32)


class TrainingSet:
    """Each text is one ring of words, and a batch is windows from anywhere on the rings.

    So every batch has one shape and no padding, however long the sentences are.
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
        self._gold_words = word_ids.stream(sentence.words for sentence in gold)
        self._projected_words = word_ids.stream(sentence.words for sentence in projected)
        self._gold_ids = _tag_ids((sentence.tags for sentence in gold), tags)
        self._projected_ids = _tag_ids((sentence.tags for sentence in projected), projected_tags)
        self._words = words = word_ids.words
        self.config = config.sized_for(len(self._gold_words), len(self._projected_words))

        def counts(stream: np.ndarray) -> dict[str, int]:
            numbers = np.bincount(stream).tolist()
            return {word: n for word, n in zip(words, numbers, strict=False) if word and n}

        self.features = Features.from_counts(
            counts(self._gold_words),
            counts(self._projected_words),
            config.subwords,
            config.least_count,
        )
        self._feature_ids = self.features.encode(words)
        self._classes = self.features.classes(self._feature_ids)
        self._classes[GAP] = CLASS_COUNT - 1

        lengths = [len(sentence.words) + 1 for sentence in projected]
        self._sentence_of = np.repeat(np.arange(len(projected), dtype=np.int32), lengths)
        seen = [[s.source_counts.get(tag, 0) for tag in projected_tags] for s in projected]
        frequencies = np.array(seen, np.float32).reshape(len(projected), len(projected_tags))
        self._soft_labels = frequencies / frequencies.sum(axis=1, keepdims=True)

        # The lexicon has one entry for all spellings of a word, capitalised or not.
        self._entry_of = WordIds().stream([[fold(word) for word in words]])[:-1]
        self._lexicon = self._tally(self._gold_words, self._gold_ids, len(tags))

    def fingerprint(self) -> str:
        arrays = (self._gold_words, self._gold_ids, self._projected_words, self._projected_ids)
        digests = [hashlib.sha256(x.tobytes()).hexdigest() for x in (*arrays, self._soft_labels)]
        return folder.fingerprint([self._words, self._tags, self._projected_tags, digests])

    def initial_bias(self) -> np.ndarray:
        """A [gold tags, projected tags] to start from."""
        same_name = np.equal.outer(np.array(self._tags), np.array(self._projected_tags))
        if self.config.bias_start == "identity":
            return same_name.astype(np.float32)
        seen = self._tally(self._projected_words, self._projected_ids, len(self._projected_tags))
        confusions = self._lexicon.T @ (seen / (seen.sum(axis=1, keepdims=True) + 1))
        log_counts = np.log(confusions + same_name + _UNSEEN_CONFUSION)
        return (log_counts - log_counts.mean(axis=1, keepdims=True)).astype(np.float32)

    def batch(self, member: int, step: int) -> Batch:
        config = self.config
        assert config.steps is not None
        rng = np.random.default_rng([config.seed, member, step])

        def windows(ring: np.ndarray, rows: int) -> np.ndarray:
            starts = rng.integers(max(1, len(ring)), size=rows if len(ring) else 0)
            return (starts + np.arange(config.window)[:, None]) % max(1, len(ring))

        has_gold, has_projected = len(self._gold_words) > 0, len(self._projected_words) > 0
        gold_alone = has_gold and step < config.gold_stage * config.steps
        gold = windows(
            self._gold_words, config.gold_batch_size if has_projected else config.batch_size
        )
        projected = windows(self._projected_words, 0 if gold_alone else config.batch_size)
        projected_words = self._projected_words[projected]
        words = np.hstack([self._gold_words[gold], projected_words])

        tag_ids = self._projected_ids[projected]
        labels = _one_hot(tag_ids, len(self._projected_tags))
        if config.soft_labels:
            unaligned = (tag_ids == _NO_TAG) & (projected_words != GAP)
            labels[unaligned] = self._soft_labels[self._sentence_of[projected[unaligned]]]
        in_gold = self._lexicon[self._entry_of[projected_words]]
        trust = 1 - 1 / (in_gold.sum(axis=-1) + 1)
        if config.lexicon_weight:
            labels *= 1 - _LEXICON_PRIORITY * trust[..., None]
        pooled = config.method == "union" and config.pooled_union and not gold_alone
        gold_weight = len(self._gold_words) / len(self._projected_words) if pooled else 1
        return Batch(
            features=self.features.hide(self._feature_ids[words], config.word_dropout, rng),
            is_word=words != GAP,
            classes=self._classes[words],
            gold=_one_hot(self._gold_ids[gold], len(self._tags)),
            gold_weight=np.array(gold_weight, np.float32),
            projected=labels,
            allowed=np.sign(in_gold),
            trust=trust,
        )

    def _tally(self, words: np.ndarray, tag_ids: np.ndarray, tag_count: int) -> np.ndarray:
        """[lexicon entries, tags]: how often each has each."""
        table = np.zeros((self._entry_of.max() + 1, tag_count), np.float32)
        tagged = tag_ids != _NO_TAG
        np.add.at(table, (self._entry_of[words[tagged]], tag_ids[tagged]), 1)
        return table
