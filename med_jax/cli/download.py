"""`med-jax download`."""

from pathlib import Path

from med_jax.core import downloads
from med_jax.core.downloads import DownloadOptions
from med_jax.core.text import Text
from med_jax.public_data import CATALOGUE
from med_jax.tables.reading import TableReader


def download(options: DownloadOptions) -> None:
    """Fetch public inflection data, and print its terms.

    Files that are there already are kept.
    """
    downloads.download(CATALOGUE, options, _require_examples)


def _require_examples(path: Path, text: Text) -> None:
    reader = TableReader(separator="tab")
    reader.table_of(reader.split(path, text)).examples()
