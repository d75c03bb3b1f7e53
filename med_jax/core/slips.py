"""The report of a `check` command."""

import collections
import dataclasses
import json
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any

from rapidfuzz import process

from med_jax.core import files
from med_jax.core.errors import UserError, counted, listed
from med_jax.core.paths import STANDARD_STREAM

_SLIPS_SHOWN_PER_KIND = 10
# A report holds no more slips of a kind, and a slip no more lines, however long the file is.
MOST_KEPT = 10_000


@dataclasses.dataclass(frozen=True)
class Slip:
    """Something that is likely a mistake; of the kind `ERROR`, something that stops training."""

    kind: str
    lines: list[int]
    message: str


ERROR = "error"


class Findings:
    """Gathers slips as a file goes by."""

    def __init__(self) -> None:
        self._slips: dict[str, list[Slip]] = {}
        self._by_message: dict[tuple[str, str], Slip] = {}
        self._spellings: dict[str, list[int]] = {"composed": [], "decomposed": []}
        self._spelling_counts = collections.Counter[str]()

    def add(self, slips: Iterable[Slip]) -> None:
        for slip in slips:
            if len(of_kind := self._slips.setdefault(slip.kind, [])) < MOST_KEPT:
                of_kind.append(slip)

    def add_line(self, kind: str, message: str, line: int) -> None:
        """Adds the line to the one slip that has this message."""
        if (slip := self._by_message.get((kind, message))) is None:
            slip = self._by_message[kind, message] = Slip(kind, [], message)
            self.add([slip])
        keep(slip.lines, line)

    def note_spellings(self, words: Iterable[tuple[int, str]]) -> None:
        """Takes (line, word), to find the lines whose marked letters are encoded unusually."""
        for line, word in words:
            if not word.isascii():
                composed = unicodedata.is_normalized("NFC", word)
                if composed != unicodedata.is_normalized("NFD", word):
                    name = "composed" if composed else "decomposed"
                    self._spelling_counts[name] += 1
                    if self._spellings[name][-1:] != [line]:
                        keep(self._spellings[name], line)

    def slips(self) -> list[Slip]:
        """Errors first."""
        kinds = sorted(self._slips, key=lambda kind: kind != ERROR)
        found = [slip for kind in kinds for slip in self._slips[kind]]
        counts = self._spelling_counts
        rare, usual = sorted(self._spellings, key=lambda name: (counts[name], name == "composed"))
        if lines := self._spellings[rare]:
            message = (
                f"letters with marks are {rare} here, and {usual} elsewhere; both are read alike"
            )
            found.append(Slip("mixed Unicode spellings", lines, message))
        return found


def keep(items: list[Any], item: object) -> None:
    if len(items) < MOST_KEPT:
        items.append(item)


@dataclasses.dataclass(frozen=True)
class Report:
    path: str
    facts: Mapping[str, object]
    slips: Sequence[Slip]

    def show(self, *, as_json: bool) -> None:
        """Prints the report, and then raises the first error in it."""
        content = {**self.facts, "slips": list(map(dataclasses.asdict, self.slips))}
        lines = [json.dumps(content, ensure_ascii=False)] if as_json else self._lines()
        files.write_lines(STANDARD_STREAM, lines)
        if errors := [slip for slip in self.slips if slip.kind == ERROR]:
            place = f", line {errors[0].lines[0]}" if errors[0].lines else ""
            total = counted(len(errors), "error") + " or more" * (len(errors) == MOST_KEPT)
            raise UserError(f"{self.path}{place}: {errors[0].message}. {total} in all.")

    def _lines(self) -> list[str]:
        lines = [f"{name.replace('_', ' ')}: {value}" for name, value in self.facts.items()]
        for kind in dict.fromkeys(slip.kind for slip in self.slips):
            slips = [slip for slip in self.slips if slip.kind == kind]
            lines += ["", f"{kind} ({len(slips):,}{' or more' * (len(slips) == MOST_KEPT)}):"]
            for slip in slips[:_SLIPS_SHOWN_PER_KIND]:
                lines.append(f"  {f'line {listed(slip.lines)}: ' * bool(slip.lines)}{slip.message}")
            if slips[_SLIPS_SHOWN_PER_KIND:]:
                lines.append(
                    f"  and {len(slips) - _SLIPS_SHOWN_PER_KIND:,} more; --json lists them"
                )
        return lines if self.slips else [*lines, "", "No slips found."]


def one_offs(
    kind: str, counts: Mapping[str, int], first_lines: Mapping[str, int], explained: Container[str]
) -> Iterator[Slip]:
    """The names that occur once and are not `explained` otherwise, with the nearest common one."""
    common = [name for name, count in counts.items() if count > 1]
    for name, count in counts.items():
        if count == 1 and name not in explained:
            near = process.extractOne(name, common, processor=str.lower, score_cutoff=60)
            guess = f"; the nearest other is {near[0]}" if near else ""
            yield Slip(kind, [first_lines[name]], f"{name} occurs only here{guess}")
