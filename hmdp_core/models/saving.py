"""The parts of a model file. The manual describes the format; a change needs a new version."""

import warnings
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from .. import contexts
from ..analysis.importance import Explained
from ..analysis.scores import Calibration
from ..analysis.summary import Summary
from ..analysis.sums import Sums
from ..contexts import Context
from ..inference.graph import ContextGraph
from ..inference.plain import sizes_of
from ..io.fields import check_fields
from ..text import Reader, Vectorizer, vectorizers
from ..text.languages import language_name, stems_of
from . import domains
from .seeding import checked_seeds

FORMAT, VERSION = "hmdp-model", 5
CONTEXTS = {name: getattr(contexts, name) for name in contexts.__all__ if name != "Context"}


def plain_params(params: dict[str, Any]) -> dict[str, Any]:
    """The constructor's arguments in types that a file can hold, without contexts and code."""
    plain = {
        name: value for name, value in params.items() if name not in ("vectorizer", "contexts")
    }
    if not isinstance(plain.get("random_state"), Integral | None):
        plain["random_state"] = None
    if not isinstance(plain.get("stop_words"), str | None):
        plain["stop_words"] = sorted(map(str, plain["stop_words"]))
    if plain.get("context_prior") is not None:
        plain["context_prior"] = dict(plain["context_prior"])
    if plain.get("seeds") is not None:
        plain["seeds"] = checked_seeds(plain["seeds"])
    if "alpha" in plain:
        plain["alpha"] = np.asarray(plain["alpha"]).tolist()
    return plain


def plain_contexts(fitted: Iterable[Context]) -> list[dict[str, Any]]:
    """Each one's kind, arguments and fitted attributes."""
    described = []
    for context in fitted:
        if CONTEXTS.get(kind := type(context).__name__) is not type(context):
            raise TypeError(
                f"cannot save the context {context!r}: a file holds the built-in kinds only"
            )
        attributes = {name: value for name, value in vars(context).items() if name.endswith("_")}
        described.append({"kind": kind, "params": context._saved_params(), "fitted": attributes})
    return described


def contexts_from(described: list[dict[str, Any]]) -> tuple[list[Context], dict[str, Context]]:
    """The contexts as they were given, and as they were fitted."""
    given, fitted = [], {}
    for number, saved in enumerate(described):
        fields = domains.CONTEXT.get(saved["kind"], "")  # a user's own kind need not state any
        check_fields(saved["fitted"], fields, f"contexts.{number}.fitted")
        given.append(CONTEXTS[saved["kind"]](**saved["params"]))
        context = CONTEXTS[saved["kind"]](**saved["params"])
        vars(context).update(saved["fitted"])
        fitted[context.name_] = context
    return given, fitted


def plain_reader(reader: Reader, vocabulary: np.ndarray) -> dict[str, Any]:
    """How a model reads texts."""
    return vars(reader) | {
        "stop_words": sorted(reader.stop_words),
        "stems": list(reader.stems.items()),
        "vectorizer": vectorizers.describe(reader.vectorizer, vocabulary),
    }


def reader_from(
    plain: dict[str, Any], vocabulary: np.ndarray, fixed_words: bool
) -> tuple[Reader, Any]:
    """Undo ``plain_reader``. Also returns the model's ``vectorizer``."""
    vectorizer = vectorizers.restore(plain["vectorizer"])
    if fixed_words and isinstance(vectorizer, CountVectorizer):
        vectorizer = vectorizers.fixed_to(vectorizer, vocabulary)
    typed: dict[str, Any] = {
        "language": plain["language"] and language_name(plain["language"]),
        "stop_words": frozenset(plain["stop_words"]),
        "stems": dict(plain["stems"]),
        "pairs": tuple((first, second) for first, second in plain["pairs"]),
        "vectorizer": copy(vectorizer),
    }
    reader = Reader(**plain | typed)
    language = reader.stemmer
    if reader.stem and stems_of(list(reader.stems), language) != list(reader.stems.values()):
        warnings.warn(
            f"Snowball's stemmer for {language} has changed since this model was saved. The words "
            "that it was trained on keep their stems; other forms of them may be missed",
            stacklevel=4,
        )
    return reader, vectorizer


def with_vectorizer(reader: Reader, given: Vectorizer, vocabulary: np.ndarray) -> Reader:
    """A loaded reader with the code that its file could not hold."""
    vectorizers.check_vectorizer(given)
    if not isinstance(absent := reader.vectorizer, vectorizers.Absent):
        raise ValueError("this model's file holds all that it needs; load it without vectorizer=")
    if vectorizers.describe(given, vocabulary[: absent.n_words]) != vars(absent):
        raise ValueError("vectorizer= does not split texts as the model's did when it was saved")
    return replace(reader, vectorizer=given)


def plain_summary(summary: Summary | None) -> dict[str, Any] | None:
    """Its parts by name."""
    parts = summary._asdict().items() if summary else ()
    return {name: x._asdict() if hasattr(x, "_asdict") else x for name, x in parts} or None


def summary_from(plain: dict[str, Any] | None, graph: ContextGraph, size: int) -> Summary | None:
    """Undo ``plain_summary`` for ``size`` topics, and check its fields."""
    if plain is None:
        return None
    check_fields(plain, domains.SUMMARY, "summary", topics=size, **sizes_of(graph))
    calibration, sums = Calibration(**plain["calibration"]), Sums(**plain["sums"])
    explained = plain["explained"] and Explained(**plain["explained"])
    return Summary(calibration, sums, explained, plain["dispersion"])
