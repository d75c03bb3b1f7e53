"""Maps from one tagset to a coarser one."""

import dataclasses
import logging
from collections.abc import Collection
from typing import Self, TypeVar

from debias.data.corpus import Corpus
from debias.data.tags import spelt_like
from med_jax.core.errors import UserError, error_at, listed
from med_jax.core.io.paths import PathLike
from med_jax.core.io.text import read_lines

AnyCorpus = TypeVar("AnyCorpus", bound=Corpus)

logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class TagMap:
    """Tags that the map lacks stay as they are."""

    path: PathLike
    targets: dict[str, str]

    @classmethod
    def read(cls, path: PathLike, encoding: str = "utf-8") -> Self:
        """Each line is a tag and the tag that replaces it."""
        targets: dict[str, str] = {}
        for number, line in enumerate(read_lines(path, encoding), 1):
            match line.split():
                case []:
                    pass
                case [old, new] if targets.setdefault(old, new) == new:
                    pass
                case [old, _]:
                    raise error_at(path, number, f"{old} is mapped twice. Remove one of the lines.")
                case _:
                    raise error_at(path, number, "expected two tags, the old one and the new one.")
        if not targets:
            raise UserError(f"{path} has no tags. Each line needs an old tag and a new one.")
        return cls(path, targets)

    def __call__(self, tag: str) -> str:
        if tag not in self.targets:
            # A file of universal tags is read in capitals, whatever its map has.
            return self.targets.get(spelt_like([tag], self.targets).get(tag, tag), tag)
        return self.targets[tag]

    def unknown(self, tags: Collection[str]) -> list[str]:
        known = {*self.targets, *self.targets.values(), *spelt_like(tags, self.targets)}
        return sorted(set(tags) - known)

    def warn_of_unknown(self, tags: Collection[str], origin: PathLike) -> None:
        if unknown := self.unknown(tags):
            logger.warning(
                "%s lacks these tags of %s, which stay as they are: %s. Add a line for each.",
                *(self.path, origin, listed(unknown)),
            )

    def apply(self, corpus: AnyCorpus) -> AnyCorpus:
        self.warn_of_unknown(corpus.tagset, corpus.path)
        return corpus.renamed({tag: self(tag) for tag in corpus.tagset})
