"""Time what a user waits for: imports, compiling, the command, and a corpus ten times as large.

python -m benchmarks.interfaces
"""

import os
import subprocess
import sys
import tempfile
from statistics import median
from time import perf_counter

# The last line that a script prints is added to its row.
SCALED = """
import resource, time
import pandas as pd
from hmdp_core import HMDP, Category, Cycle, Timeline, datasets
news = datasets.health_news().sample({size}, replace=True, random_state=0)
# A word from the next row, or the copies would be reposts, which a fit reads once.
news["text"] += " " + news["text"].str.extract(r"(\\w{{5,}})")[0].shift().fillna("").to_numpy()
contexts = [Timeline("time"), Cycle("time", "week"), Category("outlet")]
model = HMDP(50, contexts, random_state=0, verbose=False)
start = time.perf_counter()
model.fit(news["text"], news)
middle = time.perf_counter()
model.transform(news["text"], news)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
end = time.perf_counter()
print(f"fit {{middle - start:.2f}} s, transform {{end - middle:.2f}} s, {{peak:,.0f}} MB")
"""
SAMPLED = """
import resource, time
from hmdp_core import HDP, LDA, MGTM, Place, datasets
table = datasets.{data}().sample({size}, replace=True, random_state=0)
texts = table["text"] if "text" in table else datasets.name_tokens(table["name"])
model = {model}.set_params(max_iter=100, random_state=0, verbose=False)
start = time.perf_counter()
model.fit(texts, table)
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(f"fit {{seconds:.2f}} s, {{len(model.topic_word_)}} topics, {{peak / 1024:,.0f}} MB")
"""
SAMPLERS = {
    "LDA": ('LDA(50, method="gibbs")', "health_news", "headlines"),
    "HDP": ("HDP()", "health_news", "headlines"),
    "MGTM": ('MGTM(contexts=[Place("latitude", "longitude")])', "place_names", "names"),
}
COMMAND = "from hmdp_core.cli import app; app({arguments}, standalone_mode=False); print()"


def report(label: str, script: str, folder: str, repeats: int = 3) -> None:
    seconds = []
    for _ in range(repeats):
        start = perf_counter()
        printed = subprocess.check_output(
            [sys.executable, "-c", script],
            env=os.environ | {"NUMBA_CACHE_DIR": folder},
            stderr=subprocess.DEVNULL,
            text=True,
        )
        seconds.append(perf_counter() - start)
    print(f"| {label} | {median(seconds):.2f} | {''.join(printed.splitlines()[-1:])} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        demo = COMMAND.format(arguments=["demo", "--overwrite", "--out", folder])
        print("| Process | Seconds | Of which |\n|---|--:|---|")
        report("`import numba, pandas, sklearn`", "import numba, pandas, sklearn", folder)
        report("`import hmdp_core`", "import hmdp_core", folder)
        report("`from hmdp_core import HMDP`", "from hmdp_core import HMDP", folder)
        report("`hmdp --help`", COMMAND.format(arguments=["--help"]), folder)
        report("`hmdp demo`, first run, which compiles", demo, folder, 1)
        report("`hmdp demo`, later runs", demo, folder)
        for size in (1_000, 63_000, 630_000):
            report(f"`HMDP`, {size:,} headlines", SCALED.format(size=size), folder, 1)
        for name, (model, data, unit) in SAMPLERS.items():
            for size, note in [(1_000, ", compiling"), (1_000, ""), (63_000, ""), (630_000, "")]:
                script = SAMPLED.format(model=model, data=data, size=size)
                report(f"`{name}`, {size:,} {unit}, 100 Gibbs sweeps{note}", script, folder, 1)


if __name__ == "__main__":
    main()
