"""One form for each character, and the tokens of a sentence."""

import re
import unicodedata
from collections.abc import Callable

PUNCTUATION = ".,;:?!"

_ALIKE = {
    "'": "\u2018\u2019\u02bc\u00b4`\u2032",
    '"': "\u201c\u201d\u201e\u00ab\u00bb\u2033",
    "-": "\u2010\u2011\u2012\u2013\u2212",
    "--": "\u2014\u2015",
    "°": "\u00ba\u02da",
    ",": "\u060c\u066c",
    ".": "\u066b",
    ";": "\u061b",
    "?": "\u061f",
    "%": "\u066a",
    " ": "\u200b\u2122\u2120",
}
_PLAIN = {character: plain for plain, group in _ALIKE.items() for character in group}
_POWERS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_UNUSUAL = re.compile(
    "[^\x00-\x7f\xc0-\u0131\u0410-\u044f\u0621-\u0652]+"
)  # Common letters are plain.
_QUOTE = re.compile(r"'(?:(?<![^ ']')|(?![^ ']))")


class Table(dict[int, str]):
    """For ``str.translate``: works out each character when it first occurs."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._change(chr(code)))


def _plain(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if character.isdecimal():
        return str(int(character))
    if unicodedata.category(character) == "Cf":  # Soft hyphens, and marks of direction.
        return ""
    plain = unicodedata.normalize("NFKC", character)
    if "\u2044" in plain:  # 3½ must not become 31/2.
        return " " + plain.replace("\u2044", "/")
    return plain if plain == character else "".join(map(_plain, plain))


def _in_token(character: str) -> str:
    return (
        character
        if unicodedata.category(character)[0] in "LM" or character in "'0123456789"
        else " "
    )


_TO_PLAIN, _TO_WORDS = Table(_plain), Table(_in_token)
_TO_TOKENS = Table(lambda own: f" {own} " if own in PUNCTUATION else _in_token(own))


def plain_text(text: str) -> str:
    """``text`` in Unicode's NFKC, with ASCII's digits, quotes and dashes."""
    return text if text.isascii() else composed(_UNUSUAL.sub(_plain_run, text))


def _plain_run(run: re.Match[str]) -> str:
    is_power = run[0][0] in _POWERS and run.string[run.start() - 1 : run.start()].isdecimal()
    return "^" * is_power + run[0].translate(_TO_PLAIN)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def tokens(text: str, keep_punctuation: bool) -> list[str]:
    """Runs of letters, with any apostrophes inside them."""
    text = text.translate(_TO_TOKENS if keep_punctuation else _TO_WORDS)
    return (_QUOTE.sub(" ", text) if "'" in text else text).split()
