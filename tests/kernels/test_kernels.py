from itertools import product

import numpy as np
import pytest
from chains import assert_mean
from numba import njit
from scipy import sparse, special, stats

from hmdp_core.inference.fitting import hmdp_model
from hmdp_core.inference.graph import ContextGraph, Corpus, sum_over_nodes
from hmdp_core.inference.state import State, Statistics
from hmdp_core.inference.variational import Block
from hmdp_core.kernels import cvb0, lanes, tables
from hmdp_core.kernels.gibbs.documents import draw_shares
from hmdp_core.kernels.layout import as_entries, plan_rounds
from hmdp_core.kernels.threads import ONE_THREAD, PIECES
from hmdp_core.kernels.totals import add_word_counts


def test_lanes_compute_what_numpy_does():
    @njit
    def compute(x, out):
        a, b = lanes.load(x, 0, 8), lanes.load(x, 1, 0)
        return lanes.total(
            lanes.store(out, 0, 0, lanes.larger(a * b, a - b) / (b + lanes.spread(1)))
        )

    x = np.random.default_rng(0).random((2, 16), np.float32)
    a, b = x[0, 8:], x[1, :8]
    expected = np.maximum(a * b, a - b) / (b + 1)
    floats, units = np.empty((1, 8), np.float32), np.empty((1, 8), np.uint16)
    assert compute(x, floats) == pytest.approx(expected.sum())
    assert compute(x, units) == units.sum() / lanes.UNITS
    np.testing.assert_array_equal(floats[0], expected)
    np.testing.assert_array_equal(units[0], np.rint(expected * lanes.UNITS))


def expected_tables(a, n, p):
    arrays = (np.array([[value]], np.float32) for value in (a, n, n, 1 - p))
    return tables.tables_by_topic(*arrays)[0, 0]


@pytest.mark.parametrize("a", [1e-6, 0.01, 1.0, 40.0, 1e5])
def test_expected_tables_are_the_restaurants(a):
    for n in (1, 2, 17, 5000):
        assert expected_tables(a, n, 1) == pytest.approx((a / (a + np.arange(n))).sum(), rel=1e-5)
    assert expected_tables(a, 0.3, 0.3) == pytest.approx(0.3, rel=1e-5)
    counts = np.arange(11)
    exact = stats.binom.pmf(counts, 10, 0.2) @ (
        a * (special.digamma(a + counts) - special.digamma(a))
    )
    # T puts the mean of a positive count into a concave function, so it errs upwards.
    assert 1 - 1e-5 < expected_tables(a, 2, 1 - 0.8**10) / exact < 1.1


def random_counts(rng):
    shape = rng.integers(1, 300, 2)
    return sparse.csr_array(
        rng.poisson(3, shape) * (rng.random(shape) < 0.1) + np.eye(*shape, dtype=int)
    )


@pytest.mark.parametrize("seed", range(10))
def test_no_two_pieces_of_a_round_share_a_word(seed):
    counts = random_counts(np.random.default_rng(seed))
    entries = as_entries(counts)
    rounds = plan_rounds(entries, counts.shape[1], 8)
    assert (rounds.documents[0], rounds.documents[-1]) == (0, counts.shape[0])
    pieces = np.split(rounds.by_word, rounds.cuts[1:-1])
    for base in range(0, len(pieces), PIECES):
        own = pieces[base : base + PIECES]
        words = np.concatenate([np.unique(entries.words[piece]) for piece in own])
        assert len(words) == len(set(words))
        span = entries.starts[rounds.documents[[base, base + PIECES]]]
        assert sorted(np.concatenate(own)) == list(range(*span))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("thesis", [False, True])
