"""What the tagger is trained to do.

The loss of Fang & Cohn (2016) is the mean cross-entropy of `o` over gold words plus that of `õ`
over projected words. The default recipe adds two terms that use the projected text but not its
tags: a word that gold has should keep to its gold tags, and each LSTM should foresee the word that
it reads next (Rei 2017).

Axes: T position, B row, F kind of feature, G gold tag, P projected tag.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

from debias.model import BiasedTagger, projected_logits, run_network
from med_jax.core.ensemble import Tree

_TINY = 1e-6


class Batch(NamedTuple):
    """Rows of gold text, then rows of projected text. Either kind may be absent.

    A label is a distribution scaled by its weight, so a word without one has zeros.
    """

    features: Array  # [T, B, F]
    is_word: Array  # [T, B]
    classes: Array  # [T, B]
    gold: Array  # [T, gold rows, G]
    gold_weight: Array  # []: of the gold term, where the projected term has 1
    projected: Array  # [T, projected rows, P]
    allowed: Array  # [T, projected rows, G]: 1 for each tag that the word has in gold
    trust: Array  # [T, projected rows]: how sure it is that the word has no other tag


def _mean_cross_entropy(logits: Array, labels: Array) -> Array:
    return optax.softmax_cross_entropy(logits, labels).sum() / jnp.maximum(labels.sum(), _TINY)


def batch_loss(model: BiasedTagger, weights: Tree, batch: Batch, key: Array) -> Array:
    config = model.config
    logits = run_network(model, weights, batch.features, batch.is_word, key)
    on_gold, on_projected = jnp.split(logits.tags, [batch.gold.shape[1]], axis=1)
    loss = _mean_cross_entropy(on_gold, batch.gold) * batch.gold_weight
    if on_projected.size:
        biased = projected_logits(weights, on_projected) if model.projected_tags else on_projected
        loss += _mean_cross_entropy(biased, batch.projected)
    if on_projected.size and config.lexicon_weight:
        within = (jax.nn.softmax(on_projected) * batch.allowed).sum(axis=-1)
        loss -= config.lexicon_weight * jnp.mean(batch.trust * jnp.log(within + _TINY))
    if logits.neighbours:
        after, before = logits.neighbours
        for guesses, classes in ((after[:-1], batch.classes[1:]), (before[1:], batch.classes[:-1])):
            wrong = optax.softmax_cross_entropy(guesses, jax.nn.one_hot(classes, guesses.shape[-1]))
            loss += config.neighbour_weight * wrong.mean()
    return loss
