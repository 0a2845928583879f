"""The rules for what starts with a digit, a sign or a currency."""

import re

from asrlm.text.normalize.english import tables
from asrlm.text.normalize.english.quantities import (
    NUMBER,
    amount,
    cardinal,
    counted,
    digits,
    fraction,
    in_pairs,
    noun,
    ordinal,
    pair,
    year,
)
from asrlm.text.normalize.rules import (
    Match,
    Rules,
    any_of,
    text_after,
    text_before,
    word_after,
    word_before,
)

RULES = Rules()

CURRENCY = f"[{''.join(tables.CURRENCIES)}]"
_ENDS = r"(?![^\W_])"
_MONTH = rf"(?i:(?P<month>{any_of(tables.MONTHS)}))(?![A-Za-z])\.?"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])"
_TH = "(?i:st|nd|rd|th)"
_PER = r"(?: ?/ ?(?P<per_prefix>sq|cu)?\.? ?"
_PER += rf"(?P<per>{any_of(tables.PER_UNITS)})(?P<per_power>[23])?{_ENDS})?"
_UNIT = rf"(?:(?P<prefix>sq|cu)\.? ?)?(?P<unit>{any_of(tables.UNITS)})(?P<power>(?<=[mti])[23])?"
_INCH = "inch/inches"
# "in" is a unit only where it cannot be the preposition.
_INCHES = r"(?:(?<=\d)in\b| in\.(?= [a-z]|,)| in(?= (?:tall|wide|long|deep|high|thick)\b))"
STREET_KIND = any_of(frozenset([*tables.STREETS, *tables.STREETS.values()]))
STREET_NAME = rf"(?:(?:[A-Z][a-z]+\.?|\d+{_TH}) ){{1,3}}"
_AMOUNT_OF = re.compile(r"(population|total|capacity|crowd|elevation|height|depth) (of|was|is) $")
_MEASURED = re.compile(rf"-{NUMBER} ?{_UNIT}(?![A-Za-z])")


def _cue(match: Match) -> str:
    return word_before(match).lower().rstrip(".:")


@RULES.on(r"\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)")
def _network_address(match: Match) -> str:
    return " dot ".join(map(digits, match[0].split(".")))


@RULES.on(r"1-(8\d\d)-(?=\w)")
def _toll_free(match: Match) -> str:
    return f"one {'eight hundred' if match[1] == '800' else digits(match[1])}"


@RULES.on(r"(?:\(0\d{1,4}\) ?|0\d{2,4}[- ])\d{3,6}(?:[- ]\d{2,4}){0,2}(?!\d)")
@RULES.on(r"\+\d{1,3}(?:[-. ]?\(\d{1,4}\)|[-. ]?\d{2,4}){3,5}(?!\d)")
@RULES.on(r"(?:1[-. ])?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-. ]\d{4}(?:-\d{1,4})?(?!\d)")
@RULES.on(r"(?:\d{3}-\d\d-\d{4}|\d{3}-\d{4}(?<!00)|\d{4}(?:[- ]\d{4}){3})(?![\d-])")
def _telephone(match: Match) -> str:
    return "plus " * match[0].startswith("+") + digits(match[0])


@RULES.on(rf"(?P<year>[12]\d{{3}})([-/.])(?P<month>1[0-2]|0?[1-9])\2{_DAY}(?!\d)")
@RULES.on(rf"(?P<month>1[0-2]|0?[1-9])([-/.]){_DAY}\2(?P<year>[12]\d{{3}}|(?<=/)\d\d)(?!\d)")
def _month_and_day(match: Match) -> str:
    month = tables.MONTH_NAMES[int(match["month"]) - 1]
    return f"{month} {ordinal(int(match['day']))} {year(match['year'])}"


@RULES.on(rf"{_DAY}([-/.])(?P<month>1[0-2]|0?[1-9])\2(?P<year>[12]\d{{3}}|(?<=/)\d\d)(?!\d)")
@RULES.on(rf"{_DAY}{_TH}?(?: of |[- ]){_MONTH}(?:[- ](?P<year>[12]\d{{3}}|(?<=-)\d\d)(?!\d))?")
def _day_and_month(match: Match) -> str | None:
    named = match["month"]
    if named in ("may", "march", "mar") and not match["year"]:
        return None
    month = (
        tables.MONTH_NAMES[int(named) - 1] if named.isdecimal() else tables.MONTHS[named.lower()]
    )
    spoken = (
        f"{ordinal(int(match['day']))} of {month} {year(match['year']) if match['year'] else ''}"
    )
    return spoken if _cue(match) == "the" else f"the {spoken}"


