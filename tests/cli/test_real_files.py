"""Files as people have them."""

from pathlib import Path

import pytest
from commands import fails, fit_words, posts, sizes, succeeds, table

FIT = fit_words("posts.csv")


def test_empty_documents_at_both_ends_of_a_single_column_are_kept():
    Path("posts.csv").write_text('body\n""\ngoal cup\n""\n')
    assert "3 documents: 2 empty" in succeeds(*FIT)
    assert table("doc_topics")["document"].tolist() == [0, 1, 2]


def test_documents_name_their_rows_if_some_were_skipped():
    Path("posts.csv").write_text("body,desk\n,\ngoal cup,a\n\nvote law,b\n")
    assert "Skipped 2 rows" in succeeds(*FIT)
    assert table("doc_topics")["row"].tolist() == [3, 5]


@pytest.mark.parametrize(("separator", "decimal"), ["\t.", "\t,", ";,", ";."])
def test_degrees_are_never_thousands(separator, decimal):
    data = posts(4).assign(lat=50.123, lon=7.456)
    data.to_csv("posts.csv", sep=separator, decimal=decimal, index=False)
    succeeds(*FIT, "--place", "lat,lon")
    assert sizes("place") == {"50.0000, 7.0000": 4}


def test_na_is_a_missing_answer_unless_it_is_among_the_levels():
    posts(3).assign(rank=["low", "NA", "high"]).to_csv("posts.csv", index=False)
    succeeds(*FIT, "--ordinal", "rank", "--levels", "rank=low,high")
    assert sizes("rank") == {"(missing)": 1, "low": 1, "high": 1}
    succeeds(*FIT, "--ordinal", "rank", "--levels", "rank=low,NA,high", "--overwrite")
    assert sizes("rank") == {"low": 1, "NA": 1, "high": 1}


def test_a_text_that_a_spreadsheet_ran_as_a_formula_is_told():
    posts(3).assign(body=["goal", "#NAME?", "law"]).to_excel("posts.xlsx", index=False)
    assert "in place of 1 text, such as #NAME? in row 3" in succeeds(*fit_words("posts.xlsx"))


def test_a_promoss_file_points_to_its_folder():
    Path("corpus.txt").write_text("goal\nlaw\n")
    assert "give their folder" in fails("fit", "corpus.txt", "--out", "out")


@pytest.mark.parametrize("times", ["2001\n2002\n", "20010131\n20021231\n"])
def test_years_and_dates_are_not_taken_for_unix_times(times):
    Path("corpus.txt").write_text("goal\nlaw\n")
    Path("meta.txt").write_text(times)
    output = fails("fit", ".", "--meta-params", "T(L2)", "--out", "out")
    assert "meta.txt, line 1" in output and "not a Unix time" in output


def test_blank_lines_are_no_voters():
    Path("voters.csv").write_text("weight\n\n3\n\n4\n\n")
    succeeds("power", "voters.csv", "--weight", "weight", "--quota", "1/2", "--index", "banzhaf")
