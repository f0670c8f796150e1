"""``Reader`` learns its words from documents that are never all in memory."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from ..checks import whole_number
from ..text import Reader, vectorizers
from ..text.documents import texts_or_lists
from ..text.vocabulary import Counts, Words
from .mapping import Items
from .tallies import tally

_BETWEEN = "\x1f\x1e"  # the two halves of a key

Split: TypeAlias = Words | sparse.csr_array  # a CountVectorizer gives counts at once


def check_reader(reader: Reader, min_df: int | None) -> None:
    """Refuse before anything is read."""
    if min_df is not None:
        whole_number("min_df", min_df, 1)
    if isinstance(reader.vectorizer, CountVectorizer):
        if vectorizers.own_vocabulary(reader.vectorizer) is None:
            raise ValueError(
                "a CountVectorizer cannot learn its words from a stream; fit it to a sample "
                "first, or pass vectorizer=its.build_analyzer()"
            )
        reader.learn([""], None, min_df)


def split_documents(documents: pd.Series, reader: Reader) -> Split:
    if (fixed := vectorizers.own_vocabulary(reader.vectorizer)) is not None:
        return reader.count(documents, fixed)
    texts, each = texts_or_lists(documents, judged=reader.vectorizer is None)
    tokens = reader.tokens_of(each, texts)
    return Words(tokens, reader.keys_of(tokens, texts, []), texts)


def counts_of(split: Split, reader: Reader, words: list[str]) -> sparse.csr_array:
    if not isinstance(split, Words):
        return split
    return reader.in_columns(split.joined(reader.pairs), words)


def learn_vocabulary(
    read: Items, reader: Reader, min_df: int | None, n_rows: int
) -> tuple[Items, Reader, np.ndarray]:
    """The items and the reader as they now are, and the words. Items have split ``documents``."""
    if (fixed := vectorizers.own_vocabulary(reader.vectorizer)) is not None:
        return read, reader, fixed
    kinds = read.total(_kind, _one_of_each)
    if len(kinds) > 1:
        raise ValueError(f"{kinds[True]} holds texts, but {kinds[False]} holds lists of tokens")
    if True in kinds and (suited := reader.suited_to(partial(_tally, read))) is not reader:
        reader, earlier, read = suited, read, read.map(_keyed, suited)
        earlier.release()
    reader, words = reader.learned(partial(_tally, read), True in kinds, n_rows, min_df)
    return read, reader, np.array(words, dtype=object)


def count_duplicates(items: Items, contents_of: Callable[[Any], Any]) -> int:
    """The documents with just the words of an earlier one, given each item's ``contents``."""
    return sum(int((copies - 1).sum()) for _, copies in tally(items, contents_of, 2))


def _kind(read: Any) -> dict[bool, str]:
    split = read.documents
    return {split.texts: read.metadata.attrs["source"]} if len(split.tokens.ids) else {}


def _one_of_each(kinds: list[dict[bool, str]]) -> dict[bool, str]:
    return {kind: part for some in reversed(kinds) for kind, part in some.items()}


def _keyed(read: Any, reader: Reader) -> Any:
    tokens, _, texts = read.documents
    return read._replace(documents=Words(tokens, reader.keys_of(tokens, texts, []), texts))


def _tally(
    read: Items, counts_of: Callable[..., Counts], least: int, *args: Any
) -> Iterator[Counts]:
    for keys, sums in tally(read, _of_piece, least, counts_of, *args):
        yield [tuple(key.split(_BETWEEN)) if _BETWEEN in key else key for key in keys], sums


def _of_piece(read: Any, counts_of: Callable[..., Counts], pairs: Any, *args: Any) -> Counts:
    keys, counts = counts_of(read.documents.joined(pairs), 0, *args)
    return [key if isinstance(key, str) else _BETWEEN.join(key) for key in keys], counts


def contents(split: Split) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each document that has words, whatever their order, and its copies."""
    if isinstance(split, Words):
        words = np.array([word or "" for word in split.tokens.words], dtype=object)
        hashes = pd.util.hash_array(words, categorize=False) * (words != "")
        running = np.append(np.uint64(0), np.cumsum(hashes[split.tokens.ids]))
        sums = np.diff(running[split.tokens.starts])
    else:
        sums = split.astype(np.uint64) @ pd.util.hash_array(1 + np.arange(split.shape[1]))
    return np.unique(sums[sums != 0], return_counts=True)
