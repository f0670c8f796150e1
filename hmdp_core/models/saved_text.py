"""The part of a model file that says how the model reads texts."""

import warnings
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from ..text import Reader, Vectorizer, vectorizers
from ..text.languages import language_name, stems_of
from .base import TopicModel


def describe_reader(reader: Reader, vocabulary: np.ndarray) -> dict[str, Any]:
    """The reader as plain data."""
    return vars(reader) | {
        "stop_words": sorted(reader.stop_words),
        "stems": list(reader.stems.items()),
        "vectorizer": vectorizers.describe(reader.vectorizer, vocabulary),
    }


def describe_text(model: TopicModel) -> dict[str, Any]:
    """All that the model knows of its texts, but for the vocabulary."""
    model._reader.updated(model._asked_reader(), model.vocabulary_)  # refuses changed options
    return describe_reader(model._reader, model.vocabulary_) | {
        "n_duplicates": model.n_duplicates_,
        "word_totals": model._word_totals,
        "fixed_words": vectorizers.own_vocabulary(model.vectorizer) is not None,
    }


def restore_text(model: Any, text: dict[str, Any]) -> None:
    """Undo ``describe_text``, on a model that has its topics."""
    model.n_duplicates_, totals = text.pop("n_duplicates"), text.pop("word_totals")
    model._word_totals = _totals_from_topics(model) if totals is None else totals
    if model._word_totals.shape != model.vocabulary_.shape:
        raise ValueError("word_totals does not fit the rest of the model")
    model.vectorizer = vectorizers.restore(text["vectorizer"])
    if text.pop("fixed_words") and isinstance(model.vectorizer, CountVectorizer):
        model.vectorizer = vectorizers.fixed_to(model.vectorizer, model.vocabulary_)
    text["language"] = text["language"] and language_name(text["language"])
    text["stop_words"], text["stems"] = frozenset(text["stop_words"]), dict(text["stems"])
    text["pairs"] = tuple((first, second) for first, second in text["pairs"])
    text["vectorizer"] = copy(model.vectorizer)
    model._reader = reader = Reader(**text)
    language = reader.language or "english"
    if reader.stem and stems_of(list(reader.stems), language) != list(reader.stems.values()):
        warnings.warn(
            f"Snowball's stemmer for {language} has changed since this model was saved. The words "
            "that it was trained on keep their stems; other forms of them may be missed",
            stacklevel=3,
        )


def restore_vectorizer(model: TopicModel, given: Vectorizer) -> None:
    """Give a loaded model the code that its file could not hold."""
    vectorizers.check_vectorizer(given)
    absent = model.vectorizer
    if not isinstance(absent, vectorizers.Absent):
        raise ValueError("this model's file holds all that it needs; load it without vectorizer=")
    if vectorizers.describe(given, model.vocabulary_[: absent.n_words]) != vars(absent):
        raise ValueError("vectorizer= does not split texts as the model's did when it was saved")
    model.vectorizer, model._reader = given, replace(model._reader, vectorizer=given)


def _totals_from_topics(model: Any) -> np.ndarray:
    """For files before version 3: a topic's rarest word has about none but the prior's count."""
    phi = model.topic_word_
    return model.concentrations_["beta0"] * (phi / phi.min(axis=1, keepdims=True) - 1).sum(axis=0)
