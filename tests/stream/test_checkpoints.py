"""An interrupted fit must end as if nothing had happened."""

import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from streams import A_TENTH, assert_same, mails, new_model, write_parts

from hmdp_core.inference import constants
from hmdp_core.stream import checkpoint, rows

MAILS = mails()


@pytest.fixture
def folder(tmp_path):
    return write_parts(MAILS, tmp_path / "parts")


@pytest.fixture
def interrupt(monkeypatch):
    """Each fit keeps every round, and stops after so many."""

    def after(n_rounds):
        def counted_round(*args):
            if next(calls) % (n_rounds + 1) == 0:
                raise KeyboardInterrupt
            return whole_round(*args)

        calls, whole_round = count(1), rows.refit
        monkeypatch.setattr(rows, "refit", counted_round)
        monkeypatch.setattr(checkpoint, "_WORK_A_WRITE", 0)

    return after


def test_many_interruptions_change_nothing(tmp_path, interrupt):
    """They fall on every fold, in passes over an eighth and over all, and in long steps."""
    options, stops = {"sample_tokens": A_TENTH // 2}, 0
    whole = new_model().fit_stream(MAILS, **options)
    assert 2 * constants.GROWTH * options["sample_tokens"] < 10 * A_TENTH
    assert len(whole.draws_)
    interrupt(7)
    while True:
        try:
            model = new_model().fit_stream(MAILS, checkpoint=tmp_path / "c", **options)
            break
        except KeyboardInterrupt:
            stops += 1
    assert stops > 5
    assert_same(model, whole)
    assert not any(tmp_path.iterdir())


KILLED_WHILE_WRITING = """
import os, signal, sys
import numpy as np
from streams import A_TENTH, new_model
from hmdp_core.stream import checkpoint

def savez(file, writes=[], write=np.savez, **arrays):
    writes.append(write(file, **arrays))
    if len(writes) == 15:
        file.truncate(1000)
        os.kill(os.getpid(), signal.SIGKILL)

np.savez, checkpoint._WORK_A_WRITE = savez, 0
new_model().fit_stream(sys.argv[1], checkpoint=sys.argv[2], sample_tokens=A_TENTH)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_in_the_midst_of_a_write(folder, tmp_path):
    kept, tests = tmp_path / "kept", Path(__file__).parents[1]
    script = f"import sys; sys.path[:0] = {[str(tests), str(tests.parent)]}{KILLED_WHILE_WRITING}"
    assert (
        subprocess.run([sys.executable, "-c", script, folder, kept]).returncode == -signal.SIGKILL
    )
    assert sorted(one.suffix for one in kept.iterdir()) == [".lock", ".npz", ".part"]
    model = new_model().fit_stream(folder, checkpoint=kept, sample_tokens=A_TENTH)
    assert_same(model, new_model().fit_stream(folder, sample_tokens=A_TENTH))
    assert not kept.exists()


def test_other_settings_or_documents_are_refused(tmp_path, interrupt):
    options = {"checkpoint": tmp_path / "kept", "sample_tokens": A_TENTH}
    interrupt(2)
    with pytest.raises(KeyboardInterrupt):
        new_model(random_state=None).fit_stream(MAILS, **options)
    with pytest.raises(ValueError, match="another value of min_df"):
        new_model(random_state=None, min_df=3).fit_stream(MAILS, **options)
    for column in ("text", "desk"):
        other = MAILS.copy()
        other.loc[5, column] = MAILS[column][MAILS[column] != MAILS[column][5]].iloc[0]
        with pytest.raises(ValueError, match="other documents"):
            new_model(random_state=None).fit_stream(other, **options)
    with pytest.raises(KeyboardInterrupt):  # without a seed, it goes on with the one that it drew
        new_model(random_state=None).fit_stream(MAILS, **options)
    (tmp_path / "kept" / checkpoint.NAME).write_text("junk")
    with pytest.raises(ValueError, match="damaged"):
        new_model(random_state=None).fit_stream(MAILS, **options)


def test_the_folder_must_be_the_fits_own(folder, tmp_path):
    with pytest.raises(ValueError, match="a folder of their own"):
        new_model().fit_stream(folder, checkpoint=tmp_path)
    with pytest.raises(ValueError, match="among the parts"):
        new_model().fit_stream(folder, checkpoint=folder / "kept")
