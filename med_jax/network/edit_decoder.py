"""A decoder that writes a form as edits of its source (after Makarov & Clematide 2018).

The sequence of edits is called a script. The decoder's GRU reads the encoder's annotation of the
source letter under a cursor, which `COPY` and `DELETE` advance. In training the cursor's path is
known in advance, so attention (over subtags and letters) can be computed outside the recurrence.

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
from med_jax.network.hints import AGREEMENT_LEVELS, Cursor, cursors_after, moves, suggestions
from med_jax.network.inputs import COPY, DELETE, END, FIRST_LETTER, START, UNKNOWN, Hints, Inputs

_BONUS_SCALE = 0.1


class Context(NamedTuple):
    """The values that are the same at every decoding step, and so are computed once.

    `keys` and `values` have M last; with E last, XLA would transpose them at every step.
    """

    encoding: Encoding
    edit_terms: Array  # [V, 3H]
    tag_terms: Array  # [B, 3H]
    tag_output: Array  # [B, 2 × maxout size]
    keys: Array  # [B, E, M]
    values: Array  # [B, E, M]
    is_real: Array  # [B, M]
    hint_gates: Array | None  # [B, K, E]


class State(NamedTuple):
    """The decoder's state between two steps of a search."""

    hidden: Array  # [B, H]
    place: Array  # [B]: the cursor's source position, before the previous edit
    before_previous: Array  # [B]: the edit before the previous one
    has_written: Array  # [B]: whether any letter was output before the previous edit


class _View(NamedTuple):
    """The decoder's input features at each cursor, and the edits that relatives suggest there."""

    features: Array  # [T, B, C], or C + E with hints
    suggestions: tuple[Array, Array] | None = None  # edits and agreement levels, [T, B, K]


class EditDecoder(Decoder):
    """A GRU that reads the source under its cursor, guided by hints from related forms."""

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
            self.agreement_gates = self.param("agreement_gates", half, (AGREEMENT_LEVELS, width))
            self.following = self.dense(width, bias=False)
            self.following_bias = self.param("following_bias", half, (AGREEMENT_LEVELS,))

    def __call__(self, encoding: Encoding, previous: Array) -> Array:
        """Returns the logits [T, B, V] of the edit that follows each of `previous` [T, B]."""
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
            hint_gates=self.hint_gates(encoding.hints.features) if encoding.hints else None,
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
        """Looks up the annotation under each cursor, and appends the relatives' hints if any."""
        annotation = _under(cursor, context.encoding.annotations)
        if not (hints := context.encoding.hints):
            return _View(annotation)
        assert context.hint_gates is not None
        suggested, agreement = suggestions(hints, cursor)
        gated = rows(hints.embeddings, suggested) * rows(self.agreement_gates, agreement)
        hint = sum(jnp.unstack(gated * spread(context.hint_gates, 0, len(suggested)), axis=2))
        return _View(jnp.concatenate([annotation, hint], axis=-1), (suggested, agreement))

    def _input_terms(self, context: Context, cursor: Cursor, view: _View) -> Gates:
        """Returns the GRU's input terms [T, B, H], from the previous edit, the tag and the view."""
        terms = rows(context.edit_terms, cursor.previous) + context.tag_terms[None]
        return Gates(*jnp.split(terms + self.input_view(view.features), len(Gates._fields), -1))

    def _logits(self, context: Context, cursor: Cursor, view: _View, states: Array) -> Array:
        """Returns the logits [T, B, V] of the next edit, with invalid edits masked.

        They come from attention and a maxout layer, plus a bonus for each relative's suggested
        edit.
        """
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
        if view.suggestions and (hints := context.encoding.hints):
            suggested, agreement = view.suggestions
            bonus = jnp.einsum("tbe,bke->tbk", self.following(pieces), hints.features)
            bonus = _BONUS_SCALE * bonus + rows(self.following_bias, agreement)
            for k in range(bonus.shape[-1]):
                logits += jnp.where(suggested[..., k, None] == edits, bonus[..., k, None], 0)
        letter = _under(cursor, context.encoding.source)
        allowed = _allowed(edits, letter[..., None], cursor.previous[..., None])
        return jnp.where(allowed, logits, BANNED)


def _under(cursor: Cursor, source: Array) -> Array:
    """Picks from `source` [B, S, ...] the entries [T, B, ...] at the cursor positions."""
    batch_size, width, *rest = source.shape
    return rows(source.reshape(-1, *rest), cursor.place + width * jnp.arange(batch_size)[None])


def _allowed(edits: Array, letter: Array, previous: Array) -> Array:
    """Returns a mask of the edits that are valid at this source letter after the previous edit.

    A script must read its whole source, put deletions before the letters that replace them, and
    copy unknown letters.
    """
    deletes = (edits == DELETE) & (letter >= FIRST_LETTER) & (previous < UNKNOWN)
    copies_or_ends = edits == jnp.where(letter == END, END, COPY)
    return (edits >= FIRST_LETTER) | copies_or_ends | deletes
