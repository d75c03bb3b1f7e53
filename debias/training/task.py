"""Trains the tagger: prepares the data and tagsets, and hands them to the shared training loop."""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from typing import Any

import jax

from debias.config import PRESETS, Config
from debias.data.corpus import MAX_TAGS, Corpus
from debias.data.tags import UNLABELLED, one_tagset
from debias.formats.projection_file import Projection
from debias.formats.tag_maps import TagMap
from debias.network.loss import batch_loss
from debias.network.model import initial_weights
from debias.saved_model import KIND, SavedModel
from debias.tagger import Tagger, build_model
from debias.training.batches import WindowFeed
from debias.training.training_set import TrainingSet
from med_jax.core.errors import UserError, counted, listed, option
from med_jax.core.io import privacy
from med_jax.core.io.paths import PathLike, local_path
from med_jax.core.runtime import devices, hosts
from med_jax.core.runtime.member_axis import Tree
from med_jax.core.storage import folder
from med_jax.core.training import loop, members
from med_jax.core.values import describe

logger = logging.getLogger(__name__)


def train(
    gold: Corpus | Sequence[Corpus],
    model_dir: PathLike,
    config: Config = PRESETS["default"],
    *,
    projection: Projection | None = None,
    dev: Corpus | None = None,
    tag_map: TagMap | None = None,
    projected_tag_map: TagMap | None = None,
    show_progress: bool = True,
) -> Tagger:
    """Trains a tagger in a folder, or resumes training it there.

    Args:
        gold: a tagged text from `read_corpus`, or a list of them.
        model_dir: the folder to save the model in.
        config: the settings of the network and its training.
        projection: text with projected tags. Without it, the tagger learns from `gold` alone.
        dev: a tagged text to score during and after training. It has no effect on the model.
        tag_map: maps the gold tags to those that the model should output.
        projected_tag_map: maps the projected tags. If the model learns the mapped gold tags, this
            defaults to `tag_map`, provided that covers the projected tags.
        show_progress: whether to show the progress of training.

    Returns:
        The trained tagger.

    Raises:
        UserError: if a text has no tags, `config.method` does not suit the data, or the folder
            holds a run with other data or settings.

    Example:
        >>> from debias import Config, read_corpus, train
        >>> gold = read_corpus("launch/samples/spanish-gold.txt")
        >>> config = Config(steps=20, ensemble_size=1)
        >>> tagger = train(gold, "runs/quick-tagger", config, show_progress=False)
        >>> set(tagger.tags) == gold.tagset
        True
    """
    devices.claim_process()
    corpora: list[Any] = list(gold) if isinstance(gold, list | tuple) else [gold]
    path = local_path(model_dir)
    for corpus in [*corpora, *filter(None, [dev])]:
        if not isinstance(corpus, Corpus):
            raise UserError(f"Expected a result of read_corpus, not {describe(corpus)}.")
        corpus.require_tags()
    config = folder.settings_to_resume(path, KIND, config)
    saved, data = prepare(Corpus.joined(corpora), config, projection, tag_map, projected_tag_map)
    dev = tag_map.apply(dev) if dev and tag_map else dev
    stored = saved.to_store(folder.fingerprint([data.fingerprint(), saved.output_tags]))
    sources = [*(corpus.path for corpus in corpora), *(projection.sources if projection else ())]
    with privacy.derived_from(sources):
        task = build_task(saved, data, dev)
        weights = loop.train(task, path, stored, {}, show_progress=show_progress)
    tagger = Tagger(saved, weights)
    if dev and hosts.is_first():
        logger.info("On %s, %.1f%% of the tags are right.", dev.path, tagger.score(dev).accuracy)
    return tagger


def prepare(
    gold: Corpus,
    config: Config,
    projection: Projection | None = None,
    tag_map: TagMap | None = None,
    projected_tag_map: TagMap | None = None,
) -> tuple[SavedModel, TrainingSet]:
    """Applies the tag maps, chooses the tagsets for `config.method`, and encodes the data."""
    gold.require_tags()
    if not projection and config.method in ("projected", "union"):
        needed = option("projected", python="projection")
        raise UserError(f"{option('method', config.method)} needs {needed}.")
    if not projection or config.method == "annotated":
        config, projection = dataclasses.replace(config, method="annotated"), Projection([])
    tokenizer = gold.tokenizer()
    projection = projection.split_like(tokenizer)

    shares_tags = config.method in ("projected", "union")
    maps_first = not config.fine_tags or (shares_tags and not gold.tagset <= projection.tagset)
    if tag_map and maps_first:
        gold = tag_map.apply(gold)
        if not projected_tag_map and not tag_map.unknown(projection.tagset):
            projected_tag_map = tag_map
    elif tag_map:
        tag_map.warn_of_unknown(gold.tagset, gold.path)
    if projected_tag_map and (maps_first or not shares_tags):
        projected_tag_map.warn_of_unknown(projection.tagset, "the projection")
        projection = projection.renamed(projected_tag_map)

    tags, projected_tags = sorted(gold.tagset), sorted(projection.tagset)
    if len(projected_tags) > MAX_TAGS:
        raise UserError(f"The projection has over {MAX_TAGS:,} tags. Was its source tagged text?")
    if shares_tags:
        _check_shared(gold.tagset, projection.tagset, config.method)
        own = gold.tagset if config.method == "union" else set()
        tags = projected_tags = sorted(own | projection.tagset)
    sentences = [] if config.method == "projected" else [s for s in gold.sentences if s.words]
    data = TrainingSet(sentences, projection.sentences, tags, projected_tags, config)
    logger.info(
        "Read %s and %s.",
        counted(sum(tag != UNLABELLED for s in sentences for tag in s.tags), "gold tag"),
        counted(len(projection.sentences), "projected sentence"),
    )
    saved = SavedModel(
        config=data.config,
        features=data.features,
        tokenizer=tokenizer,
        tags=tags,
        output_tags=list(map(tag_map, tags)) if tag_map and not maps_first else tags,
        projected_tags=projected_tags if config.method == "debias" else [],
        tag_column=gold.tag_column,
    )
    return saved, data


def _check_shared(gold: set[str], projected: set[str], method: str) -> None:
    """Refuses different tagsets, for a method that treats projected tags as gold ones."""
    if not one_tagset(gold, projected):
        raise UserError(
            f"{option('method', method)} needs one tagset, and the projection lacks the gold tags "
            f"{listed(sorted(gold - projected))}. Map both to one with {option('tag_map')} and "
            f"{option('projected_tag_map')}, or use {option('method', 'debias')}."
        )


def build_task(saved: SavedModel, data: TrainingSet, dev: Corpus | None = None) -> members.Task:
    """Returns what the training loop needs: the initializer, loss, batches and evaluation."""
    model = build_model(saved)

    def initialize(key: jax.Array) -> Tree:
        weights = initial_weights(model, key)
        return weights | {"bias": data.initial_bias()} if model.projected_tags else weights

    def evaluate(weights: Tree) -> dict[str, float]:
        assert dev is not None
        return {"dev_accuracy": Tagger(saved, weights).score(dev).accuracy or 0.0}

    return members.Task(
        settings=saved.config,
        initialize=initialize,
        loss=functools.partial(batch_loss, model),
        feed=lambda: WindowFeed(data),
        evaluate=evaluate if dev else None,
    )
