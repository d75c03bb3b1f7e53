"""Against a server of the test's own, on loopback."""

import http.server
import itertools
import re
import threading
from types import SimpleNamespace

import pytest

from debias import TagMap, read_corpus
from med_jax.core.io.text import read_lines
from tests.helpers import assert_refused

SENTENCE = "# note\n" + "".join(
    f"{n}\tword\t_\tNOUN{chr(9) + '_'}\t_\t_\t_\t_\t_\n" for n in range(1, 8)
)
TREEBANK = f"{SENTENCE}7.1\tgap{(chr(9) + '_') * 8}\n\n" * 200
PAGE = "\n<!DOCTYPE html>\n<html><body>Sign in to this network</body></html>\n"


@pytest.fixture
def server(monkeypatch):
    """Answers with rows that hold the path, but for a test's `contents` and faults."""
    contents = {".conllu": TREEBANK}
    state = SimpleNamespace(asked=[], contents=contents, missing="?", cut_short="?")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            special = (text for ending, text in contents.items() if self.path.endswith(ending))
            content = next(special, f"a\t{self.path}\tN;PL\n" * 2).encode()
            self.send_response(404 if state.missing in self.path else 200)
            self.send_header("Content-Length", len(content) + (state.cut_short in self.path))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        state.url = f"http://127.0.0.1:{httpd.server_port}"
        yield state
        httpd.shutdown()


def test_without_a_name_it_lists_the_licences_and_fetches_nothing(med, deb, server, tmp_path):
    flags = {"mirror": server.url, "data_dir": tmp_path}
    terms = med("download", **flags).out
    assert (terms.count("states no licence"), "CC BY" in terms) == (4, False)
    assert "CC BY-NC 4.0" in deb("download", **flags).out
    assert_refused(med("download", "celex", **flags), "no set celex", "sigmorphon2016")
    assert_refused(med("download", "conll2017", mirror="file:///tmp"), "must start with")
    assert (server.asked, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize("fault", ["missing", "cut_short"])
def test_a_failed_download_leaves_no_part_and_goes_on(med, server, tmp_path, fault):
    flags = {"mirror": server.url, "data_dir": tmp_path}
    setattr(server, fault, "amh.tst")
    result = med("download", "sigmorphon2023", **flags)
    assert (result.status, "Cannot fetch" in result.err, "Goldman" in result.out) == (1, True, True)
    folder = tmp_path / "sigmorphon2023"
    assert sorted(path.name for path in folder.iterdir()) == ["amh.dev", "amh.trn"]

    setattr(server, fault, "?")
    (folder / "amh.dev").write_text("corrected")
    assert med("download", "sigmorphon2023", **flags).status == 0
    assert (len(list(folder.iterdir())), len(server.asked)) == (15, 16)
    assert (folder / "amh.dev").read_text() == "corrected"
    assert "/part1/data/swa.trn" in (folder / "swa.trn").read_text()


def test_every_file_is_fetched_from_a_fixed_commit(med, deb, server, tmp_path):
    server.contents |= dict.fromkeys(["lc8.txt", "train.txt", "test.txt"], "a|N b|V\n")
    flags = {"mirror": server.url, "data_dir": tmp_path}
    assert (
        med("download", "sigmorphon2016,conll2017,sigmorphon2023,german-verbs", **flags).status == 0
    )
    assert deb("download", "en,da,nl,de,el,it,pt,es,sv,mg,rw", **flags).status == 0
    assert len(server.asked) > 140
    assert all(re.fullmatch("[0-9a-f]{40}", path.split("/")[3]) for path in server.asked)


@pytest.mark.parametrize("answer", [PAGE, '{"message": "Not Found"}', "404: Not Found", ""])
def test_what_is_not_the_data_is_not_saved(med, deb, server, tmp_path, answer):
    flags = {"mirror": server.url, "data_dir": tmp_path}
    for run, name, ending in [
        (med, "sigmorphon2023", "amh.trn"),
        (deb, "de", "eng.txt"),
        (deb, "en", ".conllu"),
    ]:
        server.contents[ending] = answer
        result = run("download", name, **flags)
        assert (result.status, "Cannot fetch" in result.err) == (1, True)
    assert {path.name for path in tmp_path.rglob("*.*")} == {"train.conllu", "test.conllu"}
    assert not (tmp_path / "pos" / "en").exists()


def test_a_web_page_that_was_saved_as_data_is_fetched_again(med, server, tmp_path):
    (path := tmp_path / "sigmorphon2023" / "amh.trn").parent.mkdir()
    path.write_text(PAGE)
    assert med("download", "sigmorphon2023", mirror=server.url, data_dir=tmp_path).status == 0
    assert "N;PL" in path.read_text()


def test_a_language_comes_as_the_tagging_experiment_reads_it(deb, server, tmp_path):
    assert deb("download", "en,de", mirror=server.url, data_dir=tmp_path).status == 0
    gold, dev = (read_corpus(tmp_path / f"pos/de/{name}.conllu") for name in ("gold1000", "dev"))
    assert (len(gold.words), len(dev.words)) == (143, 57)
    assert gold.raw.content + dev.raw.content == TREEBANK
    for side, endings in {"en": ["eng.txt", ".eng"], "de": ["deu.txt", ".deu"]}.items():
        lines = read_lines(tmp_path / f"pos/de/parallel.{side}")
        assert [
            line.split("\t")[1][-len(e) :] for line, e in zip(lines[::2], endings, strict=True)
        ] == endings
    assert TagMap.read(tmp_path / "pos/tagmaps/upos.map")("PROPN") == "NOUN"
    assert (tmp_path / "pos/en/train.conllu").exists()


def test_translations_that_are_out_of_step_are_not_joined(deb, server, tmp_path):
    server.contents[".deu"] = "Eins.\nZwei.\nDrei.\n"
    result = deb("download", "de", mirror=server.url, data_dir=tmp_path)
    assert (result.status, "tatoeba.de differ in their number of lines" in result.err) == (1, True)
    assert not list(tmp_path.glob("pos/de/parallel.*"))


@pytest.mark.parametrize(
    ("language", "ending"), [("mg", "lc8.txt"), ("rw", "train.txt"), ("de", "dev.conllu")]
)
def test_gold_dev_and_maps_are_those_of_the_results(
    deb, server, tmp_path, shared, language, ending
):
    def sentences(root, part):
        (path,) = (root / "pos" / language).glob(f"{part}.*")
        return read_lines(path)

    published = [sentences(shared / "data", part) for part in ("gold1000", "dev")]
    server.contents.clear()
    server.contents[ending] = "".join(f"{line}\n" for line in itertools.chain(*published))
    server.contents |= {"test.txt": "a|N b|V\n", "test.conllu": TREEBANK}
    assert deb("download", language, mirror=server.url, data_dir=tmp_path).status == 0
    assert [sentences(tmp_path, part) for part in ("gold1000", "dev")] == published
    maps = sorted(tmp_path.glob("pos/tagmaps/*"))
    assert len(maps) == 1 + (language == "mg")
    for path in maps:
        original = shared / "data" / path.relative_to(tmp_path)
        assert TagMap.read(path).targets == TagMap.read(original).targets
