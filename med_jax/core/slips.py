"""The report of a `check` command."""

import dataclasses
import json
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from rapidfuzz import process

from med_jax.core import files
from med_jax.core.errors import UserError, counted, listed

_SLIPS_SHOWN_PER_KIND = 10


@dataclasses.dataclass(frozen=True)
class Slip:
    """Something that is likely a mistake; of the kind `ERROR`, something that stops training."""

    kind: str
    lines: list[int]
    message: str


ERROR = "error"


@dataclasses.dataclass(frozen=True)
class Report:
    path: str
    facts: Mapping[str, object]
    slips: Sequence[Slip]

    def show(self, *, as_json: bool) -> None:
        """Prints the report, and then raises the first error in it."""
        content = {**self.facts, "slips": list(map(dataclasses.asdict, self.slips))}
        lines = [json.dumps(content, ensure_ascii=False)] if as_json else self._lines()
        files.write_lines(files.STANDARD_STREAM, lines)
        if errors := [slip for slip in self.slips if slip.kind == ERROR]:
            place = f", line {errors[0].lines[0]}" if errors[0].lines else ""
            raise UserError(
                f"{self.path}{place}: {errors[0].message}. {counted(len(errors), 'error')} in all."
            )

    def _lines(self) -> list[str]:
        lines = [f"{name.replace('_', ' ')}: {value}" for name, value in self.facts.items()]
        for kind in dict.fromkeys(slip.kind for slip in self.slips):
            slips = [slip for slip in self.slips if slip.kind == kind]
            lines += ["", f"{kind} ({len(slips):,}):"]
            for slip in slips[:_SLIPS_SHOWN_PER_KIND]:
                lines.append(f"  {f'line {listed(slip.lines)}: ' * bool(slip.lines)}{slip.message}")
            if slips[_SLIPS_SHOWN_PER_KIND:]:
                lines.append(f"  and {len(slips) - _SLIPS_SHOWN_PER_KIND:,} more; --json lists all")
        return lines if self.slips else [*lines, "", "No slips found."]


def one_offs(
    kind: str, lines_of: Mapping[str, list[int]], explained: Container[str]
) -> Iterator[Slip]:
    """The names that occur once and are not `explained` otherwise, with the nearest common one."""
    common = [name for name, lines in lines_of.items() if lines[1:]]
    for name, lines in lines_of.items():
        if not lines[1:] and name not in explained:
            near = process.extractOne(name, common, processor=str.lower, score_cutoff=60)
            guess = f"; the nearest other is {near[0]}" if near else ""
            yield Slip(kind, lines, f"{name} occurs only here{guess}")


def mixed_spellings(words: Iterable[tuple[int, str]]) -> list[Slip]:
    """The lines whose marked letters are composed where most are decomposed, or the reverse."""
    lines: dict[str, list[int]] = {"composed": [], "decomposed": []}
    for line, word in words:
        if not word.isascii():
            composed = unicodedata.is_normalized("NFC", word)
            if composed != unicodedata.is_normalized("NFD", word):
                lines["composed" if composed else "decomposed"].append(line)
    rare, usual = sorted(lines, key=lambda name: (len(lines[name]), name == "composed"))
    message = f"letters with marks are {rare} here, and {usual} elsewhere; both are read alike"
    return (
        [Slip("mixed Unicode spellings", sorted(set(lines[rare])), message)] if lines[rare] else []
    )
