"""Training an n-gram model in memory."""

import numpy as np

from asrlm.errors import require
from asrlm.ngram.counts import count_ngrams, restrict
from asrlm.ngram.estimation import estimate, passing_cutoff
from asrlm.ngram.model import NgramModel
from asrlm.ngram.options import NgramOptions
from asrlm.ngram.pruning.entropy import prune_ngram
from asrlm.ngram.pruning.growing import grow
from asrlm.ngram.pruning.ranking import check_size, size_of
from asrlm.ngram.pruning.to_size import estimate_pruned, links_of, prune_to_size, unpruned_discounts
from asrlm.ngram.trie import build_trie
from asrlm.text.corpus import Corpus
from asrlm.text.reading import check_token_count
from asrlm.text.selection import choose_vocabulary
from asrlm.text.units import units_named
from asrlm.text.vocabulary import respell


def train_ngram(corpus: Corpus, options: NgramOptions | None = None) -> NgramModel:
    """Estimate a back-off model from ``corpus``."""
    options = options or NgramOptions()
    is_modified_kneser_ney = options.smoothing == "modified-kneser-ney"
    require(is_modified_kneser_ney or not options.grow, "--grow needs the default --smoothing.")
    vocabulary, spelling = choose_vocabulary(
        corpus.vocabulary,
        corpus.counts,
        options.vocab,
        options.vocab_size,
        units_named(options.units),
    )
    check_size(options, len(vocabulary))
    check_token_count(int(corpus.counts @ np.diff(spelling.first)))
    tokens = corpus.tokens if vocabulary is corpus.vocabulary else respell(corpus.tokens, spelling)
    if options.grow:
        return NgramModel(
            vocabulary, build_trie(estimate_pruned(*grow(tokens, len(vocabulary), options)))
        )

    levels = list(count_ngrams(tokens, len(vocabulary), options.longest))
    kept = [passing_cutoff(level, order, options) for order, level in enumerate(levels, 1)]
    if options.limit and is_modified_kneser_ney:
        candidates = restrict(levels, kept) if options.prune else levels
        if size_of(links_of(candidates), options) > options.limit:
            discounts = unpruned_discounts(levels)
            pruned = prune_to_size(candidates, discounts, options)
            return NgramModel(vocabulary, build_trie(estimate_pruned(pruned, discounts)))
    trie = build_trie(estimate(levels, kept, options))
    model = NgramModel(vocabulary.subset(np.flatnonzero(kept[0])), trie)
    return prune_ngram(model, options) if options.limit and not is_modified_kneser_ney else model
