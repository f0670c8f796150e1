"""A state as plain values and arrays, for model files and checkpoints."""

from typing import Any

import numpy as np
from scipy import sparse

from .graph import ContextGraph
from .state import OwnWords, Priors, State, Statistics


def plain_state(state: State) -> dict[str, Any]:
    """All but the graph, which follows from the contexts."""
    own = state.own_words
    return {
        "priors": vars(state.priors),
        "statistics": vars(state.statistics),
        "own_words": own and [*own[:3], own.counts.data, own.counts.indices, own.counts.indptr],
        "size_variance": state.size_variance,
        "history": list(state.history.items()),
        "trace": list(state.trace.items()),
        "sweeps": state.sweeps,
        "converged": state.converged,
    }


def state_from(plain: dict[str, Any], graph: ContextGraph) -> State:
    """Undo ``plain_state``. The kernels trust the arrays, so a ValueError refuses a wrong one."""
    priors, statistics = Priors(**plain["priors"]), Statistics(**plain["statistics"])
    n_words, by_topic = len(statistics.words), np.zeros(len(priors.pi0))
    for name, like in vars(Statistics.zeros(n_words, len(by_topic), graph)).items():
        least = -np.inf if name in ("words", "score") else 0
        check_array(name, getattr(statistics, name), like, least)
    base, by_context = np.zeros(n_words if np.ndim(priors.base) else ()), np.zeros(len(graph.roots))
    usual = [by_topic, 0.0, 0.0, 0.0, base, *[by_context] * 4, np.zeros(graph.n_edges)]
    for name, like in zip(vars(priors), usual, strict=True):
        least = 0 if "zeta" in name else float(np.finfo(float).tiny)
        check_array(name, getattr(priors, name), like, least)
    if plain["size_variance"] is not None:
        check_array("size_variance", plain["size_variance"], by_topic)
    own = plain["own_words"] and _own_words_from(plain["own_words"], graph, n_words)
    parts: dict[str, Any] = {"priors": priors, "statistics": statistics, "own_words": own}
    parts |= {name: dict(plain[name]) for name in ("history", "trace")}
    return State(graph, **plain | parts)


def _own_words_from(plain: list[np.ndarray], graph: ContextGraph, n_words: int) -> OwnWords:
    contexts, shares, concentrations, *counts = plain
    check_array("own_words", contexts, np.arange(graph.n_contexts)[contexts])
    check_array("own_words", shares, np.zeros(graph.n_nodes))
    check_array("own_words", concentrations, np.zeros(len(contexts)))
    matrix = sparse.csr_array(tuple(counts), (graph.n_nodes, n_words))
    matrix.check_format(full_check=True)
    return OwnWords(contexts, shares, concentrations, matrix)


def check_array(name: str, found: Any, like: Any, least: float = 0) -> None:
    """Refuse values that differ from ``like`` in shape or type, or that are out of range."""
    found, like = np.asarray(found), np.asarray(like)
    fits = found.shape == like.shape and found.dtype == like.dtype and found.flags.c_contiguous
    if not (fits and np.isfinite(found).all() and (found >= least).all()):
        raise ValueError(f"{name} does not fit the rest of the model")
