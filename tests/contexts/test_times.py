"""Times are read alike everywhere, and are never taken to say more than they do."""

import numpy as np
import pandas as pd
import pytest
from commands import fails, fit_words, posts, succeeds
from scipy import sparse

from hmdp_core import HMDP, Cycle, Ordinal, Timeline, load

MONTHS = pd.date_range("2019-09-01", periods=18, freq="MS")
DAYS = pd.date_range("2020-03-20", periods=18)  # across a change to summer time
YEARS = pd.date_range("2001-01-01", periods=18, freq="YS")


def table(values):
    return pd.DataFrame({"x": values})


def ones(size):
    return sparse.csr_array(np.ones((size, 4), int))


def forms(times, unit, spelling):
    ends = times.to_period(unit).end_time.normalize()
    yield from (times.strftime(spelling)[:2], times.to_period(unit)[:1], times.astype(str), ends)
    for zone in ("Europe/London", "America/Chicago", "Asia/Tokyo"):
        for one in (times, ends):
            yield one.tz_localize(zone).tz_convert(None)
            yield one.tz_localize("UTC").tz_convert(zone)


@pytest.mark.parametrize(
    ("times", "unit", "spelling", "refused", "taken"),
    [
        (DAYS, "D", "%d.%m.%Y", {"day": "no time of day"}, "week"),
        (MONTHS, "M", "%m.%Y", {"week": "no weekday", "month": "no day of the month"}, "year"),
        (YEARS, "Y", "%Y", {"week": "no .*weekday", "year": "no month"}, None),
    ],
)
def test_a_cycle_finer_than_its_values_is_refused(times, unit, spelling, refused, taken):
    for values in forms(times, unit, spelling):
        for period, message in refused.items():
            with pytest.raises(ValueError, match=message):
                Cycle("x", period).fit(table(values))
        if taken:
            Cycle("x", taken).fit(table(values))


def test_a_month_among_dates_is_named():
    with pytest.raises(ValueError, match=r"row 1 .*no weekday"):
        Cycle("x", "week").fit(table(["2020-03-05", "2020-04"]))


def test_rows_that_happen_to_be_at_midnight_are_taken():
    hours = pd.date_range("2020-01-01", periods=48, freq="h")
    for first in (hours[:1].repeat(50), hours[:2].repeat(50), DAYS[:3], hours):
        model = HMDP(2, [Cycle("x", "day")], random_state=0)
        model.partial_fit(ones(len(first)), table(first))
    model.partial_fit(ones(18), table(MONTHS))
    assert model.transform(ones(18), table(MONTHS)).shape == (18, 2)


