"""MGTM, its variants and LGTA on the place names and on the injuries."""

import warnings
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from scipy import sparse
from sklearn.base import clone

from hmdp_core import MGTM, Place, datasets
from hmdp_core.baselines import LGTA
from hmdp_core.text import count_words, learn_words, stop_words_of

from .corpora import CORPORA
from .harness import Options, as_markdown, record, timed
from .ladders import TOLERANCE, as_ratio, own_quality, time_to, times_sooner

REGIONS = (10, 100, 1000)
VARIANTS = {"MGTM": "mgtm", "Neighbour-aware": "neighbour-aware", "Basic": "basic"}
MGTM_SWEEPS, LGTA_STEPS = (4, 8, 12, 16, 24, 32, 48, 64, 96, 128), (2, 4, 8, 16, 32)


class Split(NamedTuple):
    counts: sparse.csr_array
    table: pd.DataFrame
    test_counts: sparse.csr_array
    test_table: pd.DataFrame


def _split(name: str, folder: Path) -> Split:
    words: dict[str, Any]
    if name == "place names":
        table, size, words = datasets.place_names(), 150_000, {"min_df": 10}
        table["text"] = pd.Series(datasets.name_tokens(table["name"]))
    else:
        table = CORPORA[name].read(folder).dropna(subset=["text", "lat", "lon"])
        table = table.rename(columns={"lat": "latitude", "lon": "longitude"})
        size, words = int(0.8 * len(table)), {"min_df": 10, "stop_words": stop_words_of("en")}
    table = table.sample(frac=1, random_state=0)
    counts, vocabulary = learn_words(table["text"][:size], **words)
    return Split(counts, table[:size], count_words(table["text"][size:], vocabulary), table[size:])


def _measure(data: Split, model: Any, seed: int) -> dict[str, Any]:
    model = clone(model).set_params(random_state=seed)
    seconds = timed(lambda: model.fit(data.counts, data.table))
    return {
        "seed": seed,
        "budget": model.max_iter,
        "topics": len(model.topic_word_),
        "seconds": seconds,
        "perplexity": model.perplexity(data.test_counts, data.test_table),
    }


def _tuned_lgta(data: Split, regions: int) -> LGTA:
    """The best of a few settings after some steps, chosen on the test documents in its favour."""

    def rival(n_topics: int, mass: float, spread: float) -> LGTA:
        options: Any = {"share_smoothing": mass / n_topics, "min_spread": spread}
        return LGTA(n_topics, regions, verbose=False, **options)

    @cache
    def early_score(setting: tuple[int, float, float]) -> float:
        return float(_measure(data, rival(*setting).set_params(max_iter=8), 0)["perplexity"])

    best = min(product([50], (2.0, 20.0), (0.01, 0.5, 2.0)), key=early_score)
    return rival(*min([best, (100, *best[1:])], key=early_score))


def _fits(data: Split, regions: int, seeds: int) -> Iterator[dict[str, Any]]:
    """At the most regions, LGTA and MGTM also get ladders of budgets."""
    lgta, most, scores = _tuned_lgta(data, regions), regions == REGIONS[-1], []
    for steps in [*LGTA_STEPS * most, lgta.max_iter]:
        yield {"model": "LGTA"} | (row := _measure(data, lgta.set_params(max_iter=steps), 0))
        scores.append(row["perplexity"])
    place = Place("latitude", "longitude", n_clusters=regions)
    for (name, variant), seed in product(VARIANTS.items(), range(seeds)):
        model = MGTM(contexts=[place], variant=variant, n_jobs=1, verbose=False)
        yield {"model": name} | _measure(data, model, seed)
        for sweeps in MGTM_SWEEPS * (most and name == "MGTM"):
            yield {"model": name} | (row := _measure(data, model.set_params(max_iter=sweeps), seed))
            if row["perplexity"] <= TOLERANCE * min(scores):
                break


def _all_fits(options: Options) -> Iterator[dict[str, Any]]:
    for name in (options.corpora or ("place names", "injuries")) if options.seeds else ():
        data = _split(name, options.folder)
        for regions in options.sizes or REGIONS:
            for row in _fits(data, regions, options.seeds):
                yield {"data": name, "regions": regions} | row


def run(options: Options) -> str:
    """``--sizes`` are numbers of regions."""
    warnings.filterwarnings("ignore", "the model uses all")
    speeds, grid = [], []
    results = record(_all_fits(options), options, ["data", "regions", "model"])
    for (data, regions), cell in results.groupby(["data", "regions"]):
        fits = dict(list(cell.groupby("model", sort=False)))
        grid.append({"Data": data, "Regions": f"{regions:,.0f}"})
        for name, rows in fits.items():
            full = rows[rows["budget"] == rows["budget"].max()].mean(numeric_only=True)
            grid[-1][name] = "{perplexity:,.0f} ({topics:.0f}; {seconds:.0f} s)".format(**full)
        if regions == REGIONS[-1]:
            seconds, best = own_quality(fits["LGTA"])
            speeds.append(
                {
                    "Data": data,
                    "LGTA's time to quality (s)": f"{seconds:.1f}",
                    "MGTM's (s)": f"{time_to(fits['MGTM'], best):.1f}",
                    "Times sooner": as_ratio(times_sooner(fits["MGTM"], fits["LGTA"])),
                }
            )
    return f"{as_markdown(speeds)}\n{as_markdown(grid)}"
