"""What is in a text, and what in it is likely a mistake."""

import collections
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence

from debias.corpus import Corpus, Sentence, find_excess
from debias.tags import UNLABELLED, capitalized
from debias.tokenizer import standardize
from med_jax.core.slips import ERROR, MOST_KEPT, Findings, Report, Slip, keep, one_offs
from med_jax.core.spool import hashes, spool, with_several_values

# Shorter sentences recur by chance.
_LEAST_TELLING_LENGTH = 3


def check(
    head: Corpus, pieces: Iterable[Corpus] | None = None, dev: Corpus | None = None
) -> Report:
    """Checks a text, or all the `pieces` of a text that starts with `head`."""
    findings, counts, lengths = Findings(), collections.Counter[str](), collections.Counter[int]()
    with spool() as sentences:
        for piece in [head] if pieces is None else pieces:
            filled = [sentence for sentence in piece.sentences if sentence.words]
            sentences.extend(filled)
            lengths.update(len(sentence.words) for sentence in filled)
            if not find_excess(counts.keys() - {UNLABELLED}):
                counts.update(itertools.chain.from_iterable(sentence.tags for sentence in filled))
            findings.note_spellings(p for s in filled for p in zip(s.lines, s.words, strict=True))
        untagged = counts.pop(UNLABELLED, 0)
        capitals = capitalized(counts)
        for tag, name in capitals.items():
            counts[name] += counts.pop(tag)
        if excess := find_excess(counts):
            findings.add([Slip(ERROR, [], excess)])
        elif counts:
            _note_odd_tags(sentences, counts, capitals, bool(untagged), findings)
            findings.add(_conflicts(sentences, capitals))
        else:
            findings.add([Slip("no tags", [], "the text can be tagged, but not trained on")])
        findings.add(_overlap(sentences, dev) if dev else ())
    tokens = sum(length * count for length, count in lengths.items())
    facts = {
        "format": head.reading,
        "sentences": lengths.total(),
        "tokens": tokens,
        "tagged_tokens": tokens - untagged,
        "tags": len(counts),
        "longest_sentence": max(lengths, default=0),
    }
    return Report(os.fspath(head.path), facts, findings.slips())


def _wording(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(word if word.isascii() else standardize(word) for word in words)


def _note_odd_tags(
    sentences: Iterable[Sentence],
    counts: collections.Counter[str],
    capitals: dict[str, str],
    has_untagged: bool,
    findings: Findings,
) -> None:
    usual: dict[str, str] = {}
    # The kind of slip that each occurrence of a tag is, and its message.
    slips = {
        tag: ("tags in another case", f"{tag} is read as another tag than {usual[tag.casefold()]}")
        for tag, _ in counts.most_common()
        if usual.setdefault(tag.casefold(), tag) != tag
    }
    if has_untagged:
        slips[UNLABELLED] = "words without a tag", "they are not learned or scored"
    odd = slips.keys() | {tag for tag, count in counts.items() if count == 1}
    odd |= {tag for tag, name in capitals.items() if name in odd}
    lines = {}
    for sentence in sentences if odd else ():
        if not odd.isdisjoint(sentence.tags):
            for tag, line in zip(sentence.tags, sentence.lines, strict=True):
                lines[capitals.get(tag, tag)] = line
                if tag in slips:
                    findings.add_line(*slips[tag], line)
    findings.add(one_offs("one-off tags", counts, lines, slips))


def _conflicts(sentences: Iterable[Sentence], capitals: dict[str, str]) -> Iterator[Slip]:
    def telling() -> Iterator[Sentence]:
        return (s for s in sentences if len(s.words) >= _LEAST_TELLING_LENGTH)

    pairs = (
        (_wording(words), tuple(map(capitals.get, tags, tags))) for words, tags, _ in telling()
    )
    keys, taggings = hashes(itertools.chain.from_iterable(pairs)).reshape(-1, 2).T
    disputed = with_several_values(keys, taggings, MOST_KEPT)
    lines_of = collections.defaultdict[tuple[str, ...], list[int]](list)
    for sentence in telling() if disputed else ():
        if hash(words := _wording(sentence.words)) in disputed:
            keep(lines_of[words], sentence.lines[0])
    for words, lines in lines_of.items():
        message = f"{' '.join(words)[:60]!r} is tagged in different ways"
        yield Slip("conflicting duplicates", lines, message)


def _overlap(sentences: Iterable[Sentence], dev: Corpus) -> Iterator[Slip]:
    dev_lines = {_wording(s.words): s.lines[0] for s in dev.sentences if s.words}
    for sentence in sentences:
        if line := dev_lines.get(_wording(sentence.words)):
            message = f"this sentence is also on line {line} of {dev.path}"
            yield Slip("overlap with dev", sentence.lines[:1], message)
