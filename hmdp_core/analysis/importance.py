"""How much of the variation in topic shares the contexts explain, on documents held out.

Each context predicts the scores by cross-validation. The best mix of the predictions of a subset of
the contexts gives its R² (stacking; Breiman, 1996), and those give each context's Shapley value.
"""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.special import stdtrit

from ..inference.graph import ContextGraph
from ..kernels.threads import one_blas_thread
from .regression import RandomEffects
from .scores import Scored

N_FOLDS, N_BATCHES = 5, 50  # batches of documents give the standard error
MOST_EXACT, N_ORDERS = 8, 16  # past 8 contexts, Shapley values average orders and their reverses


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


def explain(
    graph: ContextGraph, nodes: np.ndarray, scored: Scored, wholes: np.ndarray | None = None
) -> Explained:
    """``nodes`` and ``scored`` describe documents in a random order, none of which is a repost.

    Passages of the same of the ``wholes`` are held out together.
    """
    n, (u, theta) = graph.n_contexts, (x - x.mean(axis=0) for x in scored)
    batches = (np.arange(len(u)) if wholes is None else pd.factorize(wholes)[0]) % N_BATCHES
    subsets = {frozenset[int]()} | {
        one
        for terms in _measures(n).values()
        for f, others, _ in terms
        for one in (others, others | {f})
    }
    marks = np.array(sorted([f in subset for f in range(n)] for subset in subsets), bool)
    # After the contexts' predictions come θ̂, and the target: u less the mean of the other folds.
    predictions = np.zeros((n + 2, *u.shape), np.float32)
    predictions[n] = theta
    regressions = [RandomEffects(graph, f, nodes[:, f], u) for f in range(n)]
    with one_blas_thread():
        for fold in range(min(N_FOLDS, batches.max())):
            test = batches % N_FOLDS == fold
            known = u[~test] - (mean := u[~test].mean(axis=0))
            predictions[-1, test] = u[test] - mean
            for f, regression in enumerate(regressions):
                predictions[f, test] = regression.effects(known, ~test)[nodes[test, f]]
        by_batch = (predictions[:, batches == b].reshape(n + 2, -1) for b in np.unique(batches))
        grams = np.array([(x := rows.astype(float)) @ x.T for rows in by_batch])
    gram = grams.sum(axis=0)
    mixes = np.array([_best_mix(gram, np.flatnonzero(mark)) for mark in marks])
    gains = 2 * mixes @ grams[:, :, -1].T - np.einsum("sf,bfg,sg->sb", mixes, grams, mixes)
    # The errors of u and θ̂ are uncorrelated with θ̂, so the covariance of what all contexts leave of
    # u with θ̂ is the variance that they leave of θ.
    left = grams[:, n, -1] - grams[:, n] @ mixes[-1]
    return Explained(marks.astype(np.uint8), gains, gains[-1] + left * (left.sum() > 0))


def _best_mix(gram: np.ndarray, subset: np.ndarray) -> np.ndarray:
    """The weights of a subset's predictions, from their products with each other and the target.

    No weight is negative, as noise would then seem to predict its own folds. A context alone keeps
    half of its own, or a faint one would get an interval of no width.
    """
    own, weights = gram[np.ix_(subset, subset)], np.zeros(len(gram))
    if own.any():
        root = np.linalg.cholesky(own + 1e-9 * own.trace() * np.eye(len(subset)))
        best = nnls(root.T, np.linalg.solve(root, gram[subset, -1]))[0]
        weights[subset] = np.maximum(best, 0.5 * (len(subset) == 1))
    return weights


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
