"""The neomodel classes: what each label holds. They hold no queries.

`doctor` checks stored nodes against them, a restore accepts only their labels, and a test holds
their indexes equal to those that the migrations make.
"""

import importlib
import pkgutil
from functools import cache

from neomodel import StructuredNode


@cache
def node_classes() -> dict[str, type[StructuredNode]]:
    """Every node class in this package, by label."""
    classes = {}
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        for value in vars(module).values():
            if isinstance(value, type) and value.__module__ == module.__name__:
                classes[value.__name__] = value
    return classes
