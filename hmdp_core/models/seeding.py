"""The user's seed words: their checks, their places in the vocabulary, and how they fared."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..inference.seeds import Seeds
from ..inference.state import State
from ..text import Reader
from ..text.words import fold

# Seeds belong together if they meet this many times as often as by chance. That is judged only
# where chance alone would make them meet a few times.
LEAST_LIFT, FEWEST_MEETINGS = 1.25, 5


def checked_seeds(seeds: Any) -> dict[str, list[str]]:
    """The argument ``seeds`` as a plain dictionary, if it is valid."""
    if not isinstance(seeds, Mapping | pd.Series | None):
        raise TypeError(
            f"seeds must map names to lists of words, as in {{'Trade': ['tariff']}}, not {seeds!r}"
        )
    plain: dict[str, list[str]] = {}
    for name, words in () if seeds is None else seeds.items():
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"the name of a seeded topic must be some text, not {name!r}")
        if isinstance(words, str | Mapping) or not isinstance(words, Collection):
            raise TypeError(f"the seeds of {name!r} must be a list of words, not {words!r}")
        if not len(words):
            raise ValueError(f"the seeds of {name!r} are an empty list")
        for word in words:
            if not isinstance(word, str) or not word.strip():
                raise ValueError(f"a seed of {name!r} must be a word, not {word!r}")
        if name.strip() in plain:
            raise ValueError(f"two seeded topics are named {name.strip()!r}")
        ordered = sorted(words) if isinstance(words, Set) else words
        plain[name.strip()] = list(dict.fromkeys(map(str, ordered)))
    return plain


class Seed(NamedTuple):
    """One word that a seed was read as. If there is none, ``problem`` says why."""

    name: str
    seed: str
    word: str = ""
    column: int = -1
    problem: str = ""


@dataclass(frozen=True)
class Seeding:
    """``names`` are those of the first topics. A list with no known word gets no topic."""

    rows: tuple[Seed, ...] = ()
    names: tuple[str, ...] = ()
    # By topic: the pairs of tokens of two seeds that share a document, and those due to chance.
    meetings: Any = None

    def read(self, seeds: Any, reader: Reader, words: np.ndarray, totals: np.ndarray) -> Self:
        """With the seeds in a vocabulary of these ``totals``. The first reading fixes the names."""
        pairs = [(name, seed) for name, some in checked_seeds(seeds).items() for seed in some]
        if not pairs:
            return self
        if words.dtype != object:
            raise ValueError("seeds need the words of the count matrix; pass them as vocabulary=")
        exact = {word: [column] for column, word in enumerate(words)}
        as_texts = reader.count([seed for _, seed in pairs], words).tolil().rows
        rows = []
        for (name, seed), columns in zip(pairs, as_texts, strict=True):
            found = [Seed(name, seed, words[t], t) for t in exact.get(seed, columns) if totals[t]]
            rows += found or [Seed(name, seed, problem=_why_missing(seed, reader))]
        known = tuple(dict.fromkeys(row.name for row in rows if row.word))
        return replace(self, rows=tuple(rows), names=self.names if self.rows else known)

    def given(self) -> dict[str, list[str]]:
        """The seeds that were read."""
        seeds: dict[str, list[str]] = {}
        for row in self.rows:
            seeds.setdefault(row.name, []).append(row.seed)
        return checked_seeds(seeds)

    def seeds(self) -> Seeds:
        """For inference."""
        topic = {name: k for k, name in enumerate(self.names)}
        pairs = {(r.column, topic[r.name]) for r in self.rows if r.word and r.name in topic}
        return Seeds(*np.array(sorted(pairs), int).reshape(-1, 2).T)

    def met_in(self, counts: sparse.csr_array) -> Self:
        """With the seeds' meetings in the documents of a first fit."""
        if not self.names:
            return self
        seeds = self.seeds()
        held, topics = counts[:, seeds.words].astype(float), np.eye(seeds.n_topics)[seeds.topics]
        lengths = counts.sum(axis=1).astype(float)
        seen, possible = (
            (rows @ sparse.csr_array(topics)).power(2).sum(axis=0)
            - rows.power(2).sum(axis=0) @ topics
            for rows in (held, sparse.csr_array(held.sum(axis=0)[None]))
        )
        chance = lengths @ (lengths - 1) / max(lengths.sum() ** 2, 1)
        return replace(self, meetings=np.array([seen, chance * possible]) / 2)

    def table(self, state: State) -> pd.DataFrame:
        """See ``HMDP.seeds_``."""
        columns = ["topic", "name", "seed", "word", "tokens", "share", "main_topic", "problem"]
        table = pd.DataFrame([self._outcome(row, state) for row in self.rows], columns=columns)
        return table.astype({"topic": "Int64", "main_topic": "Int64", "tokens": int})

    def _outcome(self, row: Seed, state: State) -> list[Any]:
        topic = self.names.index(row.name) if row.name in self.names else None
        if topic is None or not row.word:
            problem = row.problem or "came into the vocabulary after the first fit"
            return [topic, row.name, row.seed, row.word, 0, np.nan, None, problem]
        tokens = np.maximum(state.statistics.words[row.column, : state.n_topics], 0, dtype=float)
        shares, (seen, chance) = tokens / max(tokens.sum(), 1e-9), self.meetings[:, topic]
        main, problem = int(shares.argmax()), ""
        meant = {one.name for one in self.rows if one.column == row.column}
        if main >= len(self.names) or self.names[main] not in meant:
            other = repr(self.names[main]) if main < len(self.names) else main
            problem = f"went mostly to topic {other}"
        elif chance >= FEWEST_MEETINGS and seen < LEAST_LIFT * chance:
            problem = "no more often with the other seeds than by chance"
        return [topic, *row[:3], round(tokens.sum()), shares[topic], main, problem]

    def doubts(self, state: State) -> list[str]:
        """A sentence for each name that has a seed with a problem."""
        if not self.rows:
            return []
        sentences, table = [], self.table(state)
        for name, rows in table[table["problem"] != ""].groupby("name", sort=False):
            by_problem = rows.groupby("problem", sort=False)["seed"].unique()
            parts = [f"{', '.join(map(repr, some))}: {why}" for why, some in by_problem.items()]
            if name not in self.names:
                verdict = f"no topic is named {name!r}, since none of its seeds is known"
            elif len(rows) == (table["name"] == name).sum():
                verdict = f"no seed of {name!r} fits, so that name may mislead"
            else:
                verdict = f"some seeds of {name!r} do not fit"
            sentences.append(f"{verdict} ({'; '.join(parts)})")
        return sentences

    def plain(self) -> dict[str, Any] | None:
        """For a model file."""
        rows = [list(row) for row in self.rows]
        return (
            {"rows": rows, "names": list(self.names), "meetings": self.meetings} if rows else None
        )


def seeding_from(plain: dict[str, Any] | None, words: np.ndarray, n_topics: int) -> Seeding:
    """Undo ``Seeding.plain``."""
    if plain is None:
        return Seeding()
    rows, names = tuple(Seed(*row) for row in plain["rows"]), tuple(plain["names"])
    seeding = Seeding(rows, names, plain["meetings"])
    fits = seeding.seeds().n_topics == len(names) <= n_topics
    fits &= not names or np.shape(seeding.meetings) == (2, len(names))
    if not fits or any(row.word and words[row.column] != row.word for row in rows):
        raise ValueError("seeds does not fit the rest of the model")
    return seeding


def _why_missing(seed: str, reader: Reader) -> str:
    if {seed, fold(seed, reader.language)} & reader.stop_words:
        return "a stop word"
    limits = "min_df" if reader.max_df is None else "min_df or max_df"
    return f"not in the documents, or left out by {limits}"
