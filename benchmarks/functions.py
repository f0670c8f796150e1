"""Time the public functions that no other benchmark does, at one size and at ten times that.

Times are CPU seconds. It fails if the API page names something that no benchmark calls.
"""

import gc
import re
import sys
import warnings
from pathlib import Path
from time import process_time
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import hmdp_core
from hmdp_core import datasets, evaluation, plots, promoss, text, voting
from hmdp_core.io.texts import read_texts

from .function_inputs import QUICK, Inputs
from .harness import Options, as_markdown

HERE = Path(__file__).parent
TIMED_ELSEWHERE = ["steps.py", "features.py", "machine.py", "scripts.py", "streams.py"]
MODULES = [hmdp_core, datasets, evaluation, plots, voting]
RESULTS = {"PlantedShape", "PowerLaw", "Scores", "TooLargeError"}  # made by the calls below
SLOW = 0.3  # seconds, past which a call is timed once, and not as the best of three

TABLES = """activity approval_by_experience approval_by_initiative approval_by_member
approval_by_weight match_rates outcomes super_voters weight_distribution delegation_pairs
network_over_time fit_beta fit_beta_to_rates fit_regression fit_indices ballot_power"""
CONTEXTS = [
    'Category("level")',
    'Network("level", parents)',
    'Ordinal("number")',
    'Ordinal("number", n_clusters=1000 * times)',
    'Timeline("time")',
    'Timeline("time", period="month")',
    'Tags("level", separator=" ")',
    'Embedding("vector")',
    'Cycle("time", "week", tz="Europe/Berlin")',
    'Place("latitude", "longitude")',
    'Place("latitude", "longitude", n_clusters=200 * times)',
]
MAPS = "document_map neighbour_map region_map leading_topic_map topic_atlas"
# Each is Python, over the package's public names and the attributes of Inputs.
CALLS = {
    "Voting": [
        "simulate(scale=0.02 * times)",
        *(f"{name}(history)" for name in TABLES.split()),
        "history.select(history.initiatives.index[::2]).tally()",
        "held_out_power(history, folds=2)",
        "compare_indices(history)",
        *(
            f"{name}({shape})"
            for name in ("outcomes", "fit_beta", "fit_indices", "ballot_power")
            for shape in ("committee", "assembly")
        ),
        *(f"{name}(power)" for name in ("score_indices", "power_by_member", "power_by_weight")),
        *(f"{name}(weights)" for name in (*voting.INDICES, "power_table")),
        "estimate(weights, samples=1000)",
        "potential_power(weights, weights % 2 == 1)",
        "exercised_power(weights, weights % 2 == 1)",
        "fit_power_law(weights).survival(weights)",
        "resolve(chain, [0])",
        "History.from_tables(ballot, delegations=chain)",
        "read_votes(ballot_file)",
        "read_liquidfeedback(dump)",
        "audit_liquidfeedback(dump)",
    ],
    "Contexts": [
        *(f"use({context}, rows)" for context in CONTEXTS),
        'Cycle("time", "day").fit(rows).positions(rows)',
        'Timeline("time").fit(rows).outside(rows)',
        'Timeline("time").fit(rows[:100]).describing(rows)',
        'Tags("level").cells(rows), Tags("level").fit(rows[::2]).covering(rows).members()',
    ],
    "Text and data": [
        "learn_words(texts)",
        "learn_words(books)",
        "count_words(texts, words)",
        'passages(shelf, "text")',
        "read_texts(text_folder)",
        "tokenize(books[0])",
        'tokenize("北京大学的猫" * 10_000 * times)',
        'languages(), stop_words_of("de")',
        "name_tokens(names)",
        'read_promoss(promoss_folder, "G(100);T(L100,W7);N")',
        'planted_shape("coast", 2000 * times)',
        'planted_shape("ring", 5, 20_000 * times)',
        *(f"{name}()" for name in ("health_news", "place_names", "hobbies", "electoral_college")),
    ],
    "Scores and models": [
        "split_tokens(counts)",
        "fold_in(counts, phi, np.ones(20))",
        "completion_perplexity(counts, counts, phi, np.ones(20))",
        "perplexity_of(counts, phi, np.full((counts.shape[0], 20), 0.05))",
        "coherence(counts, phi)",
        "coherence(wide, many_topics)",
        "frex(many_topics, np.full(20_000, 9))",
        "exclusivity(many_topics)",
        "stability([model, model])",
        "compare_topic_counts(HMDP(**QUICK), counts, n_topics=[5, 10], plot=False)",
        "model.curate({0: 'first'}).topic_names_, model.seeds_",
        "model.top_words()",
        "model.topic_prior(rows)",
        "model.transform_stream(rows.assign(text=texts), text='text', out=next(out))",
        "model.perplexity(counts, rows)",
        "model.score(counts, rows)",
        "model.count_words(texts)",
        "model.top_columns(), model.get_feature_names_out()",
        'model.cluster_topics("level"), model.parent_weights("level")',
        'model.prevalence("level")',
        "model.importance(counts, rows)",
        "model.draws(counts, rows, n=5)",
        'HMDP(10, [Category("level", own_words=True)], **QUICK).fit(counts, rows)'
        '.own_words("level")',
        "HMDP(10, **QUICK).fit_transform(books)",
        'HMDP(10, [Category("level")], **QUICK).partial_fit(counts, rows)',
        "LGTA(**QUICK).fit(counts, rows)",
        "lgta.transform(counts, rows)",
        "lgta.completion_perplexity(counts, counts, rows)",
    ],
    "Plots": [
        "use_book_style()",
        "world_map()",
        "bayesian_network(nodes, [' '.join(nodes)])",
        "context_weights(model.context_weights_)",
        'prevalence_chart(model, "time")',
        'prevalence_chart(model, "level")',
        "effects_chart(effects)",
        "trend_chart(trend)",
        "wording_chart(wording)",
        "correlation_chart(correlations)",
        "topic_count_chart(topic_counts)",
        "topic_map(model, rows, 0)",
        *(f"{name}(model, rows)" for name in MAPS.split()),
    ],
}


