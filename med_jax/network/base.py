"""Base classes of the network's layers and decoders."""

from typing import Any

import flax.linen as nn
import jax.numpy as jnp
from jax import Array
from jax.nn.initializers import Initializer

from med_jax.config import Config
from med_jax.core.arrays.operations import dropout
from med_jax.network.gru import Gates
from med_jax.network.inputs import Inputs, Sizes

_NARROW_DROPOUT = 0.6


def _identity(key: Array, shape: Any, dtype: Any = jnp.float32, *_: Any) -> Array:
    """Initialises a matrix to the identity, cut or padded with zeros if it is not square."""
    return jnp.eye(shape[0], shape[1], dtype=dtype)


class Layer(nn.Module):
    """A Flax module with helpers that create weights and apply dropout as `config` specifies."""

    config: Config

    @nn.nowrap
    def initializer(self, otherwise: Initializer | None = None) -> Any:
        """Returns the identity initialiser if configured, else `otherwise` or Glorot's."""
        if self.config.initialization == "identity":
            return _identity
        return otherwise or nn.initializers.glorot_uniform()

    @nn.nowrap
    def dense(self, size: int, *, bias: bool = True, name: str | None = None) -> nn.Dense:
        return nn.Dense(size, use_bias=bias, kernel_init=self.initializer(), name=name)

    @nn.nowrap
    def embedding_table(self, count: int, name: str = "embeddings", scale: float = 0.5) -> Array:
        shape = (count, self.config.embedding_size)
        return self.param(name, self.initializer(nn.initializers.normal(scale)), shape)

    @nn.nowrap
    def gate_matrices(self, name: str, initializer: Initializer, inputs: int) -> Gates:
        """Creates a weight matrix [inputs, hidden size] for each gate of a GRU."""
        shape = (inputs, self.config.hidden_size)
        return Gates(*(self.param(f"{name}_{gate}", initializer, shape) for gate in Gates._fields))

    def drop(
        self, features: Array, shared_axes: tuple[int, ...] = (), *, narrow: bool = False
    ) -> Array:
        """Applies dropout, at a lower rate on `narrow` layers (the embeddings and the maxout)."""
        rate = (self.config.dropout or 0) * (_NARROW_DROPOUT if narrow else 1)
        return dropout(self, features, rate, shared_axes)


class Decoder(Layer):
    """The interface of a decoder, which predicts output symbols from the encoder's output.

    Training calls it on whole targets. A search calls `begin` once, and then `step` repeatedly.

    Axes: T target position, B batch, V output symbols.
    """

    sizes: Sizes

    @staticmethod
    def sample_inputs(config: Config, ids: Array) -> Inputs:
        """Builds dummy inputs from `ids` [1, 1], with every field needed to create the weights."""
        return Inputs(ids)

    def __call__(self, encoding: Any, previous: Array) -> Array:
        """Returns the logits [T, B, V] of the symbol that follows each of `previous` [T, B]."""
        raise NotImplementedError

    def begin(self, encoding: Any) -> tuple[Any, Any]:
        """Returns the context, which is the same at every step, and the initial state."""
        raise NotImplementedError

    def step(self, context: Any, state: Any, previous: Array) -> tuple[Any, Array]:
        """Returns the next state, and the logits [B, V] of the symbol after `previous` [B]."""
        raise NotImplementedError
