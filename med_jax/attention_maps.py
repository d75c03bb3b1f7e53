"""Where the first member looks as it writes a form."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np

from med_jax.coding import Batch
from med_jax.core.batching import PAD
from med_jax.description import Description
from med_jax.edits.alphabet import COPY, DELETE, FIRST_LETTER, decompose
from med_jax.examples import Example
from med_jax.inflector import Inflector
from med_jax.model import attention_weights, build_model
from med_jax.spelling import visible
from med_jax.symbols import END

_START_LABEL, _END_LABEL = "<w>", "</w>"


class AttentionMap(NamedTuple):
    written: list[str]  # letters, or edits
    read: list[str]  # subtags and letters
    weights: np.ndarray  # [written, read]
    cursor: list[tuple[int, int]]  # for each edit, its row and the letter that it is made at


def attention_maps(inflector: Inflector, examples: Sequence[Example]) -> list[AttentionMap]:
    """For forms that the inflector has written itself."""
    description, indices = inflector.description, np.arange(len(examples))
    encoded = inflector.coding.encode([example.query for example in examples])
    forms = [decompose(form) if description.alphabet else form for _, form in examples]
    targets = encoded.targets(indices, forms)[0]
    inputs = encoded.inputs(indices, int(encoded.widths.max()), 0)
    member = jax.tree.map(lambda leaf: leaf[0], inflector.weights)
    attend = jax.jit(functools.partial(attention_weights, build_model(description)))
    batch = Batch(inputs, targets.padded(indices, targets.longest))
    weights = np.asarray(attend(member, batch))
    describe = _edits_map if description.alphabet else _letters_map
    return [
        describe(description, example, jax.tree.map(lambda x, n=n: x[n], batch), weights[:, n])
        for n, example in enumerate(examples)
    ]


def _letters_map(
    description: Description, example: Example, row: Batch, weights: np.ndarray
) -> AttentionMap:
    symbols = description.symbols
    names = {id_: name for name, id_ in symbols.subtag_ids.items()}
    subtags = [names[id_] for id_ in row.inputs.source.tolist() if id_ in names]
    letters = map(visible, symbols.spelling.respell(example.query.source))
    read = [_START_LABEL, *subtags, *letters, _END_LABEL]
    written = [*map(visible, example.form), _END_LABEL]
    return AttentionMap(written, read, weights[: len(written), : len(read)], [])


def _edits_map(
    description: Description, example: Example, row: Batch, weights: np.ndarray
) -> AttentionMap:
    assert description.alphabet
    names = {id_: name for name, id_ in description.tag_table.ids.items()}
    (source, tags, source_tags, _), target = row
    letters = [*map(visible, decompose(example.query.source)), _END_LABEL]
    read = [
        *(f"OUT={names[id_]}" for id_ in tags.tolist() if id_),
        *(f"IN={names[id_]}" for id_ in source_tags.tolist() if id_),
        *letters,
    ]
    written, cursor, place = [], [], 0
    for number, edit in enumerate(target[target != PAD][1:].tolist()):
        labels = {COPY: letters[place], DELETE: f"−{letters[place]}", END: _END_LABEL}
        new = description.alphabet.letters[edit - FIRST_LETTER] if edit >= FIRST_LETTER else "?"
        written.append(labels.get(edit, f"+{visible(new)}"))
        cursor.append((number, len(read) - len(letters) + place))
        place += edit in (COPY, DELETE)
    is_real = np.concatenate([tags, source_tags, source]) != PAD
    return AttentionMap(written, read, weights[: len(written), is_real], cursor)
