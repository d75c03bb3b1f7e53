"""What the benchmarks share."""

import statistics
import time
from collections.abc import Callable, Sequence


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def print_heading(peer: str) -> None:
    print(f"{'':<24}{'ours':>9}{peer:>10}{'ratio':>8}  (each round)")


def report(work: str, rounds: Sequence[tuple[float, float]]) -> None:
    """Prints the medians of (our rate, their rate), and their ratio."""
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    ratios = ", ".join(f"{our_rate / their_rate:.1f}" for our_rate, their_rate in rounds)
    print(f"{work:<24}{ours:>9,.0f}{theirs:>10,.0f}{ours / theirs:>7.1f}x  ({ratios})")
