"""The member axis, and how members share the hardware.

Members run in groups, each group under one `vmap`. An accelerator gets as few groups as it can,
so that its operations are large. A CPU gets one group per member and one thread per core:
operations this small do not spread over cores, but independent members do, in any number.
"""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec, Sharding, make_single_device_sharding

from med_jax.core.runtime import devices

Tree = Any
Item = TypeVar("Item")
Result = TypeVar("Result")

_ROWS = "rows"


@dataclasses.dataclass(frozen=True)
class Group:
    """Each of the devices holds all of the members, and takes some rows of each batch."""

    members: tuple[int, ...]
    devices: tuple[Any, ...]

    def put(self, tree: Tree) -> Tree:
        return jax.device_put(tree, self.sharding())

    def take(self, stacked: Tree) -> Tree:
        """The group's part of a NumPy tree of all members, on its devices."""
        return self.put(jax.tree.map(lambda leaf: leaf[list(self.members)], stacked))

    def sharding(self, *axes: str | None) -> Sharding:
        if len(self.devices) == 1:
            return make_single_device_sharding(self.devices[0])
        return NamedSharding(Mesh(np.array(self.devices), (_ROWS,)), PartitionSpec(*axes))

    def share_rows(self, batch: Tree, axis: int) -> Tree:
        """Inside `jit`. XLA pads a number of rows that the devices do not divide."""

        def share(leaf: jax.Array) -> jax.Array:
            if len(self.devices) == 1 or leaf.ndim <= axis or not leaf.size:
                return leaf
            return jax.lax.with_sharding_constraint(leaf, self.sharding(*[None] * axis, _ROWS))

        return jax.tree.map(share, batch)


def training_groups(members: Sequence[int]) -> list[Group]:
    """Devices share the members or, if there are more devices, a member's batches."""
    available = jax.local_devices()
    if devices.shares_cores():
        return [Group((member,), (available[0],)) for member in members]
    count = min(len(members), len(available))
    shares = zip(_split(members, count), _split(available, count), strict=True)
    return [Group(*share) for share in shares]


def replicas(stacked: Tree, apart: int = 0) -> list[list[tuple[Group, Tree]]]:
    """For each device, a copy of all members, in groups. To predict, devices take turns.

    Args:
        apart: so many of the first members can run without the rest.
    """
    members = tuple(range(len(jax.tree.leaves(stacked)[0])))
    shares = list(filter(None, [members[:apart], members[apart:]]))
    if devices.shares_cores():
        shares = _split(members, len(members))
    groups = [[Group(share, (device,)) for share in shares] for device in jax.local_devices()]
    return [[(group, group.take(stacked)) for group in of_device] for of_device in groups]


def _split(items: Sequence[Item], count: int) -> list[tuple[Item, ...]]:
    return [tuple(items[n] for n in part) for part in np.array_split(range(len(items)), count)]


def stack(members: Sequence[Tree]) -> Tree:
    """Adds the member axis to trees of one member each."""
    return jax.tree.map(lambda *leaves: np.stack(leaves), *members)


def over_members(function: Callable[..., Tree], *stacked: Tree) -> Tree:
    """`vmap(function)(*stacked)`. For a lone member, its axis would only cost copies."""
    if len(jax.tree.leaves(stacked)[0]) > 1:
        return jax.vmap(function)(*stacked)
    result = function(*jax.tree.map(lambda leaf: leaf[0], stacked))
    return jax.tree.map(lambda leaf: leaf[None], result)


def with_member_axis(like: Tree, size: int) -> Tree:
    return jax.tree.map(lambda leaf: jax.ShapeDtypeStruct((size, *leaf.shape), leaf.dtype), like)


def gather(parts: Sequence[Tree]) -> Tree:
    """Joins the groups' trees into one NumPy tree."""
    return jax.tree.map(lambda *leaves: np.concatenate(leaves), *parts)


def _workers() -> ThreadPoolExecutor:
    # An accelerator's second thread prepares a batch while the first waits for one.
    count = devices.core_count() if devices.shares_cores() else 2 * jax.local_device_count()
    return ThreadPoolExecutor(count)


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
