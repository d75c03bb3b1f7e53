"""Decodes and scores with every ensemble member, in batches of words of similar length."""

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

# A CPU is fastest while a batch's encoder states fit in its cache.
_CPU_BATCH, _ACCELERATOR_BATCH = 128, 4096
# With rescoring, these members decode first: one for each reading direction.
FIRST_PAIR = range(2)
# How many of a query's candidate forms are rescored by all members.
FINALISTS = 3


@functools.partial(jax.jit, static_argnames=("model", "longest", "beam_size"))
def decode_batch(
    model: Med, weights: Tree, inputs: Inputs, limits: jax.Array, longest: int, beam_size: int
) -> Beams:
    """Runs each member's beam search. `weights`, `inputs` and the result lead with a member axis.

    Args:
        limits: [rows], the most symbols that each row may write.
        longest: the length that outputs are padded to.
    """

    def decode(member_weights: Tree, member_inputs: Inputs) -> Beams:
        step, state = start_decoding(model, member_weights, member_inputs)
        return search(step, state, limits, longest, beam_size)

    with jax.default_matmul_precision(model.config.precision):
        return member_axis.over_members(decode, weights, inputs)


@functools.partial(jax.jit, static_argnames="model")
def score_batch(model: Med, weights: Tree, batch: Batch) -> jax.Array:
    """Returns [members, rows]: each member's log-probability for each target in `batch`."""
    with jax.default_matmul_precision(model.config.precision):
        return member_axis.over_members(functools.partial(log_probabilities, model), weights, batch)


class EnsembleDecoder:
    """Keeps an ensemble's weights on the devices, and runs its members on encoded queries."""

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
        """Returns, for each query and each member, the `beam_size` best forms with their scores.

        Args:
            asked: the members to run: `FIRST_PAIR` or all after it. By default, all members.
            among: the indices of the only queries to run; the others get no hypotheses.
        """

        def run(batch: Selection, members: Sequence[int], weights: Tree) -> list[list[Hypotheses]]:
            (width,), count = batch.widths, len(batch.indices)
            inputs = member_axis.stack([encoded.inputs(batch.slots, width, m) for m in members])
            limits = encoded.sources.lengths[batch.slots] + encoded.spare
            limits = np.where(batch.slots < 0, 0, limits)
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
        size = batch_size or max(1, _default_batch_size() // beam_size)
        batches = batching.prediction_batches(encoded.widths, size, among)
        for batch, by_member in self._run_all(run, batches, asked):
            for index, *of_word in zip(batch.indices.tolist(), *by_member, strict=True):
                hypotheses[index] = of_word
        return hypotheses

    def scores(
        self,
        encoded: Encoded,
        query_indices: np.ndarray,
        forms: Sequence[str],
        batch_size: int | None = None,
    ) -> np.ndarray:
        """Returns [forms, members]: the log-probability of each form, by teacher forcing.

        Args:
            query_indices: [forms], the index in `encoded` of the query that each form answers.
        """
        scores = np.zeros((len(forms), self.size))
        if not forms:
            return scores
        targets = encoded.targets(query_indices, forms)

        def run(batch: Selection, members: Sequence[int], weights: Tree) -> list[np.ndarray]:
            (width,) = batch.widths
            indices = np.where(batch.slots < 0, -1, query_indices[batch.slots])
            batches = []
            for member in members:
                target = targets[member % len(targets)].padded(batch.slots, width + 1)
                batches.append(Batch(encoded.inputs(indices, width, member), target))
            return list(np.asarray(score_batch(self._model, weights, member_axis.stack(batches))))

        widths = np.maximum(encoded.widths[query_indices], targets[0].lengths - 1)
        is_one_query = len(encoded.widths) == 1
        size = FINALISTS if is_one_query else batch_size or _default_batch_size()
        batches = batching.prediction_batches(widths, size)
        if is_one_query:
            # A fixed shape, so that calls on single words compile only once.
            batches = [dataclasses.replace(batch, rows=size) for batch in batches]
        for batch, by_member in self._run_all(run, batches):
            scores[batch.indices] = np.transpose(by_member)[: len(batch.indices)]
        return scores

    def _run_all(
        self, run: Callable[..., list], batches: Sequence[Selection], asked: range | None = None
    ) -> Iterator[tuple[Selection, list]]:
        """Yields each batch with `run`'s result for each member. Batches go to devices in turn."""
        replicas = [
            [(g.members, part) for g, part in replica if asked is None or g.members[0] in asked]
            for replica in self._replicas()
        ]
        assigned = zip(batches, itertools.cycle(replicas))
        jobs = [(batch, *group) for batch, replica in assigned for group in replica]
        results = member_axis.parallel_map(lambda job: run(*job), jobs)
        for batch in batches:
            yield batch, list(itertools.chain(*itertools.islice(results, len(replicas[0]))))


def _default_batch_size() -> int:
    return _CPU_BATCH if devices.on_cpu() else _ACCELERATOR_BATCH
