"""Topic shares regressed on any columns: the coefficients, and the trends that follow from them."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from scipy.stats import false_discovery_control

from ..checks import one_of, whole_number
from ..contexts.sampling import columns_of
from ..text import PASSAGE_OF
from . import formulas
from .described import Described
from .estimation import regress
from .nesting import Observations, nesting_of, observe

_MOST_LINES = 50
_TOKENS_A_WORD = 15  # with fewer, random contexts passed for real in ``benchmarks.evidence``


def _prepared(
    described: Described, formula: str, cluster: Any
) -> tuple[Observations, formulas.Design]:
    """The observations and their design. Rows with a missing value are left out."""
    terms = formulas.parsed(formula)
    covariates = formulas.covariates_of(terms, described.table, described.fitted.contexts.values())
    keys = pd.factorize(pd.util.hash_pandas_object(covariates, index=False))[0]
    keys[lacking := covariates.isna().any(axis=1).to_numpy()] = -1
    observations = observe(described.corpus.counts, keys, nesting_of(described.table, cluster))
    if lacking.any():
        columns = " or ".join(map(repr, covariates.columns[covariates.isna().any()]))
        rows = "passages" if PASSAGE_OF in described.table else "rows"
        message = f"{lacking.sum():,} of {len(keys):,} {rows} lack {columns}, and are left out"
        if lacking.all():
            raise ValueError(message)
        warnings.warn(message, stacklevel=4)
    if not len(observations.firsts):
        raise ValueError("there is nothing to regress: no document has a word of the vocabulary")
    return observations, formulas.design_of(terms, covariates.iloc[observations.firsts])


def effects(described: Described, formula: str, cluster: Any, level: float) -> pd.DataFrame:
    """A row for each topic and term."""
    observations, design = _prepared(described, formula, cluster)
    inverse = solve_triangular(design.triangle, np.eye(len(design.terms)))
    found = regress(described, observations, design.basis, inverse)
    topics = described.fitted.shown
    p = found.p_values()[:, topics]
    known = ~np.isnan(p[:, 0])
    _tell_of_unknown([term for term, ok in zip(design.terms, known, strict=True) if not ok], known)
    q = p.copy()
    q[known] = false_discovery_control(p[known], axis=1)
    columns = dict(
        zip(["estimate", "se", "lower", "upper"], [*found[:2], *found.bounds(level)], strict=True)
    )
    table = pd.DataFrame(
        {"topic": topics.repeat(len(p)), "term": design.terms * len(topics)}
        | {name: values[:, topics].T.ravel() for name, values in columns.items()}
        | {"p": p.T.ravel(), "q": q.T.ravel()}
    )
    return _finished(table, described, observations)


def warn_if_bent(described: Described, formula: str, training_totals: np.ndarray) -> None:
    """In a small corpus, a context bends the topics towards its clusters, even if it is noise."""
    shaping = set(columns_of(described.fitted.contexts.values()))
    columns = shaping.intersection(formulas.columns_in(formulas.parsed(formula)))
    same = np.array_equal(described.corpus.counts.sum(axis=0), training_totals)
    if columns and same and training_totals.mean() < _TOKENS_A_WORD:
        warnings.warn(
            f"{min(columns)!r} is a context of the fit, and has shaped the topics of these few "
            "documents, so its effects look larger and surer than they are; to test it, fit "
            "without that context",
            stacklevel=3,
        )


def _tell_of_unknown(terms: list[str], known: np.ndarray) -> None:
    if not terms:
        return
    named = [term for term in terms if term != "Intercept"] or terms
    message = (
        f"{named[0]!r}{f' and {len(named) - 1} more' * (len(named) > 1)} can have no standard "
        "error: a level that has a single document or cluster cannot show how such units vary"
    )
    if not known.any():
        raise ValueError(
            f"{message}; use fewer terms, another reference level, or smaller clusters"
        )
    warnings.warn(message, stacklevel=4)


def _finished(table: pd.DataFrame, described: Described, seen: Observations) -> pd.DataFrame:
    table = described.fitted.curation.long_table(table)
    table.attrs = {"observations": len(seen.firsts), "clusters": int(seen.clusters.max()) + 1}
    return table


def trend(
    described: Described,
    formula: str,
    column: str,
    by: str | None,
    cluster: Any,
    level: float,
    n_points: int,
) -> pd.DataFrame:
    """The regression's mean shares along ``column``, within each value of ``by``."""
    names = formulas.columns_in(formulas.parsed(formula))
    one_of("column", column, names)
    if by is not None:
        one_of("by", by, [name for name in names if name != column])
    whole_number("n_points", n_points, 2, 1000)
    observations, design = _prepared(described, formula, cluster)
    covariates = design.covariates
    groups = [(None, covariates)] if by is None else covariates.groupby(by, observed=True)
    lines = [one for _, one in groups]
    if len(lines) > _MOST_LINES:
        raise ValueError(f"by={by!r} has {len(lines):,} values, and may have {_MOST_LINES}")
    grid = pd.concat([_points(one, column, by, n_points) for one in lines], ignore_index=True)
    contrasts = solve_triangular(design.triangle, design.averaged(grid).T, trans="T").T
    found = regress(described, observations, design.basis, contrasts)
    topics = described.fitted.shown
    known = ~np.isnan(found.se[:, topics[0]])
    _tell_of_unknown([] if known.all() else [column], known)
    if pd.api.types.is_datetime64_any_dtype(
        times := formulas.typed_column(
            described.table, column, described.fitted.contexts.values(), formula
        )
    ):
        grid[column] = formulas.from_years(grid[column], times.dt.tz)
    elif formulas.is_factor(formula, column):
        grid[column] = grid[column].astype("category")
    found = found._replace(value=found.value.clip(0, 1))  # first, so that a band keeps a width
    shares = dict(
        zip(["share", "lower", "upper"], [found.value, *found.bounds(level)], strict=True)
    )
    grid = grid.rename(columns={name: f"{name}_column" for name in ["topic", "name", *shares]})
    table = pd.DataFrame({"topic": topics}).merge(grid, how="cross")
    table = table.assign(**{name: x[:, topics].T.ravel().clip(0, 1) for name, x in shares.items()})
    return _finished(table, described, observations)


def _points(covariates: pd.DataFrame, column: str, by: str | None, n_points: int) -> pd.DataFrame:
    """The values that a line has, or of many numbers those next to even steps."""
    values = covariates[column].drop_duplicates().sort_values()
    if len(values) > n_points and not isinstance(values.dtype, pd.CategoricalDtype):
        steps = np.linspace(values.iloc[0], values.iloc[-1], n_points)
        values = values.iloc[np.unique(values.searchsorted(steps))]
    points = values.to_frame()
    return points if by is None else covariates[[by]][:1].merge(points, how="cross")
