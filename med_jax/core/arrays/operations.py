"""Small building blocks of recurrent networks, written to be fast on a CPU."""

from typing import cast

import flax.linen as nn
import jax.numpy as jnp
from jax import Array

# A sigmoid gate with this input outputs exactly zero.
SHUT = -1e4
# A choice with this logit has zero probability after a softmax.
BANNED = -1e4


def sigmoid(x: Array) -> Array:
    """The logistic function, computed through tanh, which is faster than `jax.nn.sigmoid`."""
    return 0.5 * jnp.tanh(0.5 * x) + 0.5


def rows(table: Array, ids: Array) -> Array:
    """Returns `table[ids]` without a bounds check."""
    return table.at[ids].get(mode="promise_in_bounds")


def matrix_gradient(operands: Array, d_products: Array) -> Array:
    """Returns the gradient [I, O] of a matrix from its inputs and its outputs' gradient.

    `operands` is [T, B, I] and `d_products` is [T, B, O].
    """
    return operands.reshape(-1, operands.shape[-1]).T @ d_products.reshape(-1, d_products.shape[-1])


def dropout(
    module: nn.Module, features: Array, rate: float, shared_axes: tuple[int, ...] = ()
) -> Array:
    """Applies dropout if `apply` was given a "dropout" key. The mask is shared along some axes."""
    if not rate or not module.has_rng("dropout"):
        return features
    # Flax's own key would depend on the name of a submodule, and so differ from stored runs'.
    layer = nn.Dropout(rate, shared_axes, deterministic=False, parent=None)
    return cast(Array, layer.apply({}, features, rng=module.make_rng("dropout")))


def spread(features: Array, axis: int, count: int) -> Array:
    """Repeats `features` [..., E] `count` times along a new axis, by a lookup.

    Broadcasting would give the same values, but when the result is multiplied by another array, its
    gradient (a product summed over that axis) is 30 times slower on a CPU than a lookup's.
    """
    flat = features.reshape(-1, features.shape[-1])
    ids = jnp.arange(len(flat)).reshape(features.shape[:-1])
    return rows(flat, jnp.repeat(jnp.expand_dims(ids, axis), count, axis))
