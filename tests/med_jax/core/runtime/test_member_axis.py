import threading

import pytest

from med_jax.core.runtime import devices, member_axis


def test_each_start_takes_every_turn_in_order():
    results = member_axis.take_turns(lambda text, turn: text + turn, list("abcde"), "0123")
    assert results == ["a0123", "b0123", "c0123", "d0123", "e0123"]


def test_a_failure_in_a_turn_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        member_axis.take_turns(lambda value, turn: value / turn, [1, 2, 3], [1, 0, 1])


def test_turns_run_on_every_core_at_once(monkeypatch):
    monkeypatch.setattr(devices, "on_cpu", lambda: True)
    monkeypatch.setattr(devices, "core_count", lambda: 3)
    barrier = threading.Barrier(3, timeout=30)
    assert sorted(member_axis.take_turns(lambda *_: barrier.wait(), [0, 0, 0], [0])) == [0, 1, 2]


@pytest.mark.parametrize(
    ("members", "available", "groups"),
    [
        (5, "a", [((0, 1, 2, 3, 4), "a")]),
        (5, "ab", [((0, 1, 2), "a"), ((3, 4), "b")]),
        (2, "abcde", [((0,), "abc"), ((1,), "de")]),
    ],
)
def test_accelerators_share_the_members_or_else_their_batches(
    monkeypatch, members, available, groups
):
    monkeypatch.setattr(devices, "on_cpu", lambda: False)
    monkeypatch.setattr(member_axis.jax, "local_devices", lambda: available)
    planned = member_axis.training_groups(range(members))
    assert [(group.members, "".join(group.devices)) for group in planned] == groups
