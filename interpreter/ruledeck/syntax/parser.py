"""Source text to a syntax tree, with every mistake reported once.

This pass turns indents into blocks and parses each top-level declaration alone. A line that fails
is replaced by a stand-in of the same shape, so the lines after and under it are still checked.
"""

from __future__ import annotations

import functools
import re
from typing import Any

from ruledeck.errors import CheckError
from ruledeck.source import Diagnostic, Mistake, Source
from ruledeck.syntax import nodes
from ruledeck.syntax.explain import explain
from ruledeck.syntax.habits import BRACKETS_TO_BREAK, JOINERS
from ruledeck.syntax.lines import LineParser
from ruledeck.syntax.machine import SPOILED, Stack
from ruledeck.syntax.scan import CLOSERS, Line, Scanner
from ruledeck.syntax.stuck import Stuck

_MOST_MISTAKES = 50
_MOST_FAULTY_LINES = 500

# Stand-ins for a faulty line with a block under it, by its first word.
_HEADERS = {
    **dict.fromkeys(("kind", "record", "card", "each"), ("kind NAME :",)),
    **dict.fromkeys(("to", "phase", "action", "play", "def", "whenever"), ("to NAME :",)),
    **dict.fromkeys(("before", "after", "instead", "modify"), ("to NAME :",)),
    **dict.fromkeys(("else", "elif"), ("else if NAME :", "if NAME :")),
    "if": ("if NAME :",),
    "for": ("for NAME in NAME :",),
    "while": ("while NAME :",),
    "repeat": ("repeat NAME times :",),
    "test": ("test STRING :",),
    "given": ("given :",),
}
# Stand-ins for any other faulty line. The first that fits is used.
_LINES = ("NAME = NAME", "NAME", "seed NUMBER", "winners NAME", "ROW")
_SIGNS_OF_LOST_INDENT = ("outside-rule", "misplaced-step", "stray-else", "unexpected")
_LONG_COMMENT = re.compile(r'/\*.*?\*/|""".*?"""', re.DOTALL)
_SPLIT_NAME = re.compile(r"(?:def|to|phase|action) \w+[ -](?!is\b)[^\W\d]")
_DECLARES = re.compile(
    r"(?:def|to|phase|action|kind|record|enum|var|zone|option|tag|card|let|function|class)[ \t]+"
)


def parse(source: Source) -> tuple[nodes.File, list[Diagnostic]]:
    """The tree and its syntax errors. A declaration that holds one is `Broken`."""
    tree, mistakes = _parse_file(source.name, source.text, source.original)
    return tree, list(mistakes)


def parse_expression(source: Source) -> nodes.Expr:
    """One expression, or `from "file"`."""
    scanner = Scanner(source)
    first = scanner.next_line(0)
    try:
        return LineParser(scanner).value(first.start if first else 0, len(source.text))[0]
    except Mistake as mistake:
        raise CheckError([mistake.diagnostic]) from None


def parse_statements(source: Source) -> nodes.Block:
    parser = _BlockParser(source)
    if parser.line is None:
        return ()
    body: nodes.Block | None = parser.read("statements")
    if body is None:
        raise CheckError(parser.reported())
    return body


@functools.lru_cache(maxsize=64)
def _parse_file(name: str, text: str, original: str) -> tuple[nodes.File, tuple[Diagnostic, ...]]:
    parser = _BlockParser(Source(name, text, original))
    scanner = parser.scanner
    declarations: list[nodes.Declaration] = []
    while line := parser.line:
        read = parser.read("file")
        span = scanner.span(line.start, scanner.line_end(line.start))
        declarations += read or [nodes.Broken(span, _declared_name(scanner, line.start))]
    return nodes.File(scanner.span(0, len(text)), tuple(declarations)), tuple(parser.reported())


def _declared_name(scanner: Scanner, start: int) -> str | None:
    limit = scanner.line_end(start)
    if _SPLIT_NAME.match(scanner.text, start, limit):
        return None
    if found := _DECLARES.match(scanner.text, start, limit):
        token = scanner.token(found.end(), limit)
        if token.kind in ("NAME", "STRING"):
            return token.text.strip('"“”„')
    return "play" if scanner.token(start, limit).text == "play" else None


