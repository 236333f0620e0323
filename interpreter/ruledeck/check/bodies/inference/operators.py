"""Checks operators, and picks the primitive that each one means for its operands' types."""

from __future__ import annotations

from ruledeck.check.bodies.inference import calls, conditions, expressions
from ruledeck.check.bodies.inference.convert import (
    as_list,
    converted,
    converted_to_list,
    fit,
    item_type,
    primitive,
    raw,
    unified,
    unnarrowed,
    unwrapped,
)
from ruledeck.check.bodies.inference.narrowing import narrowed
from ruledeck.check.checker import NameTest
from ruledeck.check.scope import Scope, article, is_piece, unknown
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Span
from ruledeck.source.text import quoted
from ruledeck.syntax import nodes


def unary(scope: Scope, node: nodes.Unary) -> ir.Expr:
    if node.operator == "not":
        return primitive(node.span, t.BOOL, "not", expressions.condition(scope, node.operand))
    operand = expressions.expect(scope, node.operand, t.NUMBER)
    if isinstance(operand, ir.Const) and operand.type is not t.ERROR:
        return ir.Const(node.span, operand.type, -operand.value)
    return primitive(node.span, operand.type, "negate", operand)


def binary(scope: Scope, node: nodes.Binary, hint: t.Type | None) -> ir.Expr:
    operator, span = node.operator, node.span
    if operator == "or" and (fix := _as_membership(scope, node)):
        message = f"each side of `or` is a whole condition, and {quoted(node.right.span)} is not"
        return scope.error("wrong-type", message, node.right.span, fix)
    if operator in ("and", "or"):
        left = expressions.condition(scope, node.left)
        right = expressions.condition(narrowed(scope, node.left, operator == "and"), node.right)
        return ir.Logic(span, t.BOOL, "and" if operator == "and" else "or", left, right)
    if operator == "otherwise":
        left = expressions.infer(scope, node.left, hint)
        right = expressions.infer(scope, node.right, hint or t.present(left.type))
        held = t.present(left.type)
        shared = t.common(held, right.type) or t.common_target(held, right.type) or held
        return ir.Logic(span, shared, "otherwise", left, fit(scope, right, shared))
    if operator == "..":
        low, high = (expressions.expect(scope, end, t.INT) for end in (node.left, node.right))
        match low, high:
            case ir.Const(value=int(first)), ir.Const(value=int(last)) if first > last:
                fix = f"write `{last}..{first}`, or `reversed({last}..{first})` to count down"
                scope.defer_warning("empty-range", f"{quoted(span)} holds no numbers", span, fix)
        return primitive(span, t.ListType(t.INT), "range", low, high)
    if operator in ("in", "not in"):
        test = _membership(scope, node)
        return test if operator == "in" else primitive(span, t.BOOL, "not", test)
    if operator in ("==", "!=", "<", "<=", ">", ">="):
        return conditions.note_condition(scope, _comparison(scope, node))
    list_hint = hint if hint and isinstance(t.present(hint), t.ListType) else None
    left = expressions.infer(scope, node.left, list_hint)
    right = expressions.infer(scope, node.right, list_hint or operand_hint(left.type))
    return arithmetic(scope, span, operator, left, right)


def _as_membership(scope: Scope, node: nodes.Binary) -> str:
    """The fix for `x == 1 or 2`."""
    test, other = node.left, node.right
    is_number = isinstance(other, nodes.Constant) and type(other.value) is int
    is_member = _needs_hint(scope, other) and other.span.text in scope.checker.members
    if isinstance(test, nodes.Binary) and test.operator == "==" and (is_number or is_member):
        return f"write `{test.left.span.text} in [{test.right.span.text}, {other.span.text}]`"
    return ""


def operand_hint(left: t.Type) -> t.Type | None:
    item = t.listed(left)
    return t.ListType(item) if item else None


