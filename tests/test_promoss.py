import numpy as np
import pandas as pd
import pytest
from commands import fails, posts, sizes, succeeds, table
from sklearn.datasets import dump_svmlight_file

from hmdp_core import HMDP, load
from hmdp_core.promoss import read_promoss

ALL = "G(1000);T(L1000,Y100,M10,W20,D10);O;N"
CORPUS = {
    "corpus": "flu shots\n\ncold\u2028days\n",
    "meta": "50.4,7.6;86400;3;NA\n;NA;;\n-1,200;0;2.5; b\n",
}
TEXTS = {"texts": "0,1 a b\n01,1\n", "groups": "0 0 1 2\n0 1 0\n1 1 1\n"}


def write(folder, files, encoding="utf-8", end="\n"):
    for name, text in files.items():
        file = folder / (name if name == "wordsets" else f"{name}.txt")
        file.write_bytes(text.replace("\n", end).encode(encoding))
    return folder


@pytest.mark.parametrize("saved", [(), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_corpus_is_read_with_its_description(tmp_path, saved):
    documents, metadata, contexts = read_promoss(write(tmp_path, CORPUS, *saved), ALL)
    assert documents.tolist() == [["flu", "shots"], [], ["cold\u2028days"]]
    assert metadata.loc[1].tolist() == [50.4, 7.6, pd.Timestamp("1970-01-02", tz="UTC"), 3, "NA"]
    assert metadata.loc[2].isna().all() and metadata.loc[3, "nominal"] == "b"
    assert {one.name_: one.get_params().get("n_clusters") for one in contexts} == {
        "place": 1000, "time": 1000, "time:year": 100, "time:month": 10, "time:week": 20,
        "time:day": 10, "ordinal": None, "nominal": None,
    }  # fmt: skip


def test_a_corpus_alone_keeps_every_token_or_those_of_its_vocabulary(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"corpus": "the U.S.  x\n\n#2 of the\n\n"}))
    assert read_promoss(".").documents.tolist() == [["the", "U.S.", "x"], [], ["#2", "of", "the"]]
    succeeds("fit", ".", "--topics", 1, "--out", "out")
    assert set(table("topics")["word"]) == {"the", "U.S.", "x", "#2", "of"}
    write(tmp_path, {"words": "the\nU.S.\nunused\n"})
    assert read_promoss(".").documents.tolist() == [["the", "U.S."], [], ["the"]]


@pytest.mark.parametrize("zero_based", [True, False])
def test_wordsets_give_their_counts(tmp_path, zero_based):
    counts, words = np.array([[2, 0, 1], [0, 0, 0], [0, 3, 1]]), ["a", "new york", "z"]
    dump_svmlight_file(counts, [2, 0, 2], str(tmp_path / "wordsets"), zero_based=zero_based)
    write(tmp_path, {"words": "\n".join(words), "meta": "x\ny\nx"})
    documents, metadata, _ = read_promoss(tmp_path, "N")
    assert [[one.count(word) for word in words] for one in documents] == counts.tolist()
    assert metadata["nominal"].tolist() == ["x", "y", "x"]


def test_wordsets_may_be_unsorted_and_have_empty_lines(tmp_path):
    write(tmp_path, {"wordsets": "2 1:1 0:2\n\n1:1.0\n", "words": "a\nb\n"})
    assert read_promoss(tmp_path).documents.tolist() == [["b", "a", "a"], [], ["b"]]


def test_text_has_an_order_and_further_values_are_ignored(tmp_path):
    write(tmp_path, {"corpus": "a\n" * 4, "meta": "b;1\n10;2;3\na\n9;\n"})
    _, metadata, [order] = read_promoss(tmp_path, "O")
    assert list(metadata) == ["ordinal"]
    assert order.fit(metadata).groups(metadata).tolist() == [4, 2, 3, 1]


