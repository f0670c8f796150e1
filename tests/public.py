"""The package's public names: those that it exports, and those that the recipes import."""

import inspect
from collections import defaultdict
from importlib import import_module

EXPORTING = "baselines contexts datasets evaluation notebook plots promoss text voting".split()
FOR_RECIPES = {
    "io.reading": "read_table",
    "io.tables": "write_csv",
    "io.texts": "read_texts",
    "voting.voters": "weights_in",
}


def exported():
    for module in map(import_module, ["hmdp_core", *(f"hmdp_core.{one}" for one in EXPORTING)]):
        yield from ((module, name) for name in module.__all__)
    yield from ((import_module(f"hmdp_core.{one}"), name) for one, name in FOR_RECIPES.items())


def home_of(member):
    return getattr(getattr(member, "fget", member), "__module__", None) or ""


def members(kind):
    """The methods and properties that we wrote, inherited ones too."""
    for name, member in inspect.getmembers(kind):
        wanted = inspect.isroutine(member) or isinstance(member, property)
        if wanted and not name.startswith("_") and home_of(member).startswith("hmdp_core"):
            yield name, member


def public_names():
    """Each function, class, method and property with all its names; and the constants."""
    names, constants = defaultdict(list), []
    for module, name in exported():
        thing, path = getattr(module, name), f"{module.__name__}.{name}"
        if callable(thing):
            names[thing].append(path)
            for key, member in members(thing) if inspect.isclass(thing) else []:
                names[member].append(f"{path}.{key}")
        elif not inspect.ismodule(thing):
            constants.append((module, name))
    return dict(names), constants


NAMES, CONSTANTS = public_names()
