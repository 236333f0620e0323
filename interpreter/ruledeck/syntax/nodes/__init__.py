"""The syntax tree: what a `.rules` file says, before any name is looked up.

Every node is frozen and carries its source span. Names are `Name` nodes wherever a message may
need to point at them. `Expr`, `Statement`, `Step`, `Clause` and `Declaration` are unions, so that a
`match` over one of them can end in `assert_never`. A type is always a `TypeName`.
"""

# ruff: noqa: F403 (every name in these modules is a node, a union of nodes, or `walk`)

from ruledeck.syntax.nodes.base import *
from ruledeck.syntax.nodes.declarations import *
from ruledeck.syntax.nodes.expressions import *
from ruledeck.syntax.nodes.statements import *
from ruledeck.syntax.nodes.steps import *
