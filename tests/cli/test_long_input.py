"""Long documents, in a table, in parts and in a folder of text files."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import LAW, SPORT, fails, fit_words, sizes, sport_topic, succeeds, table
from streams import write_parts

from hmdp_core.cli import streaming
from hmdp_core.text import passages

FIT = [*fit_words("speeches.csv"), "--category", "party"]


def speeches():
    """Simulated. Each opens with law, and has its ``sport`` paragraphs of four at the end."""
    rng, sport = np.random.default_rng(0), [1, 3] * 10

    def speech(n):
        themes = [LAW[:4]] * (4 - n) + [SPORT] * n  # "bill" is a stop word
        return "\n\n".join(" ".join(rng.choice(theme, 150)) for theme in themes)

    columns = {"body": [*map(speech, sport)], "party": ["A", "B"] * 10, "sport": sport}
    return pd.DataFrame({"name": [f"s{n}" for n in range(20)], **columns})


@pytest.fixture(autouse=True)
def speeches_file(folder_with_posts):
    speeches().to_csv("speeches.csv", index=False)


def test_long_documents_are_split_and_counted_whole():
    data = speeches()
    data.loc[20] = ["empty", None, "A", 0]
    data.loc[0, "body"] += " goal" * 50
    data.to_csv("speeches.csv", index=False)
    said = succeeds(*FIT, "--id", "name", "--effect", "party")
    assert "21 documents: 1 empty" in said and "split into 81 passages" in said
    assert "81 passages" in Path("out/report.html").read_text("utf-8")
    wholes, parts, sport = table("doc_topics"), table("passage_topics"), f"topic_{sport_topic()}"
    assert wholes["name"].equals(data["name"]) and sizes("party") == {"A": 11, "B": 10}
    np.testing.assert_allclose(wholes[sport][:20], [200 / 650, *data["sport"][1:20] / 4], atol=0.01)
    assert parts["words"][:4].tolist() == [150, 150, 150, 200]
    assert "\n\n".join(parts.query("name == 's3'")["text"]) == data["body"][3]
    assert wholes[sport][20] == parts[sport][80]
    assert table("effects")["estimate"].abs()[1] == pytest.approx(0.5, abs=0.02)

    Path("short.csv").write_text(f"body,party\n{'goal cup ' * 150},A\nvote,B\n")
    assert "3 passages of about 150 words, as in" in succeeds(
        "apply", "out", "short.csv", "--out=b"
    )
    succeeds("apply", "out", "short.csv", "--no-passages", "--out=b", "--overwrite")
    assert "passage_topics.csv" not in os.listdir("b")
    assert "--no-passages" in Path("b/report.html").read_text("utf-8")


@pytest.mark.parametrize("options", [[], ["--no-passages"]])
def test_a_quote_is_the_passage_with_most_of_the_topic(options):
    assert ("passages" in succeeds(*FIT, *options)) == (not options)
    quotes = table("typical_documents").query(f"topic == {sport_topic()}")["text"]
    assert len(quotes) and all({*quote.split()} == {*SPORT} for quote in quotes)


def test_parts_are_split_too_unless_they_are_too_large(monkeypatch):
    write_parts(speeches(), Path("parts"), 3, "csv")
    succeeds(*FIT, "--out", "whole")
    succeeds(*fit_words("parts"), "--category", "party")
    for name in ("doc_topics", "passage_topics", "prevalence"):
        pd.testing.assert_frame_equal(table(name), table(name, "whole"))
    monkeypatch.setattr(streaming, "LARGEST_GATHERED", 1000)
    assert "as in the fit needs all documents" in fails("apply", "out", "parts", "--out", "new")
    assert "long, but were left whole" in succeeds(*fit_words("parts", "new"))


def test_a_folder_of_texts_gives_what_its_table_gives():
    data = speeches()
    Path("texts").mkdir()
    for name, body in zip(data["name"], data["body"], strict=True):
        Path("texts", f"{name}.txt").write_text(body)
    Path("texts/photo.png").touch()
    data[::-1].drop(columns="body").rename(columns=str.title).to_csv("about.csv", index=False)
    words = ["fit", Path("texts").resolve(), *FIT[4:], "--passage-words", 300]
    assert "without --metadata, has no column 'party'" in fails(*words)
    assert "photo.png" in succeeds(*words, "--metadata", Path("about.csv").resolve())
    assert os.getcwd() not in Path("out/report.html").read_text("utf-8")
    succeeds(*FIT, "--passage-words", 300, "--out", "whole")
    succeeds("apply", "whole", "texts", "--metadata", "about.csv", "--out", "new")
    for folder in ("out", "new"):
        found = table("doc_topics", folder)
        assert found.pop("file").equals(data["name"] + ".txt")
        pd.testing.assert_frame_equal(found, table("doc_topics", "whole"))
    assert len(table("passage_topics", "new")) == 40


def long_texts(size=24):
    rng = np.random.default_rng(0)
    body = [" ".join(rng.choice(SPORT if n % 3 else LAW, 600)) for n in range(size)]
    return pd.DataFrame({"body": body, "party": ["A", "B"] * (size // 2)})


@pytest.mark.parametrize("more", [[], ["--stream"]])
def test_saved_passages_are_clustered_by_their_document(more):
    passages(long_texts(), "body").to_csv("speeches.csv", index=False)
    assert "taken for passages" in succeeds(*FIT, *more)
    assert sizes("party") == {"A": 12, "B": 12}
    assert len(table("doc_topics")) == 96
    assert "split already" in fails(*FIT, *more, "--passages", "--overwrite")


def test_a_column_of_passages_stops_only_the_default():
    long_texts().assign(passage=1).to_csv("speeches.csv", index=False)
    assert "left whole" in succeeds(*FIT)
    assert "96 passages" in succeeds(*FIT, "--passages", "--overwrite")
