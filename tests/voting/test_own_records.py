"""Records as their keepers save them, which were once misread in silence."""

from fractions import Fraction

import pandas as pd
import pytest
from platforms import random_platform, write_dump
from typer.testing import CliRunner

from hmdp_core.cli import app
from hmdp_core.voting import read_liquidfeedback, read_votes

pytestmark = pytest.mark.filterwarnings("error")
BALLOTS = pd.DataFrame({"initiative": 1, "member": list("abc"), "vote": ["yes", "yes", "no"]})


@pytest.fixture
def power(tmp_path, monkeypatch):
    """Banzhaf's index from the command, or its error."""
    monkeypatch.chdir(tmp_path)

    def run(content, *options):
        if isinstance(content, str):
            (tmp_path / "voters.xlsx").write_text(content)
        else:
            content.to_excel("voters.xlsx", index=False)
        result = CliRunner().invoke(app, ["power", "voters.xlsx", "--out", "out.csv", *options])
        return result.output if result.exit_code else pd.read_csv("out.csv").banzhaf.tolist()

    return run


@pytest.mark.parametrize("weights", [[1 / 6, 1 / 6, 1 / 3], [0.1, 0.2, 0.1 + 0.2]])
def test_computed_weights_tie_as_they_do_in_a_game(weights, power):
    ballots = BALLOTS.assign(weight=weights)
    tally = read_votes(ballots).tally()
    assert tally.yes[1] == tally.no[1] and not tally.passed[1]
    assert power(ballots) == [0.25, 0.25, 0.75]


@pytest.mark.parametrize("rule", [{"quota": "2/3"}, {"min_yes": 3}, {"min_not_no": 3}])
def test_a_rule_on_the_ballots_counts(rule):
    assert not read_votes(BALLOTS.assign(**rule)).tally().passed[1]


def test_strictness_on_the_ballots_counts():
    assert read_votes(BALLOTS.assign(quota=2 / 3, strict=False)).tally().passed[1]


def test_ballots_must_agree_with_each_other_and_with_the_initiatives():
    with pytest.raises(ValueError, match="differs within one initiative"):
        read_votes(BALLOTS.assign(quota=["1/2", "1/2", "2/3"]))
    listed = pd.DataFrame({"initiative": [1], "issue": ["7"]})
    assert read_votes(BALLOTS.assign(issue=7.0), initiatives=listed).initiatives.issue[1] == 7
    with pytest.raises(ValueError, match="is not the issue in the table of initiatives"):
        read_votes(BALLOTS.assign(issue=8), initiatives=listed)


@pytest.mark.parametrize("header", ["Min yes", "minYes", "MIN-YES"])
def test_a_threshold_under_another_spelling_is_pointed_out(header):
    with pytest.warns(UserWarning, match="if it is the min_yes"):
        read_votes(BALLOTS, initiatives=pd.DataFrame({"initiative": [1], header: 3}))


def test_a_column_in_the_wrong_table_is_told_its_place():
    with pytest.raises(ValueError, match="belongs in the table of initiatives"):
        read_votes(BALLOTS.assign(date="2020-01-01"), columns={"time": "date"})


def test_one_workbook_may_hold_all_tables(tmp_path):
    path = tmp_path / "council.xlsx"
    with pd.ExcelWriter(path) as book:
        BALLOTS.to_excel(book, sheet_name="Votes", index=False)
        agenda = pd.DataFrame({"initiative": [1], "quota": 2 / 3})
        agenda.to_excel(book, sheet_name="Agenda", index=False)
    history = read_votes(path, initiatives=path, sheets={"initiatives": "Agenda"})
    assert history.initiatives.quota[1] == Fraction(2, 3)


@pytest.mark.parametrize(
    ("weights", "options"),
    [
        ("4.000 3.000 1.000", "--needed 5.000 --decimal ,"),
        ("0,4 0,3 0,1", "--needed 0,5"),
        ("40% 30% 10%", "--needed 50%"),
        ("4 3 1", "--needed 9/2"),
        ("4 3 1", "--quota 62,4%"),
    ],
)
def test_a_rule_is_typed_as_the_table_spells_numbers(power, weights, options):
    content = "name;weight\na;{}\nb;{}\nc;{}\n".format(*weights.split())
    assert power(content, *options.split()) == [0.75, 0.25, 0.25]


def test_an_ambiguous_needed_weight_is_refused(power):
    output = power("name;weight\na;4000\nb;3000\nc;1000\n", "--needed", "5.000")
    assert "--needed: '5.000' may have a decimal mark" in output


def test_a_total_above_the_voters_is_no_voter(power):
    assert "row 2 totals the rows below" in power("name,weight\nTotal,8\na,4\nb,3\nc,1\n")


def test_a_dump_without_chains_or_delegations_says_so(tmp_path):
    path = write_dump(tmp_path / "dump.sql", random_platform(0).tables())
    blocks = path.read_text().split("\\.\n")
    path.write_text("\\.\n".join(block for block in blocks if "delegat" not in block))
    with pytest.warns(UserWarning) as caught:
        read_liquidfeedback(path)
    assert "from the direct voters alone" in str(caught[0].message)
