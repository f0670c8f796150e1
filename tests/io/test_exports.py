"""Files as survey programs, databases, web services and statistics programs export them."""

import bz2
import gzip
import io
import json
import lzma
import os
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest
from typer.testing import CliRunner

from hmdp_core.cli import app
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


def test_a_row_without_a_respondent_is_not_dropped_on_a_guess(read):
    assert len(read("respondent_id,collector_id,text\n,,Offene Antwort\n1,5,Tee\n", "text")) == 1
    assert len(read("respondent_id,age,text\n,30,tea\n1,40,soup\n", "text")) == 2
    with pytest.raises(ValueError, match="row 2 has no number"):
        read("respondent_id,text\n,tea\n1,soup\n", "text")


def test_an_unknown_second_header_is_refused(read):
    with pytest.raises(ValueError, match="row 2 has no number or date wherever"):
        read("a,b,text\nNumber,Age in years,Your wish\n" + "1,30,more desks\n" * 3, "text")


@pytest.mark.parametrize("end", ["\n", "\t\r\n"])
@pytest.mark.parametrize(
    "titles", [['"Smart" desks', "Rooms", "Hours"], ['"Smart desks', "Rooms", 'A 5" nail"']]
)
def test_tabs_without_quoting(read, titles, end):
    content = "TI\tAB\n" + "".join(f"{a}\t{b}{end}" for a, b in zip(titles, TEXTS, strict=True))
    table = read(content, "TI", "AB")
    assert (table["TI"].tolist(), table["AB"].tolist()) == (titles, TEXTS)


def test_a_quoted_tab_is_no_further_column(read):
    assert read('a\tb\t\nx\t"y\tz"\t\n', "b")["b"].tolist() == ["y\tz"]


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


@pytest.mark.parametrize("separator", " \t,")
def test_write_table_of_r_has_row_names_and_backslashes(read, separator):
    rows = [['"text"', '"n"'], ['"1"', r'"a \"big\" day"', "7"], ['"3"', '"b, c"', "NA"]]
    table = read("\n".join(map(separator.join, rows)), "text", "n")
    assert table[["text", "n"]].to_numpy().tolist() == [['a "big" day', "7"], ["b, c", "NA"]]


def test_backslashes_escape_quotes_only_where_nothing_else_fits(read):
    spark = 'text,n\n"say \\"no\\", C:\\\\",1\n'
    assert read(spark, "text")["text"].tolist() == ['say "no", C:\\']
    assert read('text,n\n"C:\\",1\n"D:\\",2\n', "text")["text"].tolist() == ["C:\\", "D:\\"]


def test_a_rule_below_the_header_is_no_row(read):
    assert read("| g | text |\n|:--|---|\n| a | flu |\n", "g")["g"].tolist() == ["a"]


def test_a_first_row_with_missing_values_is_data(read):
    rows = "".join(f"{n},{n},flu\n" for n in range(5))
    assert len(read(f"id,age,text\nNULL,n/a,cold\n{rows}", "text")) == 6


def test_exports_of_telegram_twitter_and_reddit(read):
    texts = ["flu", ["more ", {"type": "bold", "text": "desks"}]]
    chat = {"name": "x", "messages": [{"text": one, "text_entities": []} for one in texts]}
    assert read(json.dumps(chat), "text")["text"].tolist() == ["flu", "more desks"]
    posts = [{"kind": "t3", "data": {"title": one}} for one in TEXTS]
    for content in (
        f"window.YTD.tweets.part0 = {json.dumps(posts, indent=1)}",
        json.dumps({"kind": "Listing", "data": {"after": None, "children": posts}}),
        "\n".join(json.dumps({"data": [{"title": one}]}) for one in TEXTS),
    ):
        assert read(content, "data.title")["data.title"].tolist() == TEXTS


def test_a_later_piece_may_lack_a_nested_key(read, monkeypatch):
    monkeypatch.setattr("hmdp_core.io.reading.PIECE_BYTES", 30)
    table = read('{"a": {"b": "flu"}}\n' + '{"c": 1}\n' * 20, "a.b")
    assert table["a.b"].notna().tolist() == [True] + [False] * 20


def test_spss_labels_among_missing_and_unlabelled_values(read, tmp_path):
    table = pd.DataFrame({"mood": [5, None, 2, 1, 9], "age": [30, 99, 7, 30, 41]})
    labels = {"mood": {1: "poor", 5: "good", 9: "refused"}, "age": {99: "refused"}}
    missing, path = {"mood": [9], "age": [99]}, tmp_path / "a.sav"
    pyreadstat.write_sav(table, path, variable_value_labels=labels, missing_ranges=missing)
    table = read(path.read_bytes(), "mood", "age")
    assert table["mood"].cat.categories.tolist() == ["poor", "2", "good"]
    assert table["mood"].cat.codes.tolist() == [2, -1, 1, 0, -1]
    assert table["age"].sum() == 108


def test_periods_in_parquet_stay_periods_in_a_new_process(tmp_path):
    pd.DataFrame({"m": pd.PeriodIndex(["2020-03"], freq="M")}).to_parquet(path := tmp_path / "f")
    code = f"from hmdp_core.io.reading import read_table; print(read_table({str(path)!r}).m[1])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "2020-03"


def test_numbers_of_stata_stay_numbers_if_no_label_is_used(read):
    labels, data = {"age": {99: "refused"}}, io.BytesIO()
    pd.DataFrame({"age": [30, None, 7]}).to_stata(data, value_labels=labels)
    assert read(data.getvalue(), "age")["age"].sum() == 37


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_cannot_be_streamed(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    given = ["fit", str(pipe), "--text", "text", "--stream", "--out", str(tmp_path / "out")]
    assert "is a pipe" in CliRunner().invoke(app, given).output
