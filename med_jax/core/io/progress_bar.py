"""Progress bars on standard error."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(total: int | None, unit: str, *, visible: bool, initial: int = 0) -> Any:
    """Returns a tqdm bar. Outside a terminal it is redrawn rarely, as logs keep every redraw."""
    return tqdm(
        total=total,
        initial=initial,
        unit=unit,
        smoothing=0.1,
        dynamic_ncols=True,
        disable=not visible or sys.stderr is None,
        mininterval=0.1 if sys.stderr and sys.stderr.isatty() else 30,
        miniters=1,
    )
