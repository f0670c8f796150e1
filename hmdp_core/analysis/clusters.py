"""Tables of a context's clusters: their topics, their parents and their own words."""

import numpy as np
import pandas as pd

from ..checks import whole_number
from .fitted import Fitted


def cluster_topics(fitted: Fitted, name: str) -> pd.DataFrame:
    """π^c, by label."""
    topics, context = (
        fitted.curated.clusters[fitted.graph.span(fitted.number_of(name))],
        fitted.contexts[name],
    )
    table = pd.DataFrame(topics[:-1], pd.Index(context.labels(), name=name), dtype=float, copy=True)
    return fitted.curation.wide_table(table[np.diff(context.members().indptr) > 0], "columns")


def parent_weights(fitted: Fitted, name: str) -> pd.DataFrame:
    """η, a row for each edge."""
    f, graph = fitted.number_of(name), fitted.graph
    edges = (graph.edge_context == f) & (graph.edge_group != graph.roots[f])
    group, parent = (
        np.array(fitted.contexts[name].labels())[nodes[edges] - graph.first_nodes[f]]
        for nodes in (graph.edge_group, graph.edge_parent)
    )
    return pd.DataFrame({"group": group, "parent": parent, "weight": fitted.eta[edges]})


def own_words(fitted: Fitted, vocabulary: np.ndarray, name: str, n_words: int) -> pd.DataFrame:
    """For each cluster that had documents: λ, and the words that it most often claimed."""
    f, own, n_words = fitted.number_of(name), fitted.own_words, whole_number("n_words", n_words, 1)
    if own is None or f not in own.contexts:
        raise ValueError(f"the context {name!r} has no own words; fit it with own_words=True")
    rows = {}
    for node, label in enumerate(fitted.contexts[name].labels(), fitted.graph.first_nodes[f]):
        if own.shares[node]:
            cells = slice(*own.counts.indptr[node : node + 2])
            best = own.counts.indices[cells][
                np.argsort(-own.counts.data[cells], kind="stable")[:n_words]
            ]
            rows[label] = [own.shares[node], *vocabulary[best], *[""] * (n_words - len(best))]
    columns = ["share", *range(1, n_words + 1)]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis(name)
