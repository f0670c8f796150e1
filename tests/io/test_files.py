import numpy as np
import pandas as pd
import pytest

from hmdp_core.io.atomic import replacing
from hmdp_core.io.tables import write_csv, write_shares


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "file"
    path.touch(0o600)
    mode = path.stat().st_mode
    with replacing(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", mode)


def test_a_missing_folder_is_named(tmp_path):
    with (
        pytest.raises(FileNotFoundError, match="no folder .*absent"),
        replacing(tmp_path / "absent/x"),
    ):
        pass


def test_text_is_not_written_as_a_formula(tmp_path):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"word": ["=1+1", "flu"], "value": [-1.5, 2]}))
    assert (tmp_path / "t.csv").read_text().split() == ["word,value", "'=1+1,-1.5", "flu,2"]


def test_shares_are_written_as_python_formats_them(tmp_path):
    shares = np.random.default_rng(0).random((3000, 100)) ** 8  # several blocks
    shares[0, :4] = [0, 1, 0.9999996, 0.0009996]
    keys = pd.DataFrame({"n": range(3000), "ü": "é"})
    write_shares(tmp_path / "t.csv", keys, shares, [*map(str, range(100))])
    expected = pd.concat([keys, pd.DataFrame(shares)], axis=1)
    written = (tmp_path / "t.csv").read_text("utf-8").splitlines()
    assert written == expected.to_csv(index=False, float_format="%.6f").splitlines()
