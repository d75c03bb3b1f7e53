"""Projects tags across a parallel text: tags the source, aligns the words, and copies the tags."""

import collections
import logging
from collections.abc import Callable, Sequence

from debias.data.corpus import Corpus, Sentences
from debias.data.projection import ProjectedSentence
from debias.data.tags import UNLABELLED
from debias.formats.projection_file import Projection
from debias.projection.alignment import MAX_ALIGNED_LENGTH, Links, align
from debias.projection.shifts import Shift, find_shifts
from med_jax.core.errors import MOST_LISTED, UserError, counted, listed, option

logger = logging.getLogger(__name__)

_FEWEST_USEFUL_PAIRS = 20


def check_in_step(source: Corpus, target: Corpus) -> list[Shift]:
    """Checks that the sentences of two texts pair up, and returns the stretches that do not.

    Raises:
        UserError: if the numbers of sentences differ, or misaligned stretches leave too few pairs.
    """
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
    """Projects the tags of a source text onto the words of its translation.

    Pairs that are misaligned, empty, untagged or too long to align are skipped, with a warning.

    Args:
        source: the text to take tags from.
        target: its translation, sentence for sentence.
        tag: a tagger for the source's sentences, such as `Tagger.tag_batch`. Without one, the
            source must have tags.
        links: each pair's word links, as (source position, target position). Without them, the
            pairs are aligned here.
        seed: the seed of the aligner.

    Returns:
        The target's sentences with projected tags, to pass to `train`.

    Raises:
        UserError: if the texts do not pair up, no pair is usable, or there are no source tags.

    Example:
        >>> from debias import Tagger, project, read_corpus
        >>> source = read_corpus("launch/samples/parallel.es")
        >>> target = read_corpus("launch/samples/parallel.en")
        >>> projection = project(source, target, tag=Tagger.load("runs/tagger/model").tag_batch)
        >>> projection.sentences[0].words
        ['The', 'old', 'nurse', 'plays', 'slowly', '.']
    """
    shifts = check_in_step(source, target)
    if not tag and not source.tagset:
        raise UserError(
            f"{source.path} has no tags. Give {option('source_model', python='tag')}, a tagger for "
            "its language, or give the text already tagged."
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
    sentences = list(map(project_sentence, tags, targets, found))
    return Projection(sentences, sources=(source.path, target.path))


def project_sentence(
    source_tags: Sequence[str], words: Sequence[str], links: Links
) -> ProjectedSentence:
    """Gives each word that is linked to exactly one source word its tag, and any other None."""
    linked: list[list[str]] = [[] for _ in words]
    for source, target in links:
        linked[target].append(source_tags[source])
    with_link = len({source for source, _ in links}) + sum(map(bool, linked))
    return ProjectedSentence(
        list(words),
        [tags[0] if len(tags) == 1 and tags[0] != UNLABELLED else None for tags in linked],
        dict(collections.Counter(tag for tag in source_tags if tag != UNLABELLED)),
        round(with_link / (len(source_tags) + len(words)), 3),
    )


def _describe_shift(shift: Shift, source: Corpus, target: Corpus) -> str:
    start, end = ([*target.sentences[n].lines, n + 1][0] for n in (shift.pairs[0], shift.pairs[-1]))
    where = "nowhere near"
    if shift.offset:
        direction = "down" if shift.offset > 0 else "up"
        where = f"shifted {direction} by {counted(abs(shift.offset), 'sentence')}"
    return (
        f"{target.path} is out of step with {source.path} from about line {start} to line {end}: "
        f"the translations are {where}. Look for a missing or extra line there."
    )


def describe_coverage(projection: Projection) -> str:
    """Describes a projection's size, and the share of its words that got a tag, for the log."""
    words = sum(len(sentence.tags) for sentence in projection.sentences)
    soft = sum(sentence.tags.count(None) for sentence in projection.sentences)
    return (
        f"{counted(len(projection.sentences), 'sentence')} and {counted(words, 'word')}, "
        f"{1 - soft / words:.1%} of them with one link and so a tag"
    )
