"""Files as survey programs, databases, web services and statistics programs export them."""

import bz2
import gzip
import io
import json
import lzma
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from hmdp_core.io.reading import read_pieces, read_table

TEXTS = ["quiet rooms", "more desks", "später öffnen"]
CSV = "\n".join(["text,n", *(f"{text},1" for text in TEXTS)]).encode()


@pytest.fixture(params=["whole", "in pieces"])
def read(request, tmp_path):
    def read(content, *columns, **options):
        (path := tmp_path / "f").write_bytes(content.encode() if type(content) is str else content)
        if request.param == "whole":
            return read_table(path, columns, **options)
        return pd.concat(read_pieces(path, columns, **options))

    return read


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


PACKINGS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
    "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
    "zip": lambda data: zipped(**{"a/": "", "a/b.csv": data, "__MACOSX/a/._b.csv": "\0"}),
}


@pytest.mark.parametrize("name", PACKINGS)
def test_compressions(read, name):
    for content in (CSV, pd.DataFrame({"text": TEXTS}).to_parquet()):
        assert read(PACKINGS[name](content), "text")["text"].tolist() == TEXTS
    with pytest.raises(ValueError, match=f"truncated or damaged {name}"):
        read(PACKINGS[name](CSV)[:-12], "text")


def test_an_archive_of_several_files_names_them(read):
    with pytest.raises(ValueError, match="2 files, not one: 'may', 'june'"):
        read(zipped(may=CSV, june=CSV), "text")


ANSWERS = [[f"2024-03-0{n} 09:00", text] for n, text in enumerate(TEXTS, 1)]
SURVEYS = {
    "qualtrics": [["When", "Q1"], ["Time", "Why?"], ['{"ImportId":"a"}', '{"ImportId":"b"}']],
    "qualtrics for excel": [["EndDate", "Q1"], ["End Date", "Why?"]],
    "old qualtrics": [["V1", "Q1"], ["ResponseID", "Why?"]],
    "surveymonkey": [["Start", "Q1"], [None, "Open-Ended Response"]],
    "surveymonkey in german": [["respondent_id", "Q1"], [None, "Offene Antwort"]],
}


@pytest.mark.parametrize("kind", SURVEYS)
def test_a_survey_has_no_false_respondents(read, kind):
    rows, book = SURVEYS[kind] + ANSWERS, openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(workbook := io.BytesIO())
    tabs = pd.DataFrame(rows).to_csv(header=False, index=False, sep="\t").encode("utf-16")
    for content in (
        pd.DataFrame(rows).to_csv(header=False, index=False),
        tabs,
        workbook.getvalue(),
    ):
        table = read(content, "Q1")
        assert table["Q1"].to_dict() == dict(enumerate(TEXTS, len(SURVEYS[kind]) + 1))
        assert table.attrs["first_row"] == table.index[0]


def test_a_further_answer_to_a_question_is_named_by_its_label(read):
    content = "Respondent ID,Which?,\n,Tea,Other\n1,Tea,\n2,,soup\n"
    assert read(content, "Other")["Other"].dropna().to_dict() == {4: "soup"}


@pytest.mark.parametrize("first", [",,text", "NA,NA,Response", "7,unknown,type"])
def test_a_first_respondent_with_gaps_stays(read, first):
    assert len(read(f"id,age,text\n{first}\n" + "1,30,more desks\n" * 3, "text")) == 4


def test_an_unknown_second_header_is_refused(read):
    with pytest.raises(ValueError, match="row 2 has words wherever"):
        read("a,b,text\nNumber,Age in years,Your wish\n" + "1,30,more desks\n" * 3, "text")


@pytest.mark.parametrize("end", ["\n", "\t\r\n"])
@pytest.mark.parametrize(
    "titles", [['"Smart" desks', "Rooms", "Hours"], ['"Smart desks', "Rooms", 'A 5" nail"']]
)
def test_tabs_without_quoting(read, titles, end):
    content = "TI\tAB\n" + "".join(f"{a}\t{b}{end}" for a, b in zip(titles, TEXTS, strict=True))
    table = read(content, "TI", "AB")
    assert (table["TI"].tolist(), table["AB"].tolist()) == (titles, TEXTS)


POSTS = [{"text": text, "n": 1} for text in TEXTS]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        POSTS,
        {"n": 3, "messages": POSTS, "users": [{"name": "x"}]},
        {"response": {"docs": POSTS}},
        dict(zip("abc", POSTS, strict=True)),
        pd.DataFrame(POSTS).to_dict(),
        pd.DataFrame(POSTS).to_dict("list"),
    ],
    ids=["list", "wrapped", "deep", "by id", "by column", "lists"],
)
def test_the_rows_of_a_json_document_are_found(read, document, indent):
    assert read(json.dumps(document, indent=indent), "text", "n")["text"].tolist() == TEXTS


def test_pages_hold_rows_and_hashtags_do_not(read):
    pages = [{"data": POSTS[:2]}, {"meta": 0}, {"data": POSTS[2:]}]
    assert read("\n".join(map(json.dumps, pages)), "text")["text"].tolist() == TEXTS
    with pytest.raises(ValueError, match="no column 'text'"):
        read('{"body": "a", "hashtags": [{"text": "b"}]}\n' * 2, "text")
    with pytest.raises(ValueError, match="rows under each of 'posts', 'replies'"):
        read(json.dumps({"posts": POSTS, "replies": POSTS}), "text")


def test_keys_within_objects(read):
    big = 2**62 + 1
    posts = [{"user": {"home": {"Town": "Bonn"}, "id": big}}, {"user": None}]
    pa.parquet.write_table(pa.Table.from_pylist(posts), stored := io.BytesIO())
    for content in ("\n".join(map(json.dumps, posts)), stored.getvalue()):
        table = read(content, "user.id", "user.home.town")
        assert table.dropna()[["user.id", "user.home.town"]].to_numpy().tolist() == [[big, "Bonn"]]
        with pytest.raises(ValueError, match="did you mean 'user.id'"):
            read(content, "user.idd")


CODED = pd.DataFrame({"text": [*TEXTS[:2], ""], "mood": [2, 1, 2], "other": [1, 2, 1]})
LABELS = {"mood": {1: "low", 2: "high"}, "other": {1: "same", 2: "same"}}


def check_coded(table):
    assert table["text"].dropna().to_dict() == {1: TEXTS[0], 2: TEXTS[1]}
    assert table["mood"].tolist() == ["high", "low", "high"]
    assert table["mood"].cat.categories.tolist() == ["low", "high"]


@pytest.mark.parametrize("version", [114, 118])
def test_stata(read, version):
    CODED.to_stata(file := io.BytesIO(), version=version, value_labels=LABELS)
    check_coded(read(file.getvalue(), "text", "mood"))
    with pytest.raises(ValueError, match="not a Stata file that can be read"):
        read(file.getvalue()[:400], "text")


def test_spss(read, tmp_path, monkeypatch):
    pyreadstat.write_sav(CODED, str(tmp_path / "a.sav"), variable_value_labels=LABELS)
    check_coded(read(content := (tmp_path / "a.sav").read_bytes(), "text", "mood"))
    with pytest.raises(ValueError, match="not an SPSS file that can be read"):
        read(content[:200], "text")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(ValueError, match='needs the extra "spss"'):
        read(content, "text")


def test_the_advice_is_never_the_encoding_that_failed(read):
    with pytest.raises(ValueError, match="row 2, column 'text': .* not cp1252 .* such as utf-8"):
        read(b"text,n\n\x81,1\n", "text", encoding="cp1252")
