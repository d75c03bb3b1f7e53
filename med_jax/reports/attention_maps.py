"""Computes attention maps: which inputs the ensemble's first member attends to at each step."""

import functools
from collections.abc import Iterator, Sequence

import jax
import numpy as np

from med_jax.data.examples import Example
from med_jax.features.scheme import AttentionLabels
from med_jax.inflector import Inflector
from med_jax.network.inputs import Batch
from med_jax.network.model import attention_weights


def attention_maps(
    inflector: Inflector, examples: Sequence[Example]
) -> Iterator[tuple[AttentionLabels, np.ndarray]]:
    """Yields each example's axis labels, and its attention weights of shape [written, read].

    The examples' forms must be ones that the inflector itself has predicted.
    """
    scheme, indices = inflector.saved.scheme, np.arange(len(examples))
    encoded = inflector.predictor.featurizer.encode([example.query for example in examples])
    targets = encoded.targets(indices, [scheme.as_written(form) for _, form in examples])[0]
    inputs = encoded.inputs(indices, int(encoded.widths.max()), 0)
    batch = Batch(inputs, targets.padded(indices, targets.longest))
    member = jax.tree.map(lambda leaf: leaf[0], inflector.weights)
    attend = jax.jit(functools.partial(attention_weights, scheme.network()))
    weights = np.asarray(attend(member, batch))
    for n, example in enumerate(examples):
        labels = scheme.attention_labels(example, jax.tree.map(lambda x, n=n: x[n], batch))
        yield labels, weights[: len(labels.written), n, labels.is_real]
