"""The columns that --text names, and options that are given twice."""

from pathlib import Path

import pandas as pd
import pytest
from commands import fails, fit_words, posts, succeeds, table

STREAMED = pytest.mark.parametrize("stream", [[], ["--stream"]])


@STREAMED
def test_several_columns_are_one_text_and_apply_remembers_them(stream):
    data = posts().assign(title=["rain storm", None, "snow"] * 40)
    data.loc[::5, "body"] = None
    data.to_csv("apart.csv", index=False)
    joined = data["body"].fillna("") + " " + data["title"].fillna("")
    data.assign(body=joined).to_csv("joined.csv", index=False)
    succeeds(*fit_words("joined.csv", "joined"), *stream)
    succeeds(*fit_words("apart.csv"), "--text", "title", "--text", "body", *stream)
    assert {"goal", "rain", "snow"} <= set(table("topics")["word"])
    pd.testing.assert_frame_equal(table("topics"), table("topics", "joined"))
    succeeds("apply", "out", "apart.csv", "--out", "new", *stream)
    pd.testing.assert_frame_equal(table("doc_topics", "new"), table("doc_topics", "joined"))


def test_lists_of_words_are_joined_but_not_with_texts():
    rows = {"body": [["a"], None], "tags": [["b c"], ["d"]], "title": ["x", "y"]}
    pd.DataFrame(rows).to_parquet("posts.parquet")
    succeeds(*fit_words("posts.parquet"), "--text", "tags")
    assert set(table("topics")["word"]) == {"a", "b c", "d"}
    assert "cannot be joined" in fails(*fit_words("posts.parquet", "new"), "--text", "title")


@STREAMED
@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ([{"id": "1", "text": "goal match"}], "give the field"),
        ([[0, 2], [1, 1]], "is not a list of words"),
        (["a late goal wins"], "lists of whole texts"),
        ("texts/goal.txt", "names of files"),
        ("https://example.org/goal", "are links"),
    ],
)
def test_a_column_without_texts_is_named(cell, cause, stream):
    pd.DataFrame({"body": [cell] * 3}).to_json("posts.jsonl", orient="records", lines=True)
    output = fails(*fit_words("posts.jsonl"), *stream)
    assert cause in output and "posts.jsonl" in output and "'body'" in output
    assert not Path("out/model.hmdp").exists()


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("fit x.csv --effect a --effect=b", "--effect"),
        ("fit x.csv --stop-words a.txt --stop-words b.txt", "--stop-words"),
        ("fit x.csv --passages --no-passages", "--passages/--no-passages"),
        ("fit x.csv --levels a=1,2 --levels b=1,2 --levels a=2,1", "--levels for 'a'"),
        ("apply m x.csv --sheet 2019 --sheet 2020", "--sheet"),
        ("power x.csv --weight a --weight b", "--weight"),
    ],
)
def test_an_option_that_is_given_twice_is_refused(words, named):
    assert f"{named} is given 2 times" in fails(*words.split(), "--out", "out")


def test_a_setting_that_is_overridden_is_named():
    posts().to_csv("posts.csv", index=False)
    output = succeeds(*fit_words("posts.csv"), "--topics", 1, "--overwrite", "--overwrite")
    assert "--topics is given 2 times; the last is used" in output
    assert set(table("topics")["topic"]) == {0}
