"""Scores a model, and each of its members, on gold examples."""

from collections.abc import Sequence

from med_jax.config import Search
from med_jax.data.examples import Example
from med_jax.evaluation import Evaluation, ModelEvaluation, are_right, score
from med_jax.inference.predictor import Predictor


def score_model(predictor: Predictor, gold: Sequence[Example]) -> ModelEvaluation:
    new, seen = predictor.saved.split_seen(gold)
    apart = score_answers(predictor, seen) if seen else None
    return ModelEvaluation(**vars(score_answers(predictor, new)), seen=apart)


def score_answers(predictor: Predictor, gold: Sequence[Example]) -> Evaluation:
    """Scores all rows alike, as a shared task does, whether or not training had them."""
    queries = [example.query for example in gold]
    return score(gold, dict(zip(queries, predictor.answers(queries, Search()), strict=True)))


def score_members(predictor: Predictor, gold: Sequence[Example]) -> list[float]:
    usable = [example for example in gold if not predictor.why_unreadable(example.query)]
    if not usable:
        return [0.0] * predictor.decoder.size
    encoded = predictor.featurizer.encode([example.query for example in usable])
    hypotheses = predictor.decoder.hypotheses(encoded, predictor.saved.config.beam_size)
    return [
        100 * sum(are_right(usable, [form for (form, _), *_ in of_member])) / len(gold)
        for of_member in zip(*hypotheses, strict=True)
    ]
