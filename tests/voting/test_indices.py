import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import special, stats

from hmdp_core import voting
from hmdp_core.voting import exact_power

PARAMETERS = {"alpha": 2.5, "beta": 0.7, "intercept": -0.4, "slope": 0.11}


def enumerated(weights, passes, alpha, beta, intercept, slope):
    """All five indices from their definitions, one coalition at a time."""
    n, table = len(weights), np.zeros((len(weights), 5))
    for i, own in enumerate(weights):
        others = weights[:i] + weights[i + 1 :]
        rates = special.expit([intercept + slope * float(w) for w in others])
        for votes in itertools.product([0, 1], repeat=n - 1):
            yes, k = sum(w * v for w, v in zip(others, votes, strict=True)), sum(votes)
            if passes(yes + own) and not passes(yes):
                mean = alpha / (alpha + beta)
                table[i] += [
                    1 / (n * math.comb(n - 1, k)),
                    0.5 ** (n - 1),
                    mean**k * (1 - mean) ** (n - 1 - k),
                    np.where(votes, rates, 1 - rates).prod(),
                    special.beta(alpha + k, beta + n - 1 - k) / special.beta(alpha, beta),
                ]
    return table


def random_game(seed):
    rng = np.random.default_rng(seed)
    weights = [int(w) for w in rng.integers(0, rng.choice([3, 8, 60]), rng.integers(0, 8))] + [2]
    if seed % 3 == 1:
        weights = [w * 10**25 + int(rng.integers(2)) for w in weights]
    if seed % 3 == 2:
        weights = [Fraction(w, int(rng.choice([1, 3, 10, 10**9 + 7]))) for w in weights]
    quota, strict = Fraction(int(rng.integers(1, 6)), 6), bool(rng.integers(2))
    bar = quota * sum(weights)
    return weights, quota, strict, lambda yes: yes > bar if strict else yes >= bar


