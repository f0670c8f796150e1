"""Split the text of times into year, month, day and so on.

A column has few *shapes*: its cells with every digit put as 0. Each shape is matched once, and its
digits are then read from all its rows at once.
"""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, len(name))
} | {"sept": 9}
# Hours east of Greenwich. CST, IST and BST are left out, as each names several zones.
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_NAME = rf"(?P<name>{'|'.join(_MONTH_NUMBERS)})\.?"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:(?P<year>0000)|(?P<short_year>00))"
_CLOCK = (
    r"(?P<hour>00?)(?::?(?P<minute>00|(?<=:)0)(?::?(?P<second>00|(?<=:)0)"
    r"(?:[.,](?P<fraction>0{0,6})0*)?)?)?(?: ?(?P<half>[ap])\.?m\.?)?"
    rf" *(?P<zone>{'|'.join(_ZONES)})?"
    r"(?:(?P<sign>[-+])(?P<hours_off>00?)(?::?(?P<minutes_off>00))?(?: utc| \([a-z ]+\))?)?"
)
_THEN_CLOCK = rf"(?:(?:t|,? +(?:at |- )?){_CLOCK})?"
_SPELLINGS = [
    re.compile(_WEEKDAY + spelling)
    for spelling in (
        r"(?P<year>0000)(?P<gap>[-/.\\ ])(?P<month>00?)(?P=gap)(?P<day>00?)" + _THEN_CLOCK,
        r"(?P<year>0000)(?P<month>00)(?P<day>00)(?:\.0)?" + _THEN_CLOCK,
        r"(?P<year>0000)(?P<month>00)(?P<day>00)(?=0{6}(?!0))" + _CLOCK,
        r"(?P<year>0000)(?:[-/](?P<month>00?)|\.0)?",
        r"(?P<month>00?)[-/.](?P<year>0000)",
        # Day and month in either order; they are taken as if the day came first.
        rf"(?P<day>00?)(?P<order>[-/.]) ?(?P<month>00?)(?P=order) ?{_YEAR}{_THEN_CLOCK}",
        rf"{_DAY}[-/ ]?(?:of )?{_NAME},?[-/ ]?{_YEAR}{_THEN_CLOCK}",
        rf"{_NAME}[-/ ]+{_DAY},?[-/ ]{_YEAR}{_THEN_CLOCK}",
        rf"(?P<year>0000)[-/ ]{_NAME}[-/ ]{_DAY}{_THEN_CLOCK}",
        rf"{_NAME},?[-/ ](?P<year>0000)",
        rf"{_NAME} +{_DAY} {_CLOCK} (?P<year>0000)",
        r"(?P<unix>0{9,10})(?:\.(?P<fraction>0{1,6})0*)?",
        r"(?P<unix_ms>0{12,13})(?:\.0)?",
    )
]
_ZERO = ord("0")
_SHAPE_OF_BYTE = np.frombuffer(re.sub(rb"\d", b"0", bytes(range(256)).lower()), np.uint8)


def split_times(spelt: pd.Series) -> dict[str, np.ndarray]:
    """The parts of each time, by the names of the groups above; 0 where a row lacks a part.

    ``known`` marks the rows that have a known spelling, and ``has_PART`` those with a part.

    >>> parts = split_times(pd.Series(["Dec 31, 2020", "soon"]))
    >>> parts["month"], parts["known"]
    (array([12,  0]), array([1, 0]))
    """
    cells = pa.table([spelt.fillna("")], ["cells"])[0].cast(pa.large_string()).combine_chunks()
    _, borders, content = cells.buffers()
    starts = np.frombuffer(borders, np.int64)[cells.offset :]
    letters = np.frombuffer(content or b"", np.uint8)
    buffers = [None, borders, pa.py_buffer(_SHAPE_OF_BYTE[letters])]
    shapes = pc.dictionary_encode(
        pa.Array.from_buffers(pa.large_binary(), len(cells), buffers, offset=cells.offset)
    )
    codes = shapes.indices.to_numpy()
    by_shape, ends = np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))
    parts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(cells), np.int64))
    for code, shape in enumerate(shapes.dictionary.to_pylist()):
        text = shape.decode("latin-1")  # a letter a byte
        if match := next(filter(None, (one.fullmatch(text) for one in _SPELLINGS)), None):
            rows = by_shape[ends[code - 1] if code else 0 : ends[code]]
            for name, values in _read(match, letters, starts[rows]).items():
                parts[name][rows] = values
    return parts


def _read(
    match: re.Match[str], letters: np.ndarray, starts: np.ndarray
) -> dict[str, np.ndarray | int]:
    """The parts of the cells of one shape, which begin at ``starts`` among the ``letters``."""
    found = {name: text for name, text in match.groupdict().items() if text}
    parts: dict[str, np.ndarray | int] = {"known": 1, "month": 1, "day": 1}
    for name, text in found.items():
        if text.isdigit():
            value = np.zeros(len(starts), np.int64)
            for place in range(*match.span(name)):
                value = 10 * value + (letters[starts + place] - _ZERO)
            parts[name] = value
    parts |= {f"has_{name}": 1 for name in ("short_year", "unix", "unix_ms") if name in found}
    parts["only_year"] = set(found) == {"year"}
    if "fraction" in found:
        parts["fraction"] *= 10 ** (6 - len(found["fraction"]))
    if "name" in found:
        parts["month"] = _MONTH_NUMBERS[found["name"]]
    if "zone" in found or "sign" in found:
        minutes = 60 * parts.pop("hours_off", 0) + parts.get("minutes_off", 0)
        zone = 60 * _ZONES[found.get("zone", "z")]
        parts["offset"] = zone + (-minutes if found.get("sign") == "-" else minutes)
        parts["has_offset"] = 1
    return parts | {name: ord(found[name]) for name in ("order", "half") if name in found}
