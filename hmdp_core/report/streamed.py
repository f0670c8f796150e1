"""Results for more documents than fit in memory: one pass writes their topics and adds them up."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from scipy import sparse

from ..analysis.described import describe
from ..analysis.prevalence import prevalence
from ..analysis.summary import sums_of
from ..analysis.sums import Sums, joined_sums
from ..io.atomic import replacing, replacing_together
from ..models import HMDP
from ..stream.mapping import LocalItems
from ..stream.vocabulary import contents, count_duplicates
from ..text.reader import usual_min_df
from .breakdowns import LEVEL, Breakdown, Covariate, with_groupings
from .evidence import Evidence
from .files import append_documents, write_others
from .folder import names_of
from .groupings import Groupings, groupings_of
from .outline import outline_of
from .results import Results
from .source import Source
from .wording import counted

SAMPLE_ROWS, SAMPLE_BYTES = 20_000, 2**24


def write_streamed(
    folder: Path,
    model: Any,
    pieces: Callable[[], Iterable[Source]],
    outline: Source,
    title: str,
    *,
    applied: str | None = None,
    curated: bool = False,
    command: str = "",
    quoting: bool = True,
    overwrite: bool = False,
) -> Evidence:
    """``write_results`` for documents that come in pieces. ``outline`` has the name and the notes.

    >>> source = Source("posts.csv", pd.Series(["flu shots"]), pd.DataFrame(index=[0]))
    >>> model, folder = HMDP(1).fit(source.documents), getfixture("tmp_path")
    >>> write_streamed(folder, model, lambda: [source, source], source, "Flu").results.size
    2
    """
    names = names_of(folder, with_model=curated or not applied)
    with replacing_together(folder, names, overwrite=overwrite) as draft:
        totals = _Totals(model, bool(applied), pieces)
        with replacing(draft / "doc_topics.csv") as file, ExitStack() as stack:
            counts = totals.written(pieces(), file)
            if applied:
                n_duplicates = count_duplicates(LocalItems(lambda: counts, stack, draft), contents)
            else:  # the fit has counted them
                n_duplicates = model.n_duplicates_
                deque(counts, maxlen=0)
        results = totals.results(outline, applied, command)
        results.n_duplicates, results.curated, results.quoting = n_duplicates, curated, quoting
        if n_duplicates > results.size / 5:
            results.source.notes.append(
                "A stream finds reposts only within each piece that it reads. If the duplicates "
                "are reposts, remove them, or the intervals may be too narrow."
            )
        write_others(draft, folder, evidence := Evidence(results), title)
    return evidence


class _Totals:
    """What the page says of all documents, and a random sample for its examples."""

    def __init__(self, model: Any, applied: bool, pieces: Callable[[], Iterable[Source]]) -> None:
        self.model, self.applied, self.rng = model, applied, np.random.default_rng(0)
        self.fitted, self.groupings = model.fitted_, dict[str, tuple[Groupings, dict[str, str]]]()
        if isinstance(model, HMDP) and model.contexts_:
            self._plan(outline_of((one.metadata for one in pieces()), model.contexts_.values()))
        self.size = self.n_empty = self.n_tokens = 0
        self.shares = np.zeros((2, len(model.topic_word_)))  # of all documents, and the distinct
        summary = getattr(model, "summary_", None)
        self.calibration: Any = summary and summary.calibration
        self.sums: list[Sums] = []
        self.waiting: list[tuple[sparse.csr_array, pd.DataFrame]] = []
        self.n_waiting = np.zeros(2, int)  # rows, and entries
        self.sample: list[Source] = []
        self.lots, self.positions = np.empty(0), np.empty(0, int)

    def _plan(self, table: pd.DataFrame) -> None:
        """Sums are kept by group, so the groups must be known before the first is scored."""
        if self.applied:
            self.fitted = self.fitted.describing(table, self.model.contexts_)
        for name in self.model.contexts_:
            groupings = groupings_of(self.fitted.contexts[name], table)
            self.fitted, keys = with_groupings(self.fitted, name, groupings)
            self.groupings[name] = groupings, keys

    def written(self, pieces: Iterable[Source], file: BinaryIO) -> Iterator[Any]:
        """Yields each piece's counts."""
        model = self.model
        for source in pieces:
            piece = Results(model, source, model.count_words(source.documents))
            append_documents(file, piece, self.size)
            self.size += piece.size
            self.n_empty += piece.n_empty
            self.n_tokens += piece.n_tokens
            self.shares += np.array([np.ones(piece.size), piece.distinct]) @ piece.shares
            if self.groupings:
                self.waiting.append((piece.counts, source.metadata))
                self.n_waiting += (piece.size, piece.counts.nnz)
                if (self.n_waiting >= (SAMPLE_ROWS, SAMPLE_BYTES // 8)).any():
                    self._add_scores()
            self._draw_from(source)
            yield piece.counts
        if self.waiting:
            self._add_scores()

    def _add_scores(self) -> None:
        """Small pieces wait for each other, as new documents get their priors from themselves."""
        fitted, (counts, tables) = self.fitted, zip(*self.waiting, strict=True)
        if not (self.calibration or self.n_waiting[1]):
            return  # a model without a summary takes its calibration from the first words
        table = pd.concat(tables)
        table.attrs, counts = tables[0].attrs, sparse.vstack(counts, format="csr")
        given = describe(
            fitted, self.calibration, counts, table, fitted.contexts, self.model.n_jobs
        )
        if self.applied:
            given = given.under_own_priors(range(len(self.groupings)))
        sums = sums_of(given.fitted, given.calibration, given.corpus, given.n_jobs)
        self.sums = [
            joined_sums([*self.sums, sums.rows(given.fitted.graph.nodes_of(fitted.graph))])
        ]
        self.calibration, self.waiting, self.n_waiting = given.calibration, [], np.zeros(2, int)

    def _draw_from(self, source: Source) -> None:
        first, *others = [*self.sample, source]
        both, size = first.followed_by(others), len(source.documents)
        lots = np.append(self.lots, self.rng.random(size))
        positions = np.append(self.positions, np.arange(self.size - size, self.size))
        room = SAMPLE_BYTES * len(lots) // both.documents.memory_usage(deep=True)
        kept = np.sort(np.argsort(lots)[: np.clip(room, 100, SAMPLE_ROWS)])
        self.sample, self.lots, self.positions = [both.taken(kept)], lots[kept], positions[kept]

    def results(self, outline: Source, applied: str | None, command: str) -> Results:
        if not self.size:
            raise ValueError(f"{outline.name} has no rows")
        model, source = self.model, replace(self.sample[0], name=outline.name, notes=outline.notes)
        if len(self.lots) < self.size:
            also = ", the importance" * bool(applied and self.sums)
            source.notes.append(
                f"The examples, the correlations{also} and the counts in any notes below are from "
                f"a random sample of {counted(len(self.lots), 'document')}. All else is of all "
                "documents."
            )
        results = Results(model, source, model.count_words(source.documents), applied, command)
        results.size, results.n_empty, results.n_tokens = self.size, self.n_empty, self.n_tokens
        results.positions = self.positions
        shares = self.shares[int(self.n_empty < self.size)]
        results.overall = shares / shares.sum()
        n_texts = self.size * (source.documents.dtype != object and not applied)
        results.min_df = model.min_df or usual_min_df(n_texts)
        results.covariates = [self._covariate(name) for name in self.groupings if self.sums]
        return results

    def _covariate(self, name: str) -> Covariate:
        groupings, keys = self.groupings[name]
        found = self.calibration.merged(self.fitted), self.sums[0]
        by_scale = {scale: Breakdown.of(self.fitted, key, *found) for scale, key in keys.items()}
        return Covariate(name, groupings, by_scale, prevalence(self.fitted, *found, name, LEVEL))
