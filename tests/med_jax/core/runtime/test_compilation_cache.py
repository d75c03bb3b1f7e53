import os

from tests.helpers import STORED


def test_cut_off_entries_are_replaced_and_old_ones_dropped(python, tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("JAX_COMPILATION")}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}

    def tag():
        command = "-m", "debias", "tag", f"--model_dir={STORED / 'tagger'}", "--input=-"
        run = python(*command, input="el perro", env=environment)
        assert (run.stdout, len(run.stderr.splitlines())) == ("el|DET perro|NOUN\n", 1)

    tag()
    entry = max(tmp_path.rglob("*-cache"), key=lambda path: path.stat().st_size)
    os.truncate(entry, 100)
    (old := entry.with_name("old-cache")).touch()
    os.truncate(old, 10**9)
    os.utime(old, (0, 0))
    tag()
    assert entry.stat().st_size > 1000
    assert not old.exists()
