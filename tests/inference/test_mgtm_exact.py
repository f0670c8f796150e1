"""MGTM's sampler against forward simulation of its prior (Geweke's test)."""

import numpy as np
import pytest
from chains import assert_mean, urn
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import gammaln

from hmdp_core.inference import constants
from hmdp_core.inference.chain import DenseChain, SparseChain
from hmdp_core.inference.conditionals import draw_dirichlets, redraw_clusters
from hmdp_core.inference.graph import ContextGraph
from hmdp_core.inference.state import Learning, Priors, better_delta, first_eta

# Three regions in a row, with one document of three words in each.
ROW = np.array([[1, 1, 0], [1, 1, 1], [0, 1, 1]], bool)
DOCUMENTS, N_WORDS, BETA = np.repeat([0, 1, 2], 3), 3, 0.3
FIRST, SECOND = np.triu_indices(9, 1)
DISTANCE = DOCUMENTS[SECOND] - DOCUMENTS[FIRST]


def draw_words(z, rng):
    return urn(z.tolist(), N_WORDS * BETA, lambda: int(N_WORDS * rng.random()), rng)


def summary(z, words, concentrations):
    same = z[FIRST] == z[SECOND]
    by_distance = [same[distance == DISTANCE].mean() for distance in range(3)]
    by_word = [(same & ((words[FIRST] == words[SECOND]) == kind)).mean() for kind in (True, False)]
    return [len(set(z.tolist())), *by_distance, *by_word, *(x / (1 + x) for x in concentrations)]


def from_the_prior(links, choosing, rng):
    """The franchise with three levels. With δ = 1, the choice of parents is an urn too."""
    gamma, alpha0, alpha = rng.gamma(2, size=3)
    dishes, by_region, z = [], [[], [], []], []

    def seat(guests, mass, fresh):
        pick = int(rng.random() * (len(guests) + mass))
        guests.append(guests[pick] if pick < len(guests) else fresh())
        return guests[-1]

    def from_region(region):
        return seat(by_region[region], alpha0, lambda: seat(dishes, gamma, lambda: len(dishes)))

    def document(parents):
        guests, asked = [], []

        def any_parent():
            return parents[int(rng.random() * len(parents))]

        def new_table():
            return from_region(seat(asked, len(parents), any_parent))

        if choosing:
            parents = [any_parent()]
        return [seat(guests, alpha, new_table) for _ in range(3)]

    z = np.concatenate([document(np.flatnonzero(row)) for row in links])
    return summary(z, draw_words(z, rng), [gamma, alpha0, alpha])


@pytest.mark.parametrize(
    ("links", "choosing", "kind"),
    [
        (ROW, False, SparseChain),
        (ROW, True, SparseChain),
        (np.eye(3, dtype=bool), False, DenseChain),
    ],
    ids=["mgtm", "neighbour-aware", "basic"],
)
def test_redrawing_the_words_between_sweeps_gives_back_the_prior(
    links, choosing, kind, monkeypatch
):
    for name in ("alpha", "gamma"):
        monkeypatch.setitem(constants.HYPERPRIORS, name, (2, 1))
    rng, graph = np.random.default_rng(0), ContextGraph([sparse.csr_array(links)])
    forward = np.array([from_the_prior(links, choosing, rng) for _ in range(15_000)])
    chain = kind(sparse.csr_array(np.ones((3, 3), int)), 64, groups=np.arange(3)[:, None])
    chain.frequencies[:] = 9  # room for any words
    priors = Priors(np.full(64, 1 / 64), 1.0, BETA, 1.0, eta=first_eta(graph, 1))
    priors.zeta, priors.alpha0, priors.delta = np.array([1.0, 0.0]), np.ones(2), np.ones(2)
    learning, draws = Learning(beta=False, alpha0=True, one_parent=choosing), []
    clusters = np.tile(priors.pi0, (graph.n_nodes, 1))
    for _ in range(10_000):
        chain.tokens.words[:] = draw_words(chain.tokens.topics, rng)
        chain.assign(chain.tokens.topics)
        parts = clusters if choosing else priors.mixing(graph) @ clusters
        for _ in range(5):
            chain.sweep(parts, priors, rng)
        clusters = redraw_clusters(graph, priors, clusters, learning, chain, rng).topics
        concentrations = [priors.gamma, priors.alpha0[0], priors.alpha]
        draws.append(summary(chain.tokens.topics, chain.tokens.words, concentrations))
    if links is ROW and not choosing:  # the prior mean of the number of topics
        assert np.mean(draws, axis=0)[0] == pytest.approx(2.46, abs=0.07)
    assert_mean(draws, forward.mean(axis=0), forward.std(axis=0) / np.sqrt(len(forward)))


@pytest.mark.parametrize("counts", [[0, 0, 0], [0, 1, 0], [4, 0, 2]])
@pytest.mark.parametrize("scale", [1e-6, 0.1, 5])
def test_cluster_weights_have_the_dirichlets_moments_even_for_tiny_shapes(counts, scale):
    a, rng = scale * np.array([0.6, 0.3, 0.1]), np.random.default_rng(0)
    draws = draw_dirichlets(np.tile(counts + a, (40_000, 1)), rng)
    shape = counts + a
    second = shape * (shape + 1) / (shape.sum() * (shape.sum() + 1))
    assert np.allclose(draws.mean(axis=0), shape / shape.sum(), atol=0.01)
    assert np.allclose((draws**2).mean(axis=0), second, atol=0.01)


def test_the_generalised_estimator_reaches_the_most_likely_delta():
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 8, 60)
    rows = [rng.multinomial(30, rng.dirichlet(np.full(size, 1.7))) for size in sizes]
    tables, blocks = np.concatenate(rows), np.repeat(np.arange(60), sizes)

    def loss(delta):
        normalisers = gammaln(sizes * delta + 30) - gammaln(sizes * delta)
        return normalisers.sum() - (gammaln(tables + delta) - gammaln(delta)).sum()

    delta = np.array([10.0])
    for _ in range(300):
        delta = better_delta(delta, tables, blocks, np.zeros(len(blocks), int))
    assert delta[0] == pytest.approx(minimize_scalar(loss, bounds=(0.1, 20)).x, rel=1e-3)
