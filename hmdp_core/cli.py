"""The ``hmdp`` command. Each subcommand imports what it needs, so that ``--help`` is quick."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """Topic models for documents with a time, a place or a category."""


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="The folder for the results.")],
    topics: Annotated[int, typer.Option(min=1, help="The number of topics.")] = 50,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Fixes the result.")] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace earlier results.")
    ] = False,
) -> None:
    """Fit the health news by time, hour of the week and outlet, and write a report."""
    from . import HMDP, Category, Cycle, Timeline, datasets, report

    try:
        report.prepare_folder(out, overwrite=overwrite)
        news = datasets.health_news()
        week = Cycle("time", "week", tz="America/New_York")
        model = HMDP(topics, [Timeline("time"), week, Category("outlet")], random_state=seed)
        shares = model.fit_transform(news["text"], news)
        credit = 'Data: "Health News in Twitter" by Amir Karami, UCI repository, CC BY 4.0.'
        report.write_results(out, model, shares, title="Topics in the health news", credit=credit)
    except (OSError, ValueError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
    typer.echo(f"Open {out / 'report.html'}")
