"""Numbers as words, by the rules of Unicode's CLDR."""

from contextlib import suppress
from functools import lru_cache

from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError

_MOST_DIGITS = 15
_MOST_UNGROUPED_DIGITS = 6


def has_number_words(language: str) -> bool:
    return language in RbnfEngine.get_supported_languages()


class NumberWords:
    def __init__(self, language: str) -> None:
        self._engine = RbnfEngine.for_language(language)
        self.spell = lru_cache(1 << 14)(self._spell)

    def _spell(self, number: int | str, style: str = "numbering") -> str:
        """``style`` names one of the language's sets of rules, such as ``ordinal``."""
        for names in ([f"spellout-{style}"], None):  # Few languages have every style and number.
            with suppress(ArithmeticError, LookupError, RbnfError, RecursionError, ValueError):
                if text := self._engine.format_number(number, ruleset_names=names).text:
                    return text.replace("\u00ad", "")
        return self.digits(str(number)) if len(str(number)) > 1 else str(number)

    def digits(self, text: str) -> str:
        return " ".join(self.spell(int(digit)) for digit in text if digit.isdecimal())


def is_code(digits: str, grouped: bool) -> bool:
    """Whether these digits are read one by one."""
    is_long = len(digits) > _MOST_UNGROUPED_DIGITS and not (grouped or digits.endswith("000"))
    return is_long or len(digits) > _MOST_DIGITS or (len(digits) > 1 and digits[0] == "0")
