"""What a new run starts from: units, a vocabulary, classes and first weights."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Ints
from asrlm.classes.exchange import cluster_words
from asrlm.classes.file import read_classes
from asrlm.classes.options import ClusterOptions
from asrlm.errors import require
from asrlm.progress import say
from asrlm.rnnlm.folder import load_network
from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.training.learner import Weights, random_weights, weights_of
from asrlm.rnnlm.training.texts import Texts
from asrlm.rnnlm.word_classes import WordClasses, assign_classes
from asrlm.text.corpus import Corpus
from asrlm.text.options import SubwordOptions
from asrlm.text.selection import choose_vocabulary, most_frequent
from asrlm.text.subwords import learn_units
from asrlm.text.units import units_named
from asrlm.text.vocabulary import EOS, Vocabulary

_CLUSTERING_PASSES = 5
_CLUSTERING_SHARE_OF_TIME = 0.1
_MOST_CLUSTERED_GROUPS = 48  # Of about a million words each.


class Start(NamedTuple):
    words: WordClasses
    weights: Weights


def prepare(text: Texts, options: RnnlmOptions) -> Start:
    if options.init_from:
        return _from_model(text, Path(options.init_from))
    if options.units == "subword":
        units = learn_units(
            text.vocabulary, text.counts, SubwordOptions(size=options.subword_count)
        )
    else:
        units = units_named(options.units)
    seen, _ = choose_vocabulary(text.vocabulary, text.counts, None, None, units)
    vocabulary = most_frequent(seen, _count(text, seen), options.vocab_size)
    counts = _count(text, vocabulary)
    words = assign_classes(vocabulary, counts, _classes(text, vocabulary, counts, options))
    return Start(words, random_weights(words, options))


def as_built(options: RnnlmOptions, start: Start) -> RnnlmOptions:
    """``options`` with the shape of the network, which ``init_from`` may have decided."""
    if not options.init_from:
        return options
    one_each = start.words.class_count == len(start.words.predicted)
    return replace(
        options,
        embedding=start.weights["from_input"].shape[1],
        cells=start.weights["recurrent"].shape[1],
        softmax="class" if "words" in start.weights else "full" if one_each else "class-unigram",
        tied=False,
        classes=None,
    )


def _from_model(text: Texts, folder: Path) -> Start:
    network, _ = load_network(folder)
    unknown = ~network.words.vocabulary.knows(text.vocabulary.words)
    share = text.counts[unknown].sum() / text.word_count
    require(
        share <= 0.5, f"{folder} lacks most of the text's words. Check their language and case."
    )
    if share:
        say(f"{folder} lacks {share:.1%} of the text's words, which it will see as <unk>")
    return Start(network.words, weights_of(network))


def _count(text: Texts, vocabulary: Vocabulary) -> Ints:
    first, ids = vocabulary.spell(text.vocabulary.words)
    counts = np.bincount(ids, np.repeat(text.counts, np.diff(first)), len(vocabulary))
    return counts.astype(np.int64)


def _classes(
    text: Texts, vocabulary: Vocabulary, counts: Ints, options: RnnlmOptions
) -> dict[str, int]:
    if options.classes:
        return _listed_classes(options.classes, vocabulary, counts)
    if options.softmax == "full" or len(vocabulary) <= options.class_count:
        return {word: number for number, word in enumerate(vocabulary.words)}
    spelling = vocabulary.spell(text.vocabulary.words)
    groups = text.epoch(np.random.default_rng(options.seed))[:_MOST_CLUSTERED_GROUPS]
    sample = np.concatenate([block for group in groups for block in text.read(group, spelling)])
    return cluster_words(
        Corpus(sample, vocabulary),
        ClusterOptions(classes=options.class_count, passes=_CLUSTERING_PASSES),
        60 * (options.max_minutes or math.inf) * _CLUSTERING_SHARE_OF_TIME,
    )


def _listed_classes(path: Path, vocabulary: Vocabulary, counts: Ints) -> dict[str, int]:
    classes = read_classes(path)
    unlisted = [word for word in vocabulary.words[EOS + 1 :] if word not in classes]
    require(
        counts[vocabulary.ids(unlisted)].sum() <= counts[EOS + 1 :].sum() / 2,
        f"{path} lacks most of the text's words. Run `asrlm cluster` on this text"
        + ("." if vocabulary.units.are_words else ", after `asrlm subword apply`."),
    )
    if unlisted:
        say(f"{len(unlisted):,} words are not in {path}, and share one more class")
    return classes
