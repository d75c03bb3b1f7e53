import os
import subprocess
import sys
from types import SimpleNamespace

import jax
import pytest

import debias.cli
import med_jax.cli
from med_jax.core.cli.commands import run_program
from tests.helpers import ROOT, toy_rows, write_rows

# Here, and in the commands that the tests start.
for name, value in {"rank": "raise", "dtype": "strict"}.items():
    jax.config.update(f"jax_numpy_{name}_promotion", value)
    os.environ[f"JAX_NUMPY_{name.upper()}_PROMOTION"] = value


@pytest.fixture(scope="session", autouse=True)
def compilation_cache(tmp_path_factory):
    """Keeps the tests, and the commands that they start, out of the user's cache."""
    base = tmp_path_factory.getbasetemp()
    # The workers of one run share it.
    folder = str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "xla")
    os.environ["JAX_COMPILATION_CACHE_DIR"] = folder
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
    jax.config.update("jax_compilation_cache_dir", folder)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


@pytest.fixture(scope="module")
def quick_compiling():
    """Makes new processes compile without optimising, which takes longer than their tiny runs."""
    jax.devices()  # This process reads the flags only once, and must keep the usual ones.
    flags = "--xla_backend_optimization_level=0"
    # XLA aborts on a flag that it does not know, and this one is an experimental switch.
    flags += " --xla_cpu_use_fusion_emitters=false" * jax.__version__.startswith("0.10.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XLA_FLAGS", flags)
        yield


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public data sets are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def python():
    """Runs Python in a new process at the top of the checkout."""

    def run(*arguments, ulimit=None, **options):
        command = [sys.executable, *map(str, arguments)]
        if ulimit:
            command = ["bash", "-c", f'ulimit {ulimit}; exec "$@"', "bash", *command]
        return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", **options)

    return run


def runner(program, commands, capsys):
    """Runs a command in this process."""

    def run(*arguments, **flags):
        flag_list = [f"--{name}={value}" for name, value in flags.items()]
        status = run_program(program, commands, [*arguments, *flag_list])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def med(capsys):
    return runner("med-jax", med_jax.cli.COMMANDS, capsys)


@pytest.fixture
def deb(capsys):
    return runner("debias", debias.cli.COMMANDS, capsys)


@pytest.fixture(scope="session")
def toy(tmp_path_factory, python):
    """A model of the toy language, trained by the real command, and rows that it has not seen."""
    folder = tmp_path_factory.mktemp("toy")
    rows = toy_rows(330)
    train = write_rows(folder / "train.tsv", rows[:900])
    gold = write_rows(folder / "gold.tsv", rows[900:])
    model = folder / "model"
    run = python(
        *("-m", "med_jax", "train", f"--train={train}", f"--dev={gold}", f"--model_dir={model}"),
        *("--steps=400", "--ensemble_size=3", "--hidden_size=48"),
    )
    assert run.returncode == 0, run.stderr
    return SimpleNamespace(model=model, train=train, gold=gold, rows=rows[900:], run=run)


@pytest.fixture
def file(tmp_path):
    """Writes a file in the test's folder, and gives its path."""

    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
