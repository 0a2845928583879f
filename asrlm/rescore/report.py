"""What rescoring did to the word error rate, and how much more the lattices could give."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from asrlm.evaluate.matching import CASE_DIFFERS, Rewrite, case_differs, check_ids, in_form_of
from asrlm.evaluate.wer import Transcripts, count_errors, word_errors
from asrlm.lattice.decoding import Hypothesis, decode
from asrlm.lattice.lattice import Lattice
from asrlm.lattice.nbest import best_paths
from asrlm.lattice.oracle import oracle_words
from asrlm.rescore.rescorer import Rescorer
from asrlm.text.forms import looks_written


class Report:
    """Watches lattices on their way into a rescorer, and results on their way out."""

    def __init__(self, rescorer: Rescorer, references: Transcripts) -> None:
        self._rescorer, self._references = rescorer, references
        self._rewrite: Rewrite | None = None  # Set by the first list that is written text.
        self._found: dict[str, dict[str, tuple[str, ...]]] = {
            name: {} for name in ("first pass", "rescored", "oracle")
        }

    def inputs(self, lattices: Iterable[Lattice]) -> Iterator[Lattice]:
        options = self._rescorer.options
        for lattice in lattices:
            scaled = self._rescorer.with_joiner(lattice).scaled(
                options.lm_scale, options.word_penalty
            )
            self._found["first pass"][lattice.key] = decode(scaled).words
            reference = self._references.get(lattice.key, ())
            self._found["oracle"][lattice.key] = self._oracle(scaled, reference)
            yield lattice

    def hypotheses(self, results: Iterable[Hypothesis]) -> Iterator[Hypothesis]:
        for best in results:
            self._found["rescored"][best.key] = best.words
            yield best

    def lattices(self, results: Iterable[Lattice]) -> Iterator[Lattice]:
        for lattice in results:
            self._found["rescored"][lattice.key] = decode(
                lattice, self._rescorer.options.decode
            ).words
            yield lattice

    def _oracle(self, lattice: Lattice, reference: Sequence[str]) -> tuple[str, ...]:
        is_written = self._rewrite or (lattice.is_list and looks_written(lattice.words))
        if not (lattice.is_list and is_written and len(lattice.graph)):
            return oracle_words(lattice, reference)
        rewrite = self._rewrite = self._rewrite or in_form_of(self._references, lattice.words)
        paths = best_paths(lattice, sys.maxsize).each()
        listed = (lattice.spell(lattice.arcs.word[path]) for path in paths)
        return min(listed, key=lambda words: count_errors(reference, rewrite(words)).errors)

    def lines(self, source: str) -> list[str]:
        """The report on all that has passed. ``source`` names the references in messages."""
        references, rescorer = self._references, self._rescorer
        check_ids(references, list(self._found["rescored"]), source)
        rewrite = self._rewrite or list
        found = {
            name: {key: rewrite(words) for key, words in own.items()}
            for name, own in self._found.items()
        }
        lines = [CASE_DIFFERS] * case_differs(references, found["rescored"])
        lines += [f"{name}: {word_errors(references, own)}" for name, own in found.items()]
        words = list(chain.from_iterable(references.values()))
        for name, model in zip(rescorer.options.lm, rescorer.models, strict=True):
            if model.vocabulary.units.are_words and model.vocabulary.mark:
                continue  # It cannot split the references into its subwords.
            oovs = len(words) - int(model.vocabulary.knows(words, bool(self._rewrite)).sum())
            lines.append(f"{name}: {oovs / len(words):.2%} OOVs in the references ({oovs})")
        return lines
