"""The counts of each piece, dealt out at random into folds, and a few documents set aside."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ...contexts import Context
from ...text import Reader
from ..contextual import nodes_of
from ..forest import Forest
from ..pcsvb.aside import AsideRule, choose_aside
from ..pcsvb.batch import Corpus
from .survey import Read, lots_of
from .vocabulary import counts_of

N_FOLDS = 4
_FEWEST_DOCUMENTS = 200  # in a sample, however long they are


class Rows(NamedTuple):
    """Documents of one piece, in the least room."""

    place: tuple[int, int]
    counts: sparse.csr_array
    nodes: np.ndarray
    lots: np.ndarray

    def chosen(self, rows: np.ndarray) -> "Rows":
        return Rows(self.place, self.counts[rows], self.nodes[rows], self.lots[rows])


def rows_of(
    read: Read, reader: Reader, words: list[str], contexts: dict[str, Context], forest: Forest,
    seed: int,
) -> Rows:  # fmt: skip
    counts = counts_of(read.documents, reader, words)
    counts.data = counts.data.astype(np.min_scalar_type(counts.data.max(initial=0)))
    nodes = nodes_of(forest, contexts, read.metadata)
    return Rows(read.place, counts, nodes, lots_of(read.place, len(nodes), seed))


def corpus_of(pieces: Sequence[Rows | Corpus]) -> Corpus:
    counts = sparse.vstack([rows.counts for rows in pieces], format="csr", dtype=np.int64)
    return Corpus(counts, np.vstack([rows.nodes for rows in pieces]))


def dealt(rows: Rows, rule: AsideRule, seed: int) -> list[Rows]:
    """Each fold's rows, then those set aside, then those without words. Each is shuffled."""
    fold = np.random.default_rng([seed, *rows.place, 1]).integers(N_FOLDS, size=len(rows.lots))
    fold[choose_aside(Corpus(rows.counts, rows.nodes), rule, seed)] = N_FOLDS
    fold[np.diff(rows.counts.indptr) == 0] = N_FOLDS + 1
    order = np.argsort(rows.lots, kind="stable")
    return [rows.chosen(order[fold[order] == f]) for f in range(N_FOLDS + 2)]


def drawn(rows: Rows, share: float) -> Rows:
    """A fair sample, which holds every smaller one."""
    return rows if share >= 1 else rows.chosen(np.flatnonzero(rows.lots < share))


def listed(rows: Rows, share: float) -> list[Rows]:
    return [drawn(rows, share)]


def chained(lists: list[list[Rows]]) -> list[Rows]:
    return [rows for some in lists for rows in some]


class Sizes(NamedTuple):
    """Of the whole corpus."""

    word_totals: np.ndarray
    n_documents: int  # that have words
    digest: int  # changes with any count or cluster, and with the order of the rows

    @property
    def n_tokens(self) -> float:
        return float(self.word_totals.sum())

    def share_for(self, tokens: int) -> float:
        """The share of the documents that a sample of this size needs."""
        return max(tokens / self.n_tokens, _FEWEST_DOCUMENTS / self.n_documents)


def sizes_of(rows: Rows) -> Sizes:
    counts, digest = rows.counts, sha256(repr(rows.place).encode())
    for array in (counts.indptr, counts.indices, counts.data, rows.nodes):
        digest.update(array.tobytes())
    totals = np.bincount(counts.indices, counts.data, counts.shape[1])
    return Sizes(totals, int(np.count_nonzero(np.diff(counts.indptr))), int(digest.hexdigest(), 16))


def summed_sizes(sizes: list[Sizes]) -> Sizes:
    sums: list[Any] = [*map(sum, zip(*sizes, strict=True))]
    return Sizes(*sums)
