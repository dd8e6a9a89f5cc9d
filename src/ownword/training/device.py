"""Choosing the device that trains, setting it up, and measuring its speed."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache

import torch

from ownword.errors import OwnwordError, Template, require
from ownword.networks.cells import CELLS, recur
from ownword.networks.config import CellKind
from ownword.networks.onednn import runs_bfloat16
from ownword.training.launch import launch

CPU = torch.device("cpu")
_USE_CPU = Template("use {device=cpu}")

log = logging.getLogger(__name__)


def device_named(name: str | None) -> torch.device:
    """By default a GPU if one works. Processes that train together each take their own."""
    gpus = torch.cuda.device_count() if name != "cpu" and torch.cuda.is_available() else 0
    if name == "cpu" or (name in (None, "auto") and not gpus):
        return CPU
    number, own = (name or "").partition(":")[2], launch()
    require(
        not number or own.local_processes <= 1,
        "each process needs a GPU",
        Template("use {device=cuda}"),
    )
    index = int(number or own.local_rank)
    require(index < gpus, f"PyTorch finds no GPU cuda:{index}", _USE_CPU)
    gpu = torch.device("cuda", index)
    if fault := _fault_in_a_step(gpu):
        require(_may_fall_back(name), f"PyTorch cannot train on {gpu}: {fault}", _USE_CPU)
        log.warning("PyTorch cannot train on %s (%s), so the processor is used.", gpu, fault)
    return CPU if fault else gpu


def on_device[Result](name: str | None, work: Callable[[torch.device], Result]) -> Result:
    """If a GPU that nobody asked for runs out of memory, `work` is called again without it."""
    device = device_named(name)
    try:
        with _isolated(device):
            return work(device)
    except RuntimeError as error:  # cuDNN and cuBLAS have their own words for it
        if device == CPU or not re.search("out of memory|ALLOC(ATION)?_FAILED", str(error)):
            raise
    # Only now has the failed run let go of its tensors.
    torch.cuda.empty_cache()
    if not _may_fall_back(name):
        raise OwnwordError(f"{device} ran out of memory", "free some of it", _USE_CPU)
    log.warning("%s ran out of memory, so the processor takes over.", device)
    with _isolated(CPU):
        return work(CPU)


def _may_fall_back(name: str | None) -> bool:
    return name in (None, "auto") and launch().processes == 1


def _fault_in_a_step(gpu: torch.device) -> str:
    """PyTorch counts a card as available even if its build has no code for it, or it is full."""
    try:
        with torch.random.fork_rng([gpu.index]), torch.enable_grad():
            layer = torch.nn.LSTM(8, 8, device=gpu)
            outputs = layer(torch.ones(2, 2, 8, device=gpu))[0][-1]
            (outputs @ outputs.T).sum().backward()
            torch.cuda.synchronize(gpu)
    except RuntimeError as error:
        return str(error).strip().partition("\n")[0]
    return ""


@contextmanager
def _isolated(device: torch.device) -> Iterator[None]:
    """Set PyTorch up for training, and leave the caller's random numbers as they were."""
    gpus = [device.index] if device.type == "cuda" else []
    with ExitStack() as stack:
        stack.enter_context(torch.random.fork_rng(gpus))
        stack.enter_context(torch.enable_grad())
        if gpus:
            stack.enter_context(torch.cuda.device(device))
        # Saturated gates give gradients so small that x86 handles them a hundred times slower.
        torch.set_flush_denormal(True)
        stack.callback(torch.set_flush_denormal, False)
        yield


def making_tensors_on(device: torch.device) -> AbstractContextManager[object]:
    """A default device slows every call a little, so the processor goes without."""
    return nullcontext() if device.type == "cpu" else device


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16) if has_bfloat16(device) else nullcontext()


@cache  # every step asks
def has_bfloat16(device: torch.device) -> bool:
    """Only in hardware: emulated bfloat16 is slower than float32."""
    if device.type != "cpu":
        return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return bool(native and runs_bfloat16())  # oneDNN runs the fused LSTM


def precision_on(device: torch.device) -> str:
    return "bfloat16" if has_bfloat16(device) else "float32"


def saturating_batch(device: torch.device) -> int:
    """As many sequences as keep it busy."""
    return 64 if device.type == "cpu" else 512


def compute_budget(deadline: float | None, cell: CellKind, device: torch.device) -> float:
    """The weights times tokens that there is time to train; 0 with no deadline."""
    if not deadline:
        return 0.0
    layer = CELLS[cell].layer(64, 256).to(device)
    x = torch.ones(16, saturating_batch(device), 64, device=device)  # (time, batch, features)
    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        with mixed_precision(device):
            loss = recur(layer, x)[0].sum()
        loss.backward()
        loss.item()  # waits for a GPU
        seconds.append(time.perf_counter() - start)
    work = sum(weight.numel() for weight in layer.parameters()) * x[..., 0].numel()
    return work / min(seconds) * max(deadline - time.monotonic(), 1.0)
