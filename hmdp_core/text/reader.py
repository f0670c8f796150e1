"""How a model reads documents: its options for text, and what it has learned about words."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from numbers import Integral, Real
from operator import itemgetter
from typing import Any, NamedTuple, Self, cast

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from ..checks import true_or_false, whole_number
from . import vectorizers
from .counts import checked_counts, count_duplicates, counts_over, named_columns
from .documents import Documents, texts_or_lists
from .expressions import patterns_of
from .languages import all_stop_words, language_name, other_language, stems_of, stop_words_of
from .phrases import Pair
from .tokens import Keys, Tokens, from_lists, from_texts
from .vectorizers import Vectorizer
from .vocabulary import (
    ALL,
    Tally,
    Words,
    commonest_forms,
    find_pairs,
    forms_of,
    one_piece,
    spread_of,
    uses_of,
)
from .words import fold


class NoWordsError(ValueError):
    """The command words this in terms of its own options."""

    def __str__(self) -> str:
        return "no word is left in the documents; check stop_words, min_df and max_df"


class Counted(NamedTuple):
    """What a model's ``learn_words`` returns. ``fit`` takes it in place of the documents.

    Attributes
    ----------
    counts, words
        A sparse matrix of documents by words, and the word of each column.
    n_duplicates
        The documents with just the words of an earlier one.
    reader
        For the model: the options, stems and phrases that gave these counts.

    Examples
    --------
    >>> from hmdp_core import LDA
    >>> counted = LDA().learn_words(["Flu shots", "Shots, flu"])
    >>> counted.words.tolist(), counted.counts.toarray().tolist(), counted.n_duplicates
    (['flu', 'shots'], [[1, 1], [1, 1]], 1)
    """

    counts: sparse.csr_array
    words: np.ndarray
    n_duplicates: int
    reader: "Reader"


@dataclass(frozen=True)
class Reader:
    """It never changes: ``learn`` returns another."""

    language: str | None = None
    stop_list: str | None = None  # the language that the stop words are from
    stop_words: frozenset[str] = frozenset()
    stem: bool = False
    phrases: bool = False
    vectorizer: Vectorizer | None = None
    stems: Mapping[str, str] = field(default_factory=dict)  # of the forms that were trained on
    pairs: tuple[Pair, ...] = ()
    max_df: float | None = None
    common: tuple[str, ...] = ()  # the words or stems that max_df has left out
    keeps_markup: bool = False  # as a model of format 4 does
    assumed: str | None = None  # the texts' language, if none was named

    def __post_init__(self) -> None:
        object.__setattr__(self, "common", tuple(self.common))  # a file holds a list

    @property
    def stemmer(self) -> str:
        return self.language or self.assumed or "english"

    @property
    def listed(self) -> str:
        """The language whose stop words are left out, if any are."""
        return self.stop_list or self.stemmer

    @classmethod
    def of(
        cls,
        *,
        language: str | None = None,
        stop_words: str | Collection[str] | None = "auto",
        max_df: float | None = None,
        stem: bool = False,
        phrases: bool = False,
        vectorizer: Vectorizer | None = None,
    ) -> Self:
        """The reader for a model's arguments, which are checked."""
        stem, phrases = true_or_false("stem", stem), true_or_false("phrases", phrases)
        language = None if language is None else language_name(language)
        max_df = _checked_max_df(max_df)
        automatic = isinstance(stop_words, str) and stop_words == "auto"
        if vectorizer is not None:
            vectorizers.check_vectorizer(vectorizer)
        if isinstance(vectorizer, CountVectorizer):
            if language or stem or phrases or not (automatic or stop_words is None):
                raise ValueError(
                    "a CountVectorizer decides the words alone; to add language, stop_words, stem "
                    "or phrases, pass vectorizer=its.build_analyzer()"
                )
            if max_df is not None:
                raise ValueError("a CountVectorizer decides the words alone; set max_df on it")
            return cls(vectorizer=copy(vectorizer))
        if stem:
            stems_of([], language or "english")  # refuses before any text is read
        if automatic:
            stop_list = language or ("english" if vectorizer is None else None)
        elif isinstance(stop_words, str):
            stop_list = language_name(stop_words, "stop_words, unless it is a list or None")
        else:
            stop_list = None
        listed = () if stop_words is None or isinstance(stop_words, str) else stop_words
        unwanted = stop_words_of(stop_list) if stop_list else frozenset(map(str, listed))
        assumed = None if language or (stop_list and not automatic) else "english"
        return cls(
            language, stop_list, unwanted, stem, phrases, vectorizer, max_df=max_df, assumed=assumed
        )

    def updated(self, asked: Self, vocabulary: np.ndarray) -> Self:
        """The reader to go on training with. Only the stop words and max_df may have changed."""
        if self.assumed not in (None, "english") and asked.language == self.assumed:  # confirmed
            asked = replace(asked, language=self.language, assumed=self.assumed)
        old, new = (
            (one.language, one.stem, one.phrases, vectorizers.describe(one.vectorizer, vocabulary))
            for one in (self, asked)
        )
        if old != new:
            raise ValueError(
                "language, stem, phrases or vectorizer has changed; call fit to start afresh"
            )
        if asked.assumed and self.assumed:
            asked = asked.taken_for(self.assumed)
        if asked.stop_list and asked.stop_list == self.stop_list:
            asked = replace(asked, stop_words=self.stop_words)  # whatever its library has now
        return replace(
            self, stop_list=asked.stop_list, stop_words=asked.stop_words, max_df=asked.max_df
        )

    def most_documents(self, n_documents: int) -> float:
        """How many of the documents a word may be in."""
        if isinstance(self.max_df, float):
            return round(self.max_df * n_documents, 6)  # 0.29 * 100 is below 29
        return self.max_df or np.inf

    def count(
        self, documents: Documents, vocabulary: np.ndarray, *, judged: bool = True
    ) -> sparse.csr_array:
        """Counts over a fixed vocabulary. Words outside it are left out."""
        if sparse.issparse(documents):
            return counts_over(documents, vocabulary)
        if vocabulary.dtype != object:
            raise ValueError(
                "the model was fitted to a count matrix with no vocabulary=, so it needs one"
            )
        words = vocabulary.tolist()
        texts, each = texts_or_lists(documents, words, judged=judged and self.vectorizer is None)
        if texts and isinstance(self.vectorizer, CountVectorizer):
            return checked_counts(vectorizers.fixed_to(self.vectorizer, vocabulary).transform(each))
        tokens = self.tokens_of(each, texts)
        piece = Words(tokens, self.keys_of(tokens, texts, words), texts)
        return self.in_columns(piece.joined(self.pairs), words)

    def learn(
        self,
        documents: Documents,
        known: np.ndarray | None = None,
        min_df: int | None = None,
        n_earlier: int = 0,
    ) -> Counted:
        """Counts over the ``known`` words and then the new ones; see ``learn_words``."""
        counting = isinstance(self.vectorizer, CountVectorizer)
        if counting and min_df is not None:
            raise ValueError("a CountVectorizer decides the words alone; set min_df on it")
        if known is None:
            known = vectorizers.own_vocabulary(self.vectorizer)
        if known is None and sparse.issparse(documents):
            known = np.arange(cast(Any, documents).shape[-1])
        if known is not None and (counting or sparse.issparse(documents) or known.dtype != object):
            counts = self.count(documents, known)
            return Counted(counts, known, count_duplicates(counts), self)
        old = None if known is None else known.tolist()
        texts, each = texts_or_lists(documents, old or (), judged=self.vectorizer is None)
        if counting:
            if not texts:
                raise TypeError("the vectorizer needs texts to learn its words from")
            counts, words = vectorizers.fitted_counts(self.vectorizer, each)
            return Counted(counts, words, count_duplicates(counts), self)
        tokens = self.tokens_of(each, texts)
        n_documents = n_earlier + len(tokens.starts) - 1
        unkeyed = one_piece(Words(tokens, [], texts).joined)
        reader = self.suited_to(unkeyed, first=old is None) if texts else self
        n_duplicates = tokens.n_duplicates()
        whole = lru_cache(1)(Words(tokens, reader.keys_of(tokens, texts, old or []), texts).joined)
        reader, chosen = reader.learned(one_piece(whole), texts, n_documents, min_df, old)
        counts = reader.in_columns(whole(reader.pairs), chosen)
        return Counted(counts, np.array(chosen, dtype=object), n_duplicates, reader)

    def suited_to(self, tally: Tally, *, first: bool = True) -> Self:
        """The reader for texts that may be in another language. Only the ``first`` change it."""
        listed = stop_words_of(self.listed)
        if self.vectorizer is not None or not listed or not listed <= self.stop_words:
            return self
        uses = uses_of(tally, all_stop_words() - (self.stop_words - listed))
        if not (other := other_language(uses, uses.pop(ALL, 0), self.listed)):
            return self
        name, nearly_all = other
        taken = bool(first and nearly_all and self.assumed)
        warnings.warn(self._about_language(name, nearly_all, taken), stacklevel=2)
        return self.taken_for(name) if taken else self

    def _about_language(self, found: str, nearly_all: bool, taken: bool) -> str:
        name, how = found.title(), f"language={found!r} (--language {found})"
        if taken:
            return f"the texts are in {name}, so we left out its stop words; to confirm, pass {how}"
        if not (self.assumed or self.stop_list is None or self.stop_list == self.language):
            how = f"stop_words={found!r}"
        return (
            f"{'the' if nearly_all else 'many of the'} texts are in {name}, not "
            f"{self.listed.title()}, so its function words will fill topics; pass {how}"
            + ("" if nearly_all else " for those alone, or give the stop words of both")
        )

    def taken_for(self, name: str) -> Self:
        """With that language's stop words in place of the English ones."""
        if not (english := stop_words_of("english")) <= self.stop_words:
            return self
        stop_words = (self.stop_words - english) | stop_words_of(name)
        return replace(self, assumed=name, stop_list=self.stop_list and name, stop_words=stop_words)

    def learned(
        self, tally: Tally, texts: bool, n_documents: int, min_df: int | None,
        known: list[str] | None = None,
    ) -> tuple[Self, list[str]]:  # fmt: skip
        """The reader with its stems and phrases, and the ``known`` words and then the new ones."""
        if min_df is None:
            min_df = usual_min_df(n_documents if texts else 0)
        least, most = whole_number("min_df", min_df, 1), self.most_documents(n_documents)
        pairs, stems = self.pairs, self.stems
        if self.phrases and known is None:
            pairs = find_pairs(tally, least, texts and self.vectorizer is None)
        have = {stems.get(word, word) for word in known or ()}
        spread = spread_of(tally, least, pairs)
        common = {key for key, n in spread.items() if n > most}.union(self.common) - have
        new = spread.keys() - have - common
        if self.stem:
            forms = forms_of(tally, pairs, have.union(new, *pairs))
            stems = {**stems, **dict(sorted(forms, key=itemgetter(0)))}
            new = commonest_forms(forms, new)
        reader = replace(self, pairs=pairs, stems=stems, common=tuple(sorted(common)))
        return reader, (known or []) + sorted(new)

    def tokens_of(self, documents: Iterable[Any], texts: bool) -> Tokens:
        if not texts:
            return from_lists(documents)
        if self.vectorizer is not None:
            return from_lists(vectorizers.analysed(self.vectorizer, documents))
        own = (
            ()
            if self.stop_list or self.keeps_markup
            else self.stop_words - stop_words_of(self.listed)
        )
        return from_texts(
            documents, self.language, gaps=self.phrases, keeps_markup=self.keeps_markup,
            expressions=patterns_of(own, self._unwanted(texts), self.language),
        )  # fmt: skip

    def keys_of(self, tokens: Tokens, texts: bool, vocabulary: list[str]) -> Keys:
        """What each word is counted as. A word of the vocabulary is never a stop word."""
        unwanted = self._unwanted(texts).difference(vocabulary)
        keys = [None if word in unwanted else word for word in tokens.words]
        if not self.stem:
            return keys
        new = [key for key in keys if key is not None and key not in self.stems]
        stems = dict(zip(new, stems_of(new, self.stemmer), strict=True))
        return [key and (stems.get(key) or self.stems[key]) for key in keys]

    def _unwanted(self, texts: bool) -> frozenset[str]:
        if not texts:
            return frozenset() if self.stop_list and not self.language else self.stop_words
        lines = "\n".join(self.stop_words)
        folded = fold(lines, self.language)
        return self.stop_words.union(folded.splitlines())

    def in_columns(self, piece: Words, words: list[str]) -> sparse.csr_array:
        tokens, keys, _ = piece
        column: dict[str | None, int] = {self.stems.get(w, w): i for i, w in enumerate(words)}
        return tokens.counts(np.array([column.get(key, -1) for key in keys], int), len(words))


