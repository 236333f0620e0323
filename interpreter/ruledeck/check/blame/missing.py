"""Merges the messages about something that is not there: a name, a module, a parameter, a line."""

from __future__ import annotations

import re

from attrs import evolve

from ruledeck.check.blame.messages import Messages, places
from ruledeck.check.load.modules import module_words
from ruledeck.source import Diagnostic, Span
from ruledeck.syntax import nodes

_NAME_CODES = (
    "unknown-name", "unknown-field", "unknown-type", "unknown-card", "unknown-column",
    "missing-column",
)  # fmt: skip
# The messages that mark more than the missing word, and so are read for it.
_QUOTES_WORD = re.compile(
    r"(?:no printed|` has no) `([^`]+)`|`([^`]+)` is not (?:an? [A-Z]|a kind of|the name of)"
)
_PROVIDED = ("me", "this", "it", "result")  # each belongs to one rule
# How the advice begins where a name exists, but not in that place.
_MISUSE = re.compile(r"each \w+ has|test `is \w+`|write `|it may be|to read")
_TYPE_NAME = re.compile(r"[A-Z][a-z]")
_MODULE = re.compile(r"add `use (\w+)`")
_TOO_MANY = re.compile(r"`(\w+)` (?:takes|has) (\d+) (?:argument|parameter)s?(?:, not (\d+))?$")


def missing_word(found: Diagnostic) -> str | None:
    if quoted := _QUOTES_WORD.search(found.message):
        return quoted[1] or quoted[2]
    is_marked = found.code in _NAME_CODES or _is_bare_built_in(found)
    return found.span.text.strip('"') if is_marked else None


def _is_bare_built_in(found: Diagnostic) -> bool:
    """A local name such as `cards` falls back on the function of that name."""
    return found.message.endswith("needs its arguments, in brackets")


def blame_names(messages: Messages) -> None:
    """A declaration that is lost or misspelt shows in rules, hooks, tables and deck lists alike."""

    def cause(found: Diagnostic) -> tuple[str, str] | None:
        word, misuse = missing_word(found), _MISUSE.match(found.fix)
        return (word, misuse[0] if misuse else "") if word and word not in _PROVIDED else None

    for group in messages.grouped(cause).values():
        if errors := [found for found in group if found.severity == "error"]:
            messages.merge(group, max(errors, key=lambda found: "did you mean" in found.fix))


def blame_enums(messages: Messages) -> None:
    """Without an enum, both its name and its members' are unknown."""
    unknown = [found for found in messages if found.code in ("unknown-name", "unknown-type")]
    types = [found for found in unknown if _TYPE_NAME.match(found.span.text)]
    if len(types) == 1 and not re.search("`[A-Z]|library", types[0].fix):
        words = [found for found in unknown if found is not types[0] and not _is_call(found)]
        messages.merge([*types, *words])


def blame_modules(messages: Messages) -> None:
    """Without its `use` line, every name of a module is unknown."""

    def name_sought(found: Diagnostic) -> str | None:
        """The module's `play` would have hidden the game's own."""
        return "play" if found.message.startswith("`play` ") else missing_word(found)

    asked = {found[1]: each for each in messages if (found := _MODULE.search(each.fix))}
    for module, first in asked.items():
        words = module_words(module)
        group = [found for found in messages.errors() if name_sought(found) in words]
        if first in group:
            messages.merge(group, next(found for found in group if _MODULE.search(found.fix)))


def blame_parameters(messages: Messages) -> None:
    """A lost parameter is unknown inside its rule, and one argument too many at each use."""

    def rule_given_too_many(found: Diagnostic) -> str | None:
        counts = _TOO_MANY.match(found.message)
        is_too_many = counts and (counts[3] is None or int(counts[3]) > int(counts[2]))
        return counts[1] if counts and is_too_many else None

    calls_of = messages.grouped(rule_given_too_many)
    for found in messages.errors():
        rule = messages.declaration_at(found.span)
        is_unknown = found.code == "unknown-name" or _is_bare_built_in(found)
        if not (is_unknown and isinstance(rule, nodes.Def | nodes.Routine)):
            continue
        if calls := calls_of.pop(rule.name.text, None):
            fix = f"`{rule.name.text}` is given more than it takes: make this a parameter of it"
            messages.merge([found, *calls], evolve(found, fix=fix))


def blame_first_lines(messages: Messages) -> None:
    """When a rule's first line is lost, the rule is unknown, and its body joins the one above."""
    for body, group in messages.grouped(_stray_body).items():
        elsewhere = [found for found in messages.errors() if found not in group]
        if len(elsewhere) == 1 and _is_call(missed := elsewhere[0]):
            fix = f"if the lines from {body[0]}:{body[1]} on are its body, declare it above them"
            messages.merge([missed, *group], evolve(missed, fix=fix))


def _stray_body(found: Diagnostic) -> tuple[str, int] | None:
    """Where the indented lines round this error begin, if a gap or a comment is all above them."""
    source, line = found.span.source, found.span.line
    while source.line(line - 1).startswith((" ", "\t")):
        line -= 1
    is_indented = source.line(line).startswith((" ", "\t"))
    return (source.name, line) if is_indented and source.line(line - 1)[:1] in ("", "#") else None


def _is_call(found: Diagnostic) -> bool:
    """Whether it is about a name that is used as a rule's is."""
    return found.code in ("unknown-name", "wrong-sort") and (
        not found.message.startswith("nothing here") or any(map(_stands_as_call, places(found)))
    )


def _stands_as_call(name: Span) -> bool:
    line = name.source.line(name.line)
    before, after = line[: name.column - 1].strip(), line[name.end_column - 1 :].strip()
    return after.startswith("(") or (not after and before[-1:] in ("", ":"))
