"""The options of ``fit``, ``apply`` and ``demo``, a class each. ``running`` does the work.

A docstring is the subcommand's help, and the fields are listed in this order there and in a report.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import READING, DecimalMark, Encoding, Overwrite, Seed, Sheet

CONTEXTS = "Contexts (each may be repeated)"
WORDS = "Words"
LARGE = "Large corpora"


def _option(panel: str | None, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel=panel, **more)


def _context(metavar: str, text: str) -> Any:
    return _option(CONTEXTS, metavar, text, default_factory=list, show_default=False)


def _flag(panel: str, name: str, text: str) -> Any:
    return typer.Option(name, help=text, rich_help_panel=panel)


Input = Annotated[
    Path,
    typer.Argument(
        help="A CSV, TSV, Excel, Parquet or JSON lines file, a folder of them, or a promoss folder."
    ),
]
Out = Annotated[Path, _option(None, "DIR", "The folder for the results.")]
Topics = Annotated[
    int, typer.Option(min=1, max=4096, help="The most topics; spare ones stay empty.")
]
Id = Annotated[str | None, _option(None, "COL", "A column to copy into doc_topics.csv.")]
Title = Annotated[str | None, typer.Option(help="The report's heading.")]
DayFirst = Annotated[bool, _flag(READING, "--day-first", "01/02/2020 is 1 February.")]
MonthFirst = Annotated[bool, _flag(READING, "--month-first", "01/02/2020 is 2 January.")]
MetaParams = Annotated[
    str | None,
    _option(
        READING, "TEXT", "Describes a promoss folder's meta.txt, as in 'G(100);T(L50,W7);O;N'."
    ),
]
Stream = Annotated[
    bool,
    _flag(LARGE, "--stream", "Read in pieces, as for any folder of parts or file past 128 MB."),
]


@dataclass(frozen=True, kw_only=True)
class Fit:
    """Find the topics in a table of documents, and write the model, tables and a report."""

    file: Input
    out: Out
    text: Annotated[str | None, _option(None, "COL", "The column of documents.")] = None
    id: Id = None
    timeline: Annotated[list[str], _context("COL", "Dates, times or years.")]
    cycle: Annotated[
        list[str], _context("COL:PERIOD", "Times around the day, week, month or year.")
    ]
    category: Annotated[list[str], _context("COL", "Levels without an order.")]
    ordinal: Annotated[list[str], _context("COL", "Numbers, or levels in an order.")]
    levels: Annotated[
        list[str], _context("COL=A,B,C", "The order of an ordinal's levels, lowest first.")
    ]
    place: Annotated[list[str], _context("LAT,LON", "Two columns of degrees.")]
    network: Annotated[
        list[str],
        _context(
            "COL:LINKS",
            "Levels that borrow from parents. LINKS is a file with the columns level and parent, "
            "or a column that lists each row's parents with ';'.",
        ),
    ]
    own_words: Annotated[
        list[str],
        _context("COL", "Give this column's contexts words of their own, such as a style."),
    ]
    topics: Topics = 50
    seed: Seed = 0
    max_iter: Annotated[
        int, typer.Option(min=1, help="The most sweeps; a fit needs about 200.")
    ] = 2000
    title: Title = None
    overwrite: Overwrite = False
    language: Annotated[
        str | None, _option(WORDS, "NAME", "Such as german or de; by default English.")
    ] = None
    stem: Annotated[bool, _flag(WORDS, "--stem", "Count words with one stem as one.")] = False
    phrases: Annotated[bool, _flag(WORDS, "--phrases", "Count 'new york' as one word.")] = False
    stop_words: Annotated[
        Path | None, _option(WORDS, "FILE", "Words to leave out, besides the language's.")
    ] = None
    keep_stop_words: Annotated[
        bool, _flag(WORDS, "--keep-stop-words", "Keep the language's stop words.")
    ] = False
    min_df: Annotated[
        int | None,
        _option(WORDS, "N", "Leave out words in fewer documents; by default 1 to 5.", min=1),
    ] = None
    timezone: Annotated[
        str | None,
        _option(READING, "ZONE", "The clock of cycles, for times with an offset: Europe/Berlin."),
    ] = None
    day_first: DayFirst = False
    month_first: MonthFirst = False
    encoding: Encoding = None
    sheet: Sheet = None
    decimal: DecimalMark = None
    meta_params: MetaParams = None
    stream: Stream = False
    scheduler: Annotated[
        str | None,
        _option(LARGE, "ADDRESS", "Fit on a Dask cluster, whose workers can read the files."),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Apply:
    """Describe other documents by a model's topics, and write tables and a report."""

    model: Annotated[Path, typer.Argument(help="A model.hmdp, or the folder that holds it.")]
    file: Input
    out: Out
    text: Annotated[
        str | None, _option(None, "COL", "The column of documents; by default the fit's.")
    ] = None
    id: Id = None
    title: Title = None
    overwrite: Overwrite = False
    day_first: DayFirst = False
    month_first: MonthFirst = False
    encoding: Encoding = None
    sheet: Sheet = None
    decimal: DecimalMark = None
    meta_params: MetaParams = None
    stream: Stream = False


@dataclass(frozen=True, kw_only=True)
class Demo:
    """Fit the health news by time, hour of the week and outlet, and write a report."""

    out: Out
    topics: Topics = 50
    seed: Seed = 0
    overwrite: Overwrite = False
