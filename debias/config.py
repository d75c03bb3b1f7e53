"""The tagger's settings and presets."""

import dataclasses
from typing import Self

from med_jax.core.settings import TrainingSettings, setting, with_default

_GOLD_EPOCHS, _PROJECTED_EPOCHS = 12, 4
_FEWEST_STEPS, _MOST_STEPS = 400, 6000


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(TrainingSettings):
    """The settings of the network and its training. They are saved with the model.

    Gold text is tagged by hand; projected text has tags copied from its translation. A training
    step takes `gold_batch_size` windows of gold text and `batch_size` of projected text, or
    `batch_size` windows of gold text if there is no other. `Config()` is the default preset.

    Example:
        >>> from debias import Config
        >>> Config(steps=500).method
        'debias'
    """

    ensemble_size: int = with_default("ensemble_size", 2)
    batch_size: int = with_default("batch_size", 24)
    learning_rate: float = with_default("learning_rate", 0.01)
    weight_decay: float | None = with_default("weight_decay", 0.3)
    method: str = setting(
        "debias",
        "What to learn from: gold and, through A, projected tags; gold alone; projected alone; or "
        "both as if they were gold.",
        choices=("debias", "annotated", "projected", "union"),
    )
    pooled_union: bool = setting(
        False,
        "With --method=union, weigh each gold word as one projected word, not each text alike.",
    )
    gold_batch_size: int = setting(4, "Windows of gold text beside the projected ones.", at_least=1)
    window: int = setting(32, "Tokens in a window.", at_least=4)
    gold_stage: float = setting(
        0.0, "Share of the steps, at the start, that use gold alone.", at_least=0, below=1
    )
    subwords: bool = setting(True, "Add prefixes, suffixes and word shape to each embedding.")
    embedding_size: int = setting(64, "Width of the embeddings.", at_least=1)
    hidden_size: int = setting(64, "Units of each LSTM.", at_least=1)
    dropout: float = setting(0.5, "Share of activations dropped in training.", at_least=0, below=1)
    word_dropout: float = setting(
        0.25, "Share of words and sub-words read as unknown in training.", at_least=0, below=1
    )
    least_count: int = setting(
        5, "Times that projected text must show a word or sub-word for it to be known.", at_least=1
    )
    fine_tags: bool = setting(
        True, "Learn the gold tags themselves, and apply --tag_map only to the output."
    )
    lexicon_weight: float = setting(
        1.0, "Weight of holding words in projected text to the tags they have in gold.", at_least=0
    )
    neighbour_weight: float = setting(
        1.5, "Weight of predicting the next and the previous word.", at_least=0
    )
    soft_labels: bool = setting(
        False, "Learn from unaligned tokens too, with the source sentence's tag frequencies."
    )
    bias_start: str = setting(
        "estimate",
        "Initial A: estimated from the words that gold and projected text share, or the identity "
        "if they have one tagset.",
        choices=("estimate", "identity"),
    )

    def sized_for(self, gold_tokens: int, projected_tokens: int) -> Self:
        """Chooses the number of training steps from the size of the data, unless it is set.

        Args:
            gold_tokens: the length of the gold text.
            projected_tokens: the length of the projected text.

        Returns:
            A copy in which `steps` is set.

        Example:
            >>> from debias import Config
            >>> Config().sized_for(gold_tokens=1000, projected_tokens=0).steps
            400
        """
        gold_rows = self.gold_batch_size if projected_tokens else self.batch_size
        windows = max(
            _GOLD_EPOCHS * gold_tokens / gold_rows,
            _PROJECTED_EPOCHS * projected_tokens / self.batch_size,
        )
        scaled = min(max(round(windows / self.window / 100) * 100, _FEWEST_STEPS), _MOST_STEPS)
        return dataclasses.replace(self, steps=self.steps or scaled)


PRESETS = {
    "default": Config(),
    "paper": Config(
        ensemble_size=1,
        steps=3000,
        pooled_union=True,
        batch_size=8,
        gold_batch_size=1,
        optimizer="sgd",
        learning_rate=1.0,
        weight_decay=0.0,
        clip_norm=5.0,
        gold_stage=0.2,
        subwords=False,
        embedding_size=128,
        hidden_size=128,
        dropout=0.0,
        word_dropout=0.02,
        least_count=3,
        fine_tags=False,
        lexicon_weight=0.0,
        neighbour_weight=0.0,
        soft_labels=True,
        bias_start="identity",
    ),
}
