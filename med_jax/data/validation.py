"""Checks that tables can be trained on, and that queries suit a model's tags and limits."""

import itertools
from collections.abc import Sequence

from med_jax.core.errors import UserError, listed, option
from med_jax.data.examples import Example, Query, find_excess, find_problem
from med_jax.data.table import Table
from med_jax.data.tagset import Tagset


def why_unanswerable(query: Query, tagset: Tagset, form: str = "") -> str | None:
    """Returns why a model with these tags cannot answer the query, or None if it can."""
    if tagset.target_subtags and not query.tag:
        return "the tag is empty"
    if tagset.source_subtags and not query.source_tag:
        return "the source tag is empty"
    if problem := find_problem(query, form):
        return problem
    for name, field, known in tag_sides(tagset):
        if known and known.isdisjoint(tagset.arrange(getattr(query, field))):
            return f"no part of the {name} {getattr(query, field)[:50]!r} is in the training data"
    return None


def training_examples(tables: Sequence[Table]) -> list[Example]:
    """Returns the examples of all the tables, checked for training.

    Raises:
        UserError: if there is no table, a row is unusable, only some tables have tags or source
            tags, or there are too many different letters, subtags or tags.
    """
    if not tables:
        raise UserError("There is no table to learn from.")
    examples = [example for table in tables for example in table.examples()]
    first = tables[0]
    for table, role in itertools.product(tables, ("tag", "source_tag")):
        if (role in table.layout) != (role in first.layout):
            raise UserError(
                f"Only one of {first.path} and {table.path} has a {role.replace('_', ' ')} column. "
                "Give tables of one kind."
            )
    tags = {tag for query, _ in examples for tag in query.tags}
    if excess := find_excess(tags, set("".join(q.source + form for q, form in examples))):
        paths = listed([table.path for table in tables])
        raise UserError(f"{paths}: {excess}. Are its columns {','.join(first.layout)}?")
    return examples


def tag_sides(tagset: Tagset) -> list[tuple[str, str, frozenset[str]]]:
    """Returns (name in messages, field of `Query`, known subtags) for target and source tags."""
    return [
        ("target tag", "tag", tagset.target_subtags),
        ("source tag", "source_tag", tagset.source_subtags),
    ]


def refuse_other_kind(queries: Sequence[Query], tagset: Tagset) -> None:
    """Raises `UserError` if only one of the queries and the model has tags, or source tags."""
    remedy = f"Give it input like its training data, or name a file's {option('columns')}."
    for name, field, known in tag_sides(tagset):
        has_tags = any(getattr(query, field) and not find_problem(query) for query in queries)
        if has_tags and not known:
            raise UserError(
                f"The input has {name}s, and the model was trained without them. {remedy}"
            )
        if known and not has_tags and not all(map(find_problem, queries)):
            raise UserError(
                f"The model needs a {name} for each word, and the input gives none. {remedy}"
            )
