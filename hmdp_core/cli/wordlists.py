"""Files of words, as people type them."""

import re
from pathlib import Path

from ..io.header import name_key
from ..io.opening import read_text
from ..io.reading import read_table

_COLON, _COMMAS = re.compile("[:：]"), re.compile("[,;\t，、；]")
_QUOTES = " \"'“”„‘’"
_QUOTED = re.compile('["“„]([^"“”\n]*)["“”]')
_NO_HASHTAG = r"#(?!\w)|#\w+ \w+ \w"
_LONGEST = 5  # words of an expression without quotes


def _lines(option: str, path: Path, encoding: str | None, comment: str = "#") -> dict[int, str]:
    """By their numbers, without empty ones and comments."""
    if not path.is_file():
        raise ValueError(f"{option} takes a file of words, and there is no file {path}")
    lines = read_text(path, encoding).splitlines()
    numbered = enumerate(map(str.strip, lines), 1)
    return {n: line for n, line in numbered if line and not re.match(comment, line)}


def _plain(item: object) -> str:
    return " ".join(str(item).split()).strip(_QUOTES)


def stop_words_in(path: Path, encoding: str | None) -> set[str]:
    """The words and expressions of a text file, with commas or line breaks between them.

    Spaces part them too in a file that has nothing else, or has runs too long for an expression.
    """
    text = "\n".join(_lines("--stop-words", path, encoding, _NO_HASHTAG).values())
    quoted, bare = _QUOTED.findall(text), re.split(f"\n|{_COMMAS.pattern}", _QUOTED.sub("\n", text))
    runs = [entry.split() for entry in bare if entry.strip()]
    alone = len(runs) == 1 and not text.istitle()  # but New York is a name
    if alone or any(len(run) > _LONGEST for run in runs):
        runs = [[word] for run in runs for word in run]
    return {*map(" ".join, runs), *map(_plain, quoted)} - {""}


def seeds_in(path: Path, encoding: str | None) -> dict[str, list[str]]:
    """From lines such as "Trade: tariff, duties", or a table with the columns topic and word."""
    rows: list[tuple[str, object, object]] = []
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".ods"):
        table = read_table(path, ["topic", "word"], encoding=encoding)[["topic", "word"]]
        rows = [(f"row {n}", a, b) for n, a, b in table.fillna("").itertuples(name=None)]
    else:
        for number, line in _lines("--seeds", path, encoding).items():
            name, *words = _COLON.split(line.removeprefix("- "))
            rows.append((f"line {number}", name, words[0] if len(words) == 1 else ""))
    names: dict[str, str] = {}
    seeds: dict[str, list[str]] = {}
    for place, topic, listed in rows:
        name, items = _plain(topic), _COMMAS.split(str(listed).strip().strip("[]"))
        if not (name and (words := [*filter(None, map(_plain, items))])):
            raise ValueError(
                f"{path}, {place} needs one name and its words, as in 'Trade: tariff, duties'"
            )
        seeds.setdefault(names.setdefault(name_key(name).rstrip("."), name), []).extend(words)
    if not seeds:
        raise ValueError(f"{path} holds no seeds; write lines such as 'Trade: tariff, duties'")
    return seeds
