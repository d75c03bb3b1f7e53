"""Which column of an inflection table holds what."""

import re
from collections.abc import Callable, Collection, Sequence

from med_jax.core.errors import UserError

# The role of each column, in order.
Layout = tuple[str, ...]

REINFLECTION = ("source_tag", "source", "tag", "form")
TAG_THEN_FORM = ("source", "tag", "form")
UNIMORPH = ("source", "form", "tag")
UNTAGGED = ("source", "form")
IGNORED = "_"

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
_HEADINGS = {
    "source": ("source", "source form", "lemma", "word"),
    "form": ("form", "target", "target form", "inflected form"),
    "tag": ("tag", "tags", "target tag", "target tags", "features", "msd"),
    "source_tag": ("source tag", "source tags"),
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings}
_SEVERAL_SUBTAGS = re.compile(r"[\w)}] *; *\w|^[a-z_]+=[\w{]")
_CAPITALS = re.compile(r"[A-Z0-9][A-Z0-9.,;+/()_ -]*")
_SAMPLE_ROWS = 2000


def parse_layout(text: str) -> Layout:
    """The value of `--columns`."""
    layout = tuple(role.strip() for role in text.split(","))
    if not is_valid(layout):
        raise UserError(
            f"--columns={text} is not a layout. List each column once, from "
            f"{', '.join(REINFLECTION)} and {IGNORED} (ignore), as in --columns=source,form,tag."
        )
    return layout


def is_valid(layout: Layout) -> bool:
    roles = [role for role in layout if role != IGNORED]
    return "source" in roles and len(set(roles) & set(REINFLECTION)) == len(roles)


def layout_from_header(cells: Sequence[str]) -> Layout | None:
    """The layout that a row names, if it is a header."""
    headings = (cell.strip().lower().replace("_", " ") for cell in cells)
    layout = tuple(_ROLES.get(heading, IGNORED) for heading in headings)
    return layout if is_valid(layout) and len(set(layout) - {IGNORED}) > 1 else None


def recognize_layout(
    rows: Sequence[Sequence[str]], width: int, known_subtags: Collection[str] = ()
) -> Layout | None:
    """The layout of rows without a header, from where the tags are; None if that is unclear."""
    sample = rows[:: len(rows) // _SAMPLE_ROWS + 1]
    columns = [
        [cell for row in sample if index < len(row) and (cell := row[index].strip())]
        for index in range(width)
    ]
    # From the surest sign of a tag to the weakest, since words can be in capitals too.
    signs: list[Callable[[str], object]] = [
        lambda cell: _SEVERAL_SUBTAGS.search(cell) or cell in known_subtags,
        lambda cell: _SEVERAL_SUBTAGS.search(cell) or _CAPITALS.fullmatch(cell),
    ]
    patterns = [
        tuple(2 * sum(map(bool, map(is_tag, cells))) > len(cells) for cells in columns)
        for is_tag in signs
    ]
    for pattern in patterns:
        if any(pattern) and pattern in _BY_TAG_COLUMNS:
            return _BY_TAG_COLUMNS[pattern]
    return _BY_TAG_COLUMNS.get(patterns[0])


def with_form_column(layout: Layout, usual: Layout) -> Layout:
    """Adds a missing form column: where `usual` has it if the rest agrees, or else last."""
    if "form" in layout:
        return layout
    return usual if layout == tuple(role for role in usual if role != "form") else (*layout, "form")
