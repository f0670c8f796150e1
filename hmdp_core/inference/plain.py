"""A state as plain values and arrays, for model files and checkpoints."""

from typing import Any

import numpy as np
from scipy import sparse

from .graph import ContextGraph
from .state import OwnWords, Priors, State, Statistics


def plain_state(state: State) -> dict[str, Any]:
    """All but the graph, which follows from the contexts, and the sampler's trace."""
    own = state.own_words
    return {
        "priors": vars(state.priors),
        "statistics": vars(state.statistics),
        "own_words": own and [*own[:3], own.counts.data, own.counts.indices, own.counts.indptr],
        "size_variance": state.size_variance,
        "history": list(state.history.items()),
        "sweeps": state.sweeps,
        "converged": state.converged,
    }


def state_from(plain: dict[str, Any], graph: ContextGraph) -> State:
    """Undo ``plain_state``. The kernels trust the arrays, so a ValueError refuses a wrong one."""
    priors, statistics = Priors(**plain["priors"]), Statistics(**plain["statistics"])
    n_words, n_topics, by_context = (
        len(statistics.words),
        len(priors.pi0),
        np.zeros(graph.n_contexts + 1),
    )
    for name, like in vars(Statistics.zeros(n_words, n_topics, graph)).items():
        check_array(
            name, getattr(statistics, name), like, -np.inf if name in ("words", "score") else 0
        )
    base = np.zeros(n_words) if np.ndim(priors.base) else 0.0
    usual = Priors(
        np.zeros(n_topics), 0.0, 0.0, 0.0, base, *[by_context] * 4, np.zeros(graph.n_edges)
    )
    for name, like in vars(usual).items():
        check_array(
            name, getattr(priors, name), like, 0 if "zeta" in name else np.finfo(float).tiny
        )
    state = State(
        graph, priors, statistics, None, plain["size_variance"], dict(plain["history"]), {},
        plain["sweeps"], plain["converged"],
    )  # fmt: skip
    if state.size_variance is not None:
        check_array("size_variance", state.size_variance, usual.pi0)
    if plain["own_words"]:
        contexts, shares, concentrations, *counts = plain["own_words"]
        check_array("own_words", shares, np.zeros(graph.n_nodes))
        check_array("own_words", concentrations, by_context[contexts])
        matrix = sparse.csr_array(tuple(counts), (graph.n_nodes, n_words))
        matrix.check_format(full_check=True)
        state.own_words = OwnWords(contexts, shares, concentrations, matrix)
    return state


def check_array(name: str, found: Any, like: Any, least: float = 0) -> None:
    """Refuse values that differ from ``like`` in shape or type, or that are out of range."""
    found, like = np.asarray(found), np.asarray(like)
    fits = found.shape == like.shape and found.dtype == like.dtype and found.flags.c_contiguous
    if not (fits and np.isfinite(found).all() and (found >= least).all()):
        raise ValueError(f"{name} does not fit the rest of the model")
