"""Arabic spelling, and Buckwalter's transliteration."""

import re

from asrlm.text.marks import LATIN

_LETTERS = [*range(0x621, 0x63B), *range(0x640, 0x653), 0x670, 0x671, 0x67E, 0x686, 0x6A4, 0x6AF]
_BUCKWALTER = "'|>&<}AbptvjHxd*rzs$SDTZEg_fqklmnhwYyFNKaui~o`{PJVG"
_TO_BUCKWALTER = dict(zip(_LETTERS, _BUCKWALTER, strict=True))
_TO_ARABIC = dict(zip(map(ord, _BUCKWALTER), _LETTERS, strict=True))

_TATWEEL = {0x640: None}
_DIACRITICS = dict.fromkeys(
    [*range(0x610, 0x61B), *range(0x64B, 0x660), 0x670, *range(0x6D6, 0x6EE)]
)
# As the MGB challenge scores them: each alef, a final yeh and teh marbuta. Then Persian's forms.
_VARIANTS = str.maketrans(
    "\u0622\u0623\u0625\u0671\u0649\u0629\u06a9\u06cc",
    "\u0627\u0627\u0627\u0627\u064a\u0647\u0643\u064a",
)
_SIMPLE = _TATWEEL | _DIACRITICS | _VARIANTS

_ARABIC = "\u0600-\u06ff\u0750-\u077f"
ARABIC_LETTER = re.compile(f"[{_ARABIC}\ufb50-\ufefc]")
_FOREIGN = re.compile(rf"[^\W{_ARABIC}][^\s{_ARABIC}]*|'")


def simplify(text: str, keep_spelling: bool) -> str:
    """With no tatweel, and with words of other scripts set apart."""
    return _FOREIGN.sub(r" \g<0> ", text.translate(_TATWEEL if keep_spelling else _SIMPLE))


def to_buckwalter(word: str) -> str:
    """A word in another script is marked, or it would read as Arabic."""
    if ARABIC_LETTER.match(word):
        return word.translate(_TO_BUCKWALTER)
    return LATIN + word if word[0].isalpha() else word


def from_buckwalter(text: str) -> str:
    return " ".join(
        word.removeprefix(LATIN) if word.startswith(LATIN) else word.translate(_TO_ARABIC)
        for word in text.split(" ")
    )
