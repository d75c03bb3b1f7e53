"""MED's equations in float64 NumPy: one example at a time, with no padding and no shortcuts."""

import numpy as np


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def log_softmax(x):
    shifted = x - x.max()
    return shifted - np.log(np.exp(shifted).sum())


def linear(layer, x):
    return x @ layer["kernel"] + layer.get("bias", 0)


def gru(term, matrix, h):
    z = sigmoid(term("update") + h @ matrix("update"))
    r = sigmoid(term("reset") + h @ matrix("reset"))
    return (1 - z) * h + z * np.tanh(term("candidate") + (r * h) @ matrix("candidate"))


def encode(weights, direction, ids):
    h = np.zeros(len(weights[f"{direction}_recurrent_update"]))
    states = []
    for x in weights["embeddings"][ids]:
        h = gru(
            lambda gate, x=x: linear(weights[f"{direction}_input_{gate}"], x),
            lambda gate: weights[f"{direction}_recurrent_{gate}"],
            h,
        )
        states.append(h)
    return np.array(states)


def log_probabilities(weights, source, previous):
    """[len(previous), alphabet]: the distribution of the letter after each of `previous`."""
    forward = encode(weights["encoder"], "forward", source)
    backward = encode(weights["encoder"], "backward", source[::-1])[::-1]
    annotations = np.hstack([forward, backward])
    w = weights["decoder"]
    s = np.tanh(linear(w["start"], backward[0]))
    result = []
    for y in w["embeddings"][previous]:
        energies = np.tanh(s @ w["query"] + linear(w["keys"], annotations)) @ w["energy"][:, 0]
        c = np.exp(log_softmax(energies)) @ annotations
        t = linear(w["output_state"], s) + linear(w["output_letter"], y)
        t = (t + linear(w["output_context"], c)).reshape(-1, 2).max(axis=1)
        result.append(log_softmax((t @ w["widen"]) @ w["alphabet"] + w["alphabet_bias"]))
        s = gru(
            lambda gate, y=y, c=c: linear(w[f"input_{gate}"], y) + c @ w[f"context_{gate}"],
            lambda gate: w[f"recurrent_{gate}"],
            s,
        )
    return np.array(result)


def log_probability(weights, source, target):
    table = log_probabilities(weights, source, target[:-1])
    return table[np.arange(len(table)), target[1:]].sum()


def loss(weights, sources, targets):
    pairs = zip(sources, targets, strict=True)
    return -np.mean([log_probability(weights, source, target) for source, target in pairs])


def clipped_adadelta(weights, gradients, rho=0.95, epsilon=1e-6):
    """Flat weights after one step for each flat gradient, clipped to norm 1."""
    mean_square_gradient = mean_square_change = 0
    for gradient in gradients:
        gradient = gradient / max(1, np.linalg.norm(gradient))
        mean_square_gradient = rho * mean_square_gradient + (1 - rho) * gradient**2
        change = (
            np.sqrt((mean_square_change + epsilon) / (mean_square_gradient + epsilon)) * gradient
        )
        mean_square_change = rho * mean_square_change + (1 - rho) * change**2
        weights = weights - change
    return weights
