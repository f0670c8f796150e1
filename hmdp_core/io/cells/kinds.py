"""Whether a column holds times, numbers or neither."""

import numpy as np
import pandas as pd

from ...checks import TEXT
from .dates import DECIMAL_MONTH, YEAR_TO_HOUR
from .decimals import is_number
from .formats import DATES, DAY_FIRST, MONTH_FIRST, fields_of, parsed
from .pieces import pieces_of
from .strings import value_text

_JUDGED = 2_000  # cells
_DAY = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{6})?(?:\.0)?"
_UNIX = r"(?:[1-9]|[1-3]\d)\d{8}(?:\.\d+|\d{3}(?:\.0)?)?"  # from 1973 to 2096


def kind_of(column: pd.Series, *, timeline: bool = False) -> str:
    """The kind is "times" or "numbers" if most cells, or most different ones, are such.

    11.2019 and 20141031 are times, and 2019 is a number. Longer numbers are more often money than
    Unix times, unless the column is known to be a ``timeline``.

    >>> [kind_of(pd.Series(one)) for one in ([11.2019, 1.202], ["2019"], ["May 2019"], ["May"])]
    ['times', 'numbers', 'times', 'text']
    """
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return "times"
    filled = column.dropna()
    spelt = value_text(filled.iloc[:: 1 + len(filled) // _JUDGED]).dropna()
    distinct = ~spelt.duplicated().to_numpy()

    def mostly(marks: np.ndarray | pd.Series) -> bool:
        return bool(2 * marks.sum() > len(marks) or 2 * marks[distinct].sum() > distinct.sum())

    if not mostly(is_number(spelt)):
        dates = pieces_of(spelt)
        if "date" not in dates:
            return "text"
        fields = fields_of(pd.Series(pd.array(dates["date"], TEXT)))
        tweets = ["m%m %d"] * ("year" in dates)
        known = ~np.isnat(parsed(fields, DATES + DAY_FIRST + MONTH_FIRST + tweets)[0])
        return "times" if mostly(known) else "text"
    # A rate that stays near 1.2019 is not January after January.
    months = mostly(spelt.str.fullmatch(DECIMAL_MONTH)) and (
        timeline or spelt.str[:2].nunique() > 1
    )
    unix = timeline and spelt.str.fullmatch(_UNIX).all()
    unix = unix and not spelt.str.fullmatch(YEAR_TO_HOUR).all()
    return "times" if months or unix or mostly(spelt.str.fullmatch(_DAY)) else "numbers"