class _BlockParser:
    def __init__(self, source: Source) -> None:
        self.scanner = Scanner(source)
        self.lines = LineParser(self.scanner)
        self.machine = self.lines.machine
        self.mistakes = self.machine.mistakes
        self.line = self.scanner.next_line(0)
        self._indent_character = ""
        self._faulty_lines = 0
        self._indent_lost = False  # a run of lines that lost their indent is one mistake

    def reported(self) -> list[Diagnostic]:
        return sorted(dict.fromkeys(self.mistakes), key=lambda d: (d.span.line, d.span.column))

    def read(self, start: str) -> tuple[Any, ...] | None:
        """One declaration, or all the statements; None if they hold a mistake."""
        assert self.line
        margin = len(self.line.indent)
        levels = [margin]
        stack: Stack | None = self.machine.begin(start)
        while stack and (line := self.line):
            if len(self.mistakes) >= _MOST_MISTAKES or self._faulty_lines >= _MOST_FAULTY_LINES:
                self._report("too-many-errors", "the rest was not read", "mend the errors above")
                self.line = None
                return None
            stack = self._read_line(stack, line)
            stack = stack and self._open_block(stack, levels, line)
            if start == "file" and self._width() <= margin:
                stack = stack and self._close_blocks(stack, levels, margin)
                break
            stack = stack and self._close_blocks(stack, levels, self._width())
        if stack is None:
            self._skip_deeper_than(margin)
            return None
        whole = self.machine.finish(stack, start)
        if whole is None or whole[5] >= SPOILED:
            return None
        self._indent_lost = False
        read: tuple[Any, ...] = whole[2]
        return read

    def _width(self) -> int:
        """The indent of the next line; the end of the text closes every block."""
        return len(self.line.indent) if self.line else -1

    def _read_line(self, stack: Stack, line: Line) -> Stack | None:
        if line.indent and not self._indents_alike(line):
            self._faulty_lines += 1
            self._skip_line()
            return None
        known = len(self.mistakes)
        read = self.lines.line(stack, line.start, len(self.scanner.text))
        if not isinstance(read, Stuck):
            self.line = self.scanner.next_line(read[1])
            return read[0]
        del self.mistakes[known:]
        self._faulty_lines += 1
        problem = explain(read)
        if not (self._indent_lost and problem.code in _SIGNS_OF_LOST_INDENT):
            self.mistakes.append(problem)
        self._indent_lost |= problem.code == "outside-rule" and read.place == "file"
        end = read.end
        if long_comment := _LONG_COMMENT.match(self.scanner.text, line.start):
            end = self.scanner.line_end(long_comment.end())
        self.line = self.scanner.next_line(end)
        return self._stand_in(stack, line, read)

    def _stand_in(self, stack: Stack, line: Line, stuck: Stuck) -> Stack | None:
        headers = _HEADERS.get(stuck.first, ())
        if self._width() > len(line.indent):
            # Without a colon, what is under a faulty line may be the rest of that line.
            is_block = stuck.words[-1] == ":" or (
                stuck.token.kind == "_NEWLINE" and stuck.accepts(":", "_NEWLINE", "_INDENT")
            )
            if is_block and (fed := self._feed_first(stack, headers)):
                return fed
        self._skip_deeper_than(len(line.indent))
        # A line that may have been an `if` can still be followed by its `else`.
        branches = [f"{header} NAME" for header in (*headers, "if NAME :") if "if " in header]
        return self._feed_first(stack, (*branches, *_LINES))

    def _feed_first(self, stack: Stack, stand_ins: tuple[str, ...]) -> Stack | None:
        for stand_in in stand_ins:
            kinds = [*stand_in.split(), "_NEWLINE"]
            if self.machine.accepts(stack, *kinds):
                for kind in kinds:
                    stack = self._feed_layout(stack, kind, SPOILED) or stack
                return stack
        return None

    def _feed_layout(self, stack: Stack, kind: str, depth: int = 0) -> Stack | None:
        return self.machine.feed(stack, kind, None, stack[4], stack[4], depth)

    def _open_block(self, stack: Stack, levels: list[int], header: Line) -> Stack | None:
        """Opens a block after the line `header`, if the next line's indent or the grammar asks."""
        if self.line and self._width() > levels[-1]:
            if not self._indents_alike(self.line):
                return None
            if opened := self._feed_layout(stack, "_INDENT") or self._supply_colon(stack):
                levels.append(self._width())
                self._indent_lost = False
                return opened
            if not self._indent_lost:
                self._report_indent(self.line)
            self._skip_deeper_than(levels[-1])
            return (*stack[:5], SPOILED)
        if not self.machine.awaits_block(stack):
            return stack
        if self.line and self.line.indent and not self._indents_alike(self.line):
            return None
        self._report(
            "empty-block",
            "this line opens a block, but nothing is indented under it",
            "indent the lines that belong to it; a block that does nothing says `nothing`",
            header,
        )
        self._indent_lost = self._width() <= levels[0]
        return None

    def _close_blocks(self, stack: Stack, levels: list[int], width: int) -> Stack | None:
        while width < levels[-1] and len(levels) > 1:
            levels.pop()
            closed = self._feed_layout(stack, "_DEDENT")
            assert closed
            stack = closed
        if self.line is None or width == levels[-1]:
            return stack
        if self._indents_alike(self.line):
            self._report(
                "bad-indent",
                "this line's indent matches no block above it",
                "line it up with the other lines of its block",
            )
        return None

    def _indents_alike(self, line: Line) -> bool:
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
        if word in JOINERS:
            self._report("broken-line", f"a line cannot begin with `{word}`", BRACKETS_TO_BREAK)
        else:
            self._report(
                "unexpected-indent",
                "this line is indented, but the line above opens no block",
                "line it up with the line above; a long line may break only inside brackets",
            )

    def _supply_colon(self, stack: Stack) -> Stack | None:
        """Opens the block under a line that is whole without one, such as `action draw`."""
        stack = stack[1]  # before the line's end
        if not self.machine.accepts(stack, ":", "_NEWLINE", "_INDENT"):
            return None
        self.mistakes.append(
            Diagnostic(
                "missing-colon",
                "this line needs a colon, since a block is indented under it",
                self.scanner.span(stack[4], stack[4]),
                "add `:` at the end of the line",
            )
        )
        for kind in (":", "_NEWLINE", "_INDENT"):
            stack = self._feed_layout(stack, kind, SPOILED) or stack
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
