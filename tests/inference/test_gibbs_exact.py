"""The Gibbs samplers against enumerated posteriors, and against their priors (Geweke's test)."""

from itertools import product

import numpy as np
import pytest
from chains import assert_mean, sweep, urn
from scipy import sparse
from scipy.special import gammaln

from hmdp_core.inference import constants
from hmdp_core.inference.chain import DenseChain, SparseChain
from hmdp_core.inference.conditionals import redraw_clusters, redraw_word_prior
from hmdp_core.inference.graph import ContextGraph
from hmdp_core.inference.state import Learning, Priors

each_chain = pytest.mark.parametrize("kind", [DenseChain, SparseChain])

COUNTS = sparse.csr_array([[2, 1, 0], [1, 0, 1], [0, 0, 1]])
DOCUMENTS, WORDS = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 0, 2, 2])
PAIRS = np.triu_indices(len(WORDS), 1)
NO_CONTEXTS = ContextGraph([])


def together(z):
    """Which pairs of tokens share a topic."""
    return z[..., PAIRS[0]] == z[..., PAIRS[1]]


def table(rows, z):
    result = np.zeros((3, z.max() + 1), int)
    np.add.at(result, (rows, z), 1)
    return result


def log_words(z, beta):
    n = table(WORDS, z)
    normaliser = gammaln(3 * beta + n.sum(axis=0)) - gammaln(3 * beta)
    return (gammaln(beta + n) - gammaln(beta)).sum() - normaliser.sum()


def started(kind, n_topics):
    chain = kind(COUNTS, n_topics)
    chain.assign(0)
    return chain


def redraw_priors(priors, learning, chain, rng):
    redraw_clusters(NO_CONTEXTS, priors, priors.pi0[None], learning, chain, rng)
    redraw_word_prior(priors, learning, chain, rng)


@each_chain
def test_lda_matches_the_enumerated_posterior(kind):
    alpha, beta, rng = np.array([0.9, 0.4, 0.2]), 0.3, np.random.default_rng(0)
    states = np.array(list(product(range(3), repeat=6)))
    log_p = []
    for z in states:
        n = table(DOCUMENTS, z)
        used = alpha[: n.shape[1]]
        log_p.append(log_words(z, beta) + (gammaln(used + n) - gammaln(used)).sum())

    def statistics(z):
        return np.hstack([z == 0, z == 1, together(z)])

    # The three topics lie in different lanes and partial sums, among topics of no weight.
    places, spread_out = np.array([0, 31, 42]), np.full(43, 1e-12)
    spread_out[places] = alpha
    chain, draws = started(kind, 43), []
    for _ in range(40_000):
        sweep(chain, spread_out, beta, rng)
        draws.append(chain.tokens.topics.copy())
    assert np.isin(draws, places).all()
    exact = np.average(statistics(states), axis=0, weights=np.exp(log_p))
    assert_mean(statistics(np.searchsorted(places, draws)), exact)


def franchise_probability(z, alpha, gamma):
    """Of a partition of the tokens into topics, up to a constant: a sum over the table counts."""
    stirling = {1: [1], 2: [1, 1], 3: [2, 3, 1]}
    n = table(DOCUMENTS, z)
    cells, topics, result = n[n > 0], np.nonzero(n)[1], 0.0
    for tables in product(*(range(1, count + 1) for count in cells)):
        ways = np.prod([stirling[count][m - 1] for count, m in zip(cells, tables, strict=True)])
        top = gammaln(np.bincount(topics, tables)).sum() - gammaln(gamma + sum(tables))
        result += ways * alpha ** sum(tables) * gamma ** n.shape[1] * np.exp(top)
    return result


@each_chain
def test_the_hdp_matches_the_enumerated_posterior(kind):
    priors, rng = Priors(np.full(50, 0.02), 1.5, 0.3, 2.0), np.random.default_rng(1)
    # One labelling of each partition: topics are numbered as they first appear.
    states = np.array(list(product(*(range(token + 1) for token in range(6)))))
    states = states[(np.diff(np.maximum.accumulate(states, axis=1)) <= 1).all(axis=1)]
    assert len(states) == 203
    weights = [franchise_probability(z, 1.5, 2.0) * np.exp(log_words(z, 0.3)) for z in states]

    def statistics(z):
        n_topics = np.array([len(set(row)) for row in z])
        return np.column_stack([n_topics[:, None] == [1, 2, 3, 4], together(z)])

    chain, draws = started(kind, 50), []
    for _ in range(16_000):
        chain.sweep(priors.pi0[None], priors, rng)
        redraw_priors(priors, Learning("sticks", False, False, False), chain, rng)
        draws.append(chain.tokens.topics.copy())
    exact = np.average(statistics(states), axis=0, weights=weights)
    assert_mean(statistics(np.array(draws)), exact)


def draw_words(z, beta, rng):
    return urn(z.tolist(), 3 * beta, lambda: int(3 * rng.random()), rng)


def from_the_prior(shares, rng):
    alpha, beta, gamma = rng.exponential([2, 0.3, 2])
    dishes = []

    def dish():
        mass = gamma if shares == "sticks" else 3
        pick = int(rng.random() * (len(dishes) + mass))
        new = len(dishes) if shares == "sticks" else int(3 * rng.random())
        dishes.append(dishes[pick] if pick < len(dishes) else new)
        return dishes[-1]

    z = urn(DOCUMENTS.tolist(), alpha, dish, rng)
    return summary(z, draw_words(z, beta, rng), Priors(None, alpha, beta, gamma), shares)


def summary(z, words, priors, shares):
    same, concentrations = together(z), [priors.alpha, priors.beta, priors.gamma]
    squeezed = [x / (1 + x) for x in concentrations[: 3 if shares == "sticks" else 2]]
    pairs = [
        (same & kind).mean() for kind in (together(words), ~together(words), ~together(DOCUMENTS))
    ]
    return [len(set(z.tolist())), same[0], *pairs, *squeezed]


@each_chain
@pytest.mark.parametrize("shares", ["flat", "sticks"], ids=["LDA", "HDP"])
def test_redrawing_the_words_between_sweeps_gives_back_the_prior(kind, shares, monkeypatch):
    for name, mean in {"alpha": 2.0, "beta": 0.3, "gamma": 2.0}.items():
        monkeypatch.setitem(constants.HYPERPRIORS, name, (1, 1 / mean))
    rng, n_topics = np.random.default_rng(2), 64 if shares == "sticks" else 3
    forward = np.array([from_the_prior(shares, rng) for _ in range(20_000)], float)
    chain, draws = started(kind, n_topics), []
    priors = Priors(np.full(n_topics, 1 / n_topics), 1.0, 1.0, 1.0)
    chain.frequencies[:] = len(WORDS)  # room for any words
    for _ in range(8_000):
        chain.tokens.words[:] = draw_words(chain.tokens.topics, priors.beta, rng)
        chain.assign(chain.tokens.topics)
        for _ in range(10):  # one wrong sweep would hardly leave the state that drew the words
            chain.sweep(priors.pi0[None], priors, rng)
        redraw_priors(priors, Learning(shares), chain, rng)
        draws.append(summary(chain.tokens.topics, chain.tokens.words, priors, shares))
    assert_mean(draws, forward.mean(axis=0), forward.std(axis=0) / np.sqrt(len(forward)))