def use(context: Any, rows: Any) -> None:
    """All that a model asks of a context."""
    context.fit(rows).groups(rows), context.labels(), context.graph(), context.name_


def names_in(call: str) -> tuple[str, ...]:
    return compile(call, "<call>", "eval").co_names


def untimed() -> list[str]:
    """The public names that no benchmark calls."""
    page = (HERE.parent / "chapters/manual/api.md").read_text()
    public = set(re.findall(r"\w+", " ".join(re.findall(r":members:(.*)", page))))
    public |= {n for module in MODULES for n in module.__all__ if callable(getattr(module, n))}
    timed = {name for calls in CALLS.values() for call in calls for name in names_in(call)}
    for path in (path for pattern in TIMED_ELSEWHERE for path in HERE.glob(pattern)):
        code = path.read_text()
        timed |= set(re.findall(r"(?:model|fewer|\))\.(\w+)", code))
        timed |= set(re.findall(r"\b(load|HDP|LDA|MGTM)\b", code))
    return sorted(public - timed - RESULTS - set(use.__code__.co_names))


def seconds(call: str, inputs: Inputs, most_runs: int = 3) -> float:
    known = {"np": np, "use": use, "QUICK": QUICK, "read_promoss": promoss.read_promoss}
    known["read_texts"] = read_texts
    for module in (*MODULES, text, hmdp_core.baselines):
        known |= {name: getattr(module, name) for name in module.__all__}
    known |= {name: getattr(inputs, name) for name in names_in(call) if name in dir(inputs)}
    gc.freeze()  # or the collector would walk the inputs of all earlier calls
    runs: list[float] = []
    while len(runs) < most_runs and min(runs, default=0) < SLOW:
        start = process_time()
        eval(call, known)
        for number in plt.get_fignums():
            plt.figure(number).canvas.draw()
        runs.append(process_time() - start)
        plt.close("all")
    return min(runs)


def row(call: str, small: Inputs, large: Inputs) -> list[str]:
    seconds(call, small, 1)  # loads kernels and libraries
    sizes = [getattr(Inputs, name).__doc__ for name in names_in(call) if name in vars(Inputs)]
    size, first = next(filter(None, sizes), ""), seconds(call, small)
    if not size and "times" not in names_in(call):
        return [f"`{call}`", "", f"{first:.3f}", "", ""]
    second = seconds(call, large)
    return [f"`{call}`", size, f"{first:.3f}", f"{second:.3f}", f"{second / first:.1f}"]


def run(options: Options) -> str:
    if names := untimed():
        sys.exit(f"no benchmark times {', '.join(names)}")
    plt.switch_backend("agg")
    warnings.simplefilter("ignore")  # four sweeps do not converge
    (small, large), tables = (Inputs(times, options.scratch) for times in (1, 10)), []
    for title, calls in CALLS.items():
        columns = [title, "Small input", "Small", "Ten times", "Ratio"]
        rows = pd.DataFrame([row(call, small, large) for call in calls], columns=columns)
        tables.append(as_markdown(rows, ["Small input"]))
    return "\n".join(tables)
