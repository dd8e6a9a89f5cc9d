"""Turning a graph of one time step into one that takes many steps in a call."""

import onnx
from onnx import NodeProto, TensorProto, helper

from ownword.modelfile import Graph


def unrolled(step: Graph) -> Graph:
    """Takes some `tokens`, their `places` (time, batch) and a `start`; gives each step's state.

    It predicts nothing, as the output layer is most of a step's work. What does not depend on the
    state is worked out before the loop, once for each of `tokens`.
    """
    model = onnx.load_from_string(step.onnx)
    graph = model.graph
    nodes = _needed_for("next_state", list(graph.node))
    of_state, of_tokens = _depending_on("state", nodes), _depending_on("tokens", nodes)
    outside = [node for node in nodes if node.output[0] not in of_state]
    inside = [node for node in nodes if node.output[0] in of_state]
    used = {name for node in nodes for name in node.input}
    rows = sorted({name for node in inside for name in node.input} & (of_tokens - of_state))
    for node in inside:
        node.input[:] = [name + "/now" * (name in rows) for name in node.input]
    picking = [helper.make_node("Gather", [name, "place"], [name + "/now"]) for name in rows]
    body = helper.make_graph(
        [*picking, *inside, helper.make_node("Identity", ["next_state"], ["noted"])],
        "step",
        [graph.input[1], _value("place", TensorProto.INT64)],
        [helper.make_value_info(name, graph.input[1].type) for name in ("next_state", "noted")],
    )
    scan = helper.make_node(
        "Scan", ["start", "places"], ["end", "states"], body=body, num_scan_inputs=1
    )
    inputs = [_value(name, TensorProto.INT64) for name in ("tokens", "places")] + [_value("start")]
    weights = [weight for weight in graph.initializer if weight.name in used]
    graph.CopyFrom(helper.make_graph([*outside, scan], "text", inputs, [_value("states")], weights))
    return Graph(model.SerializeToString(), [name for name in step.weights if name in used])


def sampling_loop(step: Graph) -> Graph:
    """Takes a `first` token, a `start` and `noise` (time, 1, vocabulary); gives a token a step.

    Each is the one whose log-probability less the noise is largest, and is read next.
    """
    model = onnx.load_from_string(step.onnx)
    graph, (token, state) = model.graph, model.graph.input
    choosing = [
        helper.make_node("Sub", ["log_probs", "now"], ["noisy"]),
        helper.make_node("ArgMax", ["noisy"], ["next"], axis=1, keepdims=0),
        helper.make_node("Identity", ["next"], ["noted"]),
    ]
    like = {"next": token, "next_state": state, "noted": token}
    outputs = [helper.make_value_info(name, each.type) for name, each in like.items()]
    body = helper.make_graph(
        [*graph.node, *choosing], "step", [token, state, _value("now")], outputs
    )
    scan = helper.make_node(
        "Scan",
        ["first", "start", "noise"],
        ["last", "end", "written"],
        body=body,
        num_scan_inputs=1,
    )
    inputs = [_value("first", TensorProto.INT64), _value("start"), _value("noise")]
    outputs = [_value("written", TensorProto.INT64), _value("end")]
    graph.CopyFrom(helper.make_graph([scan], "sampling", inputs, outputs, list(graph.initializer)))
    return Graph(model.SerializeToString(), step.weights)


def _needed_for(output: str, nodes: list[NodeProto]) -> list[NodeProto]:
    needed = {output}
    for node in reversed(nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
    return [node for node in nodes if needed.intersection(node.output)]


def _depending_on(source: str, nodes: list[NodeProto]) -> set[str]:
    names = {source}
    for node in nodes:
        if names.intersection(node.input):
            names.update(node.output)
    return names


def _value(name: str, kind: int = TensorProto.FLOAT) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, None)
