"""A table with a row for each voter, as a council or a token holders' list keeps it."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..checks import refuse_rows
from ..io.cells import exact_numbers

_TOTAL = r"(?i)\s*((grand |sub-?)?totale?s?|sum(me|a)?|somme|(ins)?gesamt\w*|all|overall)\b"


def weights_in(voters: pd.DataFrame, column: str) -> pd.Series:
    """The exact weights. An empty or negative one is refused, and so is a row of totals."""
    weights = exact_numbers(voters[column])
    refuse_rows(voters[column], weights.isna(), "is not a weight; write 0 for a voter without one")
    refuse_rows(voters[column], weights < 0, "is a negative weight")
    total, others = weights.sum(), voters.drop(columns=column)
    # A voter may truly hold half of the weight, so the row must also read like a total.
    is_half = np.array([math.isclose(2 * weight, total, rel_tol=1e-3) for weight in weights])
    if len(others.columns) and total and is_half.any():
        labels = others.astype("str")
        named_total = labels.apply(lambda cells: cells.str.match(_TOTAL)).any(axis=1)
        nameless = labels.iloc[:, 0].isna() & (labels.iloc[:, 0].isna().sum() == 1)
        problem = "is the total of the other rows; delete the row, or give the voter a name"
        refuse_rows(voters[column], is_half & (named_total | nameless), problem)
    return weights


def beside_voters(voters: pd.DataFrame, results: Mapping[str, pd.Series]) -> pd.DataFrame:
    """The table and then the results. A column that has a result's name gets a suffix."""
    return voters.rename(columns={name: f"{name}_given" for name in results}).assign(**results)
