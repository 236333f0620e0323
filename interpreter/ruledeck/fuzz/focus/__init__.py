"""Works out from the rules alone where a variant's faults are likely to be.

`dependencies` finds the cards and actions that its lines depend on, and `distances` builds the
expressions that say how near a guard or an invariant is to turning.
"""
