"""From parallel text to a projection: read both sides, tag the source, align, project."""

import logging
from collections.abc import Callable, Sequence

from debias.alignment import MAX_ALIGNED_LENGTH, Links, align
from debias.corpus import UNLABELLED, Corpus, Sentences
from debias.projection import Projection, project_sentence
from med_jax.core.errors import UserError, counted, error_at, listed
from med_jax.core.files import PathLike
from med_jax.core.text import Text

logger = logging.getLogger(__name__)

_DIVIDER = "|||"


def split_sides(path: PathLike, lines: Sequence[str]) -> tuple[Text, Text]:
    """The two sides of a file of `source ||| target` lines."""
    pairs = [line.split(_DIVIDER) if line.strip() else ["", ""] for line in lines]
    for number, pair in enumerate(pairs, 1):
        if len(pair) != 2:
            raise error_at(
                path, number, f"expected `source {_DIVIDER} target`. For two files, add --target."
            )
    source, target = (Text("".join(f"{pair[side]}\n" for pair in pairs)) for side in (0, 1))
    return source, target


def check_in_step(source: Corpus, target: Corpus) -> None:
    if len(source.sentences) != len(target.sentences):
        raise UserError(
            f"{source.path} has {counted(len(source.sentences), 'sentence')} and {target.path} has "
            f"{len(target.sentences):,}. Each line of one must translate that line of the other."
        )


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
    check_in_step(source, target)
    if not tag and not source.tagset:
        raise UserError(
            f"{source.path} has no tags. Give --source_model, a tagger for its language made by "
            "`debias train`, or give the text already tagged."
        )
    sources, targets = source.words, target.words
    skipped: dict[str, list[int]] = {}
    kept = []
    for index, sides in enumerate(zip(sources, targets, strict=True)):
        if not all(sides):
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
    return Projection(list(map(project_sentence, tags, targets, found)))


def describe_coverage(projection: Projection) -> str:
    words = sum(len(sentence.tags) for sentence in projection.sentences)
    soft = sum(sentence.tags.count(None) for sentence in projection.sentences)
    return (
        f"{counted(len(projection.sentences), 'sentence')} and {counted(words, 'word')}, "
        f"{1 - soft / words:.1%} of them with one link and so a tag"
    )
