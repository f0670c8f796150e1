"""Seeds, curation, the number of topics, and the contexts with options of their own."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import fails, fit_words, hmdp, page_data, posts, sizes, succeeds, table

from hmdp_core import load
from hmdp_core.cli.wordlists import seeds_in

FIT = fit_words("posts.csv")
SEEDS = {"Sport": ["goal", "cup"], "Law & order": ["vote", "high court"]}


def page(folder="out"):
    return Path(folder, "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("seeds.txt", "Sport: goal, cup\nLaw & order: vote, high court"),
        ("seeds.txt", "\ufeff#\r\n\r\nSport :goal;\r\nLaw & order: vote\thigh court\nsport: cup"),
        ("seeds.yaml", "Sport: [goal, cup]\n'Law & order': [\"vote\", 'high court']"),
        ("seeds.csv", "Word;Topic\ngoal;Sport\nvote, high court;Law & order\ncup;Sport\n"),
    ],
)  # fmt: skip
def test_seeds_are_read_as_people_write_them(name, content):
    Path(name).write_bytes(content.encode())
    assert seeds_in(Path(name), None) == SEEDS


@pytest.mark.parametrize("line", ["goal, cup", "Sport:", ": goal", "Sport: goal Law: vote"])
def test_a_bad_line_of_seeds_is_named(line):
    Path("seeds.txt").write_text(f"Law: vote\n\n{line}\n")
    assert "seeds.txt, line 3 needs one name" in fails(*FIT, "--seeds", "seeds.txt")


def test_a_seeded_topic_has_its_name_and_a_stray_seed_is_told():
    Path("seeds.txt").write_text("Sport: goal, zebra\n")
    assert "'zebra': not in the documents" in succeeds(*FIT, "--seeds", "seeds.txt")
    assert {*table("topics").query("name == 'Sport' and rank <= 5")["word"]} >= {"goal", "coach"}
    assert "zebra" in page() and list(table("doc_topics"))[1] == "topic_0_Sport"


@pytest.mark.parametrize(
    "more", [["--stream"], ["--effect=desk", "--wording=odd=0,1", "--draws=2"]]
)
def test_a_curation_shows_in_every_file(more):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"{theme}w{n}" for n in rng.integers(6, size=9)) for theme in "abcd" * 50]
    data = pd.DataFrame({"body": texts, "desk": [*"AABB"] * 50, "odd": np.arange(200) // 100})
    data.to_csv("posts.csv", index=False)
    succeeds(*FIT, "--topics", 4, "--category", "desk")
    first = table("topics").query("rank == 1")
    a, b, c, d = first.sort_values("word")["topic"].tolist()
    name = "=<b>$x_$"
    Path("c.json").write_text(json.dumps({"names": {a: name}, "merge": [[a, b]], "hide": [d]}))
    words = ["apply", "out", "posts.csv", "--curation", "c.json", *more, "--out"]
    assert "an input" in fails(*words, "out", "--overwrite")
    succeeds(*words, "new")
    assert load("new/model.hmdp").topic_names_.to_dict() == {a: name, c: ""}
    for file in Path("new").glob("*.csv"):
        found = table(file.stem, "new")
        if "topic" in found:
            assert {*zip(found["topic"], found["name"], strict=True)} == {(a, f"'{name}"), (c, "")}
        assert {*found.filter(regex="^topic_")} in (set(), {f"topic_{a}_b_x_", f"topic_{c}"})
    merged = table("doc_topics")[[f"topic_{a}", f"topic_{b}"]].sum(axis=1)
    np.testing.assert_allclose(table("doc_topics", "new")[f"topic_{a}_b_x_"], merged, atol=2e-6)
    assert name not in page("new")
    assert {one["number"]: one["name"] for one in page_data("new")["topics"]} == {a: name, c: ""}


def test_a_bad_curation_is_named():
    succeeds(*FIT)
    words = ["apply", "out", "posts.csv", "--curation", "c.json", "--out", "new"]
    assert "c.json does not exist" in fails(*words)
    Path("c.json").write_text('{"hide": [7]}')
    assert "the curation file c.json" in fails(*words) and not Path("new").exists()


def test_the_number_of_topics_is_chosen_and_compared():
    data = posts(300)
    data.assign(body=data["body"] + " news").to_csv("posts.csv", index=False)
    succeeds(*FIT, "--topics", "auto", "--compare-topics", "2, 1", "--max-df", 0.9)
    scores = table("topic_counts").set_index("n_topics")["perplexity"]
    assert 4.75 < scores[2] < 5.25 and scores[1] > 8  # each theme has five words
    assert Path("out/topic_counts.pdf").read_bytes().startswith(b"%PDF")
    assert list(table("doc_topics")) == ["document", "topic_0", "topic_1"]
    assert "news" not in {*table("topics")["word"]} and "more than 90% of the documents" in page()
    succeeds("apply", "out", "posts.csv", "--out", "out", "--overwrite")
    assert "topic_counts.csv" in os.listdir("out")  # it belongs to the model, which stayed
    assert hmdp(*FIT, "--topics", "many").exit_code == 2


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_tags_vectors_periods_and_breaks(kind):
    data, rng = posts(), np.random.default_rng(0)
    sport, listed = data["desk"] == "NA", {"csv": str, "parquet": list}[kind]
    tags = [["Ann", "Bo"] if one else ["Bo"] for one in sport]
    data["by"] = [*map(";".join, tags)] if kind == "csv" else tags
    data["vector"] = [listed((rng.normal(size=2) + [9 * one, 3]).tolist()) for one in sport]
    data["age"], data["sent:year"] = range(120), data["time"]
    getattr(data, f"to_{kind}")("data", index=False)
    options = (
        "--tags by --embedding vector --timeline time:quarter --ordinal age --breaks age=18,65"
    )
    succeeds(*fit_words("data"), *options.split(), "--timeline", "sent:year")
    quarters = data.groupby(data["time"].dt.quarter).size()
    assert sizes("time") == {f"2020-Q{n}": size for n, size in quarters.items()}
    assert sizes("age") == {"under 18": 18, "18 to under 65": 47, "65 and over": 55}
    assert sizes("by") == {"Ann": 40, "Bo": 120} and len(sizes("sent:year")) > 1
    for words in (
        "2 tags",
        "timeline of 4 quarters",
        "3 steps, cut at 18, 65",
        "vectors in a graph",
    ):
        assert words in page()
    kinds = [one["views"][0]["kind"] for one in page_data()["covariates"]]
    assert kinds == ["time", "time", "ordered", "levels", "levels"]
    quoted = json.dumps([one["quotes"] for one in page_data()["topics"]])
    assert "vector:" not in quoted and "by: Ann;" in quoted
    assert "never saw" not in succeeds("apply", "out", "data", "--stream", "--out", "new")
    assert sizes("by", "new") == sizes("by")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--timeline tiem:month", "has no column 'tiem'; did you mean 'time'?"),
        ("--breaks lat=1,2", "for a column given to --ordinal or --timeline"),
        ("--ordinal lat --breaks lat=2,1", "'1' is not above the break before"),
        ("--timeline time:month --breaks time=2020-06-01", "period or breaks for 'time', not both"),
        ("--embedding desk", "row 42, column 'desk': 'EU' is not a vector"),
        ("--tags desk --own-words desk", "'desk' cannot have any"),
        ("--max-df 1.5", "max_df"),
    ],
)
def test_a_bad_context_is_named_before_the_fit(options, message, monkeypatch):
    monkeypatch.setattr("hmdp_core.models.hmdp.Fit", None)
    assert message in fails(*FIT, *options.split())
