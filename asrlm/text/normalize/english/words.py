"""The rules for abbreviations, capitals, Roman numerals, addresses and symbols."""

import re
from itertools import pairwise

from asrlm.text.normalize.english import tables
from asrlm.text.normalize.english.numbers import CURRENCY, STREET_KIND, STREET_NAME
from asrlm.text.normalize.english.quantities import cardinal, digits, ordinal, year
from asrlm.text.normalize.rules import (
    Match,
    Rules,
    any_of,
    text_after,
    text_before,
    word_after,
    word_before,
)

ADDRESS_RULES, WORD_RULES, LETTER_RULES, SYMBOL_RULES = Rules(), Rules(), Rules(), Rules()

_ROMAN = dict(zip("IVXLCDM", (1, 5, 10, 50, 100, 500, 1000), strict=True))
_HOUSE = re.compile(rf"\d+ (?:[NSEW]{{1,2}}\.? )?{STREET_NAME}$")
_STREET = re.compile(rf"(?i)\b(?:{STREET_KIND})\b")
_ONSET = "(?:[^aeiouy]|[cpstw]h|[bcfgps]l|[bcdfgptw]r|s[cmnptw]|s[cpt]r|[st]hr|kn|tw)?"
_CODA = "(?:[lr]?[^aeiouy]|[cgpst]h|ck|ff|nn|ss|[cfnpsx]t|n[cdgk]|m[bp]|s[kp]|[nrt]ch|ght|wn)?s?"
_PRONOUNCEABLE = re.compile(rf"{_ONSET}[aeiouy]+(?:[^aeiouy]{{1,3}}[aeiouy]+)*{_CODA}")
_INITIALISM = re.compile(r"US[A-Z]{1,2}$|[AEIOU][^AEIOU]{2}[AEIOU]$")
_SHOUTED = re.compile(r"[A-Z]{2}")


def _is_pronounceable(word: str) -> bool:
    return bool(_PRONOUNCEABLE.fullmatch(word.lower()))


@ADDRESS_RULES.on(
    r"(?:[a-z]{3,5}://|www\.|[\w.+&-]{1,64}@(?=[\w-]+\.\w)"
    rf"|(?:[\w-]{{1,63}}\.){{1,5}}(?:{any_of(tables.DOMAINS)})\b)"
    r"(?:[\w./:&=?#%+~@-]{0,2000}[\w/])?"
)
def web_address(match: Match) -> str:
    def read(part: Match) -> str:
        text, is_ending = part[0], word_before(part).endswith(".")
        if not text.isalpha():
            return tables.ADDRESS_SYMBOLS.get(text) or digits(text)
        is_word = _is_pronounceable(text) if len(text) < 4 else re.search("(?i)[aeiouy]", text)
        return (
            text
            if is_word and not (is_ending and len(text) == 2 and text != "co")
            else " ".join(text)
        )

    return " ".join(map(read, re.finditer(r"[^\W\d_]+|.", match[0])))


