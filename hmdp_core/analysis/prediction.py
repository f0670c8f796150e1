"""Words from a context, and a context from words (chapter 19). Some contexts may be unknown."""

import numpy as np
import pandas as pd
from scipy import sparse

from .. import evaluation
from ..checks import one_of, small_table, whole_number
from ..contexts import Context
from ..io.frames import as_table
from ..kernels.threads import thread_pool
from .columns import known_nodes
from .fitted import Fitted
from .population import CELLS_AT_ONCE, Known, Population, distinct_rows, slices
from .posterior import cluster_posterior

LARGEST_TABLE = 25 * 10**7  # cells of a result: 2 GB


def predict_words(
    fitted: Fitted,
    words: np.ndarray,
    metadata: pd.DataFrame,
    n_words: int | None,
    by: str,
    population: pd.DataFrame | None,
) -> pd.DataFrame:
    """Each row's distribution over ``words``, or its first ``n_words``."""
    table, phi = as_table(metadata), fitted.topic_word
    one_of("by", by, ["probability", "distinctiveness"])
    if n_words is None:
        if by != "probability":
            raise ValueError(f"by={by!r} ranks words, and needs n_words")
        advice, width = "pass fewer, or n_words", len(words)
    else:
        n_words = min(whole_number("n_words", n_words, 1), len(words))
        advice, width = "pass fewer, or lower n_words", n_words
    small_table(LARGEST_TABLE, advice, rows=len(table), words=width)
    fitted, known, among = situate(fitted, table, population)
    if n_words is None:
        chances = expected_shares(fitted, known, len(table), among) @ phi
        return pd.DataFrame(chances, table.index, pd.Index(words, name="word"), copy=False)

    distinct, n_distinct, rows = distinct_rows(known, len(table))
    shares = expected_shares(fitted, distinct, n_distinct, among)
    usual = expected_shares(fitted, {}, 1, among) @ phi
    first = np.empty((n_distinct, n_words), int)
    for part in slices(n_distinct, len(words)):
        merit = shares[part] @ phi
        if by == "distinctiveness":
            merit *= np.log(merit / usual)
        first[part] = _largest(merit, n_words)
    return pd.DataFrame(words[first[rows]], table.index, range(1, n_words + 1))


def predict_context(
    fitted: Fitted,
    counts: sparse.csr_array,
    name: str,
    metadata: pd.DataFrame | None,
    population: pd.DataFrame | None,
    n_jobs: int | None,
) -> pd.DataFrame:
    """Documents by the clusters' labels."""
    f = fitted.number_of(name)
    fitted, known, among = situate(fitted, metadata, population, fitted.contexts[name])
    context, n_rows = fitted.contexts[name], counts.shape[0]
    sizes = np.diff(context.members().indptr)
    small_table(LARGEST_TABLE, "pass them in parts", rows=n_rows, clusters=(sizes > 0).sum())
    # There may be far more sets of tags than tags.
    step, parts = max(n_rows if sizes.all() else 8 * CELLS_AT_ONCE // len(sizes), 1), []
    for rows in (slice(first, first + step) for first in range(0, max(n_rows, 1), step)):
        some = {g: nodes[rows] for g, nodes in known.items()}
        parts.append(
            by_cluster(context, posterior_of(fitted, counts[rows], f, some, among, n_jobs))
        )
    return pd.concat(parts, ignore_index=True).rename_axis(columns=name)


def by_cluster(context: Context, by_group: np.ndarray) -> pd.DataFrame:
    """Rows by the clusters' labels: the sums over the groups that count for each."""
    members, labels = context.members(), np.array(context.labels(), object)
    if members.nnz > len(labels):
        clusters = np.flatnonzero(np.diff(members.indptr))
        by_group, labels = by_group @ members[clusters].T, labels[clusters]
    return pd.DataFrame(by_group, columns=labels.tolist(), copy=False)


def situate(
    fitted: Fitted,
    metadata: pd.DataFrame | None,
    population: pd.DataFrame | None,
    hidden: Context | None = None,
) -> tuple[Fitted, Known, Population]:
    """What is known of some rows, among the documents of ``population`` or else of training."""
    if population is None:
        fitted, known = known_nodes(fitted, metadata, hidden)
        return fitted, known, Population(fitted.graph, fitted.group_sizes)
    try:
        if not len(as_table(population)):
            raise ValueError("the table has no row")
        placed, nodes = fitted.placed(population)
    except (TypeError, ValueError) as error:
        raise type(error)(f"in population, {error}") from None
    fitted, known = known_nodes(placed, metadata, hidden and placed.contexts[hidden.name_])
    nodes = fitted.graph.nodes_of(placed.graph)[nodes]
    sizes = np.bincount(nodes.ravel(), minlength=fitted.graph.n_nodes)
    return fitted, known, Population(fitted.graph, sizes, nodes)


def expected_shares(fitted: Fitted, known: Known, n_rows: int, among: Population) -> np.ndarray:
    """The mean of π^s for each row, given the contexts that are known."""
    parts = fitted.parts
    shares = np.tile(parts[-1], (n_rows, 1))
    for f in range(len(fitted.contexts)):
        shares += parts[known[f]] if f in known else among.average(f, parts, known, n_rows)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def posterior_of(
    fitted: Fitted,
    counts: sparse.csr_array,
    f: int,
    known: Known,
    among: Population,
    n_jobs: int | None,
) -> np.ndarray:
    """The probability that each document is from each cluster of context ``f``."""
    with thread_pool(n_jobs) as threads:
        return cluster_posterior(
            counts, f, known, among, fitted.parts, fitted.topic_word, fitted.alpha, threads
        )


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's largest values, in order, without sorting the others."""
    # Rows are alike, so the first row's best columns give each a floor that few others reach.
    likely = values[:, np.argsort(-values[0])[: 10 * count]]
    floor = np.partition(likely, -count)[:, [-count]]
    columns = np.flatnonzero((values >= floor).any(axis=0))
    values = values.take(columns, axis=1)
    some = np.sort(np.argpartition(-values, count - 1)[:, :count])
    order = evaluation.top_columns(np.take_along_axis(values, some, 1), count)
    return columns[np.take_along_axis(some, order, 1)]
