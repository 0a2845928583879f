"""The options of normalising text."""

import re
from dataclasses import dataclass
from typing import Literal

from asrlm.errors import require

Script = Literal["arabic", "buckwalter"]


@dataclass(frozen=True, kw_only=True)
class NormalizeOptions:
    language: str | None = None
    """A code such as `en`, `ar` or `fi`. By default English."""
    case: Literal["lower", "upper", "keep"] = "lower"
    """The case of the result."""
    keep_punctuation: bool = False
    """Keep `. , ; : ? !` as tokens of their own."""
    keep_lines: bool = False
    """Write one line for each line, rather than one for each sentence."""
    keep_ids: bool = False
    """Each line starts with an utterance id, which is kept. The lines are kept too."""
    unwrap: bool = False
    """The text is wrapped, so only a blank line ends a paragraph."""
    stem: bool = False
    """Cut each word to its Snowball stem."""
    script: Script | None = None
    """Arabic: the script to write. By default that of the text."""
    keep_spelling: bool = False
    """Arabic: keep diacritics and the variants of letters."""

    def __post_init__(self) -> None:
        require(
            re.fullmatch("[A-Za-z]{2,3}([-_][A-Za-z]+)?", self.language or "en"),
            "--language takes a code, such as en, ar or fi.",
        )
        require(
            self.code == "ar" or not (self.script or self.keep_spelling),
            "--script and --keep-spelling are for --language ar.",
        )
        require(not (self.unwrap and self.by_line), "--unwrap joins lines, so it cannot keep them.")

    @property
    def code(self) -> str:
        """The language, without any region."""
        return re.split("[-_]", self.language or "en")[0].lower()

    @property
    def by_line(self) -> bool:
        return self.keep_lines or self.keep_ids
