"""A user's own cells come back as they were, and text stays text."""

import csv
import datetime
import zipfile

import openpyxl
import pytest

from debias import read_corpus, write_tagged
from med_jax import UserError, read_table
from med_jax.data.examples import Answer
from tests.helpers import STORED, assert_refused, toy_rows, write_rows, write_workbook

HEADER, TAG = ("lemma", "form", "tag"), "N;NOM;PL"


@pytest.fixture
def run(med, tmp_path):
    def run(command, path, *flags, output="out.tsv"):
        result = med(
            command, *flags, model_dir=STORED / "edits", input=path, output=tmp_path / output
        )
        assert result.status == 0, result.err
        return tmp_path / output, result.err

    return run


@pytest.mark.parametrize("command", ["predict", "paradigm"])
@pytest.mark.parametrize(
    ("heading", "own"),
    [("confidence", ["sure", ""]), ("Confidence", ["1", "0.5"]), ("probability", ["0.5", "high"])],
)
def test_a_users_own_confidence_column_is_kept(run, tmp_path, command, heading, own):
    rows = [(*HEADER, heading), *(("late", "", TAG, cell) for cell in own)]
    plain, _ = run(command, write_rows(tmp_path / "in.tsv", rows))
    assert plain.read_text().splitlines()[1:] == [f"late\tlateler\t{TAG}\t{cell}" for cell in own]
    with_probabilities, _ = run(
        command,
        plain if command == "predict" else tmp_path / "in.tsv",
        "--probabilities",
        output="with_probabilities.tsv",
    )
    assert [line.split("\t")[3] for line in with_probabilities.read_text().splitlines()] == [
        heading,
        *own,
    ]
    assert [row.probability for row in read_table(with_probabilities).rows] == [0.8648] * 2


def test_numbers_and_dates_stay_what_they_are(run, tmp_path):
    own = [7, -2.5, datetime.datetime(2020, 3, 1), datetime.time(9, 30), True, "007"]
    path = write_workbook(tmp_path / "in.xlsx", a=[[*HEADER, *"abcdef"], ["late", None, TAG, *own]])
    book = openpyxl.load_workbook(path)
    book.active["E2"].number_format = "0.00%"
    book.save(path)
    sheet = openpyxl.load_workbook(run("predict", path, output="out.xlsx")[0]).active
    assert [cell.value for cell in sheet[2]] == ["late", "lateler", TAG, *own]
    assert sheet["E2"].number_format == "0.00%"


@pytest.mark.parametrize(("value", "phrase"), [(True, "into TRUE"), ("=A2&B1", "no stored word")])
def test_a_form_that_the_spreadsheet_has_lost_is_not_guessed_over(
    run, med, tmp_path, value, phrase
):
    path = write_workbook(
        tmp_path / "in.xlsx", a=[HEADER, ["late", value, TAG], ["nate", None, TAG]]
    )
    output, warning = run("paradigm", path, output="out.xlsx")
    assert [row[1] for row in openpyxl.load_workbook(output).active.values] == [
        "form",
        value,
        "nateler",
    ]
    assert all(part in warning for part in ("line 2", phrase))
    assert med("check", str(path)).status == 1
    assert read_table(run("predict", path)[0]).rows[0].form == "lateler"


def test_merged_cells_share_their_value(tmp_path):
    rows = [["Nouns"], HEADER, ["ox", "oxen", "N;NOM;PL"], [None, None, "N;ACC;PL"]]
    book = openpyxl.load_workbook(write_workbook(tmp_path / "a.xlsx", a=rows))
    for cells in ("A1:C1", "A3:A4", "B3:B4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").examples()[1] == (("ox", "N;ACC;PL", ""), "oxen")


