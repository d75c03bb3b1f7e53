"""Reading, writing and tokenising text."""

import pytest

from debias import UserError, read_corpus, write_tagged
from debias.data.tokenizer import Tokenizer
from debias.formats.base import Guide
from debias.formats.reading import parse_corpus
from med_jax.core.io.formats import FileOptions
from med_jax.core.io.text import Text


def parsed(lines, **options):
    return parse_corpus(
        "text", Text("".join(f"{x}\n" for x in lines)), Guide(FileOptions(), **options)
    ).require_text()


@pytest.fixture
def with_tags(tmp_path):
    def written(corpus, tags):
        write_tagged(corpus, tags, tmp_path / "out")
        return (tmp_path / "out").read_text(encoding="utf-8").splitlines()

    return written


def conllu(*rows):
    return [
        row if isinstance(row, str) else "\t".join([*row[:2], "_", row[2], *"______"])
        for row in rows
    ]


def test_conllu_comes_back_with_only_its_words_tags_changed(with_tags):
    def text(*tags):
        return conllu(
            "# a free comment",
            ("1-2", "Zum", "_"),
            ("1", "Zu", tags[0]),
            ("2", "dem", tags[1]),
            ("2.1", "ist", "AUX"),
            ("3", "1 000", tags[2]),
            "",
            ("1", "#", tags[3]),
            "",
        )

    corpus = parsed(text("ADP", "DET", "NUM", "_"))
    assert corpus.words == [["Zu", "dem", "1 000"], ["#"]]
    assert corpus.tagset == {"ADP", "DET", "NUM"}
    assert corpus.multiwords == [["Zum", "Zu", "dem"]]
    assert with_tags(corpus, ["ABC", "D"]) == text(*"ABCD")
    in_xpos = with_tags(parsed(text(*"ABCD"), tag_column="xpos"), ["WXY", "Z"])
    assert in_xpos[2].split("\t")[3:5] == ["A", "W"]


@pytest.mark.parametrize(
    ("text", "words", "tags", "written"),
    [
        ('# X\n" PUNCT\n\nja ADV', ["#", '"', "ja"], ["X", "PUNCT", "ADV"], '# T\n" T\n\nja T'),
        ("1 000\tnum\nja\t", ["1 000", "ja"], ["num", "_"], "1 000\tT\nja\tT"),
        ("ja\nnein\n\ndoch", ["ja", "nein", "doch"], ["_"] * 3, "ja\tT\nnein\tT\n\ndoch\tT"),
        ("@:|: ||X\n\na/b|N", ["@:", "|", "a/b"], [":", "X", "N"], "@:|T ||T\n\na/b|T"),
        ("1/2/NUM //SYM", ["1/2", "/"], ["NUM", "SYM"], "1/2/T //T"),
        (
            "Guten Tag\nJa, gut",
            ["Guten", "Tag", "Ja", ",", "gut"],
            ["_"] * 5,
            "Guten|T Tag|T\nJa|T ,|T gut|T",
        ),
    ],
)
def test_formats_are_recognised_and_written_back(text, words, tags, written, with_tags):
    corpus = parsed(text.split("\n"))
    assert [word for s in corpus.sentences for word in s.words] == words
    assert [tag for s in corpus.sentences for tag in s.tags] == tags
    assert "\n".join(with_tags(corpus, [["T"] * len(words) for words in corpus.words])) == written


@pytest.mark.parametrize(
    ("lines", "phrase"),
    [
        (["", " "], "has no text"),
        ([*conllu(("1", "a", "X")), "2\tb\t_\tX"], "line 2: a CoNLL-U row"),
        (["a|X b|X", "c|X d"], "line 2: 'd' is not word|TAG"),
        (["a X", "b X", "c d X"], "line 3: found 3 columns"),
        (["1 a a X _ _ 0 root _ _"], "line 1: a CoNLL-U row"),
        (["w" * 500_001], "line 1: a line has 500,001"),
        (["a b c", "w " * 10_001], "line 2: a sentence has 10,001 words"),
    ],
)
def test_bad_text_is_refused(lines, phrase):
    with pytest.raises(UserError, match=phrase.replace("|", r"\|")):
        parsed(lines)


@pytest.mark.parametrize(
    ("gold", "raw", "expected"),
    [
        ("amin' ny", "tamin’ny «vola»...", "tamin’ ny « vola » ..."),
        ("n ' abandi", "k'abana", "k ' abana"),
        ("do n't ca n't 's 's", "Ann's dog isn't O'Hara", "Ann 's dog is n't O'Hara"),
        ("Dr. Who", "Dr. No paid 1,500.50.", "Dr. No paid 1,500.50 ."),
        ("e-mail -", "see x-ray, www.a.org/b?c=1.", "see x-ray , www.a.org/b?c=1 ."),
        ("@-@ " * 9, "hetsi-po", "hetsi - po"),
        ("a", "हिन्दी भाषा। e\u0301te\u0301!", "हिन्दी भाषा । e\u0301te\u0301 !"),
    ],
)
def test_raw_text_is_split_as_gold_is(gold, raw, expected):
    tokenizer = Tokenizer.imitating(gold.split(), [])
    assert tokenizer.tokenize(raw) == tokenizer.tokenize(expected) == expected.split()


def test_a_contraction_is_split_only_if_gold_usually_splits_it():
    multiwords = [["im", "in", "dem"], ["nos", "em", "os"]]
    tokenizer = Tokenizer.imitating(["in", "dem", "em", "os", "nos", "nos"], multiwords)
    assert tokenizer.tokenize("Im nos") == ["In", "dem", "nos"]


def test_the_public_corpora_are_read_whole(shared):
    def tokens(language):
        (path,) = (shared / "data" / "pos" / language).glob("gold1000.*")
        return sum(tag != "_" for s in read_corpus(path).sentences for tag in s.tags)

    assert list(map(tokens, ["de", "it", "mg", "rw"])) == [1010, 1057, 1040, 1041]
