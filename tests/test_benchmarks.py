"""The benchmark's arithmetic, on made-up fits. Nothing here is timed."""

import pandas as pd
import pytest

from benchmarks import functions
from benchmarks.summary import comparison, peer_factors

COLUMNS = ["model", "budget", "seconds", "perplexity"]


def fits(rows):
    return pd.DataFrame(rows, columns=COLUMNS).assign(n_topics=20, threads=1, seed=0)


def test_a_peer_is_credited_with_the_time_at_which_it_was_within_one_percent():
    ladder = [("peer", 100, 80, 1000), ("peer", 50, 40, 1000), ("peer", 25, 10, 1000 * 1.01**2)]
    assert peer_factors(fits(ladder)) == pytest.approx((20 / 80, 1))
    ours = [("HMDP", 4, 0.5, 1011), ("HMDP", 8, 2, 1009), ("HMDP", 400, 9, 900)]
    row = comparison(fits(ladder + ours)).iloc[1]
    assert (row["Times sooner"], row["HMDP ends"]) == ("10", "-10.0%")


def test_a_peer_that_gets_worse_is_credited_with_its_best():
    ladder = [("peer", 30, 60, 2000), ("peer", 15, 30, 1000), ("peer", 7, 15, 1010)]
    assert peer_factors(fits(ladder)) == pytest.approx((15 / 60, 0.5))


def test_every_public_name_is_timed(monkeypatch):
    assert functions.untimed() == []
    monkeypatch.setitem(functions.CALLS, "Plots", [])
    assert "topic_map" in functions.untimed()
