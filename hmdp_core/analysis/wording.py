"""How two groups word the same topic.

Each group has its own rate of every word in every topic, so that neither its liking for a topic nor
its wording of another one is taken for wording of this one. A word's tokens in the topic are then a
Poisson count with a dispersion, which is measured between clusters.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import betainc, betaincinv, logit, ndtr, ndtri, polygamma, stdtr, stdtrit
from scipy.stats import false_discovery_control

from ..inference.graph import Corpus
from ..kernels.layout import as_entries
from ..kernels.threads import one_blas_thread
from ..kernels.wording import attribute, reattribute
from .described import Described
from .differences import check_sizes, groups_to_compare
from .fitted import Fitted
from .nesting import nesting_of, observe
from .sums import membership

FEWEST_TOKENS = 10  # of a word in the topic, in both groups together; fewer can prove nothing
_PRIOR_TOKENS = 1.0  # that hold a group's rates to the model's while tokens are given to topics
_PRIOR_USES = 5.0  # that hold a group's dispersion to that of both


class Attributed(NamedTuple):
    """One group's tokens under the model's own rates. Only topics in use have a column."""

    counts: sparse.csr_array
    weights: np.ndarray  # (documents, topics) α₁π + n
    extra: np.ndarray  # (entries,) what own words add to φ
    normalisers: np.ndarray  # (entries,)
    tokens: np.ndarray  # (words,) in the topic
    sizes: np.ndarray  # (clusters, topics) tokens
    clusters: np.ndarray  # (documents,)


class Usage(NamedTuple):
    """One group's use of the tested words in the topic."""

    tokens: np.ndarray
    variance: np.ndarray
    size: float  # the tokens of all words
    freedom: float


def wording(
    described: Described,
    vocabulary: np.ndarray,
    topic: Any,
    name: str,
    a: Any,
    b: Any,
    cluster: Any,
    level: float,
) -> pd.DataFrame:
    """A row for each word that the topic has often enough, from a's most telling to b's."""
    fitted, corpus = described.fitted, described.corpus
    number, f = fitted.curation.number_of(topic, fitted.topic_shares), fitted.number_of(name)
    parts = fitted.curation.added(np.eye(fitted.n_topics))[fitted.used, number]
    in_a, in_b = (
        np.isin(corpus.nodes[:, f], fitted.members()[group].indices)
        for group in groups_to_compare(fitted, name, a, b)
    )
    sides = np.where(in_a == in_b, -1, in_b)  # a document with tags of both tells nothing
    seen = observe(corpus.counts, sides, nesting_of(described.table, cluster))
    corpus, sides = corpus.rows(seen.rows), sides[seen.rows]
    check_sizes(np.bincount(sides, minlength=2))
    fitted = replace(described, corpus=corpus).under_own_priors([f]).fitted
    clusters = seen.clusters[seen.averaging.T.tocsr().indices]
    phi = np.ascontiguousarray(fitted.topic_word[fitted.used].T, float)
    groups = [
        _attributed(fitted, phi, parts, corpus.rows(rows), clusters[rows], described.n_jobs)
        for rows in (sides == 0, sides == 1)
    ]
    for label, group in zip((a, b), groups, strict=True):
        if len(group.sizes) < 2:
            raise ValueError(
                f"the group {label!r} is a single document or cluster, which cannot show how "
                "wording varies"
            )
        if group.tokens.sum() < FEWEST_TOKENS:
            raise ValueError(
                f"the group {label!r} has fewer than {FEWEST_TOKENS} tokens in topic {topic!r}, "
                "so it has no wording to compare"
            )
    if not len(words := np.flatnonzero(groups[0].tokens + groups[1].tokens >= FEWEST_TOKENS)):
        raise ValueError(
            f"the groups hardly use topic {topic!r}: no word has {FEWEST_TOKENS} tokens in it"
        )
    with one_blas_thread():
        first, second = (_usage(group, phi, parts, words) for group in groups)
    table = _compared(first, second, level)
    table.insert(0, "word", vocabulary[words[table.index]])
    table.attrs = {
        "topic": fitted.curation.names.get(number, number),
        "groups": (a, b),
        "observations": len(seen.firsts),
        "clusters": int(clusters.max()) + 1,
    }
    return table.reset_index(drop=True)


def _attributed(
    fitted: Fitted,
    phi: np.ndarray,
    parts: np.ndarray,
    corpus: Corpus,
    clusters: np.ndarray,
    n_jobs: int | None,
) -> Attributed:
    counts, (clusters, labels) = corpus.counts, pd.factorize(clusters)
    weights = fitted.shares(corpus, n_jobs).take(fitted.used, axis=1)
    weights *= counts.sum(axis=1)[:, None] + fitted.alpha
    extra = np.full(counts.nnz, fitted.beside(corpus).extra)
    normalisers, found, sizes = attribute(as_entries(counts), phi, extra, weights, parts)
    tokens = np.bincount(counts.indices, found, len(phi))
    sizes = membership(clusters[:, None], len(labels)).T @ sizes
    return Attributed(counts, weights, extra, normalisers, tokens, sizes, clusters)


