"""The documents that show a topic best, as the page quotes them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..contexts import Embedding, Place
from ..contexts.sampling import columns_of
from ..text import PASSAGE_OF
from .results import Results
from .wording import shortened

SHOWN, LONGEST = 4, 1_200  # a passage of the usual length is shown whole


class Example(NamedTuple):
    text: str
    share: float
    details: list[str]


def typical_documents(results: Results, topics: np.ndarray) -> list[list[Example]]:
    """For each topic, documents that have most of it and do not repeat one another."""
    return [_examples(results, results.typical[topic][:SHOWN], topic) for topic in topics]


def _examples(results: Results, rows: list[int], topic: int) -> list[Example]:
    """Each row's text, the way to find it, and its metadata but for its position and vector."""
    source, passages = results.source.rows, results.source.passages
    private = [one for one in results.contexts.values() if isinstance(one, Place | Embedding)]
    table = source.metadata.iloc[rows]
    table = table.drop(columns=[*columns_of(private), PASSAGE_OF], errors="ignore")
    columns = [(name, table[name].tolist()) for name in table.columns]
    if source.ids is not None and not source.ids.iloc[rows].equals(table.index.to_series()):
        columns.append((str(source.ids.name), source.ids.iloc[rows].tolist()))
    found, examples = table.index if source.unit else results.positions[rows], []
    for place, (row, text) in enumerate(zip(rows, results.quotes[topic], strict=False)):
        known = [(name, _spelt(cells[place])) for name, cells in columns]
        details = [f"{shortened(name, 30)}: {cell}" for name, cell in known if cell]
        details.append(f"{source.unit or 'document'} {found[place]}")
        details += [f"passage {passages.numbers[row]}"] if passages else []
        examples.append(
            Example(shortened(text, LONGEST), float(results.shares[row, topic]), details)
        )
    return examples


def _spelt(cell: Any) -> str:
    if pd.api.types.is_list_like(cell):
        return shortened("; ".join(map(str, cell)), 60)
    if pd.isna(cell):
        return ""
    if isinstance(cell, pd.Timestamp):
        return cell.isoformat(" ", "minutes").removesuffix(" 00:00").replace("+00:00", " UTC")
    return f"{cell:.10g}" if isinstance(cell, float) else shortened(cell, 60)
