"""One table and one tagged text, as people save and type them."""

import csv
import datetime
import gzip
import io
import json

import openpyxl
import pytest

from debias import read_corpus, write_tagged
from med_jax import UserError, read_table
from med_jax.data.examples import Answer, Example, Query
from tests.helpers import assert_refused, write_rows, write_workbook

ROWS = [
    ("café", "cafés", "N;PL"),
    ("take off", "took off", "V;PST"),
    ("ox", "oxen", "N;PL"),
    ("null", "-ta", "V;IND;PRS"),
]
CLEAN = [Example(Query(lemma, tag), form) for lemma, form, tag in ROWS]
HEADER = ("Lemma", "Form", "Tags")


def as_csv(rows, delimiter=",", **options):
    csv.writer(buffer := io.StringIO(), delimiter=delimiter, **options).writerows(rows)
    return buffer.getvalue()


def joined(rows, mark="\t", end="\n"):
    return "".join(mark.join(row) + end for row in rows)


VARIANTS = {
    "crlf and mark": joined(ROWS, end="\r\n").encode("utf-8-sig"),
    "unicode text": joined([HEADER, *ROWS], end="\r\n").encode("utf-16"),
    "blank lines": joined(ROWS, end="\n\n \t\n"),
    "stray spaces": joined(ROWS, "\u00a0\t ", " \t\n"),
    "commas": as_csv(ROWS),
    "commas and spaces": joined([HEADER, *ROWS], ", "),
    "semicolons": as_csv(ROWS, ";"),
    "hinted": "sep=;\n" + as_csv([HEADER, *ROWS], ";"),
    "all quoted": as_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "quoted tabs": as_csv([HEADER, *ROWS], "\t", quoting=csv.QUOTE_ALL),
    "pipes": joined(ROWS, " | "),
    "lined up": joined(ROWS, "   "),
    "title": as_csv([("Verbs, 2019", "", ""), ("",) * 3, HEADER, *ROWS, ("",) * 3], ";"),
    "title, no header": "Field notes\n\n" + joined(ROWS),
    "reordered": "MSD\tNote\tLEMMA \tword\n" + joined((c, "a; b", a, b) for a, b, c in ROWS),
    "unknown heading": joined([("lemma", "form", "Merkmale"), *ROWS]),
    "unknown header": joined([("Stichwort", "Wort", "Merkmale"), *ROWS]),
    "repeated header": joined([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "joined files": "".join(f"\ufeff{joined([row])}" for row in ROWS),
    "empty first column": joined(("", *row) for row in ROWS),
    "a column for each subtag": as_csv(
        [("lemma", "form", "POS", "Mood", "Tense"), *((*r[:2], *r[2].split(";")) for r in ROWS)]
    ),
    "a note of two lines": as_csv([(*HEADER, "Note"), *((*row, "one\ntwo") for row in ROWS)]),
}


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", ["table.txt", "table.csv"])
def test_a_variant_reads_as_the_clean_table_and_so_does_its_output(tmp_path, name, variant):
    table = read_table(saved(tmp_path / name, VARIANTS[variant]))
    assert table.examples() == CLEAN
    answers = [[Answer(f"{form}!", 0.25)] for _, form in CLEAN]
    for output in ("out", "out.tsv", "out.csv.gz", "out.xlsx"):
        table.write(tmp_path / output, answers)
        rows = read_table(tmp_path / output).rows
        assert [row[1:4] for row in rows] == [(query, f"{form}!", 0.25) for query, form in CLEAN]


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        (joined(ROWS, ";"), "needs quotes"),
        (joined([HEADER, *ROWS], ";"), "line 2: .* needs quotes"),
        ("Field notes\n" + joined(ROWS), "line 1: .* a title needs"),
        (joined([("lemma", "form", "form", "tag"), *((*r[:2], *r[1:]) for r in ROWS)]), "header"),
        (joined([("lemma", "form", "gloss"), ("ox", "oxen", "cattle")]), "line 1: .*columns='"),
        (as_csv([HEADER, *ROWS]) + 'a,"b,N\nc,d,N\n', "line 6: a cell opens a quote"),
        (joined(ROWS).encode("cp1252"), "line 1: .*encoding='"),
        (joined(ROWS).encode("utf-16-le"), "encoding='"),
    ],
)
def test_an_ambiguous_table_gets_a_message_that_names_the_cause(tmp_path, content, phrase):
    with pytest.raises(UserError, match=phrase):
        read_table(saved(tmp_path / "table.csv", content)).examples()


