"""How likely words are: a document's under the priors of clusters, a query's under documents."""

import numpy as np
from scipy import sparse

from ..kernels.evidence import PRIORS_AT_ONCE, log_evidence
from ..kernels.forecast import Reading, Sources, forecast
from ..kernels.lanes import pad
from ..kernels.layout import even_cuts
from ..kernels.threads import Threads

_LEAST_PRIOR = 1e-12  # keeps products clear of subnormal numbers, which are slow
_PRIORS_A_CALL = 16 * PRIORS_AT_ONCE  # bounds the table of words by priors


def reading_order(counts: sparse.csr_array) -> np.ndarray:
    """The tokens' columns, document by document, with each word's repeats evenly spread.

    Read in the vocabulary's order, a document would seem to begin with one topic. This order looks
    random, but follows from the document's own counts.

    >>> reading_order(sparse.csr_array([[2, 2, 0], [0, 0, 1]])).tolist()
    [1, 0, 1, 0, 2]
    """
    documents = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    salt = np.bincount(documents, counts.indices)[documents]
    phases = (counts.indices * (np.sqrt(5) - 1) / 2 + salt * np.sqrt(2)) % 1
    entry = np.repeat(np.arange(counts.nnz), counts.data)
    repeat = np.arange(len(entry)) - (np.cumsum(counts.data) - counts.data)[entry]
    places = (repeat + phases[entry]) / counts.data[entry]
    return np.asarray(counts.indices[entry[np.lexsort((places, documents[entry]))]])


def log_likelihoods(
    counts: sparse.csr_array,
    topic_word: np.ndarray,
    own: np.ndarray,
    given: np.ndarray,
    shares: np.ndarray,
    threads: Threads,
) -> np.ndarray:
    """log p(words | cluster) for documents by clusters, but for a constant in each row.

    Document m in cluster j has the Dirichlet prior ``given[m] + own[j]``, with θ integrated out.
    The rows of ``own`` have equal sums, and ``shares`` is how likely each cluster is beforehand.
    """
    used, columns = np.unique(reading_order(counts), return_inverse=True)
    starts = np.append(0, np.cumsum(counts.sum(axis=1)))
    reading = Reading(starts, columns, even_cuts(starts + np.arange(len(starts))))
    phi = topic_word[:, used].T
    # A factor for each word cancels between clusters, and keeps products in range.
    word_topics, given = pad(phi / phi.max(axis=1, keepdims=True)), pad(given)
    own = np.maximum(own, _LEAST_PRIOR)
    mean = pad(np.average(own, axis=0, weights=shares, keepdims=True))
    shared = _shared_chances(reading, word_topics, given, mean, threads)

    result = np.empty((len(given), len(own)))
    for first in range(0, len(own), _PRIORS_A_CALL):
        some = own[first : first + _PRIORS_A_CALL].T.astype(np.float32)
        block = np.pad(some, [(0, 0), (0, -some.shape[1] % PRIORS_AT_ONCE)], constant_values=1)
        block = np.ascontiguousarray(block)
        from_own = word_topics[:, : len(block)] @ block
        found = np.empty((len(given), block.shape[1]))
        arrays = (word_topics, block, given, from_own, shared, found)
        threads.given(len(columns) * block.size).over(reading.cuts, log_evidence, reading, *arrays)
        result[:, first : first + _PRIORS_A_CALL] = found[:, : some.shape[1]]
    return result


def _shared_chances(
    reading: Reading, word_topics: np.ndarray, given: np.ndarray, mean: np.ndarray, threads: Threads
) -> np.ndarray:
    """Σ_k (given_mk + n_mk) φ_kw for each token, with the counts n of the mean cluster's prior."""
    asked = np.column_stack([np.arange(len(given)), np.full(len(given), len(given))])
    sources = Sources(np.vstack([given, mean]), asked, np.ones(asked.shape, np.float32))
    from_given, _, from_earlier = found = np.empty((3, len(reading.words)), np.float32)
    arguments = (reading, sources, word_topics, np.ones_like(mean), 0.0, found)
    threads.given(len(reading.words) * mean.size).over(reading.cuts, forecast, *arguments)
    return np.asarray(from_given + from_earlier)


def query_scores(
    query: sparse.csr_array,
    counts: sparse.csr_array,
    shares: np.ndarray,
    topic_word: np.ndarray,
    corpus: np.ndarray,
    topic_weight: float,
) -> np.ndarray:
    """log p(query | document) − log p(query | corpus), after Wei and Croft (2006).

    ``shares`` is the documents' θ, and ``corpus`` the distribution of words in all of it.
    """
    lengths = counts.sum(axis=1)
    smoothing = max(lengths.sum() / max(len(lengths), 1), 1)
    found, scores = sparse.csc_array(counts[:, query.indices]), np.zeros(len(lengths))
    for column, (word, repeats) in enumerate(zip(query.indices, query.data, strict=True)):
        own = found[:, [column]].toarray().ravel() + smoothing * corpus[word]
        chance = (1 - topic_weight) * own / (lengths + smoothing)
        chance += topic_weight * (shares @ topic_word[:, word])
        scores += repeats * np.log(chance / corpus[word])
    return scores
