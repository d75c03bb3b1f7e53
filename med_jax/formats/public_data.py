"""The catalogue of public inflection data sets, and the `med-jax download` command."""

from pathlib import Path

from med_jax.core.io.chunks import Source
from med_jax.core.io.formats import Reader
from med_jax.core.io.text import Text
from med_jax.core.storage import downloads
from med_jax.core.storage.downloads import DownloadOptions, Repository
from med_jax.formats.base import Guide, TableOptions
from med_jax.formats.reading import FORMATS

_LANGUAGES = ("arabic", "finnish", "georgian", "german", "navajo", "russian", "spanish", "turkish")
_LANGUAGES_2023 = ("amh", "grc", "heb", "jap", "swa")
_PARTS = ("train", "dev", "test")
_TERMS = "the repository states no licence; the data derives from Wiktionary and UniMorph"

# Paths are COMMIT/PATH: each file is pinned to a commit that is known to hold it.
_2016 = [
    f"ccfec6a85d07c5f7925551e53b8f11895a051daf/data/{language}-task2-{part}"
    for language in _LANGUAGES
    for part in _PARTS
]
_2017 = [
    f"cc262c2a20a2f2886d009f218709e3f946786798/all/task1/{language}-{part}"
    for language in _LANGUAGES
    for part in ("train-low", "train-medium", "train-high", "dev")
] + [
    f"519bb1677a7c747b3863d37069ffd395062288d8/answers/task1/{language}-uncovered-test"
    for language in _LANGUAGES
]
_2023 = [
    f"{commit}/part1/data/{language}.{part}"
    for language in _LANGUAGES_2023
    for part, commit in [
        ("trn", "80138f029bc24eedc5ec7b84b8d9e04fc3013fd9"),
        ("dev", "80138f029bc24eedc5ec7b84b8d9e04fc3013fd9"),
        ("tst", "511716701f566bc2ebad13b9288dbe79d318b837"),
    ]
]
_VERBS = {
    part: "44fad3a5fe3cc5e16325cd1dc8e94c29c0056ac2/data/ddn13/"
    f"base_forms_de_verb_{part}.txt.sigmorphon_format.txt"
    for part in _PARTS
}


def _by_name(paths: list[str]) -> dict[str, str]:
    return {path.rpartition("/")[2]: path for path in paths}


# For each data set: its GitHub repository, whom to credit, and its paths by local file name.
_SETS = {
    "sigmorphon2016": (
        "violet-zct/MSVED-morph-reinflection",
        "Cotterell et al. 2016, as copied from ryancotterell/sigmorphon2016",
        _by_name(_2016),
    ),
    "conll2017": ("sigmorphon/conll2017", "Cotterell et al. 2017", _by_name(_2017)),
    "sigmorphon2023": ("sigmorphon/2023InflectionST", "Goldman et al. 2023", _by_name(_2023)),
    "german-verbs": (
        "kitsing/morphological-reinflection",
        "Durrett & DeNero 2013, as in roeeaharoni/morphological-reinflection",
        _VERBS,
    ),
}
CATALOGUE = {
    name: [Repository(repository, credit, _TERMS, {f"{name}/{f}": paths[f] for f in paths})]
    for name, (repository, credit, paths) in _SETS.items()
}


def download(options: DownloadOptions) -> None:
    """Fetch public inflection data, and print its terms.

    Files that are there already are kept.
    """

    def require_examples(path: Path, text: Text) -> None:
        Reader(Source(path, text), FORMATS, Guide(TableOptions(separator="tab"))).head.examples()

    downloads.download(CATALOGUE, options, require_examples)
