"""The processes that train together. Without ``torchrun`` there is one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import numba
import torch
from torch import Tensor, distributed

from asrlm.errors import InputError, require
from asrlm.parallel import Device, at_most_threads, thread_count
from asrlm.rnnlm.devices import choose_device, use_own_threads

Item = TypeVar("Item")

# The others wait while the leader clusters a large text.
_PATIENCE = timedelta(hours=12)


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def own(self, rows: int) -> slice:
        """This process's part of a batch."""
        return slice(rows // self.size * self.rank, rows // self.size * (self.rank + 1))

    def add_up(self, tensor: Tensor) -> None:
        """Replace ``tensor`` by its sum over the team."""
        if self.size > 1:
            distributed.all_reduce(tensor)

    def gather(self, item: Item) -> list[Item]:
        """Everyone's ``item``, by rank."""
        items = [item] * self.size
        if self.size > 1:
            distributed.all_gather_object(items, item)
        return items

    def from_leader(self, job: Callable[[], Item]) -> Item:
        """Run ``job`` in one process, and give its result or its refusal to all."""
        outcome: list[Any] = [None]
        if self.leads:
            try:
                outcome = [job()]
            except InputError as error:
                outcome = [error]
        if self.size > 1:
            distributed.broadcast_object_list(outcome, device=torch.device("cpu"))
        if isinstance(outcome[0], InputError):
            raise outcome[0]
        return outcome[0]


@contextmanager
def join_team(wanted: Device) -> Iterator[Team]:
    """Take this process's GPU or its share of the cores, and meet the others."""
    device, neighbours = choose_device(wanted), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    launched = distributed.is_available() and distributed.is_torchelastic_launched()
    if launched and device.type == "cuda":
        require(
            neighbours <= torch.cuda.device_count(),
            f"{neighbours} processes share {torch.cuda.device_count()} GPUs. Start one for each.",
        )
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    with at_most_threads(max(1, thread_count() // neighbours)):
        numba.set_num_threads(min(thread_count(), numba.config.NUMBA_NUM_THREADS))
        use_own_threads()
        if not launched:
            yield Team(device)
            return
        if ours := not distributed.is_initialized():
            backend = "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo"
            distributed.init_process_group(backend, timeout=_PATIENCE)
        try:
            yield Team(device, distributed.get_rank(), distributed.get_world_size())
        finally:
            if ours:
                distributed.destroy_process_group()
