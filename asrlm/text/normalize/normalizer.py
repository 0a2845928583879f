"""The steps from a paragraph to its spoken sentences."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import sentencex
import Stemmer

from asrlm.errors import InputError, require
from asrlm.text.forms import case_is_spelling
from asrlm.text.marks import NOISES
from asrlm.text.normalize import arabic
from asrlm.text.normalize.characters import composed, plain_text, tokens
from asrlm.text.normalize.english.reader import ENGLISH
from asrlm.text.normalize.languages import reader_for
from asrlm.text.normalize.options import NormalizeOptions
from asrlm.text.normalize.rules import any_of, word_set

_MARK = re.compile(rf"(?<!\S)({any_of(frozenset([*NOISES, '<unk>', '<UNK>']))})(?![^\s.,;:?!])")
_UNSPOKEN = re.compile(r"(?<!\S)</?s>(?!\S)|\x1b\[[\d;]*m")  # Sentence marks and colour codes.
PARAGRAPH_END = re.compile(r"\n\s*\n")
# The splitter would keep a quotation or an aside whole, however many sentences it has.
_CLOSER = re.compile(r"[\"`)\]}>]|'(?!\w)")
_CASES: dict[str, Callable[[str], str]] = {"lower": str.lower, "upper": str.upper, "keep": str}
_WORDS_TO_JUDGE = 20
_ENGLISH = word_set("with that this which have from they were would their")


class Normalizer:
    """For texts that are like ``sample``, which shows whether Arabic is in Buckwalter's letters."""

    def __init__(self, options: NormalizeOptions, sample: str) -> None:
        self._is_arabic = options.code == "ar"
        self._reads_buckwalter = self._is_arabic and not arabic.ARABIC_LETTER.search(sample)
        if self._reads_buckwalter and not options.script:
            options = replace(options, script="buckwalter")
        self._options, self._case = options, _CASES[options.case]
        self._read = ENGLISH if options.code == "en" else reader_for(options.code)
        try:
            self._stemmer = Stemmer.Stemmer(options.code) if options.stem else None
        except KeyError:
            raise InputError(f"there is no stemmer for --language {options.code}.") from None

    def __call__(self, text: str) -> list[str]:
        """The sentences, or the lines if those are kept. Any may be empty."""
        if self._options.keep_ids:
            lines = ([*line.split(maxsplit=1), "", ""] for line in text.split("\n"))
            return [f"{key} {self.line(rest)}".strip() for key, rest, *_ in lines]
        if self._options.keep_lines:
            return list(map(self.line, text.split("\n")))
        paragraphs = PARAGRAPH_END.split(text) if self._options.unwrap else text.split("\n")
        return [spoken for paragraph in paragraphs for spoken in self._paragraph(paragraph) or [""]]

    def line(self, text: str) -> str:
        return " ".join(filter(None, self._paragraph(text)))

    def split(self, text: str) -> Iterator[str]:
        """The sentences as they are written. Together they are all of ``text``."""
        start = end = 0
        last_word = ""
        for part in sentencex.segment(self._options.code, _CLOSER.sub(" ", text)):
            if end and not self._read.goes_on(last_word, part):
                yield text[start:end]
                start = end
            end, last_word = end + len(part), "".join(part.rsplit(maxsplit=1)[-1:])
        yield text[start:]

    def _paragraph(self, text: str) -> list[str]:
        text = _UNSPOKEN.sub("", text) if "s>" in text or "\x1b" in text else text
        if self._reads_buckwalter:
            parts = _MARK.split(" ".join(text.split()))
            parts[::2] = map(arabic.from_buckwalter, parts[::2])
            text = "".join(parts)
        text = " ".join(plain_text(text).replace('"', " ").split())
        return list(map(self._sentence, self.split(text))) if text else []

    def _sentence(self, sentence: str) -> str:
        parts = (
            _MARK.split(sentence)
            if "<" in sentence or "[" in sentence or "!S" in sentence
            else [sentence]
        )
        parts[::2] = map(self._words, parts[::2])
        spoken = " ".join(filter(None, parts))
        # An abbreviation may have taken the full stop.
        lacks_stop = sentence.rstrip().endswith(".") and spoken and not spoken.endswith(".")
        return f"{spoken} ." if self._options.keep_punctuation and lacks_stop else spoken

    def _words(self, written: str) -> str:
        options, text = self._options, self._case(self._read(written))
        if self._is_arabic:
            text = arabic.simplify(text, options.keep_spelling)
        words = tokens(text if text.isascii() else composed(text), options.keep_punctuation)
        if self._stemmer:
            words = list(filter(None, self._stemmer.stemWords(words)))
        return " ".join(
            map(arabic.to_buckwalter, words) if options.script == "buckwalter" else words
        )


def check_language(options: NormalizeOptions, sample: str, source: object) -> None:
    """English is the default, but must not be forced on a text that is plainly something else."""
    if options.language:
        return
    words = {word for line in sample.split("\n") for word in line.split()[options.keep_ids :]}
    foreign = sum(word[0].isalpha() and ord(word[0]) > 0x24F for word in words)
    require(2 * foreign <= len(words), f"{source} is not in Latin letters. Give --language.")
    accented = sum(word.islower() and word.isalpha() and not word.isascii() for word in words)
    require(
        accented < max(5, len(words) / 25) or len(_ENGLISH.intersection(words)) > 3,
        f"{source} does not look like English. Give --language.",
    )
    require(
        len(words) < _WORDS_TO_JUDGE or not case_is_spelling(words),
        f"{source} looks like Buckwalter's Arabic. Give --language ar, or --language en.",
    )


def normalize(text: str, options: NormalizeOptions | None = None) -> list[str]:
    """The sentences of ``text`` as they are spoken."""
    options = options or NormalizeOptions()
    check_language(options, text[: 1 << 16], "the text")
    spoken = Normalizer(options, text)("\n".join(text.splitlines()))
    return spoken if options.by_line else list(filter(None, spoken))
