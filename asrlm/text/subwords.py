"""Learning subword units with sentencepiece, and splitting and joining text."""

import io
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from asrlm.arrays import Ints
from asrlm.errors import InputError, require
from asrlm.files import PathLike, open_file, read_fields
from asrlm.parallel import thread_count
from asrlm.text.corpus import Corpus
from asrlm.text.marks import Joiner, find_mark
from asrlm.text.options import SubwordOptions
from asrlm.text.units import Units
from asrlm.text.vocabulary import EOS, Vocabulary, split_words


def train_subwords(corpus: Corpus, options: SubwordOptions | None = None) -> Units:
    """Learn a sentencepiece model of the words in ``corpus``."""
    return learn_units(corpus.vocabulary, corpus.counts, options or SubwordOptions())


def learn_units(vocabulary: Vocabulary, counts: Ints, options: SubwordOptions) -> Units:
    """Units for words with these counts. Every character is kept, and none is changed."""
    import sentencepiece

    require(len(vocabulary) > EOS + 1, "the text has no words to learn subwords from.")
    mark = find_mark(vocabulary.words)
    require(not mark, f"the text is in subwords marked by {mark}. Run `asrlm subword join` first.")
    pairs = zip(vocabulary.words[EOS + 1 :], counts[EOS + 1 :].tolist(), strict=True)
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f"{word}\t{count}" for word, count in pairs),
            input_format="tsv",
            model_writer=(model := io.BytesIO()),
            model_type=options.method,
            vocab_size=options.size,
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            num_threads=thread_count(),
            minloglevel=2,
        )
    except RuntimeError as error:
        needed = re.search(r"required_chars\. \d+ vs (\d+)", str(error))
        raise InputError(
            f"the text's characters alone need {needed[1]} subwords. Ask for more."
            if needed
            else f"sentencepiece cannot learn from this text: {error}"
        ) from None
    return Units(model.getvalue())


def split_text(path: PathLike, units: Units, keep_ids: bool = False) -> Iterator[str]:
    """Each line of a text in marked units. With ``keep_ids`` its first field stays whole."""

    @lru_cache(1 << 20)
    def spelled(word: str) -> str:
        return " ".join(split_words([word], units)[0])

    return _rewrite(path, lambda words: " ".join(map(spelled, words)), keep_ids)


def join_text(path: PathLike, keep_ids: bool = False) -> Iterator[str]:
    """Each line of a text in marked subwords, as words. Its first lines show which mark."""
    file = open_file(path)
    lines = file.head.decode(errors="replace").splitlines()
    mark = find_mark({token for line in lines for token in line.split()[keep_ids:]})
    if mark is None:
        raise InputError(f"{path} is not in subwords that are marked by ▁, @@, + or <w>.")
    joiner = Joiner(mark)
    return _rewrite(file, lambda tokens: " ".join(joiner.words(tokens)), keep_ids)


def _rewrite(path: PathLike, change: Callable[[list[str]], str], keep_ids: bool) -> Iterator[str]:
    written = 0
    for line, fields in read_fields(path):
        yield from [""] * (line - written - 1)  # Other files may match this one line by line.
        yield " ".join(filter(None, [*fields[:keep_ids], change(fields[keep_ids:])]))
        written = line
