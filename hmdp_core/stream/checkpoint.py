"""A fit's progress on disk: one file without pickles, which is replaced atomically."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..inference.folds import Folds
from ..inference.graph import ContextGraph
from ..inference.plain import plain_state, sizes_of, state_from, statistics_from
from ..inference.state import State
from ..io.archive import read_archive, write_archive
from ..io.atomic import LOCK, locked
from ..io.fields import check_fields

NAME, _DRAFTS = "checkpoint.npz", f".{'[0-9a-f]' * 32}.part"
_FORMAT = "hmdp-checkpoint"
_FOLDS = """
rounds    int  count
average?  f4   tally  words lanes
"""
_WORK_A_WRITE = 20  # so that checkpoints take at most a twentieth of the time


class Checkpoint:
    """``folder`` is the fit's own until it ends. With None, nothing is kept."""

    def __init__(
        self, folder: str | os.PathLike[str] | None, *, outlives_fit: bool = False
    ) -> None:
        self.folder, self.outlives_fit = None if folder is None else Path(folder), outlives_fit
        self._saved: dict[str, Any] = {}
        self._due = 0.0
        self._made: list[Path] = []
        self._lock = ExitStack()

    def open(self, settings: dict[str, str], seed: int) -> int:
        """Returns the seed to use: that of the interrupted fit, if there was one."""
        self._saved = {"format": _FORMAT, "settings": settings, "seed": seed}
        if self.folder is None:
            return seed
        if self.folder.exists() and not self.folder.is_dir():
            raise ValueError(f"{self.folder} is a file; checkpoints need a folder")
        self._made = [one for one in (self.folder, *self.folder.parents) if not one.exists()]
        self.folder.mkdir(parents=True, exist_ok=True)
        self._lock.enter_context(locked(self.folder))
        drafts, ours = set(self.folder.glob(_DRAFTS)), {self.folder / NAME, self.folder / LOCK}
        if foreign := sorted(set(self.folder.iterdir()) - drafts - ours):
            raise ValueError(
                f"{self.folder} holds {foreign[0].name}; checkpoints need a folder of their own"
            )
        for draft in drafts:
            draft.unlink()
        if (self.folder / NAME).exists():
            self._saved = self._read(self.folder / NAME)
            with self._reading():
                check_fields(self._saved, "seed int count")
                earlier = dict(self._saved["settings"])
            if changed := [name for name in settings if earlier.get(name) != settings[name]]:
                raise self._refusal(f"another value of {changed[0]}")
        return int(self._saved["seed"])

    def resume(self, data: str, graph: ContextGraph, n_words: int) -> State | None:
        """The fit of the sample, if it was reached with the documents of this digest."""
        if self._saved.setdefault("data", data) != data:
            raise self._refusal("other documents")
        if "sample" not in self._saved:
            self._write({})
        return self._state("sample", graph, n_words)

    def keep_sample(self, sample: State) -> None:
        """Write the state that the passes start from."""
        self._saved["sample"] = plain_state(sample)
        self._write({})

    def restore(self, folds: Folds) -> None:
        """Move ``folds`` on to the last round that was written."""
        if saved := self._saved.pop("folds", None):
            graph, (n_words, lanes) = folds.state.graph, folds.state.statistics.words.shape
            sizes = {"words": n_words, "lanes": lanes, "topics": folds.state.n_topics}
            with self._reading():
                check_fields(saved, _FOLDS, "folds", **sizes)
                folds.state = state_from(saved["state"], graph, "folds.state", **sizes)
                folds.rounds, folds.average = saved["rounds"], saved["average"]
                sizes |= sizes_of(graph)
                folds.by_fold = [
                    statistics_from(saved["by_fold"][n], f"folds.by_fold.{n}", **sizes)
                    for n in range(len(folds.by_fold))
                ]

    def keep(self, folds: Folds) -> None:
        """Write the round, unless the last write was a moment ago."""
        if time.monotonic() >= self._due:
            counts = {"by_fold": [vars(one) for one in folds.by_fold], "average": folds.average}
            state = {"state": plain_state(folds.state), "rounds": folds.rounds}
            self._write({"folds": state | counts})

    def result(self, graph: ContextGraph, n_words: int) -> State | None:
        """The state of a fit that had ended."""
        return self._state("result", graph, n_words)

    def keep_result(self, state: State) -> None:
        """Write the fit's end, if its results take a while to write too."""
        if self.outlives_fit:
            self._write({"result": plain_state(state)})

    def remove(self) -> None:
        """Unless another run has taken the folder over since the fit ended."""
        if self.folder is not None:
            with suppress(OSError):
                with locked(self.folder):
                    (self.folder / NAME).unlink(missing_ok=True)
                self.folder.rmdir()

    def abandon(self) -> None:
        """Let other runs in, and leave no empty folder behind."""
        self._lock.close()
        with suppress(OSError):
            for folder in self._made:
                folder.rmdir()

    def _write(self, more: dict[str, Any]) -> None:
        if self.folder is not None:
            start = time.monotonic()
            write_archive(self.folder / NAME, self._saved | more)
            self._due = time.monotonic() + _WORK_A_WRITE * (time.monotonic() - start)

    def _read(self, path: Path) -> dict[str, Any]:
        with suppress(ValueError):
            if isinstance(tree := read_archive(path), dict) and tree.get("format") == _FORMAT:
                return tree
        raise ValueError(f"{path} is damaged, or is not a checkpoint; delete it to start afresh")

    def _state(self, part: str, graph: ContextGraph, n_words: int) -> State | None:
        if part not in self._saved:
            return None
        with self._reading():
            return state_from(self._saved[part], graph, part, words=n_words)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError) as error:
            raise ValueError(
                f"the checkpoint in {self.folder} is damaged: {error}; delete it to start afresh"
            ) from None

    def _refusal(self, other: str) -> ValueError:
        return ValueError(
            f"the checkpoint in {self.folder} is of a fit with {other}; go on with that fit, or "
            "delete the folder to start afresh"
        )
