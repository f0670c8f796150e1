"""Topic shares by cluster, and differences between groups, with intervals (chapter 18)."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..checks import one_of, small_table
from ..contexts import Context, Place
from ..contexts.base import MISSING
from ..contexts.sampling import columns_of
from ..inference.graph import Corpus
from ..io.header import suggest
from . import adjusting, intervals
from .fitted import Fitted
from .scores import Calibration, scores_in_chunks
from .sums import FEWEST_KEPT, Sums, informative

UNSEEN_LABEL = "(unseen)"
LONGEST_PREVALENCE = 10**8  # rows of six columns: 5 GB, and more on the way


def prevalence(
    fitted: Fitted, calibration: Calibration, sums: Sums, name: str, level: float
) -> pd.DataFrame:
    """A row for each cluster of a context and each topic, from the ``sums`` of all nodes."""
    span, in_use = fitted.graph.span(fitted.number_of(name)), fitted.topic_shares > 0
    sums, labels = sums.rows(span), fitted.contexts[name].labels()
    known, share = sums.scored > 0, fitted.clusters[span] * in_use
    share /= share.sum(axis=1, keepdims=True)
    lower, upper = np.zeros_like(share), np.ones_like(share) * in_use
    means = intervals.means_of(sums.rows(known))
    share[known], lower[known], upper[known] = intervals.share_intervals(
        means, calibration, fitted.used, level
    )
    shown = np.ones(len(share), bool)
    shown[[MISSING, -1]] = sums.documents[[MISSING, -1]] > 0
    cluster, topic = np.nonzero(np.broadcast_to(shown[:, None], share.shape))
    return pd.DataFrame(
        {
            "cluster": np.array([*labels, UNSEEN_LABEL], dtype=object)[cluster],
            "topic": topic,
            "share": share[cluster, topic],
            "lower": lower[cluster, topic],
            "upper": upper[cluster, topic],
            "documents": sums.documents[cluster],
        }
    )


def groups_to_compare(fitted: Fitted, name: str, a: Any, b: Any) -> list[np.ndarray]:
    """The nodes that each of two groups stands for."""
    f = fitted.number_of(name)
    groups = [_clusters_of(fitted.contexts[name], group) for group in (a, b)]
    if len(shared := np.intersect1d(groups[0], groups[1])):
        label = fitted.contexts[name].labels()[shared[0]]
        raise ValueError(f"both groups hold the cluster {label!r} of {name!r}")
    return [fitted.graph.first_nodes[f] + group for group in groups]


def difference(
    fitted: Fitted, calibration: Calibration, means: intervals.Means, level: float
) -> pd.DataFrame:
    """The first row of ``means`` less the second, by topic."""
    value, lower, upper = intervals.difference_intervals(means, calibration, fitted.used, level)
    return pd.DataFrame(
        {"topic": np.arange(len(value)), "difference": value, "lower": lower, "upper": upper}
    )


def adjusted_for(fitted: Fitted, name: str, adjust: bool | str | Iterable[str]) -> list[str]:
    """The contexts that ``adjust`` names."""
    others = [other for other in fitted.contexts if other != name]
    if isinstance(adjust, bool | np.bool_):
        return others if adjust else []
    if not isinstance(adjust, Iterable):
        raise TypeError(f"adjust must be True, False or names of contexts, not {adjust!r}")
    asked = [adjust] if isinstance(adjust, str) else list(adjust)
    if name in asked:
        raise ValueError(f"a difference in {name!r} cannot be adjusted for {name!r} itself")
    return list(dict.fromkeys(one_of("a name in adjust", one, others) for one in asked))


def adjusted_means(
    fitted: Fitted,
    calibration: Calibration,
    corpus: Corpus,
    name: str,
    groups: list[np.ndarray],
    others: list[str],
    n_jobs: int | None,
) -> intervals.Means:
    """The means of two groups of nodes, within the clusters of the ``others``."""
    nodes = corpus.nodes[:, fitted.number_of(name)]
    in_a, in_b = (np.isin(nodes, group) for group in groups)
    counted = informative(corpus.counts, (in_a + 2 * in_b)[:, None])[:, 0]
    _check_sizes([(in_a & counted).sum(), (in_b & counted).sum()])
    rows = np.flatnonzero((in_a | in_b) & counted)
    corpus, first = corpus.rows(rows), in_a[rows]
    clusters = corpus.nodes[:, [fitted.number_of(other) for other in others]]
    weights = adjusting.contrast(first, clusters)
    if weights is None:
        alone = [adjusting.contrast(first, column[:, None]) is None for column in clusters.T]
        causes = [other for other, cause in zip(others, alone, strict=True) if cause] or others
        raise ValueError(
            f"the adjusted difference is not identified: the groups do not overlap in "
            f"{' and '.join(map(repr, causes))}; name fewer contexts in adjust"
        )
    return adjusting.adjusted_means(
        lambda: scores_in_chunks(fitted, calibration, corpus, n_jobs),
        fitted.n_topics,
        first,
        clusters,
        weights,
    )


def check_prevalence_size(n_clusters: int, n_topics: int) -> None:
    """Refuse a table of ``prevalence`` that would not fit in memory. It needs no fitted model."""
    advice = "fit with fewer, or with fewer topics"
    small_table(LONGEST_PREVALENCE, advice, clusters=n_clusters, topics=n_topics)


def check_level(level: float) -> None:
    """Refuse what is no confidence level."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}")


def _check_sizes(sizes: Iterable[int]) -> None:
    for group, size in zip("ab", sizes, strict=True):
        if not size:
            raise ValueError(f"group {group} has no document with a word of the vocabulary")


def pooled_means(sums: Sums, groups: list[np.ndarray], *, stored: bool) -> intervals.Means:
    """A row for each group of clusters."""
    parts = [sums.rows(group) for group in groups]
    if stored and any((part.documents[part.scored == 0] > 0).any() for part in parts):
        raise ValueError(
            f"a model keeps nothing of a cluster with fewer than {FEWEST_KEPT} documents, and a "
            "group has one; pass documents and metadata"
        )
    _check_sizes(part.scored.sum() for part in parts)
    pooled = zip(*(part.pooled() for part in parts), strict=True)
    return intervals.means_of(Sums(*map(np.concatenate, pooled)))


def _clusters_of(context: Context, group: Any) -> np.ndarray:
    """The clusters that a label, a value of the column, or a list of them stands for."""
    point = isinstance(context, Place) and isinstance(group, tuple) and len(group) == 2
    several = pd.api.types.is_list_like(group) and not (point and isinstance(group[0], Real))
    labels = context.labels()
    by_label = pd.Series(labels).groupby(labels).indices
    found = [
        by_label[one] if isinstance(one, str) and one in by_label else [_cluster_at(context, one)]
        for one in (group if several else [group])
    ]
    if not found:
        raise ValueError(f"a group needs at least one cluster of {context.name_!r}")
    return np.unique(np.concatenate(found))


def _cluster_at(context: Context, value: Any) -> int:
    try:
        cells = value if isinstance(context, Place) else [value]
        cluster = int(context.groups(pd.DataFrame([cells], columns=columns_of([context])))[0])
    except (ValueError, TypeError, KeyError):
        cluster = -1
    if cluster < 0:
        hint = suggest(str(value), context.labels()[1:])
        raise ValueError(f"the context {context.name_!r} has no cluster for {value!r}; {hint}")
    return cluster
