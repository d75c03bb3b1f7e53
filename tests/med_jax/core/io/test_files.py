import gzip
import os

import pytest

from med_jax import UserError
from med_jax.core.io import files
from med_jax.core.io.text import read_lines

TEXT = "Bär\tBären\nTür\u2028x\tTüren\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain", TEXT.encode()),
        ("no-last-newline", TEXT.rstrip().encode()),
        ("crlf", TEXT.replace("\n", "\r\n").encode()),
        ("cr", TEXT.replace("\n", "\r").encode()),
        ("bom", TEXT.encode("utf-8-sig")),
        ("excel", TEXT.encode("utf-16")),
        ("packed.gz", gzip.compress(TEXT.encode(), mtime=0)),
    ],
)
def test_ways_of_saving_give_the_same_lines(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_lines(tmp_path / name) == ["Bär\tBären", "Tür\u2028x\tTüren"]


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    path = tmp_path / "old.tsv"
    path.write_bytes("Hund\nBär\n".encode("cp1252"))
    with pytest.raises(UserError, match=r"old\.tsv, line 2: .*encoding='"):
        read_lines(path)
    assert read_lines(path, "windows-1252") == ["Hund", "Bär"]
    with pytest.raises(UserError, match="Unknown encoding="):
        read_lines(path, "klingon")


def test_a_truncated_gzip_file_is_refused(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(TEXT.encode())[:-9])
    with pytest.raises(UserError, match="not a whole gzip"):
        read_lines(tmp_path / "cut.gz")


@pytest.mark.parametrize("name", ["out.tsv", "out.gz"])
def test_written_lines_read_back(tmp_path, name):
    files.write_lines(tmp_path / name, ["ä", "", "b"])
    assert read_lines(tmp_path / name) == ["ä", "", "b"]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")

    def fill_the_disk():
        with files.byte_writer(path) as write:
            write(b"half")
            raise OSError(28, "No space left on device")

    with pytest.raises(UserError, match="No space left"):
        fill_the_disk()
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"out": "old"}


def test_replacing_a_private_file_keeps_it_private(tmp_path):
    (tmp_path / "out").touch(mode=0o600)
    files.write_lines(tmp_path / "out", ["new"])
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    files.write_lines(tmp_path / "pipe", ["word"])
    assert os.read(reader, 100) == b"word\n"
    os.close(reader)
