"""Document topics, a Parquet file for each piece."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import regex

from ..io.atomic import drafting
from ..text.documents import documents_in
from .kept import storable
from .source import Piece


@contextmanager
def new_folder(out: str | os.PathLike[str]) -> Iterator[Path]:
    """A place for files, which becomes ``out`` once all are written."""
    target = Path(out).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileExistsError(f"{out} exists already; give a new or an empty folder")
    with drafting(target, inside=False) as draft:
        yield draft
        if target.exists():
            target.rmdir()
        draft.rename(target)


def topic_columns(names: pd.Series) -> list[str]:
    """The headers for the topics of a model's ``topic_names_``. Any program reads them as names.

    >>> topic_columns(pd.Series({0: "", 3: "Trade & tariffs"}))
    ['topic_0', 'topic_3_Trade_tariffs']
    """
    return ["_".join([f"topic_{k}", *regex.findall(r"\w+", name)]) for k, name in names.items()]


def write_topics(
    piece: Piece, model: Any, text: str | Sequence[str], keep: Sequence[str], folder: Path
) -> int:
    """Returns the number of rows. A repeated call writes the same file again."""
    table = piece.table
    shares = np.asarray(model.transform(documents_in(table, text), table), np.float32)
    keys = pd.DataFrame({"part": table.attrs["source"], "row": table.index}, table.index)
    names = model.topic_names_
    topics = pd.DataFrame(shares[:, names.index], table.index, topic_columns(names))
    whole = pd.concat([keys, *(storable(table[name]) for name in keep), topics], axis="columns")
    path = folder / "part-{:06}-{:06}.parquet".format(*piece.place)
    whole.to_parquet(path, index=False, use_dictionary=["part"])
    return len(table)
