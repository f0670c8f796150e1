"""Count matrices: a row for each document, a column for each word."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import gammaln

MOST_REPEATS = 2**24  # of one word in one document: float32 counts no further
COINCIDENCES = 1e-4  # copies of a text that chance may be expected to make, if it is a repost
FEWEST_TEXTS = 100  # distinct ones; fewer are a fixed list of answers, whose copies all count


def checked_counts(matrix: Any) -> sparse.csr_array:
    """A sparse count matrix in canonical form, with every index and count checked."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise ValueError("a count matrix must have two dimensions and hold real numbers")
    try:
        # scipy's own conversions trust the indices, so these are checked first.
        matrix = matrix.copy()
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        counts = sparse.csr_array(matrix, dtype=np.float64)
        counts.check_format(full_check=True)
    except ValueError as error:
        raise ValueError(f"the count matrix is damaged: {error}") from None
    counts.sum_duplicates()
    counts.eliminate_zeros()
    values = counts.data
    bad = np.flatnonzero(~((values > 0) & (values <= MOST_REPEATS) & (values == np.rint(values))))
    if len(bad):
        row = np.searchsorted(counts.indptr, bad[0], side="right") - 1
        raise ValueError(
            f"the count matrix has {values[bad[0]]} in row {row}, column {counts.indices[bad[0]]}; "
            f"counts are whole numbers from 0 to {MOST_REPEATS:,}"
        )
    return counts.astype(np.int64)


def counts_over(matrix: Any, vocabulary: np.ndarray) -> sparse.csr_array:
    """``checked_counts`` of a matrix that must have a column for each word."""
    counts = checked_counts(matrix)
    if counts.shape[1] != len(vocabulary):
        raise ValueError(
            f"the count matrix has {counts.shape[1]:,} columns, "
            f"but the vocabulary has {len(vocabulary):,} words"
        )
    return counts


def named_columns(vocabulary: Iterable[str]) -> np.ndarray:
    """A vocabulary from the words of a count matrix in order, or from a map of word to column."""
    if isinstance(vocabulary, Mapping):
        if sorted(vocabulary.values()) != list(range(len(vocabulary))):
            raise ValueError("a vocabulary given as a dict must map words to the columns 0, 1, ...")
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    elif isinstance(vocabulary, set | frozenset | str):
        raise TypeError("the vocabulary must list the words in the order of the columns")
    words = pd.Index([str(word) for word in vocabulary], dtype=object)
    if words.has_duplicates:
        raise ValueError(f"the vocabulary has {words[words.duplicated()][0]!r} more than once")
    return words.to_numpy()


def count_duplicates(counts: sparse.csr_array) -> int:
    """The rows that equal an earlier one and are not empty.

    >>> count_duplicates(sparse.csr_array([[1, 2], [0, 0], [1, 2], [0, 0], [2, 1], [1, 2]]))
    2
    """
    sums = _fingerprints(counts)[np.diff(counts.indptr) > 0]
    return len(sums) - len(pd.unique(sums))


def _fingerprints(counts: sparse.csr_array) -> np.ndarray:
    """A random sum of 64 bits for each row, which two different ones all but never share."""
    return np.asarray(counts @ np.random.default_rng(0).integers(2**63, size=counts.shape[1]))


def originals(counts: sparse.csr_array) -> np.ndarray:
    """For each row, the first of which it is a repost, or else its own number.

    Short texts coincide by chance. So a copy is a repost only if the corpus's word frequencies
    would hardly ever have produced that text again, or if most such texts have copies.

    >>> counts = sparse.csr_array(np.random.default_rng(0).poisson(0.1, (200, 300)))
    >>> originals(counts[[*range(200), 7]])[-2:].tolist()
    [199, 7]
    """
    rows, texts = np.arange(counts.shape[0]), pd.factorize(_fingerprints(counts))[0]
    firsts = np.unique(texts, return_index=True)[1]
    if not FEWEST_TEXTS <= len(firsts) < len(rows):
        return rows
    distinct = counts[firsts]
    frequencies = np.maximum(distinct.sum(axis=0), 1) / distinct.sum()
    log_chance = gammaln(distinct.sum(axis=1) + 1) + distinct @ np.log(frequencies)
    repeats = (gammaln(distinct.data + 1), distinct.indices, distinct.indptr)
    log_chance -= sparse.csr_array(repeats, distinct.shape).sum(axis=1)
    unlikely = log_chance < np.log(COINCIDENCES / len(rows))
    unlikely |= 2 * (np.bincount(texts)[unlikely] > 1).sum() > max(unlikely.sum(), FEWEST_TEXTS)
    return np.where(unlikely[texts], firsts[texts], rows)


def shuffled_tokens(counts: sparse.csr_array, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each token, with its document, word, and position in a random order."""
    lengths = counts.sum(axis=1)
    documents = np.repeat(np.arange(len(lengths)), lengths)
    words = np.repeat(counts.indices, counts.data)
    order = np.argsort(documents + rng.random(len(words)) / 2, kind="stable")
    positions = np.arange(len(words)) - (np.cumsum(lengths) - lengths)[documents]
    return pd.DataFrame({"document": documents, "word": words[order], "position": positions})
