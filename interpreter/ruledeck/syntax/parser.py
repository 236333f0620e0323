"""Source text to a syntax tree, with every mistake reported once.

This pass turns indents into blocks and parses each top-level declaration alone. A line that fails
is replaced by a placeholder of the same shape, so the lines after and under it are still checked.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import cast

from ruledeck.errors import CheckError
from ruledeck.source import Diagnostic, Mistake, Source
from ruledeck.syntax import lalr, nodes
from ruledeck.syntax.driver import Stack
from ruledeck.syntax.hints import (
    BRACKETS_TO_BREAK,
    INFIX_OPERATORS,
    BlockKind,
    ParseFailure,
    explain,
)
from ruledeck.syntax.lines import LineParser
from ruledeck.syntax.scanner import CLOSERS, Lexeme, Line, Scanner

_MAX_MISTAKES = 50
_MAX_FAULTY_LINES = 500
_CACHED_FILES = 128
_CACHED_TEXTS = 3  # of each file: as it is typed, as an editor mends it, and with a fix tried

# Placeholders for a faulty line with a block under it, by its first word.
_HEADER_PLACEHOLDERS = {
    **dict.fromkeys(("kind", "record", "card", "each"), ("kind NAME :",)),
    **dict.fromkeys(("to", "phase", "action", "play", "def", "whenever"), ("to NAME :",)),
    **dict.fromkeys(("before", "after", "instead", "modify"), ("to NAME :",)),
    **dict.fromkeys(("else", "elif"), ("else if NAME :", "if NAME :")),
    "if": ("if NAME :",),
    "for": ("for NAME in NAME :",),
    "while": ("while NAME :",),
    "repeat": ("repeat NAME times :",),
    "together": ("together :",),
    "with": ("with NAME :",),
    "test": ("test STRING :",),
    "given": ("given :",),
}
# Placeholders for any other faulty line. The first that fits is used.
_LINE_PLACEHOLDERS = ("NAME = NAME", "NAME", "seed NUMBER", "winners NAME", "ROW", "use MODULE")
_SIGNS_OF_LOST_INDENT = ("outside-rule", "misplaced-step", "stray-else", "unexpected")
_LONG_COMMENT = re.compile(r'/\*.*?\*/|""".*?"""', re.DOTALL)
_SPLIT_NAME = re.compile(r"(?:def|to|phase|action) \w+[ -](?!is\b)[^\W\d]")
_INDENTED_DECLARATION = re.compile(
    r"[ \t]+(?:def|to|phase|action|kind|record|enum|zone|option|tag|cards?|each|use)[ \t]"
)
_RULE = re.compile(r"(?:def|to|phase|action)[ \t]+\w")
_DECLARES = re.compile(
    r"(?:def|to|phase|action|kind|record|enum|var|zone|option|tag|card|let|function|class)[ \t]+"
)
_AFTER_NAME = ("is", "in", "clamped", "public", "private", "hidden", "outward", "quiet")
_SIGNS_OF_LOST_HEADER = ("outside-rule", "misplaced-step")
_SIGNS_OF_WRONG_HEADER = ((BlockKind.TEST, "statement-in-test"), (BlockKind.MEMBERS, "unexpected"))
_FAULTS_IN_WRONG_BLOCK = (
    *_SIGNS_OF_LOST_HEADER, "unexpected", "unfinished-line", "unknown-keyword", "missing-brackets",
    "missing-colon", "missing-comma", "missing-equals", "misplaced-declaration",
)  # fmt: skip


def parse(source: Source) -> tuple[nodes.File, list[Diagnostic]]:
    """The tree and its syntax errors, for any text: this never raises.

    A declaration that holds an error is `Broken`, and those around it are whole.
    """
    tree, mistakes = _file_parser(source.name)(source.text, source.original)
    return tree, list(mistakes)


def parse_expression(source: Source) -> nodes.Expr:
    """One expression, or `from "file"`. Raises `CheckError` if it is anything else."""
    parser = LineParser(source)
    first = parser.scanner.next_line(0)
    try:
        return parser.value(first.start if first else 0, len(source.text))[0]
    except Mistake as mistake:
        raise CheckError([mistake.diagnostic]) from None


def parse_statements(source: Source) -> nodes.Block:
    """The statements typed at a prompt. Raises `CheckError` with all their errors."""
    parser = _BlockParser(source)
    if parser.line is None:
        return ()
    body = parser.read("statements")
    if body is None:
        raise CheckError(parser.reported())
    return cast(nodes.Block, body)


def parsed_lexemes(source: Source) -> list[Lexeme]:
    """The tokens of a file as the parser read them, without those that an error made it skip."""
    parser = _BlockParser(source)
    parser.file()
    return parser.tokens


@functools.lru_cache(maxsize=_CACHED_FILES)
def _file_parser(name: str) -> Callable[[str, str], tuple[nodes.File, tuple[Diagnostic, ...]]]:
    """Each file has a cache of its own, so that typing in one never evicts the others' trees."""

    @functools.lru_cache(maxsize=_CACHED_TEXTS)
    def parse_text(text: str, original: str) -> tuple[nodes.File, tuple[Diagnostic, ...]]:
        parser = _BlockParser(Source(name, text, original))
        return parser.file(), tuple(parser.reported())

    return parse_text


