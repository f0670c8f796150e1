"""The HMDP's sampler against an enumerated posterior, and against its prior (Geweke's test).

The truth comes from the model as it is stated, with explicit weights. It has no tables.
"""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from chains import assert_mean
from scipy import sparse
from scipy.special import softmax

from hmdp_core.inference import constants
from hmdp_core.inference.graph import ContextGraph, Corpus
from hmdp_core.inference.sampler import Sampler
from hmdp_core.inference.seats import draw_tables
from hmdp_core.inference.state import Learning, Priors, first_eta
from hmdp_core.kernels.gibbs.tokens import FIRST_SOURCE

# A row of three groups with neighbours, and a category. The last document's level is unseen.
LINKS = [np.array([[1, 1, 0], [1, 1, 1], [0, 1, 1]], bool), np.eye(2, dtype=bool)]
GROUPS = np.array([[0, 0, 1, 2], [0, 1, 0, -1]])
GRAPH = ContextGraph([sparse.csr_array(links) for links in LINKS])
NODES, N_WORDS = GRAPH.nodes(list(GROUPS), 4), 3
# Shape and rate. No two priors are alike, so that one cannot stand in for another.
HYPERPRIORS = {"hmdp alpha": (3, 1), "alpha": (2, 1), "beta": (2, 4), "gamma": (3, 2)}
MOST_BETA = 0.7  # the topics' β is cut off here, which takes a quarter of its prior
MOST_ALPHA0 = 3.0  # and α₀ here, which takes a fifth
ZETA, DELTA, BASE, OWN_SHARE = np.array([1.5, 1.0, 0.5]), 0.6, 0.8, (1.0, 3.0)


@pytest.fixture(autouse=True)
def priors_that_a_few_tokens_can_move(monkeypatch):
    settings = {"HYPERPRIORS": HYPERPRIORS, "BASE_PRIOR": BASE, "OWN_SHARE_PRIOR": OWN_SHARE}
    for name, value in (settings | {"PRIOR_INTERVAL": 1, "HISTORY_INTERVAL": 10**9}).items():
        monkeypatch.setattr(constants, name, value)


def dirichlet(a, rng, size=None):
    """Along the last axis, by logarithms, since most shapes are tiny."""
    a = np.maximum(np.broadcast_to(a, size or a.shape), 1e-200)
    return softmax(np.log(rng.gamma(a + 1)) - rng.exponential(size=a.shape) / a, axis=-1)


def choose(chances, rng):
    return (chances.cumsum(axis=-1)[..., :-1] < rng.random((*chances.shape[:-1], 1))).sum(axis=-1)


def from_the_prior(n, n_topics, shares, own, rng):
    """n draws of all above the documents. Clusters of a context are followed by its root."""

    def concentration(kind, *shape):
        return rng.gamma(HYPERPRIORS[kind][0], 1 / HYPERPRIORS[kind][1], (n, *shape))

    x = SimpleNamespace(alpha=concentration("hmdp alpha"), alpha0=concentration("alpha", 6).ravel())
    x.alpha0 = x.alpha0[x.alpha0 < MOST_ALPHA0][: 2 * n].reshape(n, 2)
    x.gamma, betas = concentration("gamma"), concentration("beta", 3).ravel()
    x.beta = betas[betas < MOST_BETA][:n]
    x.own_beta, x.base = N_WORDS * concentration("beta", 2), dirichlet(BASE, rng, (n, N_WORDS))
    x.zeta, x.pi0 = dirichlet(ZETA, rng, (n, 3)), dirichlet(1, rng, (n, n_topics))
    if shares == "sticks":
        v = rng.beta(1, x.gamma[:, None], (n, n_topics))
        v[:, -1], x.pi0[:, 0] = 1, 1
        x.pi0[:, 1:] = np.cumprod(1 - v[:, :-1], axis=1)
        x.pi0 *= v
    x.eta = dirichlet(DELTA * LINKS[0], rng, (n, 3, 3))
    x.row, x.levels = (
        dirichlet(x.alpha0[:, f, None, None] * x.pi0[:, None], rng, (n, size, n_topics))
        for f, size in enumerate([3, 2])
    )
    x.claims = rng.beta(*OWN_SHARE, (n, 2, 3)) * own  # λ by context and group
    return x


