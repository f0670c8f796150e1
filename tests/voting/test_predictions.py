from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest

from hmdp_core import voting


def passes(rule, weights, votes):
    yes, no, abstain = (sum(weights[votes == side]) for side in (1, -1, 0))
    margin = yes - rule.quota * (yes + no)
    reached = yes > 0 and (margin > 0 if rule.strict else margin >= 0)
    return bool(reached and yes >= rule.min_yes and yes + abstain >= rule.min_not_no)


@pytest.mark.parametrize("unit", [1, Fraction(3, 4)])
def test_every_ballot_against_a_recount(unit):
    rng = np.random.default_rng(0)
    ballots = pd.DataFrame(product(range(80), range(4)), columns=["initiative", "member"])
    ballots["vote"] = rng.choice([1, 1, -1, 0], 320)
    ballots["weight"] = rng.integers(0, 5, 320).astype(object) * unit
    rules = {
        "initiative": range(80),
        "quota": rng.choice(["1/2", "2/3"], 80),
        "strict": rng.random(80) < 0.5,
        "min_yes": rng.choice([0, 0, 3, 5], 80),
        "min_not_no": rng.choice([0, 0, 6], 80),
    }
    history = voting.History.from_tables(ballots, initiatives=pd.DataFrame(rules))
    power = voting.ballot_power(history, {"banzhaf": {}})
    assert power.index.equals(history.ballots.query("vote != 0").index)
    assert 0 < power["exercised"].sum() < power["potential"].sum()
    for row in power.itertuples():
        rule = history.initiatives.loc[row.initiative]
        cast = history.ballots[history.ballots["initiative"] == row.initiative]
        weights, votes = cast["weight"].to_numpy(object), cast["vote"].to_numpy()
        me = cast.index == row.Index
        sides = product(*[(1, -1) if vote else (0,) for vote in votes])
        turns = {
            side: passes(rule, weights, np.where(me, 1, side))
            != passes(rule, weights, np.where(me, -1, side))
            for side in sides
        }
        assert row.potential == turns[tuple(votes)]
        assert row.banzhaf == pytest.approx(np.mean(list(turns.values())))
        without = passes(rule, weights[~me], votes[~me])
        assert row.exercised == (without != passes(rule, weights, votes))


def test_each_index_gets_its_own_parameters_and_the_weights_in_their_unit():
    ballots = pd.DataFrame(product([1, 2], range(3)), columns=["initiative", "member"])
    weights = [5, 4, 2, 50, 40, 20]
    history = voting.History.from_tables(ballots.assign(vote=1, weight=weights), quota="2/3")
    fitted = {"beta2": {"alpha": 2, "beta": 5}, "regression": {"intercept": -1, "slope": 0.05}}
    power = voting.ballot_power(history, fitted)
    for name, keywords in fitted.items():
        games = [getattr(voting, name)(w, "2/3", **keywords) for w in (weights[:3], weights[3:])]
        assert power[name].to_numpy() == pytest.approx(np.concatenate(games))
    with pytest.raises(ValueError, match="each index its keywords"):
        voting.ballot_power(history, fitted["beta2"])


def test_large_games_are_estimated_only_when_asked_and_are_marked():
    # Sixty nearly equal weights: out of reach, but with the power of sixty-one equal ones.
    weight = [*(10**15 + np.random.default_rng(0).integers(10**9, size=61)), 1, 1]
    ballots = {"initiative": ["big"] * 61 + ["small"] * 2, "member": range(63), "weight": weight}
    history = voting.History.from_tables(pd.DataFrame(ballots).assign(vote=1))
    with pytest.raises(voting.TooLargeError, match="initiative 'big'.*samples="):
        voting.ballot_power(history, {"shapley": {}})
    power = voting.ballot_power(history, {"shapley": {}}, samples=20_000)
    assert power["estimated"].equals(power["initiative"] == "big")
    assert power["shapley"].to_numpy() == pytest.approx([1 / 61] * 61 + [0.5] * 2, abs=0.004)
    assert "estimates in 1 initiatives" in repr(voting.score_indices(power))


def test_held_out_predictions_do_not_depend_on_the_held_out_votes():
    history = voting.simulate(scale=0.01)
    names = ["beta", "regression", "beta2"]
    before = voting.held_out_power(history, 3, indices=names)
    assert before.index.equals(history.ballots.index)
    assert before.groupby("issue")["fold"].nunique().max() == 1
    held = before["fold"] == 0
    flipped = history.ballots.assign(vote=history.ballots["vote"].mask(held, -1))
    after = voting.held_out_power(replace(history, ballots=flipped), 3, indices=names)
    assert after.loc[held, names].equals(before.loc[held, names])
    assert (after.loc[~held, names] != before.loc[~held, names]).any().all()
    with pytest.raises(ValueError, match="500 folds need as many issues"):
        voting.held_out_power(history, 500)
