"""The sections of `med-jax report`: what a model has learned, and where it fails."""

import collections
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import Element

from rapidfuzz.distance import Levenshtein

from med_jax.attention_maps import attention_maps
from med_jax.core.errors import counted
from med_jax.core.pages import element, heat_map, learning_curves, section, table, word
from med_jax.evaluation import Evaluation, are_right, count_effects, score
from med_jax.examples import Answer, Example, Query
from med_jax.inflector import Inflector
from med_jax.spelling import compose, visible
from med_jax.tree_model import TreeModel
from poet import EditTree

_ROWS, _TAG_ROWS, _MAPS, _WRONG_MAPS = 30, 500, 6, 2

Item = TypeVar("Item")


class _Trial(NamedTuple):
    query: Query
    right_form: str
    answer: Answer
    is_right: bool

    @property
    def question(self) -> list[str]:
        source, tag, source_tag = self.query
        return [source, f"{source_tag} → {tag}" if source_tag else tag]


def sections(inflector: Inflector, model_dir: Path, gold: Sequence[Example]) -> Iterator[Element]:
    """Only the rows of `gold` that the training data lacks are examined.

    Without any, the attention maps are of training words.
    """
    description = inflector.description
    gold, seen = description.split_seen(gold)
    examples = gold or _spread(description.examples, _MAPS)
    queries = [example.query for example in examples]
    lists = inflector.nbest(queries, 1)
    answers = [found[0] if found else Answer("", 0.0) for found in lists]
    right = are_right(examples, [answer.form for answer in answers])
    trials = list(map(_Trial, queries, (example.form for example in examples), answers, right))
    trees = TreeModel.from_examples(description.examples, description.symbols)
    members = counted(description.config.ensemble_size, "member")
    learned = f"{members}, trained on {counted(len(description.examples), 'example')}."
    yield element("p", f"{learned} {inflector.estimate or ''}")
    if seen:
        yield _seen_rows(inflector, seen, len(gold))
    yield learning_curves(model_dir)
    if gold:
        yield _accuracy(score(gold, dict(zip(queries, lists, strict=True))))
        yield _errors(trials)
        yield _doubts(trials)
    yield _attention(inflector, trials)
    if gold:
        yield _corrections(trees, trials, gold, description.config.seed)
    yield _trees(trees)


