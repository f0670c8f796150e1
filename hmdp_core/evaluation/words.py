"""The words that stand for a topic, and how well they go together."""

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from ..checks import non_negative, whole_number
from ..text import checked_counts
from .completion import checked_topics


def frex(topic_word: np.ndarray, word_totals: np.ndarray, weight: float = 0.5) -> np.ndarray:
    """FREX, topics by words: the harmonic mean of a word's ranks by frequency and by exclusivity.

    The ranks run up to 1 within a topic, and ``weight`` is that of frequency. A word's exclusivity
    is the topic's part of its probabilities in all topics. As in R's stm, James and Stein's
    estimator shrinks those parts towards equal ones, the more the lower its ``word_totals``.

    Returns
    -------
    array
        Topics by words, up to 1. Higher is better.

    Examples
    --------
    >>> phi = np.array([[0.5, 0.4, 0.09, 0.01], [0.5, 0.01, 0.09, 0.4]])
    >>> frex(phi, np.array([100, 41, 18, 41])).argmax(axis=1)
    array([1, 3])
    """
    totals = np.asarray(word_totals, dtype=float).ravel()
    phi = checked_topics(topic_word, len(totals))
    if non_negative("weight", weight) > 1:
        raise ValueError(f"weight must be from 0 to 1, not {weight!r}")
    even, sums = 1 / len(phi), phi.sum(axis=0)
    parts = np.divide(phi, sums, out=np.full(phi.shape, even), where=sums > 0)
    variance = (parts * (1 - parts)).sum(axis=0)
    scale = (totals - 1) * ((parts - even) ** 2).sum(axis=0)
    shrinkage = np.divide(variance, scale, out=np.ones(len(totals)), where=scale > variance)
    exclusivity = shrinkage * even + (1 - shrinkage) * parts
    inverse = weight / rankdata(phi, axis=1) + (1 - weight) / rankdata(exclusivity, axis=1)
    return 1 / (inverse * len(totals))


def top_columns(topic_word: np.ndarray, n_words: int) -> np.ndarray:
    """The columns of each topic's likeliest words, likeliest first."""
    n_words = whole_number("n_words", n_words, 1)
    phi = np.asarray(topic_word)
    best = np.empty((len(phi), min(n_words, phi.shape[1])), np.intp)
    for columns, row in zip(best, phi, strict=True):
        # Only the words down to the last place, with its ties, are worth sorting.
        scores, last = -row, len(columns) - 1
        rivals = np.flatnonzero(~(scores > np.partition(scores, last)[last]))
        columns[:] = rivals[np.argsort(scores[rivals], kind="stable")[: len(columns)]]
    return best


def coherence(counts: sparse.csr_array, topic_word: np.ndarray, n_words: int = 10) -> np.ndarray:
    """Each topic's mean NPMI over the pairs of its top words, by their sharing a document.

    A pair scores -1 if it never shares one, 0 if it does by chance, and 1 if it always does.
    Few documents leave many pairs at -1, so compare only scores from the same ``counts``.
    An empty topic, which makes all words equally likely, scores NaN.

    Returns
    -------
    array
        A score from -1 to 1 for each topic.

    Examples
    --------
    >>> from scipy import sparse
    >>> coherence(sparse.csr_array([[1, 1, 0], [0, 0, 1]]), np.array([[0.5, 0.4, 0.1]]), 2)
    array([1.])
    """
    present = sparse.csc_array(checked_counts(counts) > 0).astype(np.float64)
    checked_topics(topic_word, present.shape[1])
    scores = []
    for columns in top_columns(topic_word, whole_number("n_words", n_words, 2)):
        joint = (present[:, columns].T @ present[:, columns]).toarray() / present.shape[0]
        first, second = np.triu_indices(len(columns), 1)
        both, by_chance = joint[first, second], joint[first, first] * joint[second, second]
        with np.errstate(divide="ignore", invalid="ignore"):
            npmi = np.log(both / by_chance) / -np.log(both)
        scores.append(np.select([both == 0, both == 1], [-1.0, 1.0], npmi).mean())
    return np.where(np.ptp(topic_word, axis=1) > 0, scores, np.nan)


def exclusivity(topic_word: np.ndarray, n_words: int = 10) -> np.ndarray:
    """How far each topic's top words are its own: their mean lead over the next topic.

    A word scores 1 - q / p, where p is its probability in the topic and q its highest in any
    other; and 0 if q is the higher. So a topic with a twin scores 0, and one that shares no top
    word scores 1, whatever the number of topics. Only the nearest rival counts, so where
    topics share words the mean drifts down as rivals are added; a sharp drop tells that themes are
    being split. R's stm sums FREX instead, on another scale. An empty topic scores NaN, and so
    does one that has no rival.

    Returns
    -------
    array
        A score from 0 to 1 for each topic.

    Examples
    --------
    >>> exclusivity(np.array([[0.8, 0.1, 0.1], [0.2, 0.7, 0.1], [0.2, 0.7, 0.1]]), n_words=1)
    array([0.75, 0.  , 0.  ])
    """
    phi = checked_topics(topic_word, np.atleast_1d(topic_word).shape[-1])
    scores, live = np.full(len(phi), np.nan), np.ptp(phi, axis=1) > 0
    columns = top_columns(phi := phi[live], n_words)
    if len(phi) > 1:
        own = np.take_along_axis(phi, columns, axis=1)
        # Where a topic leads, the second highest is its rival's; elsewhere it is no lower.
        second = np.partition(phi, -2, axis=0)[-2][columns]
        leads = np.divide(own - second, own, out=np.zeros(own.shape), where=own > second)
        scores[live] = leads.sum(axis=1) / np.count_nonzero(own, axis=1)
    return scores
