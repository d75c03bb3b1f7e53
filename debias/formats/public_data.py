"""The public tagged text and translations: where they are, their terms, and their download."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from debias.formats import base, reading, sentence_lines
from med_jax.core.errors import UserError
from med_jax.core.io import files
from med_jax.core.io.formats import FileOptions
from med_jax.core.io.paths import extension, plain_or_gzipped
from med_jax.core.io.text import Text, read_lines
from med_jax.core.storage import downloads
from med_jax.core.storage.downloads import Repository

_BY_SA, _BY_NC = "CC BY-SA 4.0", "CC BY-NC 4.0"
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
# Each file is pinned to a commit that is known to hold it; a treebank, to one of its releases.
# For each language: its code in the names of translations, and the commit of its tagged text.
_LANGUAGES = {
    "en": ("eng", "4c89b5833a70aa5ed3a00bad2f23f57992cc7df8"),
    "da": ("dan", "427ed59a0a3c7af15f7a7687db9355051ff93b70"),
    "nl": ("nld", "b323b32cdd66ef2a9c7c86ed078620e103e078dc"),
    "de": ("deu", "0726bb0c7e7328d5ef1a5d65c70d184882eacd95"),
    "el": ("ell", "33143eaefbd7b73509c83109823e156a5022ab80"),
    "it": ("ita", "fa54dc64d616cd9fc42bd2c4a0d8003f8ef47b4d"),
    "pt": ("por", "53bb7584bec8f6b83a27eaefe0656690df9d7773"),
    "es": ("spa", "de16cd88598b302a9a5dab502e10d667458072f7"),
    "sv": ("swe", "463c1eb7176c19e8d7cc54e5f5b0f21d6d6ce44d"),
    "mg": ("mlg", "12a25e2b9a342fb01da7622323e2b29b172ffce1"),
    "rw": ("kin", "860e6cc26fb00a7631c0d1e46ad428f97d6cfbe8"),
}
_TRANSLATION_COMMITS = {
    "ntrex": "c9f006f2c132c932b83ccd7aaa6a35930dd9c370",
    "mafand-dev": "49926fc3e41c62f6a605fc0094eb627606f77b17",
    "mafand-test": "1fb03fad40684c5bd02937aef07d79297c7ccc9b",
    "tatoeba": "a35942bf0fbf19e0c185030e358ea5368a5a2d6f",
}
# For these, Tatoeba's eng-xxx folder has only symbolic links, so the xxx-eng one is fetched.
_INTO_ENGLISH = ("dan", "deu", "ita", "spa")

# For each of the twelve tags of Petrov, Das and McDonald (2012), the corpus tags that map to it.
TAG_MAPS = {
    "upos": {
        **{tag: tag for tag in ("ADJ", "ADP", "ADV", "DET", "NUM", "PRON")},
        "CONJ": "CCONJ SCONJ",
        "NOUN": "NOUN PROPN",
        "PRT": "PART",
        "VERB": "VERB AUX",
        "X": "X INTJ SYM",
        ".": "PUNCT",
    },
    # As Long Duong grouped them.
    "mg": {
        "ADJ": "ADJ",
        "ADP": "PREP",
        "ADV": "ADV NEG",
        "CONJ": "CONJ C",
        "DET": "DT FOC",
        "NOUN": "N PN",
        "PRON": "PRO",
        "PRT": "PCL",
        "VERB": "V T",
        "X": "X",
        ".": '. , : ... " @-@ -LRB- -RRB-',
    },
}


def _tagged(language: str, commit: str) -> Repository:
    """Returns the source of a language's tagged text. Gold is taken from its first path."""
    if language == "mg":
        stem = f"{commit}/data/mlg"
        paths = {"pos/mg/train.txt": f"{stem}/train/mlg-sentences-4hr-lc8.txt"}
        paths["pos/mg/test.txt"] = f"{stem}/test.txt"
        name, authors = "dhgarrette/low-resource-pos-tagging-2013", "Garrette, Mielens, Baldridge"
        return Repository(name, authors, "Apache 2.0", paths)
    if language == "rw":
        paths = {f"pos/rw/{p}.txt": f"{commit}/data/kin/{p}.txt" for p in ("train", "test")}
        return Repository("masakhane-io/masakhane-pos", "Dione, Adelani et al.", _BY_NC, paths)
    name, prefix, gold_part, authors, licence = next(t for t in _TREEBANKS if t[1][:2] == language)
    paths = {
        f"pos/{language}/{local}.conllu": f"{commit}/{prefix}-ud-{part}.conllu"
        for local, part in (("train", gold_part), ("test", "test"))
    }
    return Repository(f"UniversalDependencies/UD_{name}", authors, licence, paths)


