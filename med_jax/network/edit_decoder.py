"""A decoder that writes a form as edits of its source (after Makarov & Clematide 2018).

Its GRU reads the annotation under a cursor, which `COPY` and `DELETE` move on. The cursor's path is
known in training, so attention, over subtags and letters, can stay outside the recurrence.

Axes: B batch, S source position, T script position, M subtags and letters, K relative, H hidden,
C context (2H), E embedding, V edits.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from med_jax.config import Config
from med_jax.core.arrays.batching import PAD
from med_jax.core.arrays.operations import BANNED, rows, spread
from med_jax.network.base import Decoder
from med_jax.network.encoder import Encoding
from med_jax.network.gru import Gates, gru_sequence, gru_step
from med_jax.network.hints import AGREEMENTS, Cursor, cursors_after, moves, suggestions
from med_jax.network.inputs import (
    COPY,
    DELETE,
    END,
    FIRST_LETTER,
    START,
    UNKNOWN,
    Hints,
    Inputs,
)

_FOLLOWING_SCALE = 0.1


class Context(NamedTuple):
    """What all steps share."""

    encoding: Encoding
    edit_terms: Array  # [V, 3H]
    tag_terms: Array  # [B, 3H]
    tag_output: Array  # [B, pieces]
    keys: Array  # [B, E, M]: in the other order, XLA transposes these two at every step
    values: Array  # [B, E, M]
    is_real: Array  # [B, M]
    hint_gates: Array | None  # [B, K, E]


class State(NamedTuple):
    hidden: Array  # [B, H]
    place: Array  # [B], before the previous edit
    before_previous: Array  # [B]
    has_written: Array  # [B], before the previous edit


class _View(NamedTuple):
    """What the decoder sees at its cursors."""

    features: Array  # [T, B, C], or C + E with hints
    suggested: Array | None = None  # [T, B, K]
    agreement: Array | None = None  # [T, B, K]


class EditDecoder(Decoder):
    """A GRU that reads the source under its cursor, and is guided by the hints of relatives."""

    @staticmethod
    def sample_inputs(config: Config, ids: Array) -> Inputs:
        return Inputs(ids, ids, ids, Hints(ids[None], ids[None], ids) if config.relatives else None)

    def setup(self) -> None:
        width, pieces = self.config.embedding_size, 2 * self.config.maxout_size
        self.embeddings = self.embedding_table(self.sizes.target, scale=1)
        gates = len(Gates._fields) * self.config.hidden_size
        self.input_edit = self.dense(gates, bias=False)
        self.input_view = self.dense(gates, bias=False)
        self.input_tag = self.dense(gates)
        orthogonal = nn.initializers.orthogonal()
        self.recurrent = self.gate_matrices("recurrent", orthogonal, self.config.hidden_size)
        self.subtag_keys = self.embedding_table(2 * self.sizes.subtags, "subtag_keys")
        self.subtag_values = self.embedding_table(2 * self.sizes.subtags, "subtag_values")
        self.query = self.dense(width, bias=False)
        self.keys = self.dense(width, bias=False)
        self.values = self.dense(width, bias=False)
        self.output_tag = self.dense(pieces)
        self.output_state = self.dense(pieces, bias=False)
        self.output_view = self.dense(pieces, bias=False)
        self.output_context = self.dense(pieces, bias=False)
        self.alphabet = self.dense(self.sizes.target)
        if self.config.relatives:
            half = nn.initializers.constant(0.5)
            self.hint_gates = self.dense(width, bias=False)
            self.agreement_gates = self.param("agreement_gates", half, (AGREEMENTS, width))
            self.following = self.dense(width, bias=False)
            self.following_bias = self.param("following_bias", half, (AGREEMENTS,))

    def __call__(self, encoding: Encoding, previous: Array) -> Array:
        """Logits [T, B, V] of the edits after `previous` [T, B]."""
        context, cursor = self.begin(encoding)[0], cursors_after(previous, 0)
        view = self._view(context, cursor)
        states = gru_sequence(self.recurrent, self._input_terms(context, cursor, view), False)
        return self._logits(context, cursor, view, states)

    def begin(self, encoding: Encoding) -> tuple[Context, State]:
        subtags, tag, annotations = encoding.subtags, encoding.tag, encoding.annotations
        assert subtags is not None
        assert tag is not None
        letter_values = self.values(annotations) + encoding.embedded
        context = Context(
            encoding,
            edit_terms=self.input_edit(self.embeddings),
            tag_terms=self.input_tag(tag),
            tag_output=self.output_tag(tag),
            keys=jnp.concatenate([rows(self.subtag_keys, subtags), self.keys(annotations)], 1).mT,
            values=jnp.concatenate([rows(self.subtag_values, subtags), letter_values], 1).mT,
            is_real=jnp.concatenate([subtags, encoding.source], 1) != PAD,
            hint_gates=self.hint_gates(encoding.advice.trust) if encoding.advice else None,
        )
        zeros = jnp.zeros(len(tag), jnp.int32)
        return context, State(jnp.zeros_like(encoding.summary), zeros, zeros + START, zeros > 0)

    def step(self, context: Context, state: State, previous: Array) -> tuple[State, Array]:
        place = jnp.minimum(state.place + moves(previous), context.encoding.source.shape[1] - 1)
        cursor = Cursor(place[None], previous[None], state.before_previous[None])
        view = self._view(context, cursor)
        terms = jax.tree.map(lambda term: term[0], self._input_terms(context, cursor, view))
        hidden, _ = gru_step(self.recurrent, state.hidden, terms)
        logits = self._logits(context, cursor, view, hidden[None])[0]
        has_written = state.has_written | (previous == COPY) | (previous >= FIRST_LETTER)
        ends_empty = ~has_written[:, None] & (jnp.arange(self.sizes.target) == END)[None]
        return State(hidden, place, previous, has_written), jnp.where(ends_empty, BANNED, logits)

    def _view(self, context: Context, cursor: Cursor) -> _View:
        annotation = _under(cursor, context.encoding.annotations)
        if not (advice := context.encoding.advice):
            return _View(annotation)
        assert context.hint_gates is not None
        suggested, agreement = suggestions(advice, cursor)
        hints = rows(advice.embeddings, suggested) * rows(self.agreement_gates, agreement)
        hint = sum(jnp.unstack(hints * spread(context.hint_gates, 0, len(suggested)), axis=2))
        return _View(jnp.concatenate([annotation, hint], axis=-1), suggested, agreement)

    def _input_terms(self, context: Context, cursor: Cursor, view: _View) -> Gates:
        terms = rows(context.edit_terms, cursor.previous) + context.tag_terms[None]
        return Gates(*jnp.split(terms + self.input_view(view.features), len(Gates._fields), -1))

    def _logits(self, context: Context, cursor: Cursor, view: _View, states: Array) -> Array:
        energies = jnp.einsum("tbe,bem->btm", self.query(states), context.keys)
        energies *= self.config.embedding_size**-0.5
        attention = jax.nn.softmax(jnp.where(context.is_real[:, None], energies, BANNED))
        self.sow("intermediates", "attention", attention[:, -1])
        pieces = (
            context.tag_output[None]
            + self.output_state(states)
            + self.output_view(view.features)
            + self.output_context(jnp.einsum("btm,bem->tbe", attention, context.values))
        )
        maxout = jnp.maximum(*jnp.split(pieces, 2, axis=-1))
        logits = self.alphabet(self.drop(maxout, shared_axes=(0,), narrow=True))
        edits = jnp.arange(self.sizes.target)[None, None]
        if advice := context.encoding.advice:
            assert view.suggested is not None
            assert view.agreement is not None
            urge = jnp.einsum("tbe,bke->tbk", self.following(pieces), advice.trust)
            urge = _FOLLOWING_SCALE * urge + rows(self.following_bias, view.agreement)
            for k in range(urge.shape[-1]):
                logits += jnp.where(view.suggested[..., k, None] == edits, urge[..., k, None], 0)
        letter = _under(cursor, context.encoding.source)
        return jnp.where(
            _allowed(edits, letter[..., None], cursor.previous[..., None]), logits, BANNED
        )


def _under(cursor: Cursor, source: Array) -> Array:
    """[T, B, ...], from [B, S, ...]."""
    batch_size, width, *rest = source.shape
    return rows(source.reshape(-1, *rest), cursor.place + width * jnp.arange(batch_size)[None])


def _allowed(edits: Array, letter: Array, previous: Array) -> Array:
    """A script reads its whole source, deletes before it writes, and keeps unknown letters."""
    may_delete = (letter >= FIRST_LETTER) & (previous < UNKNOWN)
    return (
        (edits >= FIRST_LETTER)
        | (edits == jnp.where(letter == END, END, COPY))
        | ((edits == DELETE) & may_delete)
    )
