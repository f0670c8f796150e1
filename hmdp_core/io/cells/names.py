"""The words in times: names of months, and of zones."""

import datetime as dt
import re
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from zoneinfo import ZoneInfo

_MONTHS = "january february march april may june july august september october november december"
_ENGLISH = {name[:n]: k for k, name in enumerate(_MONTHS.split(), 1) for n in (3, 9)} | {"sept": 9}
_FILLERS = dict.fromkeys("st nd rd th of at de del er le um à г r 年 月 日".split(), 0)
_LANGUAGES = "ca cs da de de_AT el es et fi fr hr hu id it nb nl pl pt ro ru sk sl sv tr uk".split()
# Hours east of Greenwich. AST, BST, CST and IST are left out, as each names several zones.
_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2}
_ZONES |= {"EEST": 3, "MEZ": 1, "MESZ": 2, "SAST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "HST": -10}
_ZONES |= {"AKST": -9, "AKDT": -8, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}


def month_numbers(words: set[str]) -> dict[str, int]:
    """The month that each word names, or 0 for a word such as "of". Doubtful words are left out.

    >>> month_numbers({"may"})
    {'may': 5}
    """
    languages = [_FILLERS | _ENGLISH]
    if not words <= languages[0].keys() and find_spec("babel"):
        languages += map(_words_in, _LANGUAGES)
    # Listopad is October in Croatia and November in Poland; the other words may tell which.
    languages = [known for known in languages if words <= known.keys()] or languages
    found = {word: {known[word] for known in languages if word in known} for word in words}
    return {word: months.pop() for word, months in found.items() if len(months) == 1}


@cache
def _words_in(language: str) -> dict[str, int]:
    from babel import Locale

    locale = Locale.parse(language)
    return _FILLERS | {
        name.lower().rstrip("."): number * is_month
        for is_month, names in enumerate([locale.days, locale.months])
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in names[context][width].items()
    }


def zone_named(name: object, argument: str = "tz") -> dt.tzinfo:
    """The time zone, or an error that names the argument.

    >>> zone_named("Europe/Berlin").key
    'Europe/Berlin'
    """
    if isinstance(name, str) and (fixed := re.fullmatch(r"(?:UTC)?([-+]\d\d:\d\d)", name)):
        return dt.datetime.strptime(fixed[1], "%z").tzinfo or dt.UTC
    if isinstance(name, str | ZoneInfo):  # a model file could not hold any other kind
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(str(name))
    raise ValueError(f"{argument} must name a zone such as 'Europe/Berlin', not {name!r}")


def offset_of(name: str, year: int, zone: dt.tzinfo | None) -> dt.timedelta | None:
    """What an offset or an abbreviation adds to UTC. The zone's own use in that year comes first.

    >>> offset_of("CST", 2023, ZoneInfo("Asia/Shanghai")).seconds, offset_of("CST", 2023, None)
    (28800, None)
    """
    if found := re.fullmatch(r"([-+])([01]?\d|2[0-3])(?::?([0-5]\d))?", name):
        return int(f"{found[1]}1") * dt.timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    days = [dt.datetime(year, month, 15, tzinfo=zone) for month in range(1, 13)]
    if len(own := {day.utcoffset() for day in days if day.tzname() == name}) == 1:
        return own.pop()
    return dt.timedelta(hours=_ZONES[name]) if name in _ZONES else None
