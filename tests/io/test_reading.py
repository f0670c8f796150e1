import csv
import datetime as dt
import gzip
import io
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hmdp_core import Cycle, Place, Timeline
from hmdp_core.io import cells
from hmdp_core.io.reading import read_table


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, *columns, **options):
        (tmp_path / "f").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table("f", columns, **options)

    return read


def rows(table):
    return {row: [None if pd.isna(x) else x for x in values] for row, *values in table.itertuples()}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


VOTERS = "name,weight\nZoë,3\nNA,4\n"


@pytest.mark.parametrize("wanted", [(), ("weight",), ("name", "weight")])
@pytest.mark.parametrize(
    ("content", "first_row"),
    [
        *((VOTERS.replace(",", separator), 2) for separator in (",", ";", "\t", "|", " , ")),
        *((VOTERS.replace("\n", end), 2) for end in ("\r\n", "\r", ",,\n")),
        *((VOTERS.encode(encoding), 2) for encoding in ("utf-8-sig", "utf-16")),
        (gzip.compress(VOTERS.encode()), 2),
        ("sep=;\n" + VOTERS.replace(",", ";"), 3),
        ("Our voters\n\n" + VOTERS + "\n \n,,,\n", 4),
        ('"Our\nvoters",\n' + VOTERS, 3),
        ("Voters, as counted, in May\n" + VOTERS.replace(",", ";"), 3),
        (",name,,weight\n,Zoë,,3\n,NA,,4", 2),
        ("name,weight\nZoë,3,\nNA,4,\n", 2),
        ('"name", "weight"\n"Zoë", "3"\n"NA", "4"', 2),
    ],
)
def test_files_as_people_save_them(read, content, first_row, wanted):
    table = read(content, *wanted)
    assert list(table.columns) == ["name", "weight"]
    assert rows(table) == {first_row: ["Zoë", "3"], first_row + 1: ["NA", "4"]}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("ending", ["", " \n"], ids=["even rows", "uneven rows"])
def test_any_cells_that_a_csv_writer_wrote_come_back(read, separator, ending):
    rng = np.random.default_rng(0)
    letters = [*'ab é😀,;|\t"\n', "\r\n", '""']
    for count in [*range(1, 12), 1200]:
        data = [
            ["".join(rng.choice(letters, rng.integers(6))) + "x" for _ in range(3)]
            for _ in range(count)
        ]
        csv.writer(file := io.StringIO(), delimiter=separator).writerows([[*"uvw"], *data])
        expected = {2 + n: [cell.strip() for cell in row] for n, row in enumerate(data)}
        assert rows(read(file.getvalue() + ending, "u")) == expected


def test_names_are_found_and_made_distinct(read):
    table = read(" WEIGHT ,note,note,,Party,left\n1,a,b,c,d,\n", "weight", optional=["party", "x"])
    assert list(table.columns) == ["weight", "note", "note (2)", "column 4", "party", "left"]


def test_errors_name_the_row_that_a_spreadsheet_shows(read):
    table = read('Title\n\ntext,n\n"two\nlines",1\n\nok,x\nok,\n', "n")
    with pytest.raises(ValueError, match=r"^f, row 6, column 'n': 'x' is not a number$"):
        cells.numbers(table["n"])


@pytest.mark.parametrize(
    "texts",
    [
        ["one, two", "three", "a; b, c, d"],
        ["one, two", "three, four"],
        ['"Hello," she said', 'a 5" nail', '"Bye'],
        ["x" * 20_000_000, "y"],
    ],
    ids=range(4),
)
def test_one_column_of_text(read, texts):
    assert read("\n".join(["text", *texts]), "text")["text"].tolist() == texts


def test_one_column_needs_no_name_to_be_seen(read):
    assert rows(read("weight\n1,5\n2,5\n")) == {2: ["1,5"], 3: ["2,5"]}
    assert rows(read('text\n"a,\nb"\nc, d\ne\n')) == {2: ["a,\nb"], 3: ["c, d"], 4: ["e"]}


def test_stray_quotes_between_tabs_do_not_swallow_rows(read):
    table = read('id\ttext\n1\t"So it begins\n2\tand goes on\n3\tand ends"\n')
    assert table["text"].tolist() == ['"So it begins', "and goes on", 'and ends"']


