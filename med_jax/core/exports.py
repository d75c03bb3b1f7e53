"""Public names that are imported on first use, so that work without JAX does not wait for it."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any


def on_first_use(names_by_module: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """A package's `__getattr__`."""

    def find(name: str) -> Any:
        for module, names in names_by_module.items():
            if name in names:
                return getattr(importlib.import_module(module), name)
        raise AttributeError(name)

    return find
