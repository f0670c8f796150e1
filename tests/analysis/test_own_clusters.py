"""Passed documents are described by their own dates, places and levels."""

import numpy as np
import pandas as pd
import pytest
from planted import draw_counts, match

from hmdp_core import HMDP, Category, Place, Timeline
from hmdp_core.analysis.spans import span_of

CONTEXTS = [Timeline("time"), Category("desk", own_words=True), Place("lat", "lon")]
LISBON, BERLIN, SYDNEY, NEW_YORK = (38.7, -9.1), (52.5, 13.4), (-33.9, 151.2), (40.7, -74.0)


def posts(rng, year, desks, towns, size=2000):
    """The second half of the year adds 0.3 to topic 0; a desk and a town add 0.25 to 1 and 2."""
    day, (desk, town) = rng.integers(364, size=size), rng.integers(2, size=(2, size))
    table = pd.DataFrame(rng.normal(np.array(towns)[town], 0.2), columns=["lat", "lon"])
    table["time"] = pd.Timestamp(year) + pd.to_timedelta(day, "D")
    table["desk"] = np.array(desks)[desk]
    mean = 0.05 + np.column_stack([0.3 * (day >= 182), 0.25 * desk, 0.25 * town])
    return draw_counts(3 * np.column_stack([mean, 1 - mean.sum(axis=1)]), rng, 30), table


@pytest.fixture(scope="module", params=range(3))
def case(request):
    rng = np.random.default_rng(request.param)
    model = HMDP(4, CONTEXTS, random_state=request.param, verbose=False)
    model.fit(*posts(rng, "2023", ["a", "b"], [LISBON, BERLIN]))
    return model, match(model, 4)[0], posts(rng, "2021", ["c", "d"], [SYDNEY, NEW_YORK])


def shares(model, name, topic, new):
    return model.prevalence(name, *new).query("topic == @topic and documents > 0")


def mean_of(rows):
    return np.average(rows["share"], weights=rows["documents"])


def test_prevalence_has_the_new_dates_levels_and_places(case):
    model, topics, new = case
    found = shares(model, "time", topics[0], new)
    assert found["cluster"].str.startswith("2021").all() and len(found) > 30
    assert [mean_of(found[:15]), mean_of(found[-15:])] == pytest.approx([0.05, 0.35], abs=0.04)
    found = shares(model, "desk", topics[1], new).set_index("cluster")["share"]
    assert found.to_dict() == pytest.approx({"c": 0.05, "d": 0.3}, abs=0.04)
    found = shares(model, "place", topics[2], new)
    sydney, new_york = (found[found["cluster"].str.match(x)] for x in ("-3[34]", "4[01].*-7"))
    assert sydney["documents"].sum() + new_york["documents"].sum() == len(new[1])
    assert [mean_of(sydney), mean_of(new_york)] == pytest.approx([0.05, 0.3], abs=0.04)


@pytest.mark.parametrize("adjust", [False, True])
def test_differences_between_new_groups(case, adjust):
    model, topics, new = case
    for topic, name, a, b in [(1, "desk", "d", "c"), (2, "place", NEW_YORK, SYDNEY)][: 2 - adjust]:
        found = model.difference(name, a, b, *new, adjust=adjust).iloc[topics[topic]]
        assert found["difference"] == pytest.approx(0.25, abs=0.04 if name == "desk" else 0.1)


def test_adjusting_sees_that_new_levels_tell_the_group(case):
    model, _, (counts, table) = case
    table = table.assign(desk=np.where(table["time"] < "2021-07-01", "c", "d"))
    with pytest.raises(ValueError, match="not identified"):
        model.difference("time", "2021-Q1", "2021-Q4", counts, table, adjust="desk")


def test_importance_is_that_of_the_new_documents(case):
    model, _, new = case
    assert np.allclose(model.importance(*new)["share"], model.importance()["share"], atol=0.05)


def test_old_nodes_keep_what_they_had_and_priors_stay(case):
    model, _, (_, table) = case
    old, before = model.fitted_, model.topic_prior(table)
    new = old.describing(table, ["time", "desk"])
    assert new.contexts["place"] is old.contexts["place"]
    assert new.describing(table, ["time", "desk"]) is new
    for f, name in enumerate(old.contexts):
        kept = np.append(np.isin(new.contexts[name].labels(), old.contexts[name].labels()), True)
        pairs = [
            (x.group_sizes, x.own_words.shares, x.own_words.counts.toarray()) for x in (old, new)
        ]
        for was, now in zip(*pairs, strict=True):
            assert np.array_equal(now[new.graph.span(f)][kept], was[old.graph.span(f)])
            assert not now[new.graph.span(f)][~kept].any()
        assert np.array_equal(new.parts[new.graph.span(f)][kept], old.parts[old.graph.span(f)])
    assert np.allclose(new.prior_means(new.placed(table)[1]).sum(axis=1), 1, atol=1e-4)
    assert np.array_equal(model.topic_prior(table), before)


def test_a_week_is_exactly_its_documents(case):
    model, _, (counts, table) = case
    weeks = table.assign(week=table["time"].dt.strftime("%G-W%V"))
    found, wanted = (
        model.difference(name, "2021-W40", "2021-W10", counts, weeks)["difference"]
        for name in ("time", "week")
    )
    assert np.allclose(found, wanted, atol=0.02)


@pytest.mark.parametrize("period", ["week", "month", "quarter", "year", "decade"])
def test_the_label_of_a_period_names_its_span(period):
    days = pd.DataFrame({"time": pd.date_range("1968-12-20", "1981-01-10", freq="5D")})
    periods, runs = Timeline("time", period=period).fit(days), Timeline("time").fit(days)
    spans = [span_of(runs, label) for label in periods.labels()[1:]]
    assert np.array_equal(spans, periods.spans_.round())


def test_decades_of_numbers_and_weeks_that_do_not_exist():
    years = Timeline("time").fit(pd.DataFrame({"time": [1969, 1985]}))
    assert span_of(years, "1970s") == (1970, 1980)
    assert span_of(years, "1975s") is span_of(years, "1970-W10") is None
    days = Timeline("time").fit(pd.DataFrame({"time": ["2021-03-04"]}))
    assert span_of(days, "2021-W53") is None
