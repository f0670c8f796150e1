"""The page reckons for itself. Its numbers must be those of the package."""

import json

import numpy as np
import pandas as pd
import pytest
from commands import page_data, succeeds, table
from reading import by_topic, dots, figure, go, numbers_in, press, saved, saved_table, simulated

from hmdp_core import load, text

ENGINES = ["chromium", "firefox"]
BOUNDED = ["difference", "lower", "upper"]


@pytest.fixture(scope="module")
def given():
    data = simulated()
    return data["body"], data


def compare_by(page, name, scale=None):
    go(page, "compare")
    for menu, label in [("#compare-by", name), ("#compare-scale", scale)]:
        if label:
            page.select_option(menu, label=label)
            go(page, page.evaluate("location.hash"))


def choose(page, group, *levels):
    for box in page.locator(f"#group-{group} .levels label").all():
        wanted = box.locator("bdi").inner_text() in levels
        if wanted or box.locator("input").get_attribute("type") == "checkbox":
            box.locator("input").set_checked(wanted)


def assert_shows(page, expected, error=1e-5):
    found = by_topic(saved_table(page.locator("#comparison figure"))).iloc[:, -3:]
    assert found.index.tolist() == expected["topic"].tolist()
    np.testing.assert_allclose(found, expected[BOUNDED], atol=error)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_comparison_is_that_of_difference(visit, fitted, given, engine):
    page, model = visit(fitted, engine), load(fitted / "model.hmdp")
    compare_by(page, "desk")
    choose(page, "a", "A", "C")
    choose(page, "b", "D")
    assert_shows(page, expected := model.difference("desk", ["A", "C"], "D"))
    page.reload()
    press(chart := page.locator("#comparison figure"), "Table")
    for row in chart.locator("tbody tr").all():
        topic, *_, value, lower, upper = numbers_in(row.inner_text())
        assert [value, lower, upper] == pytest.approx(
            [*100 * expected.loc[topic, BOUNDED]], abs=0.051
        )
    drawn = {k: x for one in dots(chart) for k, x in zip(one["customdata"], one["x"], strict=True)}
    assert drawn == pytest.approx((100 * expected["difference"]).to_dict(), abs=1e-3)
    page.get_by_role("checkbox", name="All others").check()
    assert_shows(page, model.difference("desk", ["A", "C"], ["B", "D"]))
    page.get_by_role("checkbox", name="All others").uncheck()
    choose(page, "b", "C")
    assert "Both groups hold C" in page.inner_text("#comparison")

    compare_by(page, "time", "month")
    for group, ends in {"a": ["2022-01", "2022-12"], "b": ["2021-01", "2021-03"]}.items():
        for box, label in zip(page.locator(f"#group-{group} select").all(), ends, strict=True):
            box.select_option(label=label)
    assert_shows(page, model.difference("time", "2022", "2021-Q1", *given), 1e-4)


def test_each_finding_has_the_numbers_of_its_comparison(visit, fitted):
    page = visit(fitted)
    found = page.locator(".findings li:has([data-chart])").all()
    texts = [one.inner_text() for one in found]
    assert any(one.startswith("law") and "where desk is A" in one for one in texts)
    assert any(one.startswith("sport") and "rises with time" in one for one in texts)
    for one, told in zip(found, texts, strict=True):
        topic = int(one.locator("[data-chart]").get_attribute("data-chart"))
        one.get_by_role("link", name="Compare").click()
        row = by_topic(saved_table(page.locator("#comparison figure"))).loc[topic]
        assert numbers_in(told)[-3:] == pytest.approx([*100 * row[-3:]], abs=0.051)
        page.go_back()


