import numpy as np
import pytest
from scipy import optimize, stats

from hmdp_core.voting import power_law
from hmdp_core.voting.power_law import fit_power_law


def zipf_tail(rng, exponent, start, n):
    draws = rng.zipf(exponent, 500_000)
    return draws[draws >= start][:n]


@pytest.mark.parametrize("exponent, start", [(1.3, 1), (2.5, 1), (2.0, 7)])
def test_estimate_error_and_distance_are_those_of_scipys_zipf(exponent, start):
    counts = zipf_tail(np.random.default_rng(0), exponent, start, 2000)
    law = fit_power_law(counts, x_min=start, bootstraps=0)

    def loss(a):
        return -(stats.zipf.logpmf(counts, a) - np.log(stats.zipf.sf(start - 1, a))).sum()

    best = optimize.minimize_scalar(loss, bounds=(1.1, 5), options={"xatol": 1e-8}).x
    curvature = (loss(best + 1e-3) - 2 * loss(best) + loss(best - 1e-3)) / 1e-6
    assert law.exponent == pytest.approx(best, abs=1e-5)
    assert law.standard_error == pytest.approx(curvature**-0.5, rel=1e-3)
    assert abs(law.exponent - exponent) < 3 * law.standard_error
    assert np.isnan(law.p_value)

    grid = np.arange(start, 100_000)
    fitted = stats.zipf.pmf(grid, best).cumsum() / stats.zipf.sf(start - 1, best)
    observed = np.searchsorted(np.sort(counts), grid, side="right") / len(counts)
    assert law.distance == pytest.approx(np.abs(fitted - observed).max(), abs=1e-5)
    assert law.survival(grid[1:50]) == pytest.approx(1 - fitted[:49], abs=1e-5)


def test_a_planted_start_is_found():
    rng = np.random.default_rng(1)
    counts = np.r_[rng.integers(0, 10, 3000), zipf_tail(rng, 2.3, 10, 3000)]
    law = fit_power_law(counts, bootstraps=30)
    assert 10 <= law.x_min <= 15
    assert law.exponent == pytest.approx(2.3, abs=0.08)
    assert law.n_tail == (counts >= law.x_min).sum()
    assert law.p_value > 0.1
    assert law.lognormal_z > -2


def test_a_lognormal_is_told_from_a_power_law():
    counts = np.random.default_rng(2).lognormal(2, 1, 5000).round()
    law = fit_power_law(counts, x_min=5, bootstraps=30)
    assert law.p_value == 0
    assert law.lognormal_z < -5


def test_the_lognormal_is_the_one_that_scipy_finds():
    counts = np.random.default_rng(3).lognormal(2, 1, 2000).round()
    tail = counts[counts >= 5]

    def loss(parameters):
        law = stats.lognorm(parameters[1], scale=np.exp(parameters[0]))
        return -np.log((law.sf(tail - 0.5) - law.sf(tail + 0.5)) / law.sf(4.5)).sum()

    best = optimize.minimize(loss, [2, 1], method="Nelder-Mead").fun
    assert power_law._lognormal_log_likelihoods(tail, 5).sum() == pytest.approx(-best, abs=0.01)


def test_p_values_of_true_power_laws_are_spread_evenly():
    rng = np.random.default_rng(4)
    fits = [
        fit_power_law(rng.zipf(2, 200), x_min=1, bootstraps=20, random_state=rng) for _ in range(30)
    ]
    assert np.mean([fit.p_value for fit in fits]) == pytest.approx(0.5, abs=0.16)


def test_synthetic_samples_follow_the_law_on_both_sides_of_the_table():
    draws = power_law._draw(np.random.default_rng(5), 1.4, 3, 200_000)
    for x in (3, 4, 10, 1002, 1004, 50_000):
        expected = stats.zipf.sf(x - 1, 1.4) / stats.zipf.sf(2, 1.4)
        assert (draws >= x).mean() == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(
    "counts, options, message",
    [
        ([1.5] * 100, {}, "whole numbers.*1.5"),
        ([-1, 2] * 100, {}, "whole numbers.*-1"),
        ([np.nan, 2] * 100, {}, "whole numbers.*nan"),
        ([[1, 2]] * 100, {}, "one list"),
        ([], {}, "at least 50"),
        (range(20), {}, "there are 19 counts"),
        ([4] * 100, {}, "not nearly all equal"),
        (range(100), {"x_min": 500}, "0 counts of at least 500"),
        (range(100), {"x_min": 0}, "x_min"),
        (range(100), {"bootstraps": -1}, "bootstraps"),
    ],
)
def test_bad_input_is_refused(counts, options, message):
    with pytest.raises(ValueError, match=message):
        fit_power_law(counts, **options)