@pytest.mark.parametrize("how", [[], ["--stream"]])
def test_the_command_refuses_weekdays_of_months(how, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = posts()
    rows.assign(time=rows["time"].dt.strftime("%Y-%m")).to_csv("posts.csv", index=False)
    assert "no weekday" in fails(*fit_words("posts.csv"), "--cycle", "time:week", *how)
    succeeds(*fit_words("posts.csv"), "--cycle", "time:year", "--timeline", "time", *how)
    assert load("out/model.hmdp").contexts_["time"].labels()[1] == "2020-01-01"


def test_the_commands_zone_settles_cst(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = posts()
    spelt = rows["time"].dt.tz_localize("America/Chicago").dt.strftime("%Y/%m/%d %I:%M %p %Z")
    rows.assign(time=spelt).to_csv("posts.csv", index=False)
    words = [*fit_words("posts.csv"), "--timeline", "time", "--effect", "time"]
    assert "--timezone" in fails(*words)
    succeeds(*words, "--timezone", "America/Chicago")
    assert load("out/model.hmdp").contexts_["time"].labels()[1].startswith("2020-01-06 15:00")
    succeeds("apply", "out/model.hmdp", "posts.csv", "--out", "again")


@pytest.mark.parametrize(
    "values",
    [
        MONTHS.strftime("%m.%Y"),
        MONTHS.strftime("%m.%Y").astype(float),
        MONTHS.strftime("%Y%m%d").astype(int),
        MONTHS.as_unit("s").asi8,
        MONTHS.as_unit("ms").asi8.astype(float),
    ],
)
def test_times_that_look_like_numbers(values):
    timeline = Timeline("x", n_clusters=18).fit(table(values))
    assert timeline.labels()[1:] == MONTHS.astype(str).tolist()
    assert timeline.groups(table(values[4:5])).tolist() == [5]


@pytest.mark.parametrize("values", [[2019.25, 2019.5], [1.2, 2.2], [1, 12], [1850, 1990]])
def test_other_numbers_stay_numbers(values):
    assert Timeline("x").fit(table(values)).labels()[1:] == [*map(str, values)]


@pytest.fixture(scope="module")
def year():
    """One topic has the first and last week of March, and nothing else."""
    rng = np.random.default_rng(0)
    time = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.uniform(0, 366, 4000), "D")
    planted = (time.month == 3) & ((time.day <= 7) | (time.day > 24))
    counts = sparse.csr_array(rng.poisson(np.repeat(np.c_[planted, ~planted], 5, axis=1) * 8.0))
    rows = pd.DataFrame({"time": time, "age": rng.integers(20, 70, 4000), "planted": planted})
    model = HMDP(2, [Timeline("time"), Ordinal("age")], random_state=0).fit(counts, rows)
    return model, counts, rows


def test_march_is_march(year):
    model, counts, rows = year
    truth = rows["planted"][rows["time"].dt.month == 3].mean()

    def largest(*question):
        return model.difference("time", *question)["difference"].max()

    assert largest("2020-03", "2020-09", counts, rows) == pytest.approx(truth, abs=0.015)
    assert largest("2020-03", "2020-09") == pytest.approx(truth, abs=0.1)
    assert largest("2020-03-07", "2020-03-08", counts, rows) > 0.9
    quarter = rows["planted"][rows["time"].dt.quarter == 1].mean()
    assert largest("2020-Q1", pd.Period("2020Q3")) == pytest.approx(quarter, abs=0.03)
    with pytest.raises(ValueError, match=r"do not line up with '2020-03-07'.*pass documents"):
        largest("2020-03-07", "2020-09")
    with pytest.raises(ValueError, match="both groups"):
        largest("2020", "2020-09", counts, rows)


@pytest.mark.parametrize(
    "question",
    [
        ("time", "1999", "2020-09"),
        ("time", "2020-03", "2030-01-01"),
        ("time", "2020-03", pd.Timestamp("2030-01-01 09:00")),
        ("age", 30, 200),
    ],
)
def test_values_outside_the_data_are_refused(year, question):
    model, *data = year
    for given in ([], data):
        with pytest.raises(ValueError, match=r"has no cluster for .*its data run from"):
            model.difference(*question, *given)


@pytest.mark.parametrize("months", [MONTHS, MONTHS.tz_localize("Europe/Berlin")])
def test_a_month_is_never_answered_by_its_neighbour(months):
    timeline = Timeline("x", n_clusters=18 if months.tz else 9)
    model = HMDP(2, [timeline], random_state=0).fit(ones(180), table(months.repeat(10)))
    with pytest.raises(ValueError, match="do not line up"):
        model.difference("x", "2019-11", "2020-03")


def test_formulas_and_prevalence_read_times_as_contexts_do(year):
    model, counts, rows = year
    month = rows["time"].dt.to_period("M").dt.start_time
    expected = model.effects("x", counts, table(month))["estimate"]
    for spelt in (month.dt.strftime("%m.%Y").astype(float), month.dt.strftime("%b %Y")):
        np.testing.assert_allclose(model.effects("x", counts, table(spelt))["estimate"], expected)
    assert model.effects("C(x)", counts, table(spelt))["term"].nunique() == 12
    labels = model.prevalence("x", counts, table(spelt))["cluster"].unique()
    assert labels[:3].tolist() == ["Jan 2020", "Feb 2020", "Mar 2020"]
    seconds = table(rows["time"].to_numpy().astype("M8[s]").astype(int))
    assert model.prevalence("x", counts, seconds)["cluster"][0].startswith("2020-01-01")


def test_months_after_a_point_are_not_sorted_as_decimals():
    with pytest.raises(ValueError, match="may be a month or a decimal"):
        Timeline("t").fit(pd.DataFrame({"t": [f"2019.{month}" for month in range(1, 13)]}))
    for years in ([2019.1, 2019.2, 2020.1], [2019.02, 2019.1, 2019.12], [2019.12, 2019.5, 2019.75]):
        assert Timeline("t").fit(pd.DataFrame({"t": years})).spans_[:, 0].tolist() == sorted(years)