@RULES.on(r"(\d\d?):([0-5]\d):([0-5]\d)(?!\d)")
def _duration(match: Match) -> str:
    counts = zip(map(int, match.groups()), ("hour", "minute", "second"), strict=True)
    return "{} {} and {}".format(*(counted(n, name) for n, name in counts))


@RULES.on(r"([01]?\d|2[0-4]):([0-5]\d)(?!\d)()")
@RULES.on(r"(1[0-2]|0?\d)(?:[:.]([0-5]\d))? ?(?i:([ap])(?:\.m\.?|m(?![a-z])))")
def _time(match: Match) -> str:
    hour, minutes, half = int(match[1]), match[2] or "00", match[3]
    if minutes != "00":
        minutes = pair(minutes)
    elif half or word_after(match) in ("o", "noon"):
        minutes = ""
    else:
        minutes = "o'clock" if 0 < hour <= 12 else "hundred"
    return f"{cardinal(hour)} {minutes} {half and half + ' m'}"


@RULES.on(
    rf"(?P<kind>{any_of(tables.DOLLAR_KINDS)})?"
    rf"(?P<sign>{CURRENCY}|{any_of(tables.CURRENCY_CODES)}) ?(?P<amount>{NUMBER})"
    rf"(?:(?:-| to )(?P<upper>{NUMBER})(?= ?[a-z]+illion))?"
    rf"(?:[- ]?(?P<magnitude>{any_of(tables.MAGNITUDES)}){_ENDS})?{_PER}"
)
def _money(match: Match) -> str:
    name, cent = tables.UNITS[match["sign"]], tables.CENTS.get(match["sign"])
    kind = tables.DOLLAR_KINDS.get(match["kind"], "")
    whole, _, decimals = match["amount"].partition(".")
    if cent and not match["magnitude"] and decimals and len(decimals.rstrip("0")) <= 2:
        cents, has_whole = int(f"{decimals}0"[:2]), bool(whole.strip("0,"))
        parts = [f"{amount(whole or '0', True)} {kind} {noun(name, whole != '1')}"] * (
            has_whole or not cents
        )
        parts += [counted(cents, cent)] * (cents > 0)
        return " ".join(parts) + _per(match)
    spoken = " to ".join(amount(own, True) for own in (match["amount"], match["upper"]) if own)
    magnitude = tables.MAGNITUDES.get(match["magnitude"], "")
    is_said = word_after(match) in (name, noun(name, True))
    plural = (bool(magnitude) or match["amount"] != "1") and not _qualifies(match)
    return f"{spoken} {magnitude} {kind} {'' if is_said else noun(name, plural)}{_per(match)}"


def _qualifies(match: Match) -> bool:
    """As in "a five dollar bill"."""
    return _cue(match) in ("a", "an") and bool(word_after(match))


def _per(match: Match) -> str:
    power = tables.POWERS.get(match["per_prefix"] or match["per_power"], "")
    return f" per {power} {noun(tables.PER_UNITS[match['per']], False)}" if match["per"] else ""


@RULES.on(rf"'?(\d\d|[12]\d{{3}})(?<=0)'?s{_ENDS}")
def _decade(match: Match) -> str:
    return re.sub("ys$", "ies", year(match[1]) + "s")


@RULES.on(r"(?<!\w)'(\d\d)(?![\d'])")
def _short_year(match: Match) -> str:
    return year(match[1])


@RULES.on(
    rf"(?:(\d{{1,6}})[- ]{{1,2}})?(\d{{1,3}})/([1-9]\d{{0,2}}|1000)(?![\d/])(?:{_TH}s?)?"
    rf"(?: ?(?P<unit>{any_of(tables.UNITS)}){_ENDS}|(?P<inches>{_INCHES}))?"
)
def _fraction(match: Match) -> str | None:
    whole, above, below = match[1], int(match[2]), int(match[3])
    if re.search(r"(?i)\b(rat(ed|ing)|scored?|gave)\b", text_before(match)[-25:]) and not whole:
        return f"{cardinal(above)} out of {cardinal(below)}"
    if below == 1 or (above > below and not whole) or (above, below) in ((9, 11), (50, 50)):
        return None
    unit = (
        noun(tables.UNITS.get(match["unit"], _INCH), bool(whole))
        if match["unit"] or match["inches"]
        else ""
    )
    unit = f"of an {unit}" if match["inches"] and not whole else unit
    spoken = f"{fraction(above, below)} {unit}"
    return (
        f"{amount(whole)} and {re.sub('^one ', 'a ' if below < 8 else 'one ', spoken)}"
        if whole
        else spoken
    )


