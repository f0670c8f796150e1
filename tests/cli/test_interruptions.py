import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from commands import fails, fit_words, hmdp, succeeds

from hmdp_core import report
from hmdp_core.io.atomic import replacing_together

FIT = fit_words("posts.csv")


def contents(folder="out"):
    return {path.name: path.is_file() and path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def earlier():
    Path("out").mkdir()
    for name in (*report.RESULTS, "notes.txt"):
        Path("out", name).write_text("old")
    return contents()


def test_only_results_are_replaced_and_only_if_asked(earlier):
    assert "--overwrite" in fails(*FIT)
    assert contents() == earlier
    succeeds(*FIT, "--overwrite")
    assert [name for name, content in contents().items() if content == b"old"] == ["notes.txt"]
    assert contents().keys() == earlier.keys()


def test_the_input_is_never_replaced():
    os.rename("posts.csv", "topics.csv")
    before = contents(".")
    assert "an input" in fails(*fit_words("topics.csv", "."), "--overwrite")
    assert contents(".") == before


def test_a_full_disk_changes_nothing(earlier, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("hmdp_core.report.files._write_prevalence", full)
    assert "out is as it was: No space left" in fails(*FIT, "--overwrite")
    assert contents() == earlier
    fails(*FIT, "--out", "new")
    assert not Path("new").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_changes_nothing(earlier, monkeypatch, request, number):
    # A shell's background job, as in CI, begins with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    stop = lambda *args: signal.raise_signal(number)  # noqa: E731
    monkeypatch.setattr("hmdp_core.report.files._write_prevalence", stop)
    assert hmdp(*FIT, "--overwrite").exit_code == 128 + number
    assert contents() == earlier


@pytest.mark.parametrize("step", range(4))
@pytest.mark.parametrize("end", ["raise KeyboardInterrupt", "os._exit(9)"])
def test_old_and_new_files_never_mix(step, end):
    Path("out").mkdir()
    for name in "ab":
        Path("out", name).write_text("old")
    script = f"""
import itertools, os, pathlib
from hmdp_core.io.atomic import replacing_together
steps, replace = itertools.count(), pathlib.Path.replace
def ending(*args):
    replace(*args)
    if next(steps) == {step}: {end}
pathlib.Path.replace = ending
with replacing_together(pathlib.Path("out"), "ab", overwrite=True) as draft:
    for name in "ab": (draft / name).write_text("new")
"""
    root = {"PYTHONPATH": str(Path(__file__).parents[2])}
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, env=os.environ | root
    )
    assert ended.returncode and b"Error" not in ended.stderr
    left = {name: content for name, content in contents().items() if not name.startswith(".")}
    assert len({*left.values()}) <= 1 and ("b" not in left or "a" in left)
    assert "exit" in end or contents() == {"a": b"old", "b": b"old"}
    with replacing_together(Path("out"), "ab", overwrite=True) as draft:
        for name in "ab":
            (draft / name).write_text("newer")
    assert contents() == {"a": b"newer", "b": b"newer"}
