"""A tagger but for its weights. Reading it does not import JAX."""

import dataclasses
from pathlib import Path
from typing import Self

from debias.config import Config
from debias.data.tokenizer import Tokenizer
from debias.features.word_features import Features
from med_jax.core.storage import folder

KIND = "debias"


@dataclasses.dataclass(frozen=True)
class SavedModel:
    """All that a tagger took from its settings and its training data.

    Attributes:
        tags: the tags that the network learned, and the rows of A.
        output_tags: for each of `tags`, the tag that is given for it.
        projected_tags: the columns of A; none if the model has no A.
        tag_column: the CoNLL-U column that the gold tags came from.
    """

    config: Config
    features: Features
    tokenizer: Tokenizer
    tags: list[str]
    output_tags: list[str]
    projected_tags: list[str]
    tag_column: str

    @classmethod
    def read(cls, model_dir: Path) -> Self:
        stored = folder.read_description(model_dir, KIND)
        with folder.reading(model_dir / folder.DESCRIPTION):
            tables = dict(stored.tables)
            features = Features(**tables.pop("features"))
            tokenizer = Tokenizer(**tables.pop("tokenizer"))
            return cls(Config.from_stored(stored.settings), features, tokenizer, **tables)

    def to_store(self, data: str) -> folder.Description:
        tables = dataclasses.asdict(self)
        return folder.Description(KIND, tables.pop("config"), data, tables)