def test_the_charts_show_the_tables_numbers(visit, fitted):
    page, rows = visit(fitted), table("prevalence", fitted).query("topic == 2")
    importance = saved_table(figure(page, "What each context explains"))
    expected = table("importance", fitted).set_index("context").loc[importance.index]
    np.testing.assert_allclose(importance, expected.iloc[:, :3], atol=1e-6)
    go(page, "topic-2")
    for name in ("desk", "place"):
        chart, expected = figure(page, f"share by {name}"), rows[rows["context"] == name]
        columns = ["documents", "share", "lower", "upper"]
        np.testing.assert_allclose(saved_table(chart), expected[columns], atol=1e-4)
    np.testing.assert_allclose(
        dots(chart)[0]["marker"]["color"], 100 * expected["share"], atol=1e-3
    )


def test_clustered_comparisons_effects_and_wording_are_the_packages(visit, fitted, given, tmp_path):
    asked = "--cluster author --effect desk --wording desk=A,B --out".split()
    succeeds("apply", fitted, fitted.parent / "posts.csv", *asked, tmp_path)
    page, model = visit(tmp_path), load(fitted / "model.hmdp")
    compare_by(page, "desk")
    choose(page, "a", "C")
    choose(page, "b", "A")
    assert_shows(page, model.difference("desk", "C", "A", *given, cluster="author"))
    go(page, "effects")
    page.get_by_label("Term").select_option(label="desk[T.C]")
    expected = table("effects", tmp_path).query("term == 'desk[T.C]'")
    found = by_topic(saved_table(figure(page, "Effect of")))
    np.testing.assert_allclose(found, expected[["estimate", "lower", "upper", "q"]], rtol=1e-3)
    go(page, "topic-1")
    found = saved_table(figure(page, "wording in A against B"))
    expected = table("wording", tmp_path).query("topic == 1").set_index("word").loc[found.index]
    np.testing.assert_allclose(found, expected[["estimate", "lower", "upper", "q"]], rtol=1e-3)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_curation_outlives_a_reload_and_is_the_one_that_curate_takes(
    visit, fitted, engine, tmp_path
):
    page = visit(fitted, engine)
    go(page, "curate")
    page.select_option("#merge-1", index=0)
    page.focus("#merge-1")
    page.select_option("#merge-1", "3")
    press(page, "Merge")
    page.click("#hide-0")
    page.fill("#name-2", 'Ünï "two"')
    page.fill("#name-3", 'Ünï "two"')
    assert page.is_disabled("#save-curation") and "Two topics" in page.inner_text("#objection")
    page.locator("#name-3").press_sequentially("!")
    page.reload()
    (file := tmp_path / "curation.json").write_bytes(saved(page, "Save curation.json"))
    names = page.input_value("#name-2"), page.input_value("#name-3")
    assert names[0] == 'Ünï "two"' == names[1].replace("!", "") != names[1]
    model = load(fitted / "model.hmdp").curate(file=file)
    assert model.topic_names_.to_dict() == {2: names[0], 3: names[1]}
    compare_by(page, "desk")
    assert_shows(page, model.difference("desk", "A", "B"))
    go(page, "findings")
    linked = page.locator(".findings a[data-topic]:visible b").all_inner_texts()
    assert {*linked} <= {names[0]} and page.is_visible("#outdated")

    go(page, "curate")
    (copy := tmp_path / "copy.html").write_bytes(saved(page, "Save a copy of the page"))
    assert {*visit(copy, engine).locator(".tiles b").all_inner_texts()} == {*names}


def test_a_curation_file_downloads_and_opens_and_a_bad_one_changes_nothing(visit, fitted, tmp_path):
    page, plain = visit(fitted), {"names": {"0": "Law"}, "merge": [[0, 2, 1]], "hide": [3]}
    go(page, "curate")
    for content in (plain | {"hide": [9]}, plain):
        assert page.locator("#editor li").count() == 4
        (file := tmp_path / "mine.json").write_text(json.dumps(content))
        page.set_input_files("#curation-file", file)
        page.wait_for_selector("#part-1" if content == plain else "text=has no topic 9")
    with page.expect_download() as download:
        press(page, "Save curation.json")
    found = json.loads(download.value.path().read_text("utf-8"))
    assert found in (plain, plain | {"merge": [[0, 1, 2]]})
    page.click("#part-1")
    assert page.locator("#editor li").count() == 3


