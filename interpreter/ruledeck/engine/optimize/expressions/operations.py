"""Python forms of the commonest primitives. Any other is a call of the walker's own function."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ruledeck.engine.optimize.codegen.builder import call, name, py
from ruledeck.engine.optimize.expressions import charged, inlining, loops, tables, texts
from ruledeck.engine.optimize.expressions.summaries import may_be_none
from ruledeck.engine.optimize.writes import zones_for
from ruledeck.engine.runtime.primitives import SCANNED_IN_A_STEP, WITH_HEAP
from ruledeck.engine.runtime.values import KNOWN, LOCATION, Piece, owner_of
from ruledeck.ir import builtins
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import reads_state
from ruledeck.ir.costs import extra_work
from ruledeck.ir.operations import bounded

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter, Names

_FEW = 3  # constants that are quicker to go through than to hash
_SMALL_NUMBER = 999_999_999  # within this, Python compares whole numbers quickly
_TOTALS = {"count": (0, "t += 1"), "sum": (0, "t += x"), "empty": (True, "t = False")}
_EXTREMES = {"max": "x > b", "max_or": "x > b", "min": "x < b", "min_or": "x < b"}
_ROUNDED = {"floor": "a // b", "ceil": "-(-a // b)"}
_PARTS_OF_LIST = {
    "take": "a[:n] if n > 0 else ()",
    "drop": "a[n:] if n > 0 else a",
    "top": "a[: -n - 1 : -1] if n > 0 else ()",
}
_BY_IDENTITY = (t.Kind, t.EnumType, t.ZoneType, t.DesignType)


def items(emitter: Emitter, node: ir.Expr, names: Names) -> ast.expr:
    """A list that will only be read, so it need not be made a tuple."""
    if found := inlining.comprehension(emitter, node, names):
        return loops.collected(emitter, *found)
    return emitter.value(node, names)


def _totalled(emitter: Emitter, node: ir.Primitive, names: Names) -> ast.expr | None:
    """The count or the sum of a comprehension, or whether it is empty, without making the list."""
    if node.name not in _TOTALS:
        return None
    found = inlining.comprehension(emitter, node.arguments[0], names)
    if not found:
        return None
    start, step = _TOTALS[node.name]
    total = emitter.store(emitter.constant(start))

    def add(item: ast.expr) -> None:
        emitter.do(step, t=total, x=item if node.name == "sum" else emitter.atom(item))

    loops.each_item(emitter, *found, add)
    return _bounded(emitter, node, total) if node.name == "sum" else total


def _extreme(emitter: Emitter, node: ir.Primitive, names: Names) -> ast.expr | None:
    """The greatest or least number of a comprehension, likewise."""
    found = node.type is t.INT and inlining.comprehension(emitter, node.arguments[0], names)
    if not found:
        return None
    best, form = emitter.store(emitter.constant(None)), _EXTREMES[node.name]

    start = emitter.block
    are_sure: list[bool] = []  # for each lap that is written out, whether it always runs

    def compare(item: ast.expr) -> None:
        if emitter.block is start and not are_sure:
            emitter.do("b = x", b=best, x=item)
        else:
            test = form if any(are_sure) else f"b is None or {form}"
            emitter.do(f"if {test}: b = x", b=best, x=emitter.atom(item))
        are_sure.append(emitter.block is start)

    loops.each_item(emitter, *found, compare)
    if len(node.arguments) == 1:
        if not any(are_sure):
            emitter.do("if b is None: raise ValueError", b=best)
        return best
    default, _ = emitter.bound(node.arguments[1], names)
    return py("x if b is None else b", b=best, x=default)


def _rounded(emitter: Emitter, node: ir.Primitive, names: Names) -> ast.expr | None:
    """The quotient of two whole numbers, rounded without making a fraction."""
    match node.arguments:
        case [ir.Primitive(name="/", arguments=(a, b))] if a.type is b.type is t.INT:
            return py(_ROUNDED[node.name], a=emitter.value(a, names), b=emitter.value(b, names))
    return None


def _contents(emitter: Emitter, zone: ir.Expr, names: Names) -> ast.expr:
    match zone:
        case ir.Primitive(name="entry", arguments=(ir.ZoneOf(holder=None) as family, key)):
            if extra_work(zone) is None and emitter.hoisting_level(zone, names) is None:
                zones = emitter.program.zones[emitter.program.layout.zone_index[family.zone]]
                assert isinstance(zones, dict)
                return py("h[i]", i=tables.address(emitter, zones, emitter.value(key, names)))
    return emitter.slot_at(emitter.value(zone, names), 0)


def _place(emitter: Emitter, node: ir.Primitive, names: Names) -> ast.expr | None:
    """`where`, for a piece that must be there."""
    match node:
        case ir.Primitive(name="where", arguments=(piece, ir.ZoneOf(holder=None) as family)):
            if None in emitter.program.keys[family.zone]:
                return None
            possible = zones_for(emitter.program, piece.type)
            if [each for each in possible if each.keys] == [family.zone]:  # no other has a key
                zone = emitter.unmasked(emitter.slot_of(piece, LOCATION, names))
                key = emitter.store(py("z.key", z=zone))
                emitter.fail_if_none(key)
                return key
            zone = emitter.store(emitter.slot_of(piece, LOCATION, names))
            declared = emitter.constant(family.zone)
            emitter.do("if z.declared is not d: raise ValueError", z=zone, d=declared)
            return py("z.key", z=zone)
    return None


def primitive(emitter: Emitter, node: ir.Primitive, names: Names) -> ast.expr:
    word, (first, *others) = node.name, node.arguments or (None,)
    if first is None:
        return applied(emitter, node, [])
    if word == "contents" and isinstance(first, ir.ZoneOf):
        return emitter.slot_of(first.holder, emitter.program.layout.offsets[first.zone], names)
    if word == "contents":
        return _contents(emitter, first, names)
    if (
        word == "present"
        and isinstance(first, ir.Primitive)
        and (key := _place(emitter, first, names))
    ):
        return key
    if word in _ROUNDED and (quotient := _rounded(emitter, node, names)):
        return quotient
    is_measured = extra_work(node) is not None  # the walker's function then charges for it
    if word in ("highest_by", "lowest_by") and isinstance(first, ir.Loop) and not is_measured:
        return _best(emitter, first, names, "k > b" if word == "highest_by" else "k < b")
    if word in _EXTREMES and not is_measured and (best := _extreme(emitter, node, names)):
        return best
    if not is_measured and (total := _totalled(emitter, node, names)):
        return total
    if builtins.has(node, builtins.TAKES_SEQUENCE) and not is_measured:
        leading = items(emitter, first, names)
    elif builtins.has(node, builtins.FAILS_ON_NONE):
        leading = emitter.subject(first, names)
    else:
        leading = emitter.value(first, names)
    if word in ("count", "empty") and isinstance(first, ir.Primitive) and first.name == "contents":
        leading = emitter.unmasked(leading)
    values = [leading, *(emitter.value(other, names) for other in others)]
    index = builtins.scanned_operand(node)
    if index is not None:
        values[index] = _scanned(emitter, node.arguments[index], values[index], names)
    if is_measured:
        return charged.of_plain_values(emitter, node, values) or applied(emitter, node, values)
    return (
        _folded(emitter, node, values)
        or charged.of_short_lists(emitter, node, values, names)
        or _of_pieces(emitter, node, values)
        or _of_values(emitter, node, values)
        or applied(emitter, node, values)
    )


def _scanned(emitter: Emitter, node: ir.Expr, value: ast.expr, names: Names) -> ast.expr:
    """Charges for going through a list."""
    if known := emitter.known(value):
        emitter.tally.steps += len(known[0] or ()) // SCANNED_IN_A_STEP
    elif (most := emitter.most_items(node, names)) is not None and most <= charged.FLAT_SCAN:
        emitter.tally.steps += most // SCANNED_IN_A_STEP
    elif not _is_made_by_loop(node):
        value = emitter.atom(value)
        each = emitter.constant(SCANNED_IN_A_STEP)
        with emitter.only_if(py("len(x) >= n", x=value, n=each)):
            emitter.charge(py("len(x) // n", x=value, n=each))
    return value


def _is_made_by_loop(node: ir.Expr) -> bool:
    """If so, the loop has been charged for one pass over its list."""
    if isinstance(node, ir.CallDef) and node.definition.value and not node.definition.hooks:
        node = node.definition.value
    return isinstance(node, ir.Loop) and node.collector == "list"


def _best(emitter: Emitter, pairs: ir.Loop, names: Names, beats: str) -> ast.expr:
    """The first item with the best key, found without listing the pairs of key and item."""
    best, winner = emitter.store(emitter.constant(None)), emitter.fresh()

    def compare(inner: Names) -> None:
        assert isinstance(pairs.item, ir.MakeList)
        key, item = (emitter.bound(part, inner)[0] for part in pairs.item.items)
        with emitter.only_if(py(f"b is None or {beats}", k=key, b=best)):
            emitter.do("b = k", b=best, k=key)
            emitter.do("t = x", t=winner, x=item)

    loops.each(emitter, pairs.clauses, names, compare, unrolls=loops.is_light(emitter, pairs))
    emitter.do("if b is None: raise ValueError", b=best)
    return winner


def applied(emitter: Emitter, node: ir.CallExpr, values: list[ast.expr]) -> ast.expr:
    function, _, takes_heap = emitter.functions.as_call(node)
    only_reads = isinstance(node, ir.Primitive) and node.name in WITH_HEAP and reads_state(node)
    if takes_heap and (extra_work(node) or not only_reads):
        emitter.note_call()
    return call(emitter.constant(function), [name("h"), *values] if takes_heap else values)


def _folded(emitter: Emitter, node: ir.Primitive, values: list[ast.expr]) -> ast.expr | None:
    known = [emitter.known(value) for value in values]
    if not all(known) or reads_state(node):
        return None
    function, _, takes_heap = emitter.functions.as_call(node)
    operands = [each[0] for each in known if each]
    return emitter.folded(
        lambda heap: function(heap, *operands) if takes_heap else function(*operands)
    )


def _unless_none(
    emitter: Emitter, node: ir.Expr, value: ast.expr, form: str, **given: ast.expr
) -> ast.expr:
    if may_be_none(node.type):
        return py(f"a is not None and {form}", a=emitter.atom(value), **given)
    return py(form, a=value, **given)


def _of_pieces(emitter: Emitter, node: ir.Primitive, values: list[ast.expr]) -> ast.expr | None:
    first, last, a, b = node.arguments[0], node.arguments[-1], values[0], values[-1]
    is_piece = isinstance(t.present(first.type), t.Kind)
    match node.name:
        case "in_zone":
            form = "unmasked[a.at] is b" if emitter.functions.is_masked else "h[a.at] is b"
            return _unless_none(emitter, first, a, form, b=emitter.atom(b))
        case "is_kind" if is_piece:
            return _unless_none(emitter, first, a, "b in a.design.kinds", b=b)
        case "is_card" if is_piece:
            return _unless_none(emitter, first, a, "a.design.card is b", b=b)
        case "is_action" if (known := emitter.known(b)) and len(known[0]) == 1:
            return _unless_none(emitter, first, a, "a[0] is b", b=emitter.constant(*known[0]))
        case "is_action":
            return _unless_none(emitter, first, a, "a[0] in b", b=b)
        case "argument" if known := emitter.known(b):
            return py("a[i]", a=a, i=emitter.constant(known[0] + 1))
        case "as" | "assumed" if is_piece:
            a = emitter.atom(a)
            emitter.do("if b not in a.design.kinds: raise ValueError", a=a, b=b)
            return a
        case ".name" if isinstance(first.type, t.Kind):
            return py("a.design.name", a=a)
        case "piece_or_none":
            return py(
                "a if type(a) is Piece else None", a=emitter.atom(a), Piece=emitter.constant(Piece)
            )
        case "sees":
            return py("h[b.addresses[i]] & a.bit != 0", a=a, b=b, i=emitter.constant(KNOWN))
        case ".owner" if a in emitter.placed:
            return py("h[a.at].holder", a=a)
        case "located" if a in emitter.placed and emitter.known(b) == (emitter.placed[a],):
            return emitter.constant(True)
        case ".owner":
            zone = emitter.store(py("h[a.at]", a=a))
            form = "z.holder if z and not z.is_nested else owner(h, z)"
            return py(form, z=zone, owner=emitter.constant(owner_of))
        case "located":
            return py("z is not None and z.declared is b", z=emitter.store(py("h[a.at]", a=a)), b=b)
        case "where" | "in_family" if isinstance(last, ir.ZoneOf) and last.holder is None:
            form = "h[a.at]" if isinstance(first.type, t.Kind) else "a and h[a.at]"
            zone = emitter.store(py(form, a=emitter.atom(a)))
            test = "z is not None and z.declared is d"
            form = f"z.key if {test} else None" if node.name == "where" else test
            return py(form, z=zone, d=emitter.constant(last.zone))
    return None


def _of_values(emitter: Emitter, node: ir.Primitive, values: list[ast.expr]) -> ast.expr | None:
    word, a, b = node.name, values[0], values[-1]
    match word:
        case "==" | "!=" if any(_is_compared_by_identity(side.type) for side in node.arguments):
            return py("a is b" if word == "==" else "a is not b", a=a, b=b)
        case "in" if (known := emitter.known(b)) and len(known[0]) > _FEW:
            return py("a in b", a=a, b=emitter.constant(frozenset(known[0])))
        case "position" if (known := emitter.known(a)) and _is_compared_by_identity(
            node.arguments[1].type
        ):
            positions = {item: index for index, item in reversed([*enumerate(known[0])])}
            return py("a[b]", a=emitter.constant(positions), b=b)
        case "count" if isinstance(a, ast.Call) and getattr(a.func, "id", None) == "tuple":
            return py("len(a)", a=a.args[0])
        case "phrase":
            return texts.phrase(emitter, node, values)
        case "top" if (known := emitter.known(b)) and known[0] > 0:
            return py("a[:n:-1]", a=a, n=emitter.constant(-known[0] - 1))
        case "present":
            a = emitter.atom(a)
            emitter.fail_if_none(a)
            return a
        case "take" | "drop" | "top":
            a, b = emitter.atom(a), emitter.atom(b)
            return py(_PARTS_OF_LIST[word], a=a, n=b)
        case "between":
            return py("b <= a <= c", a=a, b=values[1], c=emitter.atom(b))
        case "max_of" | "min_of" if len(values) == 2:
            form = "b if b > a else a" if word == "max_of" else "b if b < a else a"
            return py(form, a=emitter.atom(a), b=emitter.atom(b))
    python = builtins.BUILTINS[word].python
    if python is None:
        return None
    result = py(python, a=a, b=b)
    if builtins.has(node, builtins.MAY_OVERFLOW) and not all(map(_is_small, values)):
        return _bounded(emitter, node, result)
    return result


def _is_small(number: ast.expr) -> bool:
    match number:
        case ast.Constant(value=int(value)):
            return abs(value) < _SMALL_NUMBER
        case ast.Attribute(attr="seat") | ast.Call(func=ast.Name(id="len")):
            return True
    return False


def _bounded(emitter: Emitter, node: ir.Primitive, number: ast.expr) -> ast.expr:
    result, check = emitter.atom(number), emitter.constant(bounded)
    if node.type is t.INT:
        least, most = emitter.constant(-_SMALL_NUMBER), emitter.constant(_SMALL_NUMBER)
        emitter.do("if t > b or t < a: check(t)", t=result, a=least, b=most, check=check)
    else:
        emitter.do("check(t)", t=result, check=check)
    return result


def _is_compared_by_identity(type: t.Type) -> bool:
    return isinstance(t.present(type), _BY_IDENTITY) or t.present(type) in (t.PLAYER, t.NONE)