def _declared_name(scanner: Scanner, start: int) -> str | None:
    """The name that a faulty declaration seems to declare, so that its uses are not errors."""
    limit = scanner.line_end(start)
    if _SPLIT_NAME.match(scanner.text, start, limit):
        return None
    if found := _DECLARES.match(scanner.text, start, limit):
        token = scanner.token(found.end(), limit)
        if token.text in _AFTER_NAME or _DECLARES.match(scanner.text, token.start, limit):
            return None  # the name is missing, or comes later
        if token.kind in ("NAME", "STRING"):
            return token.text.strip('"“”„')
    return "play" if scanner.token(start, limit).text == "play" else None


def _may_hide_declaration(mistake: Diagnostic) -> bool:
    line = mistake.span.source.line(mistake.span.line)
    is_indented_declaration = _INDENTED_DECLARATION.match(line) is not None
    lacks_header = line[:1].isspace() and mistake.code == "outside-rule"
    is_misindented = mistake.code in ("unexpected-indent", "bad-indent")
    return is_indented_declaration or lacks_header or is_misindented


class _BlockParser:
    def __init__(self, source: Source) -> None:
        self.lines = LineParser(source)
        self.scanner = self.lines.scanner
        self.driver = self.lines.driver
        self.mistakes = self.driver.mistakes
        self.line = self.scanner.next_line(0)
        self.tokens: list[Lexeme] = []
        self._indent_character = ""
        self._faulty_lines = 0
        self._indent_lost = False
        self._faults: list[str] = []  # the codes of the faulty lines of this declaration

    def reported(self) -> list[Diagnostic]:
        return sorted(dict.fromkeys(self.mistakes), key=lambda d: (d.span.line, d.span.column))

    def file(self) -> nodes.File:
        scanner = self.scanner
        declarations: list[nodes.Declaration] = []
        while line := self.line:
            known = len(self.mistakes)
            if read := self.read("file"):
                declarations += cast(tuple[nodes.Declaration], read)
            else:
                span = scanner.span(line.start, scanner.line_end(line.start))
                name = _declared_name(scanner, line.start)
                hides_others = any(map(_may_hide_declaration, self.mistakes[known:]))
                hides_others |= self._faults.count("unexpected") > 1  # as an enum's members would
                declarations.append(nodes.Broken(span, name, hides_others))
        return nodes.File(scanner.span(0, len(scanner.text)), tuple(declarations))

    def read(self, start: lalr.Start) -> object:
        """One declaration, or all the statements; None if they hold a mistake."""
        assert self.line
        margin = len(self.line.indent)
        levels = [margin]
        self._faults = []
        stack: Stack | None = self.driver.begin(start)
        while stack and (line := self.line):
            if len(self.mistakes) >= _MAX_MISTAKES or self._faulty_lines >= _MAX_FAULTY_LINES:
                self._report("too-many-errors", "the rest was not read", "mend the errors above")
                self.line = None
                return None
            stack = self._read_line(stack, line)
            stack = stack and self._open_block(stack, levels, line)
            if start == "file" and self._next_indent() <= margin:
                stack = stack and self._close_blocks(stack, levels, margin)
                break
            stack = stack and self._close_blocks(stack, levels, self._next_indent())
        if stack is None:
            self._skip_deeper_than(margin)
            return None
        whole = self.driver.finish(stack, start)
        if whole is None or whole.has_error:
            return None
        self._indent_lost = False
        return whole.value

    def _next_indent(self) -> int:
        """The indent of the next line; the end of the text closes every block."""
        return len(self.line.indent) if self.line else -1

    def _read_line(self, stack: Stack, line: Line) -> Stack | None:
        if line.indent and not self._check_indent_characters(line):
            self._faulty_lines += 1
            self._skip_line()
            return None
        known = len(self.mistakes)
        read = self.lines.line(stack, line.start, len(self.scanner.text))
        if not isinstance(read, ParseFailure):
            self.line = self.scanner.next_line(read.end)
            self.tokens += read.tokens
            return read.stack
        self.tokens += read.accepted
        del self.mistakes[known:]
        self._faulty_lines += 1
        problem = explain(read)
        if not self._follows_from_earlier(problem, read.block):
            self.mistakes.append(problem)
        self._faults.append(problem.code)
        if problem.code == "outside-rule" and read.block is BlockKind.FILE:
            self._indent_lost = True
        end = read.end
        if long_comment := _LONG_COMMENT.match(self.scanner.text, line.start):
            end = self.scanner.line_end(long_comment.end())
        self.line = self.scanner.next_line(end)
        return self._feed_placeholder(stack, line, read)

    def _follows_from_earlier(self, problem: Diagnostic, block: BlockKind) -> bool:
        """Lines that have lost their indent, or the line that opens them, are one mistake."""
        if self._indent_lost and problem.code in _SIGNS_OF_LOST_INDENT:
            return True
        if problem.code in self._faults and (block, problem.code) in _SIGNS_OF_WRONG_HEADER:
            return True
        lacks_header = any(code in self._faults for code in _SIGNS_OF_LOST_HEADER)
        return lacks_header and problem.code in _FAULTS_IN_WRONG_BLOCK

    def _feed_placeholder(self, stack: Stack, line: Line, failure: ParseFailure) -> Stack | None:
        """Feeds a valid line in place of a faulty one, marked so that no node is built of it."""
        headers = _HEADER_PLACEHOLDERS.get(failure.first, ())
        if self._next_indent() > len(line.indent):
            # Without a colon, what is under a faulty line may be the rest of that line.
            is_block = failure.words[-1] == ":" or (
                failure.token.kind == "_NEWLINE" and failure.accepts(":", "_NEWLINE", "_INDENT")
            )
            if is_block and (fed := self._feed_first(stack, headers)):
                return fed
        self._skip_deeper_than(len(line.indent))
        # A line that may have been an `if` can still be followed by its `else`.
        branches = [f"{header} NAME" for header in (*headers, "if NAME :") if "if " in header]
        return self._feed_first(stack, (*branches, *_LINE_PLACEHOLDERS))

    def _feed_first(self, stack: Stack, placeholders: tuple[str, ...]) -> Stack | None:
        for placeholder in placeholders:
            kinds = [*placeholder.split(), "_NEWLINE"]
            if self.driver.accepts(stack, *kinds):
                for kind in kinds:
                    stack = self._feed_layout(stack, kind, has_error=True) or stack
                return stack
        return None

    def _feed_layout(self, stack: Stack, kind: str, has_error: bool = False) -> Stack | None:
        return self.driver.feed(stack, kind, None, stack.end, stack.end, has_error=has_error)

    def _open_block(self, stack: Stack, levels: list[int], header: Line) -> Stack | None:
        """Opens a block after the line `header`, if the next line's indent or the grammar asks."""
        if self.line and self._next_indent() > levels[-1]:
            if not self._check_indent_characters(self.line):
                return None
            opened = self._feed_layout(stack, "_INDENT")
            if not (opened or self._is_rule_under_rule(header, self.line)):
                opened = self._supply_colon(stack)
            if opened:
                levels.append(self._next_indent())
                self._indent_lost = False
                return opened
            if not self._indent_lost:
                self._report_indent(self.line)
            self._skip_deeper_than(levels[-1])
            return stack.with_error()
        if not self.driver.awaits_block(stack):
            return stack
        if self.line and self.line.indent and not self._check_indent_characters(self.line):
            return None
        self._report(
            "empty-block",
            "this line opens a block, but nothing is indented under it",
            "indent the lines that belong to it; a block that does nothing says `nothing`",
            header,
        )
        self._indent_lost = self._next_indent() <= levels[0]
        return None

    def _is_rule_under_rule(self, header: Line, line: Line) -> bool:
        return all(_RULE.match(self.scanner.text, each.start) for each in (header, line))

    def _close_blocks(self, stack: Stack, levels: list[int], width: int) -> Stack | None:
        while width < levels[-1] and len(levels) > 1:
            levels.pop()
            closed = self._feed_layout(stack, "_DEDENT")
            assert closed
            stack = closed
        if self.line is None or width == levels[-1]:
            return stack
        if self._check_indent_characters(self.line) and not self._faults:
            self._report(
                "bad-indent",
                "this line's indent matches no block above it",
                "line it up with the other lines of its block",
            )
        return None

    def _check_indent_characters(self, line: Line) -> bool:
        self._indent_character = self._indent_character or line.indent[:1]
        if not line.indent.strip(self._indent_character):
            return True
        if all(mistake.code != "mixed-indent" for mistake in self.mistakes):
            usual = "tabs" if self._indent_character == "\t" else "spaces"
            self._report(
                "mixed-indent",
                "tabs and spaces are mixed, so it is unclear which block this line is in",
                f"indent with {usual} only, as the file's first indented line does",
            )
        return False

    def _report_indent(self, line: Line) -> None:
        word = self.scanner.token(line.start, len(self.scanner.text)).text
        if word in INFIX_OPERATORS:
            self._report("broken-line", f"a line cannot begin with `{word}`", BRACKETS_TO_BREAK)
        else:
            self._report(
                "unexpected-indent",
                "this line is indented, but the line above opens no block",
                "line it up with the line above; a long line may break only inside brackets",
            )

    def _supply_colon(self, stack: Stack) -> Stack | None:
        """Opens the block under a line that is whole without one, such as `action draw`."""
        stack = stack.below  # before the line's end
        if not self.driver.accepts(stack, ":", "_NEWLINE", "_INDENT"):
            return None
        self.mistakes.append(
            Diagnostic(
                "missing-colon",
                "this line needs a colon, since a block is indented under it",
                self.scanner.span(stack.end, stack.end),
                "add `:` at the end of the line",
            )
        )
        for kind in (":", "_NEWLINE", "_INDENT"):
            stack = self._feed_layout(stack, kind, has_error=True) or stack
        return stack

    def _report(self, code: str, message: str, fix: str, line: Line | None = None) -> None:
        line = line or self.line
        assert line
        span = self.scanner.span(line.start, self.scanner.line_end(line.start))
        self.mistakes.append(Diagnostic(code, message, span, fix))

    def _skip_line(self) -> None:
        assert self.line
        self.line = self.scanner.next_line(self.scanner.line_end(self.line.start))

    def _skip_deeper_than(self, width: int) -> None:
        while self.line and (
            len(self.line.indent) > width or self.scanner.text[self.line.start] in CLOSERS
        ):
            self._skip_line()