@RULES.on(rf"(\d{{1,3}}(?:,\d{{3}}){{1,4}}|\d{{1,12}})(?:{_TH}|(?<=[23])(?<!1.)d){_ENDS}")
def _ordinal(match: Match) -> str:
    return ordinal(int(match[1].replace(",", "")))


@RULES.on(rf"(\d{{1,5}}) (?:({any_of(tables.COMPASS)})\.? )?(?={STREET_NAME}(?i:{STREET_KIND})\b)")
def _house(match: Match) -> str:
    return f"{in_pairs(match[1])} {tables.COMPASS.get(match[2], '')}"


@RULES.on(rf"({NUMBER})(k|K|m|M|mn|bn){_ENDS}")
def _large_count(match: Match) -> str | None:
    counts = match[2] in ("mn", "bn") or _is_plural(word_after(match))
    return f"{amount(match[1], True)} {tables.MAGNITUDES[match[2]]}" if counts else None


@RULES.on(r"(\d)(?:' ?| ?ft\.? )(1[01]|\d)(?!\d)(?: ?in\b|'')?")
def _height(match: Match) -> str:
    counts = zip(map(int, match.groups()), (tables.UNITS["ft"], _INCH), strict=True)
    return " ".join(counted(count, name) for count, name in counts)


@RULES.on(r"([01]\d|2[0-3])([0-5]\d)(?= hours)(?<=0\d{3})")
def _military_time(match: Match) -> str:
    return f"{pair(match[1])} {'hundred' if match[2] == '00' else pair(match[2])}"


@RULES.on(rf"(?P<amount>{NUMBER})(?P<gap>[- ]?)(?:{_UNIT}(?![^\W\d_])|(?=/)){_PER}")
def _measure(match: Match) -> str | None:
    if not (match["unit"] or match["per"]) or (
        match["unit"] == "W" and word_after(match)[:1].isupper()
    ):
        return None
    plural = match["amount"] != "1" and match["gap"] != "-"
    power = tables.POWERS.get(match["prefix"] or match["power"], "")
    unit = noun(tables.UNITS[match["unit"]], plural) if match["unit"] else ""
    return f"{amount(match['amount'], True)} {power} {unit}{_per(match)}"


@RULES.on(rf"({NUMBER}){_INCHES}")
def _inches(match: Match) -> str:
    return f"{amount(match[1], True)} {noun(_INCH, match[1] != '1')}"


@RULES.on(rf"{_DAY}(?=-\d\d?{_TH}? {_MONTH})")
def _first_of_days(match: Match) -> str:
    return f"the {ordinal(int(match['day']))}"


@RULES.on(rf"{_DAY}(?![\d:]|[.,]\d){_ENDS}")
def _day_after_month(match: Match) -> str | None:
    month = "".join(re.sub(r"\d\d?-$", "", text_before(match)).split()[-1:]).strip("(.-")
    is_verb = month in ("may", "march", "mar") and _is_plural(word_after(match))
    return ordinal(int(match["day"])) if month.lower() in tables.MONTHS and not is_verb else None


@RULES.on(r"\d{3,9}(?![.,]?\d)")
def _label_or_year(match: Match) -> str | None:
    text, cue, before = match[0], _cue(match), text_before(match)
    is_code = len(text) == 5 and word_before(match) in tables.STATES
    is_code |= text in ("911", "999", "112") and cue.startswith("call")
    if cue in tables.BEFORE_DIGITS or before.endswith("ending in ") or is_code:
        return digits(text)
    if cue in tables.BEFORE_PAIRS or re.match(r"\([a-z]\)", text_after(match)):
        return in_pairs(text)
    if len(text) != 4 or not 1000 < int(text) < 2100:
        return None
    counts = cue in tables.BEFORE_COUNT or _is_plural(word_after(match))
    counts = counts or bool(_MEASURED.match(text_after(match)) or _AMOUNT_OF.search(before))
    return year(text) if cue in tables.BEFORE_YEAR or cue.endswith(",") or not counts else None


def _is_plural(word: str) -> bool:
    regular = word.endswith("s") and word.islower() and not word.endswith("ss")
    return word in tables.PLURALS or (regular and word not in tables.NOT_PLURALS)


@RULES.on(rf"({NUMBER})((?:\.\d+){{0,9}})")
def _number(match: Match) -> str:
    return " point ".join(map(amount, match[0].split("."))) if match[2] else amount(match[1])
