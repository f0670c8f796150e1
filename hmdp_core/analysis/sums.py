"""Sums of scores by group: all that a mean and its interval need."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..inference.graph import Corpus
from ..text.counts import originals
from .fitted import Fitted

FEWEST_KEPT = 5  # documents with words, for a cluster's sums to be kept in the model
_STEP = 1 / 64


class Sums(NamedTuple):
    """Each array has a row for each group."""

    documents: np.ndarray
    scored: np.ndarray  # the documents that the other sums are over: with words, and no reposts
    scores: np.ndarray  # (groups, topics) Σ u
    scatter: np.ndarray  # (groups, topics) the root of Σ (u - ū)²

    @property
    def means(self) -> np.ndarray:
        return np.asarray(self.scores / np.maximum(self.scored, 1)[:, None])

    def rows(self, chosen: np.ndarray | slice) -> "Sums":
        return Sums(*(array[chosen] for array in self))

    def pooled(self) -> "Sums":
        """All groups as one."""
        total = Sums(*(array.sum(axis=0, keepdims=True, dtype=np.float64) for array in self))
        squares = self.scatter**2 + self.scored[:, None] * (self.means - total.means) ** 2
        return total._replace(scatter=np.sqrt(squares.sum(axis=0, keepdims=True)))

    def merged(self, fitted: Fitted, dispersion: np.ndarray, of_wholes: np.ndarray) -> "Sums":
        """Of the merged topics. ``of_wholes`` is their dispersion.

        No group's covariances are kept. So a whole's scatter is the usual one for its share,
        scaled by how its parts' scatter compares with the usual one for theirs.
        """
        added, wholes = fitted.curation.added, list(set(fitted.curation.merged.values()))
        parts, whole = (np.clip(x, 1e-3, 1 - 1e-3) for x in (self.means, added(self.means)))
        ratio = of_wholes * whole * (1 - whole) / (added(dispersion * parts * (1 - parts)) + 1e-30)
        squares = added(self.scatter**2)
        squares[:, wholes] *= ratio[:, wholes]
        return self._replace(scores=added(self.scores), scatter=np.sqrt(squares))

    def anonymised(self) -> "Sums":
        """Without small groups, and rounded: exact scores of a document could give its words away.

        The rounding also blurs what is left when one cluster is subtracted from another.
        """
        small = self.scored < FEWEST_KEPT
        sums = [(np.round(array / _STEP) * _STEP).astype(np.float32) for array in self[2:]]
        for array in sums:
            array[small] = 0
        return Sums(self.documents, np.where(small, 0, self.scored), *sums)


def joined_sums(parts: list[Sums]) -> Sums:
    """Of the same groups in several sets of documents."""
    total = Sums(*(np.sum(arrays, axis=0) for arrays in zip(*parts, strict=True)))
    squares = sum(p.scatter**2 + p.scored[:, None] * (p.means - total.means) ** 2 for p in parts)
    return total._replace(scatter=np.sqrt(squares))


def membership(
    groups: np.ndarray, n_groups: int, weights: np.ndarray | float = 1.0
) -> sparse.csr_array:
    """Documents by groups, from a row of groups for each document."""
    starts = np.arange(len(groups) + 1) * groups.shape[1]
    values = np.full(groups.shape, weights, float)
    return sparse.csr_array((values.ravel(), groups.ravel(), starts), shape=(len(groups), n_groups))


def informative(counts: sparse.csr_array, groups: np.ndarray) -> np.ndarray:
    """For each document and column of ``groups``: it has words, and is no repost in that group."""
    firsts, result = originals(counts), np.zeros(groups.shape, bool)
    result[np.diff(counts.indptr) > 0] = True
    copied = np.flatnonzero(np.bincount(firsts)[firsts] > 1)
    for marks, column in zip(result.T, groups.T, strict=True):
        marks[copied] &= (
            ~pd.DataFrame({"text": firsts[copied], "group": column[copied]}).duplicated().to_numpy()
        )
    return result


def sum_by_group(
    fitted: Fitted, corpus: Corpus, chunks: Iterable[tuple[slice | np.ndarray, np.ndarray]]
) -> Sums:
    """By node, in one pass over the ``chunks`` of the documents' scores."""
    groups, shape = corpus.nodes[:, :-1], (fitted.graph.n_nodes, fitted.n_topics)
    counted, (first, second) = informative(corpus.counts, groups), np.zeros((2, *shape))
    for rows, u in chunks:
        present, local = np.unique(groups[rows], return_inverse=True)
        members = membership(local, len(present), counted[rows]).T
        first[present] += members @ u
        second[present] += members @ u**2
    documents, scored = (
        np.bincount(x, minlength=shape[0]) for x in (groups.ravel(), groups[counted])
    )
    pooling = fitted.members()
    documents, scored, first, second = (pooling @ x for x in (documents, scored, first, second))
    squares = np.maximum(second - first**2 / np.maximum(scored, 1)[:, None], 0)
    return Sums(documents, scored, first, squares**0.5)
