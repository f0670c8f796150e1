"""Run a study, print its tables, and keep them in OUT/STUDY.md.

FOLDER holds the corpora that are not shipped: see benchmarks/corpora.py. A study that records its
fits in OUT/STUDY.csv can be run in parts, and --seeds 0 only makes its tables again.
"""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from .harness import Options

# A study is a module's function `run`, or another of its functions: streams_scale.
STUDIES = {
    "peers": "time to each peer's quality, and default fits",
    "machine_load": "one thread and two, idle and beside ten busy processes",
    "machine_start": "imports, compiling and the first commands",
    "machine_growth": "time and memory for ten times the topics, and the documents",
    "kernels": "the sweeps against the machine's limits, and against plain numba",
    "transform": "against tomotopy's infer",
    "geography": "MGTM against LGTA",
    "streams_scale": "time, memory and recovery on simulated mails",
    "streams_batch": "against the batch fit",
    "streams_peers": "against online LDA",
    "cluster_traffic": "bytes sent on Dask",
    "cluster_workers": "two workers against one",
    "power": "the power indices against two packages",
    "steps": "each step from a file to findings",
    "features": "each step from topics to evidence",
    "functions": "every other public function",
    "trust_subsamples": "topics that recur in fits to 90% of the documents",
    "trust_weights": "the contexts' weights by seed and way of fitting, and that of noise",
    "trust_planted": "topics, weights and intervals, simulated from real topics",
    "coverage": "intervals, simulated from artificial topics",
    "evidence_planted": "planted effects",
    "evidence_shuffled": "effects of shuffled labels",
    "evidence_refitted": "effects of random contexts of the fit",
    "evidence_survey": "a known finding",
    "evidence_speed": "effects against topica",
    "wording": "planted wording and correlations",
    "embeddings": "vectors as a context, against k-means and BERTopic",
    "seeds": "seeded topics against KeyATM",
    "topics": 'n_topics="auto"',
    "passages": "passages against whole documents",
    "report_pages": "the report's size and speed in two browsers",
    "report_chance": "the report's findings by chance",
    "stability": "whether topics that the report flags come back",
    "delegations": "a recount of recorded delegations",
}


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=__doc__,
        epilog="studies:\n" + "\n".join(f"  {name:18}{what}" for name, what in STUDIES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
    )
    parser.add_argument("study", choices=STUDIES, metavar="STUDY")
    parser.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="FOLDER")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results")
    parser.add_argument("--corpora", nargs="+")
    parser.add_argument("--models", nargs="+")
    parser.add_argument("--topics", nargs="+", type=int)
    parser.add_argument("--sizes", nargs="+", type=int, help="numbers of documents")
    parser.add_argument("--seeds", type=int)
    asked = vars(parser.parse_args())
    name, folder = asked.pop("study"), asked.pop("out")
    folder.mkdir(parents=True, exist_ok=True)
    module, _, function = name.partition("_")
    study = getattr(import_module(f"benchmarks.{module}"), function or "run")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        options = Options(out=folder / name, scratch=Path(scratch), **asked)
        tables = study(options)
    options.out.with_suffix(".md").write_text(tables, encoding="utf-8")
    print(tables)


if __name__ == "__main__":
    main()
