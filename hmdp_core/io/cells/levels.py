"""Cells as levels, and the one rule for when two are the same."""

import re
from typing import Any
from unicodedata import normalize

import numpy as np

_WHOLE = re.compile(r"(0|-?[1-9][0-9]*)\.0+")


def level_name(value: Any) -> str:
    """A level as text. A missing value turns a column's integers into floats, so 1.0 is "1".

    >>> level_name(1.0), level_name(" 1.0")
    ('1', '1.0')
    """
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return str(value).strip()


def level_key(value: Any) -> str:
    """Two levels are the same if this is. Outer spaces, a final .0 and Unicode forms may differ.

    No other spellings are one: a postcode has its zeros, and version 1.10 is not 1.1.

    >>> [level_key(one) for one in (7.0, " 7.00", "07", "1.10")], level_key("e\\u0301") == "é"
    (['7', '7', '07', '1.10'], True)
    """
    name = normalize("NFC", level_name(value))
    return whole[1] if (whole := _WHOLE.fullmatch(name)) else name
