"""Checks a scripted bot. Each move that a `prefer` or `avoid` line names becomes a `Preference`."""

from __future__ import annotations

from ruledeck.check.bodies.inference import calls, expressions, operators
from ruledeck.check.bodies.inference.convert import primitive, unwrapped
from ruledeck.check.bodies.inference.narrowing import narrowed
from ruledeck.check.declarations.entries import Entry, title
from ruledeck.check.load.layers import BROKEN, Seat
from ruledeck.check.scope import Binding, Scope, article, describe, unknown
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.source import Diagnostic, Span, did_you_mean
from ruledeck.source.text import counted
from ruledeck.syntax import nodes

_ANSWER = "answer"
_ANY = "_"
# What else `--seats` takes.
_TAKEN_NAMES = (*model.BUILT_IN_BOTS, "human", "easy", "medium", "hard")


def check_bot(entry: Entry, node: nodes.Bot) -> None:
    """The lines of an `extend bot` go before those that were there."""
    if node.name.text.casefold() in _TAKEN_NAMES:
        message = f"`{node.name.text}` already names a kind of player"
        entry.scope.error("duplicate", message, node.name.span, "give your bot another name")
    preferences: list[model.Preference] = []
    fallback = "random"
    for version, scope in [(node, entry.scope), *entry.extensions]:
        assert isinstance(version, nodes.Bot)
        own = [_preference(scope, line, each) for line in version.lines for each in line.patterns]
        preferences[:0] = filter(None, own)
        if version.fallback:
            fallback = _fallback(scope, version.fallback)
    bot = model.Bot(node.name.text, node.span, tuple(preferences), fallback)
    entry.made.append(bot)
    entry.scope.checker.rules.bots[bot.name] = bot


def _fallback(scope: Scope, name: nodes.Name) -> str:
    if name.text not in model.BUILT_IN_BOTS:
        fix = did_you_mean(name.text, model.BUILT_IN_BOTS)
        fix = fix or f"write one of {', '.join(model.BUILT_IN_BOTS)}"
        scope.error("unknown-name", f"`{name.text}` is not a built-in bot", name.span, fix)
    return name.text


def _preference(
    outer: Scope, line: nodes.Preference, pattern: nodes.MovePattern
) -> model.Preference | None:
    scope = outer.fresh(line.span)
    scope.provide("me", t.PLAYER)
    found = _subject(scope, pattern)
    if found is None:
        return None
    subject, tests = found
    if line.condition:
        tests.append(expressions.condition(scope, line.condition))
        scope = narrowed(scope, line.condition, True)
    rank = expressions.expect(scope, line.rank, t.NUMBER, "`by`") if line.rank else None
    prompt = title(line.prompt) if line.prompt else ""
    return model.Preference(
        line.span, line.word == "avoid", subject, prompt, tuple(tests), rank, scope.body.size
    )


def _subject(
    scope: Scope, pattern: nodes.MovePattern
) -> tuple[model.Subject, list[ir.Expr]] | None:
    """What the pattern is about, and the tests that its words ask for. Brings names into reach."""
    head = pattern.head
    meaning = scope.lookup(head.text) if isinstance(head, nodes.Name) else None
    if meaning is BROKEN:
        return None
    if isinstance(head, nodes.Name) and isinstance(meaning, model.Routine):
        scope.note_use(meaning, head)
        if meaning.word == "action":
            return frozenset([meaning]), _arguments(scope, meaning, pattern)
    elif pattern.words:
        if isinstance(head, nodes.Name) and meaning is None:
            scope.find(head, model.Routine, "action")
        else:
            message = f"`{head.span.text}` is not an action, so no arguments can follow it"
            scope.error("wrong-arguments", message, pattern.span, "separate moves with commas")
        return None
    if not isinstance(head, nodes.Name):
        return _answer_text(scope, head), []
    if isinstance(meaning, model.Tag):
        scope.note_use(meaning, head)
        return frozenset(calls.actions_of(meaning)), []
    if type := scope.type_named(head):
        scope.note_use(meaning, head)
        scope.provide(_ANSWER, type)
        return type, []
    if isinstance(meaning, Seat) or (meaning is None and head.text in scope.checker.members):
        value = expressions.infer(scope, head)
        answer = ir.Local(head.span, value.type, scope.provide(_ANSWER, value.type))
        return value.type, [primitive(head.span, t.BOOL, "==", answer, value)]
    _report_head(scope, head)
    return None


