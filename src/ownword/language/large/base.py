"""The published transformer, and how its checkpoint becomes our int8 weights."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Self

import numpy as np

from ownword.modelfile import Arrays, ModelFile
from ownword.networks.config import TransformerShape
from ownword.pretrained.cache import Identity, Pretrained
from ownword.pretrained.checkpoint import SavedModel
from ownword.pretrained.download import Release
from ownword.runtime.quantize import INT8_SUFFIX, SCALE_SUFFIX, quantize, rotated
from ownword.runtime.stepper import Floats
from ownword.text.files import PathLike

PUBLISHED = Identity("HuggingFaceTB/SmolLM2-135M", "a0a56d767e2014cd")
REVISION = "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"

_SUPPORTED = {"model_type": "llama", "hidden_act": "silu", "tie_word_embeddings": True}
_LAYERS = {  # ours, and those of theirs that it joins
    "attention_norm": ["input_layernorm"],
    "query_key_value.base": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "attention_output.base": ["self_attn.o_proj"],
    "feed_forward_norm": ["post_attention_layernorm"],
    "gate_and_up.base": ["mlp.gate_proj", "mlp.up_proj"],
    "down.base": ["mlp.down_proj"],
}


class Llama(SavedModel):
    family = "Llama"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        config = self.config
        self._require_settings(config, _SUPPORTED)
        self.shape = TransformerShape(
            vocabulary=config["vocab_size"],
            width=config["hidden_size"],
            inner=config["intermediate_size"],
            heads=config["num_attention_heads"],
            key_heads=config["num_key_value_heads"],
            blocks=config["num_hidden_layers"],
            rotary_base=config.get("rope_parameters", config)["rope_theta"],
            epsilon=config["rms_norm_eps"],
        )
        self.fingerprint = self._fingerprint(list(json.loads(self.tokenizer)["model"]["vocab"]))

    def weights(self) -> Iterator[tuple[str, Floats]]:
        """One at a time, under the names that `Transformer` gives them."""
        for index in range(self.shape.blocks):
            for ours, theirs in _LAYERS.items():
                parts = [self._read(f"model.layers.{index}.{name}.weight") for name in theirs]
                yield f"blocks.{index}.{ours}.weight", np.concatenate(parts)
        yield "norm.weight", self._read("model.norm.weight")
        yield "output.weight", self._read("model.embed_tokens.weight")


class LargeBase(Pretrained[Llama]):
    kind, conversion = "converted transformer", 1
    release = Release(PUBLISHED.name, REVISION, "270 MB", "large_from")

    @classmethod
    def published(cls, folder: PathLike | None = None) -> Self:
        return cls(PUBLISHED, None if folder is None else Path(folder))

    def _open(self, folder: Path) -> Llama:
        return Llama.open(folder)

    def _converted(self, checkpoint: Llama) -> ModelFile:
        """It holds no graph, as that would take PyTorch to make. The adapters bring theirs."""
        weights: Arrays = {}
        for name, weight in checkpoint.weights():
            if weight.ndim == 2:
                weights[name + INT8_SUFFIX], weights[name + SCALE_SUFFIX] = quantize(
                    rotated(weight)
                )
            else:
                weights[name] = weight
        description = {
            "shape": asdict(checkpoint.shape),
            "tokenizer": checkpoint.tokenizer,
            "start": checkpoint.config["bos_token_id"],
        }
        return ModelFile(self.kind, description, weights)
