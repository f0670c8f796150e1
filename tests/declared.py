"""The requirements in pyproject.toml. As a script, it prints each one's minimum as a pin."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
CORE = [*map(Requirement, PROJECT["dependencies"])]
EXTRAS = {
    extra: [one for one in map(Requirement, lines) if one.name != PROJECT["name"]]
    for extra, lines in PROJECT["optional-dependencies"].items()
    if extra != "peers"  # only the benchmarks use them
}
ALL = CORE + [one for extra in EXTRAS.values() for one in extra]


def minimum(requirement):
    floors = [bound.version for bound in requirement.specifier if bound.operator == ">="]
    if not floors:
        raise ValueError(f"pyproject.toml gives no minimum for {requirement.name}")
    return floors[0]


if __name__ == "__main__":
    for one in ALL:
        print(f"{one.name}=={minimum(one)}")
