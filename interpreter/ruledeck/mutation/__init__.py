"""Mutation testing: breaks the rules one small change at a time, to see what the tests miss.

`scope` says which declarations to break, and `mutants` how. `trials` are what may notice a change,
`reach` says which of them could, and `run` puts it all together.
"""

from ruledeck.mutation.mutants import Mutant
from ruledeck.mutation.run import RANDOM_MOVES, Outcome, Report, Status, mutate

__all__ = ["RANDOM_MOVES", "Mutant", "Outcome", "Report", "Status", "mutate"]
