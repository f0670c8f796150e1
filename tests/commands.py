"""Invented posts, and the command run on them."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
from typer.testing import CliRunner

from hmdp_core.cli import app

SPORT, LAW = "goal match team coach cup".split(), "vote law court judge bill".split()


def posts(size=120):
    """The desk "NA" writes on sport: early in 2020, on Mondays, and in Koblenz."""
    rng, sport = np.random.default_rng(0), np.arange(size) < size // 3
    days = 7 * (np.arange(size) * 50 // size) + np.where(sport, 0, 3)
    return pd.DataFrame(
        {
            "key": [f"{n:04}" for n in range(size)],
            "body": [" ".join(rng.choice(SPORT if one else LAW, 8)) for one in sport],
            "time": pd.Timestamp("2020-01-06 09:00") + pd.to_timedelta(days, "D"),
            "desk": np.where(sport, "NA", "EU"),
            "rank": np.where(sport, "low", "high"),
            "lat": np.where(sport, 50.4, -33.9) + rng.normal(size=size).round(2),
            "lon": np.where(sport, 7.6, 151.2) + rng.normal(size=size).round(2),
        }
    )


def hmdp(*words):
    """The command's result. A traceback fails the test."""
    return CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)


def succeeds(*words):
    result = hmdp(*words)
    assert result.exit_code == 0, result.output
    return result.output


def fails(*words):
    result = hmdp(*words)
    assert result.exit_code == 1, result.output
    return result.output


def fit_words(file, out="out"):
    """Just enough sweeps for the sampler to run."""
    return ["fit", file, "--text", "body", "--topics", 2, "--max-iter", 60, "--out", out]


def table(name, folder="out"):
    text = {"key": str, "cluster": str, "word": str}
    empty = dict.fromkeys(["share", "lower", "upper"], "")
    return pd.read_csv(f"{folder}/{name}.csv", keep_default_na=False, na_values=empty, dtype=text)


def page_data(folder="out"):
    """What the report's scripts read."""
    page = Path(folder, "report.html").read_text("utf-8")
    return json.loads(re.search(r'id="data" type="application/json">(.*)</script>', page)[1])


def sport_topic(folder="out"):
    return (
        table("topics", folder).query("word == 'goal'").nlargest(1, "probability")["topic"].item()
    )


def sizes(context, folder="out"):
    """The documents of each cluster that has any."""
    rows = table("prevalence", folder).query("context == @context and documents > 0")
    return dict(zip(rows["cluster"], rows["documents"], strict=True))
