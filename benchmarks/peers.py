"""Our models and their peers on the real corpora: time to quality, and default fits."""

import multiprocessing
import resource
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from hmdp_core.evaluation import coherence

from .corpora import CORPORA, label
from .harness import Options, as_markdown, record
from .ladders import TOLERANCE, as_ratio, own_quality, times_sooner
from .models import DEFAULT, OURS, PEERS, Fit, Run
from .task import Task

LIMIT = 120  # CPU seconds for one fit of a peer
OUR_BUDGETS = (2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384)
MODELS = ("topica LDA", "topica DMR", "topica STM", "tomotopy LDA", "HMDP")  # ours need theirs
RIVALS = {"HMDP": ".* (?:LDA|DMR|STM)", "LDA": ".* LDA", "HDP": ".* HDP"}
KEYS = ["corpus", "n_topics", "model"]


def measure(task: Task, fit: Callable[[Task, Run], Fit], run: Run) -> dict[str, float]:
    seconds, topics, perplexity = fit(task, run)
    npmi = float(np.nanmean(coherence(task.counts, topics)))
    found = {"seconds": seconds, "perplexity": perplexity, "npmi": npmi, "topics": len(topics)}
    return {"seed": run.seed, "budget": run.budget} | found


def _measure_peer(task: Task, name: str, run: Run) -> dict[str, float]:
    resource.setrlimit(resource.RLIMIT_CPU, (LIMIT, LIMIT))
    return measure(task, PEERS[name].fit, run)


def _within_limit(task: Task, name: str, run: Run) -> dict[str, float]:
    """In a process of its own, since compiled code cannot be interrupted otherwise."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        try:
            return process.submit(_measure_peer, task, name, run).result()
        except BrokenExecutor:
            return {"seed": run.seed, "budget": run.budget, "perplexity": np.nan}


def peer_ladder(task: Task, name: str, n_topics: int) -> Iterator[dict[str, float]]:
    """Its budgets, as far as the limit allows; then smaller ones until it loses its quality."""
    rows: list[dict[str, float]] = []
    for budget in PEERS[name].budgets:
        if rows and not rows[-1].get("seconds", LIMIT) < LIMIT / 2:
            break
        rows.append(_within_limit(task, name, Run(n_topics, 0, budget)))
        yield rows[-1]
    best, least = pd.DataFrame(rows)["perplexity"].min(), rows[0]
    while least["perplexity"] <= TOLERANCE * best and least["budget"] > 1:
        least = _within_limit(task, name, Run(n_topics, 0, int(least["budget"]) // 2))
        yield least


def our_ladder(task: Task, name: str, run: Run, target: float) -> Iterator[dict[str, float]]:
    """Longer and longer fits, until one has every peer's quality or outlasts the default."""
    yield (default := measure(task, OURS[name], run))
    for budget in OUR_BUDGETS:
        yield (row := measure(task, OURS[name], run._replace(budget=budget)))
        if row["perplexity"] <= TOLERANCE * target or row["seconds"] > default["seconds"]:
            return


def _rivals(fits: pd.DataFrame, ours: str) -> pd.DataFrame:
    return fits[fits["model"].str.fullmatch(RIVALS[ours.partition("(")[0]])].dropna(
        subset="perplexity"
    )


def fits(options: Options) -> Iterator[dict[str, Any]]:
    for corpus in (options.corpora or CORPORA) if options.seeds else ():
        task = CORPORA[corpus].task(options.folder)
        _ = task.tokens, task.features  # once, and not in each process
        for n_topics, name in product(options.topics or [20], options.models or MODELS):
            keys = {"corpus": corpus, "n_topics": n_topics, "model": name}
            if name in PEERS:
                yield from (keys | row for row in peer_ladder(task, name, n_topics))
                continue
            known = record([], options, KEYS).query("corpus == @corpus and n_topics == @n_topics")
            target = _rivals(known, name)["perplexity"].min()
            OURS[name](task, Run(n_topics, 0, 12))  # compiling is measured on its own
            for seed in range(options.seeds):
                rows = our_ladder(task, name, Run(n_topics, seed, DEFAULT), target)
                yield from (keys | row for row in rows)


def comparison(cell: pd.DataFrame, name: str) -> dict[str, str]:
    """A row for one corpus, K and model of ours."""
    ours, peers = cell[cell["model"] == name], dict(list(_rivals(cell, name).groupby("model")))
    peer = min(peers, key=lambda one: peers[one]["perplexity"].min())
    full = {one: rows.sort_values("budget").iloc[-1] for one, rows in peers.items()}
    default = ours[ours["budget"] == DEFAULT].median(numeric_only=True)
    asked, used = cell["n_topics"].iloc[0], default["topics"]
    return {
        "Corpus": label(cell["corpus"].iloc[0]),
        "K": f"{used:,.0f}" + f" of {asked:,}" * bool(used != asked and name != "HDP"),
        "Best peer": peer + " †" * bool(full[peer]["budget"] < PEERS[peer].budgets[-1]),
        "Sooner": as_ratio(times_sooner(ours, peers[peer])),
        "Least": as_ratio(min(times_sooner(ours, one) for one in peers.values())),
        "Fit (s)": f"{default['seconds']:.1f}",
        "Faster": as_ratio(full[peer]["seconds"] / default["seconds"]),
        "Perplexity": f"{default['perplexity'] / own_quality(peers[peer])[1] - 1:+.1%}",
        "NPMI": f"{default['npmi']:.2f}",
        "Peers'": f"{max(row['npmi'] for row in full.values()):.2f}",
    }


def run(options: Options) -> str:
    results, tables = record(fits(options), options, KEYS), []
    results["place"] = results["corpus"].map(list(CORPORA).index)
    for name in OURS:
        cells = (cell for _, cell in results.groupby(["n_topics", "place"]))
        if rows := [comparison(cell, name) for cell in cells if name in cell["model"].array]:
            tables.append(f"**`{name}`**\n\n{as_markdown(rows, ['Best peer'])}")
    return "\n".join(tables)