def test_a_cyclic_value_borrows_around_its_ring(tmp_path, monkeypatch):
    hours = np.arange(48) % 24
    monkeypatch.chdir(write(tmp_path, {"corpus": "a b\n" * 48, "meta": "\n".join(map(str, hours))}))
    _, metadata, [ring] = read_promoss(".", "C(6)")
    parents = ring.fit(metadata).graph().toarray()[ring.groups(metadata)]
    starts = [{int(label) for label in np.array(ring.labels())[row]} for row in parents]
    assert starts == [{(hour // 4 * 4 + step) % 24 for step in (-4, 0, 4)} for hour in hours]
    succeeds("fit", ".", "--meta-params", "C(6)", "--topics", 1, "--out", "out")
    succeeds("apply", "out", ".", "--out", "new")


def test_a_model_that_took_the_lines_for_texts_still_does(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"corpus": "Goal, MATCH!\nVote; LAW.\n", "meta": "a\nb\n"}))
    model = HMDP(2, random_state=0).fit(["goal match", "vote law"] * 50)
    model.reading_ = {"text": None, "meta_params": "N"}  # as format 4 has it
    model.save("old.hmdp")
    succeeds("apply", "old.hmdp", ".", "--out", "out")
    expected = load("old.hmdp").transform(["goal match", "vote law"])
    np.testing.assert_allclose(table("doc_topics").filter(like="topic_"), expected, atol=1e-3)


def test_groups_have_just_their_given_parents(tmp_path):
    documents, metadata, contexts = read_promoss(write(tmp_path, TEXTS))
    assert documents.tolist() == [["a", "b"], []]
    first = contexts[0].fit(metadata)
    parents = first.graph().toarray()[first.groups(metadata)]
    assert [np.array(first.labels())[row].tolist() for row in parents] == [["1", "2"], ["0"]]


@pytest.mark.parametrize(
    ("files", "description", "message"),
    [
        (CORPUS, None, "needs a description"),
        (CORPUS, "G(10);X;O;N", "part 2 of"),
        (CORPUS, "G(0);T(L1);O;N", "0 clusters"),
        (CORPUS, "G(9);T(L1);O;N;N", "meta.txt, line 1: .* does not have the 5 values"),
        ({"wordsets": "1 0:1"}, None, "words.txt does not exist"),
        ({"wordsets": "1 0:1\n1 1:0.5", "words": "a\nb"}, None, "wordsets, line 2: .* whole"),
        ({"wordsets": "1 0:1\n1 2:1", "words": "a\nb"}, None, "line 2: .* beyond the 2 words"),
        ({"wordsets": "1 1:1", "words": "a\nb"}, None, "from 0 or from 1"),
        ({"wordsets": "1 0:999999999", "words": "a"}, None, "more than 500,000,000 tokens"),
        (CORPUS | {"meta": "a\nb\n"}, "N", "meta.txt ends at line 2, .*corpus.txt .* line 3"),
        (CORPUS | {"meta": "1,2\n1,2\n100,2"}, "G(2)", "meta.txt, line 3: '100' is not a latitude"),
        (CORPUS | {"meta": "1,2\n1,5,2,5\n1,2"}, "G(2)", "line 2: .* is not latitude,longitude"),
        (CORPUS | {"meta": "1\n1414776600000\n1"}, "T(L2)", "line 2: .* Unix time in seconds"),
        (CORPUS | {"corpus": "\n"}, ALL, "corpus.txt is empty"),
        ({"corpus": "flu"}, "N", "meta.txt does not exist"),
        (TEXTS | {"texts": "0,1 a\n0 b\n"}, None, "texts.txt, line 2: .* begin with g0,g1"),
        (TEXTS | {"texts": "0,1 a\n\n0,7 b\n"}, None, "texts.txt, line 3: '7' is not a group"),
        (TEXTS | {"groups": "0 0 1\n0 1\n"}, None, "groups.txt, line 2"),
        (TEXTS | {"groups": "0 0 1\n0 0 2\n"}, None, "groups.txt, line 2: .* repeats a group"),
        (TEXTS | {"groups": "0 0 1\n2 0 2\n"}, None, "groups.txt, line 2: .* skips a context"),
        ({}, None, "neither corpus.txt"),
    ],
)  # fmt: skip
def test_errors_name_file_and_line(tmp_path, files, description, message):
    with pytest.raises(ValueError, match=message):
        read_promoss(write(tmp_path, files), description)


def test_the_command_fits_and_applies_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = posts()
    meta = [
        f"{r.lat},{r.lon};{r.time.timestamp():.0f};{r.Index};{r.desk}" for r in data.itertuples()
    ]
    write(tmp_path, TEXTS | {"corpus": "\n".join(data["body"]), "meta": "\n".join(meta)})
    described = ["--meta-params", "G(2);T(L5,W7);O;N"]
    succeeds("fit", ".", *described, "--topics", 2, "--out", "out")
    assert sizes("time:week") == {"Mon 00:00": 40, "Thu 00:00": 80}
    succeeds("apply", "out", ".", *described, "--out", "new")
    pd.testing.assert_frame_equal(table("doc_topics"), table("doc_topics", "new"))
    assert "--text is for a table" in fails("fit", ".", "--text", "x", "--out", "groups")
    succeeds("fit", ".", "--topics", 2, "--out", "groups")
    assert sizes("context_0", "groups") == {"0": 1, "1": 1}
    assert "which the model needs" in fails("apply", "groups", ".", *described, "--out", "other")
