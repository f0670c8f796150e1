"""Which files in the folder of results a run may replace or remove.

A user's script may well write an effects.csv of its own. So the report lists the optional results
with their checksums, and any other file of such a name is the user's.
"""

import hashlib
import os
import re
from collections.abc import Collection
from pathlib import Path

from .source import Questions, Source

_NAMES = "topics doc_topics importance context_weights prevalence own_words".split()
_NAMES += ["typical_documents", "topic_correlations"]
# The page comes last, so a folder that has it is whole.
TABLES = (*(f"{name}.csv" for name in _NAMES), "report.html")
RESULTS = ("model.hmdp", *TABLES)
_ANSWERS = "effects.csv trends.csv effects.pdf wording.csv passage_topics.csv draws.csv".split()
_OF_A_MODEL = ("topic_counts.csv", "topic_counts.pdf")
_LISTED = re.compile(r'<dt data-sha256="(\w+)">([\w.]+)</dt>')


def asked_for(source: Source, questions: Questions, *, compared: bool) -> list[str]:
    """The optional files that a run will write."""
    asked = {
        "effects.csv": questions.formula,
        "effects.pdf": questions.formula,
        "trends.csv": questions.trending(source),
        "wording.csv": questions.wording,
        "passage_topics.csv": source.passages,
        "draws.csv": questions.draws,
    } | dict.fromkeys(_OF_A_MODEL, compared)
    return [name for name, wanted in asked.items() if wanted]


def names_of(folder: Path, asked: Collection[str] = (), *, with_model: bool) -> list[str]:
    """All files that a run replaces or removes. A user's file among ``asked`` is refused.

    >>> names_of(Path("new"), ["draws.csv"], with_model=True) == ["draws.csv", *RESULTS]
    True
    """
    earlier = _earlier(folder, [*_ANSWERS, *_OF_A_MODEL * with_model])
    for name in asked:
        if name not in earlier and os.path.lexists(folder / name):
            raise FileExistsError(
                f"{folder / name} was not written by hmdp, or has been changed since, so not even "
                "--overwrite replaces it; move it, or give another --out"
            )
    return [*dict.fromkeys([*asked, *earlier]), *(RESULTS if with_model else TABLES)]


def checksums(draft: Path, folder: Path, *, with_model: bool) -> dict[str, str]:
    """Of the optional files that ``folder`` will hold. Those of a model stay as long as it does."""
    new = [name for name in (*_ANSWERS, *_OF_A_MODEL) if (draft / name).exists()]
    staying = {} if with_model else _earlier(folder, _OF_A_MODEL)
    return staying | {name: _checksum(draft / name) for name in new}


def _earlier(folder: Path, names: Collection[str]) -> dict[str, str]:
    """Those of the files that are as an earlier run wrote them, with their checksums."""
    page, present = folder / "report.html", [name for name in names if (folder / name).is_file()]
    found = _LISTED.findall(page.read_text("latin-1")) if present and page.is_file() else []
    return {name: one for one, name in found if name in present and one == _checksum(folder / name)}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
