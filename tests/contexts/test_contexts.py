import datetime as dt

import numpy as np
import pandas as pd
import pytest

from hmdp_core import Category, Cycle, Network, Ordinal, Place, Timeline


def table(values):
    return pd.DataFrame({"x": values})


def labelled(context, values, fitted_to=None):
    context.fit(table(values if fitted_to is None else fitted_to))
    return [[*context.labels(), "unseen"][node] for node in context.groups(table(values))]


def parents(context):
    labels, graph = context.labels(), context.graph().toarray()
    return {
        label: [labels[j] for j in np.flatnonzero(row)]
        for label, row in zip(labels, graph, strict=True)
    }


def test_levels_as_people_type_them():
    assert labelled(Category("x"), [" a", "a ", "NA", "", None, 1.0, 1, "1"]) == (
        ["a", "a", "NA", "(missing)", "(missing)", "1", "1", "1"]
    )
    assert labelled(Category("x"), [1, np.nan, 3], fitted_to=[1, 2]) == ["1", "(missing)", "unseen"]


def test_network_edges():
    links = {"ab": ["a", "b", "a"], "a": []}
    assert parents(Network("x", links).fit(table(["ab", "c"])))["ab"] == ["a", "ab", "b"]
    assert parents(Network("x", links, own_cluster=False).fit(table(["ab", "c"]))) == (
        {"(missing)": ["(missing)"], "a": ["a"], "ab": ["a", "b"], "b": ["b"], "c": ["c"]}
    )


@pytest.mark.parametrize(("reach", "expected"), [(0, "2"), (1, "123"), (2, "1234"), (9, "12345")])
def test_a_line_links_its_neighbours_and_not_the_missing(reach, expected):
    graph = parents(Ordinal("x", n_clusters=5, reach=reach).fit(table([1, 2, 3, 4, 5, None])))
    assert (graph["2"], graph["(missing)"]) == (list(expected), ["(missing)"])


@pytest.mark.parametrize("seed", range(10))
def test_runs_keep_order_and_ties_and_are_never_empty(seed):
    rng = np.random.default_rng(seed)
    values = np.sort(rng.geometric(rng.uniform(0.01, 0.9), 500))
    context = Ordinal("x", n_clusters=int(rng.integers(1, 30))).fit(table(values))
    groups = context.groups(table(values))
    assert set(np.diff(groups)) <= {0, 1} and not np.diff(groups)[np.diff(values) == 0].any()
    assert groups[0] == 1 and groups[-1] == len(context.labels()) - 1 <= context.n_clusters


def test_runs_have_equal_sizes_however_skewed_the_values():
    values = table(np.exp(np.arange(100.0)))
    assert (
        np.bincount(Ordinal("x", n_clusters=4).fit(values).groups(values)).tolist()
        == [0] + [25] * 4
    )


def test_ordered_levels_keep_their_order():
    order = ["low", "mid", "high"]
    column = pd.Categorical(["high", "low", "mid"], order, ordered=True)
    for context, values in [(Ordinal("x"), column), (Ordinal("x", levels=order), list(column))]:
        assert labelled(context, ["mid", "top", None], values) == ["mid", "unseen", "(missing)"]
        assert context.labels()[1:] == order


def test_a_timeline_orders_instants_and_clamps_times_outside():
    times = ["2020-01-01 23:00-05:00", "2020-01-02T01:00:00+01:00"]
    assert labelled(Timeline("x", n_clusters=2), [*times, "1999-01-01", "2030-01-01"], times) == (
        ["2020-01-02 04:00:00", "2020-01-02", "2020-01-02", "2020-01-02 04:00:00"]
    )


def test_decimal_years_as_text_are_numbers():
    assert labelled(Timeline("x"), ["2014.5", "2014.25"]) == ["2014.5", "2014.25"]


def test_a_small_first_mini_batch_does_not_keep_the_periods_small():
    context = Timeline("x").fit(table(np.arange(10)))
    context._extend(table(np.arange(10, 10_000)))
    assert 100 <= len(context.labels()) <= 120


DAYS = pd.date_range("1969-12-29", periods=9)


