"""Running an ownword model's weights in the usual ways: eager PyTorch and ONNX Runtime."""

import io
import warnings

import numpy as np
import torch
from torch import nn

from ownword.networks.language import LanguageNetwork
from ownword.runtime.session import onnxruntime  # with its telemetry off
from ownword.training.device import CPU, has_bfloat16

DTYPES = [torch.float32, *([torch.bfloat16] if has_bfloat16(CPU) else [])]


class Plain(nn.Module):
    """The model as stock layers, with one multi-layer nn.LSTM."""

    def __init__(self, model):
        super().__init__()
        size = model.architecture
        source = LanguageNetwork(size)
        for name, weight in source.named_parameters():
            weight.data = torch.tensor(model.weights[name], dtype=torch.float32)
        table = source.embedding.weight.detach() * source.input_scale
        self.embedding = nn.Embedding.from_pretrained(table)
        self.lstm = nn.LSTM(size.embedding, size.hidden, size.layers)
        for ours, theirs in zip(self.lstm.parameters(), source.layers.parameters(), strict=True):
            ours.data.copy_(theirs)
        self.head = nn.Sequential(source.norm, source.projection, source.output)
        self.eval().requires_grad_(False)

    def zeros(self):
        return self.embedding.weight.new_zeros(self.lstm.num_layers, 1, self.lstm.hidden_size)

    def forward(self, tokens, h, c):
        x, (h, c) = self.lstm(self.embedding(tokens), (h, c))
        return self.head(x), h, c


@torch.inference_mode()
def generate_with_layer(plain, count):
    token, h, c = torch.zeros(1, 1, dtype=torch.long), plain.zeros(), plain.zeros()
    for _ in range(count):
        logits, h, c = plain(token, h, c)
        token = torch.multinomial(logits[0].float().softmax(1), 1)
        token.item()


@torch.inference_mode()
def generate_with_cells(plain, count):
    """The cell function has less overhead than the layer, and NumPy samples sooner than PyTorch."""
    random, token = np.random.default_rng(0), 0
    table, weights = plain.embedding.weight, plain.lstm.all_weights
    states = [(h, h) for h in plain.zeros()]
    for _ in range(count):
        x = table[token : token + 1]
        for depth, layer in enumerate(weights):
            states[depth] = torch.lstm_cell(x, states[depth], *layer)
            x = states[depth][0]
        token = _draw(plain.head(x)[0].float().numpy(), random)


def onnx_session(plain, threads, folder=None):
    """With a folder to work in, it is quantised, which gives ONNX Runtime's own int8 LSTM."""
    graph = io.BytesIO()
    example = (torch.zeros(1, 1, dtype=torch.long), plain.zeros(), plain.zeros())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(plain, example, graph, input_names=["token", "h", "c"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    if not folder:
        return onnxruntime.InferenceSession(graph.getvalue(), options)
    from onnxruntime.quantization import quantize_dynamic

    (folder / "float.onnx").write_bytes(graph.getvalue())
    quantize_dynamic(folder / "float.onnx", folder / "int8.onnx", ["LSTM", "MatMul"])
    return onnxruntime.InferenceSession(folder / "int8.onnx", options)


def generate_with_onnx(session, count):
    random, token = np.random.default_rng(0), np.zeros((1, 1), np.int64)
    h = c = np.zeros(session.get_inputs()[1].shape, np.float32)
    for _ in range(count):
        logits, h, c = session.run(None, {"token": token, "h": h, "c": c})
        token[0, 0] = _draw(logits[0, 0], random)


def _draw(logits, random):
    mass = np.exp(logits - logits.max()).cumsum()
    return int(mass.searchsorted(random.random() * mass[-1]))


@torch.inference_mode()
def score(plain, tokenizer, lines, batch):
    """Lines are sorted by length, so that there is next to no padding."""
    ids = tokenizer.encode("\n" + "\n".join(lines) + "\n").astype(np.int64)
    ends = np.flatnonzero(ids == 0)
    starts, lengths = ends[:-1], np.diff(ends)
    scores = np.empty(len(lines))
    for rows in np.array_split(np.argsort(lengths), -(-len(lines) // batch)):
        time = np.arange(lengths[rows].max() + 1)[:, None]
        tokens = torch.from_numpy(ids.take(starts[rows] + time, mode="clip"))  # (time, batch)
        logits = plain.head(plain.lstm(plain.embedding(tokens[:-1]))[0])
        picked = logits.log_softmax(2, dtype=torch.float32).gather(2, tokens[1:, :, None])[..., 0]
        scores[rows] = (picked.numpy() * (time[1:] <= lengths[rows])).sum(axis=0)
    return scores