def _spread(items: Sequence[Item], count: int) -> Sequence[Item]:
    return items[:: max(1, len(items) // count)][:count]


def _seen_rows(inflector: Inflector, seen: Sequence[Example], others: int) -> Element:
    agreeing = sum(are_right(seen, inflector.inflect_batch(example.query for example in seen)))
    rest = f"The scores below are of the other {others:,}." if others else "None is left to score."
    return section(
        "Rows from the training data",
        f"The training data has {len(seen):,} of the table's {counted(len(seen) + others, 'row')}, "
        f"and the model repeats the table's form in {agreeing:,} of those. That says nothing of "
        f"new words. {rest}",
    )


def _accuracy(scores: Evaluation) -> Element:
    tags = sorted(scores.by_tag.items(), key=lambda item: -item[1].count * (100 - item[1].accuracy))
    shown = f"The {_TAG_ROWS} tags" if tags[_TAG_ROWS:] else "The tags"
    return section(
        "Accuracy by tag",
        f"{scores.accuracy:.1f}% of {counted(scores.count, 'row')} are right. {shown} with the "
        "most errors come first.",
        table(["tag", "rows", "right, %"], ([t, s.count, s.accuracy] for t, s in tags[:_TAG_ROWS])),
    )


def _errors(trials: Sequence[_Trial]) -> Element:
    alike = collections.defaultdict(list)
    for trial in trials:
        if not trial.is_right:
            alike[_difference(compose(trial.answer.form), compose(trial.right_form))].append(trial)
    ranked = sorted(alike.items(), key=lambda item: -len(item[1]))[:_ROWS]
    return section(
        "The commonest errors",
        "Errors are alike if they have the same letters in place of the same right ones.",
        table(
            ["times", "wrote", "for", "as in", "tag", "answer", "right form"],
            (
                [len(found), *change, *found[0].question, found[0].answer.form, found[0].right_form]
                for change, found in ranked
            ),
        ),
    )


def _difference(written: str, right: str) -> tuple[str, str]:
    changes = [change for change in Levenshtein.opcodes(written, right) if change.tag != "equal"]
    return (
        " … ".join(visible(written[c.src_start : c.src_end]) or "∅" for c in changes),
        " … ".join(visible(right[c.dest_start : c.dest_end]) or "∅" for c in changes),
    )


def _doubts(trials: Sequence[_Trial]) -> Element:
    doubtful = sorted(trials, key=lambda trial: trial.answer.probability or 0)[:_ROWS]
    return section(
        "The least confident answers",
        "These are the ones to check first.",
        table(
            ["chance, %", "source", "tag", "answer", "right form"],
            (
                [
                    100 * (t.answer.probability or 0.0),
                    *(*t.question, t.answer.form, "✓" if t.is_right else t.right_form),
                ]
                for t in doubtful
            ),
        ),
    )


def _attention(inflector: Inflector, trials: Sequence[_Trial]) -> Element:
    changed = [trial for trial in trials if trial.right_form != trial.query.source] or trials
    right, wrong = ([t.query for t in changed if t.is_right == side] for side in (True, False))
    wrong = list(_spread(wrong, _WRONG_MAPS))
    queries = [*_spread(right, _MAPS - len(wrong)), *wrong]
    pairs = zip(queries, inflector.candidates(queries), strict=True)
    shown = [Example(query, found[0].form) for query, found in pairs if found]
    figures = [
        heat_map(
            element("span", word(query.source), " → ", word(form), " (wrong)" * (query in wrong)),
            *(found.written, found.read, found.weights),
            marked=found.cursor,
        )
        for (query, form), found in zip(
            shown, attention_maps(inflector, shown) if shown else [], strict=True
        )
    ]
    rows = "Each row is a letter of the answer."
    if inflector.description.alphabet:
        rows = (
            "Each row is an edit: a letter copied, added (+) or deleted (−). The frame is the "
            "letter that the decoder stands at, which it sees without attention."
        )
    return section("Attention", f"What the first member looks at. {rows}", *figures)


def _corrections(
    trees: TreeModel, trials: Sequence[_Trial], gold: Sequence[Example], seed: int
) -> Element:
    fixes = [
        (trial, fix)
        for trial in trials
        if trial.answer.form and (fix := trees.correct(trial.query, trial.answer.form, seed))
    ]
    effects = count_effects(gold, ((t.query, t.answer.form, fix.form) for t, fix in fixes))
    return section(
        "POET's corrections",
        f"With --poet, {counted(len(fixes), 'answer')} would change: {effects.helped} for the "
        f"better, and {effects.hurt} for the worse.",
        table(
            ["source", "tag", "answer", "corrected", "right form", "by the tree", "seen"],
            (
                [*t.question, t.answer.form, fix.form, t.right_form, _tree(fix.tree), fix.frequency]
                for t, fix in fixes[:_ROWS]
            ),
        ),
    )


def _trees(trees: TreeModel) -> Element:
    sources: dict[EditTree, list[str]] = collections.defaultdict(list)
    for of_tags in trees.index.sources.values():
        for tree, words in of_tags.items():
            sources[tree] += words
    ranked = sorted(sources.items(), key=lambda item: -len(item[1]))[:_ROWS]
    return section(
        "The commonest edit trees",
        f"Of {len(sources):,} in the training data. (a,b) keeps all but a word's first a and last "
        "b letters, and the two subtrees rewrite those.",
        table(
            ["times", "tree", "turns", "into"],
            ([len(words), _tree(tree), words[0], tree.apply(words[0])] for tree, words in ranked),
        ),
    )


def _tree(tree: EditTree) -> Element:
    """Each string is set apart, or a right-to-left script would scramble the brackets."""
    parts = re.split(r"([()\[\], ]+)", str(tree))
    pieces = (part if place % 2 else word(visible(part)) for place, part in enumerate(parts))
    return element("span", *pieces, dir="ltr")
