"""English plurals and verb forms, for the words of the demo grammar only."""

import re

IRREGULAR_PAST = {
    "bend": "bent",
    "build": "built",
    "catch": "caught",
    "cut": "cut",
    "draw": "drew",
    "feed": "fed",
    "fight": "fought",
    "find": "found",
    "hear": "heard",
    "hide": "hid",
    "hold": "held",
    "keep": "kept",
    "lay": "laid",
    "lead": "led",
    "leave": "left",
    "meet": "met",
    "read": "read",
    "see": "saw",
    "sell": "sold",
    "sing": "sang",
    "steal": "stole",
    "take": "took",
    "wear": "wore",
    "write": "wrote",
}
SHORT_SYLLABLE = re.compile(r"[^aeiou]+[aeiou][^aeiouwxy]")


def s_form(word: str) -> str:
    """A noun's plural, or a verb's third person singular."""
    if word.endswith("man"):
        return word[:-2] + "en"
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh", "ato")) else "s")


def past_form(verb: str) -> str:
    """A verb's simple past."""
    if verb in IRREGULAR_PAST:
        return IRREGULAR_PAST[verb]
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ied"
    if SHORT_SYLLABLE.fullmatch(verb):
        return verb + verb[-1] + "ed"
    return verb.removesuffix("e") + "ed"
