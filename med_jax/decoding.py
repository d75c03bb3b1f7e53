"""Runs every member's search over many words, in batches of similar length."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import jax
import numpy as np

from med_jax.core import batching, devices, ensemble
from med_jax.core.ensemble import Tree
from med_jax.model import Med, start_decoding
from med_jax.search import Hypotheses, search
from med_jax.symbols import Symbols
from med_jax.voting import Ballot

# A form may outgrow its source by this much more than any training form did.
_SPARE_LETTERS = 10
# A CPU is fastest while a batch's annotations fit in its cache.
_CPU_BATCH, _ACCELERATOR_BATCH = 128, 4096


@functools.partial(jax.jit, static_argnames=("model", "longest", "beam_size"))
def decode_batch(
    model: Med, weights: Tree, source: jax.Array, limits: jax.Array, longest: int, beam_size: int
) -> Hypotheses:
    """Each member's own search; `weights` and the result have a leading member axis."""

    def decode(member_weights: Tree) -> Hypotheses:
        step, state = start_decoding(model, member_weights, source)
        return search(step, state, limits, longest, beam_size)

    with jax.default_matmul_precision(model.config.precision):
        return jax.vmap(decode)(weights)


class EnsembleDecoder:
    """An ensemble's weights on the devices."""

    def __init__(self, model: Med, symbols: Symbols, weights: Tree) -> None:
        self._model, self._symbols = model, symbols
        self._parts = ensemble.scatter(weights, ensemble.plan_groups(model.config.ensemble_size))

    def ballots(
        self, sources: Sequence[Sequence[int]], beam_size: int, batch_size: int | None = None
    ) -> Iterator[tuple[int, Sequence[Ballot]]]:
        """Yields each source's index with each member's best forms for it, in no set order."""
        usual = _CPU_BATCH if devices.on_cpu() else _ACCELERATOR_BATCH
        lengths = [len(source) for source in sources]
        batches = batching.prediction_batches(lengths, batch_size or max(1, usual // beam_size))
        spare = self._symbols.growth + _SPARE_LETTERS

        @functools.lru_cache(maxsize=4)
        def padded(number: int) -> tuple[np.ndarray, np.ndarray]:
            batch = batches[number]
            source = batching.pad([sources[i] for i in batch.indices], batch.rows, *batch.widths)
            length = np.count_nonzero(source, axis=1).astype(np.int32)
            return source, np.where(length > 0, length + spare, 0)

        def run(job: tuple[int, Tree]) -> tuple[np.ndarray, np.ndarray]:
            number, weights = job
            source, limits = padded(number)
            longest = source.shape[1] + spare
            found = decode_batch(self._model, weights, source, limits, longest, beam_size)
            letters, scores = jax.device_get(found)
            return self._symbols.decode(letters), scores

        results = ensemble.parallel_map(run, itertools.product(range(len(batches)), self._parts))
        for batch in batches:
            parts = list(itertools.islice(results, len(self._parts)))
            # [members, beam, batch] -> [batch, members, beam]
            forms, scores = (x.transpose(2, 0, 1).tolist() for x in ensemble.gather(parts))
            for index, word_forms, word_scores in zip(batch.indices, forms, scores, strict=False):
                yield index, list(map(list, map(zip, word_forms, word_scores)))
