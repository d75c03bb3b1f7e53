"""One member of the tagger: a BiLSTM, and the bias matrix A of Fang & Cohn (2016).

    o_t = softmax(W→ h→_t + W← h←_t + b)    õ_t = softmax(Aᵀ o_t)

Axes: T position, B row, F kind of feature, E embedding, G gold tag, P projected tag.
"""

from typing import Any, NamedTuple, cast

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from debias.config import Config
from debias.features.word_features import CLASS_COUNT
from debias.network.lstm import Gates, lstm_sequence
from med_jax.core.arrays.operations import SHUT, dropout, rows


class Logits(NamedTuple):
    """The network's outputs.

    Attributes:
        tags: the logits of the tag probabilities `o`.
        neighbours: those of the next and of the previous word's class; empty if they are not
            learned.
    """

    tags: Array  # [T, B, G]
    neighbours: tuple[Array, ...]  # each [T, B, classes]


class BiasedTagger(nn.Module):
    """A BiLSTM tagger, which also holds the bias matrix A as the parameter "bias".

    A row of text can hold many sentences: the gap between two resets both LSTMs.
    """

    config: Config
    feature_count: int
    gold_tags: int
    projected_tags: int

    @nn.compact
    def __call__(self, features: Array, is_word: Array) -> Logits:
        """Takes ids [T, B, F], and `is_word` [T, B], which is false in the gaps."""
        config = self.config
        shape = (self.feature_count, config.embedding_size)
        table = self.param("embeddings", nn.initializers.normal(0.1), shape)
        if self.projected_tags:
            self.param("bias", nn.initializers.zeros, (self.gold_tags, self.projected_tags))
        first, *others = (rows(table, ids) for ids in jnp.unstack(features, axis=-1))
        embedded = dropout(self, sum(others, first), config.dropout, shared_axes=(0,))

        def run(direction: str) -> Array:
            size = config.hidden_size
            terms = Gates._make(
                nn.Dense(size, name=f"{direction}_input_{gate}")(embedded) for gate in Gates._fields
            )
            terms = terms._replace(
                input=jnp.where(is_word[..., None], terms.input, SHUT),
                # The added 1 keeps the forget gate open at first (Jozefowicz et al. 2015).
                forget=jnp.where(is_word[..., None], terms.forget + 1, SHUT),
            )
            initializer = nn.initializers.normal(0.5 * size**-0.5)
            recurrent = Gates._make(
                self.param(f"{direction}_recurrent_{gate}", initializer, (size, size))
                for gate in Gates._fields
            )
            return lstm_sequence(recurrent, terms, direction == "backward")

        states = {direction: run(direction) for direction in ("forward", "backward")}
        forward, backward = (
            nn.Dense(self.gold_tags, use_bias=direction == "forward", name=f"{direction}_output")(
                dropout(self, state, config.dropout, shared_axes=(0,))
            )
            for direction, state in states.items()
        )
        neighbours = tuple(
            nn.Dense(CLASS_COUNT, use_bias=False, name=f"{direction}_neighbour")(state)
            for direction, state in states.items()
            if config.neighbour_weight
        )
        return Logits(forward + backward, neighbours)


def run_network(
    model: BiasedTagger, weights: Any, features: Any, is_word: Any, key: Array | None = None
) -> Logits:
    """Applies the network to a batch. Dropout is on if a `key` is given."""
    rngs = None if key is None else {"dropout": key}
    return cast(Logits, model.apply({"params": weights}, features, is_word, rngs=rngs))


def projected_logits(weights: Any, logits: Array) -> Array:
    """Returns the logits [..., P] of `õ`. A acts on the probabilities `o`, not on their logits."""
    return jax.nn.softmax(logits) @ weights["bias"]


def initial_weights(model: BiasedTagger, key: Array) -> Any:
    return model.init(key, jnp.zeros((1, 1, 1), jnp.int32), jnp.ones((1, 1), bool))["params"]
