import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from hmdp_core import voting

THESIS = voting.PUBLISHED["value"]


@pytest.fixture(scope="module")
def history():
    return voting.simulate()


def test_the_size_is_the_partys(history):
    assert len(history.initiatives) == 6_517
    assert history.initiatives.issue.nunique() == 3_565
    assert len(history.delegations) == 14_964
    assert set(history.delegations.scope) == set(history.chains.scope)
    assert history.delegations.scope.nunique() == 3
    assert history.initiatives.time.max() == pd.Timestamp("2013-11-25")


def test_the_statistics_are_near_the_published_ones(history):
    members = voting.activity(history).query("votes > 0")
    rates = voting.approval_by_member(history).query("issues >= 10").approval
    alpha, beta, *_ = stats.beta.fit(rates[(rates > 0) & (rates < 1)], floc=0, fscale=1)
    ours = {
        "ballots": members.votes.sum(),
        **{f"over_{n}_votes": (members.votes > n).sum() for n in (10, 100, 1000)},
        "median_votes": members.votes.median(),
        "median_votes_trusters": members.query("trustees > 0").votes.median(),
        "median_votes_trustees": members.query("trusters > 0").votes.median(),
        "super_voters": len(voting.super_voters(history)),
        "alpha": alpha,
        "beta": beta,
    }
    assert ours == pytest.approx(THESIS[list(ours)].to_dict(), rel=0.1)
    unchanged = 1 - voting.outcomes(history).changed.mean()
    assert unchanged == pytest.approx(THESIS["unchanged"], abs=0.02)


def test_the_default_platform_is_the_one_that_the_book_prints(history):
    assert (len(history.ballots), len(history.chains)) == (498_517, 538_297)


@pytest.mark.parametrize("votes", voting.INDICES)
def test_only_the_votes_depend_on_the_model(votes):
    one, other = voting.simulate(5, scale=0.02), voting.simulate(5, scale=0.02, votes=votes)
    for name in ("initiatives", "chains", "delegations"):
        assert getattr(one, name).equals(getattr(other, name))
    assert one.ballots.drop(columns="vote").equals(other.ballots.drop(columns="vote"))
    assert not one.ballots.vote.equals(other.ballots.vote)


@pytest.mark.parametrize(
    "votes, shapes, shared",
    [
        ("banzhaf", (1, 1), False),
        ("beta", (3, 1.17), False),
        ("shapley", (1, 1), True),
        ("beta2", (3, 1.17), True),
    ],
)
def test_results_have_the_mean_and_spread_of_the_model(votes, shapes, shared):
    rates = voting.approval_by_initiative(voting.simulate(scale=0.3, votes=votes)).query(
        "votes > 0"
    )
    mean, n = stats.beta.mean(*shapes), rates.votes
    variance = stats.betabinom.var(n, *shapes) if shared else stats.binom.var(n, mean)
    assert rates.approval.mean() == pytest.approx(mean, abs=0.02)
    assert ((rates.approval - mean) ** 2 * n**2 / variance).mean() == pytest.approx(1, abs=0.1)


def test_regression_votes_follow_the_weights():
    ballots = voting.simulate(votes="regression").ballots
    for _, rows in ballots.groupby(ballots.weight > 30):
        expected = expit(0.7933 + 0.0036 * rows.weight).mean()
        assert (rows.vote == 1).mean() == pytest.approx(expected, abs=2 / np.sqrt(len(rows)))


def test_seeds_repeat_and_differ_even_at_the_least_scale():
    ballots = [voting.simulate(seed, scale=0.01).ballots for seed in (0, *range(10))]
    assert [table.equals(ballots[0]) for table in ballots] == [True] * 2 + [False] * 9


@pytest.mark.parametrize("options", [{"scale": 0}, {"scale": np.nan}, {"votes": "random"}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        voting.simulate(**options)
