import html
import os
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import fails, fit_words, page_data, posts, sizes, sport_topic, succeeds, table

from hmdp_core import HMDP, Category, Cycle, Ordinal, Place, Timeline, load, report

FIT, CET = fit_words("posts.csv"), ["--timezone", "Europe/Berlin"]
CONTEXTS = "--timeline time --cycle time:week --category desk --place lat,lon".split()


def test_the_command_gives_what_python_gives():
    succeeds(*FIT, *CONTEXTS, "--ordinal", "rank", "--levels", "rank=low, high", "--id", "key")
    data, ordinal = posts(), Ordinal("rank", levels=["low", "high"])
    contexts = [
        Timeline("time"),
        Cycle("time", "week"),
        Category("desk"),
        ordinal,
        Place("lat", "lon"),
    ]
    model = HMDP(2, contexts, max_iter=60, random_state=0)
    shares, written = model.fit_transform(data["body"], data), table("doc_topics")
    assert sorted(os.listdir("out")) == sorted(report.RESULTS)
    assert list(written) == ["document", "key", "topic_0", "topic_1"]
    assert written["key"].tolist() == data["key"].tolist()
    np.testing.assert_allclose(written.iloc[:, 2:], shares, atol=1e-6)
    np.testing.assert_allclose(
        table("context_weights")["weight"], model.context_weights_, atol=1e-6
    )
    importance = table("importance").set_index("context")
    pd.testing.assert_frame_equal(
        importance, model.importance(), check_like=True, check_dtype=False, atol=1e-6
    )
    desks = table("prevalence").query("context == 'desk'")
    bounded = ["share", "lower", "upper"]
    np.testing.assert_allclose(desks[bounded], model.prevalence("desk")[bounded], atol=1e-6)
    rows = table("prevalence")
    assert (empty := rows["documents"] == 0).any() and rows["share"].isna().equals(empty)
    by_desk = desks[desks["topic"] == sport_topic()].set_index("cluster")["share"]
    assert by_desk["NA"] > 0.95 and by_desk["EU"] < 0.05


@pytest.mark.parametrize(
    "save",
    [
        lambda data, path: data.to_csv(path, sep=";", decimal=",", index=False,
            encoding="utf-8-sig", lineterminator="\r\n", date_format="%d.%m.%Y %H:%M"),
        lambda data, path: data.to_csv(path, sep="\t", index=False, encoding="utf-16"),
        lambda data, path: data.to_excel(path, index=False, engine="openpyxl", startrow=2),
        lambda data, path: data.to_parquet(path),
        lambda data, path: data.to_json(path, orient="records", lines=True, date_format="iso"),
        lambda data, path: data.assign(time=data["time"].map(pd.Timestamp.timestamp).astype(int),
            desk=" " + data["desk"]).to_parquet(path),
    ],
    ids="windows tsv excel parquet json unix".split(),
)  # fmt: skip
def test_every_format_gives_the_same_tables(save):
    with open("other", "wb") as file:
        save(posts(), file)
    for file, out in [("posts.csv", "out"), ("other", "same")]:
        succeeds(*fit_words(file, out), *CONTEXTS, "--id", "key")
    for name in ("doc_topics", "prevalence", "topics"):
        pd.testing.assert_frame_equal(table(name), table(name, "same"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--category dsek", "posts.csv has no column 'dsek'; did you mean 'desk'?"),
        ("--timeline desk", "posts.csv, row 42, column 'desk': 'EU' is not a time"),
        ("--place lon,lat", "posts.csv, row 42, column 'lon'"),
        ("--place lat", "--place takes two columns"),
        ("--cycle time", "--cycle takes COLUMN:PERIOD"),
        ("--cycle time:week --timezone Berlin", "--timezone must name a zone"),
        ("--ordinal rank", "'low' is not a number; give the order of text as --levels"),
        ("--ordinal rank --levels rank=low,top", "row 42, column 'rank': 'high' is not among"),
        ("--levels rank=low,high", "for a column given to --ordinal"),
        ("--category desk --category desk", "given twice"),
        ("--category desk --own-words dsek", "has the column 'dsek'; did you mean 'desk'?"),
        ("--own-words desk", "has the column 'desk'; add one, such as --category desk"),
        ("--category desk --own-words desk --stream", "posts.csv would be streamed"),
        ("--network desk", "--network takes COLUMN:FILE"),
        ("--network desk:links.csv", "links.csv does not exist"),
        ("--day-first --month-first", "not both"),
        ("--language germn", "did you mean 'german'?"),
        ("--stop-words absent.txt", "no file absent.txt"),
        ("--min-df 500", "posts.csv, column 'body': no word is left"),
        ("--decimal x", "--decimal takes"),
        ("--meta-params N", "not a folder"),
        ("--out posts.csv/out", "posts.csv is a file"),
    ],
)  # fmt: skip
def test_bad_input_is_named_before_the_fit(options, message, monkeypatch):
    monkeypatch.setattr("hmdp_core.models.hmdp.Fit", None)
    assert message in fails(*FIT, *options.split())
    assert os.listdir() == ["posts.csv"]


