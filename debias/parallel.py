"""From parallel text to a projection: read both sides, tag the source, align, project."""

import logging
from collections.abc import Callable, Sequence

from debias.alignment import MAX_ALIGNED_LENGTH, Links, align
from debias.corpus import Corpus, Sentences
from debias.projection import Projection, project_sentence
from debias.reading import CorpusReader
from debias.shifts import Shift, find_shifts
from debias.tags import UNLABELLED, capitalized
from med_jax.core.errors import MOST_LISTED, UserError, counted, error_at, listed
from med_jax.core.paths import PathLike
from med_jax.core.spreadsheets import is_workbook
from med_jax.core.text import Text, read_lines

logger = logging.getLogger(__name__)

_DIVIDER = "|||"
_FEWEST_USEFUL_PAIRS = 20


def read_both_sides(path: PathLike, *readers: CorpusReader) -> tuple[Corpus, Corpus]:
    """The two sides of a file of `source ||| target` lines, each by its own reader."""
    if is_workbook(path):
        raise UserError(f"{path} can be only one side. Give the other as --target.")
    lines = read_lines(path, readers[0].encoding)
    pairs = [line.split(_DIVIDER) if line.strip() else ["", ""] for line in lines]
    for number, pair in enumerate(pairs, 1):
        if len(pair) != 2:
            raise error_at(
                path, number, f"expected `source {_DIVIDER} target`. For two files, add --target."
            )
    texts = (Text("".join(f"{pair[side]}\n" for pair in pairs)) for side in (0, 1))
    source, target = (r.parse(path, t).require_text() for r, t in zip(readers, texts, strict=True))
    return source.renamed(capitalized(source.tagset)), target


def check_in_step(source: Corpus, target: Corpus) -> list[Shift]:
    """The stretches whose pairs are no translations. Refuses sides that have little else."""
    if len(source.sentences) != len(target.sentences):
        raise UserError(
            f"{source.path} has {counted(len(source.sentences), 'sentence')} and {target.path} has "
            f"{len(target.sentences):,}. Each line of one must translate that line of the other."
        )
    shifts = find_shifts(*([len("".join(w)) for w in side.words] for side in (source, target)))
    in_step = len(source.sentences) - sum(len(shift.pairs) for shift in shifts)
    if shifts and in_step < _FEWEST_USEFUL_PAIRS:
        raise UserError(_describe_shift(shifts[0], source, target))
    return shifts


def project(
    source: Corpus,
    target: Corpus,
    *,
    tag: Callable[[Sentences], Sequence[Sequence[str]]] | None = None,
    links: Sequence[Links] | None = None,
    seed: int = 0,
) -> Projection:
    """Projects the source's tags onto the target's words.

    Args:
        tag: a tagger for the source's sentences, such as `Tagger.tag_batch`. Without one, the
            source must have tags.
        links: word links for each pair. Without them, the pairs are aligned here.
    """
    shifts = check_in_step(source, target)
    if not tag and not source.tagset:
        raise UserError(
            f"{source.path} has no tags. Give --source_model, a tagger for its language made by "
            "`debias train`, or give the text already tagged."
        )
    sources, targets = source.words, target.words
    skipped: dict[str, list[int]] = {}
    for shift in shifts[:MOST_LISTED]:
        logger.warning("%s", _describe_shift(shift, source, target))
    kept, shifted = [], {index for shift in shifts for index in shift.pairs}
    for index, sides in enumerate(zip(sources, targets, strict=True)):
        if index in shifted:
            reason = "sides out of step"
        elif not all(sides):
            reason = "an empty side"
        elif links is None and max(map(len, sides)) > MAX_ALIGNED_LENGTH:
            reason = f"over {MAX_ALIGNED_LENGTH} words on a side"
        elif not tag and set(source.sentences[index].tags) == {UNLABELLED}:
            reason = "no source tags"
        else:
            kept.append(index)
            continue
        skipped.setdefault(reason, []).append(index + 1)
    for reason, numbers in skipped.items():
        pairs = counted(len(numbers), "pair")
        logger.warning("Skipped %s with %s: number %s.", pairs, reason, listed(numbers))
    if not kept:
        raise UserError(f"{source.path} and {target.path} have no usable pair of sentences.")

    sources, targets = [sources[n] for n in kept], [targets[n] for n in kept]
    tags = tag(sources) if tag else [source.sentences[n].tags for n in kept]
    if links is None:
        logger.info("Aligning %s.", counted(len(kept), "pair"))
    found = align(sources, targets, seed) if links is None else [links[n] for n in kept]
    return Projection(
        list(map(project_sentence, tags, targets, found)), sources=(source.path, target.path)
    )


def _describe_shift(shift: Shift, source: Corpus, target: Corpus) -> str:
    start, end = (
        [*target.sentences[index].lines, index + 1][0]
        for index in (shift.pairs[0], shift.pairs[-1])
    )
    where = "nowhere near"
    if shift.offset:
        direction = "down" if shift.offset > 0 else "up"
        where = f"shifted {direction} by {counted(abs(shift.offset), 'sentence')}"
    return (
        f"{target.path} is out of step with {source.path} from about line {start} to line {end}: "
        f"the translations are {where}. Look for a missing or extra line there."
    )


def describe_coverage(projection: Projection) -> str:
    words = sum(len(sentence.tags) for sentence in projection.sentences)
    soft = sum(sentence.tags.count(None) for sentence in projection.sentences)
    return (
        f"{counted(len(projection.sentences), 'sentence')} and {counted(words, 'word')}, "
        f"{1 - soft / words:.1%} of them with one link and so a tag"
    )
