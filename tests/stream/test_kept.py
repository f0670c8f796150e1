"""Whatever types the parts give a kept column, the written folder is one table."""

import pandas as pd
import pytest

from hmdp_core import HMDP

BIG, DAY = 2**60 + 1, pd.Timestamp("2020-01-01")


def kept(folder):
    model = HMDP(1).fit(["flu shots"])
    model.transform_stream(folder, out=folder / "_topics", keep="id")
    written = pd.read_parquet((folder / "_topics").rename(folder / "topics"))
    return [None if pd.isna(cell) is True else cell for cell in written["id"]]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([[None], ["a"]], [None, "a"]),
        ([[float("nan")], [DAY]], [None, DAY]),
        ([pd.array([None], "string"), [7]], [None, 7]),
        ([[None], [float("nan")]], [None, None]),
        ([pd.array([7], "Int64"), [" a"], [8.0]], ["7", " a", "8"]),
        ([[7], [0.5]], [7, 0.5]),
        ([[BIG], [0.5]], [str(BIG), "0.5"]),
        ([pd.Categorical(["a"]), ["b"]], ["a", "b"]),
        ([[True], [[1]]], ["True", "[1]"]),
    ],
)
def test_parquet_parts(tmp_path, parts, expected):
    for n, ids in enumerate(parts):
        pd.DataFrame({"id": ids, "text": "flu"}).to_parquet(tmp_path / f"{n}.parquet")
    assert kept(tmp_path) == expected


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([["7", '"a"'], ["null"]], ["7", "a", None]),
        ([["1.5"], ["100.25"], ["7"]], [1.5, 100.25, 7]),
        ([[str(2**70)], ["7"]], [str(2**70), "7"]),
    ],
)
def test_json_parts(tmp_path, parts, expected):
    for n, ids in enumerate(parts):
        (tmp_path / f"{n}.json").write_text("".join(f'{{"id":{i},"text":"flu"}}\n' for i in ids))
    assert kept(tmp_path) == expected
