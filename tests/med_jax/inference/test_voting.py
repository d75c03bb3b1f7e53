import math

from med_jax.inference.voting import rank_by_majority, rank_by_probability


def hypotheses(**probabilities):
    return [[(form, math.log(p))] for form, ps in probabilities.items() for p in ps]


def test_the_majority_ignores_probabilities_and_the_sum_does_not():
    votes = hypotheses(weak=[0.2, 0.2, 0.2], sure=[0.9, 0.9])
    assert rank_by_majority(votes, 0, "word") == ["weak", "sure"]
    assert rank_by_probability(votes) == ["sure", "weak"]


def test_ties_are_random_but_repeat():
    votes = hypotheses(a=[0.9, 0.9], b=[0.1, 0.1], c=[0.9])

    def winners(seed, votes):
        return [rank_by_majority(votes, seed, word)[0] for word in range(200)]

    assert winners(0, votes) == winners(0, votes[::-1]) != winners(1, votes)
    assert 70 < winners(0, votes).count("a") == 200 - winners(0, votes).count("b") < 130


def test_a_form_that_never_ended_gets_no_vote():
    votes = [[("aaaa", -math.inf)], [("aaaa", -math.inf)], [("a", -2000.0)]]
    assert rank_by_majority(votes, 0, "word") == rank_by_probability(votes) == ["a"]
    assert rank_by_majority(votes[:2], 0, "word") == rank_by_probability(votes[:2]) == []
