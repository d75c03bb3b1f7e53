"""The GRU of Cho et al. (2014), as Bahdanau et al. (2014) use it, with a hand-written gradient.

    z = σ(Wz x + Uz h)    r = σ(Wr x + Ur h)    h' = (1 − z)·h + z·tanh(W x + U (r·h))

The reset gate acts before the recurrent matrix; `flax.linen.GRUCell` applies it after.

Only the recurrence is inside the scans. Callers pass the input terms `W x` ready-made, and the
gradient of each `U` is one large product after the backward scan, not a small one in each step.

Axes: T time, B batch, H hidden.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from med_jax.core.arrays.operations import matrix_gradient, sigmoid


class Gates(NamedTuple):
    """One array for each of the GRU's gates.

    XLA vectorises separate arrays better than slices of a concatenated one.
    """

    update: Array
    reset: Array
    candidate: Array


class Trace(NamedTuple):
    """The intermediate values of one step, which the gradient needs."""

    state: Array  # [B, H], before the step
    gates: Gates  # [B, H], after their nonlinearities


def gru_step(recurrent: Gates, state: Array, inputs: Gates) -> tuple[Array, Trace]:
    """Runs one GRU step. Returns the next state [B, H] and the step's trace.

    `recurrent` holds the matrices U [H, H], and `inputs` holds the terms W x [B, H].
    """
    update = sigmoid(inputs.update + state @ recurrent.update)
    reset = sigmoid(inputs.reset + state @ recurrent.reset)
    candidate = jnp.tanh(inputs.candidate + (reset * state) @ recurrent.candidate)
    return state + update * (candidate - state), Trace(state, Gates(update, reset, candidate))


def gru_step_backward(transposed: Gates, trace: Trace, d_next: Array) -> tuple[Array, Gates]:
    """Returns the gradients of a step's state and input terms, given that of the next state.

    `transposed` holds the transposes of the recurrent matrices.
    """
    state, (update, reset, candidate) = trace
    d_candidate = d_next * update * (1 - candidate * candidate)
    d_update = d_next * (candidate - state) * update * (1 - update)
    d_reset_state = d_candidate @ transposed.candidate
    d_reset = d_reset_state * state * reset * (1 - reset)
    d_state = (
        d_next * (1 - update)
        + d_reset_state * reset
        + d_update @ transposed.update
        + d_reset @ transposed.reset
    )
    return d_state, Gates(d_update, d_reset, d_candidate)


def recurrent_gradient(traces: Trace, d_inputs: Gates) -> Gates:
    """Returns the gradients [H, H] of the recurrent matrices, summed over all steps."""
    operands = (traces.state, traces.state, traces.gates.reset * traces.state)
    return Gates(*map(matrix_gradient, operands, d_inputs))


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def gru_sequence(recurrent: Gates, inputs: Gates, reverse: bool) -> Array:
    """Runs a GRU from a zero state over input terms [T, B, H], and returns the states [T, B, H]."""
    return _forward(recurrent, inputs, reverse)[0]


def _forward(recurrent: Gates, inputs: Gates, reverse: bool) -> tuple[Array, tuple[Gates, Trace]]:
    def step(state: Array, step_inputs: Gates) -> tuple[Array, tuple]:
        state, trace = gru_step(recurrent, state, step_inputs)
        return state, (state, trace)

    start = jnp.zeros_like(inputs.update[0])
    _, (states, traces) = jax.lax.scan(step, start, inputs, reverse=reverse)
    return states, (recurrent, traces)


def _backward(reverse: bool, saved: tuple[Gates, Trace], d_states: Array) -> tuple[Gates, Gates]:
    recurrent, traces = saved
    transposed = jax.tree.map(jnp.transpose, recurrent)

    def step(d_later: Array, at_step: tuple[Trace, Array]) -> tuple[Array, Gates]:
        trace, d_state = at_step
        return gru_step_backward(transposed, trace, d_later + d_state)

    start = jnp.zeros_like(d_states[0])
    _, d_inputs = jax.lax.scan(step, start, (traces, d_states), reverse=not reverse)
    return recurrent_gradient(traces, d_inputs), d_inputs


gru_sequence.defvjp(_forward, _backward)
