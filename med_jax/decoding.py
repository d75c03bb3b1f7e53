"""Runs every member over many words, in batches of similar length: to search, or to score."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

import jax
import numpy as np

from med_jax.coding import Batch, Encoded, Inputs
from med_jax.core import batching, devices, ensemble
from med_jax.core.batching import Selection
from med_jax.core.ensemble import Tree
from med_jax.model import Med, log_probabilities, start_decoding
from med_jax.search import Hypotheses, search
from med_jax.voting import Ballot

# A CPU is fastest while a batch's annotations fit in its cache.
_CPU_BATCH, _ACCELERATOR_BATCH = 128, 4096
# With rescoring, these members are asked first: one for each direction.
FIRST_PAIR = range(2)
# So many of the members' forms are scored by all of them.
FINALISTS = 3


@functools.partial(jax.jit, static_argnames=("model", "longest", "beam_size"))
def decode_batch(
    model: Med, weights: Tree, inputs: Inputs, limits: jax.Array, longest: int, beam_size: int
) -> Hypotheses:
    """Each member's own search; `weights`, `inputs` and the result have a leading member axis."""

    def decode(member_weights: Tree, member_inputs: Inputs) -> Hypotheses:
        step, state = start_decoding(model, member_weights, member_inputs)
        return search(step, state, limits, longest, beam_size)

    with jax.default_matmul_precision(model.config.precision):
        return ensemble.over_members(decode, weights, inputs)


@functools.partial(jax.jit, static_argnames="model")
def score_batch(model: Med, weights: Tree, batch: Batch) -> jax.Array:
    with jax.default_matmul_precision(model.config.precision):
        return ensemble.over_members(functools.partial(log_probabilities, model), weights, batch)


class EnsembleDecoder:
    """An ensemble's weights on the devices."""

    def __init__(self, model: Med, weights: Tree) -> None:
        self._model = model
        self.size = len(jax.tree.leaves(weights)[0])
        apart = len(FIRST_PAIR) if model.config.voting == "rescoring" else 0
        self._replicas = ensemble.replicas(weights, apart)

    def ballots(
        self,
        encoded: Encoded,
        beam_size: int,
        batch_size: int | None = None,
        *,
        voters: range | None = None,
        among: np.ndarray | None = None,
    ) -> list[list[Ballot]]:
        """For each query, each member's best forms.

        Args:
            voters: `FIRST_PAIR` or the members after it, in place of all.
            among: the indices of the only queries to run; the others get no ballots.
        """

        def run(batch: Selection, members: Sequence[int], weights: Tree) -> list[list[Ballot]]:
            (width,), count = batch.widths, len(batch.indices)
            inputs = ensemble.stack([encoded.inputs(batch.slots, width, m) for m in members])
            limits = np.where(
                batch.slots < 0, 0, encoded.sources.lengths[batch.slots] + encoded.spare
            )
            longest = width + encoded.spare
            found = decode_batch(self._model, weights, inputs, limits, longest, beam_size)
            ballots = []
            for member, outputs, scores in zip(members, *jax.device_get(found), strict=True):
                outputs = outputs[:, :count].swapaxes(0, 1).reshape(-1, longest)
                forms = encoded.spell(batch.indices.repeat(beam_size), outputs, member)
                scored = zip(forms, scores[:, :count].T.ravel().tolist(), strict=True)
                ballots.append(list(zip(*[scored] * beam_size, strict=True)))
            return ballots

        ballots: list[list[Ballot]] = [[] for _ in encoded.widths]
        size = batch_size or max(1, _usual_batch_size() // beam_size)
        batches = batching.prediction_batches(encoded.widths, size, among)
        for batch, by_member in self._run_all(run, batches, voters):
            for index, *of_word in zip(batch.indices.tolist(), *by_member, strict=True):
                ballots[index] = of_word
        return ballots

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
            return list(np.asarray(score_batch(self._model, weights, ensemble.stack(batches))))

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
        self, run: Callable[..., list], batches: Sequence[Selection], voters: range | None = None
    ) -> Iterator[tuple[Selection, list]]:
        """Yields each batch with what `run` gives for each member."""
        replicas = [
            [(g.members, part) for g, part in replica if voters is None or g.members[0] in voters]
            for replica in self._replicas
        ]
        jobs = [
            (batch, *group)
            for batch, replica in zip(batches, itertools.cycle(replicas))
            for group in replica
        ]
        results = ensemble.parallel_map(lambda job: run(*job), jobs)
        for batch in batches:
            yield batch, list(itertools.chain(*itertools.islice(results, len(replicas[0]))))


def _usual_batch_size() -> int:
    return _CPU_BATCH if devices.on_cpu() else _ACCELERATOR_BATCH
