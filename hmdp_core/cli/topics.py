"""The options of ``fit``, ``apply`` and ``demo``, a class each. ``running`` does the work.

A docstring is the subcommand's help, and the fields are listed in this order there and in a report.
"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import READING, DecimalMark, Encoding, Overwrite, Seed, Sheet

CONTEXTS = "Contexts (each may be repeated)"
WORDS = "Words"
EVIDENCE = "Evidence"
LONG = "Long documents"
LARGE = "Large corpora"
MOST_TOPICS, PASSAGE_WORDS = 4096, 150


def _option(panel: str | None, metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(help=text, metavar=metavar, rich_help_panel=panel, **more)


def _repeated(metavar: str, text: str, panel: str | None = CONTEXTS) -> Any:
    return _option(panel, metavar, text, default_factory=list, show_default=False)


def _flag(panel: str | None, name: str, text: str) -> Any:
    return typer.Option(name, help=text, rich_help_panel=panel)


def _topic_count(value: str | int) -> str | int:
    if (value := str(value).strip().lower()) == "auto":
        return value
    if not (value.isdecimal() and 1 <= int(value) <= MOST_TOPICS):
        raise typer.BadParameter(f"{value!r} is neither auto nor from 1 to {MOST_TOPICS}.")
    return int(value)


def _share_or_count(value: str) -> float:
    try:
        return int(value) if value.isdecimal() else float(value)
    except ValueError:
        raise typer.BadParameter(f"{value!r} is no share, such as 0.5, and no count.") from None


Input = Annotated[
    Path,
    typer.Argument(
        help="A CSV, TSV, Excel, Parquet or JSON lines file, a folder of them, a folder of text "
        "files, or a promoss folder."
    ),
]
Out = Annotated[Path, _option(None, "DIR", "The folder for the results.")]


@dataclass(frozen=True, kw_only=True)
class Shared:
    """What ``fit`` and ``apply`` both take."""

    id: Annotated[str | None, _option(None, "COL", "A column that names each document.")] = None
    title: Annotated[str | None, typer.Option(help="The report's heading.")] = None
    no_quotes: Annotated[
        bool, _flag(None, "--no-quotes", "Leave out documents' texts and metadata, for sharing.")
    ] = False
    overwrite: Overwrite = False
    effect: Annotated[
        str | None,
        _option(EVIDENCE, "FORMULA", "Regress the topics on any columns: 'party + s(year)'."),
    ] = None
    cluster: Annotated[
        str | None,
        _option(EVIDENCE, "COL", "Documents with the same value are not independent: an author."),
    ] = None
    wording: Annotated[
        str | None, _option(EVIDENCE, "COL=A,B", "Compare how two groups word each topic.")
    ] = None
    keep: Annotated[
        list[str], _repeated("COL", "Copy a column into doc_topics.csv; may be repeated.", EVIDENCE)
    ]
    draws: Annotated[
        int | None, _option(EVIDENCE, "N", "Write posterior draws, for R or Stata.", min=1)
    ] = None
    passages: Annotated[
        bool | None,
        _flag(
            LONG,
            "--passages/--no-passages",
            "Split documents. By default fit does if they are long, and apply if the fit did.",
        ),
    ] = None
    passage_words: Annotated[
        int | None, _option(LONG, "N", f"A passage's length; by default {PASSAGE_WORDS}.", min=1)
    ] = None
    metadata: Annotated[
        Path | None, _option(READING, "FILE", "A table with a row for each text file of a folder.")
    ] = None
    day_first: Annotated[bool, _flag(READING, "--day-first", "01/02/2020 is 1 February.")] = False
    month_first: Annotated[bool, _flag(READING, "--month-first", "01/02/2020 is 2 January.")] = (
        False
    )
    encoding: Encoding = None
    sheet: Sheet = None
    decimal: DecimalMark = None
    meta_params: Annotated[
        str | None,
        _option(
            READING, "TEXT", "Describes a promoss folder's meta.txt, as in 'G(100);T(L50,W7);O;N'."
        ),
    ] = None
    stream: Annotated[
        bool,
        _flag(LARGE, "--stream", "Read in pieces, as for any folder of parts or file past 128 MB."),
    ] = False


def in_order(options: Any) -> list[str]:
    """The names of a subcommand's fields, its own before the shared ones."""
    shared = {one.name for one in fields(Shared)}
    return sorted((one.name for one in fields(options)), key=shared.__contains__)


