"""Seed words: a token of seed t weighs its topic k by n_kt + β b_t + s_t, in place of n_kt + β b_t.

So its topic is all but observed, and draws in the other words of its document. The pseudo-tokens
s_t are in no result. Nor are they in n_k, where they would starve the topic of all other words.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from ..kernels.gibbs.dense import MOST_TOKENS
from . import constants


class Seeds(NamedTuple):
    """Distinct pairs of a word and its topic. The seeded topics are the first ones."""

    words: np.ndarray = np.empty(0, int)
    topics: np.ndarray = np.empty(0, int)

    @property
    def n_topics(self) -> int:
        return int(self.topics.max(initial=-1)) + 1

    @contextmanager
    def pinned(self, word_counts: np.ndarray) -> Iterator[None]:
        """Meanwhile, n_kt includes s_t. That grows with the corpus, which would else drown it."""
        if not self.n_topics:
            yield
            return
        frequencies = np.maximum(np.rint(word_counts[self.words].sum(axis=1)), 1)
        tokens = np.minimum(constants.SEED_WEIGHT * frequencies, MOST_TOKENS // 2)
        word_counts[self] += tokens
        yield
        word_counts[self] -= tokens

    def start(self, counts: sparse.csr_array, found: np.ndarray, most: int) -> np.ndarray:
        """Words by topics, ``most`` at most: the seeded ones, and then those that were ``found``.

        A seeded topic starts from the words that its seeds' documents have in excess. It replaces
        the nearest found topic, unless none is near and there is room for both.
        """
        seeds = sparse.csr_array((np.ones(len(self.words)), self), (len(found), self.n_topics))
        shares = counts.sum(axis=0)[:, None] / counts.sum()
        density = sparse.diags_array(1 / counts.sum(axis=1)) @ (counts @ seeds)
        profiles = _columns_as_shares((counts.T @ density + 1e-9 * seeds).toarray())
        seeded, found = _excess(profiles, shares), _columns_as_shares(found)
        overlap = np.sqrt(seeded).T @ np.sqrt(_excess(found, shares))
        pairs = linear_sum_assignment(overlap, maximize=True)
        nearest = pairs[1][np.argsort(-overlap[pairs])]
        n_near = (overlap[pairs] >= constants.SEED_OVERLAP).sum()
        replaced = nearest[: max(n_near, self.n_topics + found.shape[1] - most)]
        return np.hstack([seeded + 0.1 * shares + 1e-30, np.delete(found, replaced, axis=1)])


NO_SEEDS = Seeds()


def _columns_as_shares(weights: np.ndarray) -> np.ndarray:
    return np.asarray(weights / (weights.sum(axis=0) + 1e-30))


def _excess(topics: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return _columns_as_shares(np.maximum(topics - shares, 0))
