"""Fit a context to a sample of the rows, and to the few others that it must not miss."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .base import Context
from .columns import as_levels, column_of
from .cycle import Cycle
from .embedding import Embedding
from .levels import Category
from .lines import _Line
from .place import Place, coordinates
from .tags import Tags
from .vectors import unit_vectors

_FEW_VALUES = 1_000  # a line with no more than these may give each a cluster, however rare


def columns_of(contexts: Iterable[Context]) -> list[str]:
    """The columns that the contexts read, each once.

    >>> columns_of([Cycle("time", "day"), Cycle("time", "week"), Place("lat", "lon")])
    ['time', 'lat', 'lon']
    """
    roles = ("column", "latitude", "longitude")
    names = (getattr(one, role) for one in contexts for role in roles if hasattr(one, role))
    return list(dict.fromkeys(names))


def landmarks(context: Any, metadata: pd.DataFrame) -> pd.DataFrame:
    """A row for each level, or for each end of a line. It refuses what ``fit`` would.

    The landmarks of the landmarks of some parts are those of the whole.

    >>> landmarks(Category("desk"), pd.DataFrame({"desk": ["A", "A", "B"]})).index.tolist()
    [0, 2]
    """
    rows = np.empty(0, int)
    if isinstance(context, Tags):
        rows = np.unique(context.cells(metadata)[0], return_index=True)[1]
    elif isinstance(context, Category):
        rows = np.unique(as_levels(column_of(metadata, context.column))[0], return_index=True)[1]
    elif isinstance(context, _Line):
        values = clone(context)._values(column_of(metadata, context.column), fitting=True)
        distinct, rows = np.unique(values, return_index=True)
        rows = rows[np.isfinite(distinct)]
        rows = rows[[0, -1]] if len(rows) > _FEW_VALUES else rows
    elif isinstance(context, Embedding):
        chunks = unit_vectors(column_of(metadata, context.column))
        rows = np.concatenate([rows, *(known for known, _ in chunks)])[:1]
    elif isinstance(context, Cycle):
        context._clock(metadata)
    elif isinstance(context, Place):
        coordinates(metadata, context.latitude, context.longitude)
    return metadata[columns_of([context])].iloc[rows]


def fit_to_sample(context: Context, sample: pd.DataFrame, n_rows: int, seed: int) -> Context:
    """A fitted copy, with as many clusters as ``n_rows`` rows would give it.

    >>> days = pd.DataFrame({"day": ["2024-01-01 09:30"]})
    >>> fit_to_sample(Cycle("day", "week"), days, 10**6, 0).n_clusters_
    168
    """
    fitted: Context = clone(context)
    fitted._rows_each = n_rows / len(sample)
    fitted.fit(sample, seed)
    del fitted._rows_each
    return fitted
