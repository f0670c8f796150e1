import numpy as np
import pytest
from planted import one_context, true_topics
from scipy import sparse

from hmdp_core.evaluation import coherence, completion_perplexity, fold_in, split_tokens

COUNTS = one_context()[0]


def test_the_halves_add_up_and_an_odd_token_is_hidden():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.4, (200, 6)))
    shown, hidden = split_tokens(counts)
    np.testing.assert_array_equal((shown + hidden).toarray(), counts.toarray())
    np.testing.assert_array_equal(shown.sum(axis=1), counts.sum(axis=1) // 2)
    assert hidden.min() == 0


def test_disjoint_topics_give_the_dirichlet_posterior_and_its_perplexity():
    prior, phi = np.array([0.1, 0.2, 0.3, 0.4]), true_topics(4)
    shown, hidden = split_tokens(COUNTS)
    theta = (shown @ (phi.T > 0) + prior) / 7
    np.testing.assert_allclose(fold_in(shown, phi, prior), theta, atol=1e-4)
    exact = np.exp(-(hidden.toarray() * np.log(theta @ phi)).sum() / hidden.sum())
    assert completion_perplexity(shown, hidden, phi, prior) == pytest.approx(exact, rel=1e-4)


def test_one_word_gives_the_exact_posterior_under_any_topics():
    rng = np.random.default_rng(0)
    phi, prior = rng.dirichlet(np.ones(5), 11), rng.uniform(0.1, 1, (5, 11))
    q = prior * phi.T / (prior * phi.T).sum(axis=1, keepdims=True)
    exact = (prior + q) / (prior.sum(axis=1, keepdims=True) + 1)
    np.testing.assert_allclose(fold_in(sparse.eye_array(5), phi, prior), exact, atol=1e-4)


def test_noise_cannot_be_predicted():
    rng = np.random.default_rng(0)
    noise = sparse.csr_array(rng.multinomial(4, np.full(100, 0.01), 2000))
    phi = rng.dirichlet(np.full(100, 0.1), 30)
    assert completion_perplexity(*split_tokens(noise), phi, np.full(30, 0.1)) > 100


def test_coherence_by_hand():
    counts = sparse.csr_array([[2, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1]])
    phi = np.array([[0.5, 0.4, 0.1], [0.5, 0.1, 0.4]])
    np.testing.assert_allclose(coherence(counts, phi, 2), [np.log(4 / 3) / np.log(2), -1])


@pytest.mark.parametrize(
    ("phi", "prior"),
    [
        (true_topics(3), np.ones(3)),
        (true_topics(4), np.ones(5)),
        (true_topics(4), np.zeros(4)),
        (true_topics(4) * 2, np.ones(4)),
    ],
)
def test_arrays_that_do_not_fit_are_refused(phi, prior):
    with pytest.raises(ValueError, match="must"):
        fold_in(COUNTS, phi, prior)
