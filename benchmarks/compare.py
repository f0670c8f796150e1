"""Fit HMDP and its peers to one table, and record every fit's time and held-out perplexity.

python -m benchmarks.compare data/health_news.csv.gz --text text --timeline time \
    --cycle time:week --category outlet --out benchmarks/results/health_news.csv
"""

import argparse
import os
from collections.abc import Callable, Iterator
from itertools import product

from threadpoolctl import threadpool_limits

from hmdp_core import HMDP, Category, Cycle, Ordinal, Place, Timeline
from hmdp_core.contexts import Context

from .arguments import add_table, recording_parser
from .models import PEERS, Fit, Run, hmdp
from .summary import TOLERANCE
from .tables import record
from .task import Task

HMDP_BUDGETS = (4, 8, 12, 24, 36, 56, 72, 100, 140, HMDP().max_iter)


def arguments() -> argparse.Namespace:
    parser = recording_parser(__doc__)
    add_table(parser)
    parser.add_argument("--text", required=True, metavar="COL")
    kinds: dict[str, tuple[str, Callable[[str], Context]]] = {
        "timeline": ("COL", Timeline),
        "cycle": ("COL:PERIOD", lambda text: Cycle(*text.rsplit(":", 1))),
        "category": ("COL", Category),
        "ordinal": ("COL", Ordinal),
        "place": ("LAT,LON", lambda text: Place(*text.split(","))),
    }
    for name, (form, kind) in kinds.items():
        parser.add_argument(f"--{name}", dest="contexts", action="append", type=kind, metavar=form)
    parser.add_argument(
        "--topics", type=int, nargs="+", default=[20, 50, 200], help="slow peers take the first"
    )
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, os.cpu_count() or 1}))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument(
        "--one-seed", nargs="*", choices=PEERS, default=[], help="peers to run only once"
    )
    options = parser.parse_args()
    if not options.contexts:
        parser.error("name at least one context")
    return options


def measure(task: Task, name: str, fit: Callable[[Task, Run], Fit], run: Run) -> dict[str, object]:
    with threadpool_limits(run.threads, user_api="blas"):
        result = fit(task, run)
    perplexity = task.perplexity(result.topic_word, result.prior)
    return {
        "model": name,
        **run._asdict(),
        "seconds": round(result.seconds, 3),
        "perplexity": round(perplexity, 2),
    }


def peer_rows(task: Task, name: str, run: Run, *, shorter: bool) -> Iterator[dict]:
    """The full budget; with ``shorter``, also halves of it until the quality is lost."""
    best = float("inf")
    while run.budget:
        row: dict = measure(task, name, PEERS[name].fit, run)
        yield row
        best = min(best, row["perplexity"])
        if not shorter or row["perplexity"] > TOLERANCE * best:
            return
        run = run._replace(budget=run.budget // 2)


def all_rows(task: Task, options: argparse.Namespace) -> Iterator[dict]:
    for threads, name, seed in product(options.threads, options.peers, range(options.seeds)):
        peer, first = PEERS[name], seed == 0 and threads == options.threads[0]
        if seed == 0 or name not in options.one_seed:
            for n_topics in options.topics if peer.every_k else options.topics[:1]:
                yield from peer_rows(
                    task, name, Run(n_topics, threads, seed, peer.budget), shorter=first
                )
    hmdp(task, Run(8, max(options.threads), 0, 16))  # compiling is measured on its own
    for n_topics, seed, budget, threads in product(
        options.topics, range(options.seeds), HMDP_BUDGETS, options.threads
    ):
        yield measure(task, "HMDP", hmdp, Run(n_topics, threads, seed, budget))


def main() -> None:
    options = arguments()
    task = Task(options.table, options.text, options.contexts)
    print(task.size())
    record(all_rows(task, options), options.out)


if __name__ == "__main__":
    main()
