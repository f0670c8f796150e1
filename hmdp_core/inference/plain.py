"""A state as plain values and arrays, for model files and checkpoints."""

from typing import Any

from scipy import sparse

from ..io.fields import check_fields
from ..kernels.lanes import padded
from .graph import ContextGraph
from .state import OwnWords, Priors, State, Statistics

_STATISTICS = """
words                   f4    tally     words lanes
tables                  f4    count     nodes lanes
edge_tables             f8    count     edges
context_tables          f8    count     sources
group_sizes             f8    count     nodes
score                   f8    finite    2
"""
_STATE = """
priors.pi0              f8    weights   topics
priors.alpha            f8    positive
priors.beta             f8    positive
priors.gamma            f8    positive
priors.zeta             f8    shares    sources
priors.zeta_prior       f8    count     sources
priors.alpha0           f8    positive  sources
priors.delta            f8    positive  sources
priors.eta              f8    weight    edges
own_words?.0            int   <contexts owners
own_words?.1            f8    share     nodes
own_words?.2            f8    positive  owners
own_words?.3            real  count     entries
own_words?.4            int   <words    entries
own_words?.5            int   rising    starts
size_variance?          f8    count     topics
history.*               real  measured  2
trace.*.0               int   count
trace.*.1.*             real  count
sweeps                  int   count
converged               bool  -
"""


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


def state_from(plain: dict[str, Any], graph: ContextGraph, part: str, **sizes: int) -> State:
    """Undo ``plain_state``. A ValueError names a wrong field, as one of this ``part``."""
    sizes = check_fields(plain, _STATE, part, **sizes_of(graph), **sizes, starts=graph.n_nodes + 1)
    priors, own = Priors(**plain["priors"]), None
    by_word = "" if isinstance(priors.base, float) else "words"
    check_fields(plain, f"priors.base f8 positive {by_word}", part, **sizes)
    sizes["lanes"] = padded(sizes["topics"])
    statistics = statistics_from(plain["statistics"], f"{part}.statistics", **sizes)
    if plain["own_words"]:
        contexts, shares, concentrations, *counts = plain["own_words"]
        if counts[2][[0, -1]].tolist() != [0, sizes["entries"]]:
            raise ValueError(f"{part}.own_words.5 must run from 0 to the number of entries")
        matrix = sparse.csr_array(tuple(counts), (graph.n_nodes, sizes["words"]))
        own = OwnWords(contexts, shares, concentrations, matrix)
    parts: dict[str, Any] = {"priors": priors, "statistics": statistics, "own_words": own}
    parts |= {name: dict(plain[name]) for name in ("history", "trace")}
    return State(graph, **plain | parts)


def statistics_from(plain: dict[str, Any], part: str, **sizes: int) -> Statistics:
    """Checked against the lengths of their axes."""
    check_fields(plain, _STATISTICS, part, **sizes)
    return Statistics(**plain)


def sizes_of(graph: ContextGraph) -> dict[str, int]:
    """The axes that a graph gives. The sources of a prior are the contexts and "none"."""
    sizes = {"nodes": graph.n_nodes, "edges": graph.n_edges, "contexts": graph.n_contexts}
    return sizes | {"sources": graph.n_contexts + 1}