def test_too_many_levels_for_the_results_are_refused_before_the_fit(monkeypatch):
    monkeypatch.setattr("hmdp_core.models.hmdp.Fit", None)
    monkeypatch.setattr("hmdp_core.analysis.prevalence.LONGEST_PREVALENCE", 5)
    assert "fewer topics" in fails(*FIT, "--category", "desk")


def test_without_contexts_their_tables_are_empty():
    succeeds(*FIT)
    assert table("importance").empty and table("own_words").empty
    assert list(table("importance"))[:4] == ["context", "share", "share_lower", "share_upper"]
    assert 'id="contexts"' not in Path("out/report.html").read_text("utf-8")


def test_only_a_fit_that_was_cut_short_says_so():
    assert "cut the fit short, after 8 sweeps" in succeeds(*FIT, *CONTEXTS[4:6], "--max-iter", 8)
    posts(1200).to_csv("posts.csv", index=False)
    said = succeeds("fit", "posts.csv", "--text", "body", *CONTEXTS[4:6], "--out", "long")
    assert "Note" not in said


def test_own_words_go_to_the_contexts_of_their_column():
    data = posts(600).assign(site=["A", "B"] * 300)
    data["body"] += data["site"].map({"A": " video video", "B": ""})
    data.to_csv("posts.csv", index=False)
    options = "--category site --own-words site --own-words time --max-iter 200".split()
    succeeds(*FIT, *CONTEXTS, *options)
    model = load("out/model.hmdp")
    own = [name for name, context in model.contexts_.items() if context.own_words]
    assert own == ["time", "time:week", "site"] == table("own_words")["context"].unique().tolist()
    first = table("own_words").query("cluster == 'A' and rank == 1").iloc[0]
    assert first["word"] == "video"
    assert first["share"] == pytest.approx(model.own_words("site").loc["A", "share"], abs=1e-6)
    page = Path("out/report.html").read_text("utf-8")
    assert re.search('id="own-words".*>A</b></td><td dir="auto">video', page, re.DOTALL)
    succeeds("apply", "out", "posts.csv", "--out", "new")
    pd.testing.assert_frame_equal(table("own_words", "new"), table("own_words"))


def test_all_outputs_agree_on_the_topics_in_use_and_their_shares():
    posts(600).to_csv("posts.csv", index=False)
    succeeds("fit", "posts.csv", "--text", "body", "--category", "desk", "--out", "out")
    model, page = load("out/model.hmdp"), Path("out/report.html").read_text("utf-8")
    used, shares = np.flatnonzero(model.topic_shares_).tolist(), table("doc_topics").iloc[:, 1:]
    assert 2 <= len(used) == model.n_active_topics_ < shares.shape[1] == 50
    assert f"<dt>Topics</dt><dd>{len(used)}</dd>" in page
    shown = {one["number"]: 100 * one["share"] for one in page_data()["topics"]}
    assert sorted(map(int, shown)) == used
    assert sorted({*table("topics")["topic"]}) == sorted({*table("prevalence")["topic"]}) == used
    assert np.flatnonzero(shares.any()).tolist() == used
    for topic, share in shown.items():
        assert float(share) == pytest.approx(100 * shares[f"topic_{topic}"].mean(), abs=0.06)
    by_desk = table("prevalence").pivot(index="cluster", columns="topic", values="share")
    means = shares.iloc[:, used].groupby(posts(600)["desk"]).mean()
    np.testing.assert_allclose(by_desk, means, atol=0.01)


