"""POET: edit trees that correct any inflector's output, or propose forms on their own.

Needs only the standard library and NumPy.
"""

from poet.correction import Correction, correct
from poet.index import Example, TreeIndex
from poet.proposals import Proposal, Proposer
from poet.trees import EditTree

__all__ = ["Correction", "EditTree", "Example", "Proposal", "Proposer", "TreeIndex", "correct"]
