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

from med_jax.config import Config
from med_jax.core.runtime.member_axis import Tree
from med_jax.network.base import Decoder
from med_jax.network.encoder import Encoder
from med_jax.network.inputs import Batch, Inputs, Sizes
from med_jax.network.search import Step

# Label smoothing costs every symbol some probability, which would count against long forms.
_SHARPNESS_PER_SMOOTHING = 5


class Med(nn.Module):
    """The encoder and a decoder. With `LetterDecoder`, the network of Kann & Schütze (2016)."""

    config: Config
    sizes: Sizes
    decoder_type: type[Decoder]

    def setup(self) -> None:
        self.encoder = Encoder(self.config, self.sizes)
        self.decoder = self.decoder_type(self.config, self.sizes)

    def __call__(self, inputs: Inputs, previous: Array) -> Array:
        """Logits [T, B, V] of the symbols after `previous` [B, T]."""
        return self.decoder(self.encoder(inputs), previous.T)

    def begin(self, inputs: Inputs) -> tuple[Tree, Tree]:
        return self.decoder.begin(self.encoder(inputs))

    def step(self, context: Tree, state: Tree, previous: Array) -> tuple[Tree, Array]:
        state, logits = self.decoder.step(context, state, previous)
        return state, sharpened(self.config, logits)


def initial_weights(model: Med, key: Array) -> Any:
    ids = jnp.ones((1, 1), jnp.int32)
    return model.init(key, model.decoder_type.sample_inputs(model.config, ids), ids)["params"]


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


def sharpened(config: Config, logits: Array) -> Array:
    return jax.nn.log_softmax(logits * (1 + _SHARPNESS_PER_SMOOTHING * config.label_smoothing))
