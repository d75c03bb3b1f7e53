"""One member of MED: a bidirectional GRU, and a GRU with attention and maxout that decodes it.

Axes: B batch, T target position, V output symbols.
"""

import functools
from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from med_jax.coding import Batch, Hints, Inputs
from med_jax.config import Config
from med_jax.core.batching import PAD
from med_jax.core.ensemble import Tree
from med_jax.core.layers import BANNED
from med_jax.description import Description
from med_jax.edit_decoder import EditDecoder
from med_jax.encoder import Encoder, Sizes
from med_jax.letter_decoder import LetterDecoder
from med_jax.search import Step

# Label smoothing costs every symbol some probability, which would count against long forms.
_SHARPNESS_PER_SMOOTHING = 5


class Med(nn.Module):
    """With `output_symbols="letters"`, the network of Kann & Schütze (2016)."""

    config: Config
    sizes: Sizes

    def setup(self) -> None:
        self.encoder = Encoder(self.config, self.sizes)
        self.decoder = (
            EditDecoder(self.config, self.sizes)
            if self.config.output_symbols == "edits"
            else LetterDecoder(self.config, self.sizes.target)
        )

    def __call__(self, inputs: Inputs, previous: Array) -> Array:
        """Logits [T, B, V] of the symbols after `previous` [B, T]."""
        return self.decoder(self.encoder(inputs), previous.T)

    def begin(self, inputs: Inputs) -> tuple[Tree, Tree]:
        return self.decoder.begin(self.encoder(inputs))

    def step(self, context: Tree, state: Tree, previous: Array) -> tuple[Tree, Array]:
        state, logits = self.decoder.step(context, state, previous)
        return state, _sharpened(self.config, logits)


def build_model(description: Description) -> Med:
    symbols, alphabet = description.symbols, description.alphabet
    if not alphabet:
        return Med(description.config, Sizes(symbols.source_count, symbols.target_count))
    subtags = description.tag_table.id_count
    sizes = Sizes(alphabet.source_count, alphabet.edit_count, subtags, alphabet.kind_of_id)
    return Med(description.config, sizes)


def initial_weights(model: Med, key: Array) -> Any:
    ids = jnp.ones((1, 1), jnp.int32)
    inputs = Inputs(ids)
    if model.config.output_symbols == "edits":
        hints = Hints(ids[None], ids[None], ids) if model.config.relatives else None
        inputs = Inputs(ids, ids, ids, hints)
    return model.init(key, inputs, ids)["params"]


def batch_loss(model: Med, weights: Tree, batch: Batch, key: Array) -> Array:
    """Cross-entropy, summed over symbols and averaged over the batch's examples."""
    logits: Any = model.apply(
        {"params": weights}, batch.inputs, batch.target[:, :-1], rngs={"dropout": key}
    )
    wanted = batch.target[:, 1:].T
    labels = jax.nn.one_hot(wanted, model.sizes.target)
    if smoothing := model.config.label_smoothing:
        allowed = (logits > BANNED).astype(labels.dtype)
        labels += smoothing * (allowed / allowed.sum(axis=-1, keepdims=True) - labels)
    is_real = wanted != PAD
    total = jnp.where(is_real, -(labels * jax.nn.log_softmax(logits)).sum(axis=-1), 0).sum()
    return total / jnp.maximum(1, is_real[0].sum(dtype=total.dtype))


def log_probabilities(model: Med, weights: Tree, batch: Batch) -> Array:
    """[B]: of each target, as a search would score it."""
    logits: Any = model.apply({"params": weights}, batch.inputs, batch.target[:, :-1])
    wanted = batch.target[:, 1:].T
    chosen = jnp.take_along_axis(_sharpened(model.config, logits), wanted[..., None], axis=-1)
    return jnp.where(wanted == PAD, 0, chosen[..., 0]).sum(axis=0)


def start_decoding(model: Med, weights: Tree, inputs: Inputs) -> tuple[Step, Tree]:
    """Encodes the inputs; returns the decoder's step function and its first state."""
    apply: Callable[..., Any] = model.apply
    variables = {"params": weights}
    context, state = apply(variables, inputs, method=Med.begin)
    return lambda *at_step: apply(variables, context, *at_step, method=Med.step), state


def attention_weights(model: Med, weights: Tree, batch: Batch) -> Array:
    """[T, B, positions]: what the decoder attends to as it writes each target."""
    apply: Callable[..., Any] = functools.partial(model.apply, {"params": weights})
    context, first = apply(batch.inputs, method=Med.begin)

    def step(state: Tree, previous: Array) -> tuple[Tree, Array]:
        (state, _), seen = apply(context, state, previous, method=Med.step, mutable="intermediates")
        return state, seen["intermediates"]["decoder"]["attention"][0]

    return jax.lax.scan(step, first, batch.target[:, :-1].T)[1]


def _sharpened(config: Config, logits: Array) -> Array:
    return jax.nn.log_softmax(logits * (1 + _SHARPNESS_PER_SMOOTHING * config.label_smoothing))
