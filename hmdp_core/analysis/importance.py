"""How much of the variation in topic shares the contexts explain, on documents held out.

The scores are regressed on each subset of the contexts, with an effect for each cluster. The
effects are random effects, so small clusters are shrunk to the mean and linked ones to each other.
Cross-validation gives each subset's R², and those give each context's Shapley value.
"""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import stdtrit
from threadpoolctl import threadpool_limits

from ..inference.graph import ContextGraph
from ..inference.state import first_eta
from .scores import Scored
from .sums import membership

N_FOLDS, N_BATCHES = 5, 50  # batches of documents give the standard error
MOST_EXACT, N_ORDERS = (
    5,
    4,
)  # with more contexts, Shapley values average some orders and their reverses
_BORROWING = 0.3  # a neighbour's effect counts this much, against a group's own


class Explained(NamedTuple):
    """Sums over batches of documents."""

    subsets: np.ndarray  # (subsets, contexts) of 0 and 1
    gains: np.ndarray  # (subsets, batches) how much less squared error than the mean has
    variation: np.ndarray  # (batches,) of θ

    def with_contexts(self, kept: np.ndarray) -> "Explained | None":
        """Of these contexts alone, if all their subsets are known."""
        rows = ~self.subsets[:, ~kept].astype(bool).any(axis=1)
        if kept.all() or rows.sum() == 2 ** kept.sum():
            return Explained(self.subsets[rows][:, kept], self.gains[rows], self.variation)
        return None


def _contributions(n: int) -> Iterator[tuple[int, frozenset[int], float]]:
    """A context, a subset without it, and the weight of what it adds there in its Shapley value."""
    if n <= MOST_EXACT:
        for f, size in np.ndindex(n, n):
            for others in combinations(set(range(n)) - {f}, size):
                yield f, frozenset(others), 1 / (n * comb(n - 1, size))
        return
    for order in map(np.random.default_rng(0).permutation, [n] * N_ORDERS):
        for way in (order.tolist(), order[::-1].tolist()):
            yield from ((f, frozenset(way[:i]), 0.5 / N_ORDERS) for i, f in enumerate(way))


def _measures(n: int) -> dict[str, list[tuple[int, frozenset[int], float]]]:
    return {
        "alone": [(f, frozenset(), 1.0) for f in range(n)],
        "unique": [(f, frozenset(range(n)) - {f}, 1.0) for f in range(n)],
        "share": list(_contributions(n)),
    }


def explain(graph: ContextGraph, nodes: np.ndarray, scored: Scored) -> Explained:
    """``nodes`` and ``scored`` describe documents in a random order, none of which is a repost."""
    n, (u, theta) = graph.n_contexts, (x - x.mean(axis=0) for x in scored)
    batches = np.arange(len(u)) % N_BATCHES
    subsets = {frozenset[int]()} | {
        one
        for terms in _measures(n).values()
        for f, others, _ in terms
        for one in (others, others | {f})
    }
    marks = np.array(sorted([f in subset for f in range(n)] for subset in subsets), bool)
    smoothing = sparse.csr_array(
        (first_eta(graph, _BORROWING), graph.edge_parent, graph.edge_starts)
    )
    design = membership(nodes[:, :-1], graph.n_nodes) @ smoothing
    ridge = np.array([_ridge(column, u) for column in nodes.T])[graph.node_context]
    gains = np.zeros((len(marks), N_BATCHES))
    all_gram, all_sums = design.T @ design, design.T @ u
    with threadpool_limits(1, "blas"):
        for fold in range(min(N_FOLDS, len(u) - 1)):
            rows = np.flatnonzero(batches % N_FOLDS == fold)
            test, mean = design[rows], -u[rows].sum(axis=0) / (len(u) - len(rows))
            gram, target = all_gram - test.T @ test, u[rows] - mean
            sums = (
                all_sums - test.T @ u[rows] - np.outer(design.sum(axis=0) - test.sum(axis=0), mean)
            )
            gram = sparse.csc_array(gram + sparse.diags_array(ridge))
            for gain, mark in zip(gains[1:], marks[1:], strict=True):
                columns = np.flatnonzero(np.append(mark, False)[graph.node_context])
                solver = splu(
                    gram[columns][:, columns], "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}
                )
                predicted = test[:, columns] @ np.ascontiguousarray(solver.solve(sums[columns]))
                gain += np.bincount(
                    batches[rows],
                    np.einsum("mk,mk->m", predicted, 2 * target - predicted),
                    N_BATCHES,
                )
    # The errors of u and of θ̂ are uncorrelated with θ̂, so this covariance is the variance of θ.
    variation = np.bincount(batches, np.einsum("mk,mk->m", u, theta), N_BATCHES)
    filled = slice(min(len(u), N_BATCHES))
    return Explained(marks.astype(np.uint8), gains[:, filled], variation[filled])


def _ridge(groups: np.ndarray, u: np.ndarray) -> float:
    """The variance within groups over that between them, from a one-way analysis of variance."""
    _, local, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    between = (((membership(local[:, None], len(sizes)).T @ u) ** 2).sum(axis=1) / sizes).sum()
    total = np.einsum("mk,mk->", u, u)
    if len(sizes) == len(u):
        return 1e9
    within = (total - between) / (len(u) - len(sizes))
    of_groups = (between - (len(sizes) - 1) * within) / max(len(u) - sizes @ sizes / len(u), 1)
    # No less than its standard error, or a faint context would get an interval of no width.
    error = within * np.sqrt(2 * (len(sizes) - 1) / u.shape[1]) / len(u)
    return float(np.clip(within / max(of_groups, error, 1e-300), 1e-3, 1e9))


def importance(explained: Explained, names: list[str], level: float) -> pd.DataFrame:
    """The three measures by context, each with its bounds."""
    subsets, gains, variation = explained
    row = {frozenset(np.flatnonzero(mark).tolist()): i for i, mark in enumerate(subsets)}
    size, total, columns = len(variation), max(variation.sum(), 1e-9), {}
    reach = (
        stdtrit(size - 1, (1 + level) / 2) / total * np.sqrt(size / (size - 1)) if size > 1 else 0
    )
    for measure, terms in _measures(len(names)).items():
        added = np.zeros((len(names), size))
        for f, others, weight in terms:
            added[f] += weight * (gains[row[others | {f}]] - gains[row[others]])
        value = added.sum(axis=1) / total
        margin = reach * np.linalg.norm(added - np.outer(value, variation), axis=1)
        for suffix, side in (("", 0), ("_lower", -1), ("_upper", 1)):
            columns[measure + suffix] = np.clip(value + side * margin, 0, 1).round(6)
    return pd.DataFrame(columns, pd.Index(names, name="context"))