def test_output_for_a_legacy_encoding_reads_back_under_the_same_flag(tmp_path):
    path = saved(tmp_path / "old.tsv", joined(ROWS).encode("cp1252"))
    read_table(path, encoding="cp1252").write(tmp_path / "out", [[Answer("жé")]] * 4)
    assert read_table(tmp_path / "out", encoding="cp1252").rows[0][1:3] == (CLEAN[0].query, "жé")


def test_a_workbooks_table_is_found_among_its_sheets(tmp_path):
    rows = [["Title"], [], [None, *HEADER], *([None, *row] for row in ROWS), [None, 7, "7s", "N"]]
    path = write_workbook(tmp_path / "a.XLSX", notes=[["to do"]], forms=rows, empty=[])
    assert read_table(path).examples() == [*CLEAN, Example(Query("7", "N"), "7s")]
    path = write_workbook(tmp_path / "b.xlsx", nouns=ROWS[:1], verbs=ROWS[1:2])
    assert read_table(path, sheet="verbs").examples() == CLEAN[1:2]
    with pytest.raises(UserError, match="`sheet` one of: nouns, verbs"):
        read_table(path)


@pytest.mark.parametrize("value", [True, datetime.date(2020, 3, 1), "#NAME?"])
def test_a_cell_that_the_spreadsheet_converted_is_refused(tmp_path, value):
    path = write_workbook(tmp_path / "a.xlsx", forms=[HEADER, *ROWS, [value, "x", "N;PL"]])
    with pytest.raises(UserError, match="line 6: the spreadsheet has turned a cell into"):
        read_table(path).examples()


@pytest.mark.parametrize(("name", "phrase"), [("a.xlsx", "not a whole xlsx"), ("a.ods", "as xlsx")])
def test_what_is_no_workbook_is_refused(tmp_path, name, phrase):
    with pytest.raises(UserError, match=phrase):
        read_table(saved(tmp_path / name, joined(ROWS)))


