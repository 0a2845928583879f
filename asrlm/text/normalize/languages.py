"""Numbers and symbols in languages other than English, from a short table for each."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

from asrlm.text.normalize.number_words import NumberWords, has_number_words, is_code
from asrlm.text.normalize.rules import (
    Match,
    Reader,
    Rules,
    any_of,
    table,
    text_before,
    word_before,
    word_set,
)


@dataclass(frozen=True)
class Language:
    """``units`` stand after a number, and ``endings`` name the inflection of one such as 5:n."""

    words: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    endings: Mapping[str, str] = field(default_factory=dict)
    months: Mapping[str, str] = field(default_factory=dict)
    has_ordinal_dot: bool = False
    before_time: tuple[str, ...] = ()
    prefixes: str = ""  # Letters that join the number after them.
    tidy: Callable[[str], str] = str


_LANGUAGES = {
    "ar": Language(
        table("% في المائة, $ دولار, € يورو, £ جنيه, ° درجة, + زائد, & و"),
        table(
            "كم كيلومتر, كم2 كيلومتر مربع, سم سنتيمتر, كغ|كجم كيلوغرام, \u0647|\u0647\u0640 هجري"
        ),
        prefixes="وبل",
        tidy=partial(re.sub, "(?:ية|ة) (?=مائة)", ""),  # The hundreds are written as one word.
    ),
    "fi": Language(
        table("""
            % prosenttia, %:n prosentin, € euroa, $ dollaria, § pykälä, §:n pykälän,
            §:ssä pykälässä, §:ään pykälään, §:ää pykälää, ° astetta, + plus, & ja,
            esim. esimerkiksi, mm. muun muassa, ns. niin sanottu, jne. ja niin edelleen,
            ym. ynnä muuta, ks. katso, em. edellä mainittu, ko. kyseinen, klo kello, n. noin,
            milj. miljoonaa, mrd. miljardia"""),
        table(
            "km kilometriä, m metriä, cm senttimetriä, kg kiloa, g grammaa, h tuntia, "
            "°C celsiusastetta"
        ),
        table("""
            n genitive, a|ä|ta|tä partitive, ssa|ssä inessive, sta|stä elative,
            een|aan|ään|teen illative, lla|llä adessive, lta|ltä ablative, lle allative,
            ksi translative, na|nä essive"""),
        table("""
            1 tammikuuta, 2 helmikuuta, 3 maaliskuuta, 4 huhtikuuta, 5 toukokuuta, 6 kesäkuuta,
            7 heinäkuuta, 8 elokuuta, 9 syyskuuta, 10 lokakuuta, 11 marraskuuta, 12 joulukuuta"""),
        has_ordinal_dot=True,
        before_time=("klo", "kello"),
    ),
    "de": Language(table("% Prozent, € Euro, $ Dollar, § Paragraf, & und"), has_ordinal_dot=True),
    "es": Language(table("% por ciento, € euros, $ dólares, & y")),
    "fr": Language(table("% pour cent, € euros, $ dollars, & et")),
    "sv": Language(table("% procent, € euro, $ dollar, § paragraf, & och")),
}
_COLON = "(?::| : )"  # Tokenised text has spaces around it.
_DECIMAL_POINT = word_set("ar fa he hi ja ko ms sw ta th zh")


@cache
def reader_for(code: str) -> Reader:
    language, rules = _LANGUAGES.get(code, Language()), Rules()
    if has_number_words(code):
        _add_number_rules(rules, language, NumberWords(code), code in _DECIMAL_POINT)
    patterns = (
        re.escape(word).replace(":", _COLON) + r"\b" * word[-1].isalpha()
        for word in sorted(language.words, key=len, reverse=True)
    )
    if language.words:
        rules.on("|".join(patterns))(lambda match: language.words[match[0].replace(" ", "")])
    if language.endings:  # An ending after a colon is part of its word, as in EU:n.
        endings = any_of(language.endings)
        rules.on(rf"([^\W\d_]+)(?::([a-zäö]+)| : ({endings}))\b")(lambda m: "".join(m.groups("")))
    symbols = "".join(re.escape(word[0]) for word in language.words if not word[0].isalpha())
    has_words = bool(language.endings) or any(word[0].isalpha() for word in language.words)
    starts = rf"[-\d{symbols}]" + r"|\b[^\W\d_]++(?=[.:]| [:\d])" * has_words
    starts += rf"|\b[{language.prefixes}](?=\u0640?\d)" * bool(language.prefixes)

    def goes_on(last_word: str, after: str) -> bool:
        is_initial = len(last_word) == 2 and last_word[0].isalpha() and last_word[1] == "."
        return is_initial or (last_word in language.words and not after[:1].isupper())

    return Reader(re.compile(starts), {None: rules}, goes_on)


def _add_number_rules(
    rules: Rules, language: Language, words: NumberWords, has_point: bool
) -> None:
    group = "," if has_point else "[ .]"
    one, five = words.spell(1), words.spell(5)
    minus = words.spell(-1).removesuffix(one) if words.spell(-1).endswith(one) else ""
    point = re.fullmatch(rf"{one}(\D+){five}", words.spell("1.5"))
    spoken_point = point[1] if point else ""

    @rules.on(r"(?<![^ (])-(?=\d)")
    def _minus(match: Match) -> str | None:
        return None if word_before(match)[-1:].isdecimal() else minus

    @rules.on(r"([01]?\d|2[0-4])[.:]([0-5]\d)(?![.:]?\d)")
    def _time(match: Match) -> str | None:
        if not {*text_before(match).lower().split()[-2:]}.intersection(language.before_time):
            return None
        minutes = words.digits(match[2]) if match[2] < "10" else words.spell(int(match[2]))
        return f"{words.spell(int(match[1]))} {minutes * (match[2] != '00')}"

    if language.months:

        @rules.on(r"(3[01]|[12]\d|0?[1-9])\.0?(1[0-2]|[1-9])\.(?=\d{4}|\d\d\b|(?!\d))")
        def _date(match: Match) -> str:
            return f"{words.spell(int(match[1]), 'ordinal')} {language.months[match[2]]}"

    if language.has_ordinal_dot:

        @rules.on(r"([1-9]\d{0,2})\.(?= \w)")
        def _ordinal(match: Match) -> str:
            return words.spell(int(match[1]), "ordinal")

    @rules.on(
        rf"(?P<prefix>{'|'.join(language.prefixes)}|)\u0640?"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:{group}\d{{3}}){{1,9}}(?!\d)|\d+)"
        r"(?:[.,](?P<decimals>\d+)(?![.,]?\d))?"
        rf"(?:{_COLON}(?P<ending>{any_of(language.endings) or '(?!)'})\b"
        rf"| ?(?P<unit>{any_of(language.units) or '(?!)'})\b)?"
    )
    def _number(match: Match) -> str:
        bare, ending = re.sub(r"\D", "", match["whole"]), language.endings.get(match["ending"])
        if is_code(bare, bare != match["whole"]):
            spoken = words.digits(bare)
        else:
            spoken = words.spell(int(bare), f"cardinal-{ending}" if ending else "numbering")
        if match["decimals"]:
            spoken += f" {spoken_point} {words.digits(match['decimals'])}"
        return f"{match['prefix']}{language.tidy(spoken)} {language.units.get(match['unit'], '')}"
