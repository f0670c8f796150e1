"""Write files so that an interruption leaves the old ones, and two runs do not meet."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from filelock import FileLock, Timeout

LOCK, _DRAFTS = ".hmdp.lock", ".hmdp.part"


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of ``path`` once the block has ended without an error."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def check_folder(
    folder: Path, names: Sequence[str], *, overwrite: bool, inputs: Iterable[Path] = ()
) -> None:
    """Refuse a folder that cannot take these files, or in which they would replace an input.

    >>> check_folder(getfixture("tmp_path") / "new", ["topics.csv"], overwrite=False)
    """
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise NotADirectoryError(f"{nearest} is a file, not a folder")
    taken = [folder / name for name in names if os.path.lexists(folder / name)]
    kept = [path for path in inputs if path.exists()]
    for path in taken:
        if path.is_dir():
            raise IsADirectoryError(f"cannot write {path}: it is a folder")
        if path.exists() and any(map(path.samefile, kept)):
            raise FileExistsError(f"the results would replace {path}, an input; give another --out")
    if taken and not overwrite:
        raise FileExistsError(
            f"{folder} already holds {taken[0].name}; pass --overwrite to replace it"
        )
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise OSError(f"cannot write in {nearest}: {error.strerror}") from None


@contextmanager
def locked(folder: Path, path: Path | None = None) -> Iterator[None]:
    """Keep other runs out of ``folder``, by a lock on a file that ends with the process."""
    lock = FileLock(path := path or folder / LOCK, timeout=0)
    while not lock.is_locked:
        with path.open("a") as file:
            try:
                lock.acquire()
            except Timeout:
                raise BlockingIOError(
                    f"another run is writing to {folder}; wait for it, or give another folder"
                ) from None
            if not os.fstat(file.fileno()).st_nlink:  # the last run has just removed this file
                lock.release()
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows, release removes it
            path.unlink()
        lock.release()


@contextmanager
def drafting(folder: Path, *, inside: bool) -> Iterator[Path]:
    """An empty hidden folder, in ``folder`` or beside it, that no other run uses meanwhile."""
    drafts = _drafts(folder, inside)
    drafts.parent.mkdir(parents=True, exist_ok=True)
    with locked(folder, drafts.with_suffix(".lock")):
        _clear(drafts)
        drafts.mkdir()
        try:
            (drafts / "new").mkdir()
            yield drafts / "new"
        finally:
            _clear(drafts)


def recover(folder: Path) -> None:
    """Put back the files that a killed run was replacing, and remove its drafts."""
    for inside in (True, False):
        drafts = _drafts(folder, inside)
        if os.path.exists(drafts) or os.path.exists(drafts.with_suffix(".lock")):
            with drafting(folder, inside=inside):
                pass


@contextmanager
def replacing_together(folder: Path, names: Sequence[str], *, overwrite: bool) -> Iterator[Path]:
    """A place to write the named files, which move to ``folder`` once all are written.

    A new folder comes by one rename. One that exists may hold other files, or be someone's current
    directory, so it stays, and all old files leave it before a new one comes. The last name is the
    first to go and the last to come, so it marks a whole set.

    >>> folder = getfixture("tmp_path") / "results"
    >>> with replacing_together(folder, ["a"], overwrite=False) as draft:
    ...     _ = (draft / "a").write_text("new")
    >>> os.listdir(folder)
    ['a']
    """
    with drafting(folder, inside=(existed := folder.exists())) as new:
        yield new
        if existed:
            check_folder(folder, names, overwrite=overwrite)  # another run may have ended meanwhile
            _swap(folder, names, new)
        elif not folder.exists():
            new.rename(folder)
        else:
            with replacing_together(folder, names, overwrite=overwrite) as inner:
                inner.rmdir()
                new.rename(inner)


def _drafts(folder: Path, inside: bool) -> Path:
    return folder / _DRAFTS if inside else folder.parent / f".{folder.name}{_DRAFTS}"


def _swap(folder: Path, names: Sequence[str], new: Path) -> None:
    (old := new.with_name("old")).mkdir()
    coming = [name for name in names if (new / name).exists()]
    with replacing(new.with_name("coming")) as journal:
        journal.write("\n".join(coming).encode())
    for name in reversed(names):
        if name in coming and (folder / name).exists():
            shutil.copymode(folder / name, new / name)
        if os.path.lexists(folder / name):
            (folder / name).replace(old / name)
    for name in coming:
        (new / name).replace(folder / name)


def _clear(drafts: Path) -> None:
    """Undo a swap that has not ended, and remove the drafts. This too may be killed at any step."""
    folder, (new, old, journal) = drafts.parent, (drafts / one for one in ("new", "old", "coming"))
    if journal.exists() and any(new.iterdir()):
        coming = [Path(name).name for name in journal.read_text("utf-8").splitlines()]
        for name in coming:
            if not (new / name).exists() and (folder / name).exists():
                (folder / name).replace(new / name)
        for path in sorted(old.iterdir(), key=lambda one: one.name == coming[-1]):
            path.replace(folder / path.name)
    journal.unlink(missing_ok=True)
    shutil.rmtree(drafts, ignore_errors=True)
