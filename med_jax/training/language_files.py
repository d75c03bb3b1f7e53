"""Finds each language's training, dev and test tables in a folder."""

import re
from pathlib import Path
from typing import NamedTuple

from med_jax.core.errors import UserError, listed
from med_jax.core.io.paths import plain_or_gzipped

_TRAIN = re.compile(r"(?<![^\W_])(train|trn)(?![^\W_])", re.IGNORECASE)
_SPELLINGS = {"dev": ("dev", "val", "valid"), "test": ("test", "tst")}
_EXTENSION = re.compile(r"\.(tsv|csv|txt|xlsx)$", re.IGNORECASE)


class Language(NamedTuple):
    """A language's name and the paths of its tables."""

    name: str
    train: Path
    held_out: dict[str, Path]  # the "dev" and "test" tables, if they exist


def find_languages(folder: Path, patterns: dict[str, str | None]) -> list[Language]:
    """Finds the languages whose tables are in the folder or its direct subfolders.

    Hidden files, and the `~$` lock files of open spreadsheets, are ignored.

    Args:
        folder: the folder to search.
        patterns: for "train", "dev" and "test", a file name with {} for the language, or None. By
            default a training file has `train` or `trn` in its name, and the others differ from it
            only in that word.
    """
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Check --data_dir.")
    for part, pattern in patterns.items():
        if pattern and "{}" not in pattern:
            raise UserError(f"--{part} needs {{}} for the language, as in --{part}={{}}-{part}.")
    paths = (p.relative_to(folder) for p in [*folder.glob("*"), *folder.glob("*/*")] if p.is_file())
    shown = (p for p in paths if not any(part.startswith((".", "~$")) for part in p.parts))
    languages: dict[str, Language] = {}
    for file in sorted({path.as_posix().removesuffix(".gz") for path in shown}):
        if not (name := _language_of(file, patterns["train"])):
            continue
        if name in languages:
            raise UserError(
                f"{languages[name].train} and {folder / file} both train {name}. Choose with "
                "--train, as in --train={}-train.tsv."
            )
        found = {part: _find(folder, file, name, part, patterns[part]) for part in _SPELLINGS}
        held_out = {part: path for part, path in found.items() if path}
        languages[name] = Language(name, plain_or_gzipped(folder / file), held_out)
    if not languages:
        raise UserError(
            f"{folder} has no training file. Name them as in german-train.tsv, or give their "
            "pattern, as in --train={}.words."
        )
    return list(languages.values())


def select(languages: list[Language], names: str | None) -> list[Language]:
    """Returns the languages listed in `names`, separated by commas, or all if it is None."""
    by_name = {language.name: language for language in languages}
    wanted = list(dict.fromkeys(map(str.strip, names.split(",")) if names else by_name))
    if missing := [name for name in wanted if name not in by_name]:
        raise UserError(f"No training file for {listed(missing)}. Found {listed(list(by_name))}.")
    return [by_name[name] for name in wanted]


def _language_of(file: str, pattern: str | None) -> str | None:
    """Returns the language that a training file is named for, or None for any other file."""
    if pattern:
        first, *rest = map(re.escape, pattern.removesuffix(".gz").split("{}"))
        match = re.fullmatch(f"{first}(?P<name>[^/]+){'(?P=name)'.join(rest)}", file)
        return match and match["name"]
    if not _TRAIN.search(file):
        return None
    words = re.split(r"[-_./ ]+", _TRAIN.sub("", _EXTENSION.sub("", file)))
    return "-".join(dict.fromkeys(filter(None, words)))


def _find(folder: Path, train: str, name: str, part: str, pattern: str | None) -> Path | None:
    """Returns a language's "dev" or "test" file (`part`), or None if there is none."""
    if pattern:
        names = [pattern.replace("{}", name)]
    else:
        words = [case(word) for word in _SPELLINGS[part] for case in (str, str.title, str.upper)]
        names = [_TRAIN.sub(word, train) for word in words if _TRAIN.search(train)]
    return next(filter(Path.is_file, (plain_or_gzipped(folder / name) for name in names)), None)
