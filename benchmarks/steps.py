"""Time every step from a file to findings, through the API and as whole commands.

Times are CPU seconds. Memory is the peak of the process during the step, which needs Linux.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from hmdp_core import HMDP, Category, Cycle, Timeline, datasets, evaluation, load
from hmdp_core.io.reading import read_table
from hmdp_core.report import Results, Source, write_results

from . import scripts
from .harness import Options, as_markdown
from .process import in_fresh_process, peak_megabytes

TOPICS, SWEEPS, SIZES = 20, 12, (1_000, 1_000_000)
SMALL = 10_000  # documents, up to which a figure is the median of three runs
OPTIONS = "--text text --id id --timeline time --cycle time:week --category outlet"

Figures = dict[tuple[str, str], float]


def write_posts(size: int, folder: Path) -> Path:
    news = datasets.health_news().sample(size, replace=True, random_state=0, ignore_index=True)
    news.to_csv(file := folder / "posts.csv", index_label="id")
    return file


def through_api(file: Path) -> Figures:
    figures: Figures = {}

    def step(label: str, function: Callable[..., Any], *args: Any, **options: Any) -> Any:
        Path("/proc/self/clear_refs").write_text("5")  # forgets this process's earlier peak
        start = time.process_time()
        result = function(*args, **options)
        figures[label, "s"] = time.process_time() - start
        figures[label, "MB"] = peak_megabytes()
        return result

    posts = step("`read_table`", read_table, file, ["text", "time", "outlet"])
    texts, outlets = posts["text"], ("outlet", "goodhealth", "nprhealth")
    step(
        "scikit-learn's `CountVectorizer`, to compare",
        CountVectorizer().fit_transform,
        texts.dropna(),
    )
    step("Tokenise, with stems and phrases", HMDP(stem=True, phrases=True).learn_words, texts)
    contexts = [Timeline("time"), Cycle("time", "week"), Category("outlet")]
    model = HMDP(TOPICS, contexts, max_iter=SWEEPS, random_state=0, verbose=False)
    counted = step("Tokenise", model.learn_words, texts)
    step("`fit`", model.fit, counted, posts)
    data = counted.counts, posts
    step("`transform` of texts", model.transform, texts, posts)
    step("`transform`", model.transform, *data)
    step("`prevalence`, from the fit's summary", model.prevalence, "time")
    step("`prevalence`", model.prevalence, "time", *data)
    step("`difference`, raw", model.difference, *outlets, *data)
    step("`difference`, adjusted", model.difference, *outlets, *data, adjust=True)
    step("`predict_words`, ten for each row", model.predict_words, posts, 10)
    step("`predict_context`, the outlet", model.predict_context, data[0], "outlet", posts)
    step("`search` of the documents", model.search, "flu vaccine", *data)
    step("`search` of the clusters", model.search, "flu vaccine")
    fewer = step("`drop_contexts`", model.drop_contexts, "outlet")
    other = step("`add_context`, which fits again", fewer.add_context, Category("outlet"), *data)
    step("`top_words` by FREX", model.top_words, by="frex")
    step("`stability` of two given fits", evaluation.stability, [model, other])
    step("`to_pyldavis`", model.to_pyldavis, *data)
    step("`save`", model.save, saved := file.with_name("model.hmdp"))
    step("`load`", load, saved)
    results = Results(model, Source(file.name, texts, posts[["time", "outlet"]]), counted.counts)
    out = file.with_name("report")
    step("Report and tables, with `transform`", write_results, out, results, "", overwrite=True)
    return figures


def as_processes(file: Path) -> Figures:
    fitted, applied = (file.with_name(name) for name in ("fitted", "applied"))
    options = f"{OPTIONS} --topics {TOPICS} --max-iter {SWEEPS} --overwrite".split()
    figures: Figures = {}
    for arguments in (
        ("fit", file, "--out", fitted, *options),
        ("apply", fitted, file, "--out", applied, "--overwrite"),
    ):
        label = f"`hmdp {arguments[0]}`, whole process"
        figures[label, "s"], figures[label, "MB"] = in_fresh_process(scripts.command, *arguments)[
            2:
        ]
    return figures


def run(options: Options) -> str:
    rows: dict[str, dict[str, str]] = {}
    through_api(write_posts(1_000, options.scratch))  # loads kernels and libraries
    for size in options.sizes or SIZES:
        file = write_posts(size, options.scratch)
        runs = [through_api(file) | as_processes(file) for _ in range(3 if size <= SMALL else 1)]
        for (label, unit), value in pd.DataFrame(runs).median().to_dict().items():
            row = rows.setdefault(label, {"Step": label})
            row[f"{size:,}: {unit}"] = f"{value:,.{3 if unit == 's' else 0}f}"
    return as_markdown(rows.values())
