"""How well topics φ, with each document's Dirichlet prior, predict words."""

import numpy as np
from scipy import sparse

from ..checks import small_table
from ..kernels import cvb0
from ..kernels.lanes import pad, padded
from ..kernels.layout import as_entries, even_cuts
from ..kernels.threads import thread_pool
from ..text import checked_counts, shuffled_tokens

MOST_SHARES = 10**9  # documents times topics: 8 GB
MOST_SPLIT = 25 * 10**7  # tokens, at 50 bytes each


def check_shares_size(n_documents: int, n_topics: int) -> None:
    """Refuse a table of topic shares that would not fit in memory."""
    advice = "pass them in parts; HMDP.transform_stream and hmdp's --stream do that"
    small_table(MOST_SHARES, advice, documents=n_documents, topics=n_topics)


def split_tokens(
    counts: sparse.csr_array, random_state: int = 0
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Split each document's tokens at random into a shown and a hidden half.

    An odd token is hidden, so a document of one word is scored by its prior alone.

    Returns
    -------
    shown, hidden : csr_array
        Two count matrices that add up to ``counts``.

    Examples
    --------
    >>> from scipy import sparse
    >>> shown, hidden = split_tokens(sparse.csr_array([[5, 0], [0, 1]]))
    >>> shown.toarray().tolist(), hidden.toarray().tolist()
    ([[2, 0], [0, 0]], [[3, 0], [0, 1]])
    """
    counts = checked_counts(counts)
    if (n_tokens := counts.sum()) > MOST_SPLIT:
        raise ValueError(
            f"{n_tokens:,} tokens are past the limit of {MOST_SPLIT:,} that can be split in "
            "halves; score a sample of the documents"
        )
    tokens = shuffled_tokens(counts, np.random.default_rng(random_state))
    shown = tokens[tokens["position"] % 2 == 1]
    ones = np.ones(len(shown), np.int64)
    half = sparse.csr_array((ones, (shown["document"], shown["word"])), shape=counts.shape)
    return half, counts - half


def checked_topics(topic_word: np.ndarray, n_words: int) -> np.ndarray:
    """φ, if it has a row of probabilities for each topic."""
    phi = np.asarray(topic_word)
    if phi.ndim != 2 or phi.shape[1] != n_words or 0 in phi.shape:
        raise ValueError(f"topic_word must be topics by {n_words:,} words, not {phi.shape}")
    if not (phi.min() >= 0 and np.allclose(phi.sum(axis=1), 1, atol=1e-3)):
        raise ValueError("each row of topic_word must be probabilities that sum to 1")
    return phi


def fold_in(
    counts: sparse.csr_array, topic_word: np.ndarray, prior: np.ndarray, *, n_jobs: int | None = -1
) -> np.ndarray:
    """Each document's topic shares θ, by CVB0 with the topics held fixed.

    ``prior`` holds Dirichlet parameters: one row for all documents, or a row for each.

    Returns
    -------
    array
        Documents by topics; rows sum to 1.

    Examples
    --------
    >>> from scipy import sparse
    >>> fold_in(sparse.csr_array([[3, 0]]), np.eye(2), np.array([0.5, 0.5])).round(3)
    array([[0.875, 0.125]])
    """
    counts = checked_counts(counts)
    n_topics = len(checked_topics(topic_word, counts.shape[1]))
    shape = (counts.shape[0], n_topics)
    check_shares_size(*shape)
    if np.shape(prior) not in (shape, (1, n_topics), (n_topics,)):
        raise ValueError(f"prior must have the shape {shape} or {shape[1:]}, not {np.shape(prior)}")
    theta = np.array(np.broadcast_to(prior, shape), dtype=np.float64, order="C")
    if not ((theta >= 0).all() and np.isfinite(theta).all() and theta.any(axis=1).all()):
        raise ValueError("prior must be finite and not negative, with some weight in each row")
    return fold_in_place(counts, pad(np.transpose(topic_word)), theta, n_jobs)


def fold_in_place(
    counts: sparse.csr_array,
    word_topics: np.ndarray,
    prior: np.ndarray,
    n_jobs: int | None,
    extra: np.ndarray | float = 0.0,
) -> np.ndarray:
    """``fold_in`` for a model's own checked counts and topics. It may overwrite ``prior``.

    ``word_topics`` is φ as words by padded topics. ``extra`` is added to it for each entry.
    """
    theta = np.require(prior, np.float64, ["C", "W"])
    if (*counts.shape, padded(theta.shape[1])) != (len(theta), *word_topics.shape):
        raise ValueError("the counts, the topics and the prior do not fit each other")
    entries = as_entries(counts)
    cuts = even_cuts(entries.starts + np.arange(len(entries.starts)))
    extra = np.full(counts.nnz, extra, np.float32)
    with thread_pool(n_jobs) as threads:
        cells = 4 * counts.nnz * word_topics.shape[1]  # a document takes several sweeps
        threads.given(cells).over(cuts, cvb0.fold_in, entries, word_topics, extra, theta)
    return theta


def completion_perplexity(
    shown: sparse.csr_array,
    hidden: sparse.csr_array,
    topic_word: np.ndarray,
    prior: np.ndarray,
    *,
    n_jobs: int | None = -1,
) -> float:
    """Fit θ to the ``shown`` tokens, and score the ``hidden`` ones. Lower is better.

    Returns
    -------
    float
        The perplexity of the hidden tokens.

    Examples
    --------
    >>> from scipy import sparse
    >>> from hmdp_core.evaluation import split_tokens
    >>> halves = split_tokens(sparse.csr_array([[2, 1, 0, 1]]))
    >>> round(completion_perplexity(*halves, np.full((2, 4), 0.25), np.ones(2)), 4)
    4.0
    """
    if hidden.shape != shown.shape:
        raise ValueError(f"shown has the shape {shown.shape}, but hidden has {hidden.shape}")
    theta = fold_in(shown, topic_word, prior, n_jobs=n_jobs)
    return perplexity_given(checked_counts(hidden), topic_word, theta)


def perplexity_of(counts: sparse.csr_array, topic_word: np.ndarray, shares: np.ndarray) -> float:
    """The perplexity of ``counts`` under given topic shares θ, a row for each document.

    It flatters a model unless the shares were found without these words.

    Returns
    -------
    float
        One over the geometric mean of the tokens' probabilities.

    Examples
    --------
    >>> from scipy import sparse
    >>> round(perplexity_of(sparse.csr_array([[1, 1]]), np.eye(2), np.array([[0.8, 0.2]])), 4)
    2.5
    """
    counts = checked_counts(counts)
    phi = checked_topics(topic_word, counts.shape[1])
    theta, shape = np.ascontiguousarray(shares, np.float64), (counts.shape[0], len(phi))
    if theta.shape != shape:
        raise ValueError(f"shares must have the shape {shape}, not {theta.shape}")
    return perplexity_given(counts, phi, theta)


def perplexity_given(
    counts: sparse.csr_array,
    topic_word: np.ndarray,
    theta: np.ndarray,
    extra: np.ndarray | float = 0.0,
    scale: np.ndarray | float = 1.0,
) -> float:
    """``perplexity_of`` for checked input. An entry has the probability (θφ + extra) / scale."""
    if not counts.nnz:
        raise ValueError("there is nothing to score: the documents have no word of the vocabulary")
    chances = cvb0.probabilities(as_entries(counts), pad(np.transpose(topic_word)), theta)
    with np.errstate(divide="ignore"):
        return float(np.exp(-np.average(np.log((chances + extra) / scale), weights=counts.data)))