def _usage(group: Attributed, phi: np.ndarray, parts: np.ndarray, words: np.ndarray) -> Usage:
    """The variance is the sandwich with CR2's weights, but no less than independent tokens have."""
    counts, sizes, totals = group.counts, group.sizes, group.sizes.sum(axis=0)
    leverages = sizes @ parts / (size := totals @ parts)
    widening = 1 / np.maximum(1 - leverages, 1e-9)
    gram = sizes.T * widening @ sizes
    by_word = sparse.csr_array((np.arange(counts.nnz), counts.indices, counts.indptr), counts.shape)
    columns, found = by_word.tocsc(), np.empty((2, len(words)))
    for place, word in enumerate(words):
        run = slice(*columns.indptr[word : word + 2])
        rows, entries = columns.indices[run], columns.data[run]
        repeats, expected = counts.data[entries] * 1.0, totals * phi[word]
        q = group.weights[rows] * phi[word]
        q /= (group.normalisers[entries] + group.extra[entries])[:, None] + phi[word]
        tokens = reattribute(q, repeats, expected, _PRIOR_TOKENS)
        # A token adds more than its q to the count, since it also draws other tokens to the topic.
        information = q.T * repeats @ q + _PRIOR_TOKENS * np.eye(len(parts))
        gains = np.linalg.solve(information, (tokens + _PRIOR_TOKENS) * parts)
        influence, rates = q @ gains, tokens / np.maximum(totals, 1e-300)
        usual = (gains - parts) * rates + parts * (tokens @ parts) / size  # a cluster's, by topic
        present, local = np.unique(group.clusters[rows], return_inverse=True)
        sums = np.bincount(local, repeats * influence)
        # Clusters without the word come in through the Gram matrix, so their number costs nothing.
        between = (widening[present] * sums) @ (sums - 2 * sizes[present] @ usual)
        between += usual @ gram @ usual
        found[:, place] = tokens @ parts, max(between, repeats @ influence**2, tokens @ parts)
    return Usage(found[0], found[1], size, max(1 / (leverages @ leverages) - 1, 1e-3))


def _compared(a: Usage, b: Usage, level: float) -> pd.DataFrame:
    """Jeffreys' interval for a ratio of Poisson rates, which needs no token in one of the groups.

    Counts are divided by their dispersion. That is itself estimated, so each normal quantile
    becomes Student's, with Welch's degrees of freedom.
    """
    tokens, variance = np.array([a.tokens, b.tokens]), np.array([a.variance, b.variance])
    sizes, freedoms = np.array([[a.size], [b.size]]), np.array([[a.freedom], [b.freedom]])
    pooled = variance.sum(axis=0) / tokens.sum(axis=0)
    dispersion = (variance + _PRIOR_USES * pooled**2) / (tokens + _PRIOR_USES * pooled)
    counts, exposure = tokens / dispersion, sizes / dispersion
    freedom = (1 / exposure).sum(axis=0) ** 2 / (1 / exposure**2 / freedoms).sum(axis=0)
    share = exposure / exposure.sum(axis=0)
    estimate = np.subtract(*np.log((counts + share / 2) / exposure))
    # A row for each side: that a's rate is the higher, and that b's is. Jeffreys' half token must
    # not speak for a group that is too small to expect as much.
    shapes = counts + np.minimum(share * counts.sum(axis=0), 0.5), counts[::-1] + 0.5
    z = np.subtract(*-ndtri(np.clip(betainc(*shapes, share), 1e-300, 0.5)))
    least = np.clip(betaincinv(*shapes, ndtr(stdtrit(freedom, (1 - level) / 2))), 1e-300, 1 - 1e-16)
    bounds = logit(least) - np.log(exposure / exposure[::-1])
    table = pd.DataFrame(
        {
            "rate_a": a.tokens / a.size,
            "rate_b": b.tokens / b.size,
            "estimate": estimate,
            "se": np.sqrt(polygamma(1, counts + 0.5).sum(axis=0)),
            "lower": np.minimum(bounds[0], estimate),
            "upper": np.maximum(-bounds[1], estimate),
            "p": (p := 2 * stdtr(freedom, -np.abs(z))),
            "q": false_discovery_control(p),
        }
    )
    return table.iloc[np.lexsort([-estimate, np.sign(z) * p, -np.sign(z)])]