def test_an_escaped_line_end_is_no_part_of_a_form(tmp_path):
    table = read_table(write_workbook(tmp_path / "a.xlsx", a=[HEADER, ["ox", "oxen_x000D_", TAG]]))
    assert table.rows[0].form == "oxen"
    table.write(tmp_path / "b.xlsx", [[Answer("a_x000D_b")]])
    assert read_table(tmp_path / "b.xlsx").rows[0].form == "a_x000D_b"
    assert b"a_x005F_x000D_b" in b"".join(
        map((z := zipfile.ZipFile(tmp_path / "b.xlsx")).read, z.namelist())
    )


WORDS = ["=ka", "+ta", "-po", "@mi", '=HYPERLINK("x")', "-"]


def test_a_csv_cell_is_never_a_formula_and_reads_back_the_same(tmp_path):
    source = write_rows(tmp_path / "in.tsv", [(word, word, TAG) for word in WORDS])
    answers = [[Answer(word)] for word in WORDS]
    for name in ("1.csv", "2.csv", "3.tsv"):
        read_table(source).write(source := tmp_path / name, answers)
    with (tmp_path / "2.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.reader(stream)) == [[f"\t{word}", f"\t{word}", TAG] for word in WORDS]
    assert '"\t=ka","\t=ka"' in (tmp_path / "1.csv").read_text()
    assert source.read_text() == (tmp_path / "in.tsv").read_text()


def test_a_guarded_csv_reads_the_same_after_libreoffice_has_saved_it(file):
    path = file("t.csv", f"lemma,form,tag\n\t=ka,\t=kalar,{TAG}\n\t-ta,\t-talar,{TAG}\n")
    assert [row.form for row in read_table(path).rows] == ["=kalar", "-talar"]


def test_a_tagged_csv_cell_is_never_a_formula(file, tmp_path):
    corpus = read_corpus(file("in", " ".join(WORDS)), format="tokenized")
    write_tagged(corpus, [["X"] * len(WORDS)], tmp_path / "out.csv")
    assert '"\t=ka",X' in (tmp_path / "out.csv").read_text()
    assert read_corpus(tmp_path / "out.csv").words == [WORDS]


@pytest.mark.parametrize(
    "first",
    [("cantar", "cantando", "gerund"), ("Cantar", "Cantando", "Gerund"), ("ir", "", "gerund")],
)
def test_a_first_row_with_a_plain_tag_is_no_header(tmp_path, first):
    table = read_table(write_rows(tmp_path / "t", [first, *toy_rows(2)]))
    assert (table.format.has_header, table.rows[0].query.source) == (False, first[0])


def test_a_first_row_that_may_be_either_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"line 1: cannot tell whether this row is a header"):
        read_table(write_rows(tmp_path / "t", [("ir", "yendo", "gerund"), *toy_rows(2)]))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Toolbox", "\\_sh v3.0  400  MDF 4.0\n\n\\lx ev\n\\ps n\n\\ge house\n"),
        ("LIFT", '<?xml version="1.0"?>\n<lift version="0.13">\n<entry id="ev"/>\n</lift>\n'),
        ("JSON", '{"lemma": "ev", "form": "evler", "tag": "N;PL"}\n' * 3),
    ],
)
def test_check_refuses_by_name_what_train_would_refuse(med, deb, file, name, text):
    for run in (med, deb):
        assert_refused(run("check", str(file("data.txt", text))), f"is {name}")


def test_check_never_calls_a_table_without_forms_fine(med, deb, file):
    assert med("check", str(file("notes", "Some notes\nabout verbs\n"))).status == 1
    assert "not trained on" in med("check", str(file("queries", f"ev\t{TAG}\n"))).out
    assert "not trained on" in deb("check", str(file("raw", "El perro duerme.\n"))).out


def test_a_paralex_table_is_read(file):
    path = file(
        "t.csv", "form_id,orth_form,phon_form,POS,lexeme,cell\n0,miro,m i r o,V,mirar,prs.1.sg\n"
    )
    assert read_table(path).examples() == [(("mirar", "prs.1.sg", ""), "miro")]