def usual_min_df(n_texts: int) -> int:
    """The documents that a word must be in, unless the user says otherwise."""
    return 1 if n_texts < 1_000 else 2 if n_texts < 10_000 else 5


def _checked_max_df(max_df: Any) -> float | None:
    """A float is a share and an int is a number of documents."""
    if max_df is None:
        return None
    if isinstance(max_df, Integral):
        if not isinstance(max_df, bool) and int(max_df) >= 1:
            return int(max_df)
    elif isinstance(max_df, Real) and 0 < float(max_df) <= 1:
        return float(max_df)
    raise ValueError(
        "max_df must be a share above 0 and up to 1.0, or a whole number of documents, "
        f"not {max_df!r}"
    )


def _as_vocabulary(words: Iterable[str]) -> np.ndarray:
    """A model's vocabulary stays as it is; it may hold the numbers of unnamed columns."""
    ready = isinstance(words, np.ndarray) and words.dtype.kind in "Oiu"
    return np.asarray(words) if ready else named_columns(words)


def count_words(documents: Documents, vocabulary: Iterable[str]) -> sparse.csr_array:
    """Counts over a fixed vocabulary. Words outside it are left out.

    For a model's vocabulary use its own ``count_words``, which knows its stems and phrases.

    Returns
    -------
    csr_array
        Documents by words, in the order of ``vocabulary``.

    Examples
    --------
    >>> count_words(["Flu, flu and colds"], ["cough", "flu"]).toarray()
    array([[0, 2]])
    """
    return Reader().count(documents, _as_vocabulary(vocabulary))


