"""The likely mistakes that `check` finds in a file, and the searches that both tools share."""

import collections
import dataclasses
import itertools
import json
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from rapidfuzz import process

from med_jax.core.errors import UserError, counted, listed
from med_jax.core.io import files
from med_jax.core.io.paths import STANDARD_STREAM, PathLike
from med_jax.core.reports.spool import hashes, with_several_values

_FINDINGS_SHOWN_PER_KIND = 10
# A report holds no more findings of a kind, and a finding no more lines, however long the file is.
MOST_KEPT = 10_000


@dataclasses.dataclass(frozen=True)
class Finding:
    """Something that is likely a mistake; of the kind `ERROR`, something that stops training."""

    kind: str
    lines: list[int]
    message: str


ERROR = "error"
# An item's line; a key that is equal for its repeats; the value it gives that key; and the item.
Record = tuple[int, Hashable, Hashable, Any]


class Findings:
    """Gathers findings as a file goes by."""

    def __init__(self) -> None:
        self._findings: dict[str, list[Finding]] = {}
        self._spellings: dict[str, list[int]] = {"composed": [], "decomposed": []}
        self._spelling_counts = collections.Counter[str]()

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if len(of_kind := self._findings.setdefault(finding.kind, [])) < MOST_KEPT:
                of_kind.append(finding)

    def note_conflicts(
        self, records: Callable[[], Iterable[Record]], message: Callable[[Any, list], str]
    ) -> None:
        """Finds the keys that have several values. `message` takes an item and those values."""
        pairs = itertools.chain.from_iterable((key, value) for _, key, value, _ in records())
        keys, values = hashes(pairs).reshape(-1, 2).T
        disputed = with_several_values(keys, values, MOST_KEPT)
        groups: dict[Hashable, tuple[Any, list[int], dict[Hashable, None]]] = {}
        for line, key, value, item in records() if disputed else ():
            if hash(key) in disputed:
                _, lines, seen = groups.setdefault(key, (item, [], {}))
                keep(lines, line)
                if len(seen) < MOST_KEPT:
                    seen[value] = None
        kind = "conflicting duplicates"
        self.add(
            Finding(kind, lines, message(item, list(seen))) for item, lines, seen in groups.values()
        )

    def note_overlap(
        self,
        records: Iterable[Record],
        dev: Iterable[Record],
        dev_path: PathLike,
        name: Callable[[Any], str],
    ) -> None:
        dev_lines = {key: line for line, key, *_ in dev}
        self.add(
            Finding(
                "overlap with dev",
                [line],
                f"{name(item)} is also on line {dev_lines[key]} of {dev_path}",
            )
            for line, key, _, item in records
            if key in dev_lines
        )

    def note_labels(
        self,
        noun: str,
        counts: Mapping[str, int],
        remarks: Mapping[str, tuple[str, str]],
        occurrences: Callable[[set[str]], Iterable[tuple[int, str]]],
    ) -> None:
        """Finds the tags or subtags that occur only once, and the lines of those with a remark.

        Args:
            remarks: for some labels, the kind of finding and its message.
            occurrences: gives (line, label) wherever one of some labels occurs.
        """
        found = {label: Finding(kind, [], message) for label, (kind, message) in remarks.items()}
        common = [label for label, count in counts.items() if count > 1]
        for label in (
            label for label, count in counts.items() if count == 1 and label not in found
        ):
            near = process.extractOne(label, common, processor=str.lower, score_cutoff=60)
            guess = f"; the nearest other is {near[0]}" if near else ""
            found[label] = Finding(f"one-off {noun}", [], f"{label} occurs only here{guess}")
        for line, label in occurrences(set(found)) if found else ():
            keep(found[label].lines, line)
        self.add(found.values())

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

    def findings(self) -> list[Finding]:
        """Errors first."""
        kinds = sorted(self._findings, key=lambda kind: kind != ERROR)
        found = [finding for kind in kinds for finding in self._findings[kind]]
        counts = self._spelling_counts
        rare, usual = sorted(self._spellings, key=lambda name: (counts[name], name == "composed"))
        if lines := self._spellings[rare]:
            message = (
                f"letters with marks are {rare} here, and {usual} elsewhere; both are read alike"
            )
            found.append(Finding("mixed Unicode spellings", lines, message))
        return found


def keep(items: list[Any], item: object) -> None:
    if len(items) < MOST_KEPT:
        items.append(item)


@dataclasses.dataclass(frozen=True)
class Report:
    path: str
    facts: Mapping[str, object]
    findings: Sequence[Finding]

    def show(self, *, as_json: bool) -> None:
        """Prints the report, and then raises the first error in it."""
        content = {**self.facts, "slips": list(map(dataclasses.asdict, self.findings))}
        lines = [json.dumps(content, ensure_ascii=False)] if as_json else self._lines()
        files.write_lines(STANDARD_STREAM, lines)
        if errors := [finding for finding in self.findings if finding.kind == ERROR]:
            place = f", line {errors[0].lines[0]}" if errors[0].lines else ""
            total = counted(len(errors), "error") + " or more" * (len(errors) == MOST_KEPT)
            raise UserError(f"{self.path}{place}: {errors[0].message}. {total} in all.")

    def _lines(self) -> list[str]:
        lines = [f"{name.replace('_', ' ')}: {value}" for name, value in self.facts.items()]
        for kind in dict.fromkeys(finding.kind for finding in self.findings):
            findings = [finding for finding in self.findings if finding.kind == kind]
            lines += ["", f"{kind} ({len(findings):,}{' or more' * (len(findings) == MOST_KEPT)}):"]
            for finding in findings[:_FINDINGS_SHOWN_PER_KIND]:
                lines.append(
                    f"  {f'line {listed(finding.lines)}: ' * bool(finding.lines)}{finding.message}"
                )
            if findings[_FINDINGS_SHOWN_PER_KIND:]:
                lines.append(
                    f"  and {len(findings) - _FINDINGS_SHOWN_PER_KIND:,} more; --json lists them"
                )
        return lines if self.findings else [*lines, "", "No slips found."]
