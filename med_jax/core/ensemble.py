"""The member axis, and how members share the hardware.

Members run in groups, each group under one `vmap`. An accelerator gets one group, so that its
operations are as large as they can be. A CPU gets one group per member and one thread per core:
operations this small do not spread over cores, but independent members do, in any number.
"""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import jax
import numpy as np

from med_jax.core import devices

Tree = Any
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclasses.dataclass(frozen=True)
class Group:
    members: tuple[int, ...]
    device: Any


def plan_groups(ensemble_size: int) -> list[Group]:
    available = jax.local_devices()
    count = ensemble_size if devices.on_cpu() else min(ensemble_size, len(available))
    return [
        Group(tuple(members.tolist()), available[index % len(available)])
        for index, members in enumerate(np.array_split(np.arange(ensemble_size), count))
    ]


def stack(members: Sequence[Tree]) -> Tree:
    """Adds the member axis to trees of one member each."""
    return jax.tree.map(lambda *leaves: np.stack(leaves), *members)


def scatter(stacked: Tree, groups: Sequence[Group]) -> list[Tree]:
    """Puts each group's part of a NumPy tree on the group's device."""

    def place(group: Group) -> Tree:
        part = jax.tree.map(lambda leaf: leaf[list(group.members)], stacked)
        return jax.device_put(part, group.device)

    return [place(group) for group in groups]


def gather(parts: Sequence[Tree]) -> Tree:
    """Joins the groups' trees into one NumPy tree."""
    return jax.tree.map(lambda *leaves: np.concatenate(leaves), *parts)


def _workers() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(devices.core_count() if devices.on_cpu() else jax.device_count())


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on every core or device. `function` should wait for its arrays."""
    with _workers() as pool:
        yield from pool.map(function, items)


def take_turns(
    advance: Callable[[Result, Item], Result], starts: Sequence[Result], turns: Iterable[Item]
) -> list[Result]:
    """Folds `advance` over `turns` for each start, sharing the cores evenly among the starts."""

    def after(previous: Future[Result], turn: Item) -> Result:
        return advance(previous.result(), turn)

    with _workers() as pool:
        futures: list[Future[Result]] = [Future() for _ in starts]
        for future, start in zip(futures, starts, strict=True):
            future.set_result(start)
        # Tasks start in this order, so the one that a task waits for is always under way.
        for turn in turns:
            futures = [pool.submit(after, future, turn) for future in futures]
        return [future.result() for future in futures]
