"""Greedy search and beam search, which run inside `jit`.

They see the network only as a `Step` function, which maps a state and the previous symbols [B] to
the next state and the log-probabilities [B, V] of the next symbol.

Axes: K beam, B batch, L longest output, V output alphabet.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from med_jax.core.arrays.batching import PAD
from med_jax.core.runtime.member_axis import Tree
from med_jax.network.inputs import END, START

Step = Callable[[Tree, Array], tuple[Tree, Array]]


class Beams(NamedTuple):
    """Each word's hypotheses, best first. One that did not end within its limit scores −∞."""

    letters: Array  # [K, B, L]: letters, `END`, then `PAD`
    scores: Array  # [K, B]: log-probabilities


class _Loop(NamedTuple):
    """The state of the search between two steps."""

    position: Array  # []
    state: Tree  # [K, B, ...]
    previous: Array  # [K, B]
    letters: Array  # [K, B, L]
    scores: Array  # [K, B]
    ended: Array  # [K, B]


def search(step: Step, state: Tree, limits: Array, longest: int, beam_size: int) -> Beams:
    """Decodes until every hypothesis has ended. A beam size of 1 gives greedy search.

    Args:
        step: the decoder's step function.
        state: the decoder's initial state, a tree of arrays [B, ...].
        limits: the most symbols [B] that each word may have, `END` included; 0 for a padding row.
            Each word has its own, so that its answer does not depend on the rest of the batch.
        longest: the output length L, which must be at least the largest limit.
        beam_size: the number of hypotheses K to keep for each word.
    """
    shape = (beam_size, len(limits))
    # Only the first hypothesis starts active; otherwise the beam would fill with duplicates.
    active = (jnp.arange(beam_size) == 0)[:, None] & (limits > 0)[None]
    first = _Loop(
        position=jnp.int32(0),
        state=jax.tree.map(lambda x: jnp.broadcast_to(x, (beam_size, *x.shape)), state),
        previous=jnp.full(shape, START, jnp.int32),
        letters=jnp.full((*shape, longest), PAD, jnp.int32),
        scores=jnp.where(active, 0, -jnp.inf).astype(jnp.float32),
        ended=~active,
    )

    def advance(loop: _Loop) -> _Loop:
        state, log_probabilities = jax.vmap(step)(loop.state, loop.previous)
        choose = _choose_greedily if beam_size == 1 else _choose_in_beam
        loop = choose(loop._replace(state=state), _allowed(loop, log_probabilities))
        ended = loop.ended | (loop.previous == END)
        overran = ~ended & (loop.position + 1 >= limits)[None]
        scores = jnp.where(overran, -jnp.inf, loop.scores)
        ended |= scores == -jnp.inf
        letters = jax.lax.dynamic_update_index_in_dim(loop.letters, loop.previous, loop.position, 2)
        return _Loop(loop.position + 1, loop.state, loop.previous, letters, scores, ended)

    last = jax.lax.while_loop(lambda loop: ~loop.ended.all(), advance, first)
    if beam_size > 1:
        order = jnp.argsort(-last.scores, axis=0)
        return Beams(_reorder(last.letters, order), _reorder(last.scores, order))
    return Beams(last.letters, last.scores)


def _allowed(loop: _Loop, log_probabilities: Array) -> Array:
    """Masks the log-probabilities [K, B, V] of symbols that cannot come next.

    `PAD`, `START` and an empty output are forbidden. A hypothesis that has ended can only continue
    with `PAD`, which leaves its score unchanged.
    """
    symbols = jnp.arange(log_probabilities.shape[-1])[None, None]
    banned = (symbols == PAD) | (symbols == START) | ((symbols == END) & (loop.position == 0))
    return jnp.where(
        loop.ended[..., None],
        jnp.where(symbols == PAD, 0, -jnp.inf),
        jnp.where(banned, -jnp.inf, log_probabilities),
    )


def _choose_greedily(loop: _Loop, log_probabilities: Array) -> _Loop:
    """Extends each word's single hypothesis with its most probable symbol.

    A max and a min are several times faster on a CPU than argmax, which reduces over pairs.
    """
    best, count = log_probabilities.max(axis=-1), log_probabilities.shape[-1]
    symbols = jnp.where(log_probabilities == best[..., None], jnp.arange(count)[None, None], count)
    return loop._replace(previous=symbols.min(axis=-1) % count, scores=loop.scores + best)


def _choose_in_beam(loop: _Loop, log_probabilities: Array) -> _Loop:
    """Keeps the K best one-symbol extensions of each word's hypotheses."""
    beam_size, batch_size, alphabet_size = log_probabilities.shape
    totals = (loop.scores[..., None] + log_probabilities).swapaxes(0, 1).reshape(batch_size, -1)
    scores, best = jax.lax.top_k(totals, beam_size)
    parents, letters = jnp.divmod(best.T, alphabet_size)
    return loop._replace(
        state=jax.tree.map(lambda x: _reorder(x, parents), loop.state),
        previous=letters,
        letters=_reorder(loop.letters, parents),
        scores=scores.T,
        ended=_reorder(loop.ended, parents),
    )


def _reorder(values: Array, order: Array) -> Array:
    """Rearranges each word's beam: `values` is [K, B, ...] and `order` is [K, B]."""
    return values[order, jnp.arange(order.shape[1])[None]]
