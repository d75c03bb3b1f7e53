import numpy as np

from med_jax.data.examples import Example, Query
from med_jax.data.linking import link_paradigms
from med_jax.data.tagset import Tagset
from med_jax.features.edits.lexicon import OWN, Hiding, Lexicon
from med_jax.features.edits.tag_table import TagTable

CELLS = {"V;PRS;1": "{}o", "V;PRS;2": "{}os", "V;PST;1": "xu{}ika", "V;PST;2": "xu{}ikas"}
LEMMAS = ["mandarin", "petrol", "wisdom"]
EXAMPLES = [Example(Query(w, tag), form.format(w)) for w in LEMMAS for tag, form in CELLS.items()]


def relatives(examples, query, count=3, hidden_share=None):
    lexicon = Lexicon(examples, TagTable(Tagset.of(examples)))
    hiding = None
    if hidden_share is not None:
        row = [example.query for example in examples].index(query)
        hiding = Hiding(np.array([row]), np.array([hidden_share]), np.random.default_rng(0))
    (entries,), (similarities,) = lexicon.relatives([query], count, hiding)
    words = lexicon.words.take(entries[entries >= 0]).values
    return "".join(map(chr, words)).split(), similarities[entries >= 0].tolist()


def test_the_nearest_cell_is_the_one_whose_subtags_change_forms_least():
    words, similarities = relatives(EXAMPLES[:-1], Query("wisdom", "V;PST;2"))
    assert words == ["xuwisdomika", "wisdomos", "wisdomo"]
    assert similarities == [np.float32(OWN)] * 3


def test_a_look_alike_lends_its_forms_and_a_stranger_does_not():
    (word,), (similarity,) = relatives(EXAMPLES, Query("remandarin", "V;PRS;2"), count=1)
    assert word == "mandarinos"
    assert 0.4 < similarity < 1
    assert relatives(EXAMPLES, Query("q", "V;PRS;2")) == ([], [])


def test_a_training_example_never_sees_its_own_answer():
    query = Query("petrol", "V;PST;1")
    assert "xupetrolika" in relatives(EXAMPLES, query)[0]
    words, _ = relatives(EXAMPLES, query, count=4, hidden_share=0)
    assert sorted(words) == ["petrolo", "petrolos", "xupetrolikas"]
    assert relatives(EXAMPLES, query, hidden_share=1) == ([], [])


def test_reinflection_rows_are_linked_by_a_form_with_its_tag():
    rows = [
        Example(Query("go", "PST", "PRS"), "went"),
        Example(Query("gone", "PST", "PTCP"), "went"),
        Example(Query("went", "PL", "SG"), "wents"),
    ]
    first, second, third = link_paradigms(rows)
    assert first == second != third
    assert relatives(rows, Query("go", "PTCP", "PRS"), count=1)[0] == ["gone"]