@pytest.mark.parametrize("seed", range(90))
def test_indices_equal_enumeration(seed):
    weights, quota, strict, passes = random_game(seed)
    table = voting.power_table(weights, quota, strict, **PARAMETERS)
    np.testing.assert_allclose(table, enumerated(weights, passes, **PARAMETERS), rtol=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_estimates_lie_within_their_errors(seed):
    weights, quota, strict, passes = random_game(seed)
    truth = enumerated(weights, passes, **PARAMETERS)
    for index, column in zip(voting.INDICES, truth.T, strict=True):
        table = voting.estimate(weights, quota, strict, index=index, samples=20_000, **PARAMETERS)
        assert (abs(table["estimate"] - column) < 4.5 * table["standard_error"]).all()


def test_the_standard_error_is_the_spread_over_seeds():
    runs = [voting.estimate([5, 3, 2, 1], samples=500, random_state=seed) for seed in range(200)]
    spread = np.std([run["estimate"] for run in runs], axis=0)
    np.testing.assert_allclose(runs[0]["standard_error"], spread, rtol=0.2)


@pytest.mark.parametrize("seed", range(60))
def test_observed_power_equals_recounting(seed):
    weights, quota, strict, passes = random_game(seed)
    votes = np.random.default_rng(seed).random(len(weights)) < quota
    yes = sum(w for w, v in zip(weights, votes, strict=True) if v)
    flipped, absent = [], []
    for w, v in zip(weights, votes, strict=True):
        flipped.append(passes(yes - w if v else yes + w) != passes(yes))
        rest, rest_yes = sum(weights) - w, yes - w * int(v)
        holds = rest_yes > quota * rest if strict else rest > 0 and rest_yes >= quota * rest
        absent.append(holds != passes(yes))
    assert voting.potential_power(weights, votes, quota, strict).tolist() == flipped
    assert voting.exercised_power(weights, votes, quota, strict).tolist() == absent


def test_named_votes_are_matched_by_name():
    weights, votes = {"a": 5, "b": 4, "c": 2}, {"b": False, "a": True, "c": True}
    assert voting.potential_power(weights, pd.Series(votes)).tolist() == [True, False, True]
    with pytest.raises(ValueError, match="same voters"):
        voting.exercised_power(weights, votes | {"d": True})
    with pytest.raises(ValueError, match="abstained"):
        voting.potential_power([5, 4], pd.array([True, None]))


def test_a_computed_quota_is_the_ratio_that_was_meant():
    assert voting.banzhaf([1, 1, 1], 1 - 1 / 3, strict=False).tolist() == [0.5] * 3


def test_published_councils():
    council = [4, 4, 4, 2, 2, 1]
    np.testing.assert_allclose(voting.banzhaf(council, needed=12) * 32, [10, 10, 10, 6, 6, 0])
    np.testing.assert_allclose(voting.shapley(council, needed=12) * 60, [14, 14, 14, 9, 9, 0])
    security = [7] * 5 + [1] * 10
    np.testing.assert_allclose(voting.shapley(security, needed=39)[4:6] * 2145, [421, 4])
    np.testing.assert_allclose(voting.banzhaf(security, needed=39)[4:6] * 2**14, [848, 84])


@pytest.mark.parametrize(
    "weights",
    [
        [1, 2, 3],
        [0.1, 0.2, 0.3],
        [1 / 3, 2 / 3, 1.0],
        np.float32([0.1, 0.2, 0.3]),
        [Decimal("1e-30"), Decimal("2e-30"), Decimal("3e-30")],
        [2.0**54, 2.0**55, 3 * 2.0**54],
        np.float32([2**24, 2**25, 3 * 2**24]),
        np.array([1, 2, 3]) * 11933 / 71602,
        pd.array([1, 2, 3]),
        np.int8([40, 80, 120]),
        pl.Series([0.1, 0.2, 0.3]),
        pl.Series(np.float32([0.1, 0.2, 0.3])),
        pa.chunked_array([[1], [2, 3]]),
    ],
)
def test_ties_are_exact_however_the_weights_are_written(weights):
    assert voting.banzhaf(weights, 0.5).tolist() == [0.25, 0.25, 0.75]
    assert voting.banzhaf(weights, 2 / 3).tolist() == [0, 0.5, 0.5]
    assert voting.banzhaf(weights, 2 / 3, strict=False).tolist() == [0.25, 0.25, 0.75]


@pytest.mark.parametrize("halving", [False, True])
def test_thousands_of_equal_voters_match_closed_forms(halving, monkeypatch):
    monkeypatch.setattr(exact_power, "MOST_SUMS" if halving else "MOST_COALITIONS", 0)
    n, needed = 3000, 2001
    table = voting.power_table([1] * n, Fraction(2, 3), alpha=3, beta=1.17).iloc[0]
    truth = [
        1 / n,
        stats.binom.pmf(needed - 1, n - 1, 0.5),
        stats.binom.pmf(needed - 1, n - 1, 3 / 4.17),
        stats.binom.pmf(needed - 1, n - 1, special.expit(0.7933 + 0.0036)),
        stats.betabinom.pmf(needed - 1, n - 1, 3, 1.17),
    ]
    np.testing.assert_allclose(table, truth, rtol=1e-10)


@pytest.mark.parametrize(("alpha", "beta"), [(0.01, 0.02), (4000, 2000), (200, 3)])
def test_extreme_betas(alpha, beta):
    power = voting.beta2([1] * 300, needed=201, alpha=alpha, beta=beta)[0]
    assert power == pytest.approx(stats.betabinom.pmf(200, 299, alpha, beta), rel=1e-8)


@pytest.mark.parametrize(("alpha", "beta", "needed"), [(200, 3, 5), (300, 20, 1), (2000, 900, 1)])
def test_a_tiny_power_under_a_sharp_beta_keeps_its_digits(alpha, beta, needed):
    power = voting.beta2([1] * 300, needed=needed, alpha=alpha, beta=beta)[0]
    np.testing.assert_allclose(power, stats.betabinom.pmf(needed - 1, 299, alpha, beta), rtol=1e-9)


@pytest.mark.parametrize("quota", ["1/50", "1/2", "9/10"])
def test_shapley_of_many_unequal_voters_sums_to_one(quota):
    weights = np.sort(np.random.default_rng(0).zipf(1.7, 1500).clip(max=900))
    power = voting.shapley(weights, quota)
    assert power.sum() == pytest.approx(1, abs=1e-12)
    assert (np.diff(power) > -1e-15).all()


def test_both_exact_methods_agree(monkeypatch):
    weights = np.random.default_rng(1).integers(1, 3000, 24)
    by_table = voting.power_table(weights, "3/5", slope=1e-4)
    monkeypatch.setattr(exact_power, "MOST_SUMS", 0)
    np.testing.assert_allclose(voting.power_table(weights, "3/5", slope=1e-4), by_table, rtol=1e-12)


def test_whales_among_fractional_dust_are_exact():
    dust = list(np.random.default_rng(0).random(500))
    np.testing.assert_allclose(voting.shapley([4e6, 3e6, 2e6, *dust]), [1 / 3] * 3 + [0] * 500)


def test_a_game_out_of_reach_is_refused_and_estimated():
    weights = np.random.default_rng(0).lognormal(size=100)
    with pytest.raises(voting.TooLargeError, match=r"voting\.estimate"):
        voting.shapley(weights)
    assert voting.estimate(weights)["estimate"].sum() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        (pd.Series({"north": 3, "south": -1}), {}, "voter 'south' is negative"),
        ([1, np.nan], {}, "voter 1 must be a finite number"),
        ([1, None], {}, "voter 1 must be a finite number"),
        ([], {}, "at least one voter"),
        ([0, 0], {}, "at least one voter"),
        (np.ones((2, 2)), {}, "one number a voter"),
        ([1, 2], {"quota": 2}, "`needed`"),
        ([1, 2], {"quota": -0.1}, "quota must be a share"),
        ([1, 2], {"quota": 1}, "unanimity"),
        ([1, 2], {"quota": 0, "strict": False}, "every vote"),
        ([1, 2], {"quota": "1/0"}, "quota must be a finite number"),
        ([1, 2], {"needed": 3.5}, "total weight, 3, not 3.5"),
        ([1, 2], {"needed": 0}, "needed must be above 0"),
        ([1, 2], {"needed": 2, "quota": 0.5}, "not both"),
        ([1, 2], {"alpha": 0}, "alpha must be from"),
        ([1, 2], {"beta": 10**400}, "beta must be from"),
        ([1, 10**400], {}, "voter 1 is past the limit"),
        ([1, 2], {"needed": "50%"}, "needed must be a finite number"),
        ([1, 2], {"indices": ["penrose"]}, "index must be one of"),
    ],
)
def test_bad_games_are_refused_by_name(weights, options, message):
    with pytest.raises(ValueError, match=message):
        voting.power_table(weights, **options)
