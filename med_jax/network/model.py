"""One member of the ensemble: an encoder and a decoder, with functions that create and run it.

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

_SHARPNESS_PER_SMOOTHING = 5


class Med(nn.Module):
    """An encoder-decoder. With `LetterDecoder`, it is the network of Kann & Schütze (2016)."""

    config: Config
    sizes: Sizes
    decoder_type: type[Decoder]

    def setup(self) -> None:
        self.encoder = Encoder(self.config, self.sizes)
        self.decoder = self.decoder_type(self.config, self.sizes)

    def __call__(self, inputs: Inputs, previous: Array) -> Array:
        """Returns the logits [T, B, V] of the symbol that follows each of `previous` [B, T]."""
        return self.decoder(self.encoder(inputs), previous.T)

    def begin(self, inputs: Inputs) -> tuple[Tree, Tree]:
        """Encodes the inputs, and returns the decoder's context and initial state."""
        return self.decoder.begin(self.encoder(inputs))

    def step(self, context: Tree, state: Tree, previous: Array) -> tuple[Tree, Array]:
        """Returns the next state, and the log-probabilities [B, V] of the next symbol."""
        state, logits = self.decoder.step(context, state, previous)
        return state, sharpened(self.config, logits)


def initial_weights(model: Med, key: Array) -> Any:
    ids = jnp.ones((1, 1), jnp.int32)
    return model.init(key, model.decoder_type.sample_inputs(model.config, ids), ids)["params"]


def start_decoding(model: Med, weights: Tree, inputs: Inputs) -> tuple[Step, Tree]:
    """Encodes the inputs, and returns the decoder's step function and initial state."""
    apply: Callable[..., Any] = functools.partial(model.apply, {"params": weights})
    context, state = apply(inputs, method=Med.begin)
    return functools.partial(apply, context, method=Med.step), state


def attention_weights(model: Med, weights: Tree, batch: Batch) -> Array:
    """Returns the decoder's attention weights [T, B, positions] as it writes each target."""
    apply: Callable[..., Any] = functools.partial(model.apply, {"params": weights})
    context, first = apply(batch.inputs, method=Med.begin)

    def step(state: Tree, previous: Array) -> tuple[Tree, Array]:
        (state, _), seen = apply(context, state, previous, method=Med.step, mutable="intermediates")
        return state, seen["intermediates"]["decoder"]["attention"][0]

    return jax.lax.scan(step, first, batch.target[:, :-1].T)[1]


def sharpened(config: Config, logits: Array) -> Array:
    """Turns logits into log-probabilities, at a lower temperature the more labels were smoothed.

    Label smoothing lowers the probability of every correct symbol, which would penalise long forms.
    """
    return jax.nn.log_softmax(logits * (1 + _SHARPNESS_PER_SMOOTHING * config.label_smoothing))
