from med_jax.core.arrays.vocabulary import Vocabulary


def test_extending_keeps_earlier_ids():
    vocabulary = Vocabulary("abca", first_id=4)
    assert vocabulary.extend("dbde").tolist() == [7, 5, 7, 8]
    assert vocabulary.encode("abcz", unknown=1).tolist() == [4, 5, 6, 1]
    assert vocabulary.next_id == 9
