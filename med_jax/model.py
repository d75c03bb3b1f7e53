"""One member of MED: the encoder-decoder of Bahdanau et al. (2014) over subtags and letters.

Axes: B batch, S source position, T target position, H hidden, C context (2H), E embedding,
V output alphabet.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jax.nn.initializers import Initializer

from med_jax.attention import Memory, Recurrence, attend_sequence, attend_step
from med_jax.config import Config
from med_jax.core.batching import PAD
from med_jax.core.layers import SHUT, dropout, rows
from med_jax.gru import Gates, gru_sequence
from med_jax.search import Step


def _identity(key: Array, shape: Any, dtype: Any = jnp.float32, *_: Any) -> Array:
    return jnp.eye(shape[0], shape[1], dtype=dtype)


class _Layer(nn.Module):
    """Makes weights as the recipe says."""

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
    def embedding_table(self, symbol_count: int) -> Array:
        shape = (symbol_count, self.config.embedding_size)
        return self.param("embeddings", self.initializer(nn.initializers.normal(1.0)), shape)

    @nn.nowrap
    def gate_matrices(self, name: str, initializer: Initializer, inputs: int) -> Gates:
        shape = (inputs, self.config.hidden_size)
        return Gates(*(self.param(f"{name}_{gate}", initializer, shape) for gate in Gates._fields))

    def drop(self, features: Array, shared_axes: tuple[int, ...] = ()) -> Array:
        return dropout(self, features, self.config.dropout, shared_axes)


class Encoder(_Layer):
    """A bidirectional GRU."""

    symbol_count: int

    @nn.compact
    def __call__(self, source: Array) -> tuple[Array, Array]:
        """Annotations [B, S, C] and the backward state at the first position [B, H]."""
        size, ids = self.config.hidden_size, source.T
        table = self.drop(self.embedding_table(self.symbol_count))

        def input_term(name: str) -> Array:
            dense = self.dense(size, name=name)
            # Multiply whichever has fewer rows: the table, or the batch.
            return rows(dense(table), ids) if len(table) < ids.size else dense(rows(table, ids))

        def run(direction: str) -> Array:
            inputs = Gates(*(input_term(f"{direction}_input_{gate}") for gate in Gates._fields))
            # Padding leaves the state as it was.
            inputs = inputs._replace(update=jnp.where(ids[..., None] == PAD, SHUT, inputs.update))
            initializer = self.initializer(nn.initializers.orthogonal())
            recurrent = self.gate_matrices(f"{direction}_recurrent", initializer, size)
            return gru_sequence(recurrent, inputs, direction == "backward")

        forward, backward = run("forward"), run("backward")
        annotations = jnp.concatenate([forward, backward], axis=-1).swapaxes(0, 1)
        return self.drop(annotations, shared_axes=(1,)), backward[0]


class LetterTerms(NamedTuple):
    """What the previous letter adds to each gate and to the output layer."""

    gates: Gates
    output: Array


class Decoder(_Layer):
    """A GRU with attention, and a maxout output layer."""

    symbol_count: int

    def setup(self) -> None:
        size, pieces = self.config.hidden_size, 2 * self.config.maxout_size
        self.embeddings = self.embedding_table(self.symbol_count)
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
        width = self.config.embedding_size
        self.widen = self.param("widen", self.initializer(), (self.config.maxout_size, width))
        self.alphabet = self.param("alphabet", self.initializer(), (width, self.symbol_count))
        self.alphabet_bias = self.param(
            "alphabet_bias", nn.initializers.zeros, (self.symbol_count,)
        )

    def letter_terms(self) -> LetterTerms:
        """The terms of every letter of the alphabet: [V, H] and [V, pieces]."""
        table = self.drop(self.embeddings)
        gates = Gates(*(self.input[gate](table) for gate in Gates._fields))
        return LetterTerms(gates, self.output_letter(table))

    def projection(self) -> Array:
        """The last two linear layers as one matrix [maxout, V], which is far less arithmetic."""
        return self.widen @ self.alphabet

    def logits(self, projection: Array, letter: Array, state: Array, context: Array) -> Array:
        """[B, V], from the previous letter's term, the previous state and the context."""
        pieces = letter + self.output_state(state) + self.output_context(context)
        maxout = jnp.maximum(pieces[:, 0::2], pieces[:, 1::2])
        return self.drop(maxout) @ projection + self.alphabet_bias[None]


class Med(nn.Module):
    """The network of Kann & Schütze (2016). Ids are padded on the right with `PAD`."""

    config: Config
    source_symbols: int
    target_symbols: int

    def setup(self) -> None:
        self.encoder = Encoder(self.config, self.source_symbols)
        self.decoder = Decoder(self.config, self.target_symbols)

    def __call__(self, source: Array, previous: Array) -> Array:
        """Logits [T, B, V] of the letters after `previous` [B, T], given `source` [B, S]."""
        memory, start = self.encode(source)
        terms = _terms_of(self.decoder.letter_terms(), previous.T)
        states, contexts = attend_sequence(self.decoder.recurrence, memory, start, terms.gates)
        features = (x.reshape(previous.size, -1) for x in (terms.output, states, contexts))
        logits = self.decoder.logits(self.decoder.projection(), *features)
        return logits.reshape(*previous.T.shape, -1)

    def encode(self, source: Array) -> tuple[Memory, Array]:
        """The memory to attend to, and the decoder's first state [B, H]."""
        annotations, summary = self.encoder(source)
        memory = Memory(annotations, self.decoder.keys(annotations), source != PAD)
        return memory, jnp.tanh(self.decoder.start(summary))

    def tables(self) -> tuple[LetterTerms, Array]:
        return self.decoder.letter_terms(), self.decoder.projection()

    def step(
        self, tables: tuple[LetterTerms, Array], memory: Memory, state: Array, previous: Array
    ) -> tuple[Array, Array]:
        letter_terms, projection = tables
        terms = _terms_of(letter_terms, previous)
        next_state, trace = attend_step(self.decoder.recurrence, memory, state, terms.gates)
        logits = self.decoder.logits(projection, terms.output, state, trace.context)
        return next_state, jax.nn.log_softmax(logits)


def _terms_of(letter_terms: LetterTerms, ids: Array) -> LetterTerms:
    return jax.tree.map(lambda table: rows(table, ids), letter_terms)


def initial_weights(model: Med, key: Array) -> Any:
    ids = jnp.ones((1, 1), jnp.int32)
    return model.init(key, ids, ids)["params"]


def start_decoding(model: Med, weights: Any, source: Array) -> tuple[Step, Array]:
    """Encodes `source` [B, S]; returns the decoder's step function and its first state."""
    apply: Callable[..., Any] = model.apply
    variables = {"params": weights}
    memory, state = apply(variables, source, method=Med.encode)
    tables = apply(variables, method=Med.tables)
    return lambda *at_step: apply(variables, tables, memory, *at_step, method=Med.step), state
