"""`debias download`."""

import itertools
from pathlib import Path

from debias.reading import read_corpus
from med_jax.core import downloads, files
from med_jax.core.downloads import DownloadOptions, Source

_GOLD_WORDS, _DEV_WORDS = 1000, 10_000
_BY_SA = "CC BY-SA 4.0"
# The treebank, its files' prefix, the part that gold is taken from, its authors and its licence.
_TREEBANKS = [
    ("English-EWT", "en_ewt", "train", "Silveira, Dozat, Manning et al.", _BY_SA),
    ("Danish-DDT", "da_ddt", "dev", "Johannsen, Martínez Alonso, Plank", _BY_SA),
    ("Dutch-Alpino", "nl_alpino", "dev", "Zeman, Žabokrtský, Bouma, van Noord", _BY_SA),
    ("German-GSD", "de_gsd", "dev", "Petrov, Seeker, McDonald et al.", _BY_SA),
    ("Greek-GUD", "el_gud", "train", "Markantonatou, Stamou, Vak", _BY_SA),
    ("Italian-MarkIT", "it_markit", "train", "Paccosi, Palmero Aprosio, Tonelli", "CC BY 4.0"),
    ("Portuguese-Bosque", "pt_bosque", "dev", "Rademaker, Freitas, Bick et al.", _BY_SA),
    ("Spanish-GSD", "es_gsd", "dev", "Ballesteros, Martínez Alonso, McDonald et al.", _BY_SA),
    ("Swedish-Talbanken", "sv_talbanken", "dev", "Nivre, Smith, Norrman", _BY_SA),
]
_NTREX_CODES = {
    "da": "dan",
    "nl": "nld",
    "de": "deu",
    "el": "ell",
    "it": "ita",
    "pt": "por",
    "es": "spa",
    "sv": "swe",
    "rw": "kin",
}
# From the tags of Universal Dependencies to the twelve of Petrov, Das and McDonald (2012).
_UNIVERSAL = {
    **{tag: tag for tag in ("ADJ", "ADP", "ADV", "DET", "NOUN", "NUM", "PRON", "VERB", "X")},
    "AUX": "VERB",
    "CCONJ": "CONJ",
    "SCONJ": "CONJ",
    "PROPN": "NOUN",
    "PART": "PRT",
    "INTJ": "X",
    "SYM": "X",
    "PUNCT": ".",
}


def _catalogue() -> dict[str, list[Source]]:
    rw = {f"pos/rw/{part}.txt": f"data/kin/{part}.txt" for part in ("train", "test")}
    sets = {
        "rw": [Source("masakhane-io/masakhane-pos", "Dione, Adelani et al.", "CC BY-NC 4.0", rw)]
    }
    for name, prefix, gold_part, authors, licence in _TREEBANKS:
        language, parts = prefix[:2], {"train": gold_part, "test": "test"}
        paths = {f"pos/{language}/{k}.conllu": f"{prefix}-ud-{v}.conllu" for k, v in parts.items()}
        sets[language] = [Source(f"UniversalDependencies/UD_{name}", authors, licence, paths)]
    for language, code in _NTREX_CODES.items():
        sides = {"en": "src.eng", language: f"ref.{code}"}
        paths = {
            f"pos/{language}/parallel.{side}": f"NTREX-128/newstest2019-{name}.txt"
            for side, name in sides.items()
        }
        credit = "Federmann, Kocmi, Xin"
        sets[language].append(Source("MicrosoftTranslator/NTREX", credit, _BY_SA, paths))
    return dict(sorted(sets.items()))


CATALOGUE = _catalogue()


def download(options: DownloadOptions) -> None:
    """Fetch tagged text and translations from their publishers, and print their licences.

    `en` is the source language. Each other one gets gold1000, the first 1,000 words of its tagged
    text, and dev, the next 10,000. Files that are there already are kept.
    """
    for language in downloads.download(CATALOGUE, options):
        if language != "en":
            train, _ = CATALOGUE[language][0].paths
            _split(files.plain_or_gzipped(Path(options.data_dir, train)))
        lines = [f"{old} {new}" for old, new in _UNIVERSAL.items()]
        _write_new(Path(options.data_dir, "pos", "tagmaps", "upos.map"), lines)


def _split(train: Path) -> None:
    corpus, start = read_corpus(train), 0
    sentences, lines = iter(corpus.sentences), corpus.text.lines
    for name, wanted in (("gold1000", _GOLD_WORDS), ("dev", _DEV_WORDS)):
        stop = start
        while wanted > 0 and (sentence := next(sentences, None)):
            wanted, stop = wanted - len(sentence.words), sentence.lines[-1]
        # Empty nodes can follow a sentence's last word.
        stop += len(list(itertools.takewhile(str.strip, lines[stop:])))
        _write_new(train.with_name(name + files.extension(train)), [*lines[start:stop], ""])
        start = stop + 1


def _write_new(path: Path, lines: list[str]) -> None:
    if not files.plain_or_gzipped(path).exists():
        path.parent.mkdir(exist_ok=True)
        files.write_lines(path, lines)
