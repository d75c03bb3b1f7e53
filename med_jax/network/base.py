"""The base of the network's parts: it makes their weights, and drops out, as the recipe says."""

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
    return jnp.eye(shape[0], shape[1], dtype=dtype)


class Layer(nn.Module):
    config: Config

    @nn.nowrap
    def initializer(self, otherwise: Initializer | None = None) -> Any:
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
        shape = (inputs, self.config.hidden_size)
        return Gates(*(self.param(f"{name}_{gate}", initializer, shape) for gate in Gates._fields))

    def drop(
        self, features: Array, shared_axes: tuple[int, ...] = (), *, narrow: bool = False
    ) -> Array:
        """Dropout; less of it on `narrow` layers, the embeddings and the maxout."""
        rate = (self.config.dropout or 0) * (_NARROW_DROPOUT if narrow else 1)
        return dropout(self, features, rate, shared_axes)


class Decoder(Layer):
    """Writes symbols from the encoder's output: all at once in training, or step by step."""

    sizes: Sizes

    @staticmethod
    def sample_inputs(config: Config, ids: Array) -> Inputs:
        """Inputs with every field that this decoder needs, made of `ids` [1, 1]."""
        return Inputs(ids)

    def __call__(self, encoding: Any, previous: Array) -> Array:
        """Logits [T, B, V] of the symbols after `previous` [T, B]."""
        raise NotImplementedError

    def begin(self, encoding: Any) -> tuple[Any, Any]:
        """What all steps share, and the first state."""
        raise NotImplementedError

    def step(self, context: Any, state: Any, previous: Array) -> tuple[Any, Array]:
        """The next state, and the logits [B, V] of the symbols after `previous` [B]."""
        raise NotImplementedError
