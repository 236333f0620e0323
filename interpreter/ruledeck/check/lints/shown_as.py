"""Reports a `shown as` that needs its own text, which could never be worked out."""

from __future__ import annotations

from collections.abc import Iterator

from ruledeck.check.checker import Checker
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t


def check_shown_as(checker: Checker) -> None:
    rules = checker.rules
    if rules.sources.semantics == model.Semantics.FIRST_RELEASE:
        return  # such a game could be saved, so long as it never showed the value
    types: list[t.Kind | t.RecordType] = [*rules.kinds, *rules.records]
    for type in types:
        if type.shown and (this := next(_shown_whole(type.shown.value), None)):
            field = "name" if isinstance(type, t.Kind) else next(iter(type.fields), "field")
            message = f"this says how a {type} is shown, so it cannot show `this`"
            fix = f"show a field, such as `{{this.{field}}}`"
            checker.error("circular", message, this.span, fix)


def _shown_whole(expr: ir.Expr | None) -> Iterator[ir.Local]:
    """Each place where the text always holds `this`, the def's one parameter."""
    match expr:
        case ir.Local(slot=0):
            yield expr
        case ir.Primitive(name="phrase" | "join" | "as" | "assumed" | "nested") | ir.MakeList():
            for part in ir.operands(expr):
                yield from _shown_whole(part)