def _report_head(scope: Scope, head: nodes.Name) -> None:
    meaning = scope.lookup(head.text)
    fix = f'name an action, a tag or a type, or put an answer in quotes: `"{head.text}"`'
    if meaning is None or meaning is BROKEN:
        fix = did_you_mean(head.text, scope.declared((model.Routine, model.Tag, t.Type))) or fix
        message = f"there is no action called `{head.text}`"
        scope.checker.report_unknown(head.text, Diagnostic("unknown-name", message, head.span, fix))
    else:
        scope.note_use(meaning, head)
        message = f"`{head.text}` is {describe(meaning)}, not a move"
        scope.error("wrong-sort", message, head.span, fix)


def _answer_text(scope: Scope, written: nodes.String | nodes.Constant) -> str:
    """Any text may be an answer, so only a near miss of a card's name can be caught."""
    if isinstance(written, nodes.Constant):
        return written.span.text
    text, cards = title(written), scope.checker.rules.cards
    if text in cards:
        scope.card(text, written)
    elif fix := did_you_mean(text, cards):
        sources = scope.checker.files.sources.values()
        if sum(source.text.count(written.span.text) for source in sources) == 1:
            scope.defer_warning(
                "unknown-card", f'there is no card called "{text}"', written.span, fix
            )
    return text


def _arguments(scope: Scope, action: model.Routine, pattern: nodes.MovePattern) -> list[ir.Expr]:
    """The frame is the move. What an offer fills in may be secret, so it gets no name."""
    scope.checker.resolve(action, pattern.span)
    for _ in action.parameters[1 : action.given]:
        scope.slot()
    chosen = action.parameters[action.given :]
    slots = [scope.slot() for _ in chosen]
    for parameter, slot in zip(chosen, slots, strict=True):
        scope.enter(parameter.name, Binding(slot, parameter.type, symbol=parameter))
    if len(pattern.words) > len(chosen):
        names = ", ".join(parameter.name for parameter in chosen)
        message = f"`{action.name}` takes {counted(len(chosen), 'argument')}"
        fix = f"they are: {names}" if names else "separate moves with commas"
        scope.error("wrong-arguments", message, pattern.words[len(chosen)].span, fix)
    return [
        _matches(scope, ir.Local(word.span, parameter.type, slot), word, parameter.name)
        for word, parameter, slot in zip(pattern.words, chosen, slots, strict=False)
        if word.span.text != _ANY
    ]


def _matches(scope: Scope, argument: ir.Expr, word: nodes.PatternWord, name: str) -> ir.Expr:
    span: Span = word.span
    type = t.present(argument.type)
    kind = type.item if isinstance(type, t.DesignType) else type
    if kind is t.ERROR:
        return unknown(span)
    if not isinstance(kind, t.Kind) or span.text == "none":
        wanted = expressions.expect(scope, word, argument.type, f"`{name}`")
        return primitive(span, t.BOOL, "==", argument, wanted)
    if isinstance(word, nodes.Constant):
        fix = f"name a card or a kind, or test a field with `if {name}...`"
        return scope.error("wrong-type", f"`{name}` is {article(kind)}", span, fix)
    has_cards = any(t.fits(card.kind, kind) for card in scope.checker.rules.cards.values())
    if isinstance(word, nodes.String) and not has_cards:  # its designs are made with `Kind(...)`
        own = primitive(span, t.TEXT, ".name", unwrapped(argument))
        return primitive(span, t.BOOL, "==", own, ir.Const(span, t.TEXT, title(word)))
    if span.text in scope.checker.rules.cards and scope.lookup(span.text) is None:
        message = f"a card's name goes in quotes, and `{span.text}` is not a kind"
        return scope.error("unknown-name", message, span, f'write `"{span.text}"`')
    return operators.matches(scope, argument, word, span)
