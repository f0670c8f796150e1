"""The words that ``Reader.learn`` would choose, from documents that are never all in memory."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from ..checks import whole_number
from ..text import Reader, phrases, vectorizers
from ..text.documents import texts_or_lists
from ..text.reader import usual_min_df
from ..text.tokens import Keys, Tokens, commonest_forms, numbered
from .mapping import Items
from .tallies import tally

_BETWEEN = "\x1f\x1e"  # the two halves of a key


class Words(NamedTuple):
    """Documents as tokens, and what each token is counted as."""

    tokens: Tokens
    keys: Keys
    texts: bool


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
    texts, each = texts_or_lists(documents)
    tokens = reader.tokens_of(each, texts)
    return Words(tokens, reader.keys_of(tokens, texts, []), texts)


def counts_of(split: Split, reader: Reader, words: list[str]) -> sparse.csr_array:
    if not isinstance(split, Words):
        return split
    return reader.in_columns(*phrases.joined(split.tokens, split.keys, reader.pairs), words)


def learn_vocabulary(
    read: Items, reader: Reader, min_df: int | None, n_rows: int
) -> tuple[Reader, np.ndarray]:
    """The reader with its stems and phrases, and the words. Each item has split ``documents``."""
    if (fixed := vectorizers.own_vocabulary(reader.vectorizer)) is not None:
        return reader, fixed
    kinds = read.total(_kind, _one_of_each)
    if len(kinds) > 1:
        raise ValueError(f"{kinds[True]} holds texts, but {kinds[False]} holds lists of tokens")
    least = usual_min_df(n_rows * (True in kinds)) if min_df is None else min_df

    def widespread(pairs: Any, only: set[str]) -> set[str]:
        return {key for keys, _ in tally(read, _spread, least, pairs, only) for key in keys}

    if reader.phrases:
        found = _collocations(read, reader, max(phrases.LEAST_COUNT, least))
        reader = replace(reader, pairs=phrases.without_rare(found, widespread))
    most, words, common = reader.most_documents(n_rows), set(), []
    for keys, spread in tally(read, _spread, least, reader.pairs, None):
        for key, n in zip(keys, spread.tolist(), strict=True):
            if n > most:
                common.append(key)
            else:
                words.add(key)
    reader = replace(reader, common=tuple(sorted(common)))
    if reader.stem:
        forms = sorted(
            (*both.split(_BETWEEN), n)
            for keys, uses in tally(read, _forms, 0, reader.pairs, words.union(*reader.pairs))
            for both, n in zip(keys, uses.tolist(), strict=True)
        )
        reader = replace(reader, stems={word: key for word, key, _ in forms})
        words = commonest_forms(forms, words)
    return reader, np.array(sorted(words), dtype=object)


def count_duplicates(items: Items, contents_of: Callable[[Any], Any]) -> int:
    """The documents with just the words of an earlier one, given each item's ``contents``."""
    return sum(int((copies - 1).sum()) for _, copies in tally(items, contents_of, 2))


def _kind(read: Any) -> dict[bool, str]:
    split = read.documents
    return {split.texts: read.metadata.attrs["source"]} if len(split.tokens.ids) else {}


def _one_of_each(kinds: list[dict[bool, str]]) -> dict[bool, str]:
    return {kind: part for some in reversed(kinds) for kind, part in some.items()}


def _spread(read: Any, pairs: Any, only: set[str] | None) -> tuple[list[str], np.ndarray]:
    tokens, keys = phrases.joined(read.documents.tokens, read.documents.keys, pairs)
    return tokens.spread(keys if only is None else [key if key in only else None for key in keys])


def _forms(read: Any, pairs: Any, used: set[str]) -> tuple[list[str], np.ndarray]:
    tokens, keys = phrases.joined(read.documents.tokens, read.documents.keys, pairs)
    kept = [i for i, key in enumerate(keys) if key and key in used and tokens.words[i]]
    uses = np.bincount(tokens.ids, minlength=len(keys))
    return [f"{tokens.words[i]}{_BETWEEN}{keys[i]}" for i in kept], uses[kept]


def _collocations(read: Items, reader: Reader, least: int) -> list[phrases.Pair]:
    alone: dict[str, int] = {}
    for keys, uses in tally(read, _uses, least, reader):
        alone.update(zip(keys, uses.tolist(), strict=True))
    n_tokens, found = read.total(_n_tokens, sum, reader), []
    for keys, together in tally(read, _neighbours, least, reader):
        pairs = [tuple(key.split(_BETWEEN)) for key in keys]
        first, second = (np.array([alone[pair[side]] for pair in pairs]) for side in (0, 1))
        strong = phrases.are_strong(together, first, second, n_tokens)
        found += [pairs[i] for i in np.flatnonzero(strong)]
    return sorted(found)


def _pairable(read: Any, reader: Reader) -> tuple[np.ndarray, list[str]]:
    tokens, keys, texts = read.documents
    numbers, terms = numbered(reader.pairable(keys, texts))
    return numbers[tokens.ids], terms


def _uses(read: Any, reader: Reader) -> tuple[list[str], np.ndarray]:
    stream, terms = _pairable(read, reader)
    return terms, np.bincount(stream[stream >= 0], minlength=len(terms))


def _n_tokens(read: Any, reader: Reader) -> int:
    return int(_uses(read, reader)[1].sum())


def _neighbours(read: Any, reader: Reader) -> tuple[list[str], np.ndarray]:
    stream, terms = _pairable(read, reader)
    codes = phrases.neighbours(read.documents.tokens, stream, len(terms))[1]
    codes, together = np.unique(codes, return_counts=True)
    pairs = (divmod(code, len(terms)) for code in codes.tolist())
    return [f"{terms[a]}{_BETWEEN}{terms[b]}" for a, b in pairs], together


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
