import errno
import os
import shutil
import signal
import sys
from contextlib import contextmanager, suppress
from itertools import count
from multiprocessing import get_context
from pathlib import Path

import pytest
from commands import fails, fit_words, hmdp, succeeds

from hmdp_core import report
from hmdp_core.io.atomic import recover, replacing_together
from hmdp_core.stream.checkpoint import Checkpoint
from hmdp_core.stream.writing import new_folder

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


OLD = {"a": b"old", "gone": b"old", "last": b"old"}
NEW = {"a": b"new", "come": b"new", "last": b"new"}
CHANGES = ("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")
forking = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and SIGKILL")


def write(folder="out", files=NEW):
    with replacing_together(Path(folder), ["a", "gone", "come", "last"], overwrite=True) as draft:
        for name, content in files.items():
            (draft / name).write_bytes(content)


def stopped(step, number, action):
    """Whether a process got the signal, before that step of those that change the disk."""

    def run():
        steps = count()
        signal.signal(signal.SIGINT, lambda *_: sys.exit(130))
        sys.addaudithook(
            lambda event, _: (
                event in CHANGES and next(steps) == step and signal.raise_signal(number)
            )
        )
        action()

    (process := get_context("fork").Process(target=run)).start()
    process.join()
    assert process.exitcode in (0, 130, -signal.SIGKILL)
    return process.exitcode != 0


def visible():
    return {name: content for name, content in contents().items() if name[0] != "."}


@forking
def test_a_new_folder_is_whole_or_absent_after_a_kill_at_any_step():
    before = os.listdir()
    for step in count():
        if not stopped(step, signal.SIGKILL, write):
            break
        assert not Path("out").exists() or contents() == NEW
        recover(Path("out"))
        write()
        assert contents() == NEW
        shutil.rmtree("out")
        assert os.listdir() == before
    assert step > 8


@forking
def test_a_kill_at_any_step_of_replacing_and_of_recovering_loses_nothing():
    def start():
        shutil.rmtree("out", ignore_errors=True)
        write(files=OLD | mine)

    mine, n_partial = {"notes": b"mine"}, 0
    for step in count():
        start()
        if not stopped(step, signal.SIGKILL, write):
            break
        whole = visible() in (OLD | mine, NEW | mine)
        expected, n_partial = visible() if whole else OLD | mine, n_partial + (not whole)
        for again in count():
            assert visible() == expected or "last" not in visible()
            assert not {b"old", b"new"} <= {*visible().values()} and "notes" in visible()
            killed = stopped(again, signal.SIGKILL, lambda: recover(Path("out")))
            assert visible() == expected or "last" not in visible()
            recover(Path("out"))
            assert contents() == expected
            if whole or not killed:
                break
            start()
            stopped(step, signal.SIGKILL, write)
    assert n_partial >= 5


@forking
def test_ctrl_c_at_any_step_leaves_a_whole_set():
    for step in count():
        write(files=OLD)
        if not stopped(step, signal.SIGINT, write):
            break
        assert visible() in (OLD, NEW)
    assert step > 15


@forking
def test_the_next_command_puts_the_old_results_back(earlier):
    def replace_all():
        with replacing_together(Path("out"), report.RESULTS, overwrite=True) as draft:
            for name in report.RESULTS:
                (draft / name).write_text("new")

    for step in count():
        assert stopped(step, signal.SIGKILL, replace_all)
        if b"new" in visible().values():
            break
        recover(Path("out"))
    assert "--overwrite" in fails(*FIT)
    assert contents() == earlier


@contextmanager
def checkpointing(folder):
    (kept := Checkpoint(folder)).open({}, 0)
    yield folder
    kept.abandon()


@forking
@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    "writing",
    [lambda out: replacing_together(out, ["a"], overwrite=True), new_folder, checkpointing],
)
def test_a_second_run_is_refused_and_the_first_ends_well(writing, exists):
    def first():
        with writing(Path("out")) as draft:
            (draft / "a").write_text("first")
            meeting.wait(20)
            meeting.wait(20)

    if exists:
        Path("out").mkdir()
    meeting = get_context("fork").Barrier(2)
    (process := get_context("fork").Process(target=first)).start()
    meeting.wait(20)
    with pytest.raises(OSError, match="another run is writing to .*out"), writing(Path("out")):
        pass
    if writing is not checkpointing:
        assert "another run is writing to out" in fails(*FIT)
    meeting.wait(20)
    process.join()
    assert contents() == {"a": b"first"}


@forking
def test_runs_that_race_for_a_folder_leave_one_whole_set():
    def run(content):
        for _ in range(200):
            with suppress(BlockingIOError):
                write(files=dict.fromkeys(NEW, content))

    runs = [get_context("fork").Process(target=run, args=[b"%d" % n]) for n in range(4)]
    for process in runs:
        process.start()
    for process in runs:
        process.join()
    assert [process.exitcode for process in runs] == [0] * 4
    assert contents().keys() == NEW.keys() and len({*contents().values()}) == 1


def test_a_folder_that_appears_meanwhile_keeps_its_files():
    with replacing_together(Path("out"), ["a"], overwrite=False) as draft:
        (draft / "a").write_text("new")
        Path("out").mkdir()
        Path("out/notes").write_text("mine")
    assert contents() == {"a": b"new", "notes": b"mine"}