def learn_words(
    documents: Documents,
    *,
    known: Iterable[str] | None = None,
    stop_words: str | Collection[str] | None = "english",
    min_df: int | None = None,
    max_df: float | None = None,
    n_earlier: int = 0,
) -> tuple[sparse.csr_array, np.ndarray]:
    """Counts and their vocabulary: the ``known`` words, and then the new ones in order.

    A new word must be in ``min_df`` documents. For texts that is by default 1, 2 from 1,000
    documents and 5 from 10,000, counting the ``n_earlier`` ones of a stream; for token lists it
    is 1. It may be in no more than ``max_df``: a share of the documents, the earlier ones
    included, or a whole number of them. The stop words of a named language leave texts only; a
    list leaves token lists too. A count matrix is never filtered.

    Returns
    -------
    counts : csr_array
        Documents by words.
    words : ndarray
        The word of each column.

    Examples
    --------
    >>> counts, words = learn_words(["The flu season", "Flu, flu and colds"])
    >>> words.tolist(), counts.toarray().tolist()
    (['colds', 'flu', 'season'], [[0, 1, 1], [1, 2, 0]])
    """
    words = None if known is None else _as_vocabulary(known)
    reader = Reader.of(stop_words=stop_words, max_df=max_df)
    return reader.learn(documents, words, min_df, n_earlier)[:2]
