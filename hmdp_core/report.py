"""A fitted model's results as files: the model, three tables and one self-contained page."""

from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader

from .evaluation import top_columns
from .io.atomic import replacing
from .io.tables import write_csv, write_shares
from .models import HMDP

RESULTS = ("model.hmdp", "topics.csv", "doc_topics.csv", "context_weights.csv", "report.html")


def prepare_folder(folder: Path, *, overwrite: bool) -> None:
    """Create the folder, and refuse one that holds results, before any time goes into a fit."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    taken = [name for name in RESULTS if (folder / name).exists()]
    if taken and not overwrite:
        raise FileExistsError(f"{folder} already holds {taken[0]}; pass --overwrite to replace it")


def topic_table(model: HMDP, n_words: int = 20) -> pd.DataFrame:
    """A row for each of each topic's likeliest words."""
    columns = top_columns(model.topic_word_, n_words)
    topics, ranks = np.indices(columns.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "topic": topics,
            "rank": ranks + 1,
            "word": model.vocabulary_[columns.ravel()],
            "probability": model.topic_word_[topics, columns.ravel()],
        }
    )


def write_results(
    folder: Path, model: HMDP, shares: np.ndarray, *, title: str, credit: str
) -> None:
    """Write the files named in ``RESULTS``. ``shares`` is the documents' ``transform``."""
    model.save(folder / "model.hmdp")
    write_csv(folder / "topics.csv", topic_table(model))
    write_csv(folder / "context_weights.csv", model.context_weights_.reset_index())
    write_shares(folder / "doc_topics.csv", shares)
    words = model.top_words(10).to_numpy()
    template = Environment(loader=PackageLoader("hmdp_core"), autoescape=True).get_template(
        "report.html"
    )
    page = template.render(
        title=title,
        credit=credit,
        n_documents=len(shares),
        n_words=len(model.vocabulary_),
        weights=model.context_weights_.items(),
        topics=[(k, model.topic_shares_[k], words[k]) for k in np.argsort(-model.topic_shares_)],
    )
    with replacing(folder / "report.html") as file:
        file.write(page.encode())
