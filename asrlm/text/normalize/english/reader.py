"""Where the English rules are tried.

Each needs a digit, a capital or punctuation, so text that is already spoken stays as it is.
"""

import re

from asrlm.text.normalize.english import numbers, tables
from asrlm.text.normalize.english.words import ADDRESS_RULES, LETTER_RULES, SYMBOL_RULES, WORD_RULES
from asrlm.text.normalize.rules import Reader, any_of

_SHORT = frozenset([*tables.TITLES, *tables.STREETS, *tables.ABBREVIATIONS])
_STARTS = re.compile(
    rf"(?<![\w'])(?=[A-Za-z])(?:(?P<code>(?:{any_of(tables.CURRENCY_CODES)})(?= ?\d))|(?P<word>"
    r"[A-Za-z]++(?=[.@:_&+-]\S|\d|\.| \d)|[A-Z]++s?(?![a-z$])"
    r"|[A-Z][a-z]{1,3}\b|(?<=\d\w\w )[a-z]{2,4}\b))"
    r"|(?<=\d)(?P<letters>[A-Z]{2,3}\b)"
    rf"|(?P<number>\d|(?:{any_of(tables.DOLLAR_KINDS)}|){numbers.CURRENCY}|[.'(+](?=\d))"
    rf"|(?P<symbol>[-#~<>^/*]|x(?= ?\d)|{any_of(tables.SYMBOLS)})"
)


def _goes_on(last_word: str, after: str) -> bool:
    name = last_word.lower().removesuffix(".")
    if name in tables.LABELS and re.match(r"\d|[IVX]{2}", after):
        return True
    if (name in ("approx", "vs", "e.g", "i.e", "rs") and after) or (
        name[-3:] in ("a.m", "p.m") and re.match(r"[A-Z]{1,3}T\b", after)
    ):
        return True
    is_short = name in _SHORT or name in tables.UNITS
    return after[:1].islower() and (is_short or last_word.endswith(("?", "!")))


ENGLISH = Reader(
    _STARTS,
    {
        "word": ADDRESS_RULES + WORD_RULES + LETTER_RULES + SYMBOL_RULES,
        "code": numbers.RULES,
        "letters": LETTER_RULES,
        "number": ADDRESS_RULES + numbers.RULES + SYMBOL_RULES,
        "symbol": SYMBOL_RULES,
    },
    _goes_on,
)
