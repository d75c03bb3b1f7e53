"""The training loss, and the log-probabilities of given targets.

Axes: B batch, T target position.
"""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from med_jax.core.arrays.batching import PAD
from med_jax.core.arrays.operations import BANNED
from med_jax.core.runtime.member_axis import Tree
from med_jax.network.inputs import Batch
from med_jax.network.model import Med, sharpened


def batch_loss(model: Med, weights: Tree, batch: Batch, key: Array) -> Array:
    """Returns the cross-entropy, summed over symbols and averaged over the batch's examples.

    Label smoothing is spread only over the symbols that the decoder allows. `key` seeds dropout.
    """
    previous, wanted = batch.target[:, :-1], batch.target[:, 1:].T
    logits: Any = model.apply({"params": weights}, batch.inputs, previous, rngs={"dropout": key})
    labels = jax.nn.one_hot(wanted, model.sizes.target)
    if smoothing := model.config.label_smoothing:
        allowed = (logits > BANNED).astype(labels.dtype)
        labels += smoothing * (allowed / allowed.sum(axis=-1, keepdims=True) - labels)
    is_real = wanted != PAD
    total = jnp.where(is_real, -(labels * jax.nn.log_softmax(logits)).sum(axis=-1), 0).sum()
    return total / jnp.maximum(1, is_real[0].sum(dtype=total.dtype))


def log_probabilities(model: Med, weights: Tree, batch: Batch) -> Array:
    """Returns the log-probability [B] of each target, as a search would score it."""
    logits: Any = model.apply({"params": weights}, batch.inputs, batch.target[:, :-1])
    wanted = batch.target[:, 1:].T
    chosen = jnp.take_along_axis(sharpened(model.config, logits), wanted[..., None], axis=-1)
    return jnp.where(wanted == PAD, 0, chosen[..., 0]).sum(axis=0)
