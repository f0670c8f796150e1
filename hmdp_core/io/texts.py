"""A folder of text files, a document a file, as a table."""

import csv
import io
import re
from os import PathLike
from pathlib import Path

import pandas as pd

from .cells.strings import as_str
from .errors import few, file_errors
from .folders import files_in
from .matching import rows_of_files
from .opening import read_text, refuse_large
from .reading import read_table
from .records import START

_TEXTS = {".txt", ".md"}
_TABLES = {".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx", ".ods", ".gz", ""}
_ABOUT = {"readme", "license", "licence"}
_LONGEST_NAME = 40  # of a column, in characters


def holds_texts(folder: str | PathLike[str]) -> bool:
    """Whether this is a folder for ``read_texts``, and not one of promoss or of a table's parts.

    >>> folder = getfixture("tmp_path")
    >>> _ = (folder / "a.txt").write_text("Flu shots")
    >>> holds_texts(folder), holds_texts(folder / "a.txt")
    (True, False)
    """
    try:
        texts, others = _files(Path(folder))
    except ValueError:
        return False
    n_tables = sum(file.suffix.lower() in _TABLES for file in others if not _is_about(file))
    return not n_tables or len(texts) >= max(n_tables, 2)


def read_texts(
    folder: str | PathLike[str],
    metadata: str | PathLike[str] | pd.DataFrame | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    r"""Read the .txt and .md files of a folder and its subfolders, a document a file.

    Parameters
    ----------
    folder
        Names that begin with ``.`` or ``_`` are passed over, and so is a README or LICENSE at
        the top.
    metadata
        A file for ``read_table``, or a table, with a row for each file. The column that holds the
        names is found; they may lack the extension or the folder, and their case does not matter.
        A file without a row, or with several, is an error.
    encoding
        Of the texts and the metadata's file, if they have no byte order mark; by default UTF-8.

    Returns
    -------
    DataFrame
        A row for each file, in the order of the names (2 before 10): ``file``, the path below
        ``folder``; ``folder``, if there are subfolders; ``text``; and the columns of the metadata,
        whose index and ``attrs`` it takes. ``attrs["notes"]`` says what was passed over or renamed.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "flu.txt").write_text("Flu shots")
    ...     read_texts(folder, pd.DataFrame({"name": ["flu"], "year": [2015]}))
          file       text name  year
    0  flu.txt  Flu shots  flu  2015
    """
    root = Path(folder)
    files, others = _files(root)
    about: pd.DataFrame | None = (
        read_table(metadata, encoding=encoding, keep_empty=False)
        if isinstance(metadata, str | PathLike)
        else metadata
    )
    if about is not None:  # its file may lie among the texts
        own = Path(about.attrs.get("source") or root).resolve()
        files, others = (
            [file for file in some if file.name != own.name or file.resolve() != own]
            for some in (files, others)
        )
    depth = len(root.parts)  # relative_to is slow
    paths = [file.parts[depth:] for file in files]
    columns = {"file": [*map("/".join, paths)]}
    if any(len(path) > 1 for path in paths):
        columns["folder"] = ["/".join(path[:-1]) or "." for path in paths]
    notes = []
    if others:
        names = [file.relative_to(root).as_posix() for file in others]
        notes.append(f"{root}: passed over what is not a document in .txt or .md: {few(names)}")
    if about is None:
        table = pd.DataFrame(index=range(1, len(files) + 1))
        table.attrs = {"source": str(root), "first_row": 1, "numbered": False}
    else:
        table = _matched(about, columns["file"], [*columns, "text"], notes)
    refuse_large(sum(map(_size, files)), root)
    columns["text"] = [read_text(file, encoding) for file in files]
    for place, (name, cells) in enumerate(columns.items()):
        column = as_str(pd.Series(cells, dtype=object))
        table.insert(place, name, column.mask(column == "").array)
    table.attrs["notes"] = notes
    return table


def _matched(
    metadata: pd.DataFrame, files: list[str], taken: list[str], notes: list[str]
) -> pd.DataFrame:
    """The row of each file, without columns of the ``taken`` names. It adds to ``notes``."""
    source = metadata.attrs.get("source") or "the metadata"
    key, rows = rows_of_files(metadata, files, source)
    if spare := sorted(set(range(len(metadata))) - set(rows)):
        names = few(metadata[key].iloc[spare].tolist())
        notes.append(f"{source}: passed over the rows that have no file: {names}")
    table = metadata.take(rows).drop(columns=[key] * (key == "file"))
    for name in taken:
        if name in table:
            new = name
            while new in table:
                new = f"metadata_{new}"
            table = table.rename(columns={name: new})
            notes.append(f"{source}: the column {name!r} is called {new!r} here")
    return table


def _size(file: Path) -> int:
    with file_errors(file):
        return file.stat().st_size


def _files(root: Path) -> tuple[list[Path], list[Path]]:
    """The documents, and the other files."""
    if root.is_file():
        raise ValueError(f"{root} is a file; give the folder that holds the texts")
    with file_errors(root):
        found = files_in(root)
    texts: list[Path] = []
    others: list[Path] = []
    for file in found:
        is_text = file.suffix.lower() in _TEXTS and not (_is_about(file) and file.parent == root)
        (texts if is_text else others).append(file)
    if not texts:
        raise ValueError(f"{root} holds no documents in .txt or .md files")
    if root / "corpus.txt" in texts and (len(texts) == 1 or root / "meta.txt" in texts):
        raise ValueError(f"{root} is a folder of promoss, with a document a line in corpus.txt")
    headers = {_header(file) for file in texts[:: -(-len(texts) // 5)]}
    if (len(headers) == 1 and None not in headers) or all(map(_is_part, texts)):
        raise ValueError(f"{root} holds the parts of a table, such as {texts[0].name}, not texts")
    return texts, others


def _is_part(file: Path) -> bool:
    """As Spark and Hadoop name them. Parts of a book, such as part-1.txt, have fewer digits."""
    return bool(re.match(r"part-(\w-)?\d{5}", file.name))


def _is_about(file: Path) -> bool:
    return file.stem.lower() in _ABOUT


def _header(file: Path) -> tuple[str, ...] | None:
    """The names of the columns, if the file begins like a table. JSON lines have none."""
    with file_errors(file), file.open("rb") as opened:
        # Only the separators matter, so any encoding will do.
        head = opened.read(2**16).replace(b"\0", b"").decode("latin-1")
    if re.match(START, head):
        return ()
    for separator in "\t,;|":
        rows = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
        names, first = next(rows, []), next(rows, [])
        if len(names) == len(first) > 1 and all(len(name) <= _LONGEST_NAME for name in names):
            prose = not names[-1] or any(name.startswith(" ") for name in names)
            return None if prose else tuple(names)
    return None
