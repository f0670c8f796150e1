"""The chain's bookkeeping, on random corpora, against sums over the tokens."""

import numpy as np
import pytest
from chains import assert_mean, sweep
from planted import draw_counts
from scipy import sparse
from scipy.special import digamma, gammaln

from hmdp_core.inference.chain import DenseChain, SparseChain
from hmdp_core.inference.seats import Seats, draw_rate
from hmdp_core.inference.state import Priors
from hmdp_core.kernels.threads import ONE_THREAD, thread_pool

each_chain = pytest.mark.parametrize("kind", [DenseChain, SparseChain])


@each_chain
@pytest.mark.parametrize("seed", range(12))
def test_after_sweeps_every_count_is_the_sum_that_defines_it(kind, seed):
    rng = np.random.default_rng(seed)
    shape, n_topics = rng.integers(1, 40, 2), int(rng.integers(1, 80))
    dense = rng.poisson(rng.gamma(0.3, 4, shape))
    dense[0, 0] += 1
    chain = kind(sparse.csr_array(dense), n_topics, blocks=int(rng.integers(1, 6)))
    chain.assign(rng.integers(n_topics, size=dense.sum()))
    alpha, before = 10 ** rng.uniform(-9, 2, n_topics), chain.tokens.topics.copy()
    for _ in range(5):
        sweep(chain, alpha, 10 ** rng.uniform(-6, 2), rng)
    topics = chain.tokens.topics
    assert n_topics == 1 or (topics != before).any()

    in_word, in_document = np.zeros((shape[1], n_topics)), np.zeros((shape[0], n_topics))
    np.add.at(in_word, (chain.tokens.words, topics), 1)
    np.add.at(in_document, (chain.documents(), topics), 1)
    found = chain.blank_word_counts()
    chain.add_word_counts(found)
    assert np.array_equal(found[:, :n_topics], in_word) and not found[:, n_topics:].any()
    assert np.array_equal(chain.totals, in_word.sum(axis=0))
    assert np.array_equal(in_document.sum(axis=1), dense.sum(axis=1))
    assert chain.word_seats().log_rising(0.3) == pytest.approx(
        (gammaln(0.3 + in_word) - gammaln(0.3)).sum()
    )
    of_topic, seats = chain.document_seats()
    assert seats.log_rising(alpha[of_topic]) == pytest.approx(
        (gammaln(alpha + in_document) - gammaln(alpha)).sum()
    )


@each_chain
@pytest.mark.parametrize("seed", range(2))
def test_draws_among_many_topics_and_contexts_follow_the_enumerated_posterior(kind, seed):
    """Three tokens in two documents. The topics span several vectors and runs, the last partly."""
    rng, n_topics, groups = np.random.default_rng(seed), 43, np.array([[0, 2], [1, 2]])
    parts = rng.dirichlet(np.full(n_topics, 0.5), 3) / 2
    priors = Priors(parts[2], 4.0, 0.4, np.nan, base=np.array([0.3, 1.7]))
    a, b = priors.alpha * parts[groups].sum(axis=1), priors.smoothing(2)
    x, y, z = states = np.indices([n_topics] * 3).reshape(3, -1)  # the words are 0, 1 and 0
    chances = a[0, x] * (a[0, y] + (x == y)) * a[1, z] * (b[0] + (x == z))
    chances /= (b.sum() + (x == y)) * (b.sum() + (x == z) + (y == z))

    def features(z):
        classes = [z % 8 == n for n in range(8)] + [z // 8 == n for n in range(6)]
        return np.vstack([*classes, z == np.roll(z, 1, axis=0)]).T

    chain, draws = kind(sparse.csr_array([[1, 1], [1, 0]]), n_topics, groups=groups), []
    chain.assign(np.zeros(3, int))
    for _ in range(20_000):
        chain.sweep(parts, priors, rng)
        draws.append(chain.tokens.topics.copy())
    assert_mean(features(np.transpose(draws)), chances @ features(states) / chances.sum())


def settled(kind, blocks, threads=ONE_THREAD):
    """The tokens' topics after some sweeps, and how many stray from the planted topic."""
    rng = np.random.default_rng(0)
    counts = draw_counts(np.full((1500, 2), 0.3), rng)
    chain, scores = kind(counts, 2, blocks), []
    chain.assign(chain.tokens.words // 10)
    for _ in range(300):
        sweep(chain, np.full(2, 0.3), 20.0, rng, threads)
        scores.append((chain.tokens.topics != chain.tokens.words // 10).sum())
    return chain.tokens.topics, np.mean(scores[50:])


@each_chain
@pytest.mark.threads
def test_blocks_sample_as_one_block_does_whatever_the_threads(kind):
    topics, strays = settled(kind, 4)
    assert strays == pytest.approx(settled(kind, 1)[1], rel=0.05) and strays > 50
    with thread_pool(2) as threads:
        assert np.array_equal(topics, settled(kind, 4, threads)[0])


@pytest.mark.parametrize("a", [1e-4, 0.7, 30])
def test_both_forms_of_the_rate_have_the_mean_of_minus_log_beta(a):
    counts, rng = np.array([0, 1, 1, 4, 50]), np.random.default_rng(0)
    seats = Seats.of(np.bincount(counts))
    draws = np.array([[seats.draw_rate(a, rng), draw_rate(counts, a, rng)] for _ in range(3000)])
    assert np.allclose(draws.mean(axis=0), (digamma(a + counts) - digamma(a)).sum(), rtol=0.04)
