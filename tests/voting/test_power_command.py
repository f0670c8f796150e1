from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from hmdp_core.cli import app

COUNCIL = "Country,Votes\nFrance,4\nGermany,4\nItaly,4\nBelgium,2\n=Netherlands,2\nLuxembourg,1\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(content, *options):
        Path("council.csv").write_text(content)
        return CliRunner().invoke(app, ["power", "council.csv", "--weight", "votes", *options])

    return invoke


@pytest.mark.parametrize(
    "rule", [["--quota", "2/3"], ["--needed", "12"], ["--quota", "12/17", "--at-least"]]
)
def test_the_table_is_printed_and_saved(run, rule):
    result = run(COUNCIL, *rule)
    assert result.exit_code == 0 and "0.233333" in result.output
    table = pd.read_csv("council-power.csv")
    np.testing.assert_allclose(table["shapley"] * 60, [14, 14, 14, 9, 9, 0], rtol=1e-12)
    assert table["Country"][4] == "'=Netherlands"


def test_nothing_is_overwritten_unasked(run):
    run(COUNCIL)
    assert "council-power-2.csv" in run(COUNCIL).output
    assert "--overwrite" in run(COUNCIL, "--out", "council-power.csv").output
    assert run(COUNCIL, "--out", "council.csv", "--overwrite").exit_code == 1
    assert Path("council.csv").read_text() == COUNCIL


def test_decimal_commas_tie_exactly(run):
    run("name;votes\na;0,1\nb;0,2\nc;0,3\n", "--out", "results")
    assert pd.read_csv("results/power.csv")["banzhaf"].tolist() == [0.25, 0.25, 0.75]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("Utopia,-1", "negative"),
        ("Utopia,", "not a weight"),
        ("Utopia,many", "not a number"),
        ("Total,17", "total"),
        (",17", "total"),
    ],
)
def test_a_bad_row_is_named(run, row, problem):
    result = run(COUNCIL + row)
    assert result.exit_code == 1
    assert "council.csv, row 8" in result.output and problem in result.output


def test_a_voter_may_hold_half(run):
    assert run(COUNCIL + "Utopia,17").exit_code == 0


def test_a_large_game_is_refused_until_an_estimate_is_asked_for(run):
    content = "votes\n" + "\n".join(map(str, np.random.default_rng(0).lognormal(size=80)))
    assert "--estimate" in run(content).output
    run(content, "--estimate", "--index", "shapley")
    table = pd.read_csv("council-power.csv")
    assert table["shapley"].sum() == pytest.approx(1, abs=0.05) and table["shapley_error"].min() > 0