@pytest.mark.parametrize(
    "values",
    [
        DAYS.as_unit("s"),
        DAYS.as_unit("ns"),
        DAYS.tz_localize("UTC"),
        DAYS.date,
        DAYS.to_period("D"),
        DAYS.strftime(" %Y-%m-%d "),
        DAYS.strftime("%Y/%m/%d"),
        DAYS.strftime("%Y-%m-%dt%H:%M:%S.000z"),
        DAYS.strftime("%Y-%m-%d %H:%M UTC"),
        pd.Categorical(DAYS),
    ],
)
def test_every_type_of_time_gives_the_same_groups(values):
    for context in (Timeline("x", n_clusters=9), Cycle("x", "week")):
        assert labelled(context, values, fitted_to=DAYS) == labelled(context, DAYS)


@pytest.mark.parametrize("seed", range(3))
def test_cycles_agree_with_the_calendar(seed):
    seconds = np.random.default_rng(seed).integers(-(10**9), 2 * 10**9, 500) // 3600 * 3600
    times = pd.to_datetime(seconds, unit="s", utc=True).tz_convert("America/New_York")
    for period, count, expected in [
        ("day", 24, times.hour), ("week", 7, times.day_of_week), ("year", 12, times.month - 1),
        ("week", 168, 24 * times.day_of_week + times.hour),
    ]:  # fmt: skip
        for values in (times, times.astype(str)):
            context = Cycle("x", period, n_clusters=count).fit(table(values))
            np.testing.assert_array_equal(context.groups(table(values)), 1 + expected)


def test_a_cycle_reads_each_row_on_its_own_clock_unless_given_a_zone():
    zones = [dt.timezone(dt.timedelta(hours=hours)) for hours in (1, -5.5)]
    times = [
        *(dt.datetime(2020, 7, 1, 9, tzinfo=zone) for zone in zones),
        dt.datetime(2020, 7, 1, 9),
        None,
    ]
    assert labelled(Cycle("x", "day", n_clusters=24), times) == ["09:00"] * 3 + ["(missing)"]
    berlin = Cycle("x", "day", n_clusters=24, tz="Europe/Berlin")
    assert labelled(berlin, times) == ["10:00", "16:00", "09:00", "(missing)"]


def test_every_month_is_one_turn_of_a_closed_ring():
    times = table(["2021-02-01", "2021-03-01", "2021-02-28 23:00", "2021-03-31 23:00"])
    context = Cycle("x", "month", n_clusters=28).fit(times)
    assert context.groups(times).tolist() == [1, 1, 28, 28]
    assert context.graph()[[28]].indices.tolist() == [1, 27, 28]


@pytest.mark.parametrize(
    ("context", "values", "message"),
    [
        (Timeline("x"), ["2020-01-01", "01/02/2020"], r"column 'x', row 1 .*'01/02/2020'"),
        (Timeline("x"), ["2020-01-01", "2020-02-30"], "row 1"),
        (Timeline("x"), ["2020-01-01", "now"], "row 1"),
        (Cycle("x", "day"), [14_000_000], "row 0 .*not a time"),
        (Cycle("x", "day"), ["0930"], "row 0"),
        (
            Cycle("x", "day", tz=dt.timezone(dt.timedelta(hours=-4), "EST")),
            ["2020-01-01"],
            "tz must",
        ),
        (Category(("x", "y")), [1], "named by text"),
        (Cycle("x", "hour"), ["2020-01-01"], "period"),
        (Cycle("x", "day", tz="Mars/Olympus"), ["2020-01-01"], "tz must"),
        (Ordinal("x"), ["1", "few"], "row 1 .*levels="),
        (Ordinal("x"), [1, np.inf], "row 1"),
        (Ordinal("x", levels=["a"]), ["a", "b"], "row 1 .*not among"),
        (Ordinal("x", n_clusters=0), [1], "n_clusters"),
        (Category("x"), ["a", ["b"]], "row 1 .*single level"),
        (Network("x", {"a": "bc"}), ["a"], "must be a list"),
        (Place("x", "x"), [10, 120], "row 1 .*swapped"),
    ],
)
def test_bad_input_names_its_cause(context, values, message):
    with pytest.raises((ValueError, TypeError), match=message):
        context.fit(table(values))
