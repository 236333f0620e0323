"""What can be typed at the cursor, judged by the start of its line.

The line is unfinished, so a placeholder is put at the cursor and the mended text is checked. That
gives the local names in reach, and the type before a dot.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from lsprotocol import types as lsp

from ruledeck import paths
from ruledeck.check import Analysis, Sort, Symbol, built_in_fields, function_names
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import Position, Source, Span
from ruledeck.syntax import quote
from ruledeck.ui.colour import words
from ruledeck.ui.editor import describing, scenarios
from ruledeck.ui.editor.protocol import completion_kind, range_of
from ruledeck.ui.editor.repair import PLACEHOLDER, Lines
from ruledeck.ui.editor.workspace import Workspace
from ruledeck.ui.reports.amending import hook_target
from ruledeck.ui.reports.rules import waivable_labels

_PARAMETERS = re.compile(r"(?<=\w)\(.*")
_ROUTINES = (Sort.ACTION, Sort.PHASE, Sort.PROCEDURE)
_TITLED = (Sort.CARD, Sort.WHENEVER, Sort.INVARIANT, Sort.SHOW, Sort.MEASURE, Sort.TEST)
_LABELLED = (Sort.HOOK, Sort.REQUIRE, Sort.BOT, *_TITLED)  # their names are in no scope
# The sorts that each verb amends, by the word that follows it.
_AMENDABLE = {
    "replace": {
        "def": Sort.DEF, "to": Sort.PROCEDURE, "phase": Sort.PHASE, "action": Sort.ACTION,
        "var": Sort.VARIABLE, "zone": Sort.ZONE, "bot": Sort.BOT,
        **{str(sort): sort for sort in _TITLED},
    },
    "extend": {str(s): s for s in (Sort.KIND, Sort.ENUM, Sort.CARD, Sort.ACTION, Sort.BOT)},
    "remove": {str(sort): sort for sort in (Sort.ACTION, *_LABELLED)},
}  # fmt: skip
_BUILT_IN_TYPES = (
    "Int",
    "Number",
    "Bool",
    "Text",
    "Player",
    "Move",
    "List",
    "Map",
    "Zone",
    "Design",
)
_NAMED_FILES = (".rules", ".csv", ".tsv", ".txt", ".xlsx", ".ods")


class Choice(NamedTuple):
    text: str
    kind: lsp.CompletionItemKind
    detail: str = ""
    comment: str = ""


class _Cursor:
    def __init__(self, workspace: Workspace, path: str, source: Source, position: Position) -> None:
        self.workspace = workspace
        self.path = path
        self.source = source
        self.line, self.column = source.from_editor(position)
        self.before = source.line(self.line)[: self.column - 1]

    @cached_property
    def analysis(self) -> Analysis:
        text = self.source.original
        offset = self.source.original_offset(self.line, self.column)
        if not re.search(r"\w$", self.before):
            text = text[:offset] + PLACEHOLDER + text[offset:]
        root = self.workspace.main_file(self.path)
        return self.workspace.mended(root, {self.path: text}).analysis

    @cached_property
    def visible(self) -> list[Symbol]:
        """The line may have been swapped for a shorter one, so its start is asked about too."""
        indent = len(self.before) - len(self.before.lstrip())
        index, columns = self.analysis.symbols, (self.column, indent + 1)
        return [s for column in columns for s in index.visible_at(self.path, self.line, column)]

    def symbols(self, *sorts: Sort) -> list[Symbol]:
        """Those of these sorts that can be named here, and that no variant has removed."""
        pool = [*self.visible, *(s for s in self.analysis.symbols if s.sort in _LABELLED)]
        return [s for s in pool if s.sort in sorts and not getattr(s.rule, "removed", False)]

    def is_in(self, word: str) -> bool:
        """Whether the declaration around the cursor begins with this word."""
        lines = Lines(self.source.text)
        first = lines[lines.declaration_at(self.line - 1).start]
        return re.match(rf"(?:replace |extend )?{word}\b", first) is not None


def complete(workspace: Workspace, path: str, position: Position) -> list[lsp.CompletionItem]:
    source = workspace.source(path)
    if source is None:
        return [lsp.CompletionItem(word) for word in ("game", "variant")]
    cursor = _Cursor(workspace, path, source, position)
    for pattern, choices in _CONTEXTS:
        found = pattern.search(cursor.before)
        if found and (offered := choices(cursor, found)) is not None:
            typed = Span(source, cursor.line, found.start("typed") + 1, cursor.line, cursor.column)
            return list(_items(offered, range_of(typed)))
    return []


def _items(choices: Iterable[Choice], typed: lsp.Range) -> Iterator[lsp.CompletionItem]:
    first: dict[str, Choice] = {}
    for choice in choices:
        first.setdefault(choice.text, choice)
    for rank, choice in enumerate(first.values()):
        if PLACEHOLDER not in choice.text:
            yield lsp.CompletionItem(
                choice.text,
                kind=choice.kind,
                detail=choice.detail or None,
                documentation=choice.comment or None,
                sort_text=f"{rank:05}",
                filter_text=_PARAMETERS.sub("", choice.text),  # or `pe` would find `f(piece)`
                text_edit=lsp.TextEdit(typed, choice.text),
            )


def _choice(symbol: Symbol, text: str = "") -> Choice:
    detail, comment = describing.signature(symbol), describing.comment(symbol)
    return Choice(text or symbol.name, completion_kind(symbol.sort), detail, comment)


def _plain(texts: Iterable[str], kind: str, detail: str = "") -> list[Choice]:
    return [Choice(text, lsp.CompletionItemKind[kind], detail) for text in texts]


def _with_parameters(symbol: Symbol) -> str:
    rule = symbol.rule
    return hook_target(rule) if isinstance(rule, model.Callable) else symbol.name


# Each context gives its choices, or None if the line proves to be of another sort.
_Choices = Iterable[Choice] | None


def _nothing(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    return []


def _moves(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    """The moves that are legal there; failing that, the words that moves are made of."""
    seat = found["seat"] or ""
    if not cursor.is_in("test") or seat in ("given", "scores", "winners"):
        return None
    legal = scenarios.legal_moves(cursor.workspace, cursor.path, cursor.line, seat)
    typed = found["typed"]
    choices = _plain(legal, "Value", "a legal move here")
    if any(move.startswith(typed) for move in legal) and "refused" not in cursor.before:
        return choices
    choices += map(_choice, cursor.symbols(Sort.ACTION))
    if action := re.match(r"\w+ ", typed):
        arguments = cursor.symbols(Sort.CARD, Sort.MEMBER)
        choices += (_choice(symbol, action[0] + symbol.name) for symbol in arguments)
    return choices


def _files(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    folder = os.path.dirname(found["typed"])
    try:
        names = sorted(os.listdir(os.path.join(os.path.dirname(cursor.path), folder)))
    except (OSError, ValueError):
        return []
    files = (name for name in names if name.endswith(_NAMED_FILES))
    return _plain((f"{folder}/{name}" if folder else name for name in files), "File")


def _modules(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    return _plain((name for name in paths.stdlib_modules() if name != "prelude"), "Module")


def _games(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    return _plain(paths.bundled_games(), "Module")


def _titles(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    """Inside quotes: what the word before them stands for, or else a card."""
    sort = next((s for s in _TITLED if found["word"] in (s, f"{s}s")), Sort.CARD)
    is_prose = found["word"] in ("say", "require", "assert", "finish", "game", "variant", "refused")
    is_new = cursor.before.startswith(f"{found['word']} ")
    return [] if is_prose or is_new else map(_choice, cursor.symbols(sort))


def _fields(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    analysis = cursor.analysis
    type = analysis.symbols.type_before_dot(cursor.path, cursor.line, cursor.column)
    if type is None:
        return []
    choices = [_choice(symbol) for symbol in analysis.symbols.members_of(type)]
    for name, held in built_in_fields(analysis.rules, type).items():
        choices += _plain([name], "Field", str(held))
    is_list = t.listed(type) not in (None, t.ERROR)
    return choices + _plain(("top", "bottom") if is_list else (), "Field", str(t.listed(type)))


def _hook_targets(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    verb = found["verb"]
    sorts = (Sort.DEF,) if verb == "modify" else (*_ROUTINES, Sort.TAG)
    choices = [_choice(symbol, _with_parameters(symbol)) for symbol in cursor.symbols(*sorts)]
    if verb in ("before", "after", "instead of"):
        choices += _plain([hook_target(cursor.analysis.rules.move)], "Function", "built in")
    return choices


def _waivers(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    return [
        _choice(symbol, f"{label} of {symbol.name}")
        for symbol in cursor.symbols(*_ROUTINES)
        if isinstance(symbol.rule, model.Routine)
        for label in waivable_labels(symbol.rule)
    ]


def _amendable(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    sorts, word = _AMENDABLE[found["verb"]], found["word"]
    if word is None:
        return _plain(sorts, "Keyword")
    choices = []
    for symbol in cursor.symbols(sorts[word]) if word in sorts else ():
        text = _with_parameters(symbol) if found["verb"] == "replace" else symbol.name
        choices.append(_choice(symbol, quote(symbol.name) if symbol.sort in _TITLED else text))
    return choices


def _options(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    return map(_choice, cursor.symbols(Sort.OPTION))


def _option_values(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    for option in (symbol.rule for symbol in cursor.symbols(Sort.OPTION)):
        if isinstance(option, model.Option) and option.name == found["option"] and option.listed:
            values = (str(v).lower() if type(v) is bool else str(v) for v in option.listed)
            return _plain(values, "EnumMember")
    return None


def _declarations(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    return _plain(words.DECLARATIONS, "Keyword")


def _names(cursor: _Cursor, found: re.Match[str]) -> _Choices:
    choices = [_choice(s) for s in cursor.visible if not getattr(s.rule, "removed", False)]
    for name in function_names():
        choices += _plain([name], "Function", describing.built_in_signature(name))
    choices += _plain(["players"], "Variable", "List of Player") + _plain(_BUILT_IN_TYPES, "Class")
    keywords = words.CONTROL + words.OPERATORS + words.CONSTANTS + words.STATEMENTS
    is_first = not cursor.before[: found.start("typed")].strip()
    if is_first and cursor.is_in("test"):
        keywords += words.STEPS
    if is_first and cursor.is_in("bot"):
        keywords = words.PREFERENCES
    return choices + _plain(keywords if is_first else keywords + words.CONNECTIVES, "Keyword")


_WORD = r"(?P<typed>\w*)$"
_WHOLE_STRING = r'"(?:[^"{\\]|\\.|\{[^{}]*\})*"'
_CODE = rf'^(?:[^"#]|{_WHOLE_STRING})*'  # the start of a line, with every string in it closed
_HOOK_VERB = "(?P<verb>before|after|instead of|modify|restrict)"
_SEAT = r"(?:expect (?:legal |refused (?:\"[^\"]*\" )?))?(?P<seat>\w+): *"

# The first that matches the line up to the cursor applies. `typed` is what a choice replaces.
_CONTEXTS: list[tuple[re.Pattern[str], Callable[[_Cursor, re.Match[str]], _Choices]]] = [
    (re.compile(pattern), choices)
    for pattern, choices in (
        (rf'^\s+(?:{_SEAT}|others (?:.*,)? *)(?P<typed>(?:[^"#\s]\S*(?: (?!#)\S*)*)?)$', _moves),
        (rf"(?:{_CODE}#|^\s*\|)(?P<typed>)", _nothing),
        (rf'{_CODE}\b(?:use|of|from) "(?P<typed>[^"]*)$', _files),
        (rf'{_CODE}?(?P<word>\b\w+)? ?"(?P<typed>[^"{{]*)$', _titles),
        (rf'{_CODE}"(?:[^"{{]|\{{[^{{}}]*\}})*(?P<typed>)$', _nothing),
        (rf"(?<=[\w)\]])\.{_WORD}", _fields),
        (rf"^use {_WORD}", _modules),
        (r"^variant .* of (?P<typed>[\w-]*)$", _games),
        (rf"^\s*{_HOOK_VERB} (?:[\w ()]+, )*(?:your )?{_WORD}", _hook_targets),
        (r"^\s*waive (?P<typed>\w*(?: o?f?| of \w*)?)$", _waivers),
        (rf"^(?P<verb>replace|extend|remove) (?:(?P<word>\w+) )?{_WORD}", _amendable),
        (rf"^\s*set {_WORD}", _options),
        (rf"(?:set (?=\w+ = )|\b(?=\w+ [=!]= ))(?P<option>\w+) [=!]?= {_WORD}", _option_values),
        (rf"^{_WORD}", _declarations),
        (rf"(?<!\w){_WORD}", _names),
    )
]  # fmt: skip
