import os
from pathlib import Path

import numpy as np
import pandas as pd
from commands import fails, fit_words, posts, sizes, sport_topic, succeeds, table

from hmdp_core import HMDP, LDA, Category, report

FIT = [*fit_words("posts.csv"), *"--timeline time --cycle time:week --category desk".split()]
APPLY = ["apply", "out/model.hmdp", "new.csv", "--out", "new"]


def test_the_same_rows_get_the_same_results():
    succeeds(*FIT, "--stem", "--place", "lat,lon", "--ordinal", "rank", "--levels", "rank=low,high")
    posts().iloc[:, ::-1].rename(columns=str.upper).to_csv("new.csv", sep=";", index=False)
    succeeds(*APPLY, "--text", "body")
    assert sorted(os.listdir("new")) == sorted(report.TABLES)
    # A fit's prevalence comes from the model's summary, which is rounded, and from its own priors.
    for name, error in {
        "doc_topics": 0,
        "topics": 0,
        "importance": 0.005,
        "prevalence": 0.01,
    }.items():
        pd.testing.assert_frame_equal(table(name), table(name, "new"), atol=error)


def test_importance_is_that_in_the_new_documents():
    succeeds(*fit_words("posts.csv"), "--category", "desk")
    posts(600).assign(desk=["NA", "EU"] * 300).to_csv("new.csv", index=False)
    succeeds(*APPLY)
    assert table("importance")["share"].item() > 0.9
    assert table("importance", "new")["share"].item() < 0.02


def test_a_model_without_a_summary_streams_even_if_a_part_has_no_words():
    data = posts()
    HMDP(2, [Category("desk")], random_state=0).partial_fit(data["body"], data).save("m.hmdp")
    Path("parts").mkdir()
    data[:7].assign(body="zebra").to_csv("parts/a.csv", index=False)
    data.to_csv("parts/b.csv", index=False)
    succeeds("apply", "m.hmdp", "parts", "--text", "body", "--out", "out")
    assert sizes("desk") == {"EU": 80, "NA": 47} and table("importance")["share"].item() > 0.9


def test_what_the_fit_never_saw_is_kept_and_told():
    succeeds(*FIT)
    rows = "goal cup,1999-01-01,UN\nzebra,2020-02-03, NA \nvote law,,\n"
    Path("new.csv").write_text(f"body,time,desk\n{rows}")
    printed = succeeds(*APPLY, "--text", "body")
    assert "3 documents: 1 empty" in printed
    assert "desk: 1 document with a value that the fit never saw" in printed
    assert "time: 1 document outside the fit's range" in printed
    assert sizes("desk", "new") == {"(missing)": 1, "NA": 1, "UN": 1}
    assert (table("doc_topics", "new")[f"topic_{sport_topic()}"] > 0.5).tolist() == [
        True,
        True,
        False,
    ]
    Path("new.csv").write_text("body,time,desk\nzebra,,\n")
    assert "1 empty" in succeeds(*APPLY, "--text", "body", "--overwrite")


def test_an_ambiguous_date_is_asked_about():
    succeeds(*FIT)
    Path("new.csv").write_text("body,time,desk\ngoal,03/02/2020,NA\n")
    assert "new.csv, row 2, column 'time'" in fails(*APPLY, "--text", "body")
    succeeds(*APPLY, "--text", "body", "--day-first")
    assert sizes("time:week", "new") == {"Mon 00:00": 1}


def test_a_lacking_column_or_a_damaged_model_is_named():
    succeeds(*FIT)
    posts().rename(columns={"desk": "desks"}).to_csv("new.csv", index=False)
    assert "new.csv has no column 'desk'; did you mean 'desks'?" in fails(*APPLY, "--text", "body")
    model = Path("out/model.hmdp")
    for content in (model.read_bytes()[:3000], b"", b"body,time\n"):
        model.write_bytes(content)
        assert "model.hmdp is damaged, or is not a saved model" in fails(*APPLY)
    assert not Path("new").exists()


def test_a_model_from_python_needs_to_be_told_the_column():
    data = posts()
    model = LDA(2, random_state=0).fit(data["body"])
    model.save("lda.hmdp")
    words = ["apply", "lda.hmdp", "posts.csv", "--out", "new"]
    assert "--text" in fails(*words)
    succeeds(*words, "--text", "body")
    np.testing.assert_allclose(
        table("doc_topics", "new").iloc[:, 1:], model.transform(data["body"]), atol=1e-6
    )
    assert table("prevalence", "new").empty


def test_results_never_lie_beside_another_model():
    succeeds(*FIT)
    succeeds(*FIT, "--out", "new")
    words = ["apply", "out", "posts.csv", "--text", "body", "--overwrite", "--out"]
    assert "another model" in fails(*words, "new")
    succeeds(*words, "out")


def test_the_model_remembers_its_columns_and_the_order_of_dates():
    succeeds(*FIT, "--id", "key", "--day-first")
    Path("new.csv").write_text("text,body,time,desk,key\nvote,goal,03/02/2020,UN,07\n")
    assert "with the day first, as in the fit" in succeeds(*APPLY)
    row = table("doc_topics", "new").iloc[0]
    assert (
        row["key"] == "07" and row[f"topic_{sport_topic()}"] > 0.4
    )  # a third of the posts are on sport
    assert sizes("time:week", "new") == {"Mon 00:00": 1}
    Path("new.csv").write_text("body,time,desk\ngoal,02/13/2020,UN\n")
    assert "does not have the day first" in fails(*APPLY, "--overwrite")
    succeeds(*APPLY, "--overwrite", "--month-first")
