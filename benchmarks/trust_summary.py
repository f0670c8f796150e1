"""The tables of ``benchmarks.trust``.

python -m benchmarks.trust_summary benchmarks/results/trust.csv
"""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from .arguments import new_parser
from .corpora import CORPORA
from .tables import as_markdown, publish

OURS, BEFORE, OWN_WORDS = "HMDP", "0.4.0", "HMDP, own words"


def _means(rows: pd.DataFrame, study: str, *by: str) -> pd.DataFrame:
    rows = rows[rows["study"] == study]
    return rows.pivot_table("value", list(by), "measure", sort=False)


def _named(corpus: str) -> str:
    return corpus + " (tuning)" * CORPORA[corpus].tuning


def _by_corpus(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame, pd.Series]]:
    """A corpus, all models' mean fits, the peers' alone, and the peer that predicts best."""
    for corpus, fits in _means(rows, "topics", "corpus", "model").groupby("corpus", sort=False):
        fits = fits.droplevel(0)
        peers = fits.drop([OURS, BEFORE, OWN_WORDS], errors="ignore")
        yield corpus, fits, peers, peers.loc[peers["perplexity"].idxmin()]


def topics(rows: pd.DataFrame) -> Iterator[dict[str, str]]:
    """Perplexity and NPMI, against the peer that is best in each."""
    for corpus, fits, peers, best in _by_corpus(rows):
        ours = fits.loc[OURS]
        gaps = (fits["perplexity"] / best["perplexity"] - 1).map("{:+.1%}".format)
        yield {
            "Corpus": _named(corpus),
            "Best peer": best.name,
            "Its perplexity": f"{best['perplexity']:,.0f}",
            **{name: gaps.get(name, "") for name in (OURS, OWN_WORDS, BEFORE)},
            "NPMI": f"{ours['npmi']:.3f}",
            "Peers' best NPMI": f"{peers['npmi'].max():.3f}",
        }


def times(rows: pd.DataFrame) -> Iterator[dict[str, str]]:
    """CPU seconds of a default fit, and the topics that recur between seeds."""
    for corpus, fits, peers, best in _by_corpus(rows):
        ours = fits.loc[OURS, "seconds"]
        yield {
            "Corpus": _named(corpus),
            "HMDP (s)": f"{ours:.1f}",
            f"Over {BEFORE}": f"{ours / fits.loc[BEFORE, 'seconds']:.1f}",
            "Over the best peer": f"{ours / best['seconds']:.2f}",
            "Topics that recur": f"{fits.loc[OURS, 'recurring']:.0%}",
            "Peers' most": f"{peers['recurring'].max():.0%}".replace("nan%", ""),
        }


def subsamples(rows: pd.DataFrame) -> Iterator[dict[str, str]]:
    """The topics that recur between fits to 90% of the documents."""
    shares = _means(rows, "subsamples", "corpus", "model")["recurring"].unstack()
    for corpus, row in shares.map("{:.0%}".format).iterrows():
        yield {"Corpus": _named(corpus), **row}


def weights(rows: pd.DataFrame) -> Iterator[dict[str, str]]:
    """The largest of each kind of error in a corpus's weights."""
    values = rows.set_index(["study", "model"]).sort_index()
    for model in (OURS, BEFORE):
        spread = values.loc["weights", model].groupby(["corpus", "measure"])["value"].std()
        noise = values.loc["noise", model]
        kinds = {
            "Standard deviation over ten seeds": spread,
            "Weight of noise": noise[noise["measure"].str.match("weight")].set_index("corpus")[
                "value"
            ],
            "Gap to another way of fitting": values.loc["methods", model].set_index("corpus")[
                "value"
            ],
        }
        for kind, found in kinds.items():
            cells = (f"{c} {x:.3f}" for c, x in found.groupby("corpus").max().items())
            yield {"Model": model, "Measure": kind, "Largest": ", ".join(cells)}


def planted(rows: pd.DataFrame) -> Iterator[dict[str, str]]:
    """Errors and widths are in thousandths."""
    rows = rows[rows["study"] == "planted"]
    rows = rows.assign(**rows["measure"].str.extract("(?P<setting>.*): (?P<measure>.*)"))
    for setting, fits in _means(rows, "planted", "setting", "model").groupby("setting", sort=False):
        for model, row in fits.droplevel(0).iterrows():
            intervals = {
                f"{kind.title()}s: covered, width, error": f"{row[f'{kind} covered']:.0%}, "
                f"{1e3 * row[f'{kind} width']:.0f}, {1e3 * row[f'{kind} error']:.0f}"
                for kind in ("difference", "share")
            }
            yield {
                "Setting": setting,
                "Model": model,
                "Found": f"{row['found']:.1f}",
                "Weight error": f"{row['weight error']:.2f}".replace("nan", ""),
                "Slope": f"{row['slope']:.2f}",
                **intervals,
            }


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("results", type=Path)
    path = parser.parse_args().results
    rows, left = (
        pd.read_csv(path),
        ("Corpus", "Best peer", "Model", "Measure", "Largest", "Setting"),
    )
    for table in (topics, times, subsamples, weights, planted):
        text = as_markdown(pd.DataFrame(table(rows)), left)
        publish(text, path.with_stem(f"{path.stem}_{table.__name__}"))


if __name__ == "__main__":
    main()
