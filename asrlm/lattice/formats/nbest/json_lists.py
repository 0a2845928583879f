"""Lists in JSON: a line for each utterance or hypothesis, or mlm-scoring's one object."""

import json
import re
from collections.abc import Iterator
from typing import Any

from asrlm.errors import InputError, require
from asrlm.files import PathLike, not_utf8, read_bytes
from asrlm.lattice.formats.nbest.entries import Entry, as_lattice, parse_score
from asrlm.lattice.lattice import Lattice
from asrlm.lattice.options import SCALE_LIMITS, Scales

_BETWEEN = re.compile(r"\s*")
_MLM_RANK = re.compile(r"hyp_(\d{1,9})")


def read_json_lists(path: PathLike) -> Iterator[Lattice]:
    lists: dict[str, list[Entry]] = {}
    scales: dict[str, Scales] = {}
    for where, record in _records(path):
        require(isinstance(record, dict), f"{where}: expected a JSON object.")
        if "id" not in record:
            for key, ranked in record.items():
                lists.setdefault(key, []).extend(_mlm_entries(ranked, f"{where}, key {key}"))
            continue
        key, listed = str(record["id"]), record.get("hypotheses", [record])
        require(key.strip() and key.isprintable(), f'{where}: "id" must be one line of text.')
        require(isinstance(listed, list), f'{where}: "hypotheses" must be a list.')
        own = lists.setdefault(key, [])
        own += [_entry(rank, entry, where) for rank, entry in enumerate(listed, len(own))]
        if "lm_scale" in record:
            given = Scales(*(parse_score(record.get(name, 0), where) for name in Scales._fields))
            require(given.are_usable, f"{where}: {SCALE_LIMITS}")
            scales[key] = given
    return (as_lattice(key, own, scales.get(key)) for key, own in lists.items())


def _records(path: PathLike) -> Iterator[tuple[str, Any]]:
    """The file's JSON values, one after another, with the line of each."""
    data, decoder = read_bytes(path), json.JSONDecoder()
    try:
        text, end, line = data.decode(), 0, 1
        while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
            line += text.count("\n", end, gap.end())
            value, end = decoder.raw_decode(text, gap.end())
            for record in value if isinstance(value, list) else [value]:
                yield f"{path}, line {line}", record
            line += text.count("\n", gap.end(), end)
    except UnicodeDecodeError as error:
        raise not_utf8(path, data.count(b"\n", 0, error.start) + 1) from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} has JSON that is too deep, or a number too long.") from None


def _mlm_entries(ranked: Any, where: str) -> Iterator[Entry]:
    require(isinstance(ranked, dict), f'{where}: expected an "id", or hyp_1, hyp_2 and so on.')
    for name, entry in ranked.items():
        if match := _MLM_RANK.fullmatch(name):
            yield _entry(int(match[1]), entry, where)
        else:
            require(name == "ref", f"{where}: expected hyp_1, hyp_2 and so on, not {name!r}.")


def _entry(rank: int, entry: Any, where: str) -> Entry:
    require(
        isinstance(entry, dict) and isinstance(entry.get("text"), str),
        f'{where}: each hypothesis needs a "text" and a "score".',
    )
    text = entry["text"].encode(errors="replace").decode()
    acoustic = parse_score(entry.get("acoustic", entry.get("score")), where)
    has_lm = "acoustic" in entry and "lm" in entry
    return Entry(rank, text, acoustic, parse_score(entry["lm"], where) if has_lm else None)
