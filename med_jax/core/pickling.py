"""Pickling for dataclasses that cache functions, which cannot be pickled."""

import dataclasses
from typing import Any


class PicklesFieldsOnly:
    """Leaves a dataclass's cached properties out of its pickle; they are made again on use."""

    def __getstate__(self: Any) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
