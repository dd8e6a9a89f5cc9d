"""Processes that train one model together.

The leader alone reads the text, watches the clock, validates and writes. So the others need no
files, and cannot disagree with it about when to stop.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed.rendezvous import rendezvous

from ownword.errors import OwnwordError
from ownword.training.hardware import CPU
from ownword.training.launch import launch

_TIME_TO_GATHER = timedelta(days=1)  # the leader may have a great deal to tokenise first
_TIME_TO_ANSWER = timedelta(minutes=30)


@dataclass(frozen=True)
class Team:
    """In a team of one, nothing is sent."""

    rank: int = 0
    size: int = 1
    group: Any = None

    def share_of(self, count: int) -> slice:
        return slice(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    def told(self, message: Any = None) -> Any:
        """The leader's message."""
        messages = [message]
        if self.size > 1:
            dist.broadcast_object_list(messages, 0, self.group, device=CPU)
        return messages[0]

    def leaders(self, tensor: Tensor) -> Tensor:
        """Overwritten with the leader's."""
        assert tensor.is_contiguous()  # as NCCL insists
        if self.size > 1:
            dist.broadcast(tensor, 0, self.group)
        return tensor

    def summed(self, tensor: Tensor) -> Tensor:
        """Overwritten with the sum of everyone's."""
        if self.size > 1:
            dist.all_reduce(tensor, group=self.group)
        return tensor

    def averaging(self, task: nn.Module) -> nn.Module:
        """The task, with its gradients averaged over the team."""
        if self.size == 1:
            return task
        parallel = nn.parallel.DistributedDataParallel
        return parallel(task, process_group=self.group, forward_sync_buffers=False)


ALONE = Team()


@contextmanager
def gathered(device: torch.device) -> Iterator[Team]:
    """With the other processes that `torchrun` started, if there are any."""
    own = launch()
    if own.processes == 1:
        yield ALONE
        return
    if own.local_processes == own.processes and os.name == "posix":
        for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(name, socket.if_indextoname(1))  # loopback
    has_nccl = device.type == "cuda" and dist.is_nccl_available()
    backend = "cpu:gloo,cuda:nccl" if has_nccl else "gloo"
    try:
        store, rank, size = next(rendezvous("env://", timeout=_TIME_TO_GATHER))
        # torchrun's store outlives a restart, with the addresses of the processes that were lost.
        store = dist.PrefixStore(f"ownword/{own.restarts}", store)  # type: ignore[attr-defined]
        dist.init_process_group(backend, None, _TIME_TO_GATHER, size, rank, store)
        yield Team(rank, size, dist.new_group(timeout=_TIME_TO_ANSWER))
    except RuntimeError as error:
        if not isinstance(error, dist.DistError) and "gloo" not in str(error):
            raise
        raise OwnwordError(
            "lost touch with another process; run the same command with --resume"
        ) from error
    finally:
        if dist.is_initialized():
            dist.destroy_process_group()
