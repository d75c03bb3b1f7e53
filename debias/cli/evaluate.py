"""`debias evaluate`: scores predicted tags."""

import dataclasses
import json

from debias import evaluation
from debias.data.corpus import Corpus
from debias.formats.reading import CorpusOptions
from med_jax.core.io import files
from med_jax.core.io.paths import STANDARD_STREAM
from med_jax.core.settings import INPUT, required, setting


@dataclasses.dataclass(frozen=True, kw_only=True)
class EvaluateOptions(CorpusOptions):
    """The flags of `debias evaluate`."""

    gold: str = required("The text with the right tags.", path=INPUT)
    predictions: str = required(
        "The same words with predicted tags, or - for standard input.", path=INPUT
    )
    tag_map: str | None = setting(None, "A map to apply to the tags of both.", path=INPUT)
    train: tuple[str, ...] = setting(
        (),
        "The gold text that the tagger learned from, to score known and unknown words.",
        path=INPUT,
    )
    json: bool = setting(False, "Print one JSON object instead of tables.")
    by_tag: bool = setting(True, "Add tables of the tags and their commonest confusions.")


def evaluate(options: EvaluateOptions) -> None:
    """Score predicted tags against the right ones."""
    gold, predictions = map(options.read_tagged, (options.gold, options.predictions))
    if tag_map := options.read_map(options.tag_map):
        gold, predictions = tag_map.apply(gold), tag_map.apply(predictions)
    texts = list(map(options.read_tagged, options.train))
    result = evaluation.evaluate(gold, predictions, Corpus.joined(texts) if texts else None)
    if options.json:
        lines = [json.dumps(dataclasses.asdict(result), ensure_ascii=False)]
    else:
        lines = evaluation.format_report(result, by_tag=options.by_tag)
    files.write_lines(STANDARD_STREAM, lines)
