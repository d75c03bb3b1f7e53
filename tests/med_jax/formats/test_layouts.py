import pytest

from med_jax import UserError, read_table
from med_jax.data.examples import Answer, Example, Query
from med_jax.data.table import TAG_THEN_FORM, UNIMORPH


def table_of(tmp_path, text, **options):
    path = tmp_path / "table.tsv"
    path.write_text(text, encoding="utf-8")
    return read_table(path, **options)


@pytest.mark.parametrize(
    ("text", "query", "form"),
    [
        (
            "pos=N,num=SG\tTür\tpos=N,num=PL\tTüren",
            ("Tür", "pos=N,num=PL", "pos=N,num=SG"),
            "Türen",
        ),
        ("pos=N,num=SG\tTür\tpos=N,num=PL", ("Tür", "pos=N,num=PL", "pos=N,num=SG"), ""),
        ("Tür\tpos=N,num=PL\tTüren", ("Tür", "pos=N,num=PL"), "Türen"),
        ("Tür\tTüren\tN;PL", ("Tür", "N;PL"), "Türen"),
        ("Tür\t\tN;PL", ("Tür", "N;PL"), ""),
        ("Tür\tN;PL", ("Tür", "N;PL"), ""),
        ("Tür\tTüren\tPL", ("Tür", "PL"), "Türen"),
        ("TOR\tTORE\tN;PL", ("TOR", "N;PL"), "TORE"),
        ("Tür\tTüren", ("Tür",), "Türen"),
        ("Tür", ("Tür",), ""),
        ("N;PL\tTür", ("Tür", "N;PL"), ""),
        ('"a ""b"""\t"c"\t"N;PL"', ('a "b"', "N;PL"), "c"),
        ("\n Tür \tTüren \t N;PL\t\t\n\n", ("Tür", "N;PL"), "Türen"),
        ("Tags\tNote\tLemma\tForm\nplural\tdoor\tTür\tTüren", ("Tür", "plural"), "Türen"),
        ('"a b\t#<w>\tN;PL', ('"a b', "N;PL"), "#<w>"),
    ],
)
def test_layouts_are_recognised(tmp_path, text, query, form):
    (row,) = table_of(tmp_path, text).rows
    assert (row.query, row.form) == (Query(*query), form)


def test_an_unclear_layout_is_settled_by_the_flag_or_by_known_tags(tmp_path):
    text = "Tür\tplural\tTüren"
    with pytest.raises(UserError, match="columns='"):
        table_of(tmp_path, text)
    for options in ({"columns": "source,tag,form"}, {"known_subtags": {"plural"}}):
        assert table_of(tmp_path, text, **options).examples() == [
            Example(Query("Tür", "plural"), "Türen")
        ]


@pytest.mark.parametrize("columns", ["form,tag", "source,source", "source,colour"])
def test_bad_columns_are_refused(tmp_path, columns):
    with pytest.raises(UserError, match="is not a layout"):
        table_of(tmp_path, "a\tb", columns=columns)


def test_a_row_with_an_extra_column_is_refused(tmp_path):
    with pytest.raises(UserError, match="line 3: found 4 columns"):
        table_of(tmp_path, "a\tb\tN;PL\n" * 2 + "a\tb\tc\tN;PL").examples()


@pytest.mark.parametrize(
    ("text", "usual", "expected"),
    [
        ("a\told\tN;PL\n\nb\t\tN;PL", TAG_THEN_FORM, "a\tX\tN;PL\n\nb\t\tN;PL"),
        ("a\tN;PL\nb\tN;PL", UNIMORPH, "a\tX\tN;PL\nb\t\tN;PL"),
        ("a\tN;PL\nb\tN;PL", TAG_THEN_FORM, "a\tN;PL\tX\nb\tN;PL\t"),
        ("a\tN;PL\nb\tN;PL\told", UNIMORPH, "a\tN;PL\tX\nb\tN;PL\t"),
        ("a\tN;PL\t\nb\tN;PL\t", TAG_THEN_FORM, "a\tN;PL\tX\nb\tN;PL\t"),
        ("a\tN;PL\t\nb\tN;PL\t", UNIMORPH, "a\tN;PL\tX\nb\tN;PL\t"),
        ("tag\tlemma\nPL\ta\nPL\tb", UNIMORPH, "tag\tlemma\tform\nPL\ta\tX\nPL\tb\t"),
    ],
)
def test_answers_go_into_the_tables_own_layout(tmp_path, text, usual, expected):
    table_of(tmp_path, text).write(tmp_path / "out", [[Answer("X")], []], usual)
    assert (tmp_path / "out").read_text() == f"{expected}\n"


def test_a_table_without_forms_can_be_written_in_its_own_layout(tmp_path):
    table_of(tmp_path, "a\tN;PL").write(tmp_path / "out", [[Answer("X")]])
    assert (tmp_path / "out").read_text() == "a\tN;PL\tX\n"