def document_priors(x):
    """α₁π^s, as draws by documents by topics."""
    pi0 = x.pi0[:, None]
    parts = (x.eta @ x.row)[:, GROUPS[0]], np.hstack([x.levels, pi0])[:, GROUPS[1]], pi0
    return sum((x.alpha * x.zeta[:, f])[:, None, None] * part for f, part in enumerate(parts))


def owners(z, documents):
    """Whose words each token has. z is a topic, or -1 - f where context f has claimed it."""
    first, second = GROUPS[:, documents] % 3
    return np.select([z == -1, z == -2], [first, 3 + second], 6 + z)


def word_priors(x):
    """β_f b for the six clusters, and then β b for each topic."""
    by_topic = N_WORDS * x.beta[:, None].repeat(x.pi0.shape[1], axis=1)
    return np.hstack([x.own_beta.repeat(3, axis=1), by_topic])[..., None] * x.base[:, None]


def draw_topics(x, documents, rng):
    z = choose(dirichlet(document_priors(x), rng)[:, documents], rng)
    for f in (1, 0):  # the first context has the first say
        z[rng.random(z.shape) < x.claims[:, f, GROUPS[f, documents]]] = -1 - f
    return z


def draw_words(x, z, documents, rng):
    phi = dirichlet(word_priors(x), rng)
    return choose(phi[np.arange(len(z))[:, None], owners(z, documents)], rng)


def started(counts, n_topics, shares, own, rng, monkeypatch):
    monkeypatch.setattr(constants, "MOST_SMOOTHING", MOST_BETA * N_WORDS * n_topics / counts.sum())
    monkeypatch.setattr(constants, "MOST_ALPHA0", MOST_ALPHA0 / n_topics)
    priors = Priors(
        np.full(n_topics, 1 / n_topics), 1.0, 1.0, 1.0, np.ones(N_WORDS), np.full(3, 1 / 3), ZETA,
        np.ones(3), np.full(3, DELTA), first_eta(GRAPH, 1),
    )  # fmt: skip
    learning = Learning(shares, alpha0=True, zeta=True, base=True)
    corpus = Corpus(sparse.csr_array(counts), NODES)
    sampler = Sampler(corpus, GRAPH, priors, learning, rng, own_contexts=[0, 1] * own)
    sampler.start(np.zeros(counts.sum(), np.uint16))
    return sampler


def state_of(sampler):
    """As one draw of ``from_the_prior``, with its z."""
    priors, own, clusters = sampler.priors, sampler.chain.own, sampler.clusters.topics
    eta, z = np.zeros((3, 3)), sampler.chain.tokens.topics.astype(int)
    eta[LINKS[0]] = priors.eta[: LINKS[0].sum()]
    x = {name: getattr(priors, name) for name in ("alpha", "beta", "gamma", "zeta", "pi0")} | {
        "alpha0": priors.alpha0[:2], "base": priors.base / N_WORDS, "eta": eta,
        "row": clusters[:3], "levels": clusters[4:6], "claims": own.shares[[[0, 1, 2], [4, 5, 6]]],
        "own_beta": own.concentrations if sampler.own_contexts else np.ones(2),
        "z": np.where(z >= FIRST_SOURCE, FIRST_SOURCE - 1 - z, z),
    }  # fmt: skip
    return SimpleNamespace(**{name: np.array([value]) for name, value in x.items()})


def joined(draws):
    return SimpleNamespace(
        **{name: np.concatenate([vars(x)[name] for x in draws]) for name in vars(draws[0])}
    )


def unknowns(x, own):
    """All between 0 and 1, and the same however the topics are numbered."""
    concentrations = np.column_stack([x.alpha, x.alpha0, x.beta, x.own_beta[:, : 2 * own]])
    alike = [(weights * x.pi0).sum(axis=1) for weights in (x.row[:, 0], x.levels[:, 0], x.pi0)]
    claims = x.claims[:, :, : 2 * own].reshape(len(x.pi0), -1)
    shares = [x.zeta, x.eta[:, :2, 0], x.base[:, :2], claims]
    return np.column_stack([concentrations / (1 + concentrations), *shares, *alike])


