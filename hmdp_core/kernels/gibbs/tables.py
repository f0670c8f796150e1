"""The tables that counts open, and the clusters that the documents' tables are given to.

Chapter 13 derives the steps. ``edge_starts`` and ``parents`` list each group's parent clusters.
"""

import math

import numpy as np
from numba import uint64

from ..compiling import inlined, kernel
from .tokens import FIRST_SOURCE, Tokens
from .uniforms import bits, uniform

_1 = np.uint64(1)


@inlined
def _opens(a: float, earlier: float, key: np.uint64, token: np.uint64) -> bool:
    return uniform(key, token + token) * (a + earlier) < a or earlier == 0


# fmt: off
@kernel()
def share_tables(
    tokens: Tokens, edge_starts: np.ndarray, parents: np.ndarray, weights: np.ndarray,
    clusters: np.ndarray, parts: np.ndarray, alpha: float, key: np.uint64,
    first_document: int, last_document: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Draw these documents' tables, and give each to a parent in proportion to ζ η π^c.

    ``weights`` is ζ η for each edge, and ``parts`` is each group's Σ ζ η π^c. Returns the tables
    by cluster and topic, and by edge.
    """
    starts, _, topics, cuts, groups = tokens
    blocks, seated = uint64(len(cuts) - 1), np.zeros(FIRST_SOURCE)
    by_cluster, by_edge = np.zeros(clusters.shape, np.int32), np.zeros(len(parents))
    running = np.zeros(groups.shape[1])
    for document in range(uint64(first_document), uint64(last_document)):
        first, last = starts[document * blocks], starts[(document + _1) * blocks]
        for token in range(first, last):
            k, mass = topics[token], 0.0
            if k >= FIRST_SOURCE:
                continue
            for context in range(groups.shape[1]):
                running[context] = mass
                mass += parts[groups[document, context], k]
            if _opens(alpha * mass, seated[k], key, token):
                target, chosen = uniform(key, token + token + _1) * mass, uint64(0)
                for context in range(1, groups.shape[1]):
                    chosen += uint64(running[context] <= target)
                group, passed = groups[document, chosen], running[chosen]
                edge = edge_starts[group]
                for other in range(edge_starts[group], edge_starts[group + _1] - _1):
                    passed += weights[other] * clusters[parents[other], k]
                    edge += uint64(passed <= target)
                by_cluster[parents[edge], k] += 1
                by_edge[edge] += 1
            seated[k] += 1
        for token in range(first, last):
            if topics[token] < FIRST_SOURCE:
                seated[topics[token]] = 0
    return by_cluster, by_edge


@kernel()
def choose_parents(
    tokens: Tokens, homes: np.ndarray, edge_starts: np.ndarray, parents: np.ndarray,
    clusters: np.ndarray, alpha: float, key: np.uint64, first_document: int, last_document: int,
) -> np.ndarray:
    """Draw each document's tables, and then one parent for all of them, by Π_k (π^c_k)^m_k.

    ``tokens.groups`` holds the chosen parents, and is overwritten. ``homes`` are the documents'
    own groups. Returns the tables by cluster and topic.
    """
    starts, _, topics, cuts, chosen = tokens
    blocks, seated = uint64(len(cuts) - 1), np.zeros(clusters.shape[1])
    by_cluster = np.zeros(clusters.shape, np.int32)
    tables = np.empty(len(topics), np.uint16)
    weights = np.empty(len(parents))
    for document in range(uint64(first_document), uint64(last_document)):
        first, last = starts[document * blocks], starts[(document + _1) * blocks]
        begin, end = edge_starts[homes[document]], edge_starts[homes[document] + _1]
        n_tables, mass = 0, 0.0
        for edge in range(begin, end):
            weights[edge] = 1
        for token in range(first, last):
            k = topics[token]
            if _opens(alpha * clusters[chosen[document, 0], k], seated[k], key, token):
                tables[n_tables] = k
                n_tables += 1
                scale, mass = (1 / mass if mass else 1.0), 0.0  # or the product would underflow
                for edge in range(begin, end):
                    weights[edge] *= clusters[parents[edge], k] * scale
                    mass += weights[edge]
            seated[k] += 1
        target, passed, edge = uniform(key, document + document + _1) * mass, 0.0, begin
        for other in range(begin, end - _1):
            passed += weights[other]
            edge += uint64(passed <= target)
        chosen[document, 0] = parents[edge]
        for table in range(n_tables):
            by_cluster[parents[edge], tables[table]] += 1
            seated[tables[table]] = 0
    return by_cluster
# fmt: on


@kernel(error_model="numpy")
def open_tables(
    counts: np.ndarray, a: np.ndarray, key: np.uint64, tables: np.ndarray, first: int, last: int
) -> None:
    """Set ``tables`` to the number that each of these counts opens under its prior ``a``.

    The wait for the next table is drawn by thinning, so a count of n costs about log n draws.
    """
    for cell in range(uint64(first), uint64(last)):
        n, own_key, drawn = counts[cell], bits(key, cell), uint64(0)
        guest, opened = 0.0, np.int64(n > 0)  # the last that is decided; the first opens a table
        while guest + 1 < n:
            bound, u = a[cell] / (a[cell] + guest + 1), uniform(own_key, drawn)
            if bound > 0.1 or n < guest + 16:
                guest += 1
                opened += u < bound
            else:
                guest += 1 + np.floor(math.log(1 - u) / math.log1p(-bound))
                u = uniform(own_key, drawn + _1)
                opened += guest < n and u * bound * (a[cell] + guest) < a[cell]
            drawn += uint64(2)
        tables[cell] = opened
