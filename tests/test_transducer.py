"""The recogniser's networks, against transformers' own."""

import numpy as np
import pytest
import torch
from speech import BANDS, TOKENS, texts, tiny_parakeet, whistled, written
from transformers.audio_utils import mel_filter_bank
from transformers.loss.loss_tdt import tdt_loss

import ownword
from ownword.audio.mel import HOP, RATE, log_mel
from ownword.networks import onednn
from ownword.networks.transducer import Transducer, log_likelihood, transducer_loss
from ownword.runtime.quantize import AFTER_SILU, ANY, quantize
from ownword.voice.parakeet import Checkpoint

SOUNDS = [whistled(text, seed=3) for text in ("red", "green black blue", "blue red")]


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("untrained")
    theirs, checkpoint = tiny_parakeet(folder), Checkpoint(folder)
    ours = Transducer(checkpoint.shape)
    ours.load_state_dict({name: torch.tensor(weight) for name, weight in checkpoint.weights()})
    return ours.requires_grad_(False), theirs, folder


def encode(network, sounds, down=None, up=None):
    clips = [network.encoder.subsampling(torch.tensor(log_mel(sound, BANDS))) for sound in sounds]
    steps = torch.tensor([len(clip) for clip in clips])
    heard = torch.arange(steps.max()) < steps[:, None]
    voice = (torch.zeros(2, 48, 1), torch.zeros(2, 1, 48)) if down is None else (down, up)
    return network.encoder(torch.cat(clips), heard, *voice)[0].split(steps.tolist())


def test_frames_are_those_that_the_base_was_trained_on():
    sound = torch.tensor(SOUNDS[1])
    emphasised = torch.cat([sound[:1], sound[1:] - 0.97 * sound[:-1]])
    window = torch.hann_window(400, periodic=False)
    spectrum = torch.stft(
        emphasised, 512, HOP, 400, window, pad_mode="constant", return_complex=True
    )
    filters = mel_filter_bank(257, 128, 0, 8000, RATE, norm="slaney", mel_scale="slaney")
    frames = (spectrum.abs().square().T.double() @ torch.tensor(filters) + 2**-24).log()
    frames = frames[: len(sound) // HOP]
    expected = (frames - frames.mean(0)) / (frames.std(0) + 1e-5)
    np.testing.assert_allclose(log_mel(SOUNDS[1], 128), expected, atol=2e-3)


def test_a_batch_gives_what_transformers_gives_for_each_clip_alone(pair):
    ours, theirs, _ = pair
    english = [
        id for id, token in enumerate(TOKENS) if token.lstrip("▁").isascii() and "<" not in token
    ]
    tokens = torch.tensor([2, 0, 5])
    predicted = ours.predictor(tokens[:, None])[:, 0]
    for sound, encoded in zip(SOUNDS, encode(ours, SOUNDS), strict=True):
        frames = torch.tensor(log_mel(sound, BANDS))[None]
        logits = theirs(
            input_features=frames,
            attention_mask=torch.ones(frames.shape[:2]),
            decoder_input_ids=torch.tensor([[len(TOKENS), *tokens]]),
        ).logits[0]
        token, duration = ours.joint(encoded[:, None], predicted)
        expected = logits[..., [*english, len(TOKENS)]].log_softmax(-1)
        torch.testing.assert_close(token, expected, atol=2e-3, rtol=1e-3)
        torch.testing.assert_close(duration, logits[..., -5:].log_softmax(-1), atol=2e-3, rtol=1e-3)


def test_the_int8_graphs_follow_the_network_with_a_voice(pair):
    ours, _, folder = pair
    down, up = torch.randn(2, 48, 7) / 7, torch.randn(2, 7, 48) / 2
    recogniser = ownword.load_voice(recogniser=folder).base.recogniser
    rounded = recogniser.encode(SOUNDS, {"down": down.numpy(), "up": up.numpy()})
    for got, expected, unadapted in zip(
        rounded, encode(ours, SOUNDS, down, up), encode(ours, SOUNDS), strict=True
    ):
        assert (torch.tensor(got) - expected).norm() < 0.06 * expected.norm()
        assert (unadapted - expected).norm() > 0.2 * expected.norm()


def test_the_trained_base_writes_what_was_whistled(base):
    lines = texts(20)
    heard = base.transcribe([whistled(text, seed=7) for text in lines])
    assert sum(map(str.__eq__, heard, map(written, lines), strict=True)) >= 18


@pytest.mark.parametrize(("steps", "length"), [(7, 3), (3, 5), (1, 1)])
def test_the_likelihood_sums_over_alignments_as_transformers_does(steps, length):
    torch.manual_seed(0)
    logits, durations = torch.randn(steps, length + 1, 9), torch.randn(steps, length + 1, 5)
    tokens, odds = torch.randint(8, (length + 1,)), logits.log_softmax(-1)
    sizes = torch.tensor([steps]), torch.tensor([length])
    expected = tdt_loss(
        logits[None],
        durations[None],
        tokens[None, :length],
        *sizes,
        8,
        list(range(5)),
        reduction="sum",
    )
    wanted = odds[:, range(length + 1), tokens]
    torch.testing.assert_close(
        -log_likelihood(odds[..., 8], wanted, durations.log_softmax(-1)), expected
    )


def test_leaving_out_unlikely_alignments_keeps_the_gradient(pair):
    ours, tokens = pair[0], torch.tensor([2, 0, 5])
    encoded, predicted = (
        torch.randn(70, 40, requires_grad=True),
        ours.predictor(tokens[:, None])[:, 0],
    )
    token, duration = ours.joint(encoded[:, None], predicted)
    whole = -log_likelihood(token[..., -1], token[:, range(4), [*tokens, 0]], duration)
    pruned = transducer_loss(ours.joint, encoded, predicted, tokens)
    torch.testing.assert_close(pruned, whole)
    slopes = [torch.autograd.grad(loss, encoded)[0] for loss in (pruned, whole)]
    torch.testing.assert_close(*slopes, atol=2e-3, rtol=0)


@pytest.mark.parametrize("rounding", [ANY, AFTER_SILU])
@pytest.mark.parametrize("has_int8", {onednn.HAS_INT8, False})
def test_a_frozen_layer_is_the_linear_one_both_ways(rounding, has_int8, monkeypatch):
    monkeypatch.setattr(onednn, "HAS_INT8", has_int8)
    torch.manual_seed(0)
    exact = torch.nn.Linear(70, 30).requires_grad_(False)
    layer = onednn.FrozenLinear(
        *map(torch.tensor, quantize(exact.weight.numpy())), exact.bias, rounding
    )
    x = torch.nn.functional.silu(3 * torch.randn(3, 5, 70)).requires_grad_()
    slope = torch.randn(3, 5, 30)
    results = [(y := each(x), *torch.autograd.grad(y, x, slope)) for each in (layer, exact)]
    for got, expected in zip(*results, strict=True):
        assert (got - expected).norm() < 0.025 * expected.norm()
