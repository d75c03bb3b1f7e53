"""An LSTM over time, with a hand-written gradient.

    i, f, o = σ(W x + U h)    g = tanh(W x + U h)    c' = f·c + i·g    h' = o·tanh(c')

Callers pass the input terms `W x` ready-made, and the gradient of each `U` is one large product
after the backward scan.

Axes: T time, B batch, H hidden.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from med_jax.core.arrays.operations import matrix_gradient, sigmoid


class Gates(NamedTuple):
    """An array for each of the LSTM's three gates, and one for its candidate cell value."""

    input: Array
    forget: Array
    output: Array
    candidate: Array


class _Trace(NamedTuple):
    """What the backward pass needs from one step of the forward pass."""

    state: Array  # [B, H], before the step
    cell: Array  # [B, H], before the step
    gates: Gates  # [B, H], after their nonlinearities


@functools.partial(jax.custom_vjp, nondiff_argnums=(2,))
def lstm_sequence(recurrent: Gates, inputs: Gates, reverse: bool) -> Array:
    """Runs an LSTM from a zero state, and returns its state [T, B, H] after each step.

    Args:
        recurrent: the matrices `U` [H, H].
        inputs: the input terms `W x` [T, B, H].
        reverse: whether to run from the last step to the first.
    """
    return _forward(recurrent, inputs, reverse)[0]


def _next_cell(cell: Array, gates: Gates) -> Array:
    return gates.forget * cell + gates.input * gates.candidate


def _forward(recurrent: Gates, inputs: Gates, reverse: bool) -> tuple[Array, tuple[Gates, _Trace]]:
    def step(carried: tuple[Array, Array], terms: Gates) -> tuple[tuple[Array, Array], tuple]:
        state, cell = carried
        *sums, candidate = (term + state @ u for term, u in zip(terms, recurrent, strict=True))
        gates = Gates._make([*map(sigmoid, sums), jnp.tanh(candidate)])
        next_cell = _next_cell(cell, gates)
        next_state = gates.output * jnp.tanh(next_cell)
        return (next_state, next_cell), (next_state, _Trace(state, cell, gates))

    zeros = jnp.zeros_like(inputs.input[0])
    _, (states, traces) = jax.lax.scan(step, (zeros, zeros), inputs, reverse=reverse)
    return states, (recurrent, traces)


def _backward(reverse: bool, saved: tuple[Gates, _Trace], d_states: Array) -> tuple[Gates, Gates]:
    recurrent, traces = saved
    transposed = [matrix.T for matrix in recurrent]

    def step(later: tuple[Array, Array], at_step: tuple[_Trace, Array]) -> tuple[tuple, Gates]:
        (_, cell, gates), d_output = at_step
        d_state = later[0] + d_output
        squashed = jnp.tanh(_next_cell(cell, gates))
        d_cell = later[1] + d_state * gates.output * (1 - squashed * squashed)
        d_terms = Gates(
            input=d_cell * gates.candidate * gates.input * (1 - gates.input),
            forget=d_cell * cell * gates.forget * (1 - gates.forget),
            output=d_state * squashed * gates.output * (1 - gates.output),
            candidate=d_cell * gates.input * (1 - gates.candidate * gates.candidate),
        )
        return (sum(map(jnp.matmul, d_terms, transposed)), d_cell * gates.forget), d_terms

    zeros = jnp.zeros_like(d_states[0])
    _, d_inputs = jax.lax.scan(step, (zeros, zeros), (traces, d_states), reverse=not reverse)
    return Gates(*(matrix_gradient(traces.state, d_term) for d_term in d_inputs)), d_inputs


lstm_sequence.defvjp(_forward, _backward)