def test_an_empty_file_and_a_lacking_option_are_named():
    Path("empty.csv").touch()
    assert "empty.csv is empty" in fails(*fit_words("empty.csv"))
    assert "--text" in fails("fit", "posts.csv", "--out", "out")


def test_ambiguous_dates_need_an_order():
    posts(2).assign(time=["01/02/2020", "01/03/2020"]).to_csv("posts.csv", index=False)
    assert "--day-first" in fails(*FIT, "--timeline", "time")
    for order, days in [("day", ["02-01", "03-01"]), ("month", ["01-02", "01-03"])]:
        succeeds(*FIT, "--timeline", "time", f"--{order}-first", "--overwrite")
        assert list(sizes("time")) == [f"2020-{day}" for day in days]


@pytest.mark.parametrize(
    ("times", "zone", "hours"),
    [
        (["2020-03-28 09:00+01:00", "2020-03-29 09:00+02:00"], [], {"08:00": 2}),
        (["2020-03-28 09:00-05:00", "2020-03-29 09:00-05:00"], [], {"08:00": 2}),
        (["2020-03-28 06:30Z", "2020-03-29 06:30Z"], CET, {"04:00": 1, "08:00": 1}),
        (["2020-03-29 02:30", "2020-10-25 02:30"], CET, {"00:00": 2}),
    ],
)  # fmt: skip
def test_cycles_follow_the_clock_across_summer_time(times, zone, hours):
    posts(2).assign(time=times).to_csv("posts.csv", index=False)
    succeeds(*FIT, "--cycle", "time:day", "--timeline", "time", *zone)
    assert sizes("time:day") == hours


@pytest.mark.parametrize(
    ("values", "first"),
    [
        ([2019, 2020], "2019"),
        ([20191231, 20200101], "2019-12-31"),
        (["12.2019", "01.2020"], "2019-12-01"),
    ],
)
def test_a_timeline_tells_numbers_from_dates(values, first):
    posts(2).assign(time=values).to_csv("posts.csv", index=False)
    succeeds(*FIT, "--timeline", "time", "--category", "time")
    assert next(iter(sizes("time"))) == first and len(sizes("time:category")) == 2


def test_every_row_is_kept_with_its_id():
    keys = ["007", "NA", "-5", "@ann", 'a,"b"\nc', "12345678901234567890123", "=1+1", "+SUM(A1)"]
    texts = ["goal cup", "", "the", "goal cup", "vote law " * 50_000, "law", "cup", "vote"]
    pd.DataFrame({"key": keys, "body": texts}).to_csv("posts.csv", index=False)
    printed = succeeds(*FIT, "--id", "key")
    assert "8 documents: 2 empty (no word of the vocabulary), 1 duplicate." in printed
    assert table("doc_topics")["key"].tolist() == [*keys[:6], "'=1+1", "'+SUM(A1)"]


def test_a_blank_line_of_a_single_column_is_a_document():
    Path("posts.csv").write_text('body\ngoal cup\n\n""\nvote law\n')
    assert "4 documents: 2 empty" in succeeds(*FIT)


def test_one_document_and_many_words_will_do():
    posts(1).assign(body=" ".join(f"w{n}" for n in range(100_000))).to_csv("posts.csv", index=False)
    assert "1 document: 0 empty" in succeeds(*FIT, *CONTEXTS)
    assert len(load("out/model.hmdp").vocabulary_) == 100_000 and len(table("doc_topics")) == 1


