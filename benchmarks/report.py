"""The report: its size and speed in two browsers, and how often chance gives it a finding.

For chance, a sample of each corpus is fitted with three contexts of random values. The findings'
error rate was chosen on the tuning corpora.
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from hmdp_core import HMDP, Category, Timeline
from hmdp_core.report import Results, Source
from hmdp_core.report.findings import findings_in

from .corpora import CORPORA
from .harness import Options, as_markdown

PAGES = {
    "injuries": "--timeline month --place lat,lon --category state --category event",
    "sightings": "--timeline time_local --cycle time_local:week --place lat,lon --category shape",
}
SAMPLES = [("injuries", 400, 10), ("leads", 400, 10), ("injuries", 2_000, 20)]
SAMPLES += [("sightings", 5_000, 20)]
_DRAWN = "async () => { for (let _ of 'abcd') await new Promise(requestAnimationFrame) }"


def page_times(browser: Any, file: Path) -> np.ndarray:
    """Seconds until the first view is drawn, and then until a topic is."""
    page, start = browser.new_page(viewport={"width": 1280, "height": 900}), time.perf_counter()
    page.goto(file.as_uri())
    page.evaluate(_DRAWN)
    opened = time.perf_counter()
    page.evaluate("location.hash = 'topic'")
    page.evaluate(_DRAWN)
    times = np.diff([start, opened, time.perf_counter()])
    page.context.close()
    return times


def _pages(folder: Path) -> Iterator[dict[str, Any]]:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as out:
        browsers = {
            "Chromium": playwright.chromium.launch(executable_path=shutil.which("chromium")),
            "Firefox": playwright.firefox.launch(
                channel="moz-firefox", executable_path=shutil.which("firefox-esr")
            ),
        }
        for name, contexts in PAGES.items():
            for n_topics in (50, 200):
                options = f"--text text {contexts} --topics {n_topics} --overwrite --out".split()
                command = ["hmdp", "fit", str(folder / f"{name}.csv.gz"), *options, out]
                subprocess.run(command, check=True, capture_output=True)
                file = Path(out, "report.html")
                row = {"Corpus": name, "Topics": n_topics, "MB": file.stat().st_size / 1e6}
                for engine, browser in browsers.items():
                    opens, topic = np.median([page_times(browser, file) for _ in range(5)], axis=0)
                    row |= {f"{engine}: opens": opens, f"{engine}: a topic": topic}
                yield row


def has_finding(texts: pd.Series, n_topics: int, seed: int) -> bool:
    rng, size, odds = np.random.default_rng(seed), len(texts), 1 / np.arange(1, 41)
    table = pd.DataFrame(
        {
            "two": rng.integers(2, size=size),
            "forty": rng.choice(40, size, p=odds / odds.sum()),
            "time": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(1_000, size=size), "D"),
        }
    )
    contexts = [Category("two"), Category("forty"), Timeline("time")]
    model = HMDP(n_topics, contexts, random_state=seed, verbose=False).fit(texts, table)
    results = Results(model, Source("", texts, table), model.count_words(texts))
    found = findings_in(results.covariates, results.topics)
    return bool(found.differences or found.trends)


def _chance(folder: Path) -> Iterator[dict[str, Any]]:
    for name, size, n_topics in SAMPLES:
        texts = CORPORA[name].read(folder)["text"].dropna()
        samples = (texts.sample(size, random_state=n, ignore_index=True) for n in range(100))
        found = sum(has_finding(one, n_topics, n) for n, one in enumerate(samples))
        yield {
            "Corpus": name,
            "Documents": size,
            "Topics": n_topics,
            "Reports with a finding, of 100": found,
        }


def pages(options: Options) -> str:
    return as_markdown(pd.DataFrame(_pages(options.folder)).round(1))


def chance(options: Options) -> str:
    return as_markdown(_chance(options.folder))
