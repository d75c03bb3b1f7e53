"""The tagger's equations in float64 NumPy, one sentence at a time."""

import numpy as np

from tests.reference.med import linear, log_softmax, sigmoid


def lstm(weights, direction, embedded):
    h = c = np.zeros(len(weights[f"{direction}_recurrent_input"]))
    states = []
    for x in embedded:
        i, f, o, g = (
            linear(weights[f"{direction}_input_{gate}"], x)
            + h @ weights[f"{direction}_recurrent_{gate}"]
            for gate in ("input", "forget", "output", "candidate")
        )
        c = sigmoid(f + 1) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        states.append(h)
    return np.array(states)


def states(weights, features):
    embedded = weights["embeddings"][features].sum(axis=1)
    return lstm(weights, "forward", embedded), lstm(weights, "backward", embedded[::-1])[::-1]


def probabilities(weights, features):
    """`o` for each word of a sentence, given as [words, kinds] feature ids."""
    forward, backward = states(weights, features)
    logits = linear(weights["forward_output"], forward) + linear(
        weights["backward_output"], backward
    )
    return np.exp([log_softmax(row) for row in logits])


def papers_loss(weights, gold, projected):
    """Each is a list of (features, labels [words, tags])."""
    plain = [
        -y @ np.log(o) for x, ys in gold for o, y in zip(probabilities(weights, x), ys, strict=True)
    ]
    biased = [
        -y @ log_softmax(weights["bias"].T @ o)
        for x, ys in projected
        for o, y in zip(probabilities(weights, x), ys, strict=True)
    ]
    return np.mean(plain) + np.mean(biased)


def lexicon_loss(weights, features, allowed, trust):
    return -np.mean(trust * np.log((probabilities(weights, features) * allowed).sum(axis=1)))


def neighbour_loss(weights, features, classes):
    forward, backward = states(weights, features)
    after, before = (
        linear(weights["forward_neighbour"], forward),
        linear(weights["backward_neighbour"], backward),
    )
    return -np.mean(
        [
            log_softmax(after[t])[classes[t + 1]] + log_softmax(before[t + 1])[classes[t]]
            for t in range(len(classes) - 1)
        ]
    )
