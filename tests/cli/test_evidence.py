"""Effects, clusters, wording and draws. The posts are simulated, with a known slope."""

import html
import os
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import LAW, SPORT, fails, fit_words, sport_topic, succeeds, table
from streams import write_parts

from hmdp_core import load, report
from hmdp_core.cli import streaming

FIT = fit_words("survey.csv")
ASKED = ["--effect", "dose + side", "--cluster", "author", "--wording", "side=left,right"]


def survey(size=400):
    """The share of sport is 0.2 + 0.3 dose. The left calls it soccer, and the right football."""
    rng = np.random.default_rng(0)
    dose, author = rng.uniform(0, 2, size).round(2), np.arange(size) % 20
    side, sport = np.where(author % 2, "left", "right"), rng.random(size) < 0.2 + 0.3 * dose
    own = {"left": "soccer", "right": "football"}
    words = [[*SPORT, own[one]] if yes else LAW for one, yes in zip(side, sport, strict=True)]
    body = [" ".join(rng.choice(some, 20)) for some in words]
    day = pd.Timestamp("2020-01-13") + pd.to_timedelta((dose * 365.2425).round(), "D")
    columns = {"dose": dose, "day": day, "side": side, "author": author, "sport": sport}
    return pd.DataFrame({"body": body, **columns})


@pytest.fixture(autouse=True)
def survey_file(folder_with_posts):
    survey().to_csv("survey.csv", index=False)


def page(folder="out"):
    return " ".join(Path(folder, "report.html").read_text("utf-8").split())


def test_effects_find_the_planted_slope_and_wording_as_python_does():
    said = succeeds(*FIT, *ASKED, "--category", "side", "--keep", "day", "--draws", 40)
    data, model, sport = survey(), load("out/model.hmdp"), sport_topic()
    found, given = table("effects"), (data["body"], data)
    expected = model.effects("dose + side", *given, cluster="author")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-4)
    slope = found.query("topic == @sport and term == 'dose'").iloc[0]
    assert slope["lower"] < 0.3 < slope["upper"] and slope["q"] < 0.001
    assert "2 of 4 effects with q < 0.05" in said and f"dose on topic {sport} " in said
    assert "clustered by <bdi>author</bdi> (20 clusters)" in page() and 'id="effects"' in page()
    trend = table("trends").query("topic == @sport")
    assert {*trend["column"]} == {"dose"}
    assert np.polyfit(trend["value"], trend["share"], 1)[0] == pytest.approx(
        slope["estimate"], 1e-3
    )
    assert Path("out/effects.pdf").read_bytes().count(b"/Type /Page ") == 3
    expected = model.prevalence("side", *given, cluster="author")
    np.testing.assert_allclose(table("prevalence")["upper"], expected["upper"], atol=1e-6)
    telling = table("wording").query("q < 0.01")
    assert telling["word"].tolist() == ["soccer", "football"] and {*telling["topic"]} == {sport}

    written, draws = table("doc_topics"), table("draws")
    assert list(written)[:5] == ["document", "day", "dose", "side", "author"]
    assert written["dose"].equals(data["dose"]) and written["author"].equals(data["author"])
    assert list(draws) == ["draw", "document", "topic_0", "topic_1"] and len(draws) == 40 * 400
    means = draws.groupby("document")["topic_0"].mean()
    np.testing.assert_allclose(means, written["topic_0"], atol=0.05)
    assert table("topic_correlations").loc[0, "topic_1"] < -0.99
    typical = table("typical_documents")
    assert typical["text"].tolist() == data["body"][typical["document"]].tolist()
    assert (data["sport"][typical["document"]].array == (typical["topic"] == sport)).all()

    command = html.unescape(re.sub("</?span>", "", re.search("<pre>(.*)</pre>", page())[1]))
    succeeds(*shlex.split(command)[1:])
    for name in os.listdir("out"):
        same = Path("out", name).read_bytes() == Path("results", name).read_bytes()
        assert same or name == "model.hmdp", name
    succeeds("apply", "out", "survey.csv", *ASKED, "--out", "new")
    pd.testing.assert_frame_equal(table("effects", "new"), found)
    succeeds(*FIT, "--overwrite")
    assert sorted(os.listdir("out")) == sorted(report.RESULTS)


