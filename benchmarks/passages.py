"""Do passages give better topics than whole documents?

Every fit is judged by
the NPMI of its ten top words on the same passages of 150 words, and on the whole documents.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from hmdp_core import HMDP
from hmdp_core.evaluation import coherence
from hmdp_core.text import are_long, passages

from .corpora import CORPORA, Corpus
from .harness import Options, as_markdown

LENGTHS = (75, 150, 300)
BANDS = ((0, 300), (300, 500), (500, 800))  # of articles, to find where splitting starts to pay


def lengths_of(table: pd.DataFrame) -> pd.Series:
    return table["text"].str.split().str.len()


def tables(folder: Path) -> Iterator[tuple[str, Corpus, pd.DataFrame]]:
    for name in ("bundestag", "articles", "addresses", "congreso"):
        corpus = CORPORA[name]
        table = corpus.read(folder)
        label = f"{name} (held out)" if name == "congreso" else name
        yield label, corpus, table.sample(corpus.rows or len(table), random_state=0)
        for low, high in BANDS * (name == "articles"):
            band = table[lengths_of(table).between(low, high, "right")]
            yield f"articles of {low} to {high} words", corpus, band


def rows_for(name: str, corpus: Corpus, table: pd.DataFrame, n_seeds: int) -> Iterator[dict]:
    fitted_to = {"Whole": table} | {str(n): passages(table, "text", n) for n in LENGTHS}
    references = {"passages": fitted_to["150"], "wholes": table}
    scores: dict[tuple[str, str], list[float]] = {}
    for kind, rows in fitted_to.items():
        for seed in range(n_seeds):
            model = HMDP(
                corpus.n_topics, corpus.contexts, language=corpus.language, random_state=seed
            ).fit(rows["text"], rows)
            for judge, reference in references.items():
                npmi = coherence(model.count_words(reference["text"]), model.topic_word_)
                scores.setdefault((judge, kind), []).append(float(np.nanmean(npmi)))
    lengths = lengths_of(table)
    for judge in references:
        seen = {kind: scores[judge, kind] for kind in fitted_to}
        yield {
            "Judged on": judge,
            "Data": name,
            "Median length": f"{lengths.median():,.0f}",
            "Words in documents over 500": f"{lengths[lengths > 500].sum() / lengths.sum():.0%}",
            "Long": "yes" if are_long(table["text"]) else "no",
        } | {kind: f"{np.mean(npmi):.3f} ± {np.std(npmi):.3f}" for kind, npmi in seen.items()}


def run(options: Options) -> str:
    rows = [row for one in tables(options.folder) for row in rows_for(*one, options.seeds)]
    table = pd.DataFrame(rows).sort_values("Judged on", kind="stable")
    title = f"NPMI of 20 topics: mean and standard deviation over {options.seeds} seeds.\n\n"
    return title + as_markdown(table, ["Judged on", "Long"])
