"""Documents become counts: a row for each document, a column for each word."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import count
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd
import regex
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from .checks import one_of, whole_number

Documents: TypeAlias = Iterable[str] | Iterable[Iterable[str]] | sparse.sparray | sparse.spmatrix
Vectorizer: TypeAlias = CountVectorizer | Callable[[str], Iterable[str]]

MOST_REPEATS = 2**24  # of one word in one document: float32 counts no further
# Unlike re, regex takes combining marks for parts of a word. "don't" gives no token.
_WORD = regex.compile(r"\w\w++(?!['’]t\b)")
_ENGLISH = ENGLISH_STOP_WORDS | {"ll", "ve"}


def tokenize(text: str) -> list[str]:
    """The words of two or more characters, in lower case.

    >>> tokenize("Flu shots don't hurt, a CDC study says")
    ['flu', 'shots', 'hurt', 'cdc', 'study', 'says']
    """
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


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


def _each_document(documents: Any) -> Iterator[str | list[str]]:
    """Each document as a text or as a list of tokens. A missing one has no tokens."""
    if isinstance(documents, np.ndarray) and documents.ndim == 2 and documents.dtype.kind in "biuf":
        raise TypeError("a count matrix must be sparse: pass scipy.sparse.csr_array(counts)")
    if isinstance(documents, pd.DataFrame | Mapping | set) or not pd.api.types.is_list_like(
        documents
    ):
        raise TypeError(
            "documents must be a sequence of texts or of token lists, such as one column of a "
            f"table, or a sparse count matrix; not a {type(documents).__name__}"
        )
    for row, document in enumerate(
        documents.tolist() if hasattr(documents, "tolist") else documents
    ):
        if isinstance(document, str):
            yield document
        elif pd.api.types.is_list_like(document) and not isinstance(document, Mapping):
            tokens = sorted(document) if isinstance(document, set | frozenset) else list(document)
            for token in tokens:
                if not isinstance(token, str | int | np.integer):
                    raise TypeError(f"document {row} has the token {token!r}, which is not a word")
            yield list(map(str, tokens))
        elif pd.isna(document) is True:
            yield []
        else:
            raise TypeError(f"document {row} is {document!r}, neither a text nor a list of tokens")


def _count_all(documents: Any) -> tuple[sparse.csr_array, list[str], bool]:
    """Counts of every word, the words, and whether the documents were texts."""
    column: defaultdict[str, int] = defaultdict(count().__next__)
    tokens: list[int] = []
    starts = [0]
    first_row: dict[type, int] = {}
    for row, document in enumerate(_each_document(documents)):
        if document:
            first_row.setdefault(str if isinstance(document, str) else list, row)
        if isinstance(document, str):
            document = tokenize(document)
        tokens.extend(map(column.__getitem__, document))
        starts.append(len(tokens))
    if len(first_row) > 1:
        raise TypeError(
            f"document {first_row[str]} is a text, but {first_row[list]} is a token list"
        )
    shape = (len(starts) - 1, len(column))
    counts = sparse.csr_array((np.ones(len(tokens), np.int64), tokens, starts), shape=shape)
    counts.sum_duplicates()
    return counts, list(column), str in first_row


def _in_columns(
    counts: sparse.csr_array, words: list[str], vocabulary: np.ndarray
) -> sparse.csr_array:
    """Counts over ``words``, moved to the columns of ``vocabulary``. Other words are left out."""
    columns = pd.Index(vocabulary, dtype=object).get_indexer(pd.Index(words, dtype=object))
    known = np.flatnonzero(columns >= 0)
    shape = (len(words), len(vocabulary))
    moved = counts @ sparse.csr_array((np.ones_like(known), (known, columns[known])), shape=shape)
    return checked_counts(moved)


def count_words(documents: Documents, vocabulary: np.ndarray) -> sparse.csr_array:
    """Counts over a fixed vocabulary. Words outside it are left out."""
    if sparse.issparse(documents):
        counts = checked_counts(documents)
        if counts.shape[1] != len(vocabulary):
            raise ValueError(
                f"the count matrix has {counts.shape[1]:,} columns, "
                f"but the vocabulary has {len(vocabulary):,} words"
            )
        return counts
    if vocabulary.dtype != object:
        raise ValueError(
            "the model was fitted to a count matrix with no vocabulary=, so it needs one"
        )
    return _in_columns(*_count_all(documents)[:2], vocabulary)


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


def learn_words(
    documents: Documents,
    *,
    known: np.ndarray | None = None,
    stop_words: str | Collection[str] | None = "english",
    min_df: int | None = None,
    n_earlier: int = 0,
) -> tuple[sparse.csr_array, np.ndarray]:
    """Counts and their vocabulary: the ``known`` words, and then the new ones in order.

    A new word must be in ``min_df`` documents. For texts that is by default 1, 2 from 1,000
    documents and 5 from 10,000, counting the ``n_earlier`` ones of a stream; for token lists it
    is 1. ``"english"`` stop words leave texts only; a list leaves token lists too.
    A count matrix is never filtered.

    >>> counts, words = learn_words(["The flu season", "Flu, flu and colds"])
    >>> words.tolist(), counts.toarray().tolist()
    (['colds', 'flu', 'season'], [[0, 1, 1], [1, 2, 0]])
    """
    if sparse.issparse(documents) or (known is not None and known.dtype != object):
        vocabulary = np.arange(cast(Any, documents).shape[-1]) if known is None else known
        return count_words(documents, vocabulary), vocabulary
    counts, words, has_texts = _count_all(documents)
    if isinstance(stop_words, str):
        one_of("stop_words, unless it is a list or None,", stop_words, ["auto", "english"])
        unwanted = set(_ENGLISH if has_texts else ())
    else:
        unwanted = set(() if stop_words is None else map(str, stop_words))
        if has_texts:
            unwanted.update(unicodedata.normalize("NFKC", word).lower() for word in list(unwanted))
    if min_df is None:
        rows = n_earlier + counts.shape[0] if has_texts else 0
        min_df = 1 if rows < 1_000 else 2 if rows < 10_000 else 5
    frequent = np.bincount(counts.indices, minlength=len(words)) >= whole_number(
        "min_df", min_df, 1
    )
    old = [] if known is None else known.tolist()
    new = {words[column] for column in np.flatnonzero(frequent)} - unwanted - set(old)
    vocabulary = np.array(old + sorted(new), dtype=object)
    return _in_columns(counts, words, vocabulary), vocabulary


def shuffled_tokens(counts: sparse.csr_array, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each token, with its document, word, and position in a random order."""
    lengths = counts.sum(axis=1)
    documents = np.repeat(np.arange(len(lengths)), lengths)
    words = np.repeat(counts.indices, counts.data)
    order = np.argsort(documents + rng.random(len(words)) / 2, kind="stable")
    positions = np.arange(len(words)) - (np.cumsum(lengths) - lengths)[documents]
    return pd.DataFrame({"document": documents, "word": words[order], "position": positions})
