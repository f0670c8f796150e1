"""How much of the documents a model cannot read."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from ..models.base import TopicModel
from ..text import Reader
from ..text.documents import texts_or_lists
from ..text.vectorizers import Absent
from ..text.vocabulary import Words, commonest_forms, forms_of, one_piece

MOST_WORDS = 10
_CHARACTERS = 10**6  # that are read
_TOKEN = 8  # characters that a token of a list counts for
_PILOT = 50  # documents that tell how long one is
_FEWEST = 20  # documents in a sample; longer ones are cut, so that none decides alone


class Unknown(NamedTuple):
    """The share of tokens outside the vocabulary, and the words that most documents have of those.

    If the documents were ``sampled``, the numbers of documents are those in the sample.
    """

    share: float
    commonest: list[tuple[str, int]]
    sampled: bool


def unknown_words(model: TopicModel, documents: pd.Series) -> Unknown:
    """Stop words and those that max_df has left out do not count at all: nobody misses them."""
    reader, vocabulary = _reader_of(model), model.vocabulary_.tolist()
    if reader is None:
        return Unknown(0.0, [], False)
    texts, each, sampled = _sample(documents)
    tokens = reader.tokens_of(each, texts)
    piece = Words(tokens, reader.keys_of(tokens, texts, vocabulary), texts).joined(reader.pairs)
    known = {reader.stems.get(word, word) for word in vocabulary}
    unwanted = {None, *reader.common} - known
    new = [None if key in known or key in unwanted else key for key in piece.keys]
    uses = piece.tokens.uses()
    n_read = uses[[key not in unwanted for key in piece.keys]].sum()
    n_new = uses[[key is not None for key in new]].sum()

    spread = pd.Series(*piece.tokens.spread(new)[::-1]).sort_index().nlargest(MOST_WORDS)
    forms = forms_of(one_piece(lambda _: piece), (), set(spread.index))
    commonest = [
        (word, n) for key, n in spread.items() if n for word in commonest_forms(forms, {str(key)})
    ]
    return Unknown(float(n_new / max(n_read, 1)), commonest, sampled)


def _reader_of(model: TopicModel) -> Reader | None:
    """One that gives all tokens, or None if the unknown ones cannot be told."""
    reader, vectorizer = model._reader, model._reader.vectorizer
    if model.vocabulary_.dtype != object or isinstance(vectorizer, Absent):
        return None
    if not isinstance(vectorizer, CountVectorizer):
        return reader
    # It does not keep the words that its max_df has left out.
    keeps_all = isinstance(vectorizer.max_df, float) and vectorizer.max_df == 1
    return Reader(vectorizer=vectorizer.build_analyzer()) if keeps_all else None


def _sample(documents: pd.Series) -> tuple[bool, list[Any], bool]:
    """Whether the documents are texts, those to read, and whether anything was left out."""
    rng, size = np.random.default_rng(0), len(documents)
    n_rows = min(size, _PILOT)
    while True:  # the first guess falls short if most documents are empty
        rows = np.sort(rng.choice(size, n_rows, replace=False))
        texts, found = texts_or_lists(documents.iloc[rows], judged=False)
        each, most = list(found), _CHARACTERS // (1 if texts else _TOKEN)
        total = sum(map(len, each))
        if total > most or n_rows == size:
            break
        n_rows = min(size, int(n_rows * min(1.2 * most / max(total, 1), 100)))
    if total <= most:
        return texts, each, False
    each = [_cut(each[row], most // min(_FEWEST, size)) for row in rng.permutation(n_rows)]
    return texts, each[: np.searchsorted(np.cumsum([*map(len, each)]), most, "right")], True


def _cut(document: Any, length: int) -> Any:
    """Its opening. Half a word would be an unknown one."""
    opening = document[:length]
    is_cut_text = isinstance(document, str) and len(document) > length
    return (opening.rpartition(" ")[0] or opening) if is_cut_text else opening
