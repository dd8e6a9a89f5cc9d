"""Turning a network's method into ONNX graphs that name their weights instead of holding them."""

import io
import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
import torch
from onnx import NodeProto, TensorProto, numpy_helper
from onnx.helper import make_node, make_opsetid
from torch import Tensor, nn

from ownword.modelfile import Arrays, Graph
from ownword.runtime.quantize import AFTER_SILU, INT8_SUFFIX, SCALE_SUFFIX, Rounding

_PREFIX = "network."
_SMALL_MATRIX = 1 << 16

RoundingOf = Callable[[str], Rounding | None]  # by a matrix's name; None keeps it in float32


def weights_of(network: nn.Module) -> Arrays:
    """A copy of every weight. Tied weights appear once."""
    return {name: weight.numpy(force=True).copy() for name, weight in network.named_parameters()}


def export(
    network: nn.Module,
    method: Callable[..., Any],
    inputs: dict[str, Tensor],
    outputs: list[str],
    rounding: RoundingOf,
    free_axes: dict[str, list[int]] | None = None,
) -> dict[str, Graph]:
    """A float32 and an int8 graph. Unless `free_axes` differs, first axes may have any length."""
    axes = {name: [0] for name in [*inputs, *outputs]} | (free_axes or {})
    model = _trace(network, method, inputs, outputs, axes)
    shapes = {name: tuple(weight.shape) for name, weight in network.named_parameters()}
    exact = _with_external_weights(model, shapes)
    _use_int8_products(model, shapes, rounding)
    return {"float32": exact, "int8": _with_external_weights(model, shapes)}


class _Method(nn.Module):
    def __init__(self, network: nn.Module, method: Callable[..., Any]) -> None:
        super().__init__()
        self.network = network
        self.forward = method


def _trace(
    network: nn.Module,
    method: Callable[..., Any],
    inputs: dict[str, Tensor],
    outputs: list[str],
    free_axes: dict[str, list[int]],
) -> onnx.ModelProto:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it is deprecated, but its successor takes 40x as long
        torch.onnx.export(
            _Method(network, method),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=free_axes,
            opset_version=17,
            dynamo=False,
            export_params=False,
            keep_initializers_as_inputs=True,  # or weights that happen to be equal become one
            do_constant_folding=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    del model.graph.input[len(inputs) :]  # the weights
    # A tied weight has two names, and the exporter may pick either.
    first_name = {weight: name for name, weight in network.named_parameters()}
    names = {
        _PREFIX + name: first_name[weight]
        for name, weight in network.named_parameters(remove_duplicate=False)
    }
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.doc_string = ""  # may hold a stack trace, with this computer's paths
    return model


def _use_int8_products(
    model: onnx.ModelProto, shapes: dict[str, tuple[int, ...]], rounding: RoundingOf
) -> None:
    graph = model.graph
    logits = {node.input[0] for node in graph.node if node.op_type == "LogSoftmax"}
    # A layer with a bias is exported as a Gemm, and one without as a Transpose and a MatMul.
    transposed = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0] in shapes
    }
    nodes: list[NodeProto] = []
    for node in graph.node:
        x, weight, bias, *_ = [transposed.get(name, name) for name in node.input] + ["", "", ""]
        # A product of weights alone is worked out once, on loading. A small last one would
        # spend longer on rounding its input than it saved.
        if (
            node.op_type in ("Gemm", "MatMul")
            and weight in shapes
            and x not in shapes
            and not (node.output[0] in logits and math.prod(shapes[weight]) < _SMALL_MATRIX)
            and (chosen := rounding(weight))
        ):
            product = _int8_product if chosen.is_fixed else _rescaled_int8_product
            nodes += product(x, weight, bias, node.output[0], chosen)
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    unused = transposed.keys() - used
    del graph.node[:]
    graph.node.extend(node for node in nodes if node.output[0] not in unused)
    model.opset_import.append(make_opsetid("com.microsoft", 1))


def _int8_product(x: str, weight: str, bias: str, y: str, how: Rounding) -> Iterator[NodeProto]:
    """y = x W' + b, for x that peaks at 1."""
    step, zero = f"{y}/step", f"{y}/zero"
    yield _constant(step, np.float32(1 / (255 - how.zero)))
    yield _constant(zero, np.uint8(how.zero))
    yield make_node("QuantizeLinear", [x, step, zero], [f"{y}/int8"])
    operands = [f"{y}/int8", weight + INT8_SUFFIX, step, weight + SCALE_SUFFIX, zero, "", bias]
    yield make_node("MatMulIntegerToFloat", operands, [y], domain="com.microsoft")


def _rescaled_int8_product(
    x: str, weight: str, bias: str, y: str, how: Rounding
) -> Iterator[NodeProto]:
    """y = x W' + b, with each row of x scaled by its own peak.

    ONNX Runtime's own dynamic quantisation takes one scale for the whole batch, which would
    make a row's result depend on its neighbours.
    """
    yield _constant(f"{y}/least", np.float32(how.least_peak))
    if how is not AFTER_SILU:
        yield make_node("Abs", [x], [f"{y}/size"])
    size = x if how is AFTER_SILU else f"{y}/size"
    yield make_node("ReduceMax", [size], [f"{y}/largest"], axes=[-1])
    yield make_node("Max", [f"{y}/largest", f"{y}/least"], [f"{y}/peak"])
    yield make_node("Div", [x, f"{y}/peak"], [f"{y}/unit"])
    yield from _int8_product(f"{y}/unit", weight, "", f"{y}/product", how)
    yield make_node("Mul", [f"{y}/product", f"{y}/peak"], [f"{y}/scaled" if bias else y])
    if bias:
        yield make_node("Add", [f"{y}/scaled", bias], [y])


def _constant(name: str, value: np.generic) -> NodeProto:
    return make_node("Constant", [], [name], value=numpy_helper.from_array(np.array(value)))


def _with_external_weights(model: onnx.ModelProto, shapes: dict[str, tuple[int, ...]]) -> Graph:
    model = onnx.load_from_string(model.SerializeToString())
    used = {name for node in model.graph.node for name in node.input}
    names = []
    for weight, shape in shapes.items():
        for name, data_type, dims in (
            (weight, TensorProto.FLOAT, shape),
            (weight + INT8_SUFFIX, TensorProto.INT8, shape[::-1]),
            (weight + SCALE_SUFFIX, TensorProto.FLOAT, shape[:1]),
        ):
            if name in used:
                tensor = model.graph.initializer.add(name=name, data_type=data_type, dims=dims)
                tensor.data_location = TensorProto.EXTERNAL
                tensor.external_data.add(key="location", value="weights")
                names.append(name)
    return Graph(model.SerializeToString(), names)
