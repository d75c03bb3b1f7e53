import random

import pytest

from debias import Projection, UserError
from debias.data.projection import ProjectedSentence
from debias.data.tokenizer import Tokenizer
from debias.projection.alignment import align
from debias.projection.parallel_text import project_sentence
from tests.helpers import assert_refused


def test_one_link_gives_a_tag_and_several_or_none_give_the_soft_label():
    source_tags = ["DET", "NOUN", "NOUN", "VERB", "_"]
    words = ["Haustür", "geht", "ja", "auf", "x"]
    links = [(1, 0), (2, 0), (3, 1), (3, 3), (4, 4)]
    assert project_sentence(source_tags, words, links) == ProjectedSentence(
        words, [None, "VERB", None, "VERB", None], {"DET": 1, "NOUN": 2, "VERB": 1}, quality=0.8
    )


def test_the_aligner_finds_a_reordered_translation_and_repeats_itself():
    rng = random.Random(0)
    numbers = [rng.sample(range(30), rng.randint(3, 6)) for _ in range(300)]
    sources = [[f"s{n}" for n in row] for row in numbers]
    targets = [[f"t {n}" for n in reversed(row)] for row in numbers]
    links = align(sources, targets)
    pairs = [
        i + j == len(row) - 1 for row, found in zip(numbers, links, strict=True) for i, j in found
    ]
    assert sum(pairs) > 0.95 * sum(map(len, numbers))
    assert align(sources, targets) == links


def test_words_are_split_again_as_gold_splits_them():
    projection = Projection([ProjectedSentence(["Im", "Hof"], ["ADP", "NOUN"], {"ADP": 1}, 1)])
    (sentence,) = projection.split_like(Tokenizer(contractions={"im": ["in", "dem"]})).sentences
    assert sentence[:2] == (["In", "dem", "Hof"], [None, None, "NOUN"])


@pytest.fixture
def project(deb, tmp_path):
    def run(*flags, **texts):
        for name, text in texts.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        paths = {name: tmp_path / name for name in [*texts, "output"]}
        return deb("project", *flags, **paths)

    return run


SOURCE = "the|DET dog|NOUN\n\nit|PRON barks|VERB .|PUNCT\nno|INTJ\n"
TARGET = "Hund\nleer\ner bellt!\nnein doch\n"
LINKS = "1-0\n\n0-0 1-1 2-1\n0-0\n"


def test_given_links_stay_in_step_past_a_skipped_pair(project, tmp_path):
    result = project(source=SOURCE, target=TARGET, links=LINKS)
    assert [s[:2] for s in Projection.read(tmp_path / "output").sentences] == [
        (["Hund"], ["NOUN"]),
        (["er", "bellt!"], ["PRON", None]),
        (["nein", "doch"], ["INTJ", None]),
    ]
    assert "Skipped 1 pair with an empty side: number 2." in result.err
    assert "5 words, 60.0%" in result.err


def test_keep_takes_the_best_aligned_and_one_file_can_hold_both_sides(project, tmp_path):
    pairs = zip(SOURCE.splitlines(), TARGET.splitlines(), strict=True)
    project("--keep=0.34", source="".join(f"{s} ||| {t}\n" for s, t in pairs), links=LINKS)
    assert [s.words for s in Projection.read(tmp_path / "output").sentences] == [["er", "bellt!"]]


def test_a_very_long_pair_is_skipped_and_counted(project, tmp_path):
    result = project(source="a|X " * 1200 + "\n" + SOURCE, target="b " * 1200 + "\n" + TARGET)
    assert "Skipped 1 pair with over 200 words on a side: number 1." in result.err
    assert Projection.read(tmp_path / "output").sentences[0].words == ["Hund"]


@pytest.mark.parametrize(
    ("changes", "phrases"),
    [
        ({"target": "a b\nb\nc\n"}, ["has 4 sentences", "has 3"]),
        ({"links": "1-0\n\n9-0\n\n"}, ["links, line 3", "9-0", "3 and 2 words"]),
        ({"links": "1-0\n\n0:0\n\n"}, ["links, line 3", "'0:0'"]),
        ({"links": "1-0\n"}, ["1 lines for 4"]),
        ({"source": "the dog\n\nit barks .\nno\n"}, ["--source_model"]),
    ],
)
def test_bad_parallel_text_is_refused(project, tmp_path, changes, phrases):
    result = project(**{"source": SOURCE, "target": TARGET, "links": LINKS} | changes)
    assert_refused(result, *phrases)
    assert not (tmp_path / "output").exists()


@pytest.mark.parametrize(
    ("damage", "phrase"),
    [
        (lambda text: text.rsplit("\n", 2)[0], "2 of its 3 sentences"),
        (lambda text: text[:-20], "line 4"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 9'), "version 9"),
        (lambda text: TARGET, "line 1"),
    ],
)
def test_a_damaged_projection_is_refused(project, tmp_path, damage, phrase):
    project(source=SOURCE, target=TARGET, links=LINKS)
    path = tmp_path / "output"
    path.write_text(damage(path.read_text()))
    with pytest.raises(UserError, match=phrase):
        Projection.read(path)
