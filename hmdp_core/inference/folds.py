"""The E-step for a corpus whose q do not fit in memory (chapter 20).

The statistics are a sum over a few folds. A round takes one fold's out, fits its documents to the
rest, and puts their new statistics in. That is incremental EM (Neal and Hinton, 1998).
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import sparse

from ..kernels.tables import tables_by_topic
from ..kernels.threads import Threads
from ..kernels.totals import add_word_counts
from . import constants
from .graph import Corpus
from .state import State, Statistics
from .variational import Block

# From a fold's number, the share of it to read, and the state without it: the fold's statistics.
Refit: TypeAlias = Callable[[int, float, State], Statistics]


def statistics_of(
    pieces: Iterable[Corpus], others: State, thesis: bool, threads: Threads
) -> Statistics:
    """``others`` does not count these documents, so none of them hears its own echo."""
    seen = replace(others.statistics, words=others.statistics.words.copy())
    total = others.statistics * 0
    for corpus in _blocks(pieces, constants.FOLD_BLOCK // seen.words.shape[1]):
        block = Block(corpus, replace(others, statistics=seen), thesis, threads)
        block.e_step(constants.FOLD_RELAXATION)
        add_word_counts(
            block.entries, block.q, block.own.words
        )  # small shares would be lost in large sums
        total += block.own
        del block
    return total


def _blocks(pieces: Iterable[Corpus], n_entries: int) -> Iterator[Corpus]:
    """Small pieces are joined, and large ones cut, to about ``n_entries`` each."""
    waiting: list[Corpus] = []
    size = 0
    for piece in pieces:
        block_of_row = (size + piece.counts.indptr[:-1].astype(np.int64)) // n_entries
        for run in np.split(np.arange(len(piece.nodes)), np.flatnonzero(np.diff(block_of_row)) + 1):
            waiting.append(piece if len(run) == len(piece.nodes) else piece.rows(run))
            size += waiting[-1].counts.nnz
            if size >= n_entries:
                yield stacked(waiting)
                waiting, size = [], size % n_entries
    if any(piece.counts.nnz for piece in waiting):
        yield stacked(waiting)


def stacked(pieces: list[Corpus]) -> Corpus:
    """The documents of all pieces."""
    counts = sparse.vstack([piece.counts for piece in pieces], format="csr", dtype=np.int64)
    return Corpus(counts, np.vstack([piece.nodes for piece in pieces]))


@dataclass
class Folds:
    """Each step follows from the fields alone, so a resumed fit ends alike.

    Until a fold is first read, an equal part of the sample's statistics stands in for it.
    """

    state: State
    refit: Refit
    shares: list[float]  # of the corpus, for each pass
    by_fold: list[Statistics]
    rounds: int = 0
    average: np.ndarray | None = None  # n_kt over the passes that read all; single ones overshoot
    after_round: Callable[["Folds"], object] = lambda folds: None

    def e_step(self, _: tuple[float, ...]) -> None:
        """One pass, or what a resumed fit has left of it. Its sweeps are ``FOLD_RELAXATION``."""
        state, number = self.state, self.state.sweeps // len(constants.RELAXATION)
        share, steps = self.shares[number], constants.PASS_RELAXATION
        step = (
            steps[(number - self.shares.index(share)) % len(steps)]
            if number + 1 < len(self.shares)
            else 1
        )
        while self.rounds < (number + 1) * len(self.by_fold):
            f = self.rounds % len(self.by_fold)
            first, *rest = (one for g, one in enumerate(self.by_fold) if g != f)
            others = sum(rest, first)
            own = self.refit(f, share, replace(state, statistics=others))
            own.words = over_relaxed(self.by_fold[f].words, own.words, step)
            self.by_fold[f], state.statistics = own, others + own
            self.rounds += 1
            if share == 1 and f + 1 == len(self.by_fold):
                weight = 2 / max(number + 1 - self.shares.index(1), 2)
                words = state.statistics.words
                earlier = words if self.average is None else self.average
                self.average = earlier * (1 - weight) + words * weight  # it forgets the start
            self.after_round(self)

    def cluster_presence(self) -> tuple[np.ndarray, np.ndarray]:
        """No q is left, so all of a cluster's tables are taken to be Poisson."""
        tables = self.state.statistics.tables
        return np.zeros_like(tables), np.ones_like(tables)

    def word_tables(self) -> np.ndarray:
        """The chance of a zero lies between its least, 1 − n, and that of a Poisson count."""
        n = self.state.statistics.words
        absent = (np.maximum(1 - n, 0) + np.exp(-n)) / 2
        beta = np.repeat(self.state.priors.smoothing(len(n))[:, None], n.shape[1], axis=1)
        return np.asarray(tables_by_topic(beta, n, n, absent).sum(axis=1))

    def better_alpha(self) -> float:
        """The sample has settled it."""
        return self.state.priors.alpha


def pass_shares(n_tokens: float, sample_tokens: float, most: int) -> list[float]:
    """The share of the corpus that each pass reads. Cheap passes do most of a large one's work.

    >>> pass_shares(5e6, 5e5, 3), pass_shares(3.4e8, 5e5, 8)
    ([1.0, 1.0, 1.0], [0.015625, 0.015625, 0.015625, 0.125, 0.125, 0.125, 1.0, 1.0])
    """
    shares = [1.0] * max(int(min(constants.STAGE_TOKENS / n_tokens, most)), 2)
    early: list[float] = []
    while (share := (early[0] if early else 1) / constants.GROWTH) * n_tokens > 2 * sample_tokens:
        early = [share] * len(constants.PASS_RELAXATION) + early
    early = early[max(len(early) + 2 - most, 0) :]
    return (early + shares)[:most]


def over_relaxed(old: np.ndarray, new: np.ndarray, step: float) -> np.ndarray:
    """max(old + ω (new − old), 0), scaled so that each word keeps its number of tokens.

    >>> over_relaxed(np.array([[2.0, 2.0]]), np.array([[2.5, 1.5]]), 3)
    array([[3.5, 0.5]])
    """
    if step == 1:
        return new
    moved = np.maximum(old + step * (new - old), 0)
    moved *= new.sum(axis=1, keepdims=True) / np.maximum(moved.sum(axis=1, keepdims=True), 1e-20)
    return np.asarray(moved)
