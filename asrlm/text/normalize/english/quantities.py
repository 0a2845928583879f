"""Digits as English words, once it is known what they stand for."""

from asrlm.text.normalize.number_words import NumberWords, is_code

_WORDS = NumberWords("en")
digits = _WORDS.digits

NUMBER = r"(?:(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"


def cardinal(number: int) -> str:
    hundreds, rest = divmod(number, 100)
    if hundreds and rest:
        return f"{_WORDS.spell(100 * hundreds)} and {_WORDS.spell(rest)}"
    return _WORDS.spell(number)


def ordinal(number: int) -> str:
    return _WORDS.spell(number, "ordinal")


def year(text: str) -> str:
    return _WORDS.spell(int(text), "numbering-year") if len(text) == 4 else pair(text)


def pair(text: str) -> str:
    """Two digits, as in minutes."""
    return f"oh {cardinal(int(text))}" if text[0] == "0" else cardinal(int(text))


def in_pairs(text: str) -> str:
    """As in the number of a house or a room."""
    if len(text) not in (3, 4) or text.endswith("000") or text[0] == "0":
        return amount(text)
    return f"{cardinal(int(text[:-2]))} {'hundred' if text[-2:] == '00' else pair(text[-2:])}"


def amount(text: str, is_quantity: bool = False) -> str:
    """A match of ``NUMBER``. A long one may be a code, unless it ``is_quantity``."""
    whole, point, decimals = text.partition(".")
    bare = whole.replace(",", "")
    by_digit = not bare or is_code(bare, is_quantity or bare != whole)
    spoken = digits(bare) if by_digit else cardinal(int(bare))
    return f"{spoken} point {digits(decimals)}" if point else spoken


def fraction(above: int, below: int) -> str:
    name = {2: "half/halves", 4: "quarter"}.get(below) or ordinal(below).removeprefix("one ")
    return counted(above, name)


def counted(count: int, entry: str) -> str:
    return f"{cardinal(count)} {noun(entry, count != 1)}"


def noun(entry: str, plural: bool) -> str:
    """From a table's ``meter`` or ``foot/feet``."""
    singular, _, irregular = entry.partition("/")
    return irregular or f"{singular}s" if plural else singular
