"""The inputs of ``functions``: each is random, and grows in one direction with ``times``."""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hmdp_core import (
    HMDP,
    Category,
    Place,
    Timeline,
    baselines,
    compare_topic_counts,
    datasets,
    text,
    voting,
)

QUICK: dict[str, Any] = {"max_iter": 4, "random_state": 0, "verbose": False}


class Inputs:
    """Each docstring gives the size at ``times=1``. The first number in it is the one to grow."""

    def __init__(self, times: int, folder: Path) -> None:
        self.times, self.folder, self.rng = times, folder / str(times), np.random.default_rng(0)
        self.folder.mkdir()

    def _history(self, initiatives: int, voters: int) -> voting.History:
        initiative, member = np.divmod(np.arange(initiatives * voters), voters)
        ballots = pd.DataFrame({"initiative": initiative, "member": member})
        ballots["vote"] = np.where(self.rng.random(len(ballots)) < 0.7, 1, -1)
        ballots["weight"] = self.rng.zipf(2, len(ballots)).clip(max=150)
        return voting.History.from_tables(ballots)

    def _texts(self, n_texts: int, length: int, n_words: int = 20_000) -> list[str]:
        letters = self.rng.choice(list("abcdefghiklmnoprstu"), (n_words, 7))
        words = np.array(["".join(word) for word in letters], dtype=object)
        ranks = (n_words ** self.rng.random((n_texts, length))).astype(int) - 1  # Zipf's law
        return [" ".join(row) for row in words[ranks]]

    def _table(self, rows: int) -> pd.DataFrame:
        seconds = self.rng.integers(10**9, 15 * 10**8, rows)
        return pd.DataFrame(
            {
                "time": pd.to_datetime(seconds, unit="s"),
                "number": self.rng.random(rows),
                "level": [f"level {i}" for i in self.rng.integers(rows // 5, size=rows)],
                "latitude": self.rng.uniform(-60, 70, rows),
                "longitude": self.rng.uniform(-180, 180, rows),
                "vector": list(np.random.default_rng(0).normal(size=(rows, 32))),
            }
        )

    @cached_property
    def history(self) -> voting.History:
        """130 simulated initiatives"""
        return voting.simulate(scale=0.02 * self.times)

    @cached_property
    def committee(self) -> voting.History:
        """200 initiatives of 7 voters"""
        return self._history(200 * self.times, 7)

    @cached_property
    def assembly(self) -> voting.History:
        """300 voters on 5 initiatives"""
        return self._history(5, 300 * self.times)

    @cached_property
    def power(self) -> pd.DataFrame:
        """200 initiatives of 7 voters"""
        return voting.ballot_power(self.committee)

    @cached_property
    def weights(self) -> np.ndarray:
        """500 voters"""
        return self.rng.zipf(2, 500 * self.times).clip(max=150)

    @cached_property
    def chain(self) -> pd.DataFrame:
        """2,000 delegations in one chain"""
        members = np.arange(2_000 * self.times)
        return pd.DataFrame({"truster": members + 1, "trustee": members})

    @cached_property
    def ballot(self) -> pd.DataFrame:
        return pd.DataFrame({"initiative": [0], "member": [0], "vote": [1]})

    @cached_property
    def out(self) -> Iterator[Path]:
        return (self.folder / f"out{number}" for number in count())

    @cached_property
    def ballot_file(self) -> Path:
        """1,500 ballots"""
        columns = ["initiative", "member", "vote", "weight"]
        self.assembly.ballots[columns].to_csv(path := self.folder / "ballots.csv", index=False)
        return path

    @cached_property
    def dump(self) -> Path:
        """1,000 issues of 10 voters"""
        issues = range(1_000 * self.times)
        pairs = [(issue, member) for issue in issues for member in range(10)]
        tables = {
            "policy (id, majority_num, majority_den, majority_strict)": ["1 1 2 t"],
            "issue (id, area_id, policy_id, state)": [
                f"{i} 1 1 finished_with_winner" for i in issues
            ],
            "initiative (id, issue_id, admitted)": [f"{i} {i} t" for i in issues],
            "direct_voter (issue_id, member_id)": [f"{i} {m}" for i, m in pairs],
            "delegating_voter (issue_id, member_id, scope, delegate_member_ids)": [
                f"{i} {m + 10} unit {{{m}}}" for i, m in pairs
            ],
            "vote (initiative_id, member_id, grade)": [f"{i} {m} {m % 3 - 1}" for i, m in pairs],
        }
        with (path := self.folder / "dump.sql").open("w") as file:
            for table, rows in tables.items():
                cells = "\n".join(rows).replace(" ", "\t")
                print(f"COPY {table} FROM stdin;\n{cells}\n\\.", file=file)
        return path

    @cached_property
    def rows(self) -> pd.DataFrame:
        """10,000 rows, five to a level"""
        return self._table(10_000 * self.times)

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """2,000 levels of three parents"""
        drawn = self.rng.integers(2_000 * self.times, size=(2_000 * self.times, 3))
        return {f"level {i}": [f"level {j}" for j in row] for i, row in enumerate(drawn)}

    @cached_property
    def texts(self) -> list[str]:
        """10,000 texts of 10 words"""
        return self._texts(10_000 * self.times, 10)

    @cached_property
    def books(self) -> list[str]:
        """20,000 words in each of 5 texts"""
        return self._texts(5, 20_000 * self.times)

    @cached_property
    def words(self) -> np.ndarray:
        return text.learn_words(self.texts)[1]

    @cached_property
    def counts(self) -> sparse.csr_array:
        """10,000 texts of 10 words"""
        return text.count_words(self.texts, self.words)

    @cached_property
    def phi(self) -> np.ndarray:
        return self.rng.dirichlet(np.ones(len(self.words)), 20)

    @cached_property
    def many_topics(self) -> np.ndarray:
        """20 topics of 20,000 words"""
        return self.rng.dirichlet(np.ones(20_000), 20 * self.times)

    @cached_property
    def wide(self) -> sparse.csr_array:
        return sparse.csr_array(sparse.random_array((2_000, 20_000), density=0.001, rng=0) > 0)

    @cached_property
    def model(self) -> HMDP:
        """10,000 texts, five to a level"""
        place = Place("latitude", "longitude", n_clusters=50 * self.times)
        contexts = [Timeline("time"), Category("level"), place]
        return HMDP(10, contexts, **QUICK).fit(self.counts, self.rows, vocabulary=self.words)

    @cached_property
    def effects(self) -> pd.DataFrame:
        return self.model.effects("number", self.counts, self.rows)

    @cached_property
    def trend(self) -> pd.DataFrame:
        return self.model.trend("s(number)", "number", self.counts, self.rows)

    @cached_property
    def wording(self) -> pd.DataFrame:
        north = self.rows.assign(north=self.rows["latitude"] > 0)
        return self.model.wording(0, "north", True, False, self.counts, north)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        return self.model.topic_correlations(self.counts, self.rows)

    @cached_property
    def topic_counts(self) -> pd.DataFrame:
        return compare_topic_counts(HMDP(**QUICK), self.counts, n_topics=[5, 10], plot=False)

    @cached_property
    def shelf(self) -> pd.DataFrame:
        """20,000 words in each of 5 texts"""
        return pd.DataFrame({"text": self.books})

    @cached_property
    def text_folder(self) -> Path:
        """1,000 files"""
        (folder := self.folder / "texts").mkdir()
        for number, one in enumerate(self.texts[::10]):
            (folder / f"{number}.txt").write_text(one)
        return folder

    @cached_property
    def lgta(self) -> Any:
        """10,000 texts, 30 regions"""
        return baselines.LGTA(**QUICK).fit(self.counts, self.rows)

    @cached_property
    def names(self) -> pd.Series:
        """10,000 names"""
        return datasets.place_names()["name"].sample(10_000 * self.times, replace=True)

    @cached_property
    def promoss_folder(self) -> Path:
        """10,000 texts of 10 words"""
        (self.folder / "corpus.txt").write_text("\n".join(self.texts))
        lines = (
            f"{row.latitude:.4f},{row.longitude:.4f};{row.time.timestamp():.0f};{row.level}"
            for row in self.rows.itertuples()
        )
        (self.folder / "meta.txt").write_text("\n".join(lines))
        return self.folder

    @cached_property
    def nodes(self) -> dict[str, Any]:
        """5 nodes"""
        return {f"n{i}": (i % 10, i // 10) for i in range(5 * self.times)}
