"""Topic shares by cluster, with intervals (chapter 18)."""

from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..checks import small_table
from ..contexts import Category, Context, Ordinal, Timeline
from ..contexts.base import MISSING, UNSEEN_LABEL
from ..contexts.columns import as_levels, column_of, find_levels
from ..io.cells.dates import DAY, read_times
from ..io.cells.levels import level_name
from . import intervals
from .described import Described
from .fitted import Fitted
from .formulas import typed_column
from .nesting import nested_sums, nesting_of
from .scores import Calibration, gathered, scores_in_chunks
from .summary import sums_of
from .sums import Sums

MOST_VALUES = 100  # numbers or times that are each a group; more are cut into runs
LONGEST_PREVALENCE = 10**8  # rows of six columns: 5 GB, and more on the way


def prevalence(
    fitted: Fitted, calibration: Calibration, sums: Sums, name: str, level: float
) -> pd.DataFrame:
    """A row for each cluster of a context and each topic, from the ``sums`` of all nodes."""
    check_prevalence_size(len(fitted.contexts[name].labels()), fitted.n_topics)
    span, in_use = fitted.graph.span(fitted.number_of(name)), fitted.curated.topic_shares > 0
    sums, labels = sums.rows(span), fitted.contexts[name].labels()
    known, share = sums.scored > 0, fitted.curated.clusters[span] * in_use
    share /= share.sum(axis=1, keepdims=True)
    lower, upper = np.zeros_like(share), np.ones_like(share) * in_use
    means = intervals.means_of(sums.rows(known))
    share[known], lower[known], upper[known] = intervals.share_intervals(
        means, calibration, fitted.curated.used, level
    )
    shown = np.append(np.diff(fitted.contexts[name].members().indptr) > 0, True)
    shown[[MISSING, -1]] = sums.documents[[MISSING, -1]] > 0
    cluster, topic = np.nonzero(np.broadcast_to(shown[:, None], share.shape))
    table = pd.DataFrame(
        {
            "cluster": np.array([*labels, UNSEEN_LABEL], dtype=object)[cluster],
            "topic": topic,
            "share": share[cluster, topic],
            "lower": lower[cluster, topic],
            "upper": upper[cluster, topic],
            "documents": sums.documents[cluster],
        }
    )
    return fitted.curation.long_table(table)


def sums_by(described: Described, name: str, cluster: Any) -> tuple[Calibration, Sums]:
    """What ``prevalence`` needs of passed documents, for the clusters of one context."""
    return sums_by_each(described, name, [name], cluster)[0]


def sums_by_each(
    described: Described, name: str, groupings: list[str], cluster: Any
) -> list[tuple[Calibration, Sums]]:
    """For several contexts that group the documents, from one scoring under that of ``name``."""
    f, nesting = described.fitted.number_of(name), nesting_of(described.table, cluster)
    check_prevalence_size(len(described.fitted.contexts[name].labels()), described.fitted.n_topics)
    fitted, corpus = described.under_own_priors([f]).fitted, described.corpus
    given = (fitted, described.calibration, corpus, described.n_jobs)
    if nesting.wholes is None and nesting.clusters is None:
        return [(described.curated, sums_of(*given))] * len(groupings)
    scores = gathered(scores_in_chunks(*given), (len(corpus.nodes), fitted.n_topics))
    columns = (corpus.nodes[:, fitted.number_of(one)] for one in groupings)
    found = (nested_sums(fitted.members(), one, corpus.counts, scores, nesting) for one in columns)
    return [(described.curated._replace(dispersion=spread), sums) for sums, spread in found]


def context_for(name: Any, table: pd.DataFrame) -> Context:
    """A fitted context for a column that the model has none for. Its labels keep their order."""
    given = column = column_of(table, name)
    many = len(as_levels(given)[1]) > MOST_VALUES + 1
    with suppress(ValueError):  # what reads neither as times nor as numbers is levels
        column = typed_column(table, name)
    dated, numeric = column.dtype.kind == "M", pd.api.types.is_numeric_dtype(column)
    timed = given.dtype.kind == "m" or isinstance(given.dtype, pd.PeriodDtype)
    if (dated or numeric) and many and not timed:
        # Unix seconds or milliseconds from 2001 to 2033. Only the labels depend on this.
        unix = numeric and any(column.dropna().between(x, 2 * x).all() for x in (1e9, 1e12))
        return (Timeline if dated or unix else Ordinal)(name).fit(table)
    if dated and not timed and read_times(given).resolution.min() <= DAY:
        return Timeline(name, n_clusters=MOST_VALUES, reach=0).fit(table)
    context = Category(name).fit(table)
    if dated or numeric or isinstance(column.dtype, pd.CategoricalDtype):
        order = column.reset_index(drop=True).dropna().drop_duplicates().sort_values().index
        places = find_levels(map(level_name, given.iloc[order]), context.levels_)
        firsts = pd.unique(np.append(places[places >= 0], np.arange(len(context.levels_))))
        context.levels_ = [context.levels_[place] for place in firsts]
    return context


def check_prevalence_size(n_clusters: int, n_topics: int) -> None:
    """Refuse a table of ``prevalence`` that would not fit in memory. It needs no fitted model."""
    advice = "fit with fewer, or with fewer topics"
    small_table(LONGEST_PREVALENCE, advice, clusters=n_clusters, topics=n_topics)


def check_level(level: float) -> None:
    """Refuse what is no confidence level."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}")
