import shutil

import pytest

from debias import Projection, Tagger
from debias.formats import projection_file
from med_jax.core.errors import UserError
from med_jax.core.storage import folder
from med_jax.core.storage.migrations import migrate
from tests.helpers import STORED


def test_only_the_later_steps_are_applied_and_in_order():
    steps = [lambda content, n=n: {"steps": [*content["steps"], n]} for n in (1, 2, 3)]
    assert migrate("file", {"steps": []}, 2, steps) == {"steps": [2, 3]}
    assert migrate("file", {"steps": []}, 4, steps) == {"steps": []}
    with pytest.raises(UserError, match="version 5, and this release reads up to 4"):
        migrate("file", {}, 5, steps)


def test_a_stored_model_goes_through_a_new_step_and_is_left_unchanged(monkeypatch, tmp_path):
    model = shutil.copytree(STORED / "tagger", tmp_path / "model")
    before = (model / "model.json").read_bytes()

    def step(content):
        return content | {"tables": content["tables"] | {"tag_column": "xpos"}}

    monkeypatch.setattr(folder, "MIGRATIONS", [step])
    assert Tagger.load(model).saved.tag_column == "xpos"
    assert (model / "model.json").read_bytes() == before


def test_a_stored_projection_goes_through_a_new_step(monkeypatch):
    def step(content):
        return content | {"rows": [row | {"quality": 0} for row in content["rows"]]}

    monkeypatch.setattr(projection_file, "MIGRATIONS", [step])
    sentences = Projection.read(STORED.with_name("projection-1.jsonl")).sentences
    assert [sentence.quality for sentence in sentences] == [0, 0]


def test_a_later_projection_asks_for_an_upgrade_whatever_its_rows_hold(file):
    header = '{"format": "debias-projection", "format_version": 99}\n'
    with pytest.raises(UserError, match="Upgrade med-jax"):
        Projection.read(file("later.jsonl", header + '{"word_ids": [4, 5]}\n'))


def test_a_damaged_row_of_a_projection_is_named_by_its_line(file):
    header, row, _ = STORED.with_name("projection-1.jsonl").read_text("utf-8").splitlines()
    with pytest.raises(UserError, match="line 3"):
        Projection.read(file("damaged.jsonl", f"{header}\n{row}\n{row[:-5]}\n"))
