"""A folder of text files, with and without a table about them."""

import pandas as pd
import pytest

from hmdp_core.io.cells import numbers
from hmdp_core.io.texts import holds_texts, read_texts


@pytest.fixture
def write(tmp_path):
    def written(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path

    return written


def test_a_file_is_a_row(write):
    hidden = {".c.txt": "x", ".git/d.txt": "x", "README.md": "x", "e.pdf": "x"}
    files = {"10.txt": "Köln\r\nBonn".encode("utf-16"), "2.MD": "NA", "old/a.txt": ""}
    table = read_texts(write(files | hidden))
    assert table.fillna("-").to_dict("list") == {
        "file": ["2.MD", "10.txt", "old/a.txt"],
        "folder": [".", ".", "old"],
        "text": ["NA", "Köln\nBonn", "-"],
    }
    assert table.attrs["notes"][0].endswith("'README.md', 'e.pdf'")


@pytest.mark.parametrize(
    "names",
    [("b", "é"), ("b.txt", "e\u0301.txt"), ("x/b", "x/é"), (r"C:\all\x\B.TXT", " ./x/é.txt")],
)
def test_rows_are_found_by_name_and_errors_name_them(write, names):
    rows = f"year,id\nsoon,{names[1]}\n1990,{names[0]}\n1991,lost\n"
    folder = write({"x/é.txt": "second", "x/b.txt": "first", "about.txt": rows})
    table = read_texts(folder, folder / "about.txt")
    assert table[["text", "year"]].to_numpy().tolist() == [["first", "1990"], ["second", "soon"]]
    assert len(table.attrs["notes"]) == 1 and table.attrs["notes"][0].endswith("no file: 'lost'")
    with pytest.raises(ValueError, match=r"about\.txt, row 2, column 'year'"):
        numbers(table["year"])


def test_no_column_of_the_metadata_is_overwritten(write):
    metadata = pd.DataFrame({"n": [1, 2], "file": [2.0, 1.0], "text": ["b", "a"]})
    table = read_texts(write({"1.txt": "one", "2.txt": "two"}), metadata)
    assert table.to_numpy().tolist() == [["1.txt", "one", 2, "a"], ["2.txt", "two", 1, "b"]]
    assert list(table) == ["file", "text", "n", "metadata_text"] and not metadata.attrs


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("id\nx/1\n2\n", "has no row for 'y/1.txt'"),
        ("id\nx/1\nz/1\n2\n", "has no row for 'y/1.txt'"),
        ("id\nx/1\ny/1\n2\n2.txt\n", "row 5, column 'id': '2.txt' names the same file"),
        ("id\n1\n2\n", "'1' could be any of 'x/1.txt', 'y/1.txt'"),
        ("id\na\n", "no column with the names of the files"),
        ("id,reply\nx/1,2\ny/1,x/1\n2,y/1\n", "'id' and 'reply' could both"),
    ],
)
def test_doubtful_metadata_is_refused(write, rows, message):
    folder = write({"x/1.txt": "a", "y/1.txt": "b", "2.txt": "c", "about.csv": rows})
    with pytest.raises(ValueError, match=message):
        read_texts(folder, folder / "about.csv")


def test_the_encoding_is_asked_for_and_the_size_is_bounded(write, monkeypatch):
    folder = write({"a.txt": "one\nKöln".encode("cp1252")})
    with pytest.raises(ValueError, match=r"a\.txt, line 2: this is not utf-8"):
        read_texts(folder)
    assert read_texts(folder, encoding="cp1252")["text"].tolist() == ["one\nKöln"]
    monkeypatch.setattr("hmdp_core.io.opening.LARGEST_FILE", 7)
    with pytest.raises(ValueError, match="read whole"):
        read_texts(folder)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.txt": "flu", "b.txt": "cold", "about.csv": "id\na\nb"}, True),
        (dict.fromkeys(["a.txt", "b.txt"], "Dear Sir,\nWell, no.\n"), True),
        (dict.fromkeys(["a.txt", "b.txt"], "Friends, Romans\nWell, no.\n"), True),
        ({"corpus.txt": "flu\ncold", "meta.txt": "1\n2"}, False),
        ({"1.csv": "text\nflu", "README.md": "Parts", "notes.txt": "Parts"}, False),
        (dict.fromkeys(["1.txt", "2.txt"], "id\ttext\n1\tflu, cold\n"), False),
        (dict.fromkeys(["1.txt", "2.txt"], '{"text": "flu"}\n'), False),
        ({"part-00000.txt": "text\nflu\n", "part-00001.txt": ""}, False),
        ({}, False),
    ],
)
def test_which_folders_hold_texts(write, files, expected):
    assert holds_texts(write(files)) is expected
