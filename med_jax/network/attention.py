"""The letter decoder's recurrence: a GRU fed by additive attention, with a hand-written gradient.

    e_ij = vᵀ tanh(Wa s_{i−1} + Ua h_j)    α_i = softmax(e_i)    c_i = Σ_j α_ij h_j
    s_i = GRU(s_{i−1}, [previous embedding, c_i])

Axes: T target position, S source position, B batch, H hidden, C context (2H).
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from med_jax.core.arrays.operations import matrix_gradient
from med_jax.network import gru
from med_jax.network.gru import Gates

_MASKED = -1e9


class Memory(NamedTuple):
    """The encoded source that the decoder attends to."""

    annotations: Array  # [B, S, C]: h_j
    keys: Array  # [B, S, H]: Ua h_j
    is_real: Array  # [B, S]: false on padding


class Recurrence(NamedTuple):
    """The weights that are used inside the decoder's loop."""

    query: Array  # [H, H]: Wa
    energy: Array  # [H]: v
    context: Gates  # [C, H]
    recurrent: Gates  # [H, H]


class Trace(NamedTuple):
    """The intermediate values of one step, which the output layer and the gradient need."""

    cell: gru.Trace
    query: Array  # [B, H]
    attention: Array  # [B, S]
    context: Array  # [B, C]


def _activations(memory: Memory, query: Array) -> Array:
    return jnp.tanh(memory.keys + query[:, None, :])


def attend_step(
    weights: Recurrence, memory: Memory, state: Array, inputs: Gates
) -> tuple[Array, Trace]:
    """Attends to the source and runs one GRU step. Returns the next state [B, H] and a trace.

    `inputs` [B, H] are the previous letter's contributions to the gates.
    """
    query = state @ weights.query
    energies = jnp.einsum("bsh,h->bs", _activations(memory, query), weights.energy)
    attention = jax.nn.softmax(jnp.where(memory.is_real, energies, _MASKED))
    context = jnp.einsum("bs,bsc->bc", attention, memory.annotations)
    inputs = jax.tree.map(lambda term, matrix: term + context @ matrix, inputs, weights.context)
    state, cell = gru.gru_step(weights.recurrent, state, inputs)
    return state, Trace(cell, query, attention, context)


@jax.custom_vjp
def attend_sequence(
    weights: Recurrence, memory: Memory, start: Array, inputs: Gates
) -> tuple[Array, Array]:
    """Runs `attend_step` over the input terms [T, B, H] of a known target.

    Returns the state before each step [T, B, H] and the context of each step [T, B, C].
    """
    return _forward(weights, memory, start, inputs)[0]


_Saved = tuple[Recurrence, Memory, Trace]


def _forward(
    weights: Recurrence, memory: Memory, start: Array, inputs: Gates
) -> tuple[tuple[Array, Array], _Saved]:
    _, traces = jax.lax.scan(functools.partial(attend_step, weights, memory), start, inputs)
    return (traces.cell.state, traces.context), (weights, memory, traces)


def _backward(saved: _Saved, d_outputs: tuple[Array, Array]) -> tuple:
    """Backpropagates through time. A name `d_x` is the gradient of the loss with respect to x.

    The attention's activations are recomputed, which is cheaper than storing [T, B, S, H].
    """
    weights, memory, traces = saved
    transposed = jax.tree.map(jnp.transpose, weights)

    def step(carried: tuple, at_step: tuple) -> tuple[tuple, tuple]:
        d_next, key_slopes, d_energy = carried
        trace, (d_state_out, d_context) = at_step
        d_state, d_inputs = gru.gru_step_backward(transposed.recurrent, trace.cell, d_next)
        d_context += sum(map(jnp.matmul, d_inputs, transposed.context))
        d_attention = jnp.einsum("bc,bsc->bs", d_context, memory.annotations)
        expected = jnp.sum(trace.attention * d_attention, axis=1, keepdims=True)
        d_energies = trace.attention * (d_attention - expected)
        activations = _activations(memory, trace.query)
        slopes = 1 - activations * activations
        d_query = jnp.einsum("bs,bsh->bh", d_energies, slopes) * weights.energy[None]
        d_state = d_state + d_state_out + d_query @ transposed.query
        key_slopes += d_energies[:, :, None] * slopes
        d_energy += d_energies.reshape(-1) @ activations.reshape(d_energies.size, -1)
        return (d_state, key_slopes, d_energy), (d_inputs, d_query, d_context)

    zeros = tuple(map(jnp.zeros_like, (traces.query[0], memory.keys, weights.energy)))
    (d_start, key_slopes, d_energy), (d_inputs, d_queries, d_contexts) = jax.lax.scan(
        step, zeros, (traces, d_outputs), reverse=True
    )
    d_weights = Recurrence(
        query=matrix_gradient(traces.cell.state, d_queries),
        energy=d_energy,
        context=Gates(*(matrix_gradient(traces.context, d_input) for d_input in d_inputs)),
        recurrent=gru.recurrent_gradient(traces.cell, d_inputs),
    )
    d_memory = Memory(
        annotations=jnp.einsum("tbs,tbc->bsc", traces.attention, d_contexts),
        keys=key_slopes * weights.energy[None, None],
        is_real=None,  # type: ignore[arg-type]
    )
    return d_weights, d_memory, d_start, d_inputs


attend_sequence.defvjp(_forward, _backward)
