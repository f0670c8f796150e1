"""The data sets that ship with the package. ``data/README.md`` has their credits and licences."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import regex

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the files inside the package; a checkout keeps them beside it.
FOLDER = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"


def health_news() -> pd.DataFrame:
    """Headlines that health news outlets posted on Twitter from 2011 to 2015, in order of time.

    From "Health News in Twitter" by Amir Karami, UCI Machine Learning Repository, CC BY 4.0.

    Returns
    -------
    DataFrame
        A row for each headline, with ``text``, ``time`` (UTC) and ``outlet``.

    Examples
    --------
    >>> health_news().shape
    (63326, 3)
    """
    return pd.read_csv(FOLDER / "health_news.csv.gz", keep_default_na=False, parse_dates=["time"])


def place_names() -> pd.DataFrame:
    """The world's places with over 1,000 people, and smaller seats of government, by country.

    From GeoNames, CC BY 4.0.

    Returns
    -------
    DataFrame
        A row for each place, with ``name``, ``latitude`` and ``longitude`` (degrees), ``country``
        (a two-letter code) and ``population``, which may be 0.

    Examples
    --------
    >>> place_names().shape
    (170391, 5)
    """
    # "NA" is Namibia, and "None" is a town in Italy.
    return pd.read_csv(FOLDER / "place_names.csv.gz", keep_default_na=False)


def name_tokens(names: Iterable[str], common: int = 30) -> list[list[str]]:
    """Place names as documents. A word that occurs ``common`` times among the names is a token.

    A rarer word gives its last three letters, and also its first three if it has six.

    Returns
    -------
    list of list of str
        The tokens of each name.

    Examples
    --------
    >>> name_tokens(["Bad Säckingen", "Bad Ems"], common=2)
    [['bad', 'säc-', '-gen'], ['bad', '-ems']]
    """
    documents = [regex.findall(r"[\p{L}\p{M}]{2,}", name.lower()) for name in names]
    tokens = {}
    for word, count in Counter(word for words in documents for word in words).items():
        parts = [f"{word[:3]}-", f"-{word[-3:]}"]
        tokens[word] = [word] if count >= common else parts[len(word) < 6 :]
    return [[token for word in words for token in tokens[word]] for words in documents]


def electoral_college() -> pd.DataFrame:
    """The US presidential elections of 1932 to 2016.

    The Democratic share, from 0 to 1, is of all votes cast, third parties included, so a state can
    be won with less than half. It is missing for Alabama in 1948 and 1964 and Wyoming in 2016. The
    winner is ``"Democratic"``, ``"Republican"`` or ``"other"``, for the state as a whole: electors
    who went another way are not recorded. Shares from the R package pscl by Simon Jackman, GPL 2.

    Returns
    -------
    DataFrame
        A row for each year and state with electors: ``year``, ``state``, ``code`` (two letters),
        ``electors`` (the state's electoral votes that year), ``democratic_share`` and ``winner``.

    Examples
    --------
    >>> states = electoral_college().query("year == 2012")
    >>> states.groupby("winner")["electors"].sum().to_dict()
    {'Democratic': 332, 'Republican': 206}
    """
    return pd.read_csv(FOLDER / "electoral_college.csv.gz")


def hobbies() -> pd.DataFrame:
    """What 8,403 anonymous people told a survey about their hobbies.

    From the R package FactoMineR by Francois Husson and others, GPL 2 or later.

    Returns
    -------
    DataFrame
        A row for each person, with ``hobbies`` (a list out of 17 words, which may be empty),
        ``sex``, ``age`` (an ordered band of years), ``marital_status`` and ``profession``, which
        1,498 people lack.

    Examples
    --------
    >>> hobbies().shape
    (8403, 5)
    """
    people = pd.read_csv(FOLDER / "hobbies.csv.gz", converters={"hobbies": str.split})
    return people.astype({"age": pd.CategoricalDtype(ordered=True)})