@pytest.mark.parametrize("dates", ["%d.%m.%Y", "%Y%m%d"])
def test_decimal_commas_and_dates_are_numbers_and_times(dates):
    survey().to_csv("survey.csv", sep=";", decimal=",", date_format=dates, index=False)
    succeeds(*FIT, "--effect", "dose")
    succeeds("apply", "out", "survey.csv", "--effect", "day", "--out", "new")
    by_dose, by_year = (table("effects", one)["estimate"][1] for one in ("out", "new"))
    assert abs(by_dose) > 0.2 and by_year == pytest.approx(by_dose, 0.01)
    assert table("trends", "new")["value"][0].startswith("2020-01-")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--effect", "dose +"], "the formula 'dose +' cannot be read"),
        (["--effect", "s(dsoe)"], "survey.csv has no column 'dsoe'; did you mean 'dose'?"),
        (["--effect", "dose + I(2 * dose)"], "the term 'I(2 * dose)' is collinear with 'dose'"),
        (["--effect", "age"], "survey.csv, row 9, column 'age': 'refused' is not a number"),
        (["--effect", "born"], "survey.csv, row 9, column 'born': 'refused' is not a time"),
        (["--effect", "none"], "every row lacks 'none'"),
        (["--effect", "side", "--cluster", "side"], "tell every cluster from the others"),
        (["--effect", "rare"], "a level with a single document"),
        (["--cluster", "none"], "row 2, column 'none': the empty cell names no cluster"),
        (["--wording", "side=left"], "--wording takes two groups"),
        (["--wording", "side=left,rihgt"], "did you mean 'right'?"),
        (["--keep", "sied"], "did you mean 'side'?"),
        (["--draws", 10**7], "fewer --draws"),
        (["--compare-topics", "5,ten"], "--compare-topics takes numbers"),
        (["--passages", "--scheduler", "unused"], "leave out --scheduler"),
        (["--no-passages", "--passage-words", 9], "not both"),
        (["--metadata", "survey.csv"], "--metadata describes a folder"),
    ],
)
def test_a_bad_question_is_refused_before_the_fit(options, message, monkeypatch):
    data = survey().assign(age=[*map(str, range(20))] * 20, born="1990-01-31", none=None)
    data.loc[7, ["age", "born"]] = "refused"
    data["rare"] = data["side"].mask(data.index == 7, "centre")
    data.to_csv("survey.csv", index=False)
    monkeypatch.setattr("hmdp_core.models.hmdp.Fit", None)
    monkeypatch.setattr("hmdp_core.models.hmdp.HMDP.fit_stream", None)
    assert message in fails(*FIT, *options) and not Path("out").exists()


def test_levels_may_look_like_numbers_and_a_warning_becomes_a_note():
    survey().assign(rooms=["1", "2", "3+", None] * 100).to_csv("survey.csv", index=False)
    assert "write C(rooms)" in fails(*FIT, "--effect", "rooms")
    said = succeeds(*FIT, "--effect", "C(rooms)")
    assert said.count("Note: 100 of 400 rows lack 'rooms'") == 1 and "100 of 400 rows" in page()
    assert table("effects")["term"][2] == "C(rooms)[T.3+]"


def test_parts_give_the_answers_of_the_whole_table_or_say_why_not(monkeypatch):
    write_parts(survey(), Path("parts"), 3, "csv")
    for file, out in [("survey.csv", "whole"), ("parts", "out")]:
        succeeds(*fit_words(file, out), *ASKED, "--category", "side")
    for name in ("effects", "wording", "prevalence", "doc_topics"):
        pd.testing.assert_frame_equal(table(name), table(name, "whole"), atol=1e-4)
    monkeypatch.setattr(streaming, "LARGEST_GATHERED", 1000)
    assert "--effect needs all documents in memory" in fails(*fit_words("parts", "new"), *ASKED)
    succeeds(*fit_words("parts"), "--keep", "dose", "--overwrite")
    assert table("doc_topics")["dose"].equals(survey()["dose"])
    assert sorted(os.listdir("out")) == sorted(report.RESULTS)


def test_a_stray_word_in_a_part_is_found():
    data = survey().astype({"dose": object})
    data.loc[399, "dose"] = "much"
    write_parts(data, Path("parts"), 2, "csv")
    assert "row 201 of part-1.csv, column 'dose': 'much'" in fails(*fit_words("parts"), *ASKED)


def test_only_what_an_earlier_run_wrote_is_replaced_or_removed(monkeypatch):
    survey().to_csv("survey.csv", index=False)
    Path("out").mkdir()
    Path("out/effects.csv").write_text("mine")
    succeeds(*FIT, "--draws", 1, "--wording", "side=left,right", "--compare-topics", 2)
    Path("out/draws.csv").write_text("mine too")
    succeeds("apply", "out", "survey.csv", "--out", "out", "--overwrite")
    own, scores = {"effects.csv", "draws.csv"}, {"topic_counts.csv", "topic_counts.pdf"}
    assert set(os.listdir("out")) == {*report.RESULTS, *own, *scores}
    succeeds(*FIT, "--stream", "--overwrite")
    assert set(os.listdir("out")) == {*report.RESULTS, *own}
    monkeypatch.delattr("hmdp_core.cli.running._fit_whole")
    assert "effects.csv was not written by hmdp" in fails(*FIT, "--effect", "dose", "--overwrite")
    assert [Path("out", name).read_text() for name in sorted(own)] == ["mine too", "mine"]


def test_a_group_of_one_cluster_has_no_wording():
    survey().to_csv("survey.csv", index=False)
    said = fails(*FIT, "--wording", "author=1,2", "--cluster", "author")
    assert "the group '1' has the same 'author'" in said


@pytest.mark.parametrize(("order", "day"), [("day", "2021-06-01"), ("month", "2021-01-06")])
def test_breaks_follow_the_order_of_dates(order, day):
    rows = survey()[["body"]].assign(time=pd.date_range("2020-07-01", periods=400))
    rows.to_csv("survey.csv", index=False)
    succeeds(*FIT, "--timeline", "time", "--breaks", "time=1/6/2021", f"--{order}-first")
    before = table("prevalence").query("documents > 0")["documents"].iloc[0]
    assert before == (rows["time"] < day).sum()
