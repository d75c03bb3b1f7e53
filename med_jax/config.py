"""MED's settings and presets."""

import dataclasses
from typing import Self

from med_jax.core.settings import TrainingSettings, setting

_EPOCHS = 25
_FEWEST_STEPS, _MOST_STEPS = 2_000, 10_000


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(TrainingSettings):
    """A recipe: the network, its training and its decoding. It is saved with the model."""

    embedding_size: int = setting(64, "Width of the embeddings.", at_least=1)
    hidden_size: int = setting(100, "Units of each GRU and of the attention.", at_least=1)
    maxout_size: int = setting(64, "Outputs of the maxout layer.", at_least=1)
    initialization: str = setting("random", "Initial weights.", choices=("random", "identity"))
    dropout: float = setting(0.2, "Share of features dropped in training.", at_least=0, below=1)
    label_smoothing: float = setting(
        0.1, "Share of each label spread over the alphabet.", at_least=0, below=1
    )
    beam_size: int = setting(1, "Width of each member's search.", at_least=1, below=101)
    voting: str = setting(
        "probability",
        "What a member's vote weighs: its probability for the form, or one.",
        choices=("probability", "majority"),
    )

    def sized_for(self, example_count: int) -> Self:
        """This recipe with a definite number of steps."""
        scaled = round(_EPOCHS * example_count / self.batch_size / 100) * 100
        steps = self.steps or min(max(scaled, _FEWEST_STEPS), _MOST_STEPS)
        return dataclasses.replace(self, steps=steps)


PRESETS = {
    "default": Config(),
    "paper": Config(
        steps=20_000,
        batch_size=20,
        optimizer="adadelta",
        learning_rate=1.0,
        schedule="constant",
        weight_decay=0.0,
        embedding_size=300,
        hidden_size=100,
        maxout_size=50,
        initialization="identity",
        dropout=0.0,
        label_smoothing=0.0,
        voting="majority",
    ),
}