@ADDRESS_RULES.on(r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b(?<!1ST|2ND|3RD)")
def _postcode(match: Match) -> str:
    parts = re.findall(r"\d+|[A-Z]", match[0])
    return " ".join(digits(part) if part.isdigit() else part for part in parts)


@WORD_RULES.on(rf"(?i:({any_of(tables.MONTHS)}))\b\.?(?=[- ]?\d)")
def _month(match: Match) -> str:
    return tables.MONTHS[match[1].lower()]


@WORD_RULES.on(rf"({any_of(tables.WEEKDAYS)})\b\.?(?=,? (?:\d|(?i:{any_of(tables.MONTHS)})\b))")
def _weekday(match: Match) -> str:
    return tables.WEEKDAYS[match[1]]


@WORD_RULES.on(rf"(?i:({any_of(tables.STREETS)}))\b\.?")
def _street(match: Match) -> str | None:
    name, is_title = word_before(match), match[1].lower() in tables.TITLES
    if is_title and name.endswith(".") and len(name) > 4:
        return None
    if is_title and word_after(match)[:1].isupper() and not _HOUSE.search(text_before(match)):
        return None
    is_named = name[:1].isupper() and match[1].istitle() and name.rstrip(".").isalpha()
    return (
        tables.STREETS[match[1].lower()] if is_named or re.fullmatch(r"\d+[a-z]{2}", name) else None
    )


@WORD_RULES.on(rf"(?i:({any_of(tables.TITLES)}))\b(\.?)")
def _title(match: Match) -> str | None:
    name = match[1].lower()
    is_never_a_word = name in ("mr", "mrs", "dr", "prof") and (match[2] or match[1].istitle())
    has_name = word_after(match)[:1].isupper() and match[1][0].isupper()
    is_marked = match[2] or (match[1].istitle() and name in ("ms", "st", "mt", "lt", "sgt"))
    return tables.TITLES[name] if is_never_a_word or (has_name and is_marked) else None


@WORD_RULES.on(rf"(?i:({any_of(tables.LABELS)}))\.(?= ?\d| [IVX]{{2}})")
def _label(match: Match) -> str | None:
    return None if match[1] in ("C", "P") else tables.LABELS[match[1].lower()]


@WORD_RULES.on(rf"(?i:({any_of(tables.ABBREVIATIONS)}))(?:\.|(?<![A-Z]{{2}}|Co)(?![\w-]))")
def _abbreviation(match: Match) -> str | None:
    return (
        None
        if match[0].isalpha() and match[0].islower()
        else tables.ABBREVIATIONS[match[1].lower()]
    )


@WORD_RULES.on(
    r"(?:M{1,2}(?:CM|CD|D?C{0,3})(?<=\w\w)(?=\w\w)|(?=[IVXL]))(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
    r"(?![\w-]|'(?!s)|\.[A-Z])"
)
def _roman(match: Match) -> str | None:
    text, before, after = match[0], word_before(match), word_after(match)
    values = [_ROMAN[letter] for letter in text]
    number = sum(-own if own < later else own for own, later in pairwise([*values, 0]))
    cue = before.lower().rstrip(".") if before[:1].isupper() or len(text) > 1 else ""
    if text_before(match).lower().endswith("world war "):
        return cardinal(number)
    is_pronoun = text == "I" and after.islower() and after not in tables.AFTER_NUMERAL
    if cue in tables.MONARCHS:
        is_pronoun &= "".join(text_before(match).split()[-2:-1]).lower() in tables.BEFORE_LISTENER
    is_initial = len(text) == 1 and re.match(r"\. [A-Z]", text_after(match))
    if is_pronoun or is_initial or (text == "I" and cue == "war"):
        return None
    if cue in tables.BEFORE_ROMAN:
        return cardinal(number)
    is_heir = text in ("II", "III", "IV") and before.istitle()
    if is_heir or (cue in tables.MONARCHS and text != "L"):
        return f"the {ordinal(number)}"
    if number > 1000:
        return year(str(number))
    return cardinal(number) if len(text) > 2 or text == "II" else None


@WORD_RULES.on(rf"(?<=[a-z], )({any_of(tables.STATES)})\b")
def _state(match: Match) -> str | None:
    in_address = re.match(r" \d{5}", text_after(match)) or _STREET.search(text_before(match))
    return tables.STATES[match[1]] if in_address else None


@WORD_RULES.on(r"(?:[A-Za-z]\.){2,}(?:[A-Za-z]\b)?|[A-Z]\.(?= \w)")
def _initials(match: Match) -> str:
    return match[0].rstrip(".").replace(".", " ")


@LETTER_RULES.on(r"([A-Z]{2,6})(s?)(?![^\W\d_]|'[A-Z])")
def _letters(match: Match) -> str | None:
    word = match[1]
    if (
        _SHOUTED.search(word_before(match)[-3:])
        or word_after(match)[:2].isupper() * word_after(match)[1:]
    ):
        is_word = bool(re.search("[AEIOUY]", word))  # A heading, or a shout.
    else:
        is_word = _is_pronounceable(word) if len(word) > 3 else word.lower() in tables.SHORT_WORDS
        is_word &= not (_INITIALISM.match(word) or text_after(match).startswith("&"))
    return None if is_word else " ".join(word) + "'s" * bool(match[2])


@SYMBOL_RULES.on(rf"(?<!-)-(?=(?:{CURRENCY})?\.?\d)|(?<=\d )-(?= {CURRENCY}?\d)")
def _dash(match: Match) -> str | None:
    before = text_before(match)
    if not before[-1:].strip(" (=") and text_after(match)[0] != " ":
        return "minus"
    link = "and" if re.search(r"(?i)between \S+ ?$", before) else "to"
    return link if re.search(r"\d(?:s|%|st|nd|rd|th| ?[ap]\.?m\.?| )?$", before) else None


@SYMBOL_RULES.on(r"(?<!\S)#([A-Za-z]{2,})")
def _hashtag(match: Match) -> str:
    return "hashtag " + re.sub("(?<=[a-z])(?=[A-Z])", " ", match[1])


@SYMBOL_RULES.on(r"(?:(?<=\d)|(?<=\d ))x(?= ?\d)")
def _by(_: Match) -> str:
    return "by"


@SYMBOL_RULES.on(r"[#~<>](?= ?\d)|(?<=\d)\^(?=\d)|(?<= )/(?= )|(?<=\d )\*(?= \d)")
def _symbol_in_place(match: Match) -> str:
    return tables.PLACED_SYMBOLS[match[0]]


@SYMBOL_RULES.on(any_of(tables.SYMBOLS))
def _symbol(match: Match) -> str:
    return tables.SYMBOLS[match[0]]
