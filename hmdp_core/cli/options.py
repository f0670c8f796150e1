"""What the subcommands share: their common options, and how they end on bad input."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

File = Annotated[Path, typer.Argument(help="A CSV, TSV, Excel, Parquet or JSON lines file.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Fixes the result.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]

READING = "Reading the file"
Encoding = Annotated[
    str | None, typer.Option(help="Such as cp1252; by default UTF-8.", rich_help_panel=READING)
]
Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet.", rich_help_panel=READING)]
DecimalMark = Annotated[
    str | None, typer.Option(help="The decimal mark, '.' or ','.", rich_help_panel=READING)
]
_BY_COLUMN = ("levels", "breaks")  # they may be repeated, as COLUMN=VALUES, for other columns
# Scripts override these by a later one, and no column or file is lost by that.
_OVERRIDDEN = ("out", "topics", "max_iter", "seed")


class Command(TyperCommand):
    """The parser would silently keep the last of an option that is given twice."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        for option, count in Counter[Any](given).items():
            name = "/".join([*option.opts, *option.secondary_opts])
            if option.name in _BY_COLUMN:
                columns = Counter(one.partition("=")[0].strip() for one in values[option.name])
                [(column, count)] = columns.most_common(1)
                name += f" for {column!r}"
            elif count == 1 or option.multiple or (option.is_flag and not option.secondary_opts):
                continue
            if option.name in _OVERRIDDEN:
                typer.echo(f"{name} is given {count} times; the last is used.", err=True)
            elif count > 1:
                with plain_errors():
                    raise ValueError(f"{name} is given {count} times; give it once")
        return rest


@contextmanager
def plain_errors() -> Iterator[None]:
    """Bad input ends the command with its message and status 1."""
    try:
        yield
    except (OSError, ValueError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
