"""Where the public inflection data is, and under what terms."""

from pathlib import Path

from med_jax.core.io.chunks import Source
from med_jax.core.io.formats import Reader
from med_jax.core.io.text import Text
from med_jax.core.storage import downloads
from med_jax.core.storage.downloads import DownloadOptions, Repository
from med_jax.formats.base import Guide, TableOptions
from med_jax.formats.reading import FORMATS

_EIGHT = ("arabic", "finnish", "georgian", "german", "navajo", "russian", "spanish", "turkish")
_FIVE = ("amh", "grc", "heb", "jap", "swa")
_PARTS = ("train", "dev", "test")
_TERMS = "the repository states no licence; the data derives from Wiktionary and UniMorph"

# Each file is pinned to a commit that is known to hold it.
_2016 = [
    f"ccfec6a85d07c5f7925551e53b8f11895a051daf/data/{language}-task2-{part}"
    for language in _EIGHT
    for part in _PARTS
]
_2017 = [
    f"cc262c2a20a2f2886d009f218709e3f946786798/all/task1/{language}-{part}"
    for language in _EIGHT
    for part in ("train-low", "train-medium", "train-high", "dev")
] + [
    f"519bb1677a7c747b3863d37069ffd395062288d8/answers/task1/{language}-uncovered-test"
    for language in _EIGHT
]
_2023 = [
    f"{commit}/part1/data/{language}.{part}"
    for language in _FIVE
    for part, commit in [
        ("trn", "80138f029bc24eedc5ec7b84b8d9e04fc3013fd9"),
        ("dev", "80138f029bc24eedc5ec7b84b8d9e04fc3013fd9"),
        ("tst", "511716701f566bc2ebad13b9288dbe79d318b837"),
    ]
]
_VERBS = {
    f"german-verbs/{part}": "44fad3a5fe3cc5e16325cd1dc8e94c29c0056ac2/data/ddn13/"
    f"base_forms_de_verb_{part}.txt.sigmorphon_format.txt"
    for part in _PARTS
}


def _named(folder: str, paths: list[str]) -> dict[str, str]:
    return {f"{folder}/{path.rpartition('/')[2]}": path for path in paths}


CATALOGUE = {
    "sigmorphon2016": [
        Repository(
            "violet-zct/MSVED-morph-reinflection",
            "Cotterell et al. 2016, as copied from ryancotterell/sigmorphon2016",
            _TERMS,
            _named("sigmorphon2016", _2016),
        )
    ],
    "conll2017": [
        Repository(
            "sigmorphon/conll2017", "Cotterell et al. 2017", _TERMS, _named("conll2017", _2017)
        )
    ],
    "sigmorphon2023": [
        Repository(
            "sigmorphon/2023InflectionST",
            "Goldman et al. 2023",
            _TERMS,
            _named("sigmorphon2023", _2023),
        )
    ],
    "german-verbs": [
        Repository(
            "kitsing/morphological-reinflection",
            "Durrett & DeNero 2013, as in roeeaharoni/morphological-reinflection",
            _TERMS,
            _VERBS,
        )
    ],
}


def download(options: DownloadOptions) -> None:
    """Fetch public inflection data, and print its terms.

    Files that are there already are kept.
    """

    def require_examples(path: Path, text: Text) -> None:
        Reader(Source(path, text), FORMATS, Guide(TableOptions(separator="tab"))).head.examples()

    downloads.download(CATALOGUE, options, require_examples)
