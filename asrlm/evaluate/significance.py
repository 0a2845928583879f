"""Whether two systems differ by more than chance: a paired bootstrap (Bisani and Ney 2004)."""

from dataclasses import dataclass

import numpy as np

from asrlm.evaluate.wer import Transcripts, errors_by_utterance

_DRAWS = 10_000
_COUNTS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Comparison:
    """The second system's error rate minus the first's, in percent, with its 95% interval."""

    difference: float
    low: float
    high: float
    p_value: float

    def __str__(self) -> str:
        verdict = "significant" if self.p_value < 0.05 else "not significant"
        return (
            f"difference {self.difference:+.2f}, 95% interval {self.low:+.2f} to {self.high:+.2f}, "
            f"p = {self.p_value:.4f}: {verdict} at 0.05"
        )


def compare_systems(
    references: Transcripts, first: Transcripts, second: Transcripts, *others: Transcripts
) -> Comparison:
    """Draw the utterances anew many times, the same for both. ``others`` are more references."""
    both = (errors_by_utterance(references, system, *others).values() for system in (first, second))
    counts = np.array([(a.errors, a.words, b.errors, b.words) for a, b in zip(*both, strict=True)])
    random, size = np.random.default_rng(0), len(counts)
    rounds = np.array_split(np.arange(_DRAWS), min(_DRAWS, 1 + _DRAWS * size // _COUNTS_AT_ONCE))
    drawn = (random.integers(size, size=(len(draws), size)) for draws in rounds)
    sums = np.hstack([[column[chosen].sum(axis=1) for column in counts.T] for chosen in drawn])
    errors_a, words_a, errors_b, words_b = np.column_stack([counts.sum(axis=0), sums])
    whole, *_ = differences = 100 * (errors_b / words_b.clip(1) - errors_a / words_a.clip(1))
    resampled = differences[1:]
    rarer_side = int(min(np.count_nonzero(resampled <= 0), np.count_nonzero(resampled >= 0)))
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Comparison(float(whole), low, high, min(1.0, 2 * (rarer_side + 1) / (_DRAWS + 1)))
