"""How two groups word the same topic.

Each group has its own rate of every word in every topic, so that neither its liking for a topic nor
its wording of another one is taken for wording of this one. A word's tokens in the topic are then a
Poisson count with a dispersion, which is measured between clusters.
"""

import warnings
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
from .differences import check_sizes, sides_of
from .fitted import Fitted
from .nesting import nesting_of, observe
from .sums import membership

FEWEST_TOKENS = 10  # of a word in the topic, in both groups together; fewer can prove nothing
_PRIOR_TOKENS = 1.0  # that hold a group's rates to the model's while tokens are given to topics
_PRIOR_USES = 5.0  # that hold a group's dispersion to that of both
_COLUMNS = "word rate_a rate_b estimate se lower upper p q".split()


class TooFewTokens(ValueError):
    """Of one topic; others may have enough."""


class Group(NamedTuple):
    """One group's documents. Only topics in use have a column."""

    label: Any
    counts: sparse.csr_array
    weights: np.ndarray  # (documents, topics) α₁π + n
    extra: np.ndarray  # (entries,) what own words add to φ
    clusters: np.ndarray  # (documents,)
    by_word: sparse.csc_array  # the places of the entries


class Attributed(NamedTuple):
    """Its tokens under the model's own rates."""

    normalisers: np.ndarray  # (entries,)
    tokens: np.ndarray  # (words,) in the topic
    sizes: np.ndarray  # (clusters, topics) tokens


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
    """Of one topic, or of a list of them. In a list, one with too few tokens gets a warning."""
    fitted, several = described.fitted, pd.api.types.is_list_like(topic)
    numbers = [
        fitted.curation.number_of(k, fitted.topic_shares) for k in (topic if several else [topic])
    ]
    # A document with tags of both groups tells nothing.
    sides = np.array([-1, 0, 1, -1])[sides_of(described, name, a, b)]
    seen = observe(described.corpus.counts, sides, nesting_of(described.table, cluster))
    corpus, sides = described.corpus.rows(seen.rows), sides[seen.rows]
    check_sizes(np.bincount(sides, minlength=2))
    fitted = replace(described, corpus=corpus).under_own_priors([fitted.number_of(name)]).fitted
    clusters = seen.clusters[seen.of_rows()]
    groups = [
        _group(label, fitted, corpus.rows(rows), clusters[rows], described.n_jobs)
        for label, rows in [(a, sides == 0), (b, sides == 1)]
    ]
    phi, tables = np.ascontiguousarray(fitted.topic_word[fitted.used].T, float), {}
    for number in numbers:
        parts = fitted.curation.added(np.eye(fitted.n_topics))[fitted.used, number]
        label = fitted.curation.names.get(number, number)
        try:
            table = _of_topic(groups, phi, parts, label, level)
        except TooFewTokens as error:
            if not several:
                raise
            warnings.warn(str(error), stacklevel=3)
            continue
        table.insert(0, "word", vocabulary[table.index])
        tables[number] = table.reset_index(drop=True)
    if several:
        table = pd.concat(tables or {0: pd.DataFrame(columns=_COLUMNS)}, names=["topic", None])
        table = fitted.curation.long_table(table.reset_index("topic").reset_index(drop=True))
    else:
        table = tables[number]
        table.attrs["topic"] = label
    table.attrs |= {
        "groups": (a, b),
        "observations": len(seen.firsts),
        "clusters": int(clusters.max()) + 1,
    }
    return table


def _group(
    label: Any, fitted: Fitted, corpus: Corpus, clusters: np.ndarray, n_jobs: int | None
) -> Group:
    counts, clusters = corpus.counts, pd.factorize(clusters)[0]
    if not clusters.any():
        raise ValueError(
            f"the group {label!r} is a single document or cluster, which cannot show how "
            "wording varies"
        )
    weights = fitted.shares(corpus, n_jobs).take(fitted.used, axis=1)
    weights *= counts.sum(axis=1)[:, None] + fitted.alpha
    places = sparse.csr_array((np.arange(counts.nnz), counts.indices, counts.indptr), counts.shape)
    extra = np.full(counts.nnz, fitted.beside(corpus).extra)
    return Group(label, counts, weights, extra, clusters, places.tocsc())


def _of_topic(
    groups: list[Group], phi: np.ndarray, parts: np.ndarray, topic: Any, level: float
) -> pd.DataFrame:
    """By word, for those that the topic has often enough, from a's most telling to b's."""
    found = [_attributed(group, phi, parts) for group in groups]
    for group, attributed in zip(groups, found, strict=True):
        if attributed.tokens.sum() < FEWEST_TOKENS:
            raise TooFewTokens(
                f"the group {group.label!r} has fewer than {FEWEST_TOKENS} tokens in topic "
                f"{topic!r}, so it has no wording to compare"
            )
    if not len(words := np.flatnonzero(found[0].tokens + found[1].tokens >= FEWEST_TOKENS)):
        raise TooFewTokens(
            f"the groups hardly use topic {topic!r}: no word has {FEWEST_TOKENS} tokens in it"
        )
    with one_blas_thread():
        a, b = (_usage(*pair, phi, parts, words) for pair in zip(groups, found, strict=True))
        table = _compared(a, b, level)
    return table.set_axis(words[table.index])


def _attributed(group: Group, phi: np.ndarray, parts: np.ndarray) -> Attributed:
    counts, members = group.counts, membership(group.clusters[:, None], group.clusters.max() + 1)
    normalisers, found, sizes = attribute(
        as_entries(counts), phi, group.extra, group.weights, parts
    )
    return Attributed(normalisers, np.bincount(counts.indices, found, len(phi)), members.T @ sizes)


def _usage(
    group: Group, attributed: Attributed, phi: np.ndarray, parts: np.ndarray, words: np.ndarray
) -> Usage:
    """The variance is the sandwich with CR2's weights, but no less than independent tokens have."""
    counts, sizes, totals = group.counts, attributed.sizes, attributed.sizes.sum(axis=0)
    leverages = sizes @ parts / (size := totals @ parts)
    widening = 1 / np.maximum(1 - leverages, 1e-9)
    gram = sizes.T * widening @ sizes
    columns, found = group.by_word, np.empty((2, len(words)))
    for place, word in enumerate(words):
        run = slice(*columns.indptr[word : word + 2])
        rows, entries = columns.indices[run], columns.data[run]
        repeats, expected = counts.data[entries] * 1.0, totals * phi[word]
        q = group.weights[rows] * phi[word]
        q /= (attributed.normalisers[entries] + group.extra[entries])[:, None] + phi[word]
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