def log_joint(x, z, words, documents):
    """Of each draw (a row) with each z (a column), token by token, with θ and φ integrated out."""
    priors, smoothing, owner = document_priors(x), word_priors(x), owners(z, documents)
    result = np.zeros((len(priors), len(z)))
    for i, (m, word) in enumerate(zip(documents, words, strict=True)):
        earlier, same = (documents[:i] == m) & (z[:, :i] >= 0), owner[:, :i] == owner[:, i, None]
        topic = priors[:, m, z[:, i]] + (earlier & same).sum(axis=1)
        topic /= x.alpha[:, None] + earlier.sum(axis=1)
        first, second = x.claims[:, [0, 1], GROUPS[:, m], None].transpose(1, 0, 2)
        chance = np.where(z[:, i] == -2, second, (1 - second) * topic)
        chance = np.where(z[:, i] == -1, first, (1 - first) * chance)
        chance *= smoothing[:, owner[:, i], word] + (same & (words[:i] == word)).sum(axis=1)
        chance /= smoothing.sum(axis=2)[:, owner[:, i]] + same.sum(axis=1)
        result += np.log(chance + 1e-300)
    return result


@pytest.mark.parametrize("own", [False, True], ids=["plain", "own words"])
def test_the_hmdp_matches_the_enumerated_posterior(own, monkeypatch):
    """Every z is enumerated, and the weights are integrated over draws from their prior."""
    documents = np.array([0, 0, 1, 2, 3] if own else [0, 0, 0, 1, 1, 2, 2, 3])
    words = np.array([0, 0, 0, 1, 1] if own else [0, 0, 1, 0, 0, 1, 2, 2])
    states = np.array(list(product(range(-2 * own, 2), repeat=len(words))))
    states = states[states[np.arange(len(states)), (states >= 0).argmax(axis=1)] < 1]
    twins = 1 + (states >= 0).any(axis=1)  # the two topics may swap
    rng, (first, second) = np.random.default_rng(0), np.triu_indices(len(words), 1)

    def assignments(z):
        together = (z[:, first] == z[:, second]) & (z[:, first] >= 0)
        return np.hstack([together, *[z == -1, z == -2] * own])

    sums, masses = [], []
    for _ in range(40):
        x = from_the_prior(500 if own else 2000, 2, "flat", own, rng)
        p = np.exp(log_joint(x, states, words, documents)) * twins
        fits = [(p * x.pi0[:, z] * (z >= 0)).sum() for z in states.T]  # π₀ of each token's topic
        sums.append([*p.sum(0) @ assignments(states), *p.sum(1) @ unknowns(x, own), *fits])
        masses.append(p.sum())
    exact = np.sum(sums, axis=0) / sum(masses)
    error = (sums - np.outer(masses, exact)).std(axis=0) / np.mean(masses) / np.sqrt(40)

    counts = sparse.coo_array((np.ones(len(words), int), (documents, words)), (4, N_WORDS))
    sampler, draws = started(counts.toarray(), 2, "flat", own, rng, monkeypatch), []
    for _ in range(6_000):
        sampler.step()
        draws.append(state_of(sampler))
    x = joined(draws)
    fits = np.take_along_axis(x.pi0, x.z, axis=1) * (x.z >= 0)
    assert_mean(np.hstack([assignments(x.z), unknowns(x, own), fits]), exact, error)


DOCUMENTS = np.repeat(np.arange(4), [4, 3, 3, 2])


