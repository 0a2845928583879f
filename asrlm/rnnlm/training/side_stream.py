"""Work that a GPU does beside the rest, as few of a step's kernels fill it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


class SideStream:
    """On a processor the work simply runs in order."""

    def __init__(self, device: torch.device) -> None:
        self._backend = torch.get_device_module(device)
        self._stream = self._backend.Stream()

    @contextmanager
    def fork(self) -> Iterator[None]:
        """The work within follows all earlier work. Keep what it reads alive until ``join``."""
        self._stream.wait_stream(self._backend.current_stream())
        with self._backend.stream(self._stream):
            yield

    def join(self) -> None:
        self._backend.current_stream().wait_stream(self._stream)
