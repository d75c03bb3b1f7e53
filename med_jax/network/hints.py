"""How the network draws on known relatives of a word.

A relative comes as the script that makes it from the source, so at each source letter the network
can see what the relative does there. How far to follow it is learned, from its tag and similarity.

Axes: B batch, S source position, T script position, K relative, J place in a relative's script,
E embedding, U subtag id.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from med_jax.core.arrays.batching import PAD
from med_jax.core.arrays.operations import rows, spread
from med_jax.network.base import Layer
from med_jax.network.inputs import COPY, DELETE, START, Hints

# No hint; a hint for this source letter; also after the same edit; after the same two edits.
AGREEMENTS = 4
# The last bound tells the word's own paradigm from any look-alike.
_SIMILARITY_BOUNDS = (0.5, 0.6, 0.7, 0.8, 0.9, 1.1)
_SUMMARY_SCALE = 0.3


class Cursor(NamedTuple):
    """Where a script stands before an edit."""

    place: Array  # in the source
    previous: Array
    before_previous: Array


class Advice(NamedTuple):
    scripts: Array  # [B, K, J]
    cursors: Cursor  # [B, K, J]
    trust: Array  # [B, K, E]: zero for a missing relative
    embeddings: Array  # [edits, E]


def moves(edits: Array) -> Array:
    return ((edits == COPY) | (edits == DELETE)).astype(jnp.int32)


def cursors_after(previous: Array, axis: int) -> Cursor:
    """The cursor after each of `previous`, which starts with `START`."""
    return Cursor(jnp.cumsum(moves(previous), axis), previous, _delayed(previous, axis))


def _delayed(edits: Array, axis: int) -> Array:
    first = jnp.full_like(jax.lax.slice_in_dim(edits, 0, 1, axis=axis), START)
    return jnp.concatenate([first, jax.lax.slice_in_dim(edits, 0, -1, axis=axis)], axis)


class HintReader(Layer):
    subtag_count: int
    edit_count: int

    @nn.compact
    def __call__(self, hints: Hints, tags: Array, tag: Array, width: int) -> tuple[Advice, Array]:
        """Advice for the decoder, and the relatives' edits at each source letter [S, B, E]."""
        size, batch_size = self.config.embedding_size, len(tags)
        own, wanted = self._indicators(hints.tags), self._indicators(tags)[:, None]
        traits = [
            own,
            own != wanted,
            (own == wanted).all(axis=-1, keepdims=True),
            jnp.float32(hints.similarities[..., None]) > jnp.array(_SIMILARITY_BOUNDS)[None, None],
        ]
        trust = self.dense(size, name="traits")(jnp.concatenate(traits, -1).astype(tag.dtype))
        trust += self.dense(size, bias=False, name="tag")(tag)[:, None]
        trust = jnp.where(hints.scripts[..., :1] == PAD, 0, jax.nn.relu(trust))

        cursors = cursors_after(_delayed(hints.scripts, 2), 2)
        cursors = cursors._replace(place=jnp.where(hints.scripts == PAD, -1, cursors.place))
        embeddings = self.embedding_table(self.edit_count)
        gates = self.dense(size, bias=False, name="summary")(trust)
        edits = rows(embeddings, hints.scripts) * spread(gates, 2, hints.scripts.shape[2])
        edits = edits.reshape(batch_size, -1, size)
        at_letter = cursors.place.reshape(batch_size, 1, -1) == jnp.arange(width)[None, :, None]
        summary = jnp.einsum("bsj,bje->sbe", at_letter.astype(edits.dtype), edits)
        return Advice(hints.scripts, cursors, trust, embeddings), _SUMMARY_SCALE * summary

    @nn.nowrap
    def _indicators(self, tags: Array) -> Array:
        """[..., U], from ids [..., G]."""
        ids = jnp.arange(1, self.subtag_count).reshape((1,) * tags.ndim + (-1,))
        return (tags[..., None] == ids).any(axis=-2)


def suggestions(advice: Advice, cursor: Cursor) -> tuple[Array, Array]:
    """Each relative's edit [T, B, K] at the cursors [T, B], and how well their pasts agree.

    Of a relative's edits at the same source letter, the first with the most similar past is taken.
    """
    same_place, same_one, same_two = (
        theirs[None] == ours[:, :, None, None]
        for theirs, ours in zip(advice.cursors, cursor, strict=True)
    )
    agreement = 1 + same_one.astype(jnp.int32) + (same_one & same_two).astype(jnp.int32)
    # One maximum over packed numbers is much faster than an argmax and two gathers.
    width, edit_count = advice.scripts.shape[-1], len(advice.embeddings)
    earliness = jnp.arange(width)[None, None, None, ::-1]
    packed = (agreement * width + earliness) * edit_count + advice.scripts[None]
    best = jnp.where(same_place, packed, 0).max(axis=-1)
    return best % edit_count, best // (width * edit_count)
