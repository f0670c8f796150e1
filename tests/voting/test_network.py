from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from hmdp_core import voting
from hmdp_core.voting import History


@pytest.fixture(scope="module")
def history():
    return voting.simulate(1, scale=0.03)


def assert_as_networkx(table, links_at):
    last = set()
    for time, row in table.iterrows():
        links = set(links_at(time))
        graph = nx.DiGraph(links)
        received = np.array([count for _, count in graph.in_degree])
        assert row.to_dict() == pytest.approx(
            {
                "members": len(graph),
                "links": len(links),
                "added": len(links - last),
                "removed": len(last - links),
                "gini": np.abs(received[:, None] - received).mean() / (2 * received.mean()),
                "reciprocity": nx.reciprocity(graph),
                "clustering": nx.transitivity(graph.to_undirected()),
                "largest_component": max(map(len, nx.weakly_connected_components(graph))),
            }
        )
        last = links
    assert table.clustering.any() and table.removed.any()


def test_timed_delegations(history):
    table, listed = voting.network_over_time(history, days=100), history.delegations

    def in_force(time):
        rows = listed[(listed.start <= time) & ~(listed.end <= time)]
        return zip(rows.truster, rows.trustee, strict=True)

    assert table.index[-1] == history.initiatives.time.max()
    assert table.reciprocity.any()
    assert_as_networkx(table, in_force)


def test_recorded_chains(history):
    dump = replace(history, delegations=history.delegations.assign(start=pd.NaT, end=pd.NaT))
    chains = history.chains.merge(history.initiatives, on="issue")

    def used(time):
        rows = chains[(time - pd.Timedelta(days=200) < chains.time) & (chains.time <= time)]
        return zip(rows.member, rows.trustee, strict=True)

    assert_as_networkx(voting.network_over_time(dump, days=200), used)


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_a_delegation_holds_from_its_start_until_before_its_end(zone):
    days = pd.date_range("2020-01-01", periods=4, tz=zone)
    history = History.from_tables(
        pd.DataFrame({"initiative": range(4), "member": "a", "vote": "yes"}),
        delegations=pd.DataFrame(
            {"truster": "b", "trustee": ["a", None], "area": [None, "x"]}
            | {"start": days[1], "end": days[3]}
        ),
        initiatives=pd.DataFrame({"initiative": range(4), "area": list("xyxy"), "time": days}),
    )
    table = voting.network_over_time(history, days=1)
    assert table.links.tolist() == [0, 1, 1, 0]
    assert table.gini.tolist() == pytest.approx([np.nan, 0.5, 0.5, np.nan], nan_ok=True)


def test_no_delegations_and_no_times():
    ballots = pd.DataFrame({"initiative": [1, 2], "member": "a", "vote": "yes"})
    dated = pd.DataFrame({"initiative": [1, 2], "time": ["2020-01-01", "2021-01-01"]})
    history = History.from_tables(ballots, initiatives=dated)
    assert voting.network_over_time(history).links.tolist() == [0, 0]
    with pytest.raises(ValueError, match="days"):
        voting.network_over_time(history, days=0)
    with pytest.raises(ValueError, match="no issue"):
        voting.network_over_time(history.select([]))
    with pytest.raises(ValueError, match="issue 1 has no time"):
        voting.network_over_time(History.from_tables(ballots))