def test_predictions_in_a_workbook_stay_text(toy, med, tmp_path):
    lemmas = ["=ka", "-ta", "@po", "#N/A", "007"]
    path = write_rows(tmp_path / "in.tsv", [("lemma", "tag"), *((w, "N;NOM;PL") for w in lemmas)])
    med("predict", "--probabilities", model_dir=toy.model, input=path, output=tmp_path / "o.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "o.xlsx").active.iter_rows()
    assert [cell.value for cell in header] == ["lemma", "form", "tag", "probability"]
    assert [row[0].value for row in rows] == lemmas
    assert rows[0][1].value == "=kalar"
    assert {"".join(cell.data_type for cell in row) for row in rows} == {"sssn"}


SENTENCES = [[("The", "DET"), (",", "PUNCT"), ("ox", "NOUN")], [('"', "PUNCT"), ("Go", "VERB")]]
TOKENS = [*SENTENCES[0], (), *SENTENCES[1]]
TAGGED = {
    "spaces.txt": joined(TOKENS, " ", "\r\n"),
    "stray.txt": "\n\n" + joined(TOKENS, " \t", "\t\n") + "\n\n",
    "lower.txt": joined(row and (row[0], row[1].lower()) for row in TOKENS),
    "header.tsv": "Title\n\n" + joined([("Word", "POS"), *TOKENS]),
    "commas.csv": as_csv(TOKENS),
    "semicolons.txt": as_csv(TOKENS, ";"),
    "quoted.tsv": as_csv(TOKENS, "\t", quoting=csv.QUOTE_ALL),
    "titled.tsv": "A short text\n\n" + joined(TOKENS),
    "swapped.tsv": joined(row[::-1] for row in TOKENS),
    "more.csv": as_csv([("No.", "UPOS", "Token"), *(r and ("1", *r[::-1]) for r in TOKENS)], ";"),
    "pipes.gz": gzip.compress(joined((map("|".join, s) for s in SENTENCES), " ").encode("utf-16")),
    "book.xlsx": None,
}


@pytest.mark.parametrize("name", TAGGED)
def test_a_variant_of_tagged_text_reads_as_the_clean_one_and_so_does_its_output(tmp_path, name):
    path = tmp_path / name
    saved(path, TAGGED[name]) if TAGGED[name] else write_workbook(path, text=TOKENS)
    corpus = read_corpus(path)
    assert [list(zip(s.words, s.tags, strict=True)) for s in corpus.sentences] == SENTENCES
    tags = [["ADJ", "X", "ADV"], ["SYM", "NUM"]]
    for output in (f"out-{name}", "out.csv", "out.xlsx"):
        write_tagged(corpus, tags, tmp_path / output)
        written = read_corpus(tmp_path / output)
        assert written.words == corpus.words
        assert [sentence.tags for sentence in written.sentences] == tags


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_conllu_comes_back_byte_for_byte(tmp_path, encoding):
    text = "# ä\r\n1\tÖl\t_\t{}\t_\t_\t_\t_\t_\t_ \r\n\n\r\n1\tja\t_\t{}\t_\t_\t_\t_\t_\t_"
    corpus = read_corpus(saved(tmp_path / "in", text.format("_", "X").encode(encoding)))
    write_tagged(corpus, [["NOUN"], ["INTJ"]], tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == text.format("NOUN", "INTJ").encode(encoding)


def slips_of(result):
    return {slip["kind"]: slip["lines"] for slip in json.loads(result.out)["slips"]}


def test_check_lists_a_tables_slips(med, tmp_path):
    rows = [*ROWS[:3], ("ox", "oxes", "N;PL"), ("ne\u0301", "x", "V;PSTT"), ("go", "went", "V;pst")]
    path, dev = write_rows(tmp_path / "train", rows), write_rows(tmp_path / "dev", ROWS[1:2])
    result = med("check", str(path), "--json", dev=dev)
    assert (result.status, json.loads(result.out)["rows"]) == (0, 6)
    assert slips_of(result) == {
        "conflicting duplicates": [3, 4],
        "subtags in another case": [6],
        "one-off subtags": [5],
        "mixed Unicode spellings": [5],
        "overlap with dev": [2],
    }
    assert "line 3, 4: ox N;PL has the forms oxen, oxes" in med("check", str(path)).out
    broken = med("check", str(write_rows(path, [*ROWS, ("short",), ("a", "b", "N(")])))
    assert broken.status == 1
    assert all(part in broken.err for part in ("train, line 5", "2 errors"))
    assert_refused(med("check"), "--input is required")


def test_check_lists_a_texts_slips(deb, tmp_path):
    path = saved(tmp_path / "gold", "a|N b|N c|V\na|N b|V c|V\né|n e\u0301|Z é|_\n")
    result = deb("check", str(path), "--json", dev=saved(tmp_path / "dev", "é|N é|N é|N"))
    assert [json.loads(result.out)[name] for name in ("sentences", "tokens")] == [3, 9]
    assert slips_of(result) == {
        "tags in another case": [3],
        "one-off tags": [3],
        "conflicting duplicates": [1, 2],
        "words without a tag": [3],
        "mixed Unicode spellings": [3],
        "overlap with dev": [3],
    }
