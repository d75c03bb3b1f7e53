import dataclasses
import random

import jax
import numpy as np
import pytest

from debias import PRESETS, Projection, Tagger
from debias.data.projection import ProjectedSentence
from debias.formats.base import Guide
from debias.formats.reading import parse_corpus
from debias.network.loss import Batch, GoldTargets, ProjectedTargets, batch_loss
from debias.network.model import BiasedTagger, initial_weights
from debias.training.batches import WindowFeed
from debias.training.task import build_task, prepare
from med_jax.core.io.formats import FileOptions
from med_jax.core.io.text import Text
from med_jax.core.runtime import member_axis
from med_jax.core.training.members import Trainer
from tests.helpers import assert_gradient, flat, in_float64, random_weights
from tests.reference import tagger as reference

KEY = jax.random.key(0)
SIZES = {"embedding_size": 6, "hidden_size": 5, "dropout": 0.0}
PAPER, DEFAULT = (dataclasses.replace(PRESETS[name], **SIZES) for name in ("paper", "default"))
loss_and_gradient = jax.jit(jax.value_and_grad(batch_loss, argnums=1), static_argnums=0)


def network(config):
    """Three gold tags and four projected ones."""
    model = BiasedTagger(config, feature_count=20, gold_tags=3, projected_tags=4)
    return model, random_weights(model, initialize=initial_weights)


def random_batch(gaps=()):
    """One gold row and one projected row of seven positions, with soft projected labels."""
    rng = np.random.default_rng(0)
    is_word = np.ones((7, 2), bool)
    is_word[list(gaps)] = False
    labelled = is_word[:, :1, None]
    return Batch(
        features=rng.integers(20, size=(7, 2, 3), dtype=np.int32),
        is_word=is_word,
        classes=rng.integers(256, size=(7, 2), dtype=np.int32),
        targets=[
            GoldTargets(
                np.float32(np.eye(3)[rng.integers(3, size=(7, 1))] * labelled), np.float32(1)
            ),
            ProjectedTargets(
                labels=np.float32(rng.dirichlet(np.ones(4), size=(7, 1)) * labelled),
                allowed=np.float32(np.eye(3)[rng.integers(3, size=(7, 1))]),
                trust=rng.random((7, 1), np.float32),
            ),
        ],
    )


def papers_loss(weights, batch, sentences):
    gold = [(batch.features[s, 0], batch.targets[0].labels[s, 0]) for s in sentences]
    projected = [(batch.features[s, 1], batch.targets[1].labels[s, 0]) for s in sentences]
    return reference.papers_loss(weights, gold, projected)


def test_the_papers_loss_and_gradient_follow_the_equations_for_sentences_that_share_a_row():
    (model, weights), batch = network(PAPER), random_batch(gaps=[3])
    sentences = [slice(0, 3), slice(4, 7)]
    loss, gradient = loss_and_gradient(model, weights, batch, KEY)
    assert loss == pytest.approx(papers_loss(in_float64(weights), batch, sentences), rel=1e-5)
    assert_gradient(gradient, lambda w: papers_loss(w, batch, sentences), weights)


def test_the_defaults_loss_and_gradient_follow_the_equations():
    (model, weights), batch = network(DEFAULT), random_batch()

    def expected(w):
        lexicon = reference.lexicon_loss(
            w, batch.features[:, 1], batch.targets[1].allowed[:, 0], batch.targets[1].trust[:, 0]
        )
        neighbours = [
            reference.neighbour_loss(w, batch.features[:, b], batch.classes[:, b]) for b in (0, 1)
        ]
        extra = DEFAULT.lexicon_weight * lexicon + DEFAULT.neighbour_weight * np.mean(neighbours)
        return papers_loss(w, batch, [slice(7)]) + extra

    loss, gradient = loss_and_gradient(model, weights, batch, KEY)
    assert loss == pytest.approx(expected(in_float64(weights)), rel=1e-4)
    assert_gradient(gradient, expected, weights)


@pytest.mark.parametrize("config", [PAPER, DEFAULT], ids=["paper", "default"])
def test_projected_tags_reach_the_network_only_through_a(config):
    (model, weights), batch = network(config), random_batch()

    def change_in_gradient(weights):
        gold, projected = batch.targets
        projected = projected._replace(labels=np.roll(projected.labels, 1, axis=-1))
        relabelled = batch._replace(targets=[gold, projected])
        first, second = (loss_and_gradient(model, weights, b, KEY)[1] for b in (batch, relabelled))
        bias = np.abs(first.pop("bias") - second.pop("bias")).max()
        return bias, np.abs(flat(first) - flat(second)).max()

    assert min(change_in_gradient(weights)) > 1e-3
    bias, rest = change_in_gradient(weights | {"bias": np.zeros((3, 4), np.float32)})
    assert bias > 1e-3
    assert rest == 0


CONFUSION = np.array([[0.8, 0.1, 0.1, 0.0], [0.0, 0.1, 0.3, 0.6], [0.1, 0.8, 0.0, 0.1]])


