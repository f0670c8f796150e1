"""Documents whose topic distributions q are in memory, and the sweeps over them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...kernels import cvb0, tables
from ...kernels.lanes import UNITS, pad
from ...kernels.layout import as_entries, even_cuts, plan_rounds, sort_by_key
from ...kernels.threads import PIECES
from ..forest import Forest
from .state import Clusters, Counts, State, joined, topic_totals

# The over-relaxation ω of each sweep between two global steps. The last sweep is plain CVB0.
GENTLE = (3.0, 2.0, 1.5, 1.0)
BOLD = (20.0, 8.0, 3.0, 1.0)

# The step size is ρ = (τ + t)^-κ, where t counts mini-batches of at least these sizes.
TAU, KAPPA = 64, 0.5
BATCH_TOKENS, BATCH_GROUP = 2**15, 64

Amount = np.ndarray | float  # of tokens, or of documents by group


class Corpus(NamedTuple):
    """Checked counts, and each document's node in every context."""

    counts: sparse.csr_array
    nodes: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Corpus":
        return Corpus(self.counts[chosen], self.nodes[chosen])

    def group_sizes(self, forest: Forest) -> np.ndarray:
        return np.bincount(self.nodes.ravel(), minlength=forest.n_nodes).astype(float)


def blend(
    batch: Amount, size: Amount, visits: Amount, whole: Amount, least_batch: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The online update X ← keep · X + weight · (batch sum), and the size that X then stands for.

    X stood for ``size`` items of a ``whole`` that may be infinite. Until the schedule's step is
    the larger one, batches just add up.
    """
    new_size = np.minimum(size + batch, whole)
    nominal = np.maximum(batch, least_batch)
    scheduled = batch / nominal * (TAU + visits / nominal) ** -KAPPA
    rho = np.maximum(scheduled, batch / np.maximum(new_size, 1))
    keep = (1 - rho) * new_size / np.maximum(size, 1)
    return keep, rho * new_size / np.maximum(batch, 1), np.asarray(new_size)


def _members(
    keys: np.ndarray, n_keys: int, cost: np.ndarray | int, overhead: int
) -> tables.Members:
    items, starts = sort_by_key(keys, n_keys)
    work = np.append(0, np.cumsum(np.diff(starts) * cost + overhead))
    return tables.Members(items, starts, even_cuts(work))


class Batch:
    """Adds documents to ``counts``, and revises that contribution with each cycle of sweeps.

    ``whole`` is the size of the corpus in tokens and by group, if it is read more than once.
    """

    def __init__(
        self,
        corpus: Corpus,
        forest: Forest,
        counts: Counts,
        threaded: bool,
        whole: tuple[float, Amount] = (np.inf, np.inf),
    ) -> None:
        self.corpus, self.forest, self.counts, self.threaded = corpus, forest, counts, threaded
        n_words, width = counts.words.shape
        self.entries = as_entries(corpus.counts)
        self.rounds = plan_rounds(self.entries, n_words, width)
        self.by_word = _members(self.entries.words, n_words, 1, 16)
        by_cell = _members(corpus.nodes.ravel(), forest.n_nodes, np.diff(forest.edge_starts) + 1, 0)
        self.by_group = by_cell._replace(items=by_cell.items // np.int32(corpus.nodes.shape[1]))
        longest_round = np.diff(self.entries.starts[self.rounds.documents[::PIECES]]).max()
        self.changes = np.empty((longest_round, width), np.uint16)
        self.q = np.zeros((corpus.counts.nnz, width), np.uint16)
        self.ratios = np.zeros((len(corpus.nodes), width), np.float32)
        self.offers = self.tables = np.zeros_like(counts.tables)
        self.absent = np.ones_like(counts.tables)
        self._make_room(*whole)

    def _make_room(self, all_tokens: float, all_groups: Amount) -> None:
        counts = self.counts
        tokens, documents = float(self.corpus.counts.sum()), self.corpus.group_sizes(self.forest)
        update = blend(tokens, counts.size, counts.visits, all_tokens, BATCH_TOKENS)
        keep, self.weight, counts.size = map(float, update)
        counts.words *= np.float32(keep)
        counts.visits += tokens
        keeps, self.group_weights, counts.group_sizes = blend(
            documents, counts.group_sizes, counts.group_visits, all_groups, BATCH_GROUP
        )
        counts.tables = counts.tables * self._by_edge(keeps)
        counts.group_visits = counts.group_visits + documents
        self.earlier_tables = counts.tables

    def _by_edge(self, by_group: np.ndarray) -> np.ndarray:
        return np.asarray(by_group.astype(np.float32)[self.forest.edge_group, None])

    def start_from(self, weights: np.ndarray) -> None:
        """Give all tokens of a word one q, in proportion to its row of ``weights``."""
        by_word = np.rint(pad(weights / weights.sum(axis=1, keepdims=True)) * (UNITS - 1))
        self.q = by_word.astype(np.uint16).take(self.entries.words, axis=0)
        frequencies = self.corpus.counts.sum(axis=0) * (self.weight / UNITS)
        self.counts.words += by_word * frequencies.astype(np.float32)[:, None]

    def merge_topics(self, becomes: np.ndarray) -> None:
        """Follow ``State.merge_topics``. The next cycle counts the tables afresh."""
        joined(self.q, becomes)
        self.ratios[:, becomes[becomes != np.arange(len(becomes))]] = 0

    def cycle(self, state: State, clusters: Clusters, steps: tuple[float, ...] = GENTLE) -> None:
        """Sweep with the clusters fixed, and then count the documents' tables afresh."""
        forest, offers = self.forest, clusters.offers()
        own_part = clusters.weights * clusters.inverse_mass[forest.edge_parent] * state.held_out
        own_part *= self.group_weights[forest.edge_group] * (clusters.sizes[forest.edge_parent] > 0)
        priors = cvb0.Priors(
            self.corpus.nodes,
            forest.sum_by_group @ offers,
            forest.sum_by_group @ (own_part.astype(np.float32)[:, None] * self.offers),
            self.ratios,
            state.alpha,
            not state.held_out,
        )
        totals = topic_totals(self.counts.words)
        for step in steps:
            cvb0.sweep(
                self.entries, self.rounds, priors, self.q, self.counts.words, totals, self.changes,
                state.beta, self.weight, step, step == 1, self.threaded,
            )  # fmt: skip
        self.offers, self.tables, self.absent = offers, np.zeros_like(offers), np.ones_like(offers)
        tables.share_tables(
            self.by_group, forest.edge_starts, offers, self.ratios,
            self.tables, self.absent, self.threaded,
        )  # fmt: skip
        self.counts.tables = self.earlier_tables + self.tables * self._by_edge(self.group_weights)

    def word_tables(self, beta: float) -> float:
        """Σ_kt T(β₀, n_kt, p_kt)."""
        arrays = (self.entries.counts, self.q, self.counts.words)
        return float(tables.word_tables(self.by_word, *arrays, beta, self.threaded).sum())

    def document_tables(self, alpha: float) -> float:
        """Σ_mk T(α₁π^s_mk, n_mk, u_mk)."""
        starts, _, repeats = self.entries
        in_documents = sparse.csr_array((repeats / UNITS, np.arange(len(repeats)), starts)) @ self.q
        prior = self.forest.sum_of_parents(self.offers, self.corpus.nodes)
        absent = np.maximum(1 - self.ratios * prior, 0)
        return float(
            tables.tables_by_topic(alpha * prior, in_documents, in_documents, absent).sum()
        )
