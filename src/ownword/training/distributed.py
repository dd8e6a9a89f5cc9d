"""Distributed data-parallel (DDP) training, in the processes that `torchrun` starts.

Rank 0 alone reads the text, watches the clock, validates and writes. So the others need no
files, and cannot disagree with it about when to stop.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed.rendezvous import rendezvous

from ownword.errors import OwnwordError, Template
from ownword.training.device import CPU, device_named
from ownword.training.launch import launch

_TIME_TO_GATHER = timedelta(days=1)  # rank 0 may have a great deal to tokenise first
_TIME_TO_ANSWER = timedelta(minutes=30)


@dataclass(frozen=True)
class Group:
    """A process group. In a group of one, nothing is sent."""

    rank: int = 0
    size: int = 1
    handle: Any = None

    def shard(self, count: int) -> slice:
        return slice(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    def broadcast_object(self, message: Any = None) -> Any:
        """The message of rank 0."""
        messages = [message]
        if self.size > 1:
            dist.broadcast_object_list(messages, 0, self.handle, device=CPU)
        return messages[0]

    def broadcast(self, tensor: Tensor) -> Tensor:
        """Overwritten with that of rank 0."""
        assert tensor.is_contiguous()  # as NCCL insists
        if self.size > 1:
            dist.broadcast(tensor, 0, self.handle)
        return tensor

    def all_reduce(self, tensor: Tensor) -> Tensor:
        """Overwritten with the sum of everyone's."""
        if self.size > 1:
            dist.all_reduce(tensor, group=self.handle)
        return tensor

    def data_parallel(self, task: nn.Module) -> nn.Module:
        """The task, with its gradients averaged over the group."""
        if self.size == 1:
            return task
        parallel = nn.parallel.DistributedDataParallel
        return parallel(task, process_group=self.handle, forward_sync_buffers=False)


SINGLE_PROCESS = Group()


@contextmanager
def process_group(device_name: str | None) -> Iterator[Group]:
    """With the other processes that `torchrun` started, if there are any."""
    own = launch()
    if own.processes == 1:
        yield SINGLE_PROCESS
        return
    if own.local_processes == own.processes and os.name == "posix":
        for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(name, socket.if_indextoname(1))  # loopback
    has_nccl = device_named(device_name).type == "cuda" and dist.is_nccl_available()
    backend = "cpu:gloo,cuda:nccl" if has_nccl else "gloo"
    try:
        store, rank, size = next(rendezvous("env://", timeout=_TIME_TO_GATHER))
        # torchrun's store outlives a restart, with the addresses of the processes that were lost.
        store = dist.PrefixStore(f"ownword/{own.restarts}", store)  # type: ignore[attr-defined]
        dist.init_process_group(backend, None, _TIME_TO_GATHER, size, rank, store)
        yield Group(rank, size, dist.new_group(timeout=_TIME_TO_ANSWER))
    except RuntimeError as error:
        if not isinstance(error, dist.DistError) and "gloo" not in str(error):
            raise
        raise OwnwordError(
            "lost touch with another process", Template("run it again with {resume=True}")
        ) from error
    finally:
        if dist.is_initialized():
            dist.destroy_process_group()
