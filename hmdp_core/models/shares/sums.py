"""Sums of scores by group: all that a mean and its interval need."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .scores import Scores

FEWEST_KEPT = 5  # documents with words, for a cluster's sums to be kept in the model
_STEP = 1 / 64


class Sums(NamedTuple):
    """Each array has a row for each group."""

    documents: np.ndarray
    scored: np.ndarray  # the documents that the other sums are over: those with words
    brevity: np.ndarray  # Σ 1/N
    scores: np.ndarray  # (groups, topics) Σ u
    scatter: np.ndarray  # (groups, topics) the root of Σ (u - ū)²

    @property
    def means(self) -> np.ndarray:
        return self.scores / np.maximum(self.scored, 1)[:, None]

    def rows(self, chosen: np.ndarray | slice) -> "Sums":
        return Sums(*(array[chosen] for array in self))

    def pooled(self) -> "Sums":
        """All groups as one."""
        total = Sums(*(array.sum(axis=0, keepdims=True, dtype=np.float64) for array in self))
        squares = self.scatter**2 + self.scored[:, None] * (self.means - total.means) ** 2
        return total._replace(scatter=np.sqrt(squares.sum(axis=0, keepdims=True)))

    def discreet(self) -> "Sums":
        """Without small groups, and rounded: exact scores of a document could give its words away.

        The rounding also blurs what is left when one cluster is subtracted from another.
        """
        small = self.scored < FEWEST_KEPT
        sums = [(np.round(array / _STEP) * _STEP).astype(np.float32) for array in self[2:]]
        for array in sums:
            array[small] = 0
        return Sums(self.documents, np.where(small, 0, self.scored), *sums)


def restored(summary: dict[str, np.ndarray], n_groups: int, n_topics: int) -> Sums:
    """Sums from a model file, checked."""
    shapes = [(n_groups,)] * 3 + [(n_groups, n_topics)] * 2
    for name, shape in zip(Sums._fields, shapes, strict=True):
        array = summary.get(name) if isinstance(summary, dict) else None
        if not (
            isinstance(array, np.ndarray) and array.shape == shape and np.isfinite(array).all()
        ):
            raise ValueError("the model's summary is damaged; pass documents and metadata")
    return Sums(*(summary[name] for name in Sums._fields))


def membership(groups: np.ndarray, n_groups: int, dtype: type = np.float64) -> sparse.csr_array:
    """Documents by groups, from a row of groups for each document."""
    starts = np.arange(len(groups) + 1) * groups.shape[1]
    ones: np.ndarray = np.ones(groups.size, dtype)
    return sparse.csr_array((ones, groups.ravel(), starts), shape=(len(groups), n_groups))


def sum_by_group(
    scores: Scores, counts: sparse.csr_array, groups: np.ndarray, n_groups: int
) -> Sums:
    """One pass over the documents. ``groups`` has a row for each, and a column for each context."""
    lengths = counts.sum(axis=1)
    tallies = np.zeros((3, n_groups))
    for column in groups.T:
        for tally, weights in zip(tallies, [None, lengths > 0, brevity_of(lengths)], strict=True):
            tally += np.bincount(column, weights, n_groups)
    first, second = np.zeros((2, n_groups, len(scores.sizes)))
    for rows, u in scores.chunks(counts):
        present, local = np.unique(groups[rows], return_inverse=True)
        members = membership(local, len(present), np.float32).T
        first[present] += members @ u
        second[present] += members @ np.square(u, out=u)
    documents, scored, brevity = tallies
    squares = np.maximum(second - first**2 / np.maximum(scored, 1)[:, None], 0)
    return Sums(documents.astype(np.int64), scored.astype(np.int64), brevity, first, squares**0.5)


def brevity_of(lengths: np.ndarray) -> np.ndarray:
    """1/N, and 0 for a document without words."""
    return (lengths > 0) / np.maximum(lengths, 1)
