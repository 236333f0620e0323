"""Words the error for a name that means nothing here, with the likeliest fix."""

from __future__ import annotations

from attrs import evolve

from ruledeck.check.bodies.inference import builtins, calls
from ruledeck.check.load.layers import Seat, player_key
from ruledeck.check.load.modules import module_hint
from ruledeck.check.scope import Scope, unknown
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, did_you_mean
from ruledeck.syntax import nodes
from ruledeck.syntax.forms import STATEMENT_FORMS

_OTHER_LANGUAGES_WORDS = {
    "True": "true", "False": "false", "None": "none", "null": "none", "nil": "none",
    "self": "this", "len": "count", "length": "count", "size": "count", "print": "say",
    "yes": "true", "no": "false", "range": "1..n",
}  # fmt: skip
_MORE_SEATS = "a test has the fewest players, unless it begins like `players A, B, C`"
_OUT_OF_PLACE = {
    "me": "`me` is the player of an action; elsewhere, pass the player as a parameter",
    "this": "`this` is the piece, inside a `card` or `kind`",
    "it": "`it` is the value so far, inside a `modify`",
    "result": "`result` is the returned value, inside an `after` hook",
    "pass": "write `nothing` to do nothing, or declare `action pass`",
}


def unknown_name(
    scope: Scope, node: nodes.Name, last_resort: str = "", is_call: bool = False
) -> ir.Expr:
    name, player, library = node.text, scope.player(), module_hint(node.text)
    if builtins.is_function(name) or name in calls.EFFECTS:
        message = f"`{name}` needs its arguments, in brackets"
        return scope.error("wrong-arguments", message, node.span, did_you_mean(name, scope.locals))
    if is_call and name in STATEMENT_FORMS:
        message = f"`{name}` is not a function, so it takes no brackets"
        fix = f"it is written like `{STATEMENT_FORMS[name]}`"
        return scope.error("wrong-sort", message, node.span, fix)
    if name == "self" and "this" not in scope.locals:
        fix = f"the player here is called `{player}`" if player else _OUT_OF_PLACE["this"]
    elif name in _OTHER_LANGUAGES_WORDS:
        fix = f"write `{_OTHER_LANGUAGES_WORDS[name]}`"
    elif scope.lookup(player_key(name)):
        advice = f"write `{player}.{name}`" if player else f"for a player `p`, write `p.{name}`"
        fix = f"each player has their own: {advice}"
    elif name in ("me", "player", "you") and player:
        fix = f"the player here is called `{player}`"
    elif name in ("C", "D", "E", "F") and scope.body.is_test:
        fix = _MORE_SEATS
    elif name in ("A", "B") and not scope.body.is_test:
        fix = f"only a test names the seats; write `players[{'AB'.index(name)}]`"
    else:
        near = did_you_mean(name, _fitting(scope, node, is_call))
        fix = _OUT_OF_PLACE.get(name) or library or near
    # One `use` or `players` line mends several names. `blame` merges the uses of one name.
    cause = fix if fix in (library, _MORE_SEATS) and fix else (name, *_rule_at(node))
    message = f"nothing here is called `{name}`"
    scope.checker.report_unknown(
        cause, Diagnostic("unknown-name", message, node.span, fix or last_resort)
    )
    return unknown(node.span)


def _fitting(scope: Scope, node: nodes.Name, is_call: bool) -> list[str]:
    """The names that could stand where this one does."""
    if is_call:
        callable = (model.Callable, t.Kind, t.RecordType)
        return [*scope.suggestible(callable), *builtins.function_names(), *calls.EFFECTS]
    values = (model.Callable, model.Place, model.Option, t.EnumType, Seat)
    kinds = scope.suggestible(t.Kind) if node.text[0].isupper() else []  # as after `create`
    return [*scope.locals, *scope.suggestible(values), *kinds, *scope.checker.members, "players"]


def _rule_at(node: nodes.Name) -> tuple[str, int]:
    """The file and first line of the declaration that holds this name."""
    source, line = node.span.source, node.span.line
    while line > 1 and source.line(line)[:1] in ("", " ", "\t", "#"):
        line -= 1
    return source.name, line


def reworded(scope: Scope, found: Diagnostic) -> Diagnostic:
    """A syntax error's advice to call something, once it is known that the thing exists."""
    if found.rewording is None:
        return found
    name, message, fix = found.rewording
    if calls.callee(scope, name) or builtins.is_function(name) or name in calls.EFFECTS:
        return evolve(found, message=message, fix=fix, rewording=None)
    return evolve(found, rewording=None)


def tag_fix(scope: Scope, name: str) -> str:
    near = did_you_mean(name, scope.declared(model.Tag))
    return near or module_hint(name) or f"declare it with `tag {name}`"
