"""The folder of results."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from ..io.atomic import replacing, replacing_together
from ..io.tables import append_shares, write_csv, write_shares
from .page import render
from .results import Results

# The page comes last, so a folder that has it is whole.
_NAMES = "topics doc_topics importance context_weights prevalence own_words".split()
TABLES = (*(f"{name}.csv" for name in _NAMES), "report.html")
RESULTS = ("model.hmdp", *TABLES)
_BOUNDED = ["share", "lower", "upper"]


def write_results(folder: Path, results: Results, title: str, *, overwrite: bool = False) -> None:
    """Write all files or none: ``RESULTS`` after a fit, and ``TABLES`` for an applied model.

    >>> from hmdp_core import HMDP
    >>> from hmdp_core.report import Source
    >>> source = Source("posts.csv", pd.Series(["flu shots"]), pd.DataFrame(index=[0]))
    >>> model, folder = HMDP(1).fit(source.documents), getfixture("tmp_path")
    >>> write_results(folder, Results(model, source, model.count_words(source.documents)), "Flu")
    >>> sorted(path.name for path in folder.iterdir()) == sorted(RESULTS)
    True
    """
    page = render(results, title)  # it computes all else, so the drafts lie about only briefly
    names = TABLES if results.applied else RESULTS
    with replacing_together(folder, names, overwrite=overwrite) as draft:
        with replacing(draft / "doc_topics.csv") as file:
            append_documents(file, results, 0)
        write_others(draft, results, page)


def write_others(draft: Path, results: Results, page: str) -> None:
    """All files but the documents' topics."""
    if not results.applied:
        results.model.save(draft / "model.hmdp")
    write_csv(draft / "topics.csv", _topic_words(results))
    write_csv(draft / "importance.csv", results.importance.reset_index())
    write_csv(draft / "own_words.csv", _own_words(results))
    write_csv(draft / "context_weights.csv", results.weights.reset_index())
    _write_prevalence(draft / "prevalence.csv", results)
    with replacing(draft / "report.html") as file:
        file.write(page.encode(errors="replace"))  # a file's name need not be Unicode


def _topic_words(results: Results) -> pd.DataFrame:
    columns = results.likeliest[results.topics]
    rows, ranks = np.indices(columns.shape).reshape(2, -1)
    topics = results.topics[rows]
    return pd.DataFrame(
        {
            "topic": topics,
            "rank": ranks + 1,
            "word": results.model.vocabulary_[columns.ravel()],
            "probability": results.model.topic_word_[topics, columns.ravel()],
        }
    )


def _own_words(results: Results) -> pd.DataFrame:
    rows = [
        (name, cluster, share, rank, word)
        for name, table in results.own_words.items()
        for cluster, share, *words in table.itertuples(name=None)
        for rank, word in enumerate(words, 1)
        if word != ""
    ]
    return pd.DataFrame(rows, columns=["context", "cluster", "share", "rank", "word"])


def append_documents(file: BinaryIO, results: Results, first: int) -> None:
    """Rows of doc_topics.csv, numbered from ``first``."""
    shares, ids = results.shares, results.source.ids
    names = [f"topic_{k}" for k in range(shares.shape[1])]
    keys = pd.DataFrame({"document": first + np.arange(len(shares))})
    if ids is not None:
        keys["id" if ids.name in ("document", *names) else ids.name] = ids.array
    append_shares(file, keys, shares, names, list(keys.columns))


def _write_prevalence(path: Path, results: Results) -> None:
    keys = ["context", "cluster", "documents", "topic"]
    parts = [table.assign(context=name) for name, table in results.prevalence.items()]
    table = pd.concat(parts) if parts else pd.DataFrame(columns=keys + _BOUNDED)
    write_shares(path, table[keys], table[_BOUNDED].to_numpy(float), _BOUNDED)
