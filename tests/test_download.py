"""Against a server of the test's own, on loopback."""

import http.server
import threading
from types import SimpleNamespace

import pytest

from debias import TagMap, read_corpus
from tests.helpers import assert_refused

SENTENCE = "# note\n" + "".join(
    f"{n}\tword\t_\tNOUN{chr(9) + '_'}\t_\t_\t_\t_\t_\n" for n in range(1, 8)
)
TREEBANK = f"{SENTENCE}7.1\tgap{(chr(9) + '_') * 8}\n\n" * 200


@pytest.fixture
def server(monkeypatch):
    """Answers each path with itself, but for the faults that a test sets."""
    state = SimpleNamespace(asked=[], missing="?", cut_short="?")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            content = (TREEBANK if self.path.endswith(".conllu") else self.path).encode()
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
    assert "CC BY-SA 3.0" in med("download", **flags).out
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
    assert (
        folder / "swa.trn"
    ).read_text() == "/sigmorphon/2023InflectionST/HEAD/part1/data/swa.trn"


def test_a_language_comes_as_the_tagging_experiment_reads_it(deb, server, tmp_path):
    assert deb("download", "en,de", mirror=server.url, data_dir=tmp_path).status == 0
    gold, dev = (read_corpus(tmp_path / f"pos/de/{name}.conllu") for name in ("gold1000", "dev"))
    assert (len(gold.words), len(dev.words)) == (143, 57)
    assert gold.text.content + dev.text.content == TREEBANK
    assert (tmp_path / "pos/de/parallel.de").read_text().endswith("ref.deu.txt")
    assert TagMap.read(tmp_path / "pos/tagmaps/upos.map")("PROPN") == "NOUN"
    assert (tmp_path / "pos/en/train.conllu").exists()
