"""Cells as text."""

import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...checks import TEXT

# How R, pandas, Excel and databases write a missing number or time.
_NO_VALUE = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", r"\N"]
_HALF_LETTER = re.compile("[\ud800-\udfff]")  # JSON holds one where a post was cut inside an emoji


def as_str(column: pd.Series) -> pd.Series:
    """Each cell as it prints.

    >>> as_str(pd.Series([7, None], dtype=object)).tolist()
    ['7', nan]
    """
    try:
        return column.astype(TEXT)
    except UnicodeEncodeError:
        mended = column.map(lambda cell: _HALF_LETTER.sub("\ufffd", str(cell)), na_action="ignore")
        return mended.astype(TEXT)


def text(column: pd.Series) -> pd.Series:
    """Text without spaces around it. An empty cell is missing.

    >>> text(pd.Series([" NA", 7, " "])).tolist()
    ['NA', '7', nan]
    """
    stripped = as_str(column).str.strip()
    return stripped.mask(stripped == "")


def value_text(column: pd.Series) -> pd.Series:
    """The text of numbers or times, among which a word such as NA stands for a missing value.

    >>> value_text(pd.Series(["NA", "−7"])).tolist()
    [nan, '-7']
    """
    spelt = text(column)
    if pc.any(pc.invert(pc.string_is_ascii(pa.array(spelt)))).as_py():
        spelt = spelt.str.replace("[\u00a0\u2009\u202f]", " ", regex=True)
        spelt = spelt.str.replace("[\u2212\u2013]", "-", regex=True)
    return spelt.mask(spelt.isin(_NO_VALUE))


def like(column: pd.Series, values: Any, dtype: Any = None) -> pd.Series:
    """The values with the column's index, name and file, so that later errors can name these.

    >>> like(pd.Series(["1"], name="weight"), [1]).name
    'weight'
    """
    result = pd.Series(values, column.index, dtype, column.name)
    result.attrs = column.attrs
    return result
