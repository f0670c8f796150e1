"""Differences in topic shares between two groups, with intervals (chapter 18)."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import orth

from ..checks import one_of, small_table
from ..contexts import Context, Ordinal, Place, Tags, Timeline
from ..contexts.sampling import columns_of
from ..io.header import suggest
from . import adjusting, intervals
from .described import Described
from .estimation import regress
from .fitted import Fitted
from .formulas import LARGEST_DESIGN
from .nesting import Nesting, nesting_of, observe
from .prevalence import sums_by
from .scores import Calibration, scores_in_chunks
from .spans import Span, clusters_in, rows_in, span_of
from .sums import FEWEST_KEPT, Sums, informative


def stored_difference(
    fitted: Fitted, calibration: Calibration, sums: Sums, name: str, a: Any, b: Any, level: float
) -> pd.DataFrame:
    """From the sums that a model keeps of its training documents."""
    groups = _groups(fitted, name, a, b)
    if any((sums.documents[group] > 0)[sums.scored[group] == 0].any() for group in groups):
        raise ValueError(
            f"a model keeps nothing of a cluster with fewer than {FEWEST_KEPT} documents, and a "
            "group has one; pass documents and metadata"
        )
    if isinstance(fitted.contexts[name], Tags) and max(map(len, groups)) > 1:
        raise ValueError(
            "a document may have several of a group's tags; pass documents and metadata"
        )
    return _from_means(fitted, calibration, _pooled_means(sums, groups), level)


def difference(
    described: Described, name: str, a: Any, b: Any, others: list[str], cluster: Any, level: float
) -> pd.DataFrame:
    """Of passed documents, within the clusters of the ``others``."""
    fitted, sides = described.fitted, sides_of(described, name, a, b)
    f, nesting = fitted.number_of(name), nesting_of(described.table, cluster)
    sides[sides == 3] *= not others
    if nesting.wholes is not None or nesting.clusters is not None or (sides == 3).any():
        return _table(fitted, _by_regression(described, sides, others, nesting, level))
    context = fitted.contexts[name]
    if others or isinstance(context, Tags) or any(_parts(context, one)[1] for one in (a, b)):
        return _from_means(fitted, described.curated, _adjusted(described, f, sides, others), level)
    (calibration, sums), groups = sums_by(described, name, None), _groups(fitted, name, a, b)
    return _from_means(fitted, calibration, _pooled_means(sums, groups), level)


def sides_of(described: Described, name: str, a: Any, b: Any) -> np.ndarray:
    """For each row, 1 in group a, 2 in group b, 3 with tags of both, and else 0."""
    context = described.fitted.contexts[name]
    nodes = described.corpus.nodes[:, f := described.fitted.number_of(name)]
    groups = nodes - described.fitted.graph.first_nodes[f]
    if not any(_parts(context, group)[1] for group in (a, b)):
        _groups(described.fitted, name, a, b)  # it refuses a cluster that both hold
    in_a, in_b = (rows_of(context, group, groups, described.table) for group in (a, b))
    if not isinstance(context, Tags) and (in_a & in_b).any():
        raise ValueError(f"both groups, {a!r} and {b!r}, hold some of the same documents")
    return np.asarray(in_a + 2 * in_b)


def rows_of(context: Context, group: Any, nodes: np.ndarray, table: pd.DataFrame) -> np.ndarray:
    """Which rows of a table, with these nodes of the context, are in a group."""
    clusters, spans = _parts(context, group)
    rows = np.isin(nodes, context.members()[clusters].indices)
    for span, value in spans.items():
        if not (inside := rows_in(context, span, table)).any():
            raise _no_cluster(context, value)
        rows |= inside
    return rows


def adjusted_for(fitted: Fitted, name: str, adjust: bool | str | Iterable[str]) -> list[str]:
    """The contexts that ``adjust`` names."""
    others = [other for other in fitted.contexts if other != name]
    if isinstance(adjust, bool | np.bool_):
        # Vectors were made from the words, so they would adjust the outcome away.
        return [other for other in others if adjust and not fitted.contexts[other].sees_words]
    if not isinstance(adjust, Iterable):
        raise TypeError(f"adjust must be True, False or names of contexts, not {adjust!r}")
    asked = [adjust] if isinstance(adjust, str) else list(adjust)
    if name in asked:
        raise ValueError(f"a difference in {name!r} cannot be adjusted for {name!r} itself")
    if asked and not others:
        raise ValueError("adjust names other contexts, and there is none; effects takes any column")
    return list(dict.fromkeys(one_of("a name in adjust", one, others) for one in asked))


def _groups(fitted: Fitted, name: str, a: Any, b: Any) -> list[np.ndarray]:
    """The nodes that each of two groups stands for."""
    f, context = fitted.number_of(name), fitted.contexts[name]
    groups = [clusters_of(context, group) for group in (a, b)]
    if len(shared := np.intersect1d(groups[0], groups[1])):
        label = context.labels()[shared[0]]
        raise ValueError(f"both groups hold the cluster {label!r} of {context.name_!r}")
    return [fitted.graph.first_nodes[f] + group for group in groups]


def _from_means(
    fitted: Fitted, calibration: Calibration, means: intervals.Means, level: float
) -> pd.DataFrame:
    return _table(
        fitted, intervals.difference_intervals(means, calibration, fitted.curated.used, level)
    )


def _table(fitted: Fitted, interval: intervals.Interval) -> pd.DataFrame:
    columns = dict(zip(["difference", "lower", "upper"], interval, strict=True))
    return fitted.curation.long_table(pd.DataFrame({"topic": np.arange(fitted.n_topics)} | columns))


def _pooled_means(sums: Sums, groups: list[np.ndarray]) -> intervals.Means:
    """A row for each group of clusters."""
    parts = [sums.rows(group) for group in groups]
    check_sizes(part.scored.sum() for part in parts)
    pooled = zip(*(part.pooled() for part in parts), strict=True)
    return intervals.means_of(Sums(*map(np.concatenate, pooled)))


def _adjusted(
    described: Described, f: int, sides: np.ndarray, others: list[str]
) -> intervals.Means:
    """The means of both sides' independent documents."""
    rows = np.flatnonzero(informative(described.corpus.counts, sides[:, None])[:, 0] & (sides > 0))
    weights, strata = _weights(described, rows, sides, others)
    fitted = described.under_own_priors([f, *map(described.fitted.number_of, others)]).fitted
    given = (fitted, described.calibration, described.corpus.rows(rows), described.n_jobs)
    return adjusting.adjusted_means(
        lambda: scores_in_chunks(*given), fitted.n_topics, sides[rows] == 1, strata, weights
    )


