"""A lexicon in which each letter is a phone, as a Kaldi dictionary folder."""

import re
from pathlib import Path

from asrlm.errors import examples, require
from asrlm.files import PathLike, write_together
from asrlm.text.corpus import Corpus
from asrlm.text.marks import LATIN, NOISES, Joiner
from asrlm.text.selection import choose_vocabulary
from asrlm.text.units import Units
from asrlm.text.vocabulary import EOS, Vocabulary

Lexicon = dict[str, tuple[str, ...]]

_SILENCE, _NOISE = "SIL", "SPN"
_RESERVED = re.compile(r"<eps>|#\d+|#nonterm.*|.*\s.*")


def grapheme_lexicon(
    corpus: Corpus, units: Units | None = None, vocab_size: int | None = None
) -> Lexicon:
    """The phones of the text's words or marked subwords, or of its words' ``units``."""
    require(vocab_size is None or vocab_size > 0, "--vocab-size must be above 0.")
    vocabulary, _ = choose_vocabulary(
        corpus.vocabulary, corpus.counts, None, vocab_size, units or Units()
    )
    words = sorted(vocabulary.words[EOS + 1 :])
    refused = [repr(word) for word in words if _RESERVED.fullmatch(word)]
    require(not refused, f"Kaldi allows no word like {examples(refused)}. Run `asrlm normalize`.")
    listed = {word: _phones(word, vocabulary) for word in words}
    return {"!SIL": (_SILENCE,), "<unk>": (_NOISE,)} | listed


def _phones(word: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    if word in NOISES:
        return (_SILENCE if "sil" in word.lower() else _NOISE,)
    letters = Joiner(vocabulary.mark).piece(word).text if vocabulary.mark else word
    # Kaldi's scripts give `#`, `_` and the shell's own characters other meanings.
    named = (own if own.isalnum() else f"U{ord(own):04X}" for own in letters.removeprefix(LATIN))
    return tuple(named) or (_SILENCE,)


def write_dictionary(lexicon: Lexicon, folder: PathLike, overwrite: bool = False) -> None:
    """Write the files that Kaldi's ``prepare_lang.sh`` reads."""
    folder, silent = Path(folder), [_SILENCE, _NOISE]
    earlier = sorted(folder.glob("lexicon*.txt"))
    require(overwrite or not earlier, f"{folder} already holds a lexicon. --overwrite replaces it.")
    spoken = sorted(set().union(*lexicon.values()).difference(silent))
    files = {
        "lexicon.txt": [" ".join([word, *phones]) for word, phones in lexicon.items()],
        "nonsilence_phones.txt": spoken,
        "silence_phones.txt": silent,
        "optional_silence.txt": [_SILENCE],
        "extra_questions.txt": [" ".join(silent), " ".join(spoken)],
    }
    write_together(folder, {n: [f"{line}\n".encode() for line in own] for n, own in files.items()})
    for derived in ("lexiconp.txt", "lexiconp_silprob.txt"):  # Kaldi would read these instead.
        (folder / derived).unlink(missing_ok=True)
