"""Inflection tables as people keep them: tab-separated text, CSV and xlsx."""

from med_jax.tables.reading import read_table
from med_jax.tables.table import Row, Table

__all__ = ["Row", "Table", "read_table"]
