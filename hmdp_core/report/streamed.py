"""Results for more documents than fit in memory: one pass writes their topics and adds them up."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..analysis.summary import Summary, scored_sample, sums_of
from ..analysis.sums import joined_sums
from ..inference.graph import Corpus
from ..io.atomic import replacing, replacing_together
from ..models import HMDP
from ..stream.mapping import LocalItems
from ..stream.vocabulary import contents, count_duplicates
from ..text.reader import usual_min_df
from .files import RESULTS, TABLES, append_documents, write_others
from .page import render
from .results import Results, Source
from .wording import counted

SAMPLE_ROWS, SAMPLE_BYTES = 20_000, 2**24


def write_streamed(
    folder: Path,
    model: Any,
    pieces: Iterable[Source],
    outline: Source,
    title: str,
    *,
    applied: str | None = None,
    command: str = "",
    overwrite: bool = False,
) -> Results:
    """``write_results`` for documents that come in pieces. ``outline`` has the name and the notes.

    >>> source = Source("posts.csv", pd.Series(["flu shots"]), pd.DataFrame(index=[0]))
    >>> model, folder = HMDP(1).fit(source.documents), getfixture("tmp_path")
    >>> write_streamed(folder, model, [source, source], source, "Flu").size
    2
    """
    with replacing_together(folder, TABLES if applied else RESULTS, overwrite=overwrite) as draft:
        totals = _Totals(model)
        with replacing(draft / "doc_topics.csv") as file, ExitStack() as stack:
            counts = totals.written(pieces, file)
            if applied:
                n_duplicates = count_duplicates(LocalItems(lambda: counts, stack, draft), contents)
            else:  # the fit has counted them
                n_duplicates = model.n_duplicates_
                deque(counts, maxlen=0)
        results = totals.results(outline, applied, command)
        results.n_duplicates = n_duplicates
        write_others(draft, results, render(results, title))
    return results


class _Totals:
    """What the page says of all documents, and a random sample for its examples."""

    def __init__(self, model: Any) -> None:
        self.model, self.rng = model, np.random.default_rng(0)
        self.size = self.n_empty = self.n_tokens = 0
        self.shares = np.zeros((2, len(model.topic_word_)))  # without words, and with
        self.scores = model._scores() if isinstance(model, HMDP) and model.contexts_ else None
        self.sums: list[Sums] = []
        self.sample: list[Source] = []
        self.lots = np.empty(0)

    def written(self, pieces: Iterable[Source], file: BinaryIO) -> Iterator[Any]:
        """Yields each piece's counts."""
        model = self.model
        for source in pieces:
            piece = Results(model, source, model.count_words(source.documents))
            append_documents(file, piece, self.size)
            self.size += piece.size
            self.n_empty += piece.n_empty
            self.n_tokens += piece.n_tokens
            self.shares += np.array([~piece.has_words, piece.has_words], float) @ piece.shares
            if self.scores is not None:
                nodes = nodes_of(model._forest, model.contexts_, source.metadata)[:, :-1]
                sums = sum_by_group(self.scores, piece.counts, nodes, model._forest.n_nodes)
                self.sums = [joined_sums([*self.sums, sums])]
            self._draw_from(source)
            yield piece.counts

    def _draw_from(self, source: Source) -> None:
        both = [*self.sample, source]
        documents = pd.concat([one.documents for one in both])
        lots = np.append(self.lots, self.rng.random(len(source.documents)))
        room = SAMPLE_BYTES * len(documents) // documents.memory_usage(deep=True)
        kept = np.sort(np.argsort(lots)[: np.clip(room, 100, SAMPLE_ROWS)])
        metadata = pd.concat([one.metadata for one in both]).iloc[kept]
        metadata.attrs = source.metadata.attrs
        ids = None if source.ids is None else pd.concat([one.ids for one in both]).iloc[kept]
        self.sample, self.lots = [Source("", documents.iloc[kept], metadata, ids)], lots[kept]

    def results(self, outline: Source, applied: str | None, command: str) -> Results:
        if not self.size:
            raise ValueError(f"{outline.name} has no rows")
        model, source = self.model, replace(self.sample[0], name=outline.name, notes=outline.notes)
        if len(self.lots) < self.size:
            source.notes.append(
                "The examples, and the counts in any notes below, are from a random sample of "
                f"{counted(len(self.lots), 'document')}. The tables and charts are of all."
            )
        results = Results(model, source, model.count_words(source.documents), applied, command)
        results.size, results.n_empty, results.n_tokens = self.size, self.n_empty, self.n_tokens
        shares = self.shares[int(self.n_empty < self.size)]
        results.overall = shares / shares.sum()
        n_texts = self.size * (source.documents.dtype != object and not applied)
        results.min_df = model.min_df or usual_min_df(n_texts)
        if not applied and (passes := passes_if_cut_short(model.n_iter_, self.n_tokens)):
            results.ending = (
                f"The fit began on a sample and ended after {passes} passes over all documents. "
                "That is the limit for a corpus of this size, and a larger --max-iter adds none. "
                "To see which topics are stable, compare a fit with another --seed."
            )
        results.prevalence = {}
        if self.sums:
            exact = copy(model)
            exact._summary = self.sums[0]._asdict()
            for name in model.contexts_:
                results.prevalence[name] = results.of_used_topics(exact.prevalence(name))
        return results
