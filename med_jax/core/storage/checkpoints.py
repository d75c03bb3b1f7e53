"""Saves and restores NumPy trees as Orbax checkpoints, which load on any hardware."""

import contextlib
import errno
import hashlib
import json
import logging
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import jax
import numpy as np
import orbax.checkpoint as ocp

from med_jax.core.errors import UserError
from med_jax.core.runtime import devices
from med_jax.core.runtime.member_axis import Tree, with_member_axis
from med_jax.core.settings import TrainingSettings
from med_jax.core.storage.folder import DESCRIPTION, fingerprint

_CHECKSUM = "seal"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PLAIN_NAME = re.compile(r"[\w .,+=&'()~@-]+(?<!\.__lock)")

logger = logging.getLogger(__name__)


class Checkpoints:
    """A model folder's checkpoint: named trees that are saved atomically. Only the last is kept."""

    def __init__(self, folder: Path, *, writable: bool = False) -> None:
        self._path, self._description = folder / "checkpoints", folder / DESCRIPTION
        self._writable = writable

    @contextlib.contextmanager
    def _manager(self) -> Iterator[ocp.CheckpointManager]:
        # Among several processes, Orbax would otherwise wait for all of them at each step.
        own = jax.process_index()
        alone = ocp.options.MultiprocessingOptions(primary_host=own, active_processes={own})
        options = ocp.CheckpointManagerOptions(
            max_to_keep=1,
            # `read_only` would log a warning each time.
            create=False,
            cleanup_tmp_directories=self._writable,
            enable_async_checkpointing=False,
            multiprocessing_options=alone,
        )
        with _safe_path(self._path) as path, ocp.CheckpointManager(path, options=options) as opened:
            yield opened

    def latest_step(self) -> int | None:
        if not self._path.is_dir():
            return None
        with self._manager() as manager:
            return manager.latest_step()

    def save(self, step: int, trees: Mapping[str, Tree]) -> None:
        """Saves the trees, and checks that they can be read back."""
        items = {
            name: ocp.args.StandardSave(self._with_checksum(_flatten(tree)))
            for name, tree in trees.items()
            if jax.tree.leaves(tree)
        }
        try:
            self._path.mkdir(exist_ok=True)
            with self._manager() as manager:
                saved = manager.save(step, args=ocp.args.Composite(**items))
            # Orbax needs only that these exist, and writes this machine's paths in them.
            for mark in (self._path / str(step)).rglob("commit_success.txt"):
                mark.write_bytes(b"")
            for name in items:
                self._read(step, name, trees[name])
        except Exception as error:  # Orbax wraps its storage layer's errors in a bare Exception.
            is_full = any(os.strerror(code) in str(error) for code in _NO_ROOM)
            remedy = "Free some disk space" if is_full else "Remove the cause"
            raise UserError(
                f"Cannot save to {self._path}: {_first_line(error)}. {remedy} and run the same "
                "command to resume from the last checkpoint."
            ) from None
        assert saved, f"step {step} was saved before"

    def restore(self, step: int, name: str, like: Tree) -> Tree:
        """Loads the tree called `name`, with the structure, shapes and types of `like`."""
        try:
            with self._merged(step, name) as checkpoints:
                return checkpoints._read(step, name, like)
        except Exception as error:  # Orbax wraps its storage layer's errors in a bare Exception.
            raise UserError(
                f"{self._path / str(step)} is damaged ({_first_line(error)}). "
                "Copy the model folder again."
            ) from None

    def _read(self, step: int, name: str, like: Tree) -> Tree:
        """Reads one tree, and verifies its shapes and checksum."""
        wanted = {key: np.empty(leaf.shape, leaf.dtype) for key, leaf in _flatten(like).items()}
        if not wanted:
            return like
        checksum = {_CHECKSUM: np.empty(hashlib.sha256().digest_size, np.uint8)}
        with self._manager() as manager:
            request = ocp.args.Composite(**{name: ocp.args.StandardRestore(wanted | checksum)})
            stored = manager.restore(step, args=request)[name]
        # Orbax does not compare shapes with a NumPy target.
        if mismatched := [key for key in wanted if stored[key].shape != wanted[key].shape]:
            raise ValueError(f"the shape of {mismatched[0]} does not fit the model's settings")
        if not np.array_equal(stored.pop(_CHECKSUM), self._with_checksum(stored)[_CHECKSUM]):
            raise ValueError(f"it has changed, or belongs with another {DESCRIPTION}")
        return jax.tree.unflatten(jax.tree.structure(like), [stored[key] for key in wanted])

    @contextlib.contextmanager
    def _merged(self, step: int, name: str) -> Iterator["Checkpoints"]:
        """Yields these checkpoints or, if Orbax skipped its final merge, a repaired copy.

        The first release stored such trees under a path with brackets. All of their arrays are in
        the folder of the one process that wrote them.
        """
        tree = Path(self._path.name, str(step), name)
        written = self._path.parent / tree / "ocdbt.process_0"
        if written.with_name("manifest.ocdbt").exists() or not written.is_dir():
            yield self
            return
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(self._path.parent, Path(scratch, "model"))
            shutil.copytree(written, copy / tree, dirs_exist_ok=True)
            yield Checkpoints(copy)

    def _with_checksum(self, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Adds a digest of the arrays and of `model.json`, since Orbax would check neither."""
        digest = hashlib.sha256(fingerprint(json.loads(self._description.read_bytes())).encode())
        for name in sorted(arrays):
            digest.update(np.asarray(arrays[name]).tobytes())
        return arrays | {_CHECKSUM: np.frombuffer(digest.digest(), np.uint8)}


def load_weights(
    folder: Path, initialize: Callable[[jax.Array], Tree], settings: TrainingSettings
) -> Tree:
    """Loads the latest weights of all members. `initialize` gives the shapes of one member."""
    devices.claim_process()
    checkpoints = Checkpoints(folder)
    step = checkpoints.latest_step()
    if step is None:
        raise UserError(f"{folder} has no weights yet. Run its train command again.")
    if step != settings.steps:
        logger.warning(
            "%s is trained to step %d of %d only. Run its train command again to finish it.",
            *(folder, step, settings.steps),
        )
    like = jax.eval_shape(lambda: initialize(jax.random.key(0)))
    return checkpoints.restore(step, "weights", with_member_axis(like, settings.ensemble_size))


@contextlib.contextmanager
def _safe_path(folder: Path) -> Iterator[Path]:
    """Yields an absolute path to `folder` that Orbax cannot misread, if need be a temporary link.

    Orbax takes brackets in a path for a pattern, and its storage layer a backslash for a slash.
    """
    folder = folder.resolve()
    if all(map(_PLAIN_NAME.fullmatch, folder.parts[1:])):
        yield folder
        return
    with tempfile.TemporaryDirectory() as scratch:
        (link := Path(scratch, folder.name)).symlink_to(folder, target_is_directory=True)
        yield link


def _flatten(tree: Tree) -> dict[str, Tree]:
    """Returns a tree's leaves by path, so that the stored format has no library's classes."""
    return {
        jax.tree_util.keystr(path, simple=True, separator="-"): leaf
        for path, leaf in jax.tree.leaves_with_path(tree)
    }


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]
