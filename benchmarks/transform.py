"""``transform`` against tomotopy's ``infer``: CPU seconds on one thread, and perplexity.

Both learn from the health news, and then describe held-out headlines, drawn with replacement.
"""

from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hmdp_core import HMDP
from hmdp_core.evaluation import perplexity_of

from .corpora import CORPORA
from .harness import Options, as_markdown, timed
from .models import Run, trained_tomotopy_lda
from .steps import SIZES, SMALL, TOPICS
from .task import Task, tokens_of

SWEEPS = 300  # of tomotopy's training
# Its default is 100 iterations. Documents taken together share counts, but save it a copy each.
SETTINGS = [(100, False), (100, True), (20, True), (5, True)]
MOST_WORK = 2e7  # documents times iterations; more would take minutes

# Given counts and metadata, it prepares what is not timed, and returns the call that is.
Prepare = Callable[[sparse.csr_array, pd.DataFrame], Callable[[], Any]]


def our_call(model: HMDP, counts: sparse.csr_array, table: pd.DataFrame) -> Callable[[], Any]:
    return partial(model.transform, counts, table)


def their_call(
    peer: Any, iterations: int, together: bool, counts: sparse.csr_array, _: pd.DataFrame
) -> Callable[[], Any]:
    documents = [peer.make_doc(tokens) for tokens in tokens_of(counts)]
    return lambda: peer.infer(documents, iterations, workers=1, together=together)[0]


def seconds(prepare: Prepare, task: Task, size: int) -> float:
    counts = task.halves[0] + task.halves[1]
    rows = np.random.default_rng(0).choice(np.flatnonzero(counts.sum(axis=1)), size)
    calls = (prepare(counts[rows], task.test.iloc[rows]) for _ in range(5 if size <= SMALL else 1))
    return median(map(timed, calls))


def perplexity(prepare: Prepare, task: Task, topic_word: np.ndarray) -> float:
    """Of each document's hidden half, given the shares that the call finds from the other."""
    shown, hidden = task.halves
    rows = np.flatnonzero(shown.sum(axis=1))  # tomotopy takes no empty document
    shares = np.array(prepare(shown[rows], task.test.iloc[rows])())
    return perplexity_of(hidden[rows], topic_word, shares)


def run(options: Options) -> str:
    task, sizes = CORPORA["health news"].task(options.folder), options.sizes or SIZES
    model = HMDP(TOPICS, task.contexts, random_state=0, n_jobs=1, verbose=False)
    model.fit(task.counts, task.train)
    peer, fit = trained_tomotopy_lda(task, Run(TOPICS, 0, SWEEPS))
    ours = partial(our_call, model)
    rows = [
        {"Call": "`transform`", "Perplexity": f"{perplexity(ours, task, model.topic_word_):,.0f}"}
    ]
    times = {size: seconds(ours, task, size) for size in sizes}
    rows[0] |= {f"{size:,} documents": f"{taken:.3g} s" for size, taken in times.items()}
    for iterations, together in SETTINGS:
        theirs = partial(their_call, peer, iterations, together)
        row = {
            "Call": f"`infer`, {iterations} iterations, {'together' if together else 'one by one'}",
            "Perplexity": f"{perplexity(theirs, task, fit.topic_word):,.0f}",
        }
        for size in sizes:
            if iterations * size <= MOST_WORK:
                row[f"{size:,} documents"] = (
                    f"{seconds(theirs, task, size) / times[size]:.1f} times"
                )
        rows.append(row)
    return as_markdown(rows)
