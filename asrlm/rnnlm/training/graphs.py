"""CUDA graphs. A step is hundreds of small kernels, which take longer to launch than to run."""

import gc
from collections.abc import Callable

import torch

_EAGER_CALLS = 2  # The libraries set themselves up in the first calls, which cannot be recorded.


class Replayed:
    """Calls ``job``, which must read and write the same tensors each time."""

    def __init__(self, job: Callable[[], None]) -> None:
        self._job, self._calls = job, 0
        self._graph, self._stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()

    def __call__(self) -> None:
        self._calls += 1
        if self._calls <= _EAGER_CALLS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._job()
            torch.cuda.current_stream().wait_stream(self._stream)
            return
        if self._calls == _EAGER_CALLS + 1:
            gc.collect()  # Freeing an earlier run's graph in the middle of a recording spoils it.
            with torch.cuda.graph(
                self._graph, stream=self._stream, capture_error_mode="thread_local"
            ):
                self._job()
        self._graph.replay()
