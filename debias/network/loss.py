"""The tagger's training loss.

The loss of Fang & Cohn (2016) is the mean cross-entropy of the tag probabilities `o` over gold
words, plus that of the biased probabilities `õ` over projected words. The default settings add two
terms that use the projected text but not its tags: a word that occurs in the gold text should get
one of the tags it has there, and each LSTM should predict the word that it reads next (Rei 2017).

Axes: T position, B row, F kind of feature, G gold tag, P projected tag.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

from debias.network.model import BiasedTagger, projected_logits, run_network
from med_jax.core.runtime.member_axis import Tree

_TINY = 1e-6


class GoldTargets(NamedTuple):
    """The targets for rows of gold text. Labels are one-hot, or all zeros for an untagged word."""

    labels: Array  # [T, B, G]
    weight: Array  # []: the weight of this loss term; that of projected text has weight 1

    def terms(self, model: BiasedTagger, weights: Tree, logits: Array) -> Iterator[Array]:
        """Yields the loss terms of these rows, given their `logits` [T, B, G]."""
        yield _mean_cross_entropy(logits, self.labels) * self.weight


class ProjectedTargets(NamedTuple):
    """The targets for rows of projected text. A label is a distribution times its weight."""

    labels: Array  # [T, B, P]
    allowed: Array  # [T, B, G]: 1 for each tag that the word has in gold
    trust: Array  # [T, B]: how sure it is that the word has no other tag

    def terms(self, model: BiasedTagger, weights: Tree, logits: Array) -> Iterator[Array]:
        """Yields the cross-entropy, and the penalty for tags that a word never has in gold text."""
        biased = projected_logits(weights, logits) if model.projected_tags else logits
        yield _mean_cross_entropy(biased, self.labels)
        if weight := model.config.lexicon_weight:
            within = (jax.nn.softmax(logits) * self.allowed).sum(axis=-1)
            yield -weight * jnp.mean(self.trust * jnp.log(within + _TINY))


Targets = GoldTargets | ProjectedTargets


class Batch(NamedTuple):
    """The rows of all streams of text side by side, and each stream's targets for its own rows."""

    features: Array  # [T, B, F]
    is_word: Array  # [T, B]
    classes: Array  # [T, B]
    targets: list[Targets]


def _mean_cross_entropy(logits: Array, labels: Array) -> Array:
    return optax.softmax_cross_entropy(logits, labels).sum() / jnp.maximum(labels.sum(), _TINY)


def batch_loss(model: BiasedTagger, weights: Tree, batch: Batch, key: Array) -> Array:
    """Returns one member's total loss on a batch. `key` drives dropout."""
    config = model.config
    logits = run_network(model, weights, batch.features, batch.is_word, key)
    ends = itertools.accumulate(targets.labels.shape[1] for targets in batch.targets[:-1])
    loss = jnp.float32(0)
    for targets, own in zip(batch.targets, jnp.split(logits.tags, list(ends), axis=1), strict=True):
        loss = sum(targets.terms(model, weights, own), loss)
    if logits.neighbours:
        after, before = logits.neighbours
        for guesses, classes in ((after[:-1], batch.classes[1:]), (before[1:], batch.classes[:-1])):
            wrong = optax.softmax_cross_entropy(guesses, jax.nn.one_hot(classes, guesses.shape[-1]))
            loss += config.neighbour_weight * wrong.mean()
    return loss