def planted_language():
    """Word n has gold tag n % 3. Gold shows a third of the words; projection shows all."""
    rng = random.Random(0)
    lines = [" ".join(f"w{n}|G{n % 3}" for n in rng.choices(range(12), k=6)) for _ in range(20)]
    sentences = []
    for _ in range(1500):
        numbers = rng.choices(range(36), k=6)
        tags = [f"P{rng.choices(range(4), CONFUSION[n % 3])[0]}" for n in numbers]
        sentences.append(
            ProjectedSentence([f"w{n}" for n in numbers], tags, dict.fromkeys(tags, 1), 1)
        )
    return parse_corpus("gold", Text("\n".join(lines)), Guide(FileOptions())), Projection(sentences)


def test_a_recovers_a_planted_confusion_from_zero_and_teaches_words_that_gold_lacks():
    config = dataclasses.replace(
        PRESETS["paper"],
        embedding_size=16,
        hidden_size=16,
        steps=800,
        word_dropout=0.0,
        optimizer="adamw",
        learning_rate=0.03,
        schedule="cosine",
    )
    gold, projection = planted_language()
    saved, data = prepare(gold, config, projection)
    data.initial_bias = lambda: np.zeros(np.shape(CONFUSION), np.float32)
    trainer = Trainer(build_task(saved, data))
    trainer.advance(range(config.steps))
    tagger = Tagger(saved, trainer.state().weights)
    np.testing.assert_allclose(tagger.bias_matrix().probabilities(), CONFUSION, atol=0.1)
    assert tagger.tag_batch([[f"w{n}" for n in range(12, 36)]]) == [["G0", "G1", "G2"] * 8]


@pytest.mark.parametrize("config", [DEFAULT, PAPER], ids=["default", "paper"])
def test_between_two_tagsets_a_starts_near_the_planted_confusion(config):
    gold, projection = planted_language()
    estimate = prepare(gold, config, projection)[1].initial_bias()
    np.testing.assert_allclose(jax.nn.softmax(estimate), CONFUSION, atol=0.05)


def test_within_one_tagset_the_paper_starts_a_as_the_identity():
    gold, projection = planted_language()
    projection = projection.renamed({"P0": "G0", "P1": "G2", "P2": "G1", "P3": "G3"}.get)
    np.testing.assert_array_equal(prepare(gold, PAPER, projection)[1].initial_bias(), np.eye(3, 4))


def test_the_first_stage_and_each_method_see_their_own_text():
    gold, projection = planted_language()
    projection = projection.renamed({"P0": "G0", "P1": "G2", "P2": "G1", "P3": "G1"}.get)

    def batch(step, **changes):
        config = dataclasses.replace(PAPER, steps=100, **changes)
        made = WindowFeed(prepare(gold, config, projection)[1]).batch(0, step)
        rows = {type(targets): targets.labels.shape[1] for targets in made.targets}
        weight = getattr(made.targets[0], "weight", 1)
        return rows.get(GoldTargets, 0), rows.get(ProjectedTargets, 0), pytest.approx(float(weight))

    assert batch(19) == batch(19, method="union") == (1, 0, 1)
    assert batch(20) == batch(20, method="union", pooled_union=False) == (1, 8, 1)
    assert batch(20, method="union") == (1, 8, 20 / 1500)
    assert batch(0, method="projected") == (0, 8, 1)
    assert batch(50, method="annotated") == (8, 0, 1)


@pytest.mark.parametrize(("config", "soft"), [(PAPER, [0.75, 0.25]), (DEFAULT, [0, 0])])
def test_an_unaligned_word_has_the_sentences_frequencies_in_the_papers_recipe(config, soft):
    projection = Projection([ProjectedSentence(["x", "y"], ["B", None], {"A": 3, "B": 1}, 1)])
    data = prepare(parse_corpus("gold", Text("z|A w|B"), Guide(FileOptions())), config, projection)[
        1
    ]
    labels = WindowFeed(data).batch(0, data.config.steps - 1).targets[-1].labels[:, 0].tolist()
    start = labels.index([0, 1])
    assert labels[start : start + 3] == [[0, 1], soft, [0, 0]]


def test_packed_tagging_equals_the_equations_on_each_sentence_alone():
    gold, projection = planted_language()
    saved, data = prepare(gold, DEFAULT, projection)
    model = BiasedTagger(DEFAULT, data.features.count, 3, 4)
    members = [random_weights(model, seed, 0.3, initial_weights) for seed in range(2)]
    rng = random.Random(0)
    lengths = [3, 0, 127, 128, 1, 300, *rng.choices(range(1, 40), k=40)]
    sentences = [[f"w{rng.randrange(50)}" for _ in range(length)] for length in lengths]
    results = Tagger(saved, member_axis.stack(members)).probabilities(sentences)
    assert [len(result) for result in results] == lengths
    for words, result in zip(sentences, results, strict=True):
        if words:
            features = data.features.encode(words)
            expected = np.mean(
                [reference.probabilities(in_float64(m), features) for m in members], 0
            )
            np.testing.assert_allclose(result, expected, atol=1e-5)