def test_a_column_without_values_is_told():
    posts().assign(time=None, lat=None).to_csv("posts.csv", index=False)
    assert "'time' has no value" in succeeds(*FIT, *CONTEXTS, "--ordinal", "lat")
    assert sizes("place") == {"(missing)": 120}


def test_levels_that_look_alike_are_told():
    posts(3).assign(desk=["Café", "cafe\u0301", "EU"]).to_csv("posts.csv", index=False)
    assert "look alike, but count as different levels" in succeeds(*FIT, "--category", "desk")


def test_no_table_holds_a_formula():
    rows = pd.DataFrame({"body": [["=w()", "b"]] * 6, "=c": "=level", "=id": "=1"})
    rows.to_json("posts.jsonl", orient="records", lines=True)
    succeeds(*fit_words("posts.jsonl"), "--category", "=c", "--own-words", "=c", "--id", "=id")
    for name in report.TABLES[:-1]:
        text = Path("out", name).read_text()
        assert text.count("=") == text.count("'=")
        assert "=" in text or name == "topic_correlations.csv"  # it has only numbers


def test_the_options_for_words_reach_the_model():
    Path("posts.csv").write_text("body,x\nDie Häuser und Gärten,1\nEin Haus in Köln,2\n", "cp1252")
    Path("stop.txt").write_text("# towns\nKöln, Bonn\n", "cp1252")
    assert "--encoding" in fails(*FIT)
    succeeds(*FIT, *"--encoding cp1252 --language de --stem --stop-words stop.txt".split())
    assert load("out/model.hmdp").vocabulary_.tolist() == ["gärten", "haus"]
    succeeds(*FIT, *"--encoding cp1252 --language de --keep-stop-words --overwrite".split())
    assert "und" in load("out/model.hmdp").vocabulary_


def test_a_network_comes_from_a_file_or_a_column():
    data = posts()
    data.assign(cites=data["desk"].map({"NA": "EU; UN"})).to_csv("posts.csv", index=False)
    Path("links.csv").write_text("parent,level\nEU,NA\nUN,NA\n")
    for links in ("links.csv", "cites"):
        succeeds(*FIT, "--network", f"desk:{links}", "--overwrite")
        assert load("out/model.hmdp").contexts_["desk"].parents == {"NA": ["EU", "UN"]}
    Path("links.csv").write_text("NA,EU\nNA,UN\n")
    assert "needs a first row" in fails(*FIT, "--network", "desk:links.csv", "--overwrite")


@pytest.mark.parametrize(("desks", "links"), [("{}.0", "1,2"), ("{}", "1.0,2.0")])
def test_links_spell_whole_numbers_either_way(desks, links):
    posts().assign(desk=[*map(desks.format, [1, 2, 3])] * 40).to_csv("posts.csv", index=False)
    Path("links.csv").write_text(f"level,parent\n{links}\n")
    succeeds(*FIT, "--network", "desk:links.csv")
    graph = load("out/model.hmdp").contexts_["desk"].graph().toarray()[1:, 1:]
    assert graph.astype(int).tolist() == [[1, 1, 0], [0, 1, 0], [0, 0, 1]]


def test_links_in_another_case_are_told():
    Path("links.csv").write_text("level,parent\nna,EU\n")
    assert "such as 'na' (did you mean 'NA'?)" in fails(*FIT, "--network", "desk:links.csv")
    Path("links.csv").write_text("level,parent\nNA,eu\n")
    assert "'EU' and 'eu' look alike" in succeeds(*FIT, "--network", "desk:links.csv")


def test_the_command_in_the_report_repeats_the_results():
    succeeds(*fit_words(Path("posts.csv").resolve()), *CONTEXTS, "--stem", "--seed", 5)
    page = Path("out/report.html").read_text("utf-8")
    assert os.getcwd() not in page
    command = html.unescape(re.sub("</?span>", "", re.search("<pre>(.*)</pre>", page)[1]))
    succeeds(*shlex.split(command)[1:])
    assert Path("results/report.html").read_text("utf-8") == page
