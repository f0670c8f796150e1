"""Tables and weights of the middle level: the clusters that documents draw their topics from.

Chapter 13 derives the steps. ``edge_starts`` and ``parents`` list each group's parent clusters.
"""

import numpy as np
from numba import njit, uint64

from ..compiling import kernel
from .tokens import FIRST_SOURCE, Tokens

NEGLIGIBLE = 40.0  # a weight below exp(-40) of the others' is not drawn in full
_1 = np.uint64(1)


@njit(inline="always")
def _opens(a: float, earlier: float, rng: np.random.Generator) -> bool:
    return earlier == 0 or rng.random() * (a + earlier) < a


# fmt: off
@kernel(nogil=True)
def share_tables(
    tokens: Tokens, edge_starts: np.ndarray, parents: np.ndarray, weights: np.ndarray,
    clusters: np.ndarray, parts: np.ndarray, alpha: float, rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Draw the documents' tables, and give each to a parent in proportion to ζ η π^c.

    ``weights`` is ζ η for each edge, and ``parts`` is each group's Σ ζ η π^c. Returns the tables
    by cluster and topic, and by edge.
    """
    starts, _, topics, cuts, groups = tokens
    blocks, seated = uint64(len(cuts) - 1), np.zeros(FIRST_SOURCE, np.int32)
    by_cluster, by_edge = np.zeros(clusters.shape, np.int32), np.zeros(len(parents))
    running = np.empty(groups.shape[1] + 1)
    for document in range(cuts[-1]):
        first, last = starts[document * blocks], starts[(document + _1) * blocks]
        for token in range(first, last):
            k, mass = topics[token], 0.0
            if k >= FIRST_SOURCE:
                continue
            for context in range(groups.shape[1]):
                running[context] = mass
                mass += parts[groups[document, context], k]
            if _opens(alpha * mass, seated[k], rng):
                target, chosen = rng.random() * mass, uint64(0)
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
            seated[min(topics[token], FIRST_SOURCE - 1)] = 0
    return by_cluster, by_edge


@kernel(nogil=True)
def choose_parents(
    tokens: Tokens, homes: np.ndarray, edge_starts: np.ndarray, parents: np.ndarray,
    clusters: np.ndarray, alpha: float, rng: np.random.Generator,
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
    for document in range(cuts[-1]):
        first, last = starts[document * blocks], starts[(document + _1) * blocks]
        begin, end = edge_starts[homes[document]], edge_starts[homes[document] + _1]
        n_tables, mass = 0, 0.0
        for edge in range(begin, end):
            weights[edge] = 1
        for token in range(first, last):
            k = topics[token]
            if _opens(alpha * clusters[chosen[document, 0], k], seated[k], rng):
                tables[n_tables] = k
                n_tables += 1
                scale, mass = (1 / mass if mass else 1.0), 0.0  # or the product would underflow
                for edge in range(begin, end):
                    weights[edge] *= clusters[parents[edge], k] * scale
                    mass += weights[edge]
            seated[k] += 1
        target, passed, edge = rng.random() * mass, 0.0, begin
        for other in range(begin, end - _1):
            passed += weights[other]
            edge += uint64(passed <= target)
        chosen[document, 0] = parents[edge]
        for table in range(n_tables):
            by_cluster[parents[edge], tables[table]] += 1
            seated[tables[table]] = 0
    return by_cluster
# fmt: on


@kernel(nogil=True)
def tables_of_tables(counts: np.ndarray, a: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each topic k, the tables that the clusters' ``counts`` open under the prior a_k."""
    result = np.zeros(len(a))
    for cluster in range(len(counts)):
        for k in range(len(a)):
            for earlier in range(counts[cluster, k]):
                result[k] += _opens(a[k], earlier, rng)
    return result


@kernel(nogil=True, error_model="numpy")
def word_tables(counts: np.ndarray, a: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each row t, the tables that its ``counts`` open under the prior a_t.

    The wait for the next table is drawn by thinning, so a count of n costs about log n draws.
    """
    result = np.zeros(len(a))
    for row in range(len(a)):
        for n in counts[row]:
            guest = 0.0  # the last that has been decided; the first always opens a table
            result[row] += n > 0
            while guest + 1 < n:
                bound = a[row] / (a[row] + guest + 1.0)
                if bound > 0.2 or n < 8:
                    guest += 1
                    result[row] += rng.random() < bound
                    continue
                guest += 1 + np.floor(np.log(1 - rng.random()) / np.log1p(-bound))
                result[row] += guest < n and rng.random() * bound * (a[row] + guest) < a[row]
    return result


@kernel(nogil=True, error_model="numpy")
def draw_clusters(
    counts: np.ndarray, a: np.ndarray, floor: float, rng: np.random.Generator
) -> np.ndarray:
    """π^c ~ Dir(counts + a) for each cluster, with ``floor`` added to every weight.

    Gamma(a) is Gamma(a + 1) U^(1/a). For a tiny a, U alone mostly shows that this is negligible,
    and only its logarithm is in the range of floats.
    """
    result, cut = np.zeros(counts.shape), np.exp(-NEGLIGIBLE * a)
    for cluster in range(len(counts)):
        size, mass, top = 0, 0.0, -np.inf
        for k in range(len(a)):
            size += counts[cluster, k]
        for k in range(len(a)):
            if counts[cluster, k]:
                result[cluster, k] = rng.standard_gamma(counts[cluster, k] + a[k])
                continue
            u = 1 - rng.random()
            if not size:
                result[cluster, k] = np.log(rng.standard_gamma(a[k] + 1)) + np.log(u) / a[k]
                top = max(top, result[cluster, k])
            elif u > cut[k]:
                result[cluster, k] = rng.standard_gamma(a[k] + 1) * np.exp(np.log(u) / a[k])
        for k in range(len(a)):
            if not size:
                result[cluster, k] = np.exp(result[cluster, k] - top)
            mass += result[cluster, k]
        for k in range(len(a)):
            result[cluster, k] = result[cluster, k] / mass + floor
    return result
