"""Clusters for the rows that a fit does not describe."""

import pickle

import numpy as np
import pandas as pd
import pytest

from hmdp_core import Category, Cycle, Embedding, Network, Ordinal, Place, Tags, Timeline
from hmdp_core.contexts.sphere import degrees

SEEDS = range(4)
EUROPE = [(38.7, -9.1), (48.9, 2.4), (52.5, 13.4), (41.9, 12.5), (59.3, 18.1)]
SYDNEY, NEW_YORK, TOKYO = (-33.9, 151.2), (40.7, -74.0), (35.7, 139.7)
ORDER = ["low", "mid", "high", "top"]


def table(values):
    return pd.DataFrame({"x": values})


def times(rng, start, days, size):
    return table(pd.Timestamp(start) + pd.to_timedelta(rng.integers(days * 86_400, size=size), "s"))


def around(rng, towns, size, spread):
    points = np.repeat(towns, size, axis=0)
    return pd.DataFrame(rng.normal(points, spread), columns=["lat", "lon"])


def widened(context, rows):
    """``describing``, with all that holds for every context."""
    before = pickle.dumps(context)
    wider, moves = context._describing(rows)
    assert pickle.dumps(context) == before
    assert [wider.labels()[node] for node in moves] == context.labels()
    assert wider.describing(rows) is wider
    assert context.describing(rows).labels() == wider.labels()
    assert wider.graph().shape == (len(wider.labels()),) * 2
    assert wider.groups(rows).min() >= 0
    return wider


def labels_of(context, rows):
    return [context.labels()[node] for node in context.groups(rows)]


@pytest.mark.parametrize(
    ("context", "old", "new", "labels"),
    [
        (Category("x"), ["b"], ["c", "a", "b", None], ["c", "a", "b", "(missing)"]),
        (Network("x", {"b": ["a"]}), ["b"], ["c", "a"], ["c", "a"]),
        (Tags("x"), ["a;b"], ["c", "d;a", "b;a"], ["c", "a; d", "a; b"]),
        (Ordinal("x"), [1, 3], [0, 2, 3, 9], ["0", "2", "3", "9"]),
        (Ordinal("x"), [np.nan], [4, 2], ["4", "2"]),
        (Ordinal("x", levels=ORDER), ["low", "high"], ["z", "mid", "y"], ["z", "mid", "y"]),
        (
            Ordinal("x", levels=ORDER, breaks=["mid"]),
            ["low", "high"],
            ["z", "top", "y", "low"],
            ["z", "mid and over", "y", "under mid"],
        ),
        (Timeline("x", period="decade"), [1985], [1961, 2003], ["1960s", "2000s"]),
        (
            Timeline("x", period="month"),
            ["2023-12-05"],
            ["2025-01-31", "2023-01-01", "2023-12-31"],
            ["2025-01", "2023-01", "2023-12"],
        ),
    ],
)
def test_new_values_get_their_own_names(context, old, new, labels):
    context.fit(table(old))
    assert labels_of(widened(context, table(new)), table(new)) == labels
    for rows in (table(old), table(old)[:0], table([None])):
        assert context.describing(rows) is context


@pytest.mark.parametrize(
    ("context", "old", "new"),
    [
        (Tags("x"), ["a", "b"], ["a;b"]),
        (Ordinal("x", breaks=[18, 65]), [20, 30], [1, 99]),
        (Ordinal("x", n_clusters=2), [10, 20, 23, 33], [15, 21, 22]),
        (Timeline("x", period="year"), [2020], [2020.5]),
        (Cycle("x", "week"), ["2020-01-01 10:00"], ["2031-05-04 11:00"]),
        (Embedding("x"), [[1.0, 0.0]], [[-1.0, 0.0]]),
    ],
)
def test_rows_that_are_described_add_nothing(context, old, new):
    assert context.fit(table(old)).describing(table(new)) is context


def test_levels_outside_an_order_come_last_and_have_no_neighbours():
    context = Ordinal("x", levels=ORDER).fit(table(["low", "mid"]))
    wider = widened(widened(context, table(["z"])), table(["a", "top"]))
    assert wider.labels()[1:] == ["low", "mid", "top", "z", "a"]
    assert wider.graph().sum(axis=1).tolist() == [1, 2, 3, 2, 1, 1]


@pytest.mark.parametrize("seed", SEEDS)
def test_times_before_between_and_after_two_waves_get_runs_that_hold_them(seed):
    rng = np.random.default_rng(seed)
    old = pd.concat([times(rng, year, 365, 800) for year in ("2019", "2022")])
    new = pd.concat([times(rng, year, 365, 300) for year in ("2017", "2021", "2025")])
    context = Timeline("x").fit(old)
    wider = widened(context, new)
    first, last = wider.spans_[wider.groups(new) - 1].T
    seconds = (new["x"] - pd.Timestamp(0)).dt.total_seconds()
    assert ((first <= seconds) & (seconds <= last) & (last - first < 90 * 86_400)).all()
    assert (np.diff(wider.spans_.ravel()) >= 0).all()
    assert abs(len(wider.spans_) - len(context.spans_) - len(Timeline("x").fit(new).spans_)) <= 2
    assert labels_of(wider, old) == labels_of(context, old)
    assert context.describing(times(rng, "2019-02-01", 300, 5000)) is context


def degrees_off(context, rows):
    centres = np.column_stack(degrees(context.centres_))[context.groups(rows) - 1]
    return np.abs(centres - rows.to_numpy()).max()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("size", [1, 3, 300])
def test_other_continents_get_their_own_regions(seed, size):
    rng = np.random.default_rng(seed)
    old, new = around(rng, EUROPE, 200, 2), around(rng, [SYDNEY, NEW_YORK, TOKYO], size, 0.2)
    context = Place("lat", "lon").fit(old, seed)
    wider = widened(context, new)
    assert degrees_off(wider, new) < 1.5
    assert labels_of(wider, old) == labels_of(context, old)
    if size == 1:  # a lone row is not given away
        assert all(label.count(".0000") == 2 for label in labels_of(wider, new))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_next_city_gets_its_own_regions(seed):
    rng = np.random.default_rng(seed)
    cologne, bonn = (around(rng, [town], 500, 0.02) for town in [(50.94, 6.96), (50.73, 7.1)])
    assert degrees_off(widened(Place("lat", "lon").fit(cologne, seed), bonn), bonn) < 0.08


@pytest.mark.parametrize("seed", SEEDS)
def test_places_like_those_of_the_fit_keep_their_regions(seed):
    rng = np.random.default_rng(seed)
    old, new = around(rng, EUROPE, 600, 2), around(rng, EUROPE, 600, 2)
    context = Place("lat", "lon").fit(old, seed)
    assert context.describing(old) is context
    assert (widened(context, new).groups(new) != context.groups(new)).mean() < 0.005


def test_a_fit_without_places_gains_regions():
    context = Place("lat", "lon").fit(pd.DataFrame({"lat": [np.nan], "lon": [np.nan]}))
    rows = pd.DataFrame([SYDNEY], columns=["lat", "lon"])
    assert labels_of(widened(context, rows), rows) == ["-34.0000, 151.0000"]
