"""What tags look like, and when two spellings are one tag."""

import enum
import itertools
import re
from collections.abc import Collection, Iterable, Sequence

import regex

UNLABELLED = "_"
# Those of Universal Dependencies, and of Petrov, Das and McDonald (2012).
UNIVERSAL_TAG = re.compile(
    r"AD[JPV]|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PA?RT|PRON|PROPN|PUNCT|SYM|VERB|[X.]", re.IGNORECASE
)
_IN_CAPITALS = re.compile(r"[A-Z]{1,12}([\w$+:.|=*-]*[\w$])?\$?")
# A phrase, the end of a sentence, or a number.
_NO_TAG = regex.compile(r"\s|\w{3}\p{Sentence_Terminal}+\W*$|^\d+$")


class Evidence(enum.IntEnum):
    """How sure it is that some strings are tags. Only `STRONG` evidence lets them be replaced."""

    NONE = 0
    WEAK = 1
    STRONG = 2


def tag_evidence(
    pairs: Sequence[Sequence[str]], known: Collection[str] = (), *, marks: str
) -> Evidence:
    """Whether the second of each pair is the tag of the first.

    Args:
        known: a model's tags.
        marks: what joins a pair in the file. A space and a slash also do so in running text.
    """

    def mostly(items: Iterable[object]) -> bool:
        return 2 * sum(map(bool, items)) > len(pairs)

    tags = [tag for _, tag in pairs]
    # In "Hola ." the second is a word. In ". ." it is a tag.
    is_mark = [not any(map(str.isalnum, word + tag)) for word, tag in pairs]
    is_named = [
        tag == UNLABELLED or (tag[0].isalnum() and (tag in known or UNIVERSAL_TAG.fullmatch(tag)))
        for tag in tags
    ]
    # "Part one" and "Part two" have only one tag's name, and not in capitals.
    named = set(itertools.compress(tags, is_named))
    is_telling = len(named) > (marks == " ") or any(t in known or t == t.upper() for t in named)
    if is_telling and mostly(map(any, zip(is_named, is_mark, strict=True))):
        return Evidence.STRONG
    if mostly(map(_NO_TAG.search, tags)) or not any(map(str.isalpha, "".join(tags))):
        return Evidence.NONE
    is_shouted = mostly(len(word) > 1 and word.isupper() for word, _ in pairs)
    in_capitals = (bool(_IN_CAPITALS.fullmatch(tag)) and tag[:2].isupper() for tag in tags)
    if not is_shouted and mostly(map(any, zip(in_capitals, is_mark, strict=True))):
        recurs = len(set(tags)) < len(tags)
        return Evidence.STRONG if recurs or marks == "|" else Evidence.WEAK
    are_few = 1 < len(set(tags)) <= len(tags) / 3
    return Evidence.WEAK if are_few or marks not in (" ", "/") else Evidence.NONE


def capitalized(tagset: Collection[str]) -> dict[str, str]:
    """The capitals for each tag that lacks them, if all the tags are universal ones."""
    if not all(map(UNIVERSAL_TAG.fullmatch, tagset)):
        return {}
    return {tag: tag.upper() for tag in tagset if tag != tag.upper()}


def spelt_like(tagset: Collection[str], model: Collection[str]) -> dict[str, str]:
    """For each universal tag that `model` has only in another case, its spelling there."""
    universal = {tag.upper(): tag for tag in sorted(model) if UNIVERSAL_TAG.fullmatch(tag)}
    return {t: universal[t.upper()] for t in tagset if t not in model and t.upper() in universal}


def one_tagset(gold: Collection[str], projected: Collection[str]) -> bool:
    """Whether the names agree, but for some tags that a short text may lack."""
    return 2 * len(set(gold) & set(projected)) >= len(gold)
