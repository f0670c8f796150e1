"""The fitted state that every analysis reads, and what it makes of new documents."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from ..checks import one_of
from ..contexts import Context
from ..contexts.grouping import groups_of
from ..evaluation.completion import check_shares_size, fold_in_place, perplexity_given, split_tokens
from ..inference.graph import ContextGraph, Corpus, sum_over_nodes
from ..inference.own_words import claiming_odds
from ..inference.state import OwnWords, State, first_eta
from ..io.frames import as_table
from ..kernels.lanes import pad
from .curation import Curation

FURTHER = "none"  # the name of a context that the fit did not have; none of its own may take it


class Beside(NamedTuple):
    """What own words add to the topics' probability of each entry, and the sum of all weights."""

    extra: np.ndarray | float = 0.0
    scale: np.ndarray | float = 1.0


@dataclass(frozen=True)
class Fitted:
    """Posterior means. A topic with a share of 0 is not in use."""

    contexts: dict[str, Context]
    graph: ContextGraph
    topic_word: np.ndarray  # φ
    topic_shares: np.ndarray
    alpha: float
    pi0: np.ndarray
    clusters: np.ndarray  # (nodes, topics) π^c
    parts: np.ndarray  # (nodes, topics) ζ Σ η π^c
    eta: np.ndarray  # (edges,)
    group_sizes: np.ndarray  # (nodes,) training documents
    own_words: OwnWords | None = None
    base: np.ndarray | float = 1.0  # the shared word prior, with a mean of 1
    size_variance: np.ndarray | float = 0.0  # of each topic's relative size, over the draws
    one_parent: bool = False
    regressed: bool = False  # the parts are a mean and effects, whose sum may fall below 0
    curation: Curation = field(default_factory=Curation)

    @classmethod
    def of(cls, state: State, contexts: dict[str, Context], one_parent: bool = False) -> Self:
        """From the result of inference."""
        priors, sizes = state.priors, state.topic_sizes()
        return cls(
            contexts, state.graph, state.topic_word(), sizes / sizes.sum(), float(priors.alpha),
            priors.pi0.copy(), state.clusters(), state.parts(), priors.eta,
            state.statistics.group_sizes, state.own_words, priors.base,
            0.0 if state.size_variance is None else state.size_variance, one_parent,
        )  # fmt: skip

    @property
    def n_topics(self) -> int:
        return len(self.topic_word)

    @property
    def used(self) -> np.ndarray:
        """The topics in use."""
        return np.flatnonzero(self.topic_shares)

    @property
    def shown(self) -> np.ndarray:
        """Those of them that are neither hidden nor merged into another."""
        return np.intersect1d(self.used, self.curation.listed(self.n_topics))

    @cached_property
    def curated(self) -> "Fitted":
        """With merged topics added up. It is for showing: documents are read by the parts."""
        if not self.curation.merged:
            return self
        added, phi = self.curation.added, self.topic_word.copy()
        shares, wholes = added(self.topic_shares), list(set(self.curation.merged.values()))
        phi[wholes] = (added(phi.T * self.topic_shares)[:, wholes] / shares[wholes]).T
        phi[list(self.curation.merged)] = 1 / phi.shape[1]
        sums: dict[str, Any] = {x: added(getattr(self, x)) for x in ("pi0", "clusters", "parts")}
        return replace(self, topic_word=phi, topic_shares=shares, **sums)

    @cached_property
    def _word_topics(self) -> np.ndarray:
        """The topics in use, as the kernels read them."""
        return pad(self.topic_word[self.used].T)

    def members(self) -> sparse.csr_array:
        """Nodes by nodes: the groups whose documents count for each cluster."""
        blocks = [one for c in self.contexts.values() for one in (c.members(), [[True]])]
        return sparse.csr_array(sparse.block_diag([*blocks, [[True]]], dtype=np.int64))

    def number_of(self, name: str) -> int:
        """A context's place among the contexts."""
        return list(self.contexts).index(one_of("the context", name, self.contexts))

    def placed(
        self, metadata: pd.DataFrame, only: Container[int] | None = None
    ) -> tuple["Fitted", np.ndarray]:
        """The model with a group for every row, and each row's node in every context of that.

        With ``only``, the other contexts are not read, and give their roots.
        """
        contexts = {
            name: context.covering(as_table(metadata)) if only is None or f in only else context
            for f, (name, context) in enumerate(self.contexts.items())
        }
        fitted = self if contexts == self.contexts else self._widened(contexts)
        return fitted, fitted.graph.nodes(groups_of(contexts, metadata, only), len(metadata))

    def with_contexts(self, further: dict[str, Context]) -> "Fitted":
        """With last contexts that have no weight, to describe documents by."""
        return self._widened(self.contexts | further)

    def describing(self, table: pd.DataFrame, names: Iterable[str]) -> "Fitted":
        """With the clusters that these rows need in the named contexts. Old nodes may move."""
        wanted = set(map(self.number_of, names))
        contexts, moves = dict(self.contexts), []
        for f, (name, context) in enumerate(self.contexts.items()):
            move = np.arange(self.graph.roots[f] - self.graph.first_nodes[f])
            if f in wanted:
                contexts[name], move = context._describing(as_table(table))
            moves.append(move)
        return self if contexts == self.contexts else self._widened(contexts, moves)

    def _widened(
        self, contexts: dict[str, Context], places: list[np.ndarray] | None = None
    ) -> "Fitted":
        """With further nodes, at the end unless ``places`` has those of each context's old ones.

        A new group gets the mean of its parents' parts. A new cluster has none of its own, and
        stands for the global prior, as an unseen level does.
        """
        graph = ContextGraph([context.graph() for context in contexts.values()])
        old = graph.place_of(self.graph, places)[0] if places else graph.nodes_of(self.graph)
        eta = first_eta(graph, 1)
        moves = sparse.eye_array(graph.n_nodes, format="csr")[:, old]
        parts = (moves @ self.parts)[graph.roots[graph.node_context]]
        parts[old], clusters = self.parts, np.tile(self.pi0, (graph.n_nodes, 1))
        parts = sparse.csr_array((eta, graph.edge_parent, graph.edge_starts)) @ parts
        parts[old], clusters[old] = self.parts, self.clusters
        own = self.own_words
        return replace(
            self, contexts=contexts, graph=graph, clusters=clusters, parts=parts, eta=eta,
            group_sizes=moves @ self.group_sizes,
            own_words=own and own._replace(shares=moves @ own.shares, counts=moves @ own.counts),
        )  # fmt: skip

    def prior_means(self, nodes: np.ndarray) -> np.ndarray:
        """π^s for each row."""
        check_shares_size(len(nodes), self.n_topics)
        means = sum_over_nodes(self.parts, nodes)
        return self.as_prior(means) if self.regressed else means

    def as_prior(self, means: np.ndarray) -> np.ndarray:
        """A regression's fitted values as shares, none of which is zero."""
        means = np.maximum(means, self.topic_shares / 100)
        return np.asarray(means / means.sum(axis=1, keepdims=True))

    def shares(self, corpus: Corpus, n_jobs: int | None) -> np.ndarray:
        """The posterior mean of each document's θ."""
        if self.one_parent:
            return self._shares_by_choice(corpus, n_jobs)
        return self.shares_under(self.prior_means(corpus.nodes), corpus, n_jobs)

    def shares_under(self, prior: np.ndarray, corpus: Corpus, n_jobs: int | None) -> np.ndarray:
        """``shares``, given the prior means. It overwrites them."""
        used = self.used
        prior *= self.alpha
        extra = self.beside(corpus).extra
        if len(used) == self.n_topics:
            return fold_in_place(corpus.counts, self._word_topics, prior, n_jobs, extra)
        found = prior.take(used, axis=1)
        prior[:] = 0
        prior[:, used] = fold_in_place(corpus.counts, self._word_topics, found, n_jobs, extra)
        return prior

    def perplexity(self, corpus: Corpus, n_jobs: int | None) -> float:
        """By document completion."""
        shown, hidden = (Corpus(half, corpus.nodes) for half in split_tokens(corpus.counts))
        return perplexity_given(
            hidden.counts, self.topic_word, self.shares(shown, n_jobs), *self.beside(hidden)
        )

    def beside(self, corpus: Corpus) -> Beside:
        """Own words are as if every topic made them likelier by the same amount."""
        if (own := self.own_words) is None or not corpus.counts.nnz:
            return Beside()
        words, n_words = corpus.counts.indices, corpus.counts.shape[1]
        nodes = corpus.nodes[:, own.contexts].repeat(np.diff(corpus.counts.indptr), axis=0)
        odds, totals = claiming_odds(own.shares[nodes]), own.counts.sum(axis=1)
        extra, base = np.zeros(len(words)), np.broadcast_to(self.base, n_words)[words] / n_words
        for clusters, chance, beta in zip(nodes.T, odds.T, own.concentrations, strict=True):
            extra += (
                chance * (own.counts[clusters, words] + beta * base) / (totals[clusters] + beta)
            )
        return Beside(extra, 1 + odds.sum(axis=1))

    def _shares_by_choice(self, corpus: Corpus, n_jobs: int | None) -> np.ndarray:
        """The mean of θ over a document's possible parents.

        A parent is weighed by the product of each word's probability under it, which is exact for
        documents of one word.
        """
        counts, nodes, graph, phi = corpus.counts, corpus.nodes[:, 0], self.graph, self.topic_word
        check_shares_size(len(nodes), self.n_topics)
        first, degrees = graph.edge_starts[nodes], np.diff(graph.edge_starts)[nodes]
        weights = np.zeros((len(nodes), degrees.max(initial=0)))
        order = np.argsort(nodes, kind="stable")
        for rows in np.split(order, np.unique(nodes[order], return_index=True)[1])[1:]:
            parents, part = graph.edge_parent[first[rows[0]] :][: degrees[rows[0]]], counts[rows]
            words = np.unique(part.indices)
            chances = self.clusters[parents] @ phi[:, words]
            weights[rows, : len(parents)] = softmax(part[:, words] @ np.log(chances).T, axis=1)
        theta, word_topics = np.zeros((len(nodes), len(phi))), pad(phi.T)
        for rank, weight in enumerate(weights.T):
            rows = np.flatnonzero(degrees > rank)
            prior = self.alpha * self.clusters[graph.edge_parent[first[rows] + rank]]
            theta[rows] += weight[rows, None] * fold_in_place(
                counts[rows], word_topics, prior, n_jobs
            )
        return theta
