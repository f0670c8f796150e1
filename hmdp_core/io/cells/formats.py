"""Dates and clocks by Arrow's strptime. Nothing is guessed: a text fits a listed format or none."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...checks import TEXT
from .names import month_numbers

# Fields have one space between them, and the name of a month is put as m and its number.
DAY_FIRST, MONTH_FIRST = ["%d %m %Y", "%d %m %y"], ["%m %d %Y", "%m %d %y"]
DATES = ["%Y %m %d", "%Y%m%d", "%d m%m %Y", "m%m %d %Y", "%Y m%m %d", "%d m%m %y", "m%m %d %y"]
DATES += ["%Y %m", "%m %Y", "m%m %Y", "%Y m%m", "%Y"]
CLOCKS = ["%H:%M:%S", "%H:%M", "%H", "%H%M", "%H%M%S"]
_DIGITS = {"%Y": r"\d{4}", "%y": r"\d\d", "%S": r"[0-5]?\d"}
_WORD = re.compile(r"[^\W\d_]+")


def fields_of(dates: pd.Series) -> pd.Series:
    """Dates as the formats spell them. A word that names no month becomes "?".

    >>> fields_of(pd.Series(["May 3rd, 2021", "3.5.21", "3 Foo 2021"])).tolist()
    ['m5 3 2021', '3 5 21', '3 ? 2021']
    """
    if dates.str.contains(r"[^-/. 0-9]").any():
        texts = [normalize("NFC", one.lower()) for one in dates.tolist()]
        months = month_numbers(set(_WORD.findall(" ".join(texts))))
        spelt = {word: f" m{month} " if month else " " for word, month in months.items()}
        texts = [_WORD.sub(lambda word: spelt.get(word[0], " ? "), one) for one in texts]
        dates = pd.Series(texts, dtype=TEXT)
    return dates.str.replace(r"[-/.,\\ ]+", " ", regex=True).str.strip()


def parsed(texts: pd.Series, formats: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each text by the first format that fits, and that format; or NaT and "".

    >>> parsed(pd.Series(["2021 2", "2021 2 30"]), DATES)[1].tolist()
    ['%Y %m', '']
    """
    cells = pa.array(texts, pa.large_string())
    values, used = np.full(len(texts), "NaT", "M8[us]"), np.full(len(texts), "", "U9")
    for form in formats:
        digits = r"\d\d" if re.search("%.%", form) else r"\d\d?"
        pattern = "".join(
            _DIGITS.get(x, digits) if "%" in x else x for x in re.findall("%?.", form)
        )
        if not (left := np.isnat(values)).any():
            break
        rows = np.flatnonzero(left & np.asarray(pc.match_substring_regex(cells, f"^{pattern}$")))
        # Older Arrow reads 30 February as a day of March, so the month is also read without it.
        found, month = (
            np.asarray(pc.strptime(cells.take(rows), one, "us", error_is_null=True))
            for one in (form, form.replace("%d", "%M"))
        )
        valid = found.astype("M8[M]") == month.astype("M8[M]")
        values[rows[valid]], used[rows[valid]] = found[valid], form
    return values, used
