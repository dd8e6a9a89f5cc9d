"""The network against the NumPy equations, and its exported step against the network."""

import equations
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from conftest import CELLS, random_network

from ownword.language.task import step_graphs
from ownword.networks.softmax import SampledSoftmax
from ownword.runtime.quantize import quantize
from ownword.runtime.stepper import Stepper
from ownword.training.export import weights_of

SHAPES = [{}, {"tied": True}, {"tied": True, "embedding": 5, "layers": 1}]


def log_probs_of(network, tokens):
    features, _ = network(tokens, network.initial_state(tokens.shape[1]).to(network.norm.weight))
    return network.output(features).log_softmax(-1)


@pytest.mark.parametrize("cell", CELLS)
def test_outputs_and_gradients_equal_the_equations(cell):
    network = random_network(cell).double()
    tokens = torch.tensor([0, 3, 1, 6, 6, 2, 4, 5, 3, 0])
    log_probs = log_probs_of(network, tokens[:-1, None])[:, 0]
    loss = F.nll_loss(log_probs, tokens[1:])
    loss.backward()

    E, *recurrent, gain, shift, V, v = (weight.detach().numpy() for weight in network.parameters())
    layers = [recurrent[:4], recurrent[4:]]
    expected, expected_loss, gradients = equations.language_model(
        getattr(equations, cell), tokens.numpy(), E, layers, gain, shift, V, v
    )
    np.testing.assert_allclose(log_probs.detach(), expected, atol=1e-10)
    assert loss.item() == pytest.approx(expected_loss)
    for weight, gradient in zip(network.parameters(), gradients, strict=True):
        np.testing.assert_allclose(weight.grad, gradient, atol=1e-10)


def test_the_sigmoid_elman_cell_is_the_tanh_one_reparametrised():
    random = np.random.default_rng(0)
    W, U, b = random.normal(size=(5, 3)), random.normal(size=(5, 5)), random.normal(size=5)
    inputs = random.normal(size=(7, 3))
    outputs, _ = equations.unroll(equations.rnn, inputs, W / 2, U / 4, b / 2, U.sum(axis=1) / 4)
    s = np.full(5, 0.5)
    for e, h in zip(inputs, outputs, strict=True):
        s = equations.sigmoid(W @ e + U @ s + b)
        np.testing.assert_allclose(s, (h + 1) / 2)


@pytest.mark.parametrize("cell", CELLS)
def test_carrying_the_state_equals_reading_all_at_once(cell):
    network = random_network(cell)
    tokens = torch.randint(7, (11, 3))
    whole, _ = network(tokens, network.initial_state(3))
    first, state = network(tokens[:4], network.initial_state(3))
    torch.testing.assert_close(torch.cat([first, network(tokens[4:], state)[0]]), whole)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("cell", CELLS)
def test_exported_steps_equal_the_network(cell, shape):
    network = random_network(cell, **shape)
    graphs, weights = step_graphs(network), weights_of(network)
    for precision, tolerance in [("float32", 1e-4), ("int8", 0.3)]:
        step = Stepper(graphs[precision], weights)
        for batch in (1, 13):
            tokens = torch.randint(7, (9, batch))
            state = step.initial_state(batch)
            for row, expected in zip(tokens, log_probs_of(network, tokens), strict=True):
                log_probs, state = step(row.numpy(), state)
                np.testing.assert_allclose(log_probs, expected.detach(), atol=tolerance)
                np.testing.assert_allclose(np.exp(log_probs).sum(axis=1), 1, atol=1e-5)


def test_int8_products_cannot_saturate_sixteen_bits():
    matrix = np.random.default_rng(0).normal(size=(300, 7)).astype(np.float32)
    matrix[5] = 0
    integers, scales = quantize(matrix)
    assert 2 * 255 * np.abs(integers.astype(int)).max() < 2**15
    assert (np.abs((integers * scales).T - matrix) <= 0.501 * scales[:, None]).all()


@pytest.mark.parametrize("cell", CELLS)
def test_bfloat16_gives_nearly_the_same_gradients(cell):
    network, tokens = random_network(cell), torch.randint(7, (9, 3))
    gradients = []
    for enabled in (False, True):
        with torch.autocast("cpu", torch.bfloat16, enabled=enabled):
            loss = log_probs_of(network, tokens)[..., 0].float().mean()
        parts = torch.autograd.grad(loss, list(network.parameters()))
        gradients.append(torch.cat([part.flatten() for part in parts]))
    assert 0.99 < F.cosine_similarity(*gradients, dim=0) < 1 - 1e-7


@pytest.mark.parametrize("place", ["inputs", "between", "outputs"])
def test_dropout_acts_in_training_alone(place):
    network, tokens = random_network("lstm"), torch.randint(7, (9, 3))
    plain = log_probs_of(network, tokens)
    getattr(network, f"drop_{place}").p = 0.5
    assert torch.equal(log_probs_of(network, tokens), plain)
    assert not torch.allclose(log_probs_of(network.train(), tokens), plain)


def test_sampled_softmax_estimates_the_full_one():
    torch.manual_seed(0)
    counts = 1000 / torch.arange(1, 2001)
    output = torch.nn.Linear(5, 2000)
    output.bias.data = counts.log()
    features, targets = torch.randn(300, 5), torch.multinomial(counts, 300, replacement=True)
    exact = F.cross_entropy(output(features), targets).item()
    softmax = SampledSoftmax(counts, 300)
    estimates = [softmax(features, output, targets).item() for _ in range(30)]
    assert np.std(estimates) > 0
    assert np.mean(estimates) == pytest.approx(exact, abs=0.02)
