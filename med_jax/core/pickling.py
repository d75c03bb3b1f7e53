"""Pickling for dataclasses that cache functions, which cannot be pickled."""

import dataclasses
from typing import Any


class PicklesFieldsOnly:
    """A dataclass mixin that pickles only the fields. Cached properties are rebuilt on use."""

    def __getstate__(self: Any) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
