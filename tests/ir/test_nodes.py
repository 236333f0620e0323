"""The unions that mypy checks dispatch against are complete, and so is the registry."""

from typing import get_args

import pytest

from ruledeck.engine.runtime import formatter, primitives
from ruledeck.ir import builtins, nodes


@pytest.mark.parametrize(
    ("base", "union"), [(nodes.Expr, nodes.AnyExpr), (nodes.Statement, nodes.AnyStatement)]
)
def test_a_union_has_every_kind_of_node(base, union):
    kinds = {each for each in vars(nodes).values() if getattr(each, "__base__", None) is base}
    assert kinds == set(get_args(union))


def test_each_built_in_has_exactly_one_function():
    in_engine = [*primitives.OF_DESIGNS, *primitives.WITH_HEAP, *formatter.WITH_PROGRAM]
    in_engine += ["aims", "aimed_at"]  # they give an action's moves, so the evaluator compiles them
    without = [name for name, record in builtins.BUILTINS.items() if record.function is None]
    assert sorted(in_engine) == sorted(without)
