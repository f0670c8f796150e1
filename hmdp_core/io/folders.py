"""Which files make up a table that is stored in parts."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_HIDDEN = (".", "_")
_DIGITS = re.compile("([0-9]+)")


def files_in(source: Paths) -> list[Path]:
    """The files in order: part-2 comes before part-10. In a folder, .* and _* are left out.

    >>> folder = getfixture("tmp_path")
    >>> for name in ["part-10.csv", "part-2.csv", "_SUCCESS"]:
    ...     (folder / name).touch()
    >>> [file.name for file in files_in(folder)]
    ['part-2.csv', 'part-10.csv']
    """
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not paths:
        raise ValueError("the list of files is empty")
    files: dict[str, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise ValueError(f"{path} does not exist")
        if not (found := list(_below(path, os.path.realpath(path), path.is_dir()))):
            raise ValueError(f"{path} holds no files")
        for file, real in found:
            if real in files:
                alias = f", once as {files[real]}" * (files[real] != file)
                raise ValueError(f"{file} is among the parts twice{alias}; give each file once")
            files[real] = file
    return list(files.values())


def refuse_inside(folder: Path, source: Any) -> None:
    """Files that are written among the parts would be read as parts the next time.

    >>> refuse_inside(Path("results"), "parts")
    """
    if isinstance(source, str | os.PathLike):
        inner, outer = folder.resolve(), Path(source).resolve()
        if inner.is_relative_to(outer) and outer.is_dir():
            names = inner.relative_to(outer).parts
            if not any(name.startswith(_HIDDEN) for name in names):
                raise ValueError(f"{folder} lies among the parts in {source}; choose another place")


def _below(path: Path, real: str, is_folder: bool) -> Iterator[tuple[Path, str]]:
    """Each file, and where it really is. Only links are resolved, because that is slow."""

    def by_number(one: os.DirEntry[str]) -> tuple[list[Any], str]:
        runs = _DIGITS.split(one.name)
        return [int(run) if place % 2 else run for place, run in enumerate(runs)], one.name

    if not is_folder:
        yield path, real
        return
    for entry in sorted(os.scandir(path), key=by_number):
        if not entry.name.startswith(_HIDDEN):
            inner = path / entry.name
            place = os.path.realpath(inner) if entry.is_symlink() else real + os.sep + entry.name
            yield from _below(inner, place, entry.is_dir())
