"""What `torchrun` tells each process that it starts. Reading it needs no PyTorch."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Launch:
    rank: int = 0  # the process with rank 0 leads
    processes: int = 1
    local_rank: int = 0  # among those on this machine
    local_processes: int = 1
    restarts: int = 0


def launch() -> Launch:
    if not {"RANK", "WORLD_SIZE", "MASTER_ADDR"} <= os.environ.keys():
        return Launch()
    names = ["RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE", "TORCHELASTIC_RESTART_COUNT"]
    return Launch(*(int(os.environ.get(name, 0)) for name in names))
