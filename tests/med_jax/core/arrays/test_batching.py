import numpy as np
import pytest

from med_jax.core.arrays.batching import TrainingOrder, length_buckets, prediction_batches

LENGTHS = np.random.default_rng(0).integers(3, 40, (500, 2))


def test_each_epoch_shows_every_example_once_in_a_shape_that_fits():
    order = TrainingOrder(LENGTHS, batch_size=20, steps=20_000, seed=0)
    size = order.steps_per_epoch
    epochs = [[order.select(1, e * size + step) for step in range(size)] for e in (0, 1)]
    sequences = [np.concatenate([batch.indices for batch in epoch]).tolist() for epoch in epochs]
    assert sorted(sequences[0]) == sorted(sequences[1]) == list(range(500))
    assert sequences[0] != sequences[1]
    assert all((LENGTHS[batch.indices] <= batch.widths).all() for batch in epochs[0])


def test_members_share_shapes_but_not_examples_and_the_order_has_no_memory():
    order, fresh, reseeded = (TrainingOrder(LENGTHS, 20, 20_000, seed) for seed in (0, 0, 1))
    for step in range(100):
        assert order.select(0, step).widths == order.select(1, step).widths
    chosen = order.select(0, 77).indices.tolist()
    assert chosen == fresh.select(0, 77).indices.tolist()
    assert chosen != order.select(1, 77).indices.tolist()
    assert chosen != reseeded.select(0, 77).indices.tolist()


def test_longer_runs_earn_more_buckets():
    assert len(length_buckets(LENGTHS, 100)) == 1 < len(length_buckets(LENGTHS, 20_000)) < 12


def test_one_long_example_does_not_widen_the_rest():
    buckets = length_buckets(np.vstack([LENGTHS, [250, 250]]), steps=100)
    assert [500] in [bucket.tolist() for bucket in buckets]


@pytest.mark.parametrize("batch_size", [8, 128])
def test_a_few_of_the_words_keep_the_shapes_of_all(batch_size):
    lengths, among = LENGTHS[:, 0], np.array([400, 3, 77])
    (batch,) = prediction_batches(lengths, batch_size, among)
    assert sorted(batch.indices) == sorted(among)
    shapes = {(other.rows, other.widths) for other in prediction_batches(lengths, batch_size)}
    assert (batch.rows, batch.widths) in shapes


@pytest.mark.parametrize(("count", "batch_size"), [(0, 8), (1, 8), (5, 128), (500, 7)])
def test_prediction_batches_cover_each_word_once(count, batch_size):
    lengths = LENGTHS[:count, 0]
    batches = prediction_batches(lengths, batch_size)
    assert sorted(index for batch in batches for index in batch.indices) == list(range(count))
    for batch in batches:
        assert len(batch.indices) <= batch.rows <= batch_size
        assert max(lengths[index] for index in batch.indices) <= batch.widths[0]
