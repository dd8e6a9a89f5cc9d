"""Reading a Parakeet TDT checkpoint, as transformers saves one, into our networks' weights."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ownword.networks.config import TransducerShape
from ownword.pretrained.checkpoint import SavedModel
from ownword.runtime.stepper import Floats

Weights = Iterator[tuple[str, Floats]]

LONGEST = 512  # steps of 80 ms
# The base knows 25 languages and has no switch. Without the others' letters, it writes English.
_ENGLISH = re.compile(r"(?!<.+>)[▁ -~£€]+")
_SUPPORTED = {
    "model_type": "parakeet_tdt",
    "hidden_act": "relu",
    "attention_bias": False,
    "convolution_bias": False,
    "scale_input": False,
    "subsampling_factor": 8,
}


class Checkpoint(SavedModel):
    family = "Parakeet TDT"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        sizes = self.config["encoder_config"] | self.config
        durations = list(range(len(sizes["durations"])))
        self._require_settings(sizes, _SUPPORTED | {"durations": durations})
        tokens = json.loads(self.tokenizer)["model"]["vocab"]
        english = {token: id for token, id in tokens.items() if _ENGLISH.fullmatch(token)}
        self.tokens = [*english, ""]
        self._ids = [*english.values(), sizes["blank_token_id"]]
        self.shape = TransducerShape(
            bands=sizes["num_mel_bins"],
            channels=sizes["subsampling_conv_channels"],
            width=sizes["hidden_size"],
            inner=sizes["intermediate_size"],
            heads=sizes["num_attention_heads"],
            kernel=sizes["conv_kernel_size"],
            blocks=sizes["num_hidden_layers"],
            longest=LONGEST,
            hidden=sizes["decoder_hidden_size"],
            layers=sizes["num_decoder_layers"],
            vocabulary=len(self.tokens),
            durations=len(durations),
        )
        self.fingerprint = self._fingerprint(self.tokens)

    def weights(self) -> Weights:
        """One at a time, under the names that `Transducer` gives them."""
        for layer in (f"encoder.subsampling.layers.{index}" for index in (0, 2, 3, 5, 6)):
            yield from self._layer(layer, layer)
        yield from self._layer("encoder.entry", "encoder.subsampling.linear")
        for index in range(self.shape.blocks):
            for name, weight in self._block(f"encoder.layers.{index}"):
                yield f"encoder.blocks.{index}.{name}", weight
        yield from self._layer("encoder.projection", "encoder_projector")
        yield "predictor.embedding.weight", self._read("decoder.embedding.weight")[self._ids]
        for index in range(self.shape.layers):
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"):
                theirs = f"decoder.lstm.{name}_l{index}"
                yield f"predictor.layers.{index}.{name}_l0", self._read(theirs)
        yield from self._layer("predictor.projection", "decoder.decoder_projector")
        outputs = [*self._ids, *range(-self.shape.durations, 0)]
        for name, weight in self._layer("joint.output", "joint.head"):
            yield name, weight[outputs]

    def _block(self, block: str) -> Weights:
        for ours, theirs in [("before", "feed_forward1"), ("after", "feed_forward2")]:
            yield from self._layer(f"{ours}.norm", f"{block}.norm_{theirs}")
            yield f"{ours}.expand.weight", self._read(f"{block}.{theirs}.linear1.weight")
            output = self._read(f"{block}.{theirs}.linear2.weight")
            yield f"{ours}.output.weight", output * np.float32(0.5)
        yield from self._layer("attention.norm", f"{block}.norm_self_att")
        yield from self._attention(f"{block}.self_attn")
        yield from self._layer("convolution.norm", f"{block}.norm_conv")
        yield from self._convolution(f"{block}.conv")
        yield from self._layer("norm", f"{block}.norm_out")

    def _attention(self, theirs: str) -> Weights:
        matrices = [self._read(f"{theirs}.{part}_proj.weight") for part in "qkv"]
        yield "attention.expand.weight", np.concatenate(matrices)
        yield "attention.output.weight", self._read(f"{theirs}.o_proj.weight")
        yield "attention.content_bias", self._read(f"{theirs}.bias_u")[:, None]
        yield "attention.distance_bias", self._read(f"{theirs}.bias_v")[:, None]
        # Each distance is a row of sines and cosines, which the checkpoint projects on every call.
        width = self.shape.width
        angles = np.outer(range(LONGEST, -LONGEST, -1), 1e-4 ** (np.arange(0, width, 2) / width))
        waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1, dtype=np.float32)
        projection = self._read(f"{theirs}.relative_k_proj.weight")
        keys = np.asarray(waves.reshape(-1, width) @ projection.T, np.float32)
        yield "attention.distances", keys.reshape(2 * LONGEST, self.shape.heads, -1).swapaxes(0, 1)

    def _convolution(self, theirs: str) -> Weights:
        for ours, number in [("expand", 1), ("output", 2)]:
            kernel = self._read(f"{theirs}.pointwise_conv{number}.weight")
            yield f"convolution.{ours}.weight", kernel[..., 0]
        gain, bias, mean, variance = (
            self._read(f"{theirs}.norm.{name}")
            for name in ("weight", "bias", "running_mean", "running_var")
        )
        gain /= np.sqrt(variance + 1e-5)
        kernel = self._read(f"{theirs}.depthwise_conv.weight") * gain[:, None, None]
        yield "convolution.over_time.weight", kernel[:, None]
        yield "convolution.over_time.bias", bias - mean * gain

    def _layer(self, ours: str, theirs: str) -> Weights:
        for part in ("weight", "bias"):
            yield f"{ours}.{part}", self._read(f"{theirs}.{part}")
