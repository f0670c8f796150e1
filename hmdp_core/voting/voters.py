"""A table with a row for each voter, as a council or a token holders' list keeps it."""

from collections.abc import Mapping

import pandas as pd

from ..checks import refuse_rows
from ..io.cells import exact_numbers


def weights_in(voters: pd.DataFrame, column: str) -> pd.Series:
    """The exact weights. An empty or negative one is refused, and so is an unnamed total."""
    weights = exact_numbers(voters[column])
    refuse_rows(voters[column], weights.isna(), "is not a weight; write 0 for a voter without one")
    refuse_rows(voters[column], weights < 0, "is a negative weight")
    unnamed = voters.drop(columns=column).isna()
    if len(unnamed.columns) and unnamed.iloc[:, 0].sum() == 1:
        is_total = unnamed.iloc[:, 0] & (2 * weights == weights.sum())
        problem = "totals the other rows; delete the row, or give the voter a name"
        refuse_rows(voters[column], is_total, problem)
    return weights


def beside_voters(voters: pd.DataFrame, results: Mapping[str, pd.Series]) -> pd.DataFrame:
    """The table and then the results. A column that has a result's name gets a suffix."""
    return voters.rename(columns={name: f"{name}_given" for name in results}).assign(**results)
