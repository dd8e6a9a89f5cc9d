from itertools import product

import numpy as np
import pytest
import torch
from conftest import CELLS
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from ownword.classifier.train import encoder_graphs
from ownword.networks.attention import Attention
from ownword.networks.config import EncoderShape, ResponderShape
from ownword.networks.encoder import ClassifierNetwork
from ownword.networks.seq2seq import Seq2SeqNetwork
from ownword.responder.train import responder_graphs
from ownword.runtime.sequences import WholeSequences
from ownword.runtime.stepper import Stepper
from ownword.training.batches import BucketSampler, padded
from ownword.training.export import weights_of

CHANCE = np.random.default_rng(0)
TOKENS = [CHANCE.integers(7, size=length) for length in (1, 9, 4)]
VECTORS = [CHANCE.normal(size=(length, 7)) for length in (1, 9, 4)]


def shaken(network):
    torch.manual_seed(0)
    for weight in network.parameters():
        weight.data.normal_(std=0.4)
    return network.eval()


def classifier(cell="lstm", pooling="max", bidirectional=True, reads_tokens=True):
    shape = EncoderShape(cell, reads_tokens, 7, 3, 5, bidirectional, pooling, 2)
    return shaken(ClassifierNetwork(shape))


@pytest.mark.parametrize(
    ("cell", "pooling", "bidirectional"),
    list(product(CELLS, ["final", "mean", "max"], [True, False])),
)
@pytest.mark.parametrize("sequences", [TOKENS, VECTORS], ids=["tokens", "vectors"])
def test_a_padded_batch_gives_what_the_saved_graph_does_for_each_alone(
    cell, pooling, bidirectional, sequences
):
    network = classifier(cell, pooling, bidirectional, reads_tokens=sequences is TOKENS)
    saved = WholeSequences(encoder_graphs(network)["float32"], weights_of(network))
    vectors, logits = (part.detach() for part in network(*padded(sequences)))
    for row, sequence in enumerate(sequences):
        alone = saved.batch([sequence])
        np.testing.assert_allclose(alone[0][0], vectors[row], atol=2e-5)
        np.testing.assert_allclose(alone[1][0], logits[row], atol=2e-5)


def test_final_pooling_sums_the_final_states_of_pytorchs_bidirectional_layer():
    network, oracle = classifier(pooling="final"), nn.LSTM(3, 5, bidirectional=True)
    back = {name + "_reverse": weight for name, weight in network.reader.back.state_dict().items()}
    oracle.load_state_dict(network.reader.onward.state_dict() | back)
    tokens, lengths = padded(TOKENS)
    packed = nn.utils.rnn.pack_padded_sequence(
        network.embedding(tokens), lengths, enforce_sorted=False
    )
    _, (final, _) = oracle(packed)
    torch.testing.assert_close(network(tokens, lengths)[0], network.norm(final.sum(dim=0)))


def test_attention_is_pytorchs():
    ours, oracle = shaken(Attention(12)), nn.MultiheadAttention(12, 4)
    oracle.in_proj_weight.data = torch.cat([ours.query.weight, ours.key_and_value.weight])
    oracle.in_proj_bias.data = torch.cat([ours.query.bias, ours.key_and_value.bias])
    oracle.out_proj.load_state_dict(ours.merge.state_dict())
    x, source = torch.randn(5, 2, 12), torch.randn(7, 2, 12)
    mask = torch.arange(7) < torch.tensor([[7], [3]])
    expected, _ = oracle(x, source, source, key_padding_mask=~mask)
    torch.testing.assert_close(ours(x, ours.keys_and_values(source), mask[:, None, None]), expected)


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("int8", 0.3)])
def test_a_saved_responder_step_by_step_equals_the_padded_batch(cell, precision, tolerance):
    network = shaken(Seq2SeqNetwork(ResponderShape(cell, 7, 11, 12, 2)))
    graphs, weights = responder_graphs(network), weights_of(network)
    encode, step = WholeSequences(graphs["encoder"], weights), Stepper(graphs[precision], weights)
    written = torch.randint(11, (5, 3))
    expected = network.output(network(*padded(TOKENS), written)).log_softmax(dim=2).detach()
    for row, source in enumerate(TOKENS):
        (memory,), state = encode.batch([source]), step.initial_state(3)
        for time in range(5):
            log_probs, state = step(written[time].numpy(), state, memory=memory)
            np.testing.assert_allclose(log_probs[row], expected[time, row], atol=tolerance)


@given(st.lists(st.sampled_from([1, 2, 5, 3000]), min_size=1, max_size=60), st.integers(1, 9))
def test_an_epoch_has_each_example_once_and_no_empty_batch(lengths, size):
    batches = BucketSampler(lengths, size, seed=0)
    epoch = [batches[batches.per_epoch + step] for step in range(batches.per_epoch)]
    assert all(map(len, epoch))
    assert sorted(np.concatenate(epoch)) == list(range(len(lengths)))
