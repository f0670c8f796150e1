"""``hmdp power``: a table of voters becomes a table of their power."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from .options import DecimalMark, Encoding, File, Overwrite, Seed, Sheet, plain_errors

MOST_PRINTED = 60  # rows
MODELS = "Models of the voters (by default the thesis's fits)"


def _target(file: Path, out: Path | None, overwrite: bool) -> Path:
    if out is None:
        numbers = (f"-{n}" if n > 1 else "" for n in count(1))
        names = (Path(f"{file.name.partition('.')[0]}-power{number}.csv") for number in numbers)
        return next(name for name in names if overwrite or not name.exists())
    if out.suffix.lower() in (".xlsx", ".xls", ".ods", ".tsv", ".txt", ".json", ".parquet"):
        raise ValueError(f"--out takes a .csv file or a folder, not {out}")
    target = out if out.suffix.lower() == ".csv" else out / "power.csv"
    if target.exists() and target.samefile(file):
        raise FileExistsError(f"{target} is the table of voters; give another --out")
    if target.exists() and not overwrite:
        raise FileExistsError(f"{target} exists; pass --overwrite to replace it")
    return target


def power(
    file: File,
    weight: Annotated[str, typer.Option(help="The column of voting weights.")] = "weight",
    quota: Annotated[
        str | None, typer.Option(help="The share to exceed, such as 2/3 or 55%; by default 1/2.")
    ] = None,
    at_least: Annotated[
        bool, typer.Option("--at-least", help="A share equal to the quota passes.")
    ] = False,
    needed: Annotated[
        str | None, typer.Option(help="In place of a quota: the least weight that passes.")
    ] = None,
    index: Annotated[
        list[str] | None, typer.Option(help="Only this index; may be repeated.")
    ] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Simulate, and give standard errors.")
    ] = False,
    samples: Annotated[
        int, typer.Option(min=1, help="Simulated votes, with --estimate.")
    ] = 100_000,
    seed: Seed = 0,
    out: Annotated[
        Path | None,
        typer.Option(help="A .csv file, or a folder for power.csv; by default a new file here."),
    ] = None,
    overwrite: Overwrite = False,
    alpha: Annotated[
        float | None, typer.Option(help="For beta and beta2.", rich_help_panel=MODELS)
    ] = None,
    beta: Annotated[
        float | None, typer.Option(help="For beta and beta2.", rich_help_panel=MODELS)
    ] = None,
    intercept: Annotated[
        float | None, typer.Option(help="For regression.", rich_help_panel=MODELS)
    ] = None,
    slope: Annotated[
        float | None, typer.Option(help="For regression.", rich_help_panel=MODELS)
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
) -> None:
    """Print and save each voter's Shapley, Banzhaf, beta, regression and beta2 index."""
    from .. import voting
    from ..io.reading import read_table
    from ..io.tables import write_csv
    from ..voting.voters import beside_voters, needed_in, weights_in

    given = {"alpha": alpha, "beta": beta, "intercept": intercept, "slope": slope}
    options: dict = {name: value for name, value in given.items() if value is not None}
    options |= {"quota": quota, "strict": not at_least}
    with plain_errors():
        voters = read_table(
            file, [weight], encoding=encoding, sheet=sheet, decimal=decimal, keep_empty=False
        )
        target, weights = _target(file, out, overwrite), weights_in(voters, weight)
        if needed is not None:
            options["needed"] = needed_in(voters, needed)
        names = [name.lower() for name in index or voting.INDICES]
        results: dict = {}
        if estimate:
            for name in names:
                found = voting.estimate(
                    weights, index=name, samples=samples, random_state=seed, **options
                )
                results |= {name: found["estimate"], f"{name}_error": found["standard_error"]}
        else:
            try:
                results = dict(voting.power_table(weights, indices=names, **options).items())
            except voting.TooLargeError as error:
                raise ValueError(f"{file}: {error} (pass --estimate)") from None
        table = beside_voters(voters, results)
        formats = dict.fromkeys(results, "{:.6g}".format)
        typer.echo(
            table.to_string(
                index=False, formatters=formats, na_rep="", max_rows=MOST_PRINTED, max_colwidth=30
            )
        )
        target.parent.mkdir(parents=True, exist_ok=True)
        write_csv(target, table, float_format=None)
    typer.echo(f"Saved {target}")
