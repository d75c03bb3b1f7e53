"""Everything saved with a tagger except its weights. Reading it does not import JAX."""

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
    """A tagger's settings, and the vocabulary and tagsets that it took from its training data.

    Attributes:
        tags: the tags that the network learned, which are also the rows of the bias matrix A.
        output_tags: for each of `tags`, the tag to output, after any tag map.
        projected_tags: the columns of A; empty if the model has no A.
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
        """Reads a model folder, without loading its weights.

        Args:
            model_dir: a folder made by `train`.

        Returns:
            The model's settings, vocabulary and tagsets.

        Raises:
            UserError: if the folder holds no tagger, or its files are damaged.

        Example:
            >>> from pathlib import Path
            >>> from debias import SavedModel
            >>> SavedModel.read(Path("runs/tagger/model")).tag_column
            'upos'
        """
        stored = folder.read_description(model_dir, KIND)
        with folder.reading(model_dir / folder.DESCRIPTION):
            tables = dict(stored.tables)
            features = Features(**tables.pop("features"))
            tokenizer = Tokenizer(**tables.pop("tokenizer"))
            return cls(Config.from_stored(stored.settings), features, tokenizer, **tables)

    def to_store(self, data: str) -> folder.Description:
        """Converts this to the form in which a model folder stores it.

        Args:
            data: a fingerprint of the training data, which a resumed run must match.

        Returns:
            The content of the folder's `model.json`.

        Example:
            >>> from debias import Tagger
            >>> tagger = Tagger.load("runs/tagger/model")
            >>> tagger.saved.to_store("fingerprint").settings["method"]
            'debias'
        """
        tables = dataclasses.asdict(self)
        return folder.Description(KIND, tables.pop("config"), data, tables)
