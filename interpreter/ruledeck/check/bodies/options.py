"""Options: their types, and the values that `set`, `--set` and the Python API give them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from ruledeck.check.bodies import statements
from ruledeck.check.bodies.inference import expressions
from ruledeck.check.checker import Fixed
from ruledeck.check.declarations import cells
from ruledeck.check.declarations.entries import Entry, title
from ruledeck.check.load.files import DECK_LISTS, OTHER_WORKBOOKS, Files, beside
from ruledeck.check.scope import Scope, unknown
from ruledeck.check.symbols import Sort, Symbol
from ruledeck.errors import CheckError, UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.options import admits, permitted
from ruledeck.source import Source, Span, did_you_mean
from ruledeck.source.sheets import split_sheet
from ruledeck.syntax import nodes, parse_expression, quote
from ruledeck.tables import cell_bool, cell_int

_SWITCH_WORDS = {"on": True, "off": False}


def check_type(scope: Scope, node: nodes.Option, option: model.Option) -> None:
    if node.type:
        option.type = scope.written_type(node.type, generic=False)
    if _lacks_bars(scope, node):
        message = "an option's values are separated by `|`"
        scope.error("bad-option", message, node.values[0].span, "write it like `on | off`")
        scope.checker.incomplete = True  # its words are unknown wherever they are used
    elif len(node.values) > 1:
        _alternatives(scope, option, node)
    elif not node.type:
        default = expressions.closed(scope, node.values[0], None)
        option.type = statements.variable_type(scope, option.name, default, "option")


def _lacks_bars(scope: Scope, node: nodes.Option) -> bool:
    match node.values:
        case [nodes.Binary(operator="or" | "/", right=nodes.Name(text=word))]:
            return scope.lookup(word) is None
    return False


def check_default(entry: Entry, node: nodes.Option, option: model.Option) -> None:
    option.default = value(entry.scope, option, node.values[0])
    for line, scope in entry.extensions:
        if isinstance(line, nodes.Set):
            option.default = value(scope, option, line.value)


def _alternatives(scope: Scope, option: model.Option, node: nodes.Option) -> None:
    listed: list[int | str | bool] = []
    for written in node.values:
        match written:
            case nodes.Name(text="Int") if listed:
                option.any_number = True
            case nodes.Name(text=word):
                listed.append(word)
            case nodes.Constant(value=None):
                listed.append("none")
            case nodes.Constant(value=int(number)):
                listed.append(number)
            case nodes.Unary(operator="-", operand=nodes.Constant(value=int(number))):
                listed.append(-number)
            case _:
                message = "an option's alternatives are words, whole numbers, or `true | false`"
                scope.error("bad-option", message, written.span)
                scope.checker.incomplete = True  # its words are unknown wherever they are used
                return
    option.listed = tuple(listed)
    sorts = {type(item) for item in listed} | ({int} if option.any_number else set())
    words = tuple(item for item in listed if isinstance(item, str))
    if bool in sorts and len(sorts) > 1:
        message = "`true` and `false` cannot be mixed with other values"
        scope.error("bad-option", message, node.span, "write `on | off | ...`")
    elif words and not node.type:
        option.type = t.Choice(words, int in sorts, option.name)
        for name in node.values:
            if isinstance(name, nodes.Name) and name.text in words:
                symbol = Symbol(name.text, Sort.OPTION_VALUE, name.span, type=option.type)
                scope.checker.symbols.define((option.name, name.text), symbol)
    elif not node.type:
        option.type = t.BOOL if bool in sorts else t.INT


def value(scope: Scope, option: model.Option, node: nodes.Expr) -> ir.Expr:
    scope.checker.resolve(option, node.span)
    type = option.type
    if isinstance(node, nodes.DeckFile):
        name = beside(node.span.source.name, title(node.path))
        files = scope.checker.files
        deck = _deck(scope, option, files, name, node.span)
        if name in files.sources:
            scope.checker.symbols.link(node.path, files.sources[name])
        return deck
    is_word = isinstance(node, nodes.Name) and scope.lookup(node.text) is None
    is_word |= isinstance(node, nodes.String | nodes.Name) and node.span.text in option.listed
    if isinstance(type, t.Choice) and type.numeric and not is_word and node.span.text != "none":
        type = t.INT
    expr = expressions.closed(scope, node, type, Fixed.OPTION)
    if isinstance(expr, ir.Const) and expr.type is not t.ERROR and not admits(option, expr.value):
        message = f"`{option.name}` cannot be {node.span.text}"
        return scope.error("bad-option", message, node.span, f"its values are {permitted(option)}")
    return expr


def _deck(scope: Scope, option: model.Option, files: Files, name: str, span: Span) -> ir.Expr:
    type = option.type
    if t.ERROR in t.leaves(type):
        return unknown(span)
    if not (isinstance(type, t.ListType) and isinstance(type.item, t.DesignType)):
        return scope.error("bad-option", f"`{option.name}` is not a list of cards", span)
    try:
        return cells.deck_list(scope, files.read(name, DECK_LISTS), type, span)
    except UsageError as error:
        return scope.error("unreadable-file", str(error), span)
    except CheckError as error:
        scope.checker.report(error.diagnostics)
        return unknown(span)


def find_option(rules: model.Rules, name: str) -> model.Option:
    option = cells.loosely(str(name), rules.options)
    if option is None:
        hint = did_you_mean(str(name), rules.options) or (
            f"its options are {', '.join(rules.options)}" if rules.options else "it has none"
        )
        raise UsageError(f"{rules.title} has no option `{name}`; {hint}")
    return option


def setting(scope: Scope, option: model.Option, given: object) -> tuple[str, ir.Expr]:
    """A value from outside the rules: as a `set` line would write it, and checked."""
    text = _as_text(given).strip()
    source = Source(f"--set {option.name}", text)
    span = Span(source, 1, 1, 1, len(text) + 1)
    is_cards = any(isinstance(part, t.DesignType) for part in t.parts(option.type))
    is_file = split_sheet(text)[0].lower().endswith((*DECK_LISTS, *OTHER_WORKBOOKS))
    if is_cards and (is_file or os.path.exists(text)):
        files = Files()
        scope.checker.setting_files.add(text)
        expr = _deck(scope, option, files, text, span)
        scope.checker.report(files.warnings)
        return _as_source(expr), expr
    try:
        expr = _plain(scope, option, text, span)
    except ValueError as error:
        if text[:1] in '["{' or "(" in text or ".." in text:
            return text, value(scope, option, parse_expression(source))
        raise UsageError(f"{option.name}={text}: {error}") from None
    return _as_source(expr), expr


def _as_text(given: object) -> str:
    if isinstance(given, Sequence) and not isinstance(given, str):
        return ", ".join(map(_as_text, given))
    return str(given).lower() if given is None or isinstance(given, bool) else str(given)


def _plain(scope: Scope, option: model.Option, text: str, span: Span) -> ir.Expr:
    type = option.type
    if text.startswith(("[", '"')):
        raise ValueError("it is not a plain value")
    found: object = None
    if isinstance(type, t.Choice):
        found = cells.loosely(text, {word: word for word in type.words})
        if found is None and (type.true_word or type.numeric):
            with suppress(ValueError):
                if type.numeric:
                    found = cell_int(text)
                else:
                    truth = _truth(text)
                    found = next(word for word in type.words if (word == type.true_word) == truth)
    elif type is t.BOOL:
        found = _truth(text)
    else:
        expr = cells.typed(scope, text, type, span)
        if not isinstance(expr, ir.Const) or admits(option, expr.value):
            return expr
    if found is None or not admits(option, found):
        hint = did_you_mean(text, type.words) if isinstance(type, t.Choice) else ""
        raise ValueError(f"its values are {permitted(option)}" + (f"; {hint}" if hint else ""))
    return ir.Const(span, type, found)


def _truth(text: str) -> bool:
    known = _SWITCH_WORDS.get(text.casefold())
    return cell_bool(text) if known is None else known


def _as_source(expr: ir.Expr) -> str:
    match expr:
        case ir.MakeList():
            return f"[{', '.join(map(_as_source, expr.items))}]"
        case ir.MakeRecord():
            return f"{expr.record}({', '.join(map(_as_source, expr.values))})"
        case ir.CardDesign():
            return quote(expr.card.name)
        case ir.Const(value=t.Member() as member):
            return member.name
        case ir.Const(type=t.TEXT):
            return quote(expr.value)
        case ir.Const(type=t.Choice()):
            return str(expr.value)
        case ir.Const():
            return _as_text(expr.value)
    return expr.span.text
