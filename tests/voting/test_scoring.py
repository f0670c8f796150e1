import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from hmdp_core import voting


@pytest.fixture(scope="module")
def power():
    """Invented predictions: beta2's are the truth."""
    rng = np.random.default_rng(0)
    weight = rng.integers(1, 120, 4000)
    initiative = np.arange(4000) // 5
    frame = {"issue": initiative // 2, "initiative": initiative, "member": np.arange(4000) % 7}
    return pd.DataFrame(frame).assign(
        weight=weight.astype(float),
        potential=rng.random(4000) < weight / 200,
        exercised=False,
        shapley=0.3,
        beta2=weight / 200,
        estimated=False,
    )


def test_the_scores_follow_their_definitions(power):
    scores = voting.score_indices(power)
    assert (scores.against, scores.initiatives) == ("beta2", 800)
    assert scores.close == power.groupby("initiative")["potential"].any().sum()
    for name in ("shapley", "beta2"):
        loss = log_loss(power["potential"], power[name], normalize=False) / 800
        classes = [power[power["weight"] == w] for w in range(1, 101)]
        error = sum((rows[name].mean() - rows["potential"].mean()) ** 2 for rows in classes)
        assert scores.table.loc[name].tolist() == pytest.approx([error, np.exp(loss), loss, 0])


def test_the_interval_is_that_of_a_mean_over_issues(power):
    sides = {
        name: power[name].where(power["potential"], 1 - power[name])
        for name in power[["shapley", "beta2"]]
    }
    by_issue = np.log(sides["beta2"] / sides["shapley"]).groupby(power["issue"]).sum() / 2
    gap, low, high = voting.score_indices(power, resamples=4000).gaps.loc["shapley", "log_loss"]
    assert gap == pytest.approx(by_issue.mean())
    assert [gap - low, high - gap] == pytest.approx([1.96 * by_issue.sem()] * 2, rel=0.08)
    other_way = voting.score_indices(power, against="shapley").gaps
    assert other_way.loc["beta2", ("log_loss", "gap")] == pytest.approx(-gap)


def test_copies_of_an_initiative_within_its_issue_add_no_certainty(power):
    copies = pd.concat([power, power.assign(initiative=power["initiative"] + 800)])
    pd.testing.assert_frame_equal(
        voting.score_indices(copies).gaps, voting.score_indices(power).gaps
    )


def test_certainty_costs_nothing_if_right_and_everything_if_wrong(power):
    sure = power.assign(banzhaf=power["potential"].astype(float))
    assert voting.score_indices(sure).table.loc["banzhaf", "perplexity"] == 1
    sure.loc[0, "banzhaf"] = 1 - sure.loc[0, "banzhaf"]
    scores = voting.score_indices(sure)
    assert scores.table.loc["banzhaf", ["perplexity", "ruled_out"]].tolist() == [np.inf, 1]
    assert scores.gaps.loc["banzhaf", "log_loss"].isna().tolist() == [False, True, True]
    assert scores.gaps.loc["shapley"].notna().all() and "set a floor" in repr(scores)
    floored = voting.score_indices(sure, floor=1e-6).table.loc["banzhaf"]
    assert floored["log_loss"] == pytest.approx(-(np.log(1e-6) + 3999 * np.log1p(-1e-6)) / 800)
    assert floored["ruled_out"] == 1


def test_classes_of_weight(power):
    assert voting.power_by_weight(power).index.tolist() == list(range(1, 101))
    two = voting.power_by_weight(power, [0, 10, np.inf])
    assert two["votes"].tolist() == [(power["weight"] <= 10).sum(), (power["weight"] > 10).sum()]
    for tokens in (1.5 ** (power["weight"] - 60), 1000 * power["weight"], 0.5):
        table = voting.power_by_weight(power.assign(weight=tokens))
        assert table["votes"].sum() == 4000 and len(table) <= 100


def test_power_by_member(power):
    table = voting.power_by_member(power, more_than=571)
    assert sorted(table.index) == [0, 1, 2] and table["beta2"].is_monotonic_decreasing
    assert table.loc[1, "beta2"] == pytest.approx(power["beta2"][1::7].mean())


@pytest.mark.parametrize("folds", [None, 2])
def test_one_call_tells_shared_from_independent_votes(folds):
    history = voting.simulate(scale=0.04, votes="shapley")
    scores = voting.compare_indices(history, folds=folds, indices=["shapley", "banzhaf"])
    assert scores.against == "shapley" and scores.gaps.loc["banzhaf", ("log_loss", "low")] > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"floor": 0.5}, "floor"),
        ({"against": "banzhaf"}, "against must be one of"),
        ({"edges": [3, 1]}, "rising"),
        ({"edges": [500, 600]}, "within the edges"),
        ({"resamples": 0}, "resamples"),
    ],
)
def test_bad_options(power, options, message):
    with pytest.raises(ValueError, match=message):
        voting.score_indices(power, **options)


def test_bad_frames(power):
    frames = {"nothing to score": power[:0], "not a probability": power.assign(beta2=np.nan)}
    for message, frame in {**frames, "ballot_power": power.drop(columns="issue")}.items():
        with pytest.raises(ValueError, match=message):
            voting.score_indices(frame)
