"""One page that tells the people at a table what a house rule changes, in its author's words."""

from __future__ import annotations

from html import escape
from math import ceil
from textwrap import dedent

from attrs import evolve, frozen

from ruledeck.engine import Game, Inspector
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.session import description
from ruledeck.source import Span
from ruledeck.source.text import counted
from ruledeck.validation.amendments import amendments

# What fits on the page in `paper.css`, with some to spare.
_LINES = 44
_LINE_LENGTH = 80
_CODE_LINE_LENGTH = 100
_CODE_LINE_HEIGHT = 0.8  # of a line of text
_GAP = 0.7  # between two changes, in lines
_LONGEST_PARAGRAPH = 600


@frozen
class _Change:
    """`code` is the rule as it is written, which settles what the words leave open."""

    words: str
    note: str = ""
    code: str = ""

    @property
    def height(self) -> float:
        code = sum(ceil(len(line) / _CODE_LINE_LENGTH) or 1 for line in self.code.splitlines())
        return _height(f"{self.words} {self.note}") + code * _CODE_LINE_HEIGHT + _GAP


def handout(base: Game, game: Game, card_changes: list[str]) -> str:
    """A rule too long for the page loses its code, longest first, and then its last changes."""
    title = _cut(" + ".join(game.rules.variants) or "House rule")
    summary = _cut(" ".join(_opening_comments(game.rules)))
    changes = [*(_Change(_cut(line)) for line in card_changes), *_changes(base, game)]
    room = _LINES - 2 * _height(title) - _height(summary)
    while sum(change.height for change in changes) > room and any(c.code for c in changes):
        longest = max(changes, key=lambda change: len(change.code))
        changes[changes.index(longest)] = evolve(longest, code="")
    shown = list(changes)
    while sum(change.height for change in shown) > room:
        shown.pop()
    if left_out := len(changes) - len(shown):
        shown.append(_Change(f"And {counted(left_out, 'more change')}, in the rule's file."))
    return "\n".join([
        '<section class="sheet handout">',
        f'<p class="game">A house rule for {escape(base.title)}</p>',
        f"<h1>{escape(title)}</h1>",
        f'<p class="summary">{escape(summary)}</p>',
        "<h2>What changes</h2>",
        "<ul>",
        *map(_item, shown or [_Change("Nothing that affects play.")]),
        "</ul>",
        "</section>",
    ])  # fmt: skip


def _height(text: str) -> int:
    return ceil(len(text) / _LINE_LENGTH)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_PARAGRAPH else f"{text[:_LONGEST_PARAGRAPH]}…"


def _item(change: _Change) -> str:
    note = f" <span>{escape(change.note)}</span>" if change.note else ""
    code = f"<pre>{escape(change.code)}</pre>" if change.code else ""
    return f"<li>{escape(change.words)}{note}{code}</li>"


def _opening_comments(rules: model.Rules) -> list[str]:
    """The lines of comment with which each variant's file begins."""
    found = []
    for root in rules.sources.roots[1:]:
        for line in rules.sources.texts[root].strip().splitlines():
            if not line.startswith("#"):
                break
            found.append(line.lstrip("# "))
    return found


def _changes(base: Game, game: Game) -> list[_Change]:
    """The amendments that affect play, less those to cards, which are printed."""
    written = {amendment.span: amendment for amendment in game.rules.amendments}
    found = []
    for amendment in amendments(base, game):
        if amendment.span is None:
            name = amendment.text.removeprefix("--set ").partition("=")[0]
            found.append(_setting(name, base, game))
            continue
        first = next(iter(written[amendment.span].rules), None)
        if isinstance(first, model.Option):
            found.append(_setting(first.name, base, game))
        elif not _is_printed(first):
            found.append(_rule_change(first, amendment.span, amendment.text))
    return found


def _is_printed(rule: model.Rule | None) -> bool:
    """Whether it is a card, or a hook on a card whose text the same file writes."""
    if isinstance(rule, model.Hook) and isinstance(rule.bearer, model.Card):
        text = rule.bearer.values.get("text")
        return text is not None and text.span.source.name == rule.span.source.name
    return isinstance(rule, model.Card)


def _rule_change(rule: model.Rule | None, span: Span, title: str) -> _Change:
    """Failing any words of its own, a hook is described by the rule that it amends."""
    if words := description(model.Rule("", span)) or _refusal(rule):
        return _Change(_cut(words), code=_code(span))
    if isinstance(rule, model.Hook) and rule.target:
        words = f"A change to “{rule.target.name.replace('_', ' ')}”."
        return _Change(_cut(words), _cut(description(rule.target)), _code(span))
    return _Change(_cut(title), code=_code(span))


def _setting(name: str, base: Game, game: Game) -> _Change:
    def value(of: Game) -> str:
        setup = Inspector.of_setup(of)
        return setup.text(setup.option(of.rules.options[name]))

    before = f", not {value(base)}" if name in base.rules.options else ""
    words = f"{name.replace('_', ' ').capitalize()}: {value(game)}{before}."
    return _Change(_cut(words), _cut(description(game.rules.options[name])))


def _refusal(rule: model.Rule | None) -> str:
    """What a `restrict` says to a player whom it stops."""
    if isinstance(rule, model.Hook) and isinstance(rule.reason, ir.Const):
        reason = str(rule.reason.value)
        return f"{reason[:1].upper()}{reason[1:]}."
    return ""


def _code(span: Span) -> str:
    """The declaration that begins there, with its indented lines."""
    first, *rest = span.source.lines[span.line - 1 :]
    lines = [first]
    for line in rest:
        if line[:1].strip() and line[0] not in ")]":
            break
        lines.append(line)
    return dedent("\n".join(lines)).strip()
