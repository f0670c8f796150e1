"""Write files so that an interruption leaves the old ones, or none."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

_DRAFTS = ".hmdp-{}.part"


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
def replacing_together(folder: Path, names: Sequence[str], *, overwrite: bool) -> Iterator[Path]:
    """A place to write the named files, which move to ``folder`` once all are written.

    The last name is the first to go and the last to come, so it marks a whole set. An old file
    that has no successor goes too.

    >>> folder = getfixture("tmp_path") / "results"
    >>> with replacing_together(folder, ["a"], overwrite=False) as draft:
    ...     _ = (draft / "a").write_text("new")
    >>> os.listdir(folder)
    ['a']
    """
    fresh = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    drafts = folder / _DRAFTS.format(uuid4().hex)
    try:
        for part in ("new", "old"):
            (drafts / part).mkdir(parents=True)
        yield drafts / "new"
        check_folder(folder, names, overwrite=overwrite)  # another run may have ended meanwhile
        _swap(folder, names, drafts / "new", drafts / "old")
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        if fresh and not any(folder.iterdir()):
            folder.rmdir()
    for left_by_a_kill in folder.glob(_DRAFTS.format("[0-9a-f]" * 32)):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)


def _swap(folder: Path, names: Sequence[str], new: Path, old: Path) -> None:
    """All old files leave before a new one comes, so that not even a kill can mix the two."""
    taken = [name for name in reversed(names) if os.path.lexists(folder / name)]
    for name in taken:
        if (folder / name).exists() and (new / name).exists():
            shutil.copymode(folder / name, new / name)
    moves = [(folder / name, old / name) for name in taken]
    moves += [(new / name, folder / name) for name in names if (new / name).exists()]
    try:
        for source, target in moves:
            source.replace(target)
    except BaseException:
        for source, target in reversed(moves):
            if not os.path.lexists(source) and os.path.lexists(target):
                target.replace(source)
        raise