def summary(x, own):
    """The unknowns and their squares; and how well each explains the tokens that depend on it."""
    z, words, draw = x.z, x.words, np.arange(len(x.z))[:, None]
    first, second = np.triu_indices(len(DOCUMENTS), 1)
    same = (z[:, first] == z[:, second]) & (z[:, first] >= 0)
    same_word, owner = words[:, first] == words[:, second], owners(z, DOCUMENTS)

    def together(m, n):
        return same[:, (DOCUMENTS[first] == m) & (DOCUMENTS[second] == n)].mean(axis=1)

    def fit(weights, m):
        return ((weights[draw, z] * (z >= 0))[:, m == DOCUMENTS]).mean(axis=1)

    def repeats(kind):
        pairs = (owner[:, first] == owner[:, second]) & kind[:, first]
        return (pairs * (same_word - 0.5)).sum(axis=1) / np.maximum(pairs.sum(axis=1), 1)

    row, level, pi0 = fit(x.row[:, 0], 0), fit(x.levels[:, 0], 0), fit(x.pi0, 0)
    pairs = [
        (np.log(x.alpha), together(0, 0)),
        (np.log(x.alpha0[:, 0]), together(0, 1)),
        (np.log(x.alpha0[:, 1]), together(0, 2)),
        (np.log(x.gamma), together(1, 3)),
        (np.log(x.beta), repeats(z >= 0)),
        (x.zeta[:, 0], row - level),
        (x.zeta[:, 2], pi0 - level),
        (x.eta[:, 0, 0], row - fit(x.row[:, 1], 0)),
        (x.base[:, 0], (words == 0).mean(axis=1)),
    ]
    for f in range(2 * own):
        pairs += [(np.log(x.own_beta[:, f]), repeats(z == -1 - f))]
        pairs += [(x.claims[:, f, 0], (z == -1 - f)[:, :4].mean(axis=1))]
    n_topics = (np.diff(np.sort(np.maximum(z, -1)), prepend=-1) > 0).sum(axis=1)
    further = [n_topics, row, level, pi0, fit(x.pi0, 3), (same & same_word).mean(axis=1)]
    return unknowns(x, own), np.transpose(pairs, (2, 0, 1)), np.column_stack(further)


@pytest.mark.parametrize("own", [False, True], ids=["plain", "own words"])
def test_redrawing_the_words_between_sweeps_gives_back_the_prior(own, monkeypatch):
    rng = np.random.default_rng(1)
    x = from_the_prior(20_000, 32, "sticks", own, rng)
    x.z = draw_topics(x, DOCUMENTS, rng)
    x.words = draw_words(x, x.z, DOCUMENTS, rng)
    forward = summary(x, own)

    starts, ones = np.searchsorted(DOCUMENTS, range(5)), np.ones(len(DOCUMENTS), int)
    sampler = started(np.diff(starts)[:, None] * [1, 0, 0], 32, "sticks", own, rng, monkeypatch)
    x, draws = state_of(sampler), []
    for _ in range(4_000):
        words = draw_words(x, x.z, DOCUMENTS, rng)[0]
        order = np.lexsort((words, DOCUMENTS))
        counts = sparse.csr_array((ones.copy(), words[order], starts.copy()), (4, N_WORDS))
        counts.sum_duplicates()
        sampler.corpus = Corpus(counts, NODES)
        sampler.assign(sampler.chain.tokens.topics[order])
        parts = sampler.parts(sampler.clusters.topics)
        for _ in range(3):  # one wrong sweep would hardly leave the state that drew the words
            sampler.chain.sweep(parts, sampler.priors, rng)
        sampler.step()
        x = state_of(sampler)
        draws.append(SimpleNamespace(**vars(x), words=words[None, order]))
        # Sorted words would tell a token's place in its document, which the prior does not.
        shuffled = np.lexsort((rng.random(len(words)), DOCUMENTS))
        draws[-1].z, draws[-1].words = x.z[:, shuffled], draws[-1].words[:, shuffled]

    def moments(values, pairs, further):
        spread = (values - forward[0].mean(axis=0)) ** 2
        centred = pairs - forward[1].mean(axis=0)
        return np.hstack([values, spread, *centred.transpose(2, 0, 1), centred.prod(2), further])

    expected, found = moments(*forward), moments(*summary(joined(draws), own))
    scale = 2 * expected.std(axis=0)  # as that of a coin
    assert_mean(found / scale, expected.mean(axis=0) / scale, 0.5 / np.sqrt(len(expected)))


@pytest.mark.parametrize("a", [0.01, 0.7, 30])
@pytest.mark.parametrize("n", [0, 1, 7, 15, 16, 40, 3000])
def test_a_word_opens_as_many_tables_as_in_the_restaurant(a, n):
    """The tiny corpora above never reach the counts at which the kernel skips guests."""
    counts, chances = np.tile(np.float32([n, 0, n]), (20_000, 1)), a / (a + np.arange(n))
    tables = draw_tables(counts.ravel(), np.full(counts.size, a), np.random.default_rng(0))
    tables = tables.reshape(counts.shape).sum(axis=1)
    variance = 2 * (chances * (1 - chances)).sum()
    assert abs(tables.mean() - 2 * chances.sum()) <= 4 * np.sqrt(variance / len(counts))
    assert tables.var() == pytest.approx(variance, rel=0.12)
