"""Several systems' lattices as one, in which each has its share of the probability."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from asrlm.arrays import offsets
from asrlm.errors import examples, require
from asrlm.lattice.decoding import POSTERIOR_BEAM
from asrlm.lattice.graphs import connect, join
from asrlm.lattice.joining import in_words
from asrlm.lattice.lattice import (
    END,
    EPSILON,
    Arcs,
    Lattice,
    no_alignments,
    node_count,
    number_words,
)
from asrlm.lattice.options import Scales
from asrlm.lattice.paths import log_sums_from_start, prune_lattice
from asrlm.progress import say


def combine_lattices(
    systems: Sequence[Iterable[Lattice]], weights: Sequence[float] = ()
) -> Iterator[Lattice]:
    """A lattice for each utterance of any system, ready for MBR decoding.

    The systems have equal ``weights`` by default, and may list their utterances in any order.
    """
    require(
        len(weights) in (0, len(systems)),
        f"there are {len(systems)} systems and {len(weights)} --weight. Give each one, or none.",
    )
    require(all(0 < weight < math.inf for weight in weights), "each --weight must be above 0.")
    shares = weights or [1.0] * len(systems)
    return (_union(lattices, shares) for lattices in _by_utterance(systems))


def _by_utterance(systems: Sequence[Iterable[Lattice]]) -> Iterator[list[Lattice | None]]:
    streams = [iter(system) for system in systems]
    waiting: list[dict[str, Lattice]] = [{} for _ in streams]
    seen, partial = set(), []

    def find(system: int, key: str) -> Lattice | None:
        while key not in waiting[system] and (lattice := next(streams[system], None)):
            require(lattice.key not in waiting[system], f"utterance {lattice.key} is there twice.")
            waiting[system][lattice.key] = lattice
        return waiting[system].pop(key, None)

    for leader, stream in enumerate(streams):
        while lattice := next(iter(waiting[leader].values()), None) or next(stream, None):
            require(lattice.key not in seen, f"utterance {lattice.key} is there twice.")
            seen.add(lattice.key)
            waiting[leader][lattice.key] = lattice
            found = [find(system, lattice.key) for system in range(len(streams))]
            partial += [lattice.key] * (not all(found))
            yield found
    require(
        len(partial) < len(seen) or not seen,
        f"no utterance is in every system ({examples(partial)}). Check that they are of one set.",
    )
    if partial:
        say(f"some systems lack these utterances ({len(partial)}): {examples(partial)}")


def _require_one_case(parts: Sequence[Lattice]) -> None:
    first, *others = (set(part.words[END + 1 :]) for part in parts)
    for other in others:
        folded = set(map(str.casefold, first)) & set(map(str.casefold, other))
        require(
            len(folded) < 2 or 2 * len(first & other) >= len(folded),
            f"utterance {parts[0].key}: the systems differ in upper and lower case. Convert one.",
        )


def _union(lattices: Sequence[Lattice | None], shares: Sequence[float]) -> Lattice:
    present = [(lattice, share) for lattice, share in zip(lattices, shares, strict=True) if lattice]
    present = [(lattice, share) for lattice, share in present if len(lattice.graph)] or present[:1]
    if not len(present[0][0].graph):
        return present[0][0]
    parts = [in_words(prune_lattice(lattice, POSTERIOR_BEAM)) for lattice, _ in present]
    _require_one_case(parts)
    words, word_of = number_words([word for part in parts for word in part.words])
    first_word = offsets(np.array([len(part.words) for part in parts]))
    starts = 1 + offsets(np.array([node_count(part.arcs) for part in parts]))
    scores = [part.log_weights() for part in parts]
    masses = np.array(
        [log_sums_from_start(p.arcs, s)[-1] for p, s in zip(parts, scores, strict=True)]
    )
    weights = np.array([share for _, share in present])

    # Each part keeps its own nodes, between an epsilon from a new start and an arc to a new end.
    renamed = (
        p.arcs._replace(word=word_of[f + p.arcs.word])
        for p, f in zip(parts, first_word, strict=False)
    )
    inner, count = join(list(renamed), starts[:-1]), len(parts)
    source = np.concatenate([[0] * count, inner.source, starts[1:] - 1], dtype=np.int32)
    target = np.concatenate([starts[:-1], inner.target, [starts[-1]] * count], dtype=np.int32)
    word = np.concatenate([[EPSILON] * count, inner.word, [END] * count], dtype=np.int32)
    score = np.concatenate([np.log(weights / weights.sum()) - masses, *scores, [0] * count])
    arcs, kept = connect(Arcs(source, target, word), np.arange(len(word)))
    times, timed = None, [part.times for part in parts if part.times is not None]
    if len(timed) == count:
        ends = [[[own.max()] * 2] for own in timed]
        times = np.concatenate([np.zeros((count, 2)), *timed, *ends])[kept]
    graph, nothing = score[kept].astype(np.float32), np.zeros(len(kept), np.float32)
    combined = Lattice(parts[0].key, words, arcs, graph, nothing, no_alignments(len(kept)), times)
    return replace(combined, scales=Scales(1.0, 0.0))
