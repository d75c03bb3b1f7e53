"""Small pieces of recurrent networks, written to be fast on a CPU."""

from typing import cast

import flax.linen as nn
import jax.numpy as jnp
from jax import Array

# A gate with this input is exactly zero.
SHUT = -1e4
# A choice with this logit has no probability.
BANNED = -1e4


def sigmoid(x: Array) -> Array:
    # Faster than the exponential and the division of jax.nn.sigmoid.
    return 0.5 * jnp.tanh(0.5 * x) + 0.5


def rows(table: Array, ids: Array) -> Array:
    return table.at[ids].get(mode="promise_in_bounds")


def matrix_gradient(operands: Array, d_products: Array) -> Array:
    """The gradient [I, O] of a matrix that multiplied [T, B, I], given the products' [T, B, O]."""
    return operands.reshape(-1, operands.shape[-1]).T @ d_products.reshape(-1, d_products.shape[-1])


def dropout(
    module: nn.Module, features: Array, rate: float, shared_axes: tuple[int, ...] = ()
) -> Array:
    """Does nothing unless `apply` was given a "dropout" key."""
    if not rate or not module.has_rng("dropout"):
        return features
    # Flax's own key would depend on the name of a submodule, and so differ from stored runs'.
    layer = nn.Dropout(rate, shared_axes, deterministic=False, parent=None)
    return cast(Array, layer.apply({}, features, rng=module.make_rng("dropout")))


def spread(features: Array, axis: int, count: int) -> Array:
    """[..., E] repeated along a new axis, to be multiplied by something of that shape.

    Broadcasting would do, but its gradient, a product summed over that axis, is 30 times slower on
    a CPU than the gradient of a lookup.
    """
    flat = features.reshape(-1, features.shape[-1])
    ids = jnp.arange(len(flat)).reshape(features.shape[:-1])
    return rows(flat, jnp.repeat(jnp.expand_dims(ids, axis), count, axis))
