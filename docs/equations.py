"""The equations of how-it-works.md in NumPy, with backpropagation through time by hand.

The tests hold the real networks to these outputs and gradients. Everything here handles one
sequence, and vectors are columns. Each cell maps x = W e + b, r = U h + b' and the old state
to the new state, and returns with it the function that runs that step backwards.
"""

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def rnn(x, r, h_old, c_old):
    h = np.tanh(x + r)

    def backward(dh, dc):  # -> the gradients of x, r, h_old (other than through r) and c_old
        dz = dh * (1 - h**2)
        return dz, dz, 0, 0

    return h, c_old, backward


def gru(x, r, h_old, c_old):
    (x_reset, x_update, x_new), (r_reset, r_update, r_new) = np.split(x, 3), np.split(r, 3)
    reset, update = sigmoid(x_reset + r_reset), sigmoid(x_update + r_update)
    new = np.tanh(x_new + reset * r_new)
    h = update * h_old + (1 - update) * new

    def backward(dh, dc):
        d_new = dh * (1 - update) * (1 - new**2)
        d_update = dh * (h_old - new) * update * (1 - update)
        d_reset = d_new * r_new * reset * (1 - reset)
        dx = np.concatenate([d_reset, d_update, d_new])
        dr = np.concatenate([d_reset, d_update, d_new * reset])
        return dx, dr, dh * update, 0

    return h, c_old, backward


def lstm(x, r, h_old, c_old):
    i, f, g, o = np.split(x + r, 4)
    i, f, g, o = sigmoid(i), sigmoid(f), np.tanh(g), sigmoid(o)
    c = f * c_old + i * g
    h = o * np.tanh(c)

    def backward(dh, dc):
        dc = dc + dh * o * (1 - np.tanh(c) ** 2)
        di, df = dc * g * i * (1 - i), dc * c_old * f * (1 - f)
        dg, do = dc * i * (1 - g**2), dh * np.tanh(c) * o * (1 - o)
        dz = np.concatenate([di, df, dg, do])
        return dz, dz, 0, dc * f

    return h, c, backward


def unroll(cell, inputs, W, U, b, b_prime):
    """One layer over a sequence: its outputs, and the function that runs it backwards."""
    h = c = np.zeros(U.shape[1])
    outputs, tape = [], []
    for e in inputs:
        h_old = h
        h, c, step_back = cell(W @ e + b, U @ h_old + b_prime, h_old, c)
        outputs.append(h)
        tape.append((e, h_old, step_back))

    def backward(d_outputs):
        dW, dU, db, db_prime = (np.zeros_like(weight) for weight in (W, U, b, b_prime))
        d_inputs, dh, dc = [], 0, 0
        for d_output, (e, h_old, step_back) in zip(d_outputs[::-1], tape[::-1], strict=True):
            dx, dr, dh, dc = step_back(d_output + dh, dc)
            dh = dh + U.T @ dr  # the repeated product that vanishes or explodes
            dW, db = dW + np.outer(dx, e), db + dx
            dU, db_prime = dU + np.outer(dr, h_old), db_prime + dr
            d_inputs.append(W.T @ dx)
        return np.array(d_inputs[::-1]), [dW, dU, db, db_prime]

    return np.array(outputs), backward


def language_model(cell, tokens, E, layers, gain, shift, V, v):
    """Log-probabilities, the mean loss, and its gradient for each weight in the order given."""
    one_hot = np.eye(len(E))[tokens]  # (time + 1, vocabulary)
    inputs, targets = one_hot[:-1], one_hot[1:]
    h, tape = inputs @ E, []
    for weights in layers:
        h, layer_back = unroll(cell, h, *weights)
        tape.append(layer_back)
    spread = np.sqrt(h.var(axis=1, keepdims=True) + 1e-5)
    n = (h - h.mean(axis=1, keepdims=True)) / spread
    features = gain * n + shift
    logits = features @ V.T + v
    log_probs = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
    loss = -(targets * log_probs).sum() / len(targets)

    d_logits = (np.exp(log_probs) - targets) / len(targets)
    d_features = d_logits @ V
    gradients = [(d_features * n).sum(0), d_features.sum(0), d_logits.T @ features, d_logits.sum(0)]
    dn = d_features * gain
    dh = (dn - dn.mean(axis=1, keepdims=True) - n * (dn * n).mean(axis=1, keepdims=True)) / spread
    for layer_back in reversed(tape):
        dh, layer_gradients = layer_back(dh)
        gradients = layer_gradients + gradients
    return log_probs, loss, [inputs.T @ dh, *gradients]
