"""What a user waits for: on a busy machine, on the first run, and with ten times the job."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from hmdp_core import HDP, HMDP, LDA, MGTM, Place, datasets
from hmdp_core.text import learn_words

from . import scripts
from .corpora import CORPORA
from .harness import Options, as_markdown
from .process import ONE_THREAD, in_fresh_process

N_BUSY = 10
QUIET: dict[str, Any] = {"random_state": 0, "verbose": False}
NEWS = CORPORA["health news"].contexts


@contextmanager
def busy(n_processes: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(n_processes):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(process.kill)
        yield


def _headlines(size: int | None = None) -> tuple[Any, pd.DataFrame]:
    news = datasets.health_news()
    if size:
        news = news.sample(size, replace=True, random_state=0, ignore_index=True)
        # A word from the next row, or the copies would be reposts, which a fit reads once.
        news["text"] += " " + news["text"].str.extract(r"(\w{5,})")[0].shift().fillna("")
    return learn_words(news["text"])[0], news.drop(columns="text")


def _names(size: int) -> tuple[Any, pd.DataFrame]:
    places = datasets.place_names().sample(size, replace=True, random_state=0)
    return learn_words(datasets.name_tokens(places["name"]), min_df=10)[0], places


def _mgtm() -> MGTM:
    return MGTM(contexts=[Place("latitude", "longitude")], max_iter=100, **QUIET)


def load(options: Options) -> str:
    """Nothing else may run. Each figure is the median of ``seeds`` runs, taken in turns."""
    news, articles = _headlines(), CORPORA["articles"].task(options.folder)
    fits = {
        "`HMDP`, 63,000 headlines": (HMDP(50, NEWS, max_iter=80, **QUIET), *news),
        "`HMDP`, 1,200 articles": (
            HMDP(50, articles.contexts, **QUIET),
            articles.counts,
            articles.train,
        ),
        "`LDA` by Gibbs sampling, headlines": (
            LDA(50, method="gibbs", max_iter=100, **QUIET),
            *news,
        ),
        "`MGTM`, 50,000 names": (_mgtm(), *_names(50_000)),
    }

    def seconds(name: str, n_jobs: int) -> Any:
        if name not in fits:
            demo = ("demo", "--overwrite", "--out", options.scratch)
            variables = ONE_THREAD if n_jobs == 1 else {}
            return in_fresh_process(scripts.command, *demo, variables=variables)[1:3]
        model, *data = fits[name]
        return scripts.fit(clone(model).set_params(n_jobs=n_jobs), *data)[:2]

    rows = []
    for name in [*fits, "`hmdp demo`, whole process"]:
        row = {"Fit": name}
        for state, n_processes in {"Idle": 0, "Busy": N_BUSY}.items():
            with busy(n_processes):
                runs = [[seconds(name, n) for n in (1, -1)] for _ in range(options.seeds)]
            one, default = np.median(runs, axis=0)
            row[f"{state}: one thread (s)"] = f"{one[0]:.1f}"
            row[f"{state}: default, by the clock"] = f"{default[0] / one[0]:.2f}"
            row[f"{state}: CPU"] = f"{default[1] / one[1]:.2f}"
        print(row, flush=True)
        rows.append(row)
    return as_markdown(rows)


def start(options: Options) -> str:
    """Whole processes with default threads, from an empty cache of compiled code."""
    demo = (scripts.command, "demo", "--overwrite", "--out", options.scratch / "demo")
    imports = ("import numba, pandas, sklearn", "import hmdp_core", "from hmdp_core import HMDP")
    calls: dict[str, tuple[Any, ...]] = {f"`{code}`": (scripts.statement, code) for code in imports}
    calls["`hmdp --help`"] = (scripts.command, "--help")
    calls |= {"`hmdp demo`, which compiles": demo, "`hmdp demo` again": demo}
    cache, rows = {"NUMBA_CACHE_DIR": str(options.scratch / "cache")}, []
    for name, call in calls.items():
        _, wall, cpu, peak = in_fresh_process(*call, variables=cache)
        rows.append(
            {"Process": name, "Seconds": f"{wall:.1f}", "CPU": f"{cpu:.1f}", "MB": f"{peak:.0f}"}
        )
    return as_markdown(rows)


def growth(options: Options) -> str:
    """One thread. Memory is the peak of the process, with its libraries."""
    articles = CORPORA["articles"].task(options.folder)
    data, rows = (articles.counts, articles.train), []
    small, large, few, many = (
        *(options.sizes or (30_000, 300_000)),
        *(options.topics or (100, 1000)),
    )
    pairs: dict[str, Any] = {
        f"`HMDP`, articles, K = {few} and {many:,}": [
            (HMDP(n, articles.contexts, **QUIET), *data) for n in (few, many)
        ],
        f"`LDA`, articles, K = {few} and {many:,}": [(LDA(n, **QUIET), *data) for n in (few, many)],
    }
    for name, (model, unit, draw) in {
        "`HMDP`": (HMDP(50, NEWS, **QUIET), "headlines", _headlines),
        "`HDP`, 100 sweeps": (HDP(max_iter=100, **QUIET), "headlines", _headlines),
        "`MGTM`, 100 sweeps": (_mgtm(), "names", _names),
    }.items():
        pairs[f"{name}, {small:,} and {large:,} {unit}"] = [
            (model, *draw(n)) for n in (small, large)
        ]
    for name, calls in pairs.items():
        first, second = (in_fresh_process(scripts.fit, *call) for call in calls)
        rows.append(
            {
                "Fit": name,
                "Topics in use": f"{first.result[2]}, {second.result[2]:,}",
                "CPU s": f"{first.result[1]:.1f}, {second.result[1]:.1f}",
                "Ratio of times": f"{second.result[1] / first.result[1]:.1f}",
                "MB": f"{first.megabytes:,.0f}, {second.megabytes:,.0f}",
                "Ratio of memory": f"{second.megabytes / first.megabytes:.1f}",
            }
        )
    return as_markdown(rows)
