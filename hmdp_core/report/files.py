"""The folder of results."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from ..contexts.columns import as_text
from ..io.atomic import replacing, replacing_together
from ..io.tables import append_shares, write_csv, write_shares
from ..stream.writing import topic_columns
from . import figures
from .evidence import Evidence
from .folder import asked_for, checksums, names_of
from .page import render
from .results import Results

_BOUNDED = ["share", "lower", "upper"]


def write_results(
    folder: Path, results: Results, title: str, *, overwrite: bool = False
) -> Evidence:
    """Write all files or none: ``RESULTS`` or ``TABLES``, and the answers to the questions.

    >>> from hmdp_core import HMDP
    >>> from hmdp_core.report import RESULTS, Source
    >>> source = Source("posts.csv", pd.Series(["flu shots"]), pd.DataFrame(index=[0]))
    >>> model, folder = HMDP(1).fit(source.documents), getfixture("tmp_path")
    >>> _ = write_results(folder, Results(model, source, model.count_words(["flu"])), "Flu")
    >>> sorted(path.name for path in folder.iterdir()) == sorted(RESULTS)
    True
    """
    evidence = Evidence(results)
    asked = asked_for(results.source, results.questions, compared=results.topic_counts is not None)
    names = names_of(folder, asked, with_model=results.saves_model)
    with replacing_together(folder, names, overwrite=overwrite) as draft:
        with replacing(draft / "doc_topics.csv") as file:
            append_documents(file, results, 0)
        if results.source.passages:
            _write_passages(draft / "passage_topics.csv", results)
        if results.questions.draws:
            _write_draws(draft / "draws.csv", results)
        write_others(draft, folder, evidence, title)
    return evidence


def write_others(draft: Path, folder: Path, evidence: Evidence, title: str) -> None:
    """All files but those with a row for each document."""
    results = evidence.results
    if results.saves_model:
        results.model.save(draft / "model.hmdp")
    tables = {
        "topics": results.with_names(_topic_words(results)),
        "importance": results.importance.reset_index(),
        "own_words": _own_words(results),
        "context_weights": results.weights.reset_index(),
        "typical_documents": results.with_names(_typical(results)),
        "topic_correlations": results.with_names(_correlations(results)),
        "effects": evidence.effects,
        "trends": evidence.all_trends(),
        "wording": evidence.wording,
    }
    charts = {"effects": b"" if evidence.effects is None else figures.effects_pdf(evidence)}
    if results.topic_counts is not None:
        tables["topic_counts"] = results.topic_counts.reset_index()
        charts["topic_counts"] = figures.topic_counts_pdf(results.topic_counts)
    for name, table in tables.items():
        if table is not None:
            write_csv(draft / f"{name}.csv", table)
    _write_prevalence(draft / "prevalence.csv", results)
    for name, chart in charts.items():
        if chart:
            _write_bytes(draft / f"{name}.pdf", chart)
    page = render(
        results, title, evidence, checksums(draft, folder, with_model=results.saves_model)
    )
    _write_bytes(draft / "report.html", page.encode(errors="replace"))  # a name need not be Unicode


def _write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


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


def _typical(results: Results) -> pd.DataFrame:
    found = [(k, n, row) for k, rows in results.typical.items() for n, row in enumerate(rows, 1)]
    topics, ranks, rows = np.array(found, int).reshape(-1, 3).T
    table = pd.DataFrame({"topic": topics, "rank": ranks})
    table = table.join(_keys(results, rows, [*table, "name", "share", "text"]))
    table["share"] = results.shares[rows, topics]
    if results.quoting:
        table["text"] = [quote for some in results.quotes.values() for quote in some]
    return table


def _correlations(results: Results) -> pd.DataFrame:
    found, names = results.correlations, results.model.topic_names_[results.topics]
    table = pd.DataFrame(found, columns=topic_columns(names))
    table.insert(0, "topic", results.topics[: len(table)])
    return table


def _keys(results: Results, rows: np.ndarray, taken: list[str]) -> pd.DataFrame:
    """What finds some of the rows that the model read: their document, its id, and the passage."""
    keys, ids = pd.DataFrame({"document": results.positions[rows]}), results.source.rows.ids
    if ids is not None:
        keys["id" if ids.name in (*keys, *taken, "passage") else ids.name] = ids.array[rows]
    if results.source.passages:
        keys["passage"] = results.source.passages.numbers[rows]
    return keys


def _append_topics(
    file: BinaryIO, results: Results, keys: pd.DataFrame, shares: np.ndarray
) -> None:
    names = results.model.topic_names_
    listed = shares if len(names) == shares.shape[1] else shares[:, names.index]
    append_shares(file, keys, listed, topic_columns(names), [*keys.columns.difference(["text"])])


def append_documents(file: BinaryIO, results: Results, first: int) -> None:
    """Rows of doc_topics.csv, numbered from ``first``."""
    source, keys = results.source, pd.DataFrame({"document": first + np.arange(results.size)})
    taken = {"document", *topic_columns(results.model.topic_names_)}
    if source.ids is not None:
        keys["id" if source.ids.name in taken else source.ids.name] = source.ids.array
    for name, column in () if source.kept is None else source.kept.items():
        if source.ids is None or name != source.ids.name:
            while name in taken or name in keys:
                name = f"input_{name}"
            keys[name] = as_text(column).array
    _append_topics(file, results, keys, results.of_wholes(results.shares))


def _write_passages(path: Path, results: Results) -> None:
    rows = np.arange(len(results.shares))
    keys = _keys(results, rows, ["words", "text", *topic_columns(results.model.topic_names_)])
    keys["words"] = results.counts.sum(axis=1).astype(int)
    if results.quoting:
        keys["text"] = results.texts(rows)
    with replacing(path) as file:
        _append_topics(file, results, keys, results.shares)


def _write_draws(path: Path, results: Results) -> None:
    metadata, documents = results.source.rows.metadata, np.arange(results.size)
    draws = results.model.draws(results.counts, metadata, n=results.questions.draws)
    with replacing(path) as file:
        for number, shares in enumerate(draws, 1):
            keys = pd.DataFrame({"draw": number, "document": documents})
            _append_topics(file, results, keys, results.of_wholes(shares))


def _write_prevalence(path: Path, results: Results) -> None:
    keys = ["context", "cluster", "documents", "topic"]
    parts = [table.assign(context=name) for name, table in results.prevalence.items()]
    table = pd.concat(parts) if parts else pd.DataFrame(columns=keys + _BOUNDED)
    shares = np.where(table[["documents"]] > 0, table[_BOUNDED].to_numpy(float), np.nan)
    write_shares(path, results.with_names(table[keys]), shares, _BOUNDED)
