"""Rank documents, or the clusters of contexts, for a query (chapter 19)."""

from collections.abc import Callable, Iterable, Sized
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from .. import evaluation
from .fitted import Fitted
from .likelihood import query_scores
from .population import Known, Population
from .prediction import by_cluster, expected_shares, posterior_of

Counter: TypeAlias = Callable[[Any], sparse.csr_array]  # a model's ``count_words``


def read_query(query: Any, count_words: Counter, vocabulary: np.ndarray) -> sparse.csr_array:
    """One row of counts, with some word in it."""
    if sparse.issparse(query):
        query = query.reshape(1, -1) if query.ndim == 1 else query
        if query.shape[0] != 1:
            raise ValueError(f"a query is one row of counts, not {query.shape[0]:,}")
        counts = count_words(query)
    elif isinstance(query, str):
        counts = count_words([_as_tokens(query, count_words, pd.Index(vocabulary)) or query])
    elif pd.api.types.is_list_like(query):
        counts = count_words([query := listed(query)])
    else:
        raise TypeError(f"a query is a text, a list of tokens or a row of counts, not {query!r}")
    if not counts.nnz:
        shown = "" if sparse.issparse(query) else f" {query!r:.120}"
        raise ValueError(
            f"the query{shown} has no word of the model's vocabulary, which lacks stop words "
            "and rare words"
        )
    return counts


def _as_tokens(query: str, count_words: Counter, vocabulary: pd.Index) -> list[str] | None:
    """The query's parts, if one is a token such as "-ton" that reading a text would lose."""
    parts = [query] if query in vocabulary else query.split()
    known = [part for part in parts if part in vocabulary]
    read = count_words(known)
    lost = any(not read[row, vocabulary.get_loc(part)] for row, part in enumerate(known))
    return parts if lost else None


def best_clusters(
    fitted: Fitted,
    query: sparse.csr_array,
    among: Population,
    n_results: int | None,
    n_jobs: int | None,
) -> pd.DataFrame:
    """The clusters of every context, best first."""
    if not fitted.contexts:
        raise ValueError("the model has no context to rank; pass the documents to search")
    tables = []
    for f, (name, context) in enumerate(fitted.contexts.items()):
        posterior = posterior_of(fitted, query, f, {}, among, n_jobs)[0]
        groups = np.array([posterior, among.sizes[fitted.graph.span(f)][:-1]])
        labels, (chances, sizes) = (both := by_cluster(context, groups)).columns, both.to_numpy()
        table = pd.DataFrame({"context": name, "cluster": labels, "probability": chances})
        table = table.assign(documents=sizes.round().astype(int))[sizes > 0]
        lift = table["probability"] * groups[1].sum() / sizes[sizes > 0]
        table.insert(2, "score", np.log(np.maximum(lift, np.finfo(float).tiny)))
        tables.append(table.sort_values("score", ascending=False, kind="stable")[:n_results])
    best = pd.concat(tables).sort_values("score", ascending=False, kind="stable")
    return best.reset_index(drop=True)


def document_scores(
    fitted: Fitted,
    query: sparse.csr_array,
    counts: sparse.csr_array,
    known: Known,
    among: Population,
    topic_weight: float,
    n_jobs: int | None,
) -> np.ndarray:
    """The logarithm of how much likelier the query is in each document than in the corpus."""
    phi = fitted.topic_word
    prior = fitted.alpha * expected_shares(fitted, known, counts.shape[0], among)
    shares = evaluation.fold_in(counts, phi, prior, n_jobs=n_jobs)
    return query_scores(query, counts, shares, phi, fitted.topic_shares @ phi, topic_weight)


def listed(documents: Any) -> Any:
    """The documents in a form that can be read twice."""
    once = isinstance(documents, Iterable) and not isinstance(documents, Sized)
    return list(documents) if once else documents


def best_documents(scores: np.ndarray, documents: Any, n_results: int | None) -> pd.DataFrame:
    """The documents with the highest scores, best first."""
    best = np.argsort(-scores, kind="stable")[:n_results]
    result = pd.DataFrame({"position": best, "score": scores[best]})
    if not sparse.issparse(documents):
        texts = list(documents)
        result["text"] = [texts[position] for position in best]
    return result