@pytest.mark.parametrize("more", [[], ["--stream"]])
def test_new_documents_are_drawn_at_their_own_dates_places_and_levels(
    visit, fitted, more, tmp_path
):
    new = simulated(900, seed=1)
    new = new.assign(lat=new["lat"] - 84, lon=new["lon"] + 143, body=new["body"] + " zebra" * 14)
    new["time"] += pd.Timedelta(days=1461)
    new["desk"] = new["desk"].replace({"A": "New", "B": "Newer"})
    new.to_csv(file := tmp_path / "new.csv", index=False)
    succeeds("apply", fitted, file, *more, "--out", tmp_path)
    page = visit(tmp_path)
    assert "50% of the words are unknown" in (said := page.inner_text("aside")) and "zebra" in said
    law = next(x for x in page_data(tmp_path)["topics"] if x["words"][0][0].startswith("law"))
    go(page, f"topic-{law['number']}")
    years = [{x[:4] for x in one["x"]} for one in dots(figure(page, "share by time"))]
    assert years == [{"2021", "2022"}, {"2025", "2026"}]
    own, fits = (dots(one)[0] for one in figure(page, "share by place").all())
    assert -38 < min(own["y"]) <= max(own["y"]) < -30 and min(fits["y"]) > 45
    desks = saved_table(figure(page, "share by desk")).query("Of == 'new documents'")
    assert desks["Documents"].to_dict() == new["desk"].value_counts().to_dict()
    assert desks.loc["New", "Lower"] > desks.loc["Newer", "Upper"]


@pytest.mark.parametrize("more", [[], ["--stream"], ["--effect=desk", "--passages"]])
def test_without_quotes_the_page_has_no_text_id_or_rare_level(fitted, more, tmp_path):
    data = simulated(300).assign(key=[f"SECRET{n}" for n in range(300)])
    data.loc[0, ["desk", "time"]] = "SECRET desk", pd.Timestamp("1970-03-04")
    data["body"] += " The SECRET."
    data.loc[1, "body"] += " secretive" * 500
    data.to_csv(file := tmp_path / "new.csv", index=False)
    for folder, hiding in [(tmp_path / "open", []), (tmp_path / "shared", ["--no-quotes"])]:
        succeeds("apply", fitted, file, "--id", "key", *more, *hiding, "--out", folder)
        page = (folder / "report.html").read_text("utf-8")
        page = page[: page.index("<script>")]
        for private in ("The SECRET", "SECRET desk", "key: SECRET", "secretive", "1970-03"):
            assert (private in page) != bool(hiding), private
        assert ("text" in table("typical_documents", folder)) != bool(hiding)


def test_a_comparison_of_passages_is_that_of_difference(visit, tmp_path):
    posts = simulated().assign(body=lambda rows: rows["body"].str.capitalize() + ".")
    long = posts.groupby(["desk", "author"], as_index=False)["body"].agg(" ".join)
    long = long.groupby(["desk", long.index // 4])["body"].agg(" ".join).reset_index("desk")
    long.to_csv(tmp_path / "long.csv", index=False)
    options = "--text body --passages --category desk --topics 4 --out".split()
    succeeds("fit", tmp_path / "long.csv", *options, tmp_path / "out")
    page, cut = visit(tmp_path / "out"), text.passages(long, "body")
    assert len(cut) > 2 * len(long)
    compare_by(page, "desk")
    choose(page, "a", "C")
    choose(page, "b", "A")
    model = load(tmp_path / "out/model.hmdp")
    assert_shows(page, model.difference("desk", "C", "A", cut["body"], cut))


def test_numbers_that_the_formula_takes_for_levels_are_compared_and_have_no_trend(
    visit, fitted, tmp_path
):
    asked = "--effect", "C(author)", "--out", tmp_path
    succeeds("apply", fitted, fitted.parent / "posts.csv", *asked)
    page = visit(tmp_path)
    go(page, "topic-0")
    assert figure(page, "share by author").count() == 1
    assert not figure(page, "trend in").count()
