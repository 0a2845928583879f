"""Kaldi's ``segments``: lines of ``utterance-id recording-id start end``."""

import math
from dataclasses import dataclass

from asrlm.errors import InputError, require
from asrlm.files import PathLike, read_fields


@dataclass(frozen=True)
class Segments:
    path: PathLike
    places: dict[str, tuple[str, float]]

    def place(self, key: str) -> tuple[str, float]:
        """The utterance's recording, and the second at which it starts there."""
        require(key in self.places, f"{self.path} lacks the utterance {key}. Give this set's file.")
        return self.places[key]


def read_segments(path: PathLike, needs_times: bool = True) -> Segments:
    """Without times, the lines are in the order in which their utterances were spoken."""
    places = {}
    for line, fields in read_fields(path):
        try:
            start, _ = map(float, fields[2:4]) if needs_times or len(fields) != 2 else (line, 0)
        except ValueError:
            start = math.nan
        if not 0 <= start < math.inf or len(fields) > 5:
            forms = "`utterance recording start end`" + " or `utterance recording`" * (
                not needs_times
            )
            raise InputError(f"{path}, line {line}: expected {forms}.")
        require(fields[0] not in places, f"{path}, line {line}: {fields[0]} is listed twice.")
        places[fields[0]] = fields[1], start
    return Segments(path, places)
