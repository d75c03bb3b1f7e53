"""Runs every member over many words, in batches of similar length: to search, or to score."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

import jax
import numpy as np

from med_jax.core.arrays import batching
from med_jax.core.arrays.batching import Selection
from med_jax.core.runtime import devices, member_axis
from med_jax.core.runtime.member_axis import Tree
from med_jax.features.scheme import Encoded
from med_jax.inference.voting import Hypotheses
from med_jax.network.inputs import Batch, Inputs
from med_jax.network.loss import log_probabilities
from med_jax.network.model import Med, start_decoding
from med_jax.network.search import Beams, search

# A CPU is fastest while a batch's annotations fit in its cache.
_CPU_BATCH, _ACCELERATOR_BATCH = 128, 4096
# With rescoring, these members are asked first: one for each direction.
FIRST_PAIR = range(2)
# So many of the members' forms are scored by all of them.
FINALISTS = 3


@functools.partial(jax.jit, static_argnames=("model", "longest", "beam_size"))
def decode_batch(
    model: Med, weights: Tree, inputs: Inputs, limits: jax.Array, longest: int, beam_size: int
) -> Beams:
    """Each member's own search; `weights`, `inputs` and the result have a leading member axis."""

    def decode(member_weights: Tree, member_inputs: Inputs) -> Beams:
        step, state = start_decoding(model, member_weights, member_inputs)
        return search(step, state, limits, longest, beam_size)

    with jax.default_matmul_precision(model.config.precision):
        return member_axis.over_members(decode, weights, inputs)


@functools.partial(jax.jit, static_argnames="model")
def score_batch(model: Med, weights: Tree, batch: Batch) -> jax.Array:
    with jax.default_matmul_precision(model.config.precision):
        return member_axis.over_members(functools.partial(log_probabilities, model), weights, batch)


class EnsembleDecoder:
    """An ensemble's weights on the devices."""

    def __init__(self, model: Med, weights: Tree) -> None:
        self._model = model
        self.size = len(jax.tree.leaves(weights)[0])
        apart = len(FIRST_PAIR) if model.config.voting == "rescoring" else 0
        # Made on first use: an error while a pool's worker unpickles a model would hang the pool.
        self._replicas = functools.cache(lambda: member_axis.replicas(weights, apart))

    def hypotheses(
        self,
        encoded: Encoded,
        beam_size: int,
        batch_size: int | None = None,
        *,
        asked: range | None = None,
        among: np.ndarray | None = None,
    ) -> list[list[Hypotheses]]:
        """For each query, each member's best forms.

        Args:
            asked: `FIRST_PAIR` or the members after it, in place of all.
            among: the indices of the only queries to run; the others get no hypotheses.
        """

        def run(batch: Selection, members: Sequence[int], weights: Tree) -> list[list[Hypotheses]]:
            (width,), count = batch.widths, len(batch.indices)
            inputs = member_axis.stack([encoded.inputs(batch.slots, width, m) for m in members])
            limits = np.where(
                batch.slots < 0, 0, encoded.sources.lengths[batch.slots] + encoded.spare
            )
            longest = width + encoded.spare
            found = decode_batch(self._model, weights, inputs, limits, longest, beam_size)
            hypotheses = []
            for member, outputs, scores in zip(members, *jax.device_get(found), strict=True):
                outputs = outputs[:, :count].swapaxes(0, 1).reshape(-1, longest)
                forms = encoded.spell(batch.indices.repeat(beam_size), outputs, member)
                scored = zip(forms, scores[:, :count].T.ravel().tolist(), strict=True)
                hypotheses.append(list(zip(*[scored] * beam_size, strict=True)))
            return hypotheses

        devices.claim_process()
        hypotheses: list[list[Hypotheses]] = [[] for _ in encoded.widths]
        size = batch_size or max(1, _usual_batch_size() // beam_size)
        batches = batching.prediction_batches(encoded.widths, size, among)
        for batch, by_member in self._run_all(run, batches, asked):
            for index, *of_word in zip(batch.indices.tolist(), *by_member, strict=True):
                hypotheses[index] = of_word
        return hypotheses

    def scores(
        self,
        encoded: Encoded,
        askers: np.ndarray,
        forms: Sequence[str],
        batch_size: int | None = None,
    ) -> np.ndarray:
        """[forms, members]: the log-probability of each form for the query that asks for it."""
        scores = np.zeros((len(forms), self.size))
        if not forms:
            return scores
        targets = encoded.targets(askers, forms)

        def run(batch: Selection, members: Sequence[int], weights: Tree) -> list[np.ndarray]:
            (width,), indices = batch.widths, np.where(batch.slots < 0, -1, askers[batch.slots])
            batches = [
                Batch(
                    encoded.inputs(indices, width, member),
                    targets[member % len(targets)].padded(batch.slots, width + 1),
                )
                for member in members
            ]
            return list(np.asarray(score_batch(self._model, weights, member_axis.stack(batches))))

        widths = np.maximum(encoded.widths[askers], targets[0].lengths - 1)
        is_lone = len(encoded.widths) == 1
        size = FINALISTS if is_lone else batch_size or _usual_batch_size()
        batches = batching.prediction_batches(widths, size)
        if is_lone:
            # The number of one word's forms must not change the shape.
            batches = [dataclasses.replace(batch, rows=size) for batch in batches]
        for batch, by_member in self._run_all(run, batches):
            scores[batch.indices] = np.transpose(by_member)[: len(batch.indices)]
        return scores

    def _run_all(
        self, run: Callable[..., list], batches: Sequence[Selection], asked: range | None = None
    ) -> Iterator[tuple[Selection, list]]:
        """Yields each batch with what `run` gives for each member."""
        replicas = [
            [(g.members, part) for g, part in replica if asked is None or g.members[0] in asked]
            for replica in self._replicas()
        ]
        jobs = [
            (batch, *group)
            for batch, replica in zip(batches, itertools.cycle(replicas))
            for group in replica
        ]
        results = member_axis.parallel_map(lambda job: run(*job), jobs)
        for batch in batches:
            yield batch, list(itertools.chain(*itertools.islice(results, len(replicas[0]))))


def _usual_batch_size() -> int:
    return _CPU_BATCH if devices.on_cpu() else _ACCELERATOR_BATCH
