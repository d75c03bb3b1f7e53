import ast
import sys
from pathlib import Path

import pytest

from tests.helpers import toy_rows, write_rows

ROOT = Path(__file__).parents[1]


def imports_of(folder):
    paths = list((ROOT / folder).rglob("*.py"))
    assert paths
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("med_jax/core", ("med_jax.core.",)),
        ("debias", ("debias.", "med_jax.core.")),
        ("med_jax", ("med_jax.", "poet")),
    ],
)
def test_imports_point_down(folder, allowed):
    ours = [name for name in imports_of(folder) if name.startswith(("med_jax", "poet", "debias"))]
    assert [name for name in ours if not name.startswith(allowed)] == []


def test_poet_imports_only_numpy_and_the_standard_library():
    packages = {name.partition(".")[0] for name in imports_of("poet")}
    assert packages - sys.stdlib_module_names == {"numpy", "poet"}


def test_importing_starts_no_device_and_defines_no_flag(python):
    run = python(
        "-c",
        "import med_jax.training, med_jax.cli, debias.training, jax, absl.flags;"
        "jax.config.update('jax_num_cpu_devices', 3);"
        "print(jax.device_count(), 'model_dir' in absl.flags.FLAGS)",
    )
    assert run.stdout.split() == ["3", "False"]


def test_commands_that_need_no_jax_do_not_import_it(python, tmp_path):
    path = write_rows(tmp_path / "table", toy_rows(2))
    for arguments in (
        ["train", "--help"],
        ["check", str(path)],
        ["evaluate", f"--gold={path}", f"--predictions={path}"],
        ["correct", f"--train={path}", f"--predictions={path}"],
        ["propose", f"--train={path}", f"--input={path}"],
    ):
        run = python("-X", "importtime", "-m", "med_jax", *arguments)
        imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
        assert run.returncode == 0
        assert "med_jax.cli" in imported
        assert "jax" not in imported
    run = python("-X", "importtime", "-m", "debias", "check", "launch/samples/spanish-gold.txt")
    assert "debias.checking" in run.stderr
    assert " jax\n" not in run.stderr
