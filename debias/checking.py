"""What is in a text, and what in it is likely a mistake."""

import collections
import os
from collections.abc import Iterator

from debias.corpus import UNLABELLED, Corpus, Sentence
from debias.tokenizer import standardize
from med_jax.core.slips import ERROR, Report, Slip, mixed_spellings, one_offs

# Shorter sentences recur by chance.
_LEAST_TELLING_LENGTH = 3


def check(corpus: Corpus, dev: Corpus | None = None) -> Report:
    sentences = [sentence for sentence in corpus.sentences if sentence.words]
    tokens = [token for s in sentences for token in zip(s.lines, s.words, s.tags, strict=True)]
    lines_of = collections.defaultdict(list)
    for line, _, tag in tokens:
        lines_of[tag].append(line)
    untagged = lines_of.pop(UNLABELLED, [])
    slips = [Slip(ERROR, [], excess)] if (excess := corpus.excess) else list(_odd_tags(lines_of))
    if lines_of:
        slips += _conflicts(sentences)
        if untagged:
            slips.append(Slip("words without a tag", untagged, "they are not learned or scored"))
    slips += mixed_spellings((line, word) for line, word, _ in tokens)
    if dev:
        slips += _overlap(sentences, dev)
    facts = {
        "format": corpus.format,
        "sentences": len(sentences),
        "tokens": len(tokens),
        "tagged_tokens": len(tokens) - len(untagged),
        "tags": len(lines_of),
        "longest_sentence": max((len(sentence.words) for sentence in sentences), default=0),
    }
    return Report(os.fspath(corpus.path), facts, slips)


def _wording(sentence: Sentence) -> tuple[str, ...]:
    return tuple(word if word.isascii() else standardize(word) for word in sentence.words)


def _odd_tags(lines_of: dict[str, list[int]]) -> Iterator[Slip]:
    usual: dict[str, str] = {}
    for tag in sorted(lines_of, key=lambda tag: -len(lines_of[tag])):
        if usual.setdefault(tag.casefold(), tag) != tag:
            message = f"{tag} is read as another tag than {usual[tag.casefold()]}"
            yield Slip("tags in another case", lines_of[tag], message)
    yield from one_offs("one-off tags", lines_of, lines_of.keys() - usual.values())


def _conflicts(sentences: list[Sentence]) -> Iterator[Slip]:
    alike = collections.defaultdict(list)
    for sentence in sentences:
        alike[_wording(sentence)].append(sentence)
    for words, group in alike.items():
        if len(words) >= _LEAST_TELLING_LENGTH and any(s.tags != group[0].tags for s in group):
            message = f"{' '.join(words)[:60]!r} is tagged in different ways"
            yield Slip("conflicting duplicates", [s.lines[0] for s in group], message)


def _overlap(sentences: list[Sentence], dev: Corpus) -> Iterator[Slip]:
    dev_lines = {_wording(s): s.lines[0] for s in dev.sentences if s.words}
    for sentence in sentences:
        if line := dev_lines.get(_wording(sentence)):
            message = f"this sentence is also on line {line} of {dev.path}"
            yield Slip("overlap with dev", sentence.lines[:1], message)