def test_after_sweeps_every_count_is_the_sum_that_defines_it(seed, thesis):
    rng = np.random.default_rng(seed)
    counts, n_topics = random_counts(rng), int(rng.integers(1, 30))
    graph = ContextGraph([sparse.csr_array(np.eye(5, dtype=bool) | (rng.random((5, 5)) < 0.3))])
    nodes = graph.nodes([rng.integers(-1, 5, counts.shape[0])], counts.shape[0])
    priors = hmdp_model(graph, n_topics, np.zeros(1), thesis)[0]
    state = State(graph, priors, Statistics.zeros(counts.shape[1], n_topics, graph))
    block = Block(Corpus(counts, nodes), state, thesis, ONE_THREAD)
    block.start_from(rng.standard_exponential((counts.shape[1], n_topics)))
    priors.pi0 = rng.dirichlet(np.full(n_topics, 3))
    priors.alpha0[:] = 1e9  # so that all sweeps have one prior
    for _ in range(3):
        block.e_step((3.0, 2.0, 1.5, 1.0))

    q = block.q / lanes.UNITS
    np.testing.assert_allclose(q[:, :n_topics].sum(axis=1), 1, atol=1e-3)
    assert not q[:, n_topics:].any()
    cells = counts.tocoo()
    in_words, absent = (
        np.zeros(state.statistics.words.shape),
        np.ones((counts.shape[0], q.shape[1])),
    )
    np.add.at(in_words, cells.col, q * cells.data[:, None])
    np.multiply.at(absent, cells.row, (1 - q) ** cells.data[:, None])
    np.testing.assert_allclose(state.statistics.words, in_words, atol=1e-3)
    added = np.zeros_like(state.statistics.words)
    add_word_counts(block.entries, block.q, added)
    np.testing.assert_allclose(added, in_words, atol=1e-3)
    expected = 1 - absent
    if not thesis:
        in_documents = np.zeros_like(absent)
        np.add.at(in_documents, cells.row, q * cells.data[:, None])
        a = priors.alpha * lanes.pad(sum_over_nodes(state.parts(), nodes)) + 1e-12
        if_any = np.maximum(in_documents / np.maximum(expected, 1e-9), 1)
        expected *= a * (special.digamma(a + if_any) - special.digamma(a))
    # The kernel approximates the digammas.
    tolerance = 1e-4 if thesis else 0.03
    np.testing.assert_allclose(
        state.statistics.tables.sum(axis=0), expected.sum(axis=0), tolerance, 1e-4
    )


def test_each_token_draws_its_topic_from_its_q():
    chances = np.array([[0.5, 0, 0.3, 0.2], [0, 0.1, 0.9, 0]])
    q, counts = np.rint(lanes.pad(chances) * lanes.UNITS).astype(np.uint16), np.float32([900, 100])
    uniforms = np.concatenate([(np.arange(n) + 0.5) / n for n in (900, 100)])
    first, second = np.split(cvb0.draw_topics(counts, q, uniforms), [900])
    assert np.bincount(first).tolist() == [450, 0, 270, 180]
    assert np.bincount(second).tolist() == [0, 10, 90]


def test_a_new_documents_shares_are_drawn_from_the_enumerated_posterior():
    words, prior, extra = [0, 0, 1, 2], np.array([0.9, 0.3, 0.1]), np.array([0.05, 0, 0.2])
    phi = np.array([[0.7, 0.1, 0.2], [0.2, 0.3, 0.7], [0.1, 0.6, 0.1]])  # words by topics
    z = np.array(list(product(range(3), repeat=4)))
    shapes = prior + np.eye(3)[z].sum(axis=1)
    weights = special.gamma(shapes).prod(axis=1) * (phi + extra[:, None])[words, z].prod(axis=1)
    entries, draws = as_entries(sparse.csr_array([[2, 1, 1]])), np.empty((40_000, 1, 3))
    draw_shares(entries, phi, extra, prior[None], prior[None], 2, np.random.default_rng(0), draws)
    for power in (1, 2):
        moments = special.poch(shapes, power) / special.poch(prior.sum() + 4, power)
        assert_mean(draws[:, 0] ** power, np.average(moments, axis=0, weights=weights))
