"""Where work runs. Kernels release the interpreter lock, so plain threads use every core."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Literal, TypeVar

Device = Literal["auto", "cpu", "cuda"]
Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: int | None = None
_this_thread = threading.local()


def use_threads(count: int | None) -> None:
    """Limit all later work to ``count`` threads. ``None`` means every core."""
    global _limit
    _limit = count


def thread_count() -> int:
    """The number of threads that work may use. A worker has only itself."""
    # A cluster job owns only some of the machine's cores.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = _limit or cores or 1
    return min(count, getattr(_this_thread, "limit", count))


@contextmanager
def at_most_threads(count: int) -> Iterator[None]:
    outer = getattr(_this_thread, "limit", sys.maxsize)
    _this_thread.limit = min(count, outer)
    try:
        yield
    finally:
        _this_thread.limit = outer


def _workers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, initializer=lambda: setattr(_this_thread, "limit", 1))


def worker_processes(count: int) -> Executor:
    """For plain Python, which holds the lock. Forking spares a caller's script from being rerun."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    return ProcessPoolExecutor(count, get_context("fork"), _follow_parent)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does."""
    from multiprocessing import parent_process

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=wait, daemon=True).start()


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: Callable[[int], Executor] = _workers,
) -> Iterator[Result]:
    """Like ``map`` on all threads, reading only a few items ahead."""
    threads, items = thread_count(), iter(items)
    opening = deque(islice(items, 2 if threads > 1 else 0))
    shared = len(opening) == 2  # A lone item stays here, and may use every thread itself.
    items = chain((opening.popleft() for _ in range(len(opening))), items)
    if not shared:
        yield from map(function, items)
        return
    with workers(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def in_background(job: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Give a function that waits for the result of ``job``, which runs now if a thread is free."""
    with _workers(1) as pool:
        yield pool.submit(job).result if thread_count() > 1 else job


def slices(start: int, stop: int, size: int = 1 << 18) -> list[slice]:
    """``start:stop`` in pieces for threads to share."""
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]


def thread_shares(count: int) -> list[slice]:
    """``count`` items in one piece for each thread, unless that would be too little work."""
    return slices(0, count, max(1 << 16, -(-count // thread_count())))
