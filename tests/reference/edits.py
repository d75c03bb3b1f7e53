"""The network of edits in float64 NumPy: one example, one edit and one relative at a time."""

import numpy as np

from med_jax.network.inputs import COPY, DELETE, END, FIRST_LETTER, START, UNKNOWN
from tests.reference.med import gru, linear, log_softmax

GATES = ("update", "reset", "candidate")


def cursors(script):
    """(place, previous edit, the one before) in front of each edit."""
    place, past = 0, [START, START]
    for edit in script:
        yield place, past[-1], past[-2]
        place += edit in (COPY, DELETE)
        past.append(edit)


def suggestion(script, cursor):
    def agreement(theirs):
        return 1 + (theirs[1] == cursor[1]) + (theirs[1:] == cursor[1:])

    here = [
        (e, agreement(c)) for e, c in zip(script, cursors(script), strict=True) if c[0] == cursor[0]
    ]
    return max(here, key=lambda pair: pair[1])


def trust_in(w, subtag_count, tags, tag, relative):
    _, own_tags, similarity = relative
    own, wanted = (np.isin(np.arange(1, subtag_count), ids) for ids in (own_tags, tags))
    bounds = np.array([0.5, 0.6, 0.7, 0.8, 0.9, 1.1])
    traits = np.hstack([own, own != wanted, [(own == wanted).all()], similarity > bounds])
    return np.maximum(0, linear(w["traits"], traits) + linear(w["tag"], tag))


def run_gru(w, direction, letters, cues):
    h, states = np.zeros(len(w[f"{direction}_recurrent_update"])), []
    for x, cue in zip(letters, cues, strict=True):
        cued = dict(zip(GATES, np.split(cue, 3), strict=True))
        terms = {gate: linear(w[f"{direction}_input_{gate}"], x) + cued[gate] for gate in GATES}
        h = gru(terms.get, lambda gate: w[f"{direction}_recurrent_{gate}"], h)
        states.append(h)
    return np.array(states)


def log_probabilities(weights, sizes, source, tags, source_tags, relatives, script):
    """For each edit of `script`, {allowed edit: log-probability}."""
    e, d, hints = weights["encoder"], weights["decoder"], weights["encoder"]["hints"]
    letters = e["embeddings"][source] + e["kinds"][[sizes.letter_kinds[id_] for id_ in source]]
    subtags = [*tags, *(id_ + sizes.subtags for id_ in source_tags)]
    tag = e["subtags"][subtags].sum(axis=0)
    trusts = [trust_in(hints, sizes.subtags, tags, tag, relative) for relative in relatives]
    summary = np.zeros_like(letters)
    for (theirs, *_), trust in zip(relatives, trusts, strict=True):
        for edit, (place, *_) in zip(theirs, cursors(theirs), strict=True):
            summary[place] += 0.3 * hints["embeddings"][edit] * linear(hints["summary"], trust)

    def states(direction, order):
        cues = linear(e[f"{direction}_hint"], summary) + linear(e[f"{direction}_tag"], tag)
        return run_gru(e, direction, letters[order], cues[order])[order]

    annotations = np.hstack([states("forward", np.s_[:]), states("backward", np.s_[::-1])])
    keys = np.vstack([d["subtag_keys"][subtags], linear(d["keys"], annotations)])
    values = np.vstack([d["subtag_values"][subtags], linear(d["values"], annotations) + letters])
    s, result = np.zeros(len(d["recurrent_update"])), []
    for cursor in cursors(script):
        place, previous, _ = cursor
        advice = [(*suggestion(r[0], cursor), t) for r, t in zip(relatives, trusts, strict=True)]
        hint = np.zeros_like(tag)
        for edit, agreement, trust in advice:
            gate = d["agreement_gates"][agreement] * linear(d["hint_gates"], trust)
            hint += hints["embeddings"][edit] * gate
        view = np.hstack([annotations[place], hint])
        terms = linear(d["input_edit"], d["embeddings"][previous]) + linear(d["input_tag"], tag)
        terms = dict(zip(GATES, np.split(terms + linear(d["input_view"], view), 3), strict=True))
        s = gru(terms.get, lambda gate: d[f"recurrent_{gate}"], s)
        context = np.exp(log_softmax(keys @ linear(d["query"], s) / np.sqrt(len(tag)))) @ values
        seen = {"tag": tag, "state": s, "view": view, "context": context}
        pieces = sum(linear(d[f"output_{name}"], x) for name, x in seen.items())
        logits = linear(d["alphabet"], pieces.reshape(2, -1).max(axis=0))
        for edit, agreement, trust in advice:
            urge = 0.1 * linear(d["following"], pieces) @ trust
            logits[edit] += urge + d["following_bias"][agreement]
        allowed = [END if source[place] == END else COPY, *range(FIRST_LETTER, sizes.target)]
        if source[place] not in (END, UNKNOWN) and previous < FIRST_LETTER:
            allowed.append(DELETE)
        result.append(dict(zip(allowed, log_softmax(logits[allowed]), strict=True)))
    return result


def loss(weights, sizes, rows, smoothing):
    total = 0
    for *inputs, script in rows:
        for edit, table in zip(
            script, log_probabilities(weights, sizes, *inputs, script), strict=True
        ):
            total -= (1 - smoothing) * table[edit] + smoothing * np.mean(list(table.values()))
    return total / len(rows)
