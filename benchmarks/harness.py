"""What every study shares: its options, the clock, recorded rows and Markdown tables."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import process_time
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Options:
    """An empty sequence leaves the choice to the study."""

    folder: Path
    out: Path  # the study's results, without a suffix
    scratch: Path
    corpora: Sequence[str] = ()
    models: Sequence[str] = ()
    topics: Sequence[int] = ()
    sizes: Sequence[int] = ()
    seeds: int = 3


def timed(call: Callable[[], object]) -> float:
    """CPU seconds, which other work on the machine disturbs less than the clock's."""
    start = process_time()
    call()
    return process_time() - start


def record(rows: Iterable[dict[str, Any]], options: Options, keys: list[str]) -> pd.DataFrame:
    """Keep the rows as they come, in place of earlier ones with the same keys. Returns all rows.

    So a long study can be interrupted, or run in parts.
    """
    path, new = options.out.with_suffix(".csv"), []
    table = earlier = pd.read_csv(path) if path.exists() else pd.DataFrame(columns=keys)
    for row in rows:
        print(*row.values(), flush=True)
        new.append(row)
        table = pd.DataFrame(new)
        replaced = earlier.set_index(keys).index.isin(table.set_index(keys).index)
        table = table if replaced.all() else pd.concat([earlier[~replaced], table])
        table.to_csv(path, index=False, float_format="%.6g")
    return table.reset_index(drop=True)


def as_markdown(rows: Any, left: Collection[object] = ()) -> str:
    """A data frame, or its rows as dicts. The first column and ``left`` are aligned to the left."""
    table = pd.DataFrame(rows).astype(object).fillna("")
    words = {table.columns[0], "Model", "Measure", "Data", *left}
    rule = ["---" if name in words else "--:" for name in table.columns]
    lines = [list(table.columns), rule, *table.to_numpy().tolist()]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
