"""Parts give the files that the whole table gives."""

import os
from pathlib import Path

import pandas as pd
import pytest
from commands import fails, fit_words, posts, sizes, succeeds, table
from streams import write_parts

from hmdp_core import HMDP, load
from hmdp_core.cli import streaming
from hmdp_core.inference import folds
from hmdp_core.report import RESULTS, streamed

CONTEXTS = ["--timeline", "time", "--category", "desk", "--place", "lat,lon", "--id", "key"]


@pytest.fixture
def small_sample(monkeypatch):
    """So that passes over all documents follow."""
    posts(600).to_csv("posts.csv", index=False)
    monkeypatch.setitem(HMDP.fit_stream.__kwdefaults__, "sample_tokens", 100)


def assert_same_tables(folder, other):
    for name in ("topics", "doc_topics", "importance", "context_weights", "prevalence"):
        pd.testing.assert_frame_equal(table(name, folder), table(name, other), atol=2e-3)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_fit_and_apply_on_parts(kind):
    write_parts(posts(), Path("parts"), 11, kind)
    said = succeeds(*fit_words("posts.csv", "whole"), *CONTEXTS).splitlines()[0]
    assert succeeds(*fit_words("parts"), *CONTEXTS).splitlines()[0] == said
    assert sorted(os.listdir("out")) == sorted(RESULTS)
    assert_same_tables("out", "whole")
    assert " of part-" in Path("out/report.html").read_text("utf-8")
    said = succeeds("apply", "out", "posts.csv", "--out", "one").splitlines()[0]
    assert succeeds("apply", "out", "parts", "--out", "many").splitlines()[0] == said
    assert_same_tables("many", "one")


def test_a_large_file_streams_and_its_examples_are_a_sample(monkeypatch):
    monkeypatch.setattr(streaming, "LARGEST_FILE", 100)
    monkeypatch.setattr(streamed, "SAMPLE_ROWS", 100)
    said = succeeds(*fit_words("posts.csv"))
    assert "120 documents" in said and "random sample of 100 documents" in said


def test_links_are_gathered_from_all_parts():
    write_parts(posts().assign(cites=[None] * 119 + ["NA"]), Path("parts"), 3, "csv")
    succeeds(*fit_words("parts"), "--network", "desk:cites")
    assert load("out/model.hmdp").contexts[0].parents == {"EU": ["NA"]}


def test_the_fit_is_kept_until_the_results_are_written(monkeypatch, small_sample):
    def full_disk(*args):
        raise OSError("no space left")

    succeeds(*fit_words("posts.csv", "whole"), "--stream")
    with monkeypatch.context() as patch:
        patch.setattr(streamed, "write_others", full_disk)
        assert "no space left" in fails(*fit_words("posts.csv"), "--stream")
    assert os.listdir("out") == [streaming.CHECKPOINT]
    assert "random_state" in fails(*fit_words("posts.csv"), "--stream", "--seed", 1)
    monkeypatch.setattr(folds.Folds, "__init__", None)
    succeeds(*fit_words("posts.csv"), "--stream")
    assert sorted(os.listdir("out")) == sorted(RESULTS)
    assert_same_tables("out", "whole")


def test_faults_leave_nothing():
    broken = posts().astype({"time": str})
    broken.loc[100, "time"] = "soon"
    write_parts(broken, Path("parts"), 2, "csv")
    assert "part-1.csv, row 42, column 'time'" in fails(*fit_words("parts"), *CONTEXTS)
    assert "among the parts" in fails(*fit_words("parts", "parts/out"))
    assert sorted(os.listdir()) == ["parts", "posts.csv"]


def test_a_stream_without_words_is_explained_in_the_commands_terms():
    said = fails(*fit_words("posts.csv"), "--stream", "--min-df", 500)
    assert "posts.csv, column 'body': no word is left" in said and "--min-df" in said


def test_empty_parts_are_passed_over():
    write_parts(posts(), Path("parts"), 2, "csv")
    Path("parts/a.csv").touch()
    assert "120 documents" in succeeds(*fit_words("parts"), *CONTEXTS)
    assert "a.csv has no rows" in fails(*fit_words("parts/a.csv", "none"), "--stream")


def test_fit_and_apply_refuse_a_bad_value_alike():
    succeeds(*fit_words("posts.csv"), *CONTEXTS)
    write_parts(posts().assign(lat=[0] * 119 + ["north"]), Path("parts"), 2, "csv")
    said = fails(*fit_words("parts", "new"), *CONTEXTS)
    assert "part-1.csv, row 61, column 'lat'" in said
    assert fails("apply", "out", "parts", "--out", "new") == said


def test_a_fit_in_passes_tells_importance_and_is_not_called_short(small_sample):
    words = ["fit", "posts.csv", "--text", "body", "--category", "desk", "--stream", "--out", "out"]
    assert "cut the fit short" not in succeeds(*words)
    assert table("importance")["share"].item() > 0.9 and sizes("desk") == {"EU": 400, "NA": 200}
    assert "cut the fit short" in succeeds(*words, "--overwrite", "--max-iter", 8)


def test_only_a_stream_warns_of_many_duplicates():
    pd.concat([posts()] * 2).to_csv("posts.csv", index=False)
    assert "reposts" not in succeeds(*fit_words("posts.csv", "whole"))
    assert "reposts" in succeeds(*fit_words("posts.csv"), "--stream")


def test_a_missing_value_in_one_part_adds_no_levels():
    ranks = posts().assign(desk=[1, 2, 3] * 40)
    write_parts(ranks[:60], Path("parts"), 1, "csv")
    ranks.loc[119, "desk"] = None
    ranks[60:].to_csv("parts/part-1.csv", index=False)
    assert ",2.0," in Path("parts/part-1.csv").read_text()
    succeeds(*fit_words("parts"), "--category", "desk")
    assert sizes("desk") == {"(missing)": 1, "1": 40, "2": 40, "3": 39}
    succeeds(*fit_words("parts/part-0.csv", "first"), "--category", "desk")
    succeeds("apply", "first", "parts/part-1.csv", "--out", "second")
    assert sizes("desk", "second") == {"(missing)": 1, "1": 20, "2": 20, "3": 19}


def test_a_stream_at_its_limit_of_passes_does_not_blame_max_iter(small_sample, monkeypatch):
    monkeypatch.setattr("hmdp_core.inference.constants.STAGE_TOKENS", 1)
    said = succeeds(*fit_words("posts.csv"), "--stream", "--max-iter", 2000)
    assert not load("out/model.hmdp").converged_
    assert "limit of passes" in said and "cut the fit short" not in said
