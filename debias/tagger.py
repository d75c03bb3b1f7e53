"""A trained ensemble, ready to tag."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path
from typing import Self

import jax
import numpy as np

from debias.data.corpus import MAX_SENTENCE_LENGTH, Corpus, Sentences
from debias.evaluation import Evaluation, score
from debias.features.word_ids import GAP, WordIds, with_gaps
from debias.network.model import BiasedTagger, initial_weights, run_network
from debias.reports.bias_matrix import BiasMatrix
from debias.saved_model import SavedModel
from med_jax.core.errors import UserError, option
from med_jax.core.io.paths import PathLike, local_path
from med_jax.core.runtime import devices, member_axis
from med_jax.core.runtime.member_axis import Tree
from med_jax.core.storage.checkpoints import load_weights
from med_jax.core.values import as_text, describe, is_missing, items_of
from med_jax.core.writing_systems import scripts_of

# Sentences are packed into rows of this many positions; longer ones get longer rows.
_ROW_LENGTH = 128
# A CPU is fastest while a batch's activations fit in its cache.
_CPU_POSITIONS, _ACCELERATOR_POSITIONS = 2**12, 2**16
_SENTENCES_PER_RUN = 20_000
# How far a foreign word's probabilities are moved towards equal ones. Its best tag stays the best.
_FLATTENING = 0.9


def build_model(saved: SavedModel) -> BiasedTagger:
    counts = saved.features.count, len(saved.tags), len(saved.projected_tags)
    return BiasedTagger(saved.config, *counts)


@functools.partial(jax.jit, static_argnames="model")
def summed_probabilities(
    model: BiasedTagger, weights: Tree, features: jax.Array, is_word: jax.Array
) -> jax.Array:
    """`o` [T, B, G], summed over the leading member axis of `weights`."""

    def probabilities(member: Tree) -> jax.Array:
        return jax.nn.softmax(run_network(model, member, features, is_word).tags)

    with jax.default_matmul_precision(model.config.precision):
        return member_axis.over_members(probabilities, weights).sum(axis=0)


class Tagger:
    """Tags sentences with a trained ensemble.

    >>> tagger = Tagger.load("runs/tagger/model")
    >>> tagger.tag("El perro duerme.")
    [('El', 'DET'), ('perro', 'NOUN'), ('duerme', 'VERB'), ('.', 'PUNCT')]
    """

    def __init__(self, saved: SavedModel, weights: Tree) -> None:
        self.saved, self.weights = saved, weights
        self.tags = sorted(set(saved.output_tags))
        # [G, tags]: averages over the members, and adds up the tags that are given as one.
        merges = np.equal.outer(np.array(saved.output_tags), np.array(self.tags))
        self._to_output = merges.astype(np.float32) / saved.config.ensemble_size
        self._model = build_model(saved)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.saved, self.weights)

    @classmethod
    def load(cls, model_dir: PathLike) -> Self:
        folder = local_path(model_dir)
        return cls.restore(folder, SavedModel.read(folder))

    @classmethod
    def restore(cls, folder: Path, saved: SavedModel) -> Self:
        """As `load`, for a caller that has read the saved already."""
        initialize = functools.partial(initial_weights, build_model(saved))
        return cls(saved, load_weights(folder, initialize, saved.config))

    def tag(self, sentence: str | Sequence[str]) -> list[tuple[str, str]]:
        """(word, tag) pairs for one sentence, given as raw text or as a list of words."""
        words = self._words(sentence)
        return list(zip(words, self.tag_batch([words])[0], strict=True))

    def tag_batch(self, sentences: Iterable[str | Sequence[str]]) -> list[list[str]]:
        """The tags of each sentence's words."""
        return list(self.stream(sentences))

    def stream(self, sentences: Iterable[str | Sequence[str]]) -> Iterator[list[str]]:
        """As `tag_batch`, for any number of sentences, in bounded memory."""
        tags = np.array(self.tags, object)
        for run, probabilities in self._runs(sentences):
            best = iter(tags[probabilities.argmax(axis=1)].tolist())
            yield from (list(itertools.islice(best, len(words))) for words in run)

    def probabilities(self, sentences: Iterable[str | Sequence[str]]) -> list[np.ndarray]:
        """For each sentence, [words, tags] in the order of `tags`: the members' mean."""
        parts = []
        for run, probabilities in self._runs(sentences):
            # The network reads a word of an unknown script by its place alone, and stays confident.
            is_foreign = functools.cache(self._is_foreign)
            foreign = np.fromiter((is_foreign(word) for words in run for word in words), bool)
            probabilities[foreign] += _FLATTENING * (1 / len(self.tags) - probabilities[foreign])
            parts += np.split(probabilities, np.cumsum(list(map(len, run[:-1])), dtype=int))
        return parts

    def score(self, gold: Corpus) -> Evaluation:
        """Scores the tags for `gold`'s words. Its own tags must be of the kind in `tags`."""
        return score(gold, self.tag_batch(gold.words))

    def bias_matrix(self) -> BiasMatrix:
        if not self.saved.projected_tags:
            needs = f"{option('projected', python='projection')} and {option('method', 'debias')}"
            raise UserError(f"This model has no A: it takes {needs}.")
        values = self.weights["bias"].mean(axis=0)
        return BiasMatrix(self.saved.tags, self.saved.projected_tags, values)

    @functools.cached_property
    def _replicas(self) -> list[list[tuple[member_axis.Group, Tree]]]:
        """Made on first use: an error while a pool's worker unpickles would hang the pool."""
        return member_axis.replicas(self.weights)

    @functools.cached_property
    def _scripts(self) -> set[str]:
        return scripts_of("".join(self.saved.features.known[0]))

    def _is_foreign(self, word: str) -> bool:
        scripts = scripts_of(filter(str.isalpha, word))
        return bool(scripts) and scripts.isdisjoint(self._scripts)

    def _words(self, sentence: object) -> Sequence[str]:
        """A missing sentence, such as None or NaN, has no words."""
        if isinstance(sentence, str) or is_missing(sentence):
            return self.saved.tokenizer.tokenize(as_text(sentence, "a sentence"))
        if isinstance(sentence, Set):
            raise UserError(f"Expected a list of words, not {describe(sentence)}.")
        words = sentence if isinstance(sentence, list) else list(items_of(sentence, "words"))
        if set(map(type, words)) <= {str}:
            return words
        if odd := [word for word in words if not isinstance(word, str)]:
            raise UserError(
                f"Expected strings for words, not {describe(odd[0])}, in {repr(words)[:80]}."
            )
        return list(map(str, words))

    def _runs(
        self, sentences: Iterable[str | Sequence[str]]
    ) -> Iterator[tuple[Sentences, np.ndarray]]:
        """Some sentences at a time, with their words' probabilities [words, tags]."""
        if isinstance(sentences, str):
            raise UserError("Expected a list of sentences. For a single one, use Tagger.tag.")
        remaining = map(self._words, items_of(sentences, "sentences"))
        while run := list(itertools.islice(remaining, _SENTENCES_PER_RUN)):
            yield run, self._word_probabilities(run)

    def _word_probabilities(self, sentences: Sentences) -> np.ndarray:
        devices.claim_process()
        word_ids = WordIds()
        stream = word_ids.extend(with_gaps(sentences))
        features = self.saved.features.encode(word_ids.words)
        result = np.zeros((len(stream), len(self.tags)), np.float32)

        def tag_rows(job: tuple[np.ndarray, Sequence[tuple[object, Tree]]]) -> None:
            places, replica = job
            ids = stream[places]
            inputs = features[ids], ids != GAP
            sums = [summed_probabilities(self._model, part, *inputs) for _, part in replica]
            result[places] = sum(jax.device_get(sums)) @ self._to_output

        positions = _CPU_POSITIONS if devices.on_cpu() else _ACCELERATOR_POSITIONS
        batches = pack([len(words) for words in sentences], positions)
        list(member_axis.parallel_map(tag_rows, zip(batches, itertools.cycle(self._replicas))))
        return result[stream != GAP]


def pack(lengths: Sequence[int], positions: int) -> Iterator[np.ndarray]:
    """Batches [T, B] of places in a stream of sentences, each followed by a gap.

    Rows hold whole sentences, and are filled up with the place of the stream's last gap.
    """
    if (longest := max(lengths)) > MAX_SENTENCE_LENGTH:
        raise UserError(
            f"A sentence has {longest:,} words, and the limit is {MAX_SENTENCE_LENGTH:,}. Split it."
        )
    spans: dict[int, list[list[int]]] = {}
    start = 0
    for length in lengths:
        width = max(_ROW_LENGTH, 1 << length.bit_length())
        rows, stop = spans.setdefault(width, []), start + length + 1
        if rows and rows[-1][1] == start and stop - rows[-1][0] <= width:
            rows[-1][1] = stop
        else:
            rows.append([start, stop])
        start = stop
    for width, rows in spans.items():
        size = max(1, positions // width) if len(rows) > 4 else 1
        starts, stops = np.array(rows + [[0, 0]] * (-len(rows) % size)).T
        places = starts + np.arange(width)[:, None]
        yield from np.hsplit(np.where(places < stops, places, start - 1), len(starts) // size)
