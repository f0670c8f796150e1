"""Bring the content of a model file of version 4 up to the present format."""

from typing import Any

import numpy as np

from ..analysis.scores import size_variance
from ..inference.constants import SMALLEST_SHARE
from ..inference.graph import ContextGraph
from ..inference.state import by_group_shares
from .saving import contexts_from


def migrate(tree: dict[str, Any]) -> None:
    """Change ``tree`` in place."""
    if tree["version"] != 4:
        return
    del tree["text"]["first_rules"]
    for context in tree.get("contexts", ()):
        if chosen := context["fitted"].pop("chosen_count_", None):
            context["params"]["n_clusters"] = chosen
    if tree["model"] != "HMDP":
        return
    old, graph = (
        tree["state"],
        ContextGraph([one.graph() for one in contexts_from(tree["contexts"])[1].values()]),
    )
    counts = {name: value + old["aside"][name] for name, value in old["main"].items()}
    counts["words"][:, old["closed"]] = 0
    by_edge, tables = (
        counts["tables"].sum(axis=1, dtype=float),
        graph.sum_by_parent @ counts["tables"],
    )
    by_context, sizes = np.bincount(graph.edge_context, by_edge), counts["group_sizes"]
    eta, alpha0, weights = by_edge + old["delta"][graph.edge_context], old["strength"], old["zeta"]
    if old["held_out"]:  # α₀ was in documents, and a context's neighbours had one share of η
        alpha0 = alpha0 * np.maximum(by_context, 1e-9) / max(sizes[-1], 1)
        sides, lent = 2 * graph.edge_group + graph.borrowed, old["borrowing"][graph.edge_context]
        eta *= np.where(graph.borrowed, lent, 1 - lent) / np.bincount(sides, eta)[sides]
    eta = by_group_shares(graph, eta)
    if old["held_out"]:
        mass = tables.sum(axis=1, dtype=float) * ~np.isin(np.arange(graph.n_nodes), graph.roots)
        supplied = (
            (mass / (mass + alpha0[graph.node_context]))[graph.edge_parent]
            * eta
            * sizes[graph.edge_group]
        )
        weights = (weights * np.bincount(graph.edge_context, supplied) / sizes[-1])[:-1]
        weights = np.append(weights, max(1 - weights.sum(), 0))
    zeta_prior = 1 + old["belief"]
    zeta_prior[-1] = old["held_out"] or not graph.n_contexts
    tree["weights"], tree["state"] = weights, {
        "priors": {name: old[name] for name in ("alpha", "beta", "gamma", "zeta", "delta")}
        | {"pi0": np.maximum(old["pi0"], SMALLEST_SHARE), "zeta_prior": zeta_prior, "alpha0": alpha0, "eta": eta},
        "statistics": {
            "words": counts["words"], "tables": np.maximum(tables, 0), "edge_tables": np.maximum(by_edge, 0),
            "context_tables": old["zeta"] * by_edge.sum(), "group_sizes": sizes, "score": np.zeros(2),
        },
        "own_words": None, "size_variance": None, "history": old["history"],
        "sweeps": tree["n_iter"], "converged": tree["converged"],
    }  # fmt: skip
    tree["draws"] = {"data": [], "index": [], "columns": []}
    if (sums := tree["summary"]) is not None:
        del sums["brevity"]
        words = np.maximum(counts["words"][:, : len(old["pi0"])], 0, dtype=float)
        tree["summary"] = {
            "calibration": _calibration(words, sizes[-1], old["alpha"]),
            "sums": sums,
            "explained": None,
        }


def _calibration(words: np.ndarray, n_documents: float, alpha: float) -> dict[str, np.ndarray]:
    """From n_kt alone, as the file has no document: a token's topic is judged by its word."""
    response, n_topics = 1 / (1 + alpha * n_documents / words.sum()), words.shape[1]
    flows = words.T @ (words / np.maximum(words.sum(axis=1, keepdims=True), 1e-9))
    return {
        "correction": np.eye(n_topics) / response,
        "dispersion": np.full(n_topics, 1 / response / (alpha + 1)),
        "size_variance": size_variance(flows),
    }
