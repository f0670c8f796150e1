"""A small table that stands for the metadata of a stream, to lay out its groups by."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..contexts import Context, Embedding, Place, Timeline
from ..contexts.place import coordinates
from ..contexts.sampling import columns_of, landmarks
from .groupings import Calendar

SAMPLE_ROWS = 20_000


def outline_of(tables: Iterable[pd.DataFrame], contexts: Collection[Context]) -> pd.DataFrame:
    """A random sample, with a row for each level, day and square degree that it lacks."""
    contexts = [one for one in contexts if not isinstance(one, Embedding)]
    rng, kept, lots = np.random.default_rng(0), list[pd.DataFrame](), np.empty(0)
    for table in tables:
        both = pd.concat([*kept, table[columns_of(contexts)]], ignore_index=True)
        lots, both.attrs = np.append(lots, rng.random(len(table))), table.attrs
        both, lots = both.iloc[np.argsort(lots)].reset_index(drop=True), np.sort(lots)
        marked = np.arange(len(both)) < SAMPLE_ROWS
        for context in contexts if not marked.all() else ():
            marked[_firsts(context, both)] = True
        kept, lots = [both[marked]], lots[marked]
    return kept[0] if kept else pd.DataFrame(columns=columns_of(contexts))


def _firsts(context: Any, table: pd.DataFrame) -> np.ndarray:
    if isinstance(context, Place):
        cells = np.floor(coordinates(table, context.latitude, context.longitude)) @ [1000, 1]
        return np.unique(cells, return_index=True)[1]
    rows = landmarks(context, table).index.to_numpy()
    if isinstance(context, Timeline) and not context.numeric_:
        days = Calendar(context.column, period="day", tz=context.tz).fit(table).groups(table)
        rows = np.append(rows, np.unique(days, return_index=True)[1])
    return np.asarray(rows)
