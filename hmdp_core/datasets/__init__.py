"""Data to try the package on. ``data/README.md`` has the shipped files' credits and licences."""

from .planted import PlantedShape, planted_shape
from .shipped import FOLDER as FOLDER
from .shipped import electoral_college, health_news, hobbies, name_tokens, place_names

__all__ = [
    "PlantedShape",
    "electoral_college",
    "health_news",
    "hobbies",
    "name_tokens",
    "place_names",
    "planted_shape",
]
