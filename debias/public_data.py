"""Where the public tagged text and translations are, and under what terms."""

from med_jax.core.downloads import Source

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
_CODES = {
    "da": "dan",
    "nl": "nld",
    "de": "deu",
    "el": "ell",
    "it": "ita",
    "pt": "por",
    "es": "spa",
    "sv": "swe",
    "mg": "mlg",
    "rw": "kin",
}
# That repository has moved other test sets and left links, which would be fetched as their paths.
_TATOEBA_REVISION = "a35942bf0fbf19e0c185030e358ea5368a5a2d6f"

# For each of the twelve tags of Petrov, Das and McDonald (2012), the corpora's tags that it takes.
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


def _tagged() -> dict[str, Source]:
    """The first path of each is the text that gold is taken from."""
    sources = {
        "mg": Source(
            "dhgarrette/low-resource-pos-tagging-2013",
            "Garrette, Mielens, Baldridge",
            "Apache 2.0",
            {
                "pos/mg/train.txt": "data/mlg/train/mlg-sentences-4hr-lc8.txt",
                "pos/mg/test.txt": "data/mlg/test.txt",
            },
        ),
        "rw": Source(
            "masakhane-io/masakhane-pos",
            "Dione, Adelani et al.",
            _BY_NC,
            {f"pos/rw/{part}.txt": f"data/kin/{part}.txt" for part in ("train", "test")},
        ),
    }
    for name, prefix, gold_part, authors, licence in _TREEBANKS:
        language, parts = prefix[:2], {"train": gold_part, "test": "test"}
        paths = {f"pos/{language}/{k}.conllu": f"{prefix}-ud-{v}.conllu" for k, v in parts.items()}
        sources[language] = Source(f"UniversalDependencies/UD_{name}", authors, licence, paths)
    return sources


def _translations(language: str, code: str) -> list[Source]:
    """The paths of each come in pairs, English first."""

    def sides(name: str, stem: str, english: str, own: str) -> dict[str, str]:
        local = f"pos/{language}/translations/{name}"
        return {f"{local}.en": stem + english, f"{local}.{language}": stem + own}

    paths = sides("ntrex", "NTREX-128/newstest2019-", "src.eng.txt", f"ref.{code}.txt")
    sources = [Source("MicrosoftTranslator/NTREX", "Federmann, Kocmi, Xin", _BY_SA, paths)]
    if language == "rw":
        dev, test = (
            sides(f"mafand-{part}", f"data/text_files/en-kin/{part}.", "en", code)
            for part in ("dev", "test")
        )
        sources.append(Source("masakhane-io/lafand-mt", "Adelani et al.", _BY_NC, dev | test))
    elif language != "mg":
        paths = sides("tatoeba", f"testsets/eng-{code}/tatoeba-test-v2021-08-07.", "eng", code)
        terms = "Tatoeba's contributors, and Tiedemann", "CC BY 2.0 FR"
        sources.append(Source("Helsinki-NLP/OPUS-MT-testsets", *terms, paths, _TATOEBA_REVISION))
    return sources


# For each language, its tagged text and then its translations.
CATALOGUE = {
    language: [tagged, *(_translations(language, _CODES[language]) if language in _CODES else [])]
    for language, tagged in sorted(_tagged().items())
}