def arithmetic(scope: Scope, span: Span, operator: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    left, right = unwrapped(left), unwrapped(right)
    if t.ERROR in (left.type, right.type):
        return unknown(span)
    if t.listed(left.type) and operator in ("+", "-", "*"):
        left = as_list(scope, left)
        if operator == "*":
            return primitive(span, left.type, "repeat", left, fit(scope, right, t.INT))
        right = converted_to_list(right) or fit(scope, right, left.type, f"`{operator}` on a list")
        shared, both = unified(scope, [left, right])
        if operator == "+":
            return primitive(span, shared, "concatenate", *both)
        return primitive(span, left.type, "remove", *both)
    if operator == "+" and left.type is t.TEXT:
        return primitive(span, t.TEXT, "phrase", left, fit(scope, right, t.TEXT, "`+` on a text"))
    if operator == "+" and right.type is t.TEXT and not isinstance(left, ir.Const):
        message = f"{quoted(left.span)} is {article(left.type)}, so `+` cannot join it to a text"
        fix = f'put it inside the text, in braces: `"{{{left.span.text}}} ..."`'
        return scope.error("wrong-type", message, left.span, fix)
    wanted = t.INT if operator == "%" else t.NUMBER
    left, right = (fit(scope, side, wanted, f"`{operator}`") for side in (left, right))
    if t.ERROR in (left.type, right.type):
        return unknown(span)
    whole = operator == "//" or (operator != "/" and t.NUMBER not in (left.type, right.type))
    # Adding a literal cannot make a whole number run away, so it is not tested against the limit.
    is_step = whole and any(isinstance(side, ir.Const) for side in (left, right))
    name = f"bounded{operator}" if operator in ("+", "-") and not is_step else operator
    return primitive(span, t.INT if whole else t.NUMBER, name, left, right)


def _needs_hint(scope: Scope, node: nodes.Expr) -> bool:
    """Whether the node is a word or quoted name whose meaning the other operand settles."""
    if isinstance(node, nodes.Name):
        return node.text not in scope.locals and scope.lookup(node.text) is None
    return isinstance(node, nodes.String)


def _is_word_of(scope: Scope, word: nodes.Expr, other: nodes.Expr) -> bool:
    """Whether `other` is an option with this word among its values, and it hides a newer name."""
    if not (isinstance(word, nodes.Name) and isinstance(other, nodes.Name)):
        return False
    option = scope.lookup(other.text)
    if word.text in scope.locals or not isinstance(option, model.Option):
        return False
    scope.checker.resolve(option)
    return word.text in option.listed and scope.is_newer(word.text)


def _comparison(scope: Scope, node: nodes.Binary) -> ir.Expr:
    is_word = _needs_hint(scope, node.left) or _is_word_of(scope, node.left, node.right)
    if is_word and not _needs_hint(scope, node.right):
        right = expressions.infer(scope, node.right)
        left = expressions.infer(scope, node.left, right.type)
    else:
        left = expressions.infer(scope, node.left)
        if left.type is t.ERROR and _needs_hint(scope, node.right):
            return unknown(node.span)
        word = node.right.span.text
        names_rule = isinstance(scope.lookup(word), model.Routine | model.Tag)
        if isinstance(t.present(left.type), t.MoveType) and names_rule and word not in scope.locals:
            test = "is not" if node.operator == "!=" else "is"
            fix = f"write `{left.span.text} {test} {word}`"
            return scope.error("wrong-sort", "a move's action is tested with `is`", node.span, fix)
        right = expressions.infer(scope, node.right, t.optional(left.type))
    if node.operator in ("==", "!="):
        left, right = _alike(scope, node.span, unnarrowed(left), unnarrowed(right))
        _note_name_test(scope, left, right)
        _note_name_test(scope, right, left)
        if t.present(left.type) is t.TEXT and right.type is not t.NONE:
            same = primitive(node.span, t.BOOL, "same_text", left, right)
            return same if node.operator == "==" else primitive(node.span, t.BOOL, "not", same)
        return primitive(node.span, t.BOOL, node.operator, left, right)
    sides = [converted(side, t.NUMBER) or unwrapped(side) for side in (left, right)]
    shared, sides = unified(scope, sides)
    require_order(scope, shared, node.span)
    return primitive(node.span, t.BOOL, node.operator, *sides)


def require_order(scope: Scope, type: t.Type, span: Span) -> None:
    if not t.is_ordered(type):
        fix = "compare a number, such as a `count` or one of its fields"
        scope.error("wrong-type", f"{article(type)} is not greater or less than another", span, fix)


def _may_be_equal(a: t.Type, b: t.Type) -> bool:
    a, b = t.present(a), t.present(b)
    for one, other in ((a, b), (b, a)):
        if isinstance(one, t.Choice) and one.numeric and other is t.INT:
            return True
        if isinstance(one, t.Variable) and is_piece(other):
            return True
    return t.common(a, b) is not None


def _alike(scope: Scope, span: Span, left: ir.Expr, right: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
    if _may_be_equal(left.type, right.type):
        return left, right
    lists = converted_to_list(left), converted_to_list(right)
    if lists[0] and lists[1] and _may_be_equal(lists[0].type, lists[1].type):
        return lists[0], lists[1]
    message = (
        f"{quoted(left.span)} is {article(left.type)} and {quoted(right.span)} is "
        f"{article(right.type)}, so they are never equal"
    )
    fix = ""
    if right.type is t.TEXT and isinstance(t.present(left.type), t.Kind):
        fix = f"write `{left.span.text} is {right.span.text}`"
    elif right.type is t.TEXT and isinstance(t.present(left.type), t.Choice | t.EnumType):
        fix = "write the word without quotes"
    elif field := _field_holding(left.type, right.type):
        fix = f"write `{left.span.text}.{field}`"
    elif right.type is t.INT and lists[0]:
        fix = f"write `count({left.span.text})`"
    elif lists[0] and _may_be_equal(item_type(lists[0]), right.type):
        fix = f"write `{right.span.text} in {left.span.text}`"
    scope.error("wrong-type", message, span, fix)
    return left, right


def _field_holding(piece: t.Type, value: t.Type) -> str | None:
    """The field that `card == hearts` most likely means."""
    kind = t.present(piece)
    fields = kind.members().items() if isinstance(kind, t.Kind) else ()
    return next((name for name, held in fields if held.type is value), None)


def _note_name_test(scope: Scope, left: ir.Expr, right: ir.Expr) -> None:
    """Notes `card.name == "..."`, to check the spelling once all the cards are known."""
    if isinstance(left, ir.Primitive) and left.name == ".name":
        owner = left.arguments[0].type
        kind = owner.item if isinstance(owner, t.DesignType) else owner
        for name in right.items if isinstance(right, ir.MakeList) else [right]:
            if isinstance(kind, t.Kind) and isinstance(name, ir.Const) and name.type is t.TEXT:
                scope.checker.name_tests.append(NameTest(kind, name.value, name.span))


def comparable(scope: Scope, node: nodes.Expr, other: t.Type) -> ir.Expr:
    """A value that could equal one of the type `other`: a key or an item to look for."""
    value = unnarrowed(expressions.infer(scope, node, other))
    return value if _may_be_equal(value.type, other) else fit(scope, value, other)


def _membership(scope: Scope, node: nodes.Binary) -> ir.Expr:
    span = node.span
    hint = None
    if isinstance(node.right, nodes.ListOf) and not _needs_hint(scope, node.left):
        hint = t.ListType(t.optional(expressions.infer(scope, node.left).type))
    within = unwrapped(expressions.infer(scope, node.right, hint))
    match within:
        case ir.Expr(type=t.ZoneType(item) | t.FamilyType(_, item)):
            piece = _piece_or_none(scope, comparable(scope, node.left, item))
            scope.body.pieces.add(t.present(piece.type))
            name = "in_zone" if isinstance(within.type, t.ZoneType) else "in_family"
            return primitive(span, t.BOOL, name, piece, within)
        case ir.Expr(type=t.MapType(key, _)):
            return primitive(span, t.BOOL, "in", comparable(scope, node.left, key), within)
        case ir.Primitive(name="range"):
            number = expressions.expect(scope, node.left, t.INT)
            return primitive(span, t.BOOL, "between", number, *within.arguments)
    if within.type is t.TEXT:
        part = expressions.expect(scope, node.left, t.TEXT)
        return primitive(span, t.BOOL, "in_text", part, within)
    within = as_list(scope, within)
    value = comparable(scope, node.left, item_type(within))
    _note_name_test(scope, value, within)
    may_name_pieces = t.present(value.type) is t.TEXT and not all(map(_is_plain, (value, within)))
    return primitive(span, t.BOOL, "among_texts" if may_name_pieces else "in", value, within)


def _is_plain(texts: ir.Expr) -> bool:
    """Whether a text, or each of a list of them, is sure to hold no piece."""
    if isinstance(texts, ir.MakeList):
        return all(map(_is_plain, texts.items))
    is_name = isinstance(texts, ir.Primitive) and texts.name == ".name"
    return is_name or isinstance(texts, ir.Const)


def is_test(scope: Scope, node: nodes.Is) -> ir.Expr:
    test = matches(scope, unnarrowed(expressions.infer(scope, node.value)), node.what, node.span)
    if node.negated:
        return primitive(node.span, t.BOOL, "not", test)
    return conditions.note_condition(scope, test)


def _piece_or_none(scope: Scope, value: ir.Expr) -> ir.Expr:
    """A target, for a test that only a piece can pass. Any other value stays as it is."""
    if t.present(value.type) is not t.TARGET:
        return value
    return primitive(value.span, t.Optional(scope.checker.rules.piece), "piece_or_none", value)


def _asks_if_player(scope: Scope, value: ir.Expr, what: nodes.Name | nodes.String) -> bool:
    is_target = t.present(value.type) is t.TARGET
    return is_target and isinstance(what, nodes.Name) and scope.type_named(what) is t.PLAYER


def matches(scope: Scope, value: ir.Expr, what: nodes.Name | nodes.String, span: Span) -> ir.Expr:
    if _asks_if_player(scope, value, what):
        return primitive(span, t.BOOL, "is_player", value)
    if what.span.text != "none":
        value = _piece_or_none(scope, value)
    known = t.present(value.type)
    if known is t.ERROR:
        return unknown(span)
    if isinstance(known, t.MoveType) and isinstance(what, nodes.Name):
        found = scope.find(what, (model.Routine, model.Tag), "action or tag")
        if isinstance(found, model.Routine) and found.word != "action":
            return scope.error("wrong-sort", f"`{what.text}` is not an action", what.span)
        scope.checker.used.add(found if isinstance(found, model.Tag) else None)
        actions = calls.actions_of(found) if found else []
        return primitive(span, t.BOOL, "is_action", value, raw(what.span, frozenset(actions)))
    if isinstance(what, nodes.Name) and what.text == "none":
        return primitive(span, t.BOOL, "==", value, ir.Const(what.span, t.NONE, None))
    if what.span.text == "empty" and t.listed(known):
        fix = f"write `empty({value.span.text})`, or `not empty({value.span.text})`"
        return scope.error("wrong-type", "`is` cannot test for being empty", span, fix)
    held = known.item if isinstance(known, t.DesignType) else known
    scope.body.pieces.add(held)
    if not is_piece(held):
        message = f"`is` tests a piece or a move, and {quoted(value.span)} is {article(known)}"
        return scope.error("wrong-type", message, span, "compare with `==`")
    members = [] if scope.lookup(what.span.text) else scope.enum_members(what.span.text)
    if members and (field := _field_holding(held, members[0].enum)):
        message = f"`{what.span.text}` is {article(members[0].enum)}, not a kind"
        fix = f"write `{value.span.text}.{field} == {what.span.text}`"
        return scope.error("wrong-sort", message, what.span, fix)
    wanted: model.Card | t.Kind | None
    if isinstance(what, nodes.String):
        wanted = scope.card(what.plain or "", what)
        kind = wanted.kind if wanted else None
    else:
        wanted = kind = scope.find(what, t.Kind, "kind")
    if kind is None:
        return unknown(span)
    if isinstance(held, t.Kind) and not (t.fits(kind, held) or t.fits(held, kind)):
        message = f"{quoted(value.span)} is {article(held)}, so it is never {what.span.text}"
        return scope.error("wrong-type", message, span)
    name = "is_card" if isinstance(what, nodes.String) else "is_kind"
    return primitive(span, t.BOOL, name, value, raw(what.span, wanted))


def cast(scope: Scope, node: nodes.As) -> ir.Expr:
    value = unwrapped(expressions.infer(scope, node.value))
    if isinstance(value.type, t.MoveType):
        return scope.error("wrong-type", "`as` narrows a piece", node.span, "test a move with `is`")
    if _asks_if_player(scope, value, node.kind):
        return primitive(node.span, t.PLAYER, "as_player", value)
    if value.type is t.TARGET:
        value = primitive(value.span, scope.checker.rules.piece, "as_piece", value)
    if matches(scope, value, node.kind, node.span).type is t.ERROR:
        return unknown(node.span)
    kind = scope.find(node.kind, t.Kind, "kind")
    if kind is None:
        return unknown(node.span)
    type = t.DesignType(kind) if isinstance(value.type, t.DesignType) else kind
    return primitive(node.span, type, "as", value, raw(node.span, kind))
