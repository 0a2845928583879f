"""The neural pass: a beam search, one word a step, over many lattices at once.

Each word sequence is evaluated once, however many nodes and lattices it reaches, and each step
makes one call to each model.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from asrlm.arrays import Bools, Floats, Ints, offsets
from asrlm.lattice.graphs import join
from asrlm.lattice.lattice import Arcs, Lattice, node_count
from asrlm.lattice.paths import best_score_to_end
from asrlm.lattice.sorting import first_arcs
from asrlm.models.protocol import LanguageModel
from asrlm.models.spelling import WordStepper
from asrlm.rescore.beam import NONE, TOKEN, Frontier, Graph, Moves, settle
from asrlm.rescore.formula import Formula
from asrlm.rescore.histories import Histories
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.scored import ScoredLattice


class _TokenArcs(NamedTuple):
    """The arcs of the result, between tokens."""

    source: Ints
    target: Ints
    arc: Ints
    log_probs: Floats  # A row for each link.


def neural_pass(
    batch: list[ScoredLattice],
    models: Mapping[int, LanguageModel[Any]],
    starts: Mapping[int, Any],
    shown: Callable[[Lattice], Bools],
    options: RescoreOptions,
) -> tuple[list[ScoredLattice], int]:
    """Replace the stand-ins of ``models``, which are keyed by row. Also count the states made.

    Any ``starts`` are the models' states for each lattice to go on from.
    """
    rows, formula = list(models), Formula.of(options)
    first_node = offsets(np.array([node_count(scored.arcs) for scored in batch]))
    graph, words = _join(batch, first_node, formula, shown)
    scores = np.concatenate([scored.scores for scored in batch], axis=1)

    steppers = [
        WordStepper(
            model,
            model.vocabulary.spell(words, batch[0].lattice.is_list),
            starts[row] if starts else model.start(),
        )
        for row, model in models.items()
    ]
    histories = Histories(steppers, len(batch) if starts else 1, len(words), options.merge_words)
    frontier = Frontier(np.full(first_node[-1], NONE, np.int32), np.full(len(batch), -np.inf))
    tokens, count, links = np.empty(1024, TOKEN), 0, []
    nowhere = np.full(len(batch), NONE, np.int32)
    empty_history = np.arange(len(batch), dtype=np.int32) * bool(starts)
    arrivals = Moves(
        nowhere, nowhere, first_node[:-1].astype(np.int32), empty_history, np.zeros(len(batch))
    )
    log_probs = np.zeros((len(rows), 0), np.float32)
    limits = options.search_beam, options.search_histories
    while True:
        tokens, count, made, questions = settle(
            graph, arrivals, histories.merge_keys, frontier, tokens, count, *limits
        )
        links.append(_with_scores(made, log_probs))
        if not len(questions):
            break
        token, arc, history = questions.T.copy()
        log_probs, longer = histories.extend(history, graph.word[arc])
        (own := scores.take(arc, axis=1))[rows] = log_probs
        score = tokens["score"][token] + formula(own)
        arrivals = Moves(token, arc, graph.target[arc], longer, score)

    joined = _TokenArcs(*map(np.concatenate, zip(*links, strict=True)))
    return _split(batch, first_node, tokens["node"][:count], joined, rows), histories.evaluated


def _join(
    batch: list[ScoredLattice],
    first_node: Ints,
    formula: Formula,
    shown: Callable[[Lattice], Bools],
) -> tuple[Graph, list[str]]:
    """The batch as one graph, and the words that its arcs index."""
    ids: dict[str, int] = {}
    graphs, scores, to_end = [], [], []
    for scored in batch:
        own = np.array([ids.setdefault(word, len(ids)) for word in scored.lattice.words], np.int32)
        own[~shown(scored.lattice)] = NONE
        graphs.append(scored.arcs._replace(word=own[scored.arcs.word]))
        scores.append(formula(scored.scores))
        to_end.append(best_score_to_end(scored.arcs, scores[-1]))
    arcs = join(graphs, first_node[:-1])
    lattice_of = np.repeat(np.arange(len(batch), dtype=np.int32), np.diff(first_node))
    first_arc = first_arcs(arcs.source, first_node[-1])
    graph = Graph(
        first_arc,
        arcs.target,
        arcs.word,
        np.concatenate(scores),
        np.concatenate(to_end),
        lattice_of,
    )
    return graph, list(ids)


def _with_scores(links: Ints, log_probs: Floats) -> _TokenArcs:
    source, target, arc, arrival = links.T
    own = np.zeros((len(links), len(log_probs)), np.float32)
    own[arrival != NONE] = log_probs.T[arrival[arrival != NONE]]
    return _TokenArcs(source, target, arc, own)


def _split(
    batch: list[ScoredLattice], first_node: Ints, node_of: Ints, links: _TokenArcs, rows: list[int]
) -> list[ScoredLattice]:
    """A lattice of tokens and links for each one of the batch."""
    by_node = np.argsort(node_of, kind="stable")
    number = np.empty(len(node_of), np.int32)
    number[by_node] = np.arange(len(node_of))
    first_token = np.searchsorted(node_of[by_node], first_node).astype(np.int32)
    by_arc = np.argsort(links.arc, kind="stable")
    first_arc = offsets(np.array([len(scored.origin) for scored in batch]))
    first_link = np.searchsorted(links.arc[by_arc], first_arc)

    results = []
    for index, scored in enumerate(batch):
        own = by_arc[first_link[index] : first_link[index + 1]]
        arc = links.arc[own] - first_arc[index]
        source, target = (number[ends[own]] - first_token[index] for ends in links[:2])
        scores = scored.scores.take(arc, axis=1)
        scores[rows] = links.log_probs[own].T
        unsorted = Arcs(source, target, scored.arcs.word[arc])
        searched = ScoredLattice(scored.lattice, unsorted, scored.origin[arc], scores)
        results.append(searched.restricted(np.arange(len(own))))
    return results
