"""`med-jax download`."""

from med_jax.core import downloads
from med_jax.core.downloads import DownloadOptions, Source

_EIGHT = ("arabic", "finnish", "georgian", "german", "navajo", "russian", "spanish", "turkish")
_PARTS = ("train", "dev", "test")
_WIKTIONARY = "derived from Wiktionary and UniMorph, CC BY-SA 3.0"


def _named(folder: str, paths: list[str]) -> dict[str, str]:
    return {f"{folder}/{path.rpartition('/')[2]}": path for path in paths}


_2016 = [f"data/{language}-task2-{part}" for language in _EIGHT for part in _PARTS]
_2017 = [
    path.format(language)
    for language in _EIGHT
    for path in (
        *(f"all/task1/{{}}-{part}" for part in ("train-low", "train-medium", "train-high", "dev")),
        "answers/task1/{}-uncovered-test",
    )
]
_2023 = [
    f"part1/data/{language}.{part}"
    for language in ("amh", "grc", "heb", "jap", "swa")
    for part in ("trn", "dev", "tst")
]
_VERBS = {
    f"german-verbs/{part}": f"data/ddn13/base_forms_de_verb_{part}.txt.sigmorphon_format.txt"
    for part in _PARTS
}
CATALOGUE = {
    name: [Source(repository, credit, _WIKTIONARY, _named(name, paths))]
    for name, repository, credit, paths in [
        ("sigmorphon2016", "ryancotterell/sigmorphon2016", "Cotterell et al. 2016", _2016),
        ("conll2017", "sigmorphon/conll2017", "Cotterell et al. 2017", _2017),
        ("sigmorphon2023", "sigmorphon/2023InflectionST", "Goldman et al. 2023", _2023),
    ]
} | {
    "german-verbs": [
        Source(
            "roeeaharoni/morphological-reinflection", "Durrett & DeNero 2013", _WIKTIONARY, _VERBS
        )
    ]
}


def download(options: DownloadOptions) -> None:
    """Fetch public inflection data from its publishers, and print its licences.

    Files that are there already are kept.
    """
    downloads.download(CATALOGUE, options)
