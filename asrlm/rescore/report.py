"""What rescoring did to the word error rate, and how much more the lattices could give."""

from collections.abc import Iterable, Iterator
from itertools import chain

from asrlm.evaluate.wer import CASE_DIFFERS, Transcripts, case_differs, check_ids, word_errors
from asrlm.lattice.decoding import Hypothesis, decode
from asrlm.lattice.lattice import Lattice
from asrlm.lattice.oracle import oracle_words
from asrlm.rescore.rescorer import Rescorer


class Report:
    """Watches lattices on their way into a rescorer, and results on their way out."""

    def __init__(self, rescorer: Rescorer, references: Transcripts) -> None:
        self._rescorer, self._references = rescorer, references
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
            self._found["oracle"][lattice.key] = oracle_words(scaled, reference)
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

    def lines(self, source: str) -> list[str]:
        """The report on all that has passed. ``source`` names the references in messages."""
        references, rescorer = self._references, self._rescorer
        check_ids(references, list(self._found["rescored"]), source)
        lines = [CASE_DIFFERS] * case_differs(references, self._found["rescored"])
        lines += [f"{name}: {word_errors(references, own)}" for name, own in self._found.items()]
        words = list(chain.from_iterable(references.values()))
        for name, model in zip(rescorer.options.lm, rescorer.models, strict=True):
            if model.vocabulary.units.are_words and model.vocabulary.mark:
                continue  # It cannot split the references into its subwords.
            oovs = len(words) - int(model.vocabulary.knows(words).sum())
            lines.append(f"{name}: {oovs / len(words):.2%} OOVs in the references ({oovs})")
        return lines
