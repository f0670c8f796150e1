"""The benchmarks' arithmetic, on made-up fits. Nothing here is timed."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from benchmarks import functions, kernels
from benchmarks.harness import Options, record
from benchmarks.ladders import own_quality, times_sooner
from benchmarks.peers import comparison


def fits(rows):
    table = pd.DataFrame(rows, columns=["model", "budget", "seconds", "perplexity"])
    return table.assign(corpus="leads", n_topics=20, seed=0, npmi=0.1, topics=20)


def test_a_peer_is_credited_with_the_time_at_which_it_was_within_one_percent():
    ladder = [("topica LDA", *row) for row in [(1000, 80, 1e3), (500, 40, 1e3), (250, 10, 1020.1)]]
    assert own_quality(fits(ladder)) == pytest.approx((20, 1000))
    ours = [("HMDP", 4, 0.5, 1011), ("HMDP", 8, 2, 1009), ("HMDP", 0, 16, 900)]
    others = [("topica DMR", 500, 1.5, 1100), ("topica STM", 6, np.nan, np.nan)]
    row = comparison(fits(ladder + ours + others), "HMDP")
    assert (row["Best peer"], row["Sooner"], row["Least"]) == ("topica LDA", "10", "3.0")
    assert (row["Perplexity"], row["Faster"]) == ("-10.0%", "5.0")


def test_a_peer_that_gets_worse_is_credited_with_its_best():
    ladder = fits([("peer", 30, 60, 2000), ("peer", 15, 30, 1000), ("peer", 7, 15, 1010)])
    assert own_quality(ladder) == pytest.approx((15, 1000))
    assert times_sooner(fits([("HMDP", 0, 1, 1011)]), ladder) == 0


def test_a_rerun_replaces_only_its_own_rows(tmp_path):
    options = Options(tmp_path, tmp_path / "study", tmp_path)
    record([{"model": name, "x": x} for name, x in ["a1", "a2", "b3"]], options, ["model"])
    record([{"model": "a", "x": 4}], options, ["model"])
    assert record([], options, ["model"]).to_numpy().tolist() == [["b", 3], ["a", 4]]


def test_the_plain_variational_sweep_does_what_the_package_does():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.3, (200, 50)))
    pairs = [kernels.cvb0_sweeper(counts, 11, lanes) for lanes in (True, False)]
    before = pairs[0][1].copy()
    for sweep, _ in pairs:
        sweep()
    assert np.abs(pairs[0][1] - before).max() > 1
    np.testing.assert_allclose(pairs[0][1], pairs[1][1], atol=0.05)


def test_every_public_name_is_timed(monkeypatch):
    assert functions.untimed() == []
    monkeypatch.setitem(functions.CALLS, "Plots", [])
    assert "topic_map" in functions.untimed()
