"""A file in pieces must read as the whole file does."""

import gzip

import pandas as pd
import pyarrow as pa
import pytest

from hmdp_core.checks import TEXT
from hmdp_core.io import columnar, delimited, folders, reading
from hmdp_core.io.reading import read_table

TEXTS = ["plain", 'two\nlines, "quoted"', "Köln", None, "a;b\tc", "cr\r\nlf"]
TABLE = pd.DataFrame({"id": [f"{n:04}" for n in range(600)], "text": TEXTS * 100})
CSV = TABLE.to_csv(index=False)
FILES = {
    "csv": CSV.encode(),
    "gzip": gzip.compress(CSV.encode()),
    "utf-16": CSV.encode("utf-16"),
    "no last line end": CSV.rstrip().encode(),
    "title": ("Our posts\r\n\r\n" + TABLE.to_csv(sep=";", lineterminator="\r\n")).encode(),
    "late bare quotes": b"id\ttext\n" + b"1\tplain\n" * 300 + b'2\t"so" he said\n3\t"open\n' * 9,
    "inner quote": b"id,text\n" + b'1,a 5" disk\n2,"x\ny"\n\n' * 200,
    "late spaces": b"id,text\n" + b'1,"a, b"\n' * 200 + b'2, "c,\n ""d"""\n' * 200,
    "long cells": b"id,text\n" + (b'1,"' + b'a ""b""\n' * 150 + b'"\n') * 5,
    "survey": b"Respondent ID,text\n,Open-Ended Response\n" + b"7,longer hours\n" * 200,
    "pages": b'{"data": [{"text": "a"}, {"text": "b"}], "next": 1}\n{"next": 2}\n' * 50,
    "long lines": b'{"text": ["%b"]}\n' % (b"a" * 800) * 9,
    "zstd": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "one column": b"text\n" + b"one\n\ntwo\n" * 200,
    "json": TABLE.to_json(orient="records", lines=True).encode(),
    "json list": TABLE.to_json(orient="records").encode(),
    "parquet": TABLE.to_parquet(),
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(reading, "PIECE_BYTES", 700)
    monkeypatch.setattr(columnar, "_BATCH_ROWS", 7)


def pieces_of(tmp_path, data, columns=("text",)):
    (tmp_path / "file").write_bytes(data)
    return list(reading.read_pieces(tmp_path / "file", columns))


@pytest.mark.parametrize("kind", FILES)
def test_pieces_make_up_the_table(tmp_path, kind):
    pieces = pieces_of(tmp_path, FILES[kind])
    assert len(pieces) > 2
    whole = read_table(tmp_path / "file", ["text"])[["text"]]
    pd.testing.assert_frame_equal(
        pd.concat(pieces).astype(TEXT), whole.astype(TEXT), check_index_type=False
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CSV.encode() + b"1,2,3\n" + b"4,5\n" * 9, "row 602 has 3 cells, but the header in row 1"),
        (CSV.encode() + b'1,"open\n' + b"4,5\n" * 900, "row 602, column .*: a quotation mark"),
        (
            b"id,text\n" + b"4,5\n" * 900 + b"1,K\xf6ln\n",
            "row 902, column 'text': this is not utf-8",
        ),
        (FILES["json"] + b"{broken\n", "line 601: this is not a whole JSON"),
        (FILES["gzip"][:-20], "damaged gzip"),
        (FILES["parquet"][:-20], "damaged Parquet"),
        (b"id,body\n", "no column 'text'"),
    ],
    ids=range(7),
)
def test_a_late_fault_is_named_by_its_row_in_the_file(tmp_path, data, message):
    with pytest.raises(ValueError, match=f"file.*{message}"):
        pieces_of(tmp_path, data)


LIKES = b"".join(b"post %d;%d,5\n" % (n, n) for n in range(400))  # 80,000 in all


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (LIKES + b"Total;80000\n\n", "row 402 totals the rows above"),
        (b"Total;80.000,0\n" + LIKES, "row 2 totals the rows below"),
    ],
    ids=["last", "first"],
)
def test_totals_are_those_of_the_whole_file(tmp_path, rows, message, pack):
    with pytest.raises(ValueError, match=message):
        pieces_of(tmp_path, pack(b"text;likes\n" + rows))
    with pytest.raises(ValueError, match=message):
        read_table(tmp_path / "file", ["text"])


@pytest.mark.parametrize(
    "rows",
    [LIKES + b"Total recall;7\n", b"a;1\nb;1\nTotal;2\n" * 9 + b"c;1\n"],
    ids=["no sum", "the sum of a piece"],
)
def test_a_document_may_say_total(tmp_path, rows, monkeypatch):
    monkeypatch.setattr(reading, "PIECE_BYTES", 15)  # three rows
    assert sum(map(len, pieces_of(tmp_path, b"text;likes\n" + rows))) == rows.count(b"\n")


def test_an_open_quote_does_not_fill_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "LONGEST_CELL", 2_000)
    with pytest.raises(ValueError, match="row 3, column 'text': a quotation mark opens a cell"):
        pieces_of(tmp_path, b'id,text\n1,a\n2,"open\n' + b"4,5\n" * 9_000 + b'"\n')


def test_a_part_may_have_no_rows(tmp_path):
    assert pieces_of(tmp_path, b"id,text\n") == pieces_of(tmp_path, TABLE[:0].to_parquet()) == []


def test_folders_supply_their_columns(tmp_path):
    TABLE[:2].assign(desk=["a b", None]).to_parquet(tmp_path / "all", partition_cols=["desk"])
    files = folders.files_in(tmp_path / "all")
    table = pd.concat(
        piece for file in files for piece in reading.read_pieces(file, ["id", "desk"])
    )
    assert table.fillna("").sort_values("id").to_numpy().tolist() == [["0000", "a b"], ["0001", ""]]


@pytest.mark.parametrize("data", [b"", b"\n", b"\xef\xbb\xbf", gzip.compress(b"")], ids=range(4))
def test_a_part_may_be_empty(tmp_path, data):
    assert pieces_of(tmp_path, data) == []


def test_a_file_named_twice_is_refused(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text(CSV)
    monkeypatch.chdir(tmp_path)
    for source in ([tmp_path, tmp_path / "a.csv"], [tmp_path, "a.csv"], [".", "."]):
        with pytest.raises(ValueError, match="a.csv is among the parts twice"):
            folders.files_in(source)
