"""What this processor can do."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn


@contextmanager
def isolated() -> Iterator[None]:
    """Set PyTorch up for training, and leave the caller's random numbers as they were."""
    # Saturated gates give gradients so small that x86 handles them a hundred times slower.
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            yield
    finally:
        torch.set_flush_denormal(False)


def has_bfloat16() -> bool:
    """Only in hardware: emulated bfloat16 is slower than float32."""
    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    # oneDNN runs the fused LSTM, and can be told to ignore those instructions.
    return bool(native and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def work_until(deadline: float | None, layer_type: type[nn.RNN | nn.GRU | nn.LSTM]) -> float:
    """The weights times tokens that there is time to train; 0 with no deadline."""
    if not deadline:
        return 0.0
    return training_speed(layer_type) * max(deadline - time.monotonic(), 1.0)


def training_speed(layer_type: type[nn.RNN | nn.GRU | nn.LSTM]) -> float:
    """Weights times tokens that a mid-sized layer trains each second, forward and backward."""
    dtype = torch.bfloat16 if has_bfloat16() else torch.float32
    layer = layer_type(64, 256).to(dtype)
    x = torch.ones(16, 64, 64, dtype=dtype)  # (time, batch, features)
    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        layer(x)[0].sum().backward()
        seconds.append(time.perf_counter() - start)
    return sum(weight.numel() for weight in layer.parameters()) * 16 * 64 / min(seconds)
