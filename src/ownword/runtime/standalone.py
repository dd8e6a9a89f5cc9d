"""Writing a model as files that stock ONNX Runtime and `tokenizers` can open."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ownword.errors import explained, require
from ownword.modelfile import Arrays, Graph
from ownword.output import check_writable, write_atomically
from ownword.text.tokenizers import Tokenizer

_MOST_WEIGHTS = 500_000_000  # an ONNX file holds 2 GB


def export(
    folder: Path,
    graph: Graph,
    weights: Arrays,
    tokenizer: Tokenizer,
    facts: Mapping[str, object],
    force: bool,
) -> None:
    """`facts` become the graph's metadata."""
    size = sum(weights[name].size for name in graph.weights)
    require(size <= _MOST_WEIGHTS, "this model would be over 2 GB, the most that ONNX holds")
    with explained(f"make the folder {folder}", "choose another"):
        folder.mkdir(parents=True, exist_ok=True)
    network, vocabulary = folder / "model.onnx", folder / "tokenizer.json"
    for path in (network, vocabulary):
        check_writable(path, replace=force)
    write_atomically(network, _with_weights(graph, weights, facts).SerializeToString())
    write_atomically(vocabulary, tokenizer.standalone.to_str().encode())


def _with_weights(graph: Graph, weights: Arrays, facts: Mapping[str, object]) -> onnx.ModelProto:
    model = onnx.load_from_string(graph.onnx)
    for tensor in model.graph.initializer:
        tensor.CopyFrom(
            numpy_helper.from_array(weights[tensor.name].astype(np.float32), tensor.name)
        )
    for value in [*model.graph.input, *model.graph.output]:
        value.type.tensor_type.shape.dim[0].dim_param = "batch"
    helper.set_model_props(model, {name: str(fact) for name, fact in facts.items()})
    return model
