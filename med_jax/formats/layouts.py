"""Which column of an inflection table holds what."""

import math
import re
from collections.abc import Callable, Collection, Sequence

from med_jax.core.errors import UserError, option
from med_jax.core.io.structure import heading_key, mostly
from med_jax.data.table import (
    IGNORED,
    PROBABILITY,
    REINFLECTION,
    TAG_THEN_FORM,
    UNIMORPH,
    UNTAGGED,
    Layout,
)

# Keyed by which columns hold tags.
_BY_TAG_COLUMNS: dict[tuple[bool, ...], Layout] = {
    (True, False, True, False): REINFLECTION,
    (True, False, True): REINFLECTION[:-1],
    (False, True, False): TAG_THEN_FORM,
    (False, False, True): UNIMORPH,
    (True, False): ("tag", "source"),
    (False, True): TAG_THEN_FORM[:-1],
    (False, False): UNTAGGED,
    (False,): UNTAGGED[:-1],
}
_WORD, _FEATURE, _CELL, _SPELLING = "word", "feature", "cell", "spelling"
# Without spaces or a plural's s.
_HEADINGS = {
    "source": "source sourceform sourceword lemma lemmata lexeme headword citationform baseform",
    "form": "form target targetform targetword inflected inflectedform inflection wordform "
    "surfaceform prediction",
    "tag": "tag targettag feature targetfeature feat msd targetmsd morphology morphtag analysi",
    "source_tag": "sourcetag sourcefeature sourcemsd",
    PROBABILITY: "probability confidence modelprobability",
    # Paralex's names for the tag and the form, unless other columns hold those.
    _CELL: "cell",
    _SPELLING: "orthform",
    # The source or the form, whichever no other column is.
    _WORD: "word",
    # Parts of the tag, unless a column holds all of it.
    _FEATURE: "po partofspeech case number person gender tense aspect mood voice polarity "
    "definitenes possessor",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_SEVERAL_SUBTAGS = re.compile(r"[\w)}] *; *\w|^[A-Za-z_]+ *= *[\w{]")
_CAPITALS = re.compile(r"[A-Z0-9][A-Z0-9.,;+/|()_ -]*")
_CHANCE = re.compile(r"0[.,]\d+|1[.,]0+")
_SAMPLE_ROWS, _SAMPLE_LETTERS = 2000, 200


def parse_layout(text: str) -> Layout:
    """The value of `--columns`."""
    named = (name.strip().lower() for name in text.split(","))
    layout = tuple(
        name if name == IGNORED else _ROLES.get(heading_key(name), name) for name in named
    )
    if not is_valid(layout):
        raise UserError(
            f"{option('columns', text)} is not a layout. List the columns in order, from "
            f"{', '.join(REINFLECTION)}, {PROBABILITY} and {IGNORED} (ignore), as in "
            f"{option('columns', 'source,form,tag')}."
        )
    return layout


def is_valid(layout: Layout) -> bool:
    roles = [role for role in layout if role not in (IGNORED, "tag")]
    return "source" in roles and len(set(roles) & {*REINFLECTION, PROBABILITY}) == len(roles)


def named_roles(cells: Sequence[str]) -> Layout | None:
    """The roles that a row names, if it is a header. They need not make a valid layout."""
    roles = [_ROLES.get(heading_key(cell), IGNORED) for cell in cells]
    if len(set(roles) - {IGNORED}) < 2 or any(map(has_subtags, cells)):
        return ("source",) if [heading_key(cell) for cell in cells] == ["lemma"] else None
    fallbacks = {_CELL: "tag", _SPELLING: "form"}
    fallbacks = {name: IGNORED if role in roles else role for name, role in fallbacks.items()}
    roles = [fallbacks.get(role, role) for role in roles]
    word = next((role for role in UNTAGGED if role not in roles), IGNORED)
    settled = {_WORD: word, _FEATURE: IGNORED if "tag" in roles else "tag"}
    return tuple(settled.get(role, role) for role in roles)


def is_heading(cell: str) -> bool:
    return heading_key(cell) in _ROLES


def parse_probability(cell: str) -> float | None:
    """None unless the cell is a number from 0 to 1."""
    try:
        value = float(cell.replace(",", ".")) if cell else math.nan
    except ValueError:
        return None
    return value if 0 <= value <= 1 else None


def has_subtags(cell: str) -> bool:
    return bool(_SEVERAL_SUBTAGS.search(cell[:_SAMPLE_LETTERS]))


def may_be_tag(cell: str) -> bool:
    return has_subtags(cell) or bool(_CAPITALS.fullmatch(cell[:_SAMPLE_LETTERS]))


def sample_columns(rows: Sequence[Sequence[str]], width: int) -> list[list[str]]:
    """Some of the cells of each column that are not empty."""
    sample = rows[:: len(rows) // _SAMPLE_ROWS + 1]
    return [
        [cell for row in sample if index < len(row) and (cell := row[index])]
        for index in range(width)
    ]


def recognize_layout(
    rows: Sequence[Sequence[str]], width: int, known_subtags: Collection[str] = ()
) -> Layout | None:
    """The layout of rows without a header, from where the tags are; None if that is unclear."""
    columns = sample_columns(rows, width)
    before: Layout = ()
    after: Layout = ()
    while columns and not columns[0]:
        columns, before = columns[1:], (*before, IGNORED)
    if len(columns) > 2 and mostly(_CHANCE.fullmatch, columns[-1]):
        columns, after = columns[:-1], (PROBABILITY,)
    known = {name.casefold() for name in known_subtags}
    # From the surest sign of a tag to the weakest, since words can be in capitals too.
    signs: list[Callable[[str], object]] = [
        lambda cell: has_subtags(cell) or cell in known_subtags,
        may_be_tag,
        lambda cell: has_subtags(cell) or cell.casefold() in known,
    ]
    patterns = [tuple(mostly(is_tag, cells) for cells in columns) for is_tag in signs]
    tagged = (pattern for pattern in patterns if any(pattern) and pattern in _BY_TAG_COLUMNS)
    layout = _BY_TAG_COLUMNS.get(next(tagged, patterns[0]))
    return layout and (*before, *layout, *after)


def with_form_column(layout: Layout, usual: Layout) -> Layout:
    """Adds a missing form column: where `usual` has it if the rest agrees, or else last."""
    if "form" in layout:
        return layout
    agrees = "form" in usual and layout == tuple(role for role in usual if role != "form")
    return usual if agrees else (*layout, "form")
