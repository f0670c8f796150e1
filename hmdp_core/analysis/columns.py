"""Which contexts a table speaks of."""

from difflib import get_close_matches

import numpy as np
import pandas as pd

from ..contexts import Context
from ..contexts.sampling import columns_of
from ..io.frames import as_table
from ..io.header import suggest
from .fitted import Fitted


def known_nodes(
    fitted: Fitted,
    metadata: pd.DataFrame | None,
    hidden: Context | None = None,
) -> tuple[Fitted, dict[int, np.ndarray]]:
    """``Fitted.placed``, in the contexts whose columns are there and are not ``hidden``'s."""
    if metadata is None:
        return fitted, {}
    table = as_table(metadata)
    _refuse_misspelt(table, columns_of(fitted.contexts.values()))
    known = contexts_in(fitted, table, hidden)
    fitted, nodes = fitted.placed(table, known)
    return fitted, {f: nodes[:, f] for f in known}


def contexts_in(fitted: Fitted, table: pd.DataFrame, hidden: Context | None = None) -> list[int]:
    """The contexts whose columns are there, and are not those of ``hidden``."""
    secret, known = set(columns_of([] if hidden is None else [hidden])), []
    for f, context in enumerate(fitted.contexts.values()):
        columns = columns_of([context])
        absent = columns and not any(name in table.columns for name in columns)
        if not (absent or context is hidden or secret.intersection(columns)):
            known.append(f)
    return known


def _refuse_misspelt(table: pd.DataFrame, wanted: list[str]) -> None:
    """An absent column is averaged over, so a slip of the pen would go unnoticed."""
    spare = {str(name).strip().casefold(): name for name in table.columns if name not in wanted}
    absent = [name for name in wanted if name not in table.columns]
    for name in absent:
        if near := get_close_matches(str(name).casefold(), spare, n=1, cutoff=0.8):
            raise ValueError(
                f"the metadata has no column {name!r}, but it has {spare[near[0]]!r}; rename "
                "that, or drop it to average over the context"
            )
    if spare and absent and len(absent) == len(wanted):
        raise ValueError(
            f"the metadata has none of the contexts' columns {wanted}; "
            + suggest(wanted[0], list(table.columns))
        )
