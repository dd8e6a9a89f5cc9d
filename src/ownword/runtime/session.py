"""ONNX Runtime sessions. This is the only module that imports it."""

import os
from pathlib import Path
from typing import Literal

import numpy as np

from ownword.modelfile import Arrays, Graph
from ownword.runtime.quantize import INT8_SUFFIX, SCALE_SUFFIX, quantize

# Its official builds report usage to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()  # for Windows tracing, and if it was imported earlier

Precision = Literal["int8", "float32"]

_PROVIDERS = ["CPUExecutionProvider"]


def open_session(
    graph: Graph, weights: Arrays, *, parallel: bool, takes_turns: bool = False
) -> onnxruntime.InferenceSession:
    """With `parallel`, each call is spread over the cores.

    Its threads then spin until the next call, unless it `takes_turns` with other work.
    """
    arrays = dict(weights)
    for name in graph.weights:
        if name.endswith(INT8_SUFFIX) and name not in weights:
            matrix = name.removesuffix(INT8_SUFFIX)
            arrays[name], arrays[matrix + SCALE_SUFFIX] = quantize(weights[matrix])
        elif not name.endswith((INT8_SUFFIX, SCALE_SUFFIX)):
            arrays[name] = np.ascontiguousarray(weights[name], np.float32)
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(arrays[name]) for name in graph.weights]
    options = _options(parallel, takes_turns)
    options.add_external_initializers(graph.weights, values)  # copied as the session opens
    return onnxruntime.InferenceSession(graph.onnx, options, providers=_PROVIDERS)


def open_onnx(path: Path, *, parallel: bool) -> onnxruntime.InferenceSession:
    """A file that another project made, with its weights in it."""
    return onnxruntime.InferenceSession(path, _options(parallel, True), providers=_PROVIDERS)


def _options(parallel: bool, takes_turns: bool) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.enable_mem_pattern = False  # it would keep a plan for every batch size ever seen
    options.intra_op_num_threads = 0 if parallel else 1
    options.add_session_config_entry("session.force_spinning_stop", str(int(takes_turns)))
    options.log_severity_level = 3
    return options
