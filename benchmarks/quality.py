"""Judging the paths that a tool chose."""

from pathlib import Path

import numpy as np

import asrlm
from asrlm.evaluate.wer import Transcripts
from asrlm.lattice.lattice import END, Lattice
from asrlm.rnnlm.folder import load_rnnlm
from asrlm.text.vocabulary import BOS, EOS, UNK
from benchmarks.kaldi import LM_SCALE, WORD_PENALTY
from benchmarks.workspace import DECODES, OLD_LM, WORDS


def wer(paths: Transcripts) -> float:
    return asrlm.word_errors(asrlm.read_transcripts(DECODES / "test/text"), paths).percent


def exact_total(paths: Transcripts, network: Path) -> float:
    """The paths' total at weight 0.5, in units of the LM score, with no search and in fp32."""
    total = -WORD_PENALTY * sum(map(len, paths.values()))
    for lattice in asrlm.read_lattices(DECODES / "test", words=WORDS):
        total += _first_pass_score(lattice, [*paths[lattice.key], "</s>"])
    new = load_rnnlm(network, "cpu", exact=True)
    for model, weight in ((new, 0.5), (asrlm.read_arpa(OLD_LM), -0.5)):
        sentences = [[BOS, *model.vocabulary.ids(words), EOS] for words in paths.values()]
        tokens = np.concatenate(sentences).astype(np.int32)
        penalty = new.unknown_penalty * np.count_nonzero(tokens == UNK) if model is new else 0
        total += weight * (model.score_text(tokens).sum() - penalty)
    return float(total)


def _first_pass_score(lattice: Lattice, words: list[str]) -> float:
    """The score of the lattice's best path with these words."""
    scores = lattice.graph + lattice.acoustic.astype(float) / LM_SCALE
    best: dict[int, dict[int, float]] = {0: {0: 0.0}}  # By node, then by words matched.
    for source, target, word, score in zip(*lattice.arcs, scores, strict=True):
        for matched, so_far in best.get(source, {}).items():
            if word < END or lattice.words[word] == words[matched]:
                reached, after = best.setdefault(target, {}), matched + (word >= END)
                reached[after] = max(reached.get(after, -np.inf), so_far + score)
    return best[lattice.arcs.target[-1]][len(words)]
