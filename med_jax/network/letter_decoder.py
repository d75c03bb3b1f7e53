"""The decoder of Bahdanau et al. (2014), which writes a form letter by letter.

Axes: B batch, T target position, H hidden, V output alphabet.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from med_jax.core.arrays.batching import PAD
from med_jax.core.arrays.operations import rows
from med_jax.network.attention import Memory, Recurrence, attend_sequence, attend_step
from med_jax.network.base import Decoder
from med_jax.network.encoder import Encoding
from med_jax.network.gru import Gates


class LetterTerms(NamedTuple):
    """The previous letter's contributions to the GRU's gates and to the output layer."""

    gates: Gates
    output: Array


class Context(NamedTuple):
    """The values that are the same at every decoding step, and so are computed once."""

    memory: Memory
    letter_terms: LetterTerms  # of the whole alphabet: [V, H] and [V, 2 × maxout]
    projection: Array  # [maxout, V]: the last two linear layers, multiplied once to save time


class LetterDecoder(Decoder):
    """A GRU with attention, and a maxout output layer."""

    def setup(self) -> None:
        size, pieces = self.config.hidden_size, 2 * self.config.maxout_size
        self.embeddings = self.embedding_table(self.sizes.target, scale=1)
        self.start = self.dense(size)
        self.keys = self.dense(size, bias=False)
        self.input = {gate: self.dense(size) for gate in Gates._fields}
        self.recurrence = Recurrence(
            query=self.param("query", self.initializer(), (size, size)),
            energy=self.param("energy", self.initializer(), (size, 1))[:, 0],
            context=self.gate_matrices("context", self.initializer(), 2 * size),
            recurrent=self.gate_matrices("recurrent", nn.initializers.orthogonal(), size),
        )
        self.output_letter = self.dense(pieces)
        self.output_state = self.dense(pieces, bias=False)
        self.output_context = self.dense(pieces, bias=False)
        width, letters = self.config.embedding_size, self.sizes.target
        self.widen = self.param("widen", self.initializer(), (self.config.maxout_size, width))
        self.alphabet = self.param("alphabet", self.initializer(), (width, letters))
        self.alphabet_bias = self.param("alphabet_bias", nn.initializers.zeros, (letters,))

    def __call__(self, encoding: Encoding, previous: Array) -> Array:
        """Returns the logits [T, B, V] of the letter that follows each of `previous` [T, B]."""
        context, start = self.begin(encoding)
        terms = _terms_of(context.letter_terms, previous)
        states, contexts = attend_sequence(self.recurrence, context.memory, start, terms.gates)
        features = (x.reshape(previous.size, -1) for x in (terms.output, states, contexts))
        return self._logits(context.projection, *features).reshape(*previous.shape, -1)

    def begin(self, encoding: Encoding) -> tuple[Context, Array]:
        """Returns the context that all steps share, and the initial state [B, H]."""
        annotations, table = encoding.annotations, self.drop(self.embeddings, narrow=True)
        gates = Gates(*(self.input[gate](table) for gate in Gates._fields))
        context = Context(
            Memory(annotations, self.keys(annotations), encoding.source != PAD),
            LetterTerms(gates, self.output_letter(table)),
            self.widen @ self.alphabet,
        )
        return context, jnp.tanh(self.start(encoding.summary))

    def step(self, context: Context, state: Array, previous: Array) -> tuple[Array, Array]:
        terms = _terms_of(context.letter_terms, previous)
        next_state, trace = attend_step(self.recurrence, context.memory, state, terms.gates)
        self.sow("intermediates", "attention", trace.attention)
        return next_state, self._logits(context.projection, terms.output, state, trace.context)

    def _logits(self, projection: Array, letter: Array, state: Array, context: Array) -> Array:
        """Returns logits [B, V], from the previous letter's term and state, and the context."""
        pieces = letter + self.output_state(state) + self.output_context(context)
        maxout = jnp.maximum(pieces[:, 0::2], pieces[:, 1::2])
        return self.drop(maxout, narrow=True) @ projection + self.alphabet_bias[None]


def _terms_of(letter_terms: LetterTerms, ids: Array) -> LetterTerms:
    return jax.tree.map(lambda table: rows(table, ids), letter_terms)