def _by_regression(
    described: Described, sides: np.ndarray, others: list[str], nesting: Nesting, level: float
) -> intervals.Interval:
    """As ``effects`` would find it, with a term for each side and each cluster of the others."""
    cells = pd.DataFrame(np.column_stack([sides, _strata(described, others)]))
    keys = np.where(sides > 0, cells.groupby([*cells]).ngroup(), -1)
    seen = observe(described.corpus.counts, keys, nesting)
    weights, factors = _weights(described, seen.firsts, sides, others)[0], cells.iloc[seen.firsts]
    advice = "adjust for fewer contexts, or use effects with a spline"
    small_table(LARGEST_DESIGN, advice, documents=len(weights), clusters=factors.nunique().sum())
    basis = orth(pd.get_dummies(factors, columns=[*factors], dtype=float))
    found = regress(described, seen, basis, (weights @ basis)[None])
    if np.isnan(found.se).any():
        raise ValueError("the groups are too few clusters to show how clusters vary")
    used = described.fitted.curated.topic_shares > 0
    bounds = (np.clip(x[0], -1, 1) * used for x in (found.value, *found.bounds(level)))
    return intervals.Interval(*bounds)


def _strata(described: Described, others: list[str]) -> np.ndarray:
    """Each row's nodes in the ``others``; without any, the node that all rows have."""
    return described.corpus.nodes[:, [*map(described.fitted.number_of, others)] or [-1]]


def _weights(
    described: Described, rows: np.ndarray, sides: np.ndarray, others: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the ``rows`` in the difference, and their strata."""
    first, second, strata = sides[rows] & 1 > 0, sides[rows] > 1, _strata(described, others)[rows]
    check_sizes([first.sum(), second.sum()])
    if not others:
        return first / first.sum() - second / second.sum(), strata
    if (weights := adjusting.contrast(first, strata)) is None:
        alone = [adjusting.contrast(first, column[:, None]) is None for column in strata.T]
        causes = [other for other, cause in zip(others, alone, strict=True) if cause] or others
        raise ValueError(
            f"the adjusted difference is not identified: the groups do not overlap in "
            f"{' and '.join(map(repr, causes))}; name fewer contexts in adjust"
        )
    return weights, strata


def check_sizes(sizes: Iterable[int]) -> None:
    """Refuse two groups of which one is empty."""
    for group, size in zip("ab", sizes, strict=True):
        if not size:
            raise ValueError(f"group {group} has no document with a word of the vocabulary")


def clusters_of(context: Context, group: Any) -> np.ndarray:
    """The clusters that a label, a value of the column, or a list of them stands for."""
    clusters, spans = _parts(context, group)
    for span, value in spans.items():
        if not len(inside := clusters_in(context, span, value)):
            raise _no_cluster(context, value)
        clusters = np.union1d(clusters, inside)
    return clusters


def _parts(context: Context, group: Any) -> tuple[np.ndarray, dict[Span, Any]]:
    """A group's clusters, and its periods of the calendar with the values that name them."""
    point = isinstance(context, Place) and isinstance(group, tuple) and len(group) == 2
    several = pd.api.types.is_list_like(group) and not (point and isinstance(group[0], Real))
    labels, found, spans = context.labels(), set(), {}
    by_label = {label: node for node, label in enumerate(labels)}
    for one in group if several else [group]:
        if isinstance(one, str) and one in by_label:
            found.add(by_label[one])
        elif span := span_of(context, one):
            spans[span] = one
        else:
            found.add(_cluster_at(context, one))
    if not found and not spans:
        raise ValueError(f"a group needs at least one cluster of {context.name_!r}")
    clusters = np.array(sorted(found), int)
    if len(sets := clusters[np.diff(context.members().indptr)[clusters] == 0]):
        raise ValueError(f"{labels[sets[0]]!r} is several tags; pass one, or a list of them")
    return clusters, spans


def _cluster_at(context: Any, value: Any) -> int:
    try:
        cells = value if isinstance(context, Place) else [value]
        row = pd.DataFrame([cells], columns=columns_of([context]))
        cluster = int(context.groups(row)[0])
        if isinstance(context, Ordinal | Timeline) and cluster > 0 and context._beyond(row)[0]:
            cluster = -1
    except (ValueError, TypeError, KeyError):
        cluster = -1
    if cluster < 0:
        raise _no_cluster(context, value)
    return cluster


def _no_cluster(context: Any, value: Any) -> ValueError:
    hint = suggest(str(value), context.labels()[1:])
    if isinstance(context, Ordinal | Timeline) and len(context.spans_):
        ends = " to ".join(map(context._spell, context.spans_[[0, -1], [0, 1]]))
        hint = f"its data run from {ends}; {hint}"
    return ValueError(f"the context {context.name_!r} has no cluster for {value!r}; {hint}")
