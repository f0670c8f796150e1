"""Calendar periods, and the user's own breaks."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

from hmdp_core import HMDP, Ordinal, Timeline, load


def table(values):
    return pd.DataFrame({"x": values})


def labelled(context, values):
    labels = context.fit(table(values)).labels()
    return [labels[node] for node in context.groups(table(values))]


@pytest.mark.parametrize(
    "period, spelling",
    [
        ("day", lambda t: t.strftime("%Y-%m-%d")),
        ("week", lambda t: t.strftime("%G-W%V")),
        ("month", lambda t: t.strftime("%Y-%m")),
        ("quarter", lambda t: f"{t.year}-Q{t.quarter}"),
        ("year", lambda t: t.strftime("%Y")),
        ("decade", lambda t: t.strftime("%Y")[:3] + "0s"),
    ],
)
def test_periods_are_the_calendars(period, spelling):
    days = pd.date_range("1959-12-01", "1972-03-05", unit="us")
    times = days.append(days - pd.Timedelta(1, "us"))
    context = Timeline("x", period=period)
    assert labelled(context, times) == [spelling(time) for time in times]
    least, most = context.spans_[context.groups(table(times)) - 1].T
    seconds = (times - pd.Timestamp(0)) / pd.Timedelta(1, "s")
    assert ((least <= seconds) & (seconds <= most)).all()


def test_numbers_are_years():
    years = [1790, "1799", 1800.0, 1809.9, None]
    decades = Timeline("x", period="decade")
    assert labelled(decades, years) == ["1790s", "1790s", "1800s", "1800s", "(missing)"]
    assert decades.numeric_ and decades.spans_.tolist() == [[1790, 1799], [1800, 1809]]
    assert labelled(Timeline("x", period="year"), years)[:4] == ["1790", "1799", "1800", "1809"]


def test_a_gap_stays_a_gap():
    times = table(["2020-01-15", "2020-12-15"])
    months = Timeline("x", period="month").fit(times)
    first, last = months.graph().toarray()[months.groups(times)]
    assert not (first & last).any()


@pytest.mark.parametrize("borders", [{"period": "year"}, {"breaks": [2020]}])
def test_borders_follow_the_rows_own_clock_or_the_zone(borders):
    times = table(["2019-12-31 23:00-05:00", "2020-01-01 00:30+02:00", "2019-12-31 23:30"])
    assert Timeline("x", **borders).fit(times).groups(times).tolist() == [1, 2, 1]
    assert Timeline("x", tz="UTC", **borders).fit(times).groups(times).tolist() == [2, 1, 1]


def test_a_break_belongs_to_the_cluster_above():
    ages = Ordinal("x", breaks=np.array([18, 30, 65]))
    assert labelled(ages, [17.99, 18, 29.99, 65, None]) == (
        ["under 18", "18 to under 30", "18 to under 30", "65 and over", "(missing)"]
    )
    np.testing.assert_allclose(ages.spans_, [[17.99, 18], [18, 30], [30, 65], [65, 65]])
    marks = Ordinal("x", levels=["bad", "fair", "good"], breaks=["fair"])
    assert labelled(marks, ["bad", "fair", "good"]) == ["under fair", *["fair and over"] * 2]
    assert labelled(Timeline("x", breaks=[1900]), [1899, 1900]) == ["before 1900", "from 1900"]


@pytest.mark.parametrize(
    "border",
    [2020, "2020", "2020-01", dt.date(2020, 1, 1), pd.Timestamp("2020"), np.datetime64("2020-01")],
)
def test_a_break_in_time_has_many_spellings(border):
    found = labelled(Timeline("x", breaks=[border]), ["2019-12-31 23:59:59", "2020-01-01"])
    assert found == ["before 2020-01-01", "from 2020-01-01"]


@pytest.mark.parametrize(
    "context, values, message",
    [
        (Timeline("x", period="month", breaks=[2020]), ["2020-01-01"], "period or breaks"),
        (Timeline("x", period="day", n_clusters=3), ["2020-01-01"], "n_clusters or period"),
        (Ordinal("x", breaks=[1], n_clusters=3), [1], "n_clusters or breaks"),
        (Timeline("x", period="hour"), ["2020-01-01"], "period must be one of"),
        (Timeline("x", period="month"), [2020], "must be 'year' or 'decade'"),
        (Timeline("x", period="year"), [2020, 20200301], "row 1 .* is not a year"),
        (Timeline("x", period="day"), ["1900-01-01", "2020-01-01"], "1900-01-01 .* 43,830 days"),
        (Timeline("x", tz="Berlin"), ["2020-01-01"], "tz must name a zone"),
        (Timeline("x", period="day", tz="Mars"), ["2020-01-01"], "tz must name a zone"),
        (Timeline("x", breaks=["2020-01-01"]), [2020], "breaks.*'2020-01-01' is not a number"),
        (Timeline("x", breaks=["soon"]), ["2020-01-01"], "breaks.*'soon' is not a"),
        (Timeline("x", breaks=["2020-01-01 00:00Z"]), ["2020-01-01"], "give tz="),
        (Ordinal("x", breaks=[30, 18]), [1], "18 is not above the break before"),
        (Ordinal("x", breaks=[18, 18]), [1], "18 is not above the break before"),
        (Ordinal("x", breaks=[18, np.nan]), [1], "breaks, column 'x'"),
        (Ordinal("x", breaks=[18, np.inf]), [1], "breaks, column 'x'"),
        (Ordinal("x", breaks=[]), [1], "breaks must have 1 to"),
        (Ordinal("x", breaks=3), [1], "breaks must be a list"),
        (Ordinal("x", levels=["a", "b"], breaks=["c"]), ["a"], "'c' is not a value"),
    ],
)
def test_refusals(context, values, message):
    with pytest.raises((ValueError, TypeError), match=message):
        context.fit(table(values))


@pytest.fixture(scope="module")
def posts():
    """Flu is the topic until June. May has no post."""
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2020") + pd.to_timedelta(np.sort(rng.integers(366, size=1500)), "D")
    times = times[times.month != 5]
    flu = rng.random(len(times)) < np.where(times.month < 7, 0.8, 0.2)
    words = [[f"{x}{letter}" for letter in "abcdefghijkl"] for x in ("sun", "flu")]
    texts = [" ".join(rng.choice(words[int(ill)], 12)) for ill in flu]
    return pd.DataFrame({"text": texts, "time": times, "flu": flu})


def flu_of(model):
    return model.topic_word_[:, list(model.vocabulary_).index("flua")].argmax()


@pytest.mark.parametrize("way", ["fit", "stream"])
def test_a_saved_model_compares_months(posts, tmp_path, way):
    halves = Timeline("time", breaks=[pd.Timestamp("2020-07-01")], name="half")
    model = HMDP(2, [Timeline("time", period="month"), halves], max_iter=188, random_state=0)
    if way == "fit":
        model.fit(posts["text"], posts)
    else:
        posts.to_csv(tmp_path / "posts.csv")
        model.fit_stream(tmp_path / "posts.csv", sample_tokens=5_000)
    model.save(tmp_path / "model")
    model, truth = load(tmp_path / "model"), posts.groupby(posts["time"].dt.month)["flu"].mean()
    gap = model.difference("time", "2020-03", "2020-09")["difference"][flu_of(model)]
    assert gap == pytest.approx(truth[3] - truth[9], abs=0.03)
    sizes = model.prevalence("time").groupby("cluster")["documents"].first()
    assert sizes.tolist() == np.bincount(posts["time"].dt.month)[1:].tolist()
    assert model.contexts_["half"].labels()[1:] == ["before 2020-07-01", "from 2020-07-01"]
    model.partial_fit(posts["text"], posts)


@pytest.mark.parametrize("borders", [{"period": "month"}, {"breaks": ["2020-03", "2020-07"]}])
def test_partial_fit_reaches_out_at_both_ends(posts, borders):
    model, month = (
        HMDP(2, [Timeline("time", **borders)], max_iter=188, random_state=0),
        posts["time"].dt.month,
    )
    for part in (posts[month.between(6, 7)], posts[month > 9], posts[month < 3]):
        model.partial_fit(part["text"], part)
    whole = Timeline("time", **borders).fit(posts)
    np.testing.assert_array_equal(model.contexts_["time"].spans_, whole.spans_)
    times = pd.DataFrame({"time": ["2020-01", "2020-06", "2020-07", "2020-12"]})
    flu = model.transform([""] * 4, times)[:, flu_of(model)]
    assert flu[:2].min() > 0.6 and flu[2:].max() < 0.4


def test_periods_that_the_fit_never_saw(posts):
    model = HMDP(2, random_state=0).fit(posts["text"])
    found = model.prevalence(Timeline("time", period="quarter"), posts["text"], posts)
    found = found[found["topic"] == flu_of(model)]
    assert found["cluster"].tolist() == [f"2020-Q{n}" for n in (1, 2, 3, 4)]
    truth = posts.groupby(posts["time"].dt.quarter)["flu"].mean()
    np.testing.assert_allclose(found["share"], truth, atol=0.03)
