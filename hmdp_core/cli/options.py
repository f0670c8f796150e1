"""What the subcommands share: their common options, and how they end on bad input."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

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


@contextmanager
def plain_errors() -> Iterator[None]:
    """Bad input ends the command with its message and status 1."""
    try:
        yield
    except (OSError, ValueError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