def test_an_encoding_is_given_and_never_guessed(read):
    with pytest.raises(ValueError, match=r"f, row 300002, column 'name': .*cp1252.*--encoding"):
        read(b"name,weight\r\n" + b"Ann,1\r\n" * 300_000 + b"Zo\xeb,3\r\n")
    for encoding in ("cp1252", "latin-1", "utf-16-le"):
        assert read(VOTERS.encode(encoding), encoding=encoding)["name"][2] == "Zoë"
    with pytest.raises(ValueError, match="'hex' is not an encoding"):
        read(VOTERS, encoding="hex")


@pytest.mark.parametrize(
    ("content", "wanted", "message"),
    [
        ("", "", "f is empty"),
        ("\ufeff\n \n", "a", "f is empty"),
        ("a,b\n", "a", "has no rows"),
        (VOTERS, "wieght", "no column 'wieght'; did you mean 'weight'"),
        ("Title\n" + VOTERS, "party", r"it has \['name', 'weight'\]"),
        ("body,type\nhello,link\nhi,text\nho,link\n", "text", "no column 'text'"),
        ("a,b,A \n1,2,3\n", "A  B", None),
        ("a,b,a\n1,2,3\n", "a", "2 columns named 'a'"),
        ("Ann,3\nBob,4\n", "", "row 1 holds numbers"),
        ('a,b\n"x\ny",2\n1,2,3\n4,5\n', "a", "row 3 has 3 cells, .* has 2; put quotes"),
        ("a,b,c\n1,x,\n2,x, y,\n", "a", "row 3 has 4 cells"),
        ("a,b\n1,2\n3\n", "", "row 3 has 1 cell,"),
        ("a,b\nx,y,z\nu,v,w\n", "", "row 2 has 3 cells"),
        ('a,b\n1,2\n3,"open\n5,6\n', "a", "row 3, column .*: a quotation mark"),
        ('a,b\n1,"open\n5,"shut"\n', "a", "row 2, column .*: a quotation mark"),
        ('a\nx\n"open\ny\n', "a", "row 3, column .*: a quotation mark"),
        (VOTERS + VOTERS, "name", "row 4 repeats the header"),
        (VOTERS + "Total,7\n", "name", "row 4 totals the rows above"),
        (VOTERS + "Total,5\n", "name", None),
        (VOTERS.replace("ë", "\0"), "name", None),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "", "not a table"),
        (VOTERS.replace("ë", "e").encode("utf-16-le"), "", "not a table.*--encoding"),
        (gzip.compress(VOTERS.encode())[:-9], "", "damaged gzip"),
        (b"PAR1\x15 and no more", "", "damaged Parquet"),
        (workbook(one=[["a"], [1]])[:900], "", "damaged zip or workbook"),
        (workbook(one=[]), "", "is empty"),
        ('{"a": 1}\n\n{"a": \n', "a", "line 3: this is not a whole JSON object"),
        ('{"a": 1}\n[2]\n', "a", "row 2 is not an object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_their_cause(read, content, wanted, message):
    if message is None:
        assert len(read(content, *wanted.split()))
    else:
        with pytest.raises(ValueError, match=message):
            read(content, *wanted.split())


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(ValueError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(ValueError, match="voters.csv does not exist"):
        read_table(tmp_path / "voters.csv")


def test_a_workbook_keeps_its_types_and_rows(read):
    day = dt.datetime(2020, 2, 1, 15, 4)
    posts = [["Posts"], [], [None, "Id", "x", "time"], [None, 7, 1.234, day], []]
    content = workbook(notes=[["Read me"]], posts=[*posts, [None, " b", "2,5", "3 Feb 2020"]])
    table = read(content, "id")
    assert rows(table) == {4: [7, 1.234, day], 6: ["b", "2,5", "3 Feb 2020"]}
    assert cells.exact_numbers(table["x"]).tolist() == [Fraction("1.234"), Fraction("2.5")]
    assert cells.times(table["time"]).tolist() == [day, dt.datetime(2020, 2, 3)]
    with pytest.raises(ValueError, match="f, sheet 'posts', row 6, column 'id'"):
        cells.numbers(table["id"])


def test_a_merged_cell_holds_for_all_its_rows(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(one=[["a", "b"], ["x", 1], [], ["y", 3]])))
    book.active["B3"] = 2
    book.active.merge_cells("A2:A3")
    book.save(file := io.BytesIO())
    assert rows(read(file.getvalue())) == {2: ["x", 1], 3: ["x", 2], 4: ["y", 3]}


def test_a_sheet_is_asked_for_if_several_fit(read):
    content = workbook(May=[["a"], [1]], June=[["a"], [2]])
    assert rows(read(content, "a", sheet="June")) == {2: [2]}
    with pytest.raises(ValueError, match=r"\['May', 'June'\]; choose one .*--sheet; sheet="):
        read(content, "a")
    with pytest.raises(ValueError, match="did you mean 'June'"):
        read(content, sheet="Jun")
    with pytest.raises(ValueError, match="not a workbook"):
        read(VOTERS, sheet="June")


def test_json_and_parquet_round_nothing(read):
    big, fine = 2**62 + 1, "1000000.000000000000000001"
    stored = pd.DataFrame({"N": pd.array([big, None], "Int64"), "w": [Decimal(fine), Decimal(2)]})
    lines = [f'{{"N": {big}, "w": {fine}}}', '{"w": 2}']
    for content in (stored.set_index("w").to_parquet(), "\n".join(lines), f"[{','.join(lines)}]"):
        table = read(content, "n", "w")
        assert cells.exact_numbers(table["n"]).to_dict() == {1: big, 2: None}
        assert cells.exact_numbers(table["w"]).tolist() == [Fraction(fine), 2]


def test_half_an_emoji_does_not_stop_a_file(read):
    assert rows(read('{"text": "cut \\ud83d"}\n{"text": null}')) == {1: ["cut \ufffd"], 2: [None]}


def test_the_separator_or_an_option_settles_a_lone_mark(read):
    assert cells.numbers(read("a,w\nx,1.234\n")["w"]).tolist() == [1.234]
    for content in ("a;w\nx;1.234\n", "a\tw\nx\t1,234\n", 'a,w\nx,"1,234"\n'):
        with pytest.raises(ValueError, match="f, row 2, column 'w': .*--decimal"):
            cells.numbers(read(content)["w"])
    assert cells.numbers(read("a;w\nx;1.234\n", decimal=",")["w"]).tolist() == [1234]


def test_contexts_take_a_table_as_it_was_read(read):
    content = "time;lat;lon\n01.02.2020 09:00;50,4;7,6\n02.01.2020 10:00;95,5;7,6\n"
    table = read(content, day_first=True)
    assert Timeline("time").fit(table).groups(table).tolist() == [2, 1]
    assert (Cycle("time", "day").positions(table) * 24).tolist() == pytest.approx([9, 10])
    with pytest.raises(ValueError, match="f, row 3, column 'lat': '95,5' is not a latitude"):
        Place("lat", "lon").fit(table)
    with pytest.raises(ValueError, match="f, row 2, column 'time': .*--day-first"):
        Timeline("time").fit(read(content))


def test_the_reader_imports_no_compiler():
    code = "import sys, hmdp_core.io.reading; sys.exit(bool({'numba', 'sklearn'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("text", ["a b", "a, b", 'a "b"'])
@pytest.mark.parametrize("empty", ['""', ""])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_one_column_keeps_its_empty_rows(read, text, empty, end):
    content = end.join(["text", empty, text, empty, ""])
    assert rows(read(content, "text")) == {2: [None], 3: [text], 4: [None]}
    assert rows(read(content, "text", keep_empty=False)) == {3: [text]}
    assert rows(read(content, "text", optional=["time"])) == {3: [text]}


def test_one_column_of_a_workbook_keeps_its_empty_rows(read):
    assert rows(read(workbook(one=[["text"], [], ["a"]]), "text")) == {2: [None], 3: ["a"]}


def test_an_error_cell_is_read_as_in_csv(read):
    for content in (workbook(one=[["w"], [1], ["#N/A"], ["#DIV/0!"]]), "w\n1\n#N/A\n#DIV/0!\n"):
        with pytest.raises(ValueError, match="f, row 4, column 'w': '#DIV/0!' is not a number$"):
            cells.numbers(read(content, "w")["w"])


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ('text;town\r\n"two\nlines";Bonn\r\nthree;Köln\r\n', "row 3, column 'town'"),
        ('Title\ntext,town\n"a\nb, é",Bonn\n', "row 3, column 'text'"),
        ("text\nété\n", "row 2, column 'text'"),
        ("text,Größe\na,1\n", "row 1"),
        ("é", "row 1"),
        ('{"text": "a"}\n{"text": "é"}\n', "line 2"),
    ],
)
def test_text_from_windows_is_refused_at_its_cell(read, content, place):
    with pytest.raises(ValueError, match=f"^f, {place}: .*cp1252.*--encoding; encoding= in Python"):
        read(content.encode("cp1252"), "text")