def first_given(options: Shared, *names: str) -> str:
    """The first of these options that was given, as it is typed; or nothing."""
    found = (name for name in names if getattr(options, name, None))
    return next((f"--{name.replace('_', '-')}" for name in found), "")


@dataclass(frozen=True, kw_only=True)
class Fit(Shared):
    """Find the topics in a table of documents, and write the model, tables and a report."""

    file: Input
    out: Out
    text: Annotated[
        list[str], _repeated("COL", "The column of documents; several are joined.", None)
    ]
    timeline: Annotated[
        list[str],
        _repeated(
            "COL[:PERIOD]", "Dates, times or years; by day, week, month, quarter, year or decade."
        ),
    ]
    cycle: Annotated[
        list[str], _repeated("COL:PERIOD", "Times around the day, week, month or year.")
    ]
    category: Annotated[list[str], _repeated("COL", "Levels without an order.")]
    ordinal: Annotated[list[str], _repeated("COL", "Numbers, or levels in an order.")]
    levels: Annotated[
        list[str], _repeated("COL=A,B,C", "The order of an ordinal's levels, lowest first.")
    ]
    breaks: Annotated[
        list[str], _repeated("COL=18,30,65", "Your own borders for an ordinal or a timeline.")
    ]
    tags: Annotated[list[str], _repeated("COL", "Several authors or keywords, with ';' between.")]
    embedding: Annotated[list[str], _repeated("COL", "A vector a document, from any encoder.")]
    place: Annotated[list[str], _repeated("LAT,LON", "Two columns of degrees.")]
    network: Annotated[
        list[str],
        _repeated(
            "COL:LINKS",
            "Levels that borrow from parents. LINKS is a file with the columns level and parent, "
            "or a column that lists each row's parents with ';'.",
        ),
    ]
    own_words: Annotated[
        list[str],
        _repeated("COL", "Give this column's contexts words of their own, such as a style."),
    ]
    topics: Annotated[
        Any,
        _option(None, "K|auto", "The most topics; spare ones stay empty.", parser=_topic_count),
    ] = 50
    compare_topics: Annotated[
        str | None, _option(None, "5,10,20", "Also score these numbers of topics.")
    ] = None
    seeds: Annotated[
        Path | None, _option(None, "FILE", "Seed words, in lines such as 'Trade: tariff, duties'.")
    ] = None
    seed: Seed = 0
    max_iter: Annotated[
        int, typer.Option(min=1, help="The most sweeps; a fit needs about 200.")
    ] = 2000
    language: Annotated[
        str | None, _option(WORDS, "NAME", "Such as german or de; else English or the evident one.")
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
    max_df: Annotated[
        float | None,
        _option(
            WORDS,
            "SHARE",
            "Leave out words in more of the documents, such as 0.5.",
            parser=_share_or_count,
        ),
    ] = None
    timezone: Annotated[
        str | None,
        _option(READING, "ZONE", "The clock of cycles and periods, such as Europe/Berlin."),
    ] = None
    scheduler: Annotated[
        str | None,
        _option(LARGE, "ADDRESS", "Fit on a Dask cluster, whose workers can read the files."),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Apply(Shared):
    """Describe other documents by a model's topics, and write tables and a report."""

    model: Annotated[Path, typer.Argument(help="A model.hmdp, or the folder that holds it.")]
    file: Input
    out: Out
    text: Annotated[
        list[str], _repeated("COL", "The columns of documents; by default the fit's.", None)
    ]
    curation: Annotated[
        Path | None, _option(None, "FILE", "JSON that names, merges and hides topics.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Demo:
    """Fit the health news by time, hour of the week and outlet, and write a report."""

    out: Out
    topics: Annotated[
        int, typer.Option(min=1, max=MOST_TOPICS, help="The most topics; spare ones stay empty.")
    ] = 50
    seed: Seed = 0
    overwrite: Overwrite = False
