"""Rows that are not independent: passages of one document, reposts, and the user's clusters.

The passages of a document are one *observation*, as far as they agree in what is asked about. Its
reposts add none. Observations of one document or text share a cluster, unless the user names one.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import refuse_rows
from ..contexts.columns import as_levels, column_of
from ..io.frames import as_pandas, check_order
from ..text import PASSAGE, PASSAGE_OF
from ..text.counts import originals
from .sums import Sums, membership


class Nesting(NamedTuple):
    """Codes for each row."""

    wholes: np.ndarray | None  # its document, if the rows are passages
    clusters: np.ndarray | None


class Observations(NamedTuple):
    """All have words."""

    rows: np.ndarray  # those that they are made of
    averaging: sparse.csr_array  # observations by these rows: each row's share of the words
    firsts: np.ndarray  # a row for each observation
    clusters: np.ndarray  # for each observation, numbered from 0

    def of_rows(self) -> np.ndarray:
        """The observation that each of the ``rows`` is part of."""
        return np.asarray(self.averaging.T.tocsr().indices)


def wholes_of(table: pd.DataFrame) -> np.ndarray | None:
    """Each row's document, if the rows are passages."""
    if PASSAGE_OF not in table:
        return None
    wholes = _codes(column_of(table, PASSAGE_OF), "document")
    if PASSAGE in table and pd.api.types.is_integer_dtype(numbers := table[PASSAGE]):
        # Tables that were split apart and then joined use each number again, in the same order.
        starts = (numbers == 1).to_numpy()
        follows = (np.diff(numbers) == 1) & (np.diff(wholes) == 0)
        if starts[:1].all() and (starts[1:] | follows).all():
            return np.cumsum(starts) - 1
    return wholes


def nesting_of(table: pd.DataFrame, cluster: Any) -> Nesting:
    """``cluster`` is None, a column's name, or a label for each row."""
    if cluster is None:
        return Nesting(wholes_of(table), None)
    if not pd.api.types.is_list_like(cluster):
        column = column_of(table, cluster)
    elif len(column := pd.Series(as_pandas(cluster)).rename("cluster")) != len(table):
        raise ValueError(
            f"cluster must name one column, or have a label for each of the {len(table):,} rows; "
            f"it has {len(column):,}"
        )
    check_order(cluster, table, "cluster")
    codes = _codes(column, "cluster")
    if not codes.any():
        raise ValueError(f"cluster: all rows have the same {column.name!r}; it takes at least two")
    return Nesting(wholes_of(table), codes)


def _codes(column: pd.Series, kind: str) -> np.ndarray:
    codes, names = as_levels(column)
    levels = np.array(names, object)
    refuse_rows(column, (levels == "")[codes], f"names no {kind}")
    return np.asarray(pd.factorize(pd.factorize(levels)[0][codes])[0])


def observe(counts: sparse.csr_array, keys: np.ndarray, nesting: Nesting) -> Observations:
    """``keys`` are equal in the rows that agree in what is asked about. -1 leaves a row out."""
    lengths, wholes = counts.sum(axis=1), nesting.wholes
    if wholes is None:
        wholes = np.arange(len(lengths))
    else:
        counts = sparse.csr_array(
            membership(wholes[:, None], wholes.max(initial=-1) + 1).T @ counts
        )
        counts = counts.astype(np.int64)
    sources = np.unique(wholes, return_index=True)[1][originals(counts)][wholes]
    clusters = sources if nesting.clusters is None else nesting.clusters
    clusters = np.where(wholes[sources] == wholes, clusters, clusters[sources])

    rows = np.flatnonzero((keys >= 0) & (lengths > 0))
    cells = pd.factorize(_paired(sources, keys, len(keys))[rows])[0]
    cells = pd.factorize(_paired(clusters[rows], cells, len(keys)))[0]
    firsts = rows[np.unique(cells, return_index=True)[1]]
    own = wholes[rows] == wholes[firsts][cells]
    rows, cells = rows[own], cells[own]
    shares = lengths[rows] / np.bincount(cells, lengths[rows])[cells]
    averaging = sparse.csr_array(membership(cells[:, None], len(firsts), shares[:, None]).T)
    return Observations(rows, averaging, firsts, pd.factorize(clusters[firsts])[0])


def _paired(codes: np.ndarray, keys: np.ndarray, n_codes: int) -> np.ndarray:
    return np.asarray(keys.astype(np.int64) * n_codes + codes)


def nested_sums(
    members: sparse.csr_array,
    groups: np.ndarray,
    counts: sparse.csr_array,
    scores: np.ndarray,
    nesting: Nesting,
) -> tuple[Sums, np.ndarray]:
    """By row of ``members``, the sums of as many independent documents as would tell as much.

    These have the observations' mean, and its variance and degrees of freedom by CR2. Their
    dispersion comes with them, and is that of a cluster's mean about the mean of all.
    """
    seen, size = observe(counts, groups, nesting), members.shape[0]
    wholes = np.arange(len(groups)) if nesting.wholes is None else nesting.wholes
    pairs = np.unique(_paired(wholes, groups, len(groups))) // len(groups)
    documents = members.astype(np.int64) @ np.bincount(pairs, minlength=size)

    rows, owners = sparse.csr_array(members.T)[groups[seen.firsts]].nonzero()
    cells, keys = pd.factorize(_paired(seen.clusters[rows], owners, len(groups)))
    summing = sparse.csr_array((np.ones(len(rows)), (cells, rows)), (len(keys), len(seen.firsts)))
    sizes, owner = np.bincount(cells)[:, None], keys // len(groups)
    means = (summing @ seen.averaging / sizes) @ scores[seen.rows]
    by_owner = sparse.csr_array(membership(owner[:, None], size).T)
    h = sizes / (by_owner @ sizes)[owner]  # the leverage of a cluster in its group's mean
    mean, pull = by_owner @ (h * means), np.divide(h**2, 1 - h, out=0 * h, where=h < 1)
    variance = by_owner @ (pull * (means - mean[owner]) ** 2)
    squares = by_owner @ h**2 + (by_owner @ pull) ** 2 - by_owner @ pull**2
    freedom = np.divide(1, squares, out=0 * squares, where=by_owner @ pull > 0)
    worth = (freedom + (by_owner @ sizes > 0)).round(6)

    weights = sizes[:, 0] / max(sizes.sum(), 1)
    overall = np.clip(weights @ means, 1e-3, 1 - 1e-3)
    dispersion = weights @ (means - overall) ** 2 / (overall * (1 - overall))
    return Sums(
        documents, worth[:, 0], worth * mean, np.sqrt(variance * worth * freedom)
    ), dispersion
