"""The user's seed words: their checks, their places in the vocabulary, and how they fared."""

from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ..analysis.fitted import Fitted
from ..analysis.seed_words import are_apart, company
from ..inference.graph import Corpus
from ..inference.seeds import Seeds
from ..text import Reader
from ..text.words import fold, tokenize

LEAST_RISE = 0.5  # of a seed's topic in its documents, against the topic that rises most there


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
    share: float | None = None
    main_topic: int | None = None
    problem: str = ""


@dataclass(frozen=True)
class Seeding:
    """The seeds of a model, in the order in which they were given."""

    rows: tuple[Seed, ...] = ()

    @cached_property
    def names(self) -> list[str]:
        """Those of the first topics. A list with no known word gets no topic."""
        return list(dict.fromkeys(row.name for row in self.rows if row.word))

    def read(self, seeds: Any, reader: Reader, words: np.ndarray, totals: np.ndarray) -> Self:
        """With the seeds in a vocabulary of these ``totals``. The first reading fixes the names."""
        pairs = [(name, seed) for name, some in checked_seeds(seeds).items() for seed in some]
        if not pairs:
            return self
        if words.dtype != object:
            raise ValueError("seeds need the words of the count matrix; pass them as vocabulary=")
        exact = {word: [column] for column, word in enumerate(words)}
        as_texts = reader.count([seed for _, seed in pairs], words, judged=False).tolil().rows
        rows, earlier = [], {row[:3]: row for row in self.rows}
        for (name, seed), columns in zip(pairs, as_texts, strict=True):
            found = [Seed(name, seed, words[t], t) for t in exact.get(seed, columns) if totals[t]]
            if not found or (self.rows and name not in self.names):
                found = [Seed(name, seed, problem=_why_missing(seed, reader))]
            rows += [earlier.get(row[:3], row) for row in found]
        return replace(self, rows=tuple(rows))

    def given(self) -> dict[str, list[str]]:
        """The seeds that were read."""
        seeds: dict[str, list[str]] = {}
        for row in self.rows:
            seeds.setdefault(row.name, []).append(row.seed)
        return checked_seeds(seeds)

    def seeds(self) -> Seeds:
        """For inference."""
        pairs = {(row.column, self.names.index(row.name)) for row in self.rows if row.word}
        return Seeds(*np.array(sorted(pairs), int).reshape(-1, 2).T)

    def judged(self, fitted: Fitted, corpus: Corpus, n_jobs: int | None) -> Self:
        """With a verdict on each word that has none yet, by the documents of a fit."""
        rows, seeds = list(self.rows), self.seeds()
        new = [i for i, row in enumerate(rows) if row.word and row.share is None]
        if not new:
            return self
        first = all(row.share is None for row in rows)  # a later batch may have just one theme
        lists = [seeds.words[seeds.topics == k] for k in range(seeds.n_topics)]
        apart = [first and are_apart(corpus.counts, words) for words in lists]
        means = company(fitted, corpus, np.array([rows[i].column for i in new]), n_jobs)
        for i, shares in zip(new, means, strict=True):
            if np.isnan(shares[topic := self.names.index(rows[i].name)]):
                continue
            rises = shares - fitted.topic_shares
            main, problem = int(rises.argmax()), ""
            meant = seeds.topics[seeds.words == rows[i].column]
            if rises[meant].max() < LEAST_RISE * rises[main] - 0.01:
                other = repr(self.names[main]) if main < len(self.names) else main
                problem = f"belongs more to topic {other}"
            elif apart[topic]:
                problem = "seldom in one document with the other seeds"
            rows[i] = rows[i]._replace(share=float(shares[topic]), main_topic=main, problem=problem)
        return replace(self, rows=tuple(rows))

    def table(self, totals: np.ndarray) -> pd.DataFrame:
        """See ``HMDP.seeds_``. ``totals`` has the tokens of each word."""
        table = pd.DataFrame(self.rows, columns=list(Seed._fields))
        table.insert(0, "topic", table["name"].map({name: k for k, name in enumerate(self.names)}))
        table["column"] = np.append(totals, 0)[table["column"].to_numpy(int)]
        kinds = {"topic": "Int64", "tokens": "int64", "share": "float64", "main_topic": "Int64"}
        return table.rename(columns={"column": "tokens"}).astype(kinds)

    def doubts(self) -> list[str]:
        """A sentence for each name that has a seed with a problem."""
        sentences = []
        for name in self.given():
            by_problem: dict[str, dict[str, None]] = {}
            for row in self.rows:
                if row.name == name:
                    by_problem.setdefault(row.problem, {})[repr(row.seed)] = None
            if name not in self.names:
                verdict = f"no topic is named {name!r}, since none of its seeds is known"
            elif by_problem.pop("", None):
                verdict = f"some seeds of {name!r} do not fit"
            else:
                verdict = f"no seed of {name!r} fits, so that name may mislead"
            if parts := [f"{', '.join(some)}: {why}" for why, some in by_problem.items()]:
                sentences.append(f"{verdict} ({'; '.join(parts)})")
        return sentences


def seeding_from(plain: list[list[Any]], words: np.ndarray, n_topics: int) -> Seeding:
    """From the ``rows`` in a model file."""
    rows = tuple(Seed(*row) for row in plain)
    moved = any(row.word and words[row.column] != row.word for row in rows)
    if moved or len(Seeding(rows).names) > n_topics:
        raise ValueError("seeds does not fit the rest of the model")
    return Seeding(rows)


def _why_missing(seed: str, reader: Reader) -> str:
    if {seed, fold(seed, reader.language)} & reader.stop_words:
        return "a stop word"
    if reader.vectorizer is None and not tokenize(seed):
        return "not read as a word in texts"
    limits = "min_df" if reader.max_df is None else "min_df or max_df"
    return f"not in the documents, or left out by {limits}"
