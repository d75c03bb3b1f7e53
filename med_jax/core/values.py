"""Checks on the values that Python callers pass, which may come from pandas or NumPy."""

import math
import numbers
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from med_jax.core.errors import UserError


def is_missing(value: object) -> bool:
    """Whether a value is None, NaN, or pandas' NA or NaT."""
    is_nan = isinstance(value, numbers.Real) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def as_text(value: object, name: str) -> str:
    """Returns a value as a plain string, empty if it is missing. Errors call it `name`."""
    if isinstance(value, str):
        return str(value)
    if is_missing(value):
        return ""
    raise UserError(f"Expected a string for {name}, not {describe(value)}.")


def items_of(values: Any, name: str) -> Iterator[Any]:
    """Iterates over a list, a column or another iterable, or over the rows of a data frame.

    Strings and mappings are refused, with an error that calls the items `name`.
    """
    if hasattr(values, "itertuples"):
        return values.itertuples(index=False, name=None)
    is_iterable = isinstance(values, Iterable) and getattr(values, "ndim", 1) != 0
    if not is_iterable or isinstance(values, str | bytes | Mapping):
        raise UserError(f"Expected a list of {name}, not {describe(values)}.")
    return iter(values)


def describe(value: object) -> str:
    """Returns a value's type and the start of its `repr`, for an error message."""
    return f"the {type(value).__name__} {repr(value)[:50]}"
