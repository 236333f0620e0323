"""Mutation testing: breaks the rules one small change at a time, to see what the tests miss.

`scope` says which declarations to break, `mutants` how, and `cells` does so for card tables.
`trials` are what may notice a change, `reach` says which of them could, and `run` puts it together.
"""

from ruledeck.mutation.mutants import Mutant
from ruledeck.mutation.run import RANDOM_MOVES, Outcome, Report, Status, mutate

__all__ = ["RANDOM_MOVES", "Mutant", "Outcome", "Report", "Status", "mutate"]