def _translations(language: str, code: str) -> list[Repository]:
    """Returns the sources of a language's translations. Paths come in pairs, English first."""

    def sides(name: str, stem: str, english: str, own: str) -> dict[str, str]:
        local, stem = f"pos/{language}/translations/{name}", f"{_TRANSLATION_COMMITS[name]}/{stem}"
        return {f"{local}.en": stem + english, f"{local}.{language}": stem + own}

    paths = sides("ntrex", "NTREX-128/newstest2019-", "src.eng.txt", f"ref.{code}.txt")
    sources = [Repository("MicrosoftTranslator/NTREX", "Federmann, Kocmi, Xin", _BY_SA, paths)]
    if language == "rw":
        dev, test = (
            sides(f"mafand-{part}", f"data/text_files/en-kin/{part}.", "en", code)
            for part in ("dev", "test")
        )
        sources.append(Repository("masakhane-io/lafand-mt", "Adelani et al.", _BY_NC, dev | test))
    elif language != "mg":
        pair = f"{code}-eng" if code in _INTO_ENGLISH else f"eng-{code}"
        paths = sides("tatoeba", f"testsets/{pair}/tatoeba-test-v2021-08-07.", "eng", code)
        terms = "the repository states no licence for these; Tatoeba's own is CC BY 2.0 FR"
        credit = "Tatoeba's contributors, and Tiedemann"
        sources.append(Repository("Helsinki-NLP/OPUS-MT-testsets", credit, terms, paths))
    return sources


# For each language, its tagged text and then its translations.
CATALOGUE = {
    language: [_tagged(language, commit), *([] if code == "eng" else _translations(language, code))]
    for language, (code, commit) in sorted(_LANGUAGES.items())
}


_GOLD_WORDS, _DEV_WORDS = 1000, 10_000


def download(options: downloads.DownloadOptions) -> None:
    """Fetch tagged text and translations from their publishers, and print their licences.

    `en` is the source language. Each other one gets gold1000, the first 1,000 words of its tagged
    text; dev, the next 10,000; and all its translations in two files. Files that are there already
    are kept.
    """
    folder = Path(options.data_dir, "pos")

    def paths(*sources: Repository) -> list[Path]:
        names = (name for source in sources for name in source.paths)
        return [plain_or_gzipped(Path(options.data_dir, name)) for name in names]

    for language in downloads.download(CATALOGUE, options, _require_text):
        tagged, *translations = CATALOGUE[language]
        if translations:
            _write_gold_and_dev(paths(tagged)[0])
            _write_parallel_text(paths(*translations), folder / language)
        for name in TAG_MAPS.keys() & {"upos", language}:
            lines = [f"{old} {new}" for new, tags in TAG_MAPS[name].items() for old in tags.split()]
            _write_new(folder / "tagmaps" / f"{name}.map", lines)


def _require_text(path: Path, text: Text) -> None:
    """Refuses a download that is not the tagged text or the translations that were expected."""
    if path.parent.name != "translations":
        reading.parse_corpus(path, text, base.Guide(FileOptions())).require_tags()
    elif len(text.lines) < 2:
        raise UserError("the server sent a single line in place of the translations")


def _write_gold_and_dev(train: Path) -> None:
    """Writes the first sentences of a tagged text to gold1000, and the next ones to dev."""
    corpus, start = reading.read_corpus(train), 0
    sentences, lines = iter(corpus.sentences), read_lines(train)
    for name, wanted in (("gold1000", _GOLD_WORDS), ("dev", _DEV_WORDS)):
        stop = start
        while wanted > 0 and (sentence := next(sentences, None)):
            wanted, stop = wanted - len(sentence.words), sentence.lines[-1]
        if corpus.format.name not in sentence_lines.SEPARATORS:
            # Take any CoNLL-U empty nodes after the last word, and the empty line after them.
            stop += len(list(itertools.takewhile(str.strip, lines[stop:]))) + 1
        _write_new(train.with_name(name + extension(train)), lines[start:stop])
        start = stop


def _write_parallel_text(paths: Sequence[Path], folder: Path) -> None:
    """Joins translations into one file for each side. `paths` alternate, English first."""
    texts = list(map(read_lines, paths))
    for at in range(0, len(paths), 2):
        if len(texts[at]) != len(texts[at + 1]):
            raise UserError(
                f"{paths[at]} and {paths[at + 1]} differ in their number of lines. Correct them, "
                "or delete both to fetch them again."
            )
    for at, side in enumerate(("en", folder.name)):
        _write_new(folder / f"parallel.{side}", list(itertools.chain(*texts[at::2])))


def _write_new(path: Path, lines: list[str]) -> None:
    """Writes a file unless it exists already, plain or gzipped."""
    if not plain_or_gzipped(path).exists():
        path.parent.mkdir(exist_ok=True)
        files.write_lines(path, lines)
