"""``fit_stream``: on simulated mails, and on real texts against ``fit`` and online LDA."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from shutil import rmtree
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from hmdp_core import HMDP, load

from . import mails, online_lda, scripts
from .corpora import CORPORA, label
from .harness import Options, as_markdown, record
from .ladders import as_ratio, times_sooner
from .models import new_model
from .process import in_fresh_process
from .task import Task

FOUND = 0.9  # the Bhattacharyya coefficient at which a planted topic counts as found
LIKENESS = {"as news": 300, "hard": 2000}
N_PARTS, PEER_PASSES = 8, 30
BUDGETS = (4, 8, 20, HMDP().max_iter)  # sweeps, of which a pass has four
WORDS_AS_GIVEN: Any = {"min_df": 1, "stop_words": None}


def _weekly_curves(shares: np.ndarray) -> pd.DataFrame:
    """Clusters by parts of the week: the summed share of the part's topics."""
    return pd.DataFrame({part: shares[:, own].sum(axis=1) for part, own in mails.WEEKLY.items()})


def _recovery(kind: str, size: int, scratch: Path) -> dict[str, Any]:
    world, parts, saved = mails.Mails(0, LIKENESS[kind]), scratch / "parts", scratch / "model.hmdp"
    planted = _weekly_curves(world.write(parts, size))
    model: Any = new_model(mails.N_TOPICS, mails.contexts())
    spent = in_fresh_process(scripts.fit_stream, model, parts, {}, saved)
    rmtree(parts)
    model = load(saved)
    topics = world.topics[:, world.words.get_indexer(model.vocabulary_)]
    alike = np.sqrt(topics) @ np.sqrt(model.topic_word_).T
    rows, partners = linear_sum_assignment(alike, maximize=True)
    shares = model.prevalence("time:week")["share"].to_numpy().reshape(mails.N_CLUSTERS, -1)
    fitted, weights = _weekly_curves(shares[:, partners]), model.context_weights_
    return {
        "kind": kind,
        "mails": size,
        "Fit (CPU s)": round(spent.result),
        "Peak memory (MB)": round(spent.megabytes),
        f"Topics found, of {mails.N_TOPICS}": int((alike[rows, partners] >= FOUND).sum()),
        **{
            f"Weight of `{name}`, planted {x:g}": weights[name] for name, x in mails.WEIGHTS.items()
        },
        "Weekly curves: least correlation": planted.corrwith(fitted).min(),
        "Weekly curves: fitted swing over planted": (fitted.std() / planted.std()).mean(),
    }


def scale(options: Options) -> str:
    """``--corpora`` chooses among the simulations in ``LIKENESS``."""
    sizes = (options.sizes or (mails.N_MAILS // 10, mails.N_MAILS)) if options.seeds else ()
    fits = (_recovery(*one, options.scratch) for one in product(options.corpora or LIKENESS, sizes))
    table = record(fits, options, ["kind", "mails"]).set_index(["kind", "mails"]).sort_index()
    table.index = pd.Index([f"{size:,} mails, {kind}" for kind, size in table.index])
    cells = table.map(lambda x: f"{x:.2f}" if isinstance(x, float) else f"{x:,}")
    return as_markdown(cells.T.rename_axis("Measure").reset_index())


def _write_parts(task: Task, folder: Path, by: str | None = None) -> Path:
    """Texts that have just the task's counts. The task's own order is random."""
    texts = [" ".join(task.vocabulary[np.array(tokens, int)]) for tokens in task.tokens]
    table = task.train.assign(text=texts)
    table = table if by is None else table.sort_values(by, kind="stable")
    folder.mkdir()
    for n, rows in enumerate(np.array_split(range(len(table)), N_PARTS)):
        table.iloc[rows].to_parquet(folder / f"part-{n}.parquet", index=False)
    return folder


def _a_tenth(task: Task) -> dict[str, Any]:
    """With the default sample, a corpus of this size would simply be given to ``fit``."""
    return {"sample_tokens": int(task.counts.sum()) // 10}


def _score(task: Task, model: Any) -> float:
    np.testing.assert_array_equal(model.vocabulary_, task.vocabulary)
    return task.perplexity(model.topic_word_, model.topic_prior(task.test))


def batch(options: Options) -> str:
    """Medians over seeds. A corpus's first context is its timeline."""
    rows = []
    for corpus in options.corpora or ("health news", "sightings"):
        task, folder = CORPORA[corpus].task(options.folder), options.scratch / corpus
        folder.mkdir()
        orders = {"shuffled": None, "sorted": vars(task.contexts[0])["column"]}
        parts = {name: _write_parts(task, folder / name, by) for name, by in orders.items()}
        scripts.load_stream_kernels(new_model(8, task.contexts), parts["sorted"])
        for n_topics in options.topics or (20, 50):
            scores = []
            for seed in range(options.seeds):
                model = new_model(n_topics, task.contexts, seed, **WORDS_AS_GIVEN)
                whole = _score(task, model.fit(task.counts, task.train, vocabulary=task.vocabulary))
                streamed = (model.fit_stream(one, **_a_tenth(task)) for one in parts.values())
                scores.append([whole, *(_score(task, one) / whole - 1 for one in streamed)])
            whole, *gaps = np.median(scores, axis=0)
            rows.append({"Corpus": label(corpus), "K": n_topics, "`fit`": f"{whole:,.0f}"})
            rows[-1] |= {
                f"Stream, {name}": f"{x:+.1%}" for name, x in zip(parts, gaps, strict=True)
            }
    return as_markdown(rows)


def _ladders(
    task: Task, n_topics: int, scratch: Path
) -> Iterator[tuple[str, int, float, float, float]]:
    prior = np.full(n_topics, online_lda.SETTINGS["alpha_sum"] / n_topics)
    online_lda.write_counts(task.counts, scratch)
    for name, fit in online_lda.PEERS.items():
        spent = in_fresh_process(fit, scratch, task.counts.shape, n_topics, PEER_PASSES)
        for passes, seconds in enumerate(spent.result, 1):
            found = task.perplexity(np.load(online_lda.topics_file(scratch, passes)), prior)
            yield name, passes, seconds, found, spent.megabytes
    parts, saved = _write_parts(task, scratch / "parts"), scratch / "model.hmdp"
    for budget in BUDGETS:
        model = new_model(n_topics, task.contexts, max_iter=budget, **WORDS_AS_GIVEN)
        spent = in_fresh_process(scripts.fit_stream, model, parts, _a_tenth(task), saved)
        yield "HMDP", budget, spent.result, _score(task, load(saved)), spent.megabytes


def peers(options: Options) -> str:
    task = CORPORA[[*options.corpora, "health news"][0]].task(options.folder)
    rows = _ladders(task, [*options.topics, 20][0], options.scratch)
    fits = pd.DataFrame(rows, columns=["model", "budget", "seconds", "perplexity", "peak"])
    ours = fits.query("model == 'HMDP'").assign(seed=0)
    return as_markdown(
        {
            "Model": name,
            "Perplexity": f"{rows['perplexity'].min():,.0f}",
            "Fit (s)": f"{rows['seconds'].max():.1f}",
            "Peak (MB)": f"{rows['peak'].max():.0f}",
            "HMDP is there, times sooner": as_ratio(times_sooner(ours, rows)) * (name != "HMDP"),
        }
        for name, rows in fits.groupby("model", sort=False)
    )
