import dataclasses
import json
import logging
import os
import signal

import filelock
import numpy as np
import pytest

from med_jax import PRESETS, Inflector, UserError, read_table, train
from med_jax.core.runtime import devices
from med_jax.core.training import loop
from med_jax.core.training.members import Trainer
from med_jax.core.training.progress import Progress
from med_jax.data.linking import link_paradigms
from med_jax.saved_model import SavedModel
from med_jax.training import holdout
from med_jax.training.task import build_task
from tests.helpers import compilations, flat, toy_rows, write_rows

SMALL = dataclasses.replace(
    PRESETS["default"], steps=300, ensemble_size=3, hidden_size=8, embedding_size=8, maxout_size=4
)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("data") / "train.tsv", toy_rows(25))


@pytest.fixture(scope="module")
def finished(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    train(data, folder, SMALL)
    return folder


def stored_weights(folder):
    return flat(Inflector.load(folder).weights)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def at_step(monkeypatch, step, action):
    """Runs `action` just after the metrics of `step` are recorded."""
    record = Progress.record

    def recording(self, current, metrics):
        record(self, current, metrics)
        if current == step:
            action()

    monkeypatch.setattr(Progress, "record", recording)


def task_for(data, config=SMALL):
    table = read_table(data)
    return build_task(SavedModel.of(table.examples(), table.layout, config))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_the_resumed_run_equals_an_unbroken_one(
    data, finished, tmp_path, monkeypatch, number
):
    at_step(monkeypatch, 100, lambda: os.kill(os.getpid(), number))
    with pytest.raises(KeyboardInterrupt, match="Saved step 200"):
        train(data, tmp_path, SMALL)
    assert not np.array_equal(stored_weights(tmp_path), stored_weights(finished))
    train(data, tmp_path, SMALL)
    np.testing.assert_array_equal(stored_weights(tmp_path), stored_weights(finished))


def test_a_crash_between_checkpoints_repeats_steps_but_not_metrics(
    data, finished, tmp_path, monkeypatch
):
    monkeypatch.setattr(loop, "_SECONDS_PER_SAVE", 0)
    with monkeypatch.context() as patch:
        at_step(patch, 200, lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            train(data, tmp_path, SMALL)
    assert [path.name for path in (tmp_path / "checkpoints").iterdir()] == ["100"]
    train(data, tmp_path, SMALL)
    np.testing.assert_array_equal(stored_weights(tmp_path), stored_weights(finished))
    for name in ("metrics.jsonl", "calibration.json"):
        assert (tmp_path / name).read_text() == (finished / name).read_text()


def test_training_a_finished_model_again_changes_nothing_and_needs_no_lock(data, finished):
    with filelock.FileLock(finished / ".lock"):
        before = contents(finished)
        train(data, finished, SMALL)
        assert contents(finished) == before


def test_other_data_or_settings_never_touch_a_model(data, finished, tmp_path):
    before = contents(finished)
    with pytest.raises(UserError, match="`seed` was 0, now 1"):
        train(data, finished, dataclasses.replace(SMALL, seed=1))
    with pytest.raises(UserError, match="other data"):
        train(write_rows(tmp_path / "other.tsv", toy_rows(25)[:-1]), finished, SMALL)
    assert contents(finished) == before


def test_a_folder_with_other_files_is_left_alone(data, tmp_path):
    (tmp_path / "thesis.txt").write_text("draft")
    with pytest.raises(UserError, match="holds files and is not a model"):
        train(data, tmp_path, SMALL)
    assert contents(tmp_path) == {tmp_path / "thesis.txt": b"draft"}


def test_two_runs_cannot_share_a_folder(data, tmp_path):
    with filelock.FileLock(tmp_path / ".lock"), pytest.raises(UserError, match="Another run"):
        train(data, tmp_path, SMALL)


def test_divergence_stops_the_run_before_anything_is_saved(data, tmp_path):
    with pytest.raises(UserError, match="diverged"):
        train(data, tmp_path, dataclasses.replace(SMALL, learning_rate=1e30))
    with pytest.raises(UserError, match="no weights yet"):
        Inflector.load(tmp_path)


def test_metrics_are_recorded_as_json_lines_and_for_tensorboard(finished):
    rows = [json.loads(line) for line in (finished / "metrics.jsonl").read_text().splitlines()]
    assert [row["step"] for row in rows] == [100, 200, 225, 300]
    assert rows[0]["loss"] > rows[-1]["loss"]
    (events,) = (finished / "tensorboard").iterdir()
    assert np.float32(rows[-1]["loss"]).tobytes() in events.read_bytes()


def test_one_program_serves_every_shape_and_length_of_turn(tmp_path):
    rows = [*toy_rows(25), *((a * 9, b * 9, tag) for a, b, tag in toy_rows(5, seed=1))]
    with compilations() as at_the_start:
        trainer = Trainer(task_for(write_rows(tmp_path / "train.tsv", rows)))
    with compilations() as later:
        trainer.advance(range(67))
    assert len({trainer.feed.draw(0, step).shape for step in range(67)}) > 1
    assert at_the_start
    assert not later


def test_members_differ_and_do_not_depend_on_the_ensemble_or_its_grouping(data, monkeypatch):
    one_by_one = Trainer(task_for(data)).advance(range(20))
    assert len({tuple(losses) for losses in one_by_one.tolist()}) == 3
    monkeypatch.setattr(devices, "on_cpu", lambda: False)
    in_one_group = Trainer(task_for(data, dataclasses.replace(SMALL, ensemble_size=2)))
    np.testing.assert_allclose(in_one_group.advance(range(20)), one_by_one[:2], rtol=1e-4)


def test_held_out_words_are_hidden_from_their_members_and_then_learned(data):
    table = read_table(data)
    plain = dataclasses.replace(SMALL, ensemble_size=4, both_directions=False)
    saved = SavedModel.of(table.examples(), table.layout, plain)
    paradigms = link_paradigms(saved.examples)
    folds = holdout.assign_folds(paradigms, 4, seed=0)
    assert np.bincount(folds + 1).tolist() == [45, 15, 15]
    assert all(len(set(folds[paradigms == paradigm])) == 1 for paradigm in paradigms)

    feed = build_task(saved, folds).feed()

    def rows_seen(member, steps):
        rows = np.ravel([feed.draw(member, step).choices[0].target for step in steps])
        return set(rows) - {-1}

    restart = saved.config.restart_step
    for member in range(4):
        assert rows_seen(member, range(restart)) == set(np.flatnonzero(folds != member // 2))
        assert rows_seen(member, range(restart, 300)) == set(range(75))


def test_a_run_without_dev_says_what_to_expect(data, finished, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("med_jax"), "propagate", True)
    with caplog.at_level(logging.INFO, "med_jax"):
        estimate = train(data, finished, SMALL).estimate
    assert (estimate.count, estimate.from_dev) == (30, False)
    assert f"On new words, expect about {estimate.accuracy:.1f}%" in caplog.text


def test_the_recipe_scales_with_the_data_but_keeps_what_is_given():
    small, large = (PRESETS["default"].sized_for(count) for count in (100, 10_000))
    assert small.steps < large.steps
    for name in ("dropout", "stem_noise", "weight_decay"):
        assert getattr(small, name) > getattr(large, name) > 0
    assert dataclasses.replace(small, dropout=0.0).sized_for(10_000).dropout == 0
    assert PRESETS["paper"].sized_for(100) == PRESETS["paper"]


def test_long_forms_and_two_forms_for_one_input(tmp_path):
    suffix = " " + "abcdefg" * 4
    lemmas = [row[0] * size for row, size in zip(toy_rows(40)[::3], [1, 2, 3, 4] * 10, strict=True)]
    rows = [(lemma, lemma + suffix, "V;NEG") for lemma in lemmas]
    rows += [("pata", "patan", "V;PST"), ("pata", "patat", "V;PST")]
    config = dataclasses.replace(
        PRESETS["default"], steps=200, ensemble_size=1, hidden_size=32, relatives=0, hold_out=False
    )
    inflector = train(write_rows(tmp_path / "train.tsv", rows), tmp_path / "model", config)
    assert inflector.inflect("kito" * 23, "V;NEG") == "kito" * 23 + suffix
    assert {form for form, _ in inflector.nbest([("pata", "V;PST")], 2)[0]} == {"patan", "patat"}


def test_one_long_row_does_not_widen_the_other_batches(tmp_path):
    rows = [*toy_rows(300), ("pa" * 120, "pa" * 120 + "lar", "N;NOM;PL")]
    feed = task_for(write_rows(tmp_path / "train.tsv", rows)).feed()
    widths = [feed.batch(0, step).target.shape[1] for step in range(85)]
    assert sorted(widths)[-2] < 15 < 240 < max(widths)
