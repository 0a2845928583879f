"""How many threads, and how much of the text, fit a memory budget at once."""

import numpy as np

from asrlm.arrays import Ints
from asrlm.errors import require
from asrlm.kernels import kernel
from asrlm.ngram.disk.buckets import PIECE
from asrlm.parallel import thread_count
from asrlm.text.reading import MAX_TOKENS

# Allowances for Python with Numba's compiler, a thread's buffers, a word with its arrays, and a
# token's counts at each order. They are estimates: the benchmarks check only their sum.
_PROGRAM_BYTES, _THREAD_BYTES, _WORD_BYTES, _BYTES_A_TOKEN_AND_ORDER = 230e6, 15e6, 250, 28
# Enough that the work done for each word of the vocabulary is a small part of a partition.
_AMPLE_TOKENS = 1 << 22


def threads_within(memory: int) -> int:
    """Threads get an eighth of what Python leaves."""
    return max(1, int((memory - _PROGRAM_BYTES) / 8 / _THREAD_BYTES))


def partition_words(times: Ints, order: int, memory: int) -> Ints:
    """A partition for each word, in runs whose occurrences can be worked on in ``memory``."""
    fixed = _PROGRAM_BYTES + _THREAD_BYTES * thread_count() + _WORD_BYTES * len(times)
    per_token = _BYTES_A_TOKEN_AND_ORDER * order
    largest = max(PIECE, times.max(initial=0))
    needed = fixed + per_token * largest
    require(
        needed <= memory,
        f"--memory is too small: this needs at least {needed / 2**20 + 1:.0f}M. Python takes "
        f"{fixed / 2**20:.0f}M, and the n-grams after any one word must fit in the rest.",
    )
    require(
        largest * order <= MAX_TOKENS,
        f"at order {order}, a word may occur at most {MAX_TOKENS // order:,} times.",
    )
    room = min((memory - fixed) / per_token, max(_AMPLE_TOKENS, 50 * len(times)))
    return _fill(times.astype(np.int64), int(room))


@kernel
def _fill(times: Ints, room: int) -> Ints:
    partition_of = np.empty(len(times), np.int32)
    partition = used = 0
    for word, count in enumerate(times):
        if used and used + count > room:
            partition, used = partition + 1, 0
        partition_of[word], used = partition, used + count
    return partition_of
