"""Bring the content of a model file of version 4 up to the present format."""

from typing import Any

import numpy as np

from ..analysis.scores import topic_errors
from ..inference.constants import SMALLEST_SHARE
from ..inference.graph import ContextGraph
from ..inference.plain import plain_state, sizes_of
from ..inference.state import Priors, State, Statistics, by_group_shares
from ..io.fields import check_fields
from ..kernels.lanes import padded
from .domains import HMDP_OF_VERSION_4
from .saving import contexts_from


def migrate(tree: dict[str, Any]) -> None:
    """Change ``tree`` in place."""
    if tree["version"] != 4:
        return
    del tree["text"]["first_rules"]
    tree["text"]["keeps_markup"] = True
    tree["curation"], tree["seeding"] = {}, []
    for context in tree.get("contexts", ()):
        if chosen := context["fitted"].pop("chosen_count_", None):
            context["params"]["n_clusters"] = chosen
    if tree["model"] != "HMDP":
        return
    old, contexts = tree["state"], contexts_from(tree["contexts"])[1]
    graph = ContextGraph([context.graph() for context in contexts.values()])
    sizes = {"words": len(tree["vocabulary"]), "lanes": padded(np.size(old["pi0"]))}
    check_fields(tree, HMDP_OF_VERSION_4, **sizes, **sizes_of(graph))
    counts = _statistics(old, graph)
    priors = _priors(old, counts, graph)
    state = State(graph, priors, counts, history=dict(old["history"]))
    state.sweeps, state.converged = tree["n_iter"], tree["converged"]
    tree["state"] = plain_state(state)
    tree["weights"] = _weights(state) if old["held_out"] else priors.zeta
    if (sums := tree["summary"]) is not None:
        del sums["brevity"]
        words = np.maximum(counts.words[:, : state.n_topics], 0, dtype=float)
        calibration = _calibration(words, counts.group_sizes[-1], priors.alpha)
        tree["summary"] = {
            "calibration": calibration,
            "sums": sums,
            "explained": None,
            "dispersion": None,
        }


def _statistics(old: dict[str, Any], graph: ContextGraph) -> Statistics:
    """Version 4 kept some documents' counts aside, and had a row of tables for each edge."""
    words, tables, sizes = (
        old["main"][name] + old["aside"][name] for name in ("words", "tables", "group_sizes")
    )
    words[:, old["closed"]] = 0
    by_edge = np.maximum(tables.sum(axis=1, dtype=float), 0)
    by_cluster = np.maximum(graph.sum_by_parent @ tables, 0)
    return Statistics(words, by_cluster, by_edge, old["zeta"] * by_edge.sum(), sizes, np.zeros(2))


def _priors(old: dict[str, Any], counts: Statistics, graph: ContextGraph) -> Priors:
    eta, alpha0 = counts.edge_tables + old["delta"][graph.edge_context], old["strength"]
    if old["held_out"]:  # α₀ was in documents, and a context's neighbours had one share of η
        by_context = np.bincount(graph.edge_context, counts.edge_tables)
        alpha0 = alpha0 * np.maximum(by_context, 1e-9) / max(counts.group_sizes[-1], 1)
        sides, lent = 2 * graph.edge_group + graph.borrowed, old["borrowing"][graph.edge_context]
        eta *= np.where(graph.borrowed, lent, 1 - lent) / np.bincount(sides, eta)[sides]
    return Priors(
        pi0=np.maximum(old["pi0"], SMALLEST_SHARE),
        zeta_prior=np.append(1 + old["belief"][:-1], old["held_out"] or not graph.n_contexts),
        alpha0=alpha0,
        eta=by_group_shares(graph, eta),
        **{name: old[name] for name in ("alpha", "beta", "gamma", "zeta", "delta")},
    )


def _weights(state: State) -> np.ndarray:
    """Version 4 also credited a cluster with a document's own tables."""
    graph, priors, sizes = state.graph, state.priors, state.statistics.group_sizes
    tables = state.statistics.tables.sum(axis=1, dtype=float)
    tables[graph.roots] = 0
    trust = tables / (tables + priors.alpha0[graph.node_context])
    supplied = priors.edge_weights(graph) * trust[graph.edge_parent] * sizes[graph.edge_group]
    weights = np.bincount(graph.edge_context, supplied)[:-1] / sizes[-1]
    return np.append(weights, max(1 - weights.sum(), 0))


def _calibration(words: np.ndarray, n_documents: float, alpha: float) -> dict[str, np.ndarray]:
    """From n_kt alone, as the file has no document: a token's topic is judged by its word."""
    response, n_topics = 1 / (1 + alpha * n_documents / words.sum()), words.shape[1]
    tokens, shares = words.sum(axis=1), words.sum(axis=0) / words.sum()
    q, dirichlet = (
        words / np.maximum(tokens, 1e-9)[:, None],
        np.diag(shares) - np.outer(shares, shares),
    )
    return {
        "correction": np.eye(n_topics),
        "dispersion": np.full(n_topics, 1 / response / (alpha + 1)),
    } | topic_errors(q.T * tokens @ q, dirichlet)
