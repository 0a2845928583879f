"""Reading a sentence aloud by a table of rules."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

Match = re.Match[str]
Reading = Callable[[Match], str | None]

_CONTEXT = 60


class Rules(list[tuple[re.Pattern[str], Reading]]):
    """Patterns in the order in which they are tried. A reading of ``None`` tries the next."""

    def on(self, pattern: str) -> Callable[[Reading], Reading]:
        def add(reading: Reading) -> Reading:
            self.append((re.compile(pattern), reading))
            return reading

        return add


@dataclass(frozen=True)
class Reader:
    """``starts`` finds the places worth a look, and its group that matched names their rules.

    ``goes_on`` tells from a sentence's end and the next one's start that they are really one.
    """

    starts: re.Pattern[str]
    rules: Mapping[str | None, Sequence[tuple[re.Pattern[str], Reading]]]
    goes_on: Callable[[str, str], bool]

    def __call__(self, sentence: str) -> str:
        parts, done, place = list[str](), 0, 0
        while start := self.starts.search(sentence, place):
            place = start.end()
            for pattern, reading in self.rules[start.lastgroup]:
                match = pattern.match(sentence, start.start())
                if match and (spoken := reading(match)) is not None:
                    done, before = match.end(), sentence[done : match.start()]
                    parts += before, " ", spoken, "" if sentence.startswith("'s", done) else " "
                    place = done
                    break
        return "".join([*parts, sentence[done:]])


def text_before(match: Match) -> str:
    return match.string[max(0, match.start() - _CONTEXT) : match.start()]


def text_after(match: Match) -> str:
    return match.string[match.end() : match.end() + _CONTEXT]


def word_before(match: Match) -> str:
    """The token before, with any punctuation that follows it."""
    return "".join(text_before(match).rsplit(maxsplit=1)[-1:]).lstrip("(['")


def word_after(match: Match) -> str:
    """The next word, unless punctuation comes first."""
    found = re.match(r" +([^\W\d_]+)", text_after(match))
    return found[1] if found else ""


def table(text: str) -> dict[str, str]:
    """Entries such as ``kg kilogram`` or ``hr|hrs hour``, between commas."""
    entries = (entry.split(maxsplit=1) for entry in text.split(",") if entry.strip())
    return {key: " ".join(value.split()) for keys, value in entries for key in keys.split("|")}


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_of(words: Mapping[str, str] | frozenset[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))
