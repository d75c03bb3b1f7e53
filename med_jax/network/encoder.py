"""The bidirectional GRU that reads the source.

Axes: B batch, S source position, G subtag, H hidden, C context (2H), E embedding.
"""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jax import Array

from med_jax.core.arrays.batching import PAD
from med_jax.core.arrays.operations import SHUT, rows
from med_jax.network.base import Layer
from med_jax.network.gru import Gates, gru_sequence
from med_jax.network.hints import EncodedHints, HintReader
from med_jax.network.inputs import KINDS, Inputs, Sizes


class Encoding(NamedTuple):
    """The encoder's output. The last three fields are None where the inputs have no such part."""

    source: Array  # [B, S]
    embedded: Array  # [B, S, E]
    annotations: Array  # [B, S, C]
    summary: Array  # [B, H]: the backward state at the first position
    subtags: Array | None  # [B, G]: target subtags, then source subtags with shifted ids
    tag: Array | None  # [B, E]: the sum of the subtags' embeddings
    hints: EncodedHints | None


class Encoder(Layer):
    """A bidirectional GRU over the embedded source.

    If the inputs have separate subtags or hints, these are added to its input at each position.
    """

    sizes: Sizes

    @nn.compact
    def __call__(self, inputs: Inputs) -> Encoding:
        size, ids = self.config.hidden_size, inputs.source.T
        table = self.embedding_table(self.sizes.source)
        if self.sizes.letter_kinds:
            kinds = self.embedding_table(len(KINDS), "kinds")
            table += rows(kinds, jnp.array(self.sizes.letter_kinds))
        table = self.drop(table, narrow=True)

        extras, subtags, tag, hints = {}, None, None, None
        if inputs.tags is not None:
            count = self.sizes.subtags
            shifted = jnp.where(inputs.source_tags == PAD, PAD, inputs.source_tags + count)
            subtags = jnp.concatenate([inputs.tags, shifted], axis=1)
            embedded = rows(self.embedding_table(2 * count, "subtags"), subtags)
            tag = jnp.where(subtags[..., None] == PAD, 0, embedded).sum(axis=1)
            extras["tag"] = tag[None]
            if inputs.hints:
                reader = HintReader(self.config, count, self.sizes.target, name="hints")
                hints, extras["hint"] = reader(inputs.hints, inputs.tags, tag, len(ids))

        def input_term(name: str) -> Array:
            dense = self.dense(size, name=name)
            # Projecting before or after the lookup is equivalent; project the fewer rows.
            return rows(dense(table), ids) if len(table) < ids.size else dense(rows(table, ids))

        def run(direction: str) -> Array:
            terms = Gates(*(input_term(f"{direction}_input_{gate}") for gate in Gates._fields))
            if extras:
                extra_terms = sum(
                    self.dense(len(terms) * size, bias=False, name=f"{direction}_{name}")(extra)
                    for name, extra in extras.items()
                )
                terms = Gates(*map(jnp.add, terms, jnp.split(extra_terms, len(terms), axis=-1)))
            # A closed update gate carries the state unchanged over padding.
            terms = terms._replace(update=jnp.where(ids[..., None] == PAD, SHUT, terms.update))
            initializer = self.initializer(nn.initializers.orthogonal())
            recurrent = self.gate_matrices(f"{direction}_recurrent", initializer, size)
            return gru_sequence(recurrent, terms, direction == "backward")

        forward, backward = run("forward"), run("backward")
        annotations = jnp.concatenate([forward, backward], axis=-1).swapaxes(0, 1)
        annotations = self.drop(annotations, shared_axes=(1,))
        letters = rows(table, inputs.source)
        return Encoding(inputs.source, letters, annotations, backward[0], subtags, tag, hints)
