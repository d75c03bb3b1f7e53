import math

import numpy as np
import pytest

from med_jax import PRESETS
from med_jax.config import Search
from med_jax.inference.ranking import rank


class Members:
    """A decoder whose members write given (form, probability) for each word, and no other form."""

    def __init__(self, *words):
        self.words, self.size, self.asked = words, len(words[0]), set()

    def hypotheses(self, encoded, beam_size, batch_size, *, asked, among=None):
        hypotheses = [[] for _ in self.words]
        for word in range(len(self.words)) if among is None else among:
            self.asked |= {(word, member) for member in asked}
            votes = (self.words[word][member] for member in asked)
            hypotheses[word] = [[(form, math.log(chance))] for form, chance in votes]
        return hypotheses

    def scores(self, encoded, askers, forms, batch_size):
        return np.full((len(forms), self.size), math.log(0.01))


def test_only_a_word_that_the_first_pair_leaves_in_doubt_goes_to_the_rest():
    rest = [("b", 0.9)] * 3
    members = Members(
        [("a", 0.85), ("a", 0.9), *rest],
        [("a", 0.75), ("a", 0.9), *rest],
        [("a", 0.9), ("c", 0.9), *rest],
    )
    (sure,), (weak,), (split,) = rank(PRESETS["default"], members, None, Search())
    assert sure == ("a", pytest.approx(math.log(0.85 * 0.9) / 2))
    assert weak == split == ("b", pytest.approx(math.log(0.01**2 * 0.9**3) / 5))
    assert {word for word, member in members.asked if member > 1} == {1, 2}
