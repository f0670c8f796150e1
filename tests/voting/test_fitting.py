import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression

from hmdp_core import voting


def history_of(yes, weight=1):
    """From a table of initiatives by members."""
    initiative, member = np.indices(np.shape(yes)).reshape(2, -1)
    vote = np.where(yes, 1, -1).ravel()
    weight = np.broadcast_to(weight, np.shape(yes)).ravel()
    ballots = {"initiative": initiative, "member": member, "vote": vote, "weight": weight}
    return voting.History.from_tables(pd.DataFrame(ballots))


@pytest.fixture(scope="module")
def votes():
    """Few votes on each initiative, so that many initiatives are unanimous."""
    rng = np.random.default_rng(0)
    return rng.random((3000, 12)) < rng.beta(3, 1.17, (3000, 1))


def test_the_beta_fit_is_the_peak_of_scipys_likelihood(votes):
    def loss(shapes):
        return -stats.betabinom.logpmf(votes.sum(axis=1), 12, *shapes).sum()

    peak = optimize.minimize(loss, [2, 2], method="Nelder-Mead", tol=1e-7).x
    fit = list(voting.fit_beta(history_of(votes)).values())
    assert fit == pytest.approx(peak, rel=1e-5)
    assert fit == pytest.approx([3, 1.17], rel=0.1)
    assert list(voting.fit_beta(history_of(votes.T), "member").values()) == pytest.approx(fit)


def test_the_thesis_fit_drops_the_extreme_members_and_so_lowers_the_mean(votes):
    rates = votes.mean(axis=1)
    rates = rates[(rates > 0) & (rates < 1)]
    peak = optimize.minimize(
        lambda shapes: -stats.beta.logpdf(rates, *shapes).sum(), [2, 2], method="Nelder-Mead"
    ).x
    fit = voting.fit_beta_to_rates(history_of(votes.T))
    assert list(fit.values()) == pytest.approx(peak, rel=1e-3)
    assert fit["alpha"] / sum(fit.values()) < 3 / 4.17 - 0.03
    with pytest.raises(ValueError, match="each with over 12 votes"):
        voting.fit_beta_to_rates(history_of(votes.T), more_than=12)


@pytest.mark.parametrize(
    ("yes", "least", "most"),
    [([[1, 1, 1, 0]] * 20, 1e4, 1.1e6), ([[1] * 4] * 15 + [[0] * 4] * 5, 9e-4, 1e-2)],
)
def test_alike_and_unanimous_initiatives_give_usable_parameters(yes, least, most):
    fit = voting.fit_beta(history_of(yes))
    assert least < sum(fit.values()) < most
    assert fit["alpha"] / sum(fit.values()) == pytest.approx(0.75, abs=1e-3)
    assert np.isfinite(voting.beta2([3, 2, 1], **fit)).all()


def test_the_regression_agrees_with_scikit_learn_in_any_unit():
    rng = np.random.default_rng(1)
    weight = rng.integers(1, 200, (40, 50))
    yes = rng.random(weight.shape) < expit(0.8 - 0.01 * weight)
    peer = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    peer.fit(weight.reshape(-1, 1), yes.ravel())
    for unit in (1, 10**24, 1e-12):
        fit = voting.fit_regression(history_of(yes, weight.astype(object) * unit))
        assert fit["intercept"] == pytest.approx(peer.intercept_[0], rel=1e-8)
        assert fit["slope"] * unit == pytest.approx(peer.coef_[0, 0], rel=1e-8)


def test_a_whale_does_not_hide_the_slope_among_the_others():
    weight, yes = [1, 1, 2, 2, 2, 2, 10**27], [[1, 0, 1, 1, 1, 0, 1]]
    fit = voting.fit_regression(history_of(yes, np.array(weight, object)))
    assert fit == pytest.approx({"intercept": -np.log(3), "slope": np.log(3)})


@pytest.mark.parametrize("seed", range(5))
def test_the_regression_peaks_on_weights_of_thirty_magnitudes(seed):
    rng = np.random.default_rng(seed)
    weight = 10 ** rng.uniform(-15, 15, 300)
    yes = rng.random(300) < expit(1 + 0.1 * seed * np.log(weight))
    fit = voting.fit_regression(history_of([yes], weight))

    def likelihood(shift, factor):
        odds = fit["intercept"] + shift + factor * fit["slope"] * weight
        return log_expit(np.where(yes, odds, -odds)).sum()

    factors = [0.99, 1.01, *10.0 ** np.arange(-20, 21), *-(10.0 ** np.arange(-20, 21))]
    rivals = [likelihood(shift, factor) for shift in (-0.01, 0, 0.01) for factor in factors]
    assert likelihood(0, 1) == max(rivals)


def test_equal_and_separating_weights():
    equal = voting.fit_regression(history_of([[1, 1, 0]]))
    assert equal == pytest.approx({"intercept": np.log(2), "slope": 0})
    fit = voting.fit_regression(history_of([[1, 0, 1]], [1, 1, 9]))
    assert expit(fit["intercept"] + fit["slope"] * np.array([1, 9])) == pytest.approx([0.5, 0.75])


def test_the_two_methods_differ_in_who_counts_and_in_what_beta2_gets():
    yes = np.c_[np.ones(12), np.arange(12) < 6, np.arange(12) < 3]
    history = history_of(yes)
    sound, thesis = voting.fit_indices(history), voting.fit_indices(history, "thesis")
    assert expit(sound["regression"]["intercept"]) == pytest.approx(21 / 36)
    assert expit(thesis["regression"]["intercept"]) == pytest.approx(9 / 24)
    assert thesis["beta"] == thesis["beta2"] == voting.fit_beta_to_rates(history)
    assert sound["beta"] == voting.fit_beta(history, "member") != sound["beta2"]
    assert sound["shapley"] == sound["banzhaf"] == {}


def test_refusals():
    history = history_of([[1, 1]])
    for fit in (voting.fit_beta, voting.fit_beta_to_rates, voting.fit_regression):
        with pytest.raises(ValueError, match="no ballot says no"):
            fit(history)
    with pytest.raises(ValueError, match="by must be one of"):
        voting.fit_beta(history, "issue")
    with pytest.raises(ValueError, match="'penrose'"):
        voting.fit_indices(history, indices=["penrose"])
