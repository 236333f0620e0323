"""What is known about a line that does not parse: its tokens, its end, and what could have come."""

from __future__ import annotations

import enum
from functools import cached_property
from typing import NamedTuple

from attrs import define

from ruledeck.source import Diagnostic
from ruledeck.syntax.driver import Driver, Stack
from ruledeck.syntax.scanner import BRACKETS, CLOSERS, Lexeme, Scanner


class BlockKind(enum.Enum):
    FILE = enum.auto()
    MEMBERS = enum.auto()  # of a kind, record, card or `each player`
    TEST = enum.auto()
    RULE = enum.auto()
    OTHER = enum.auto()


# For each kind of block, a word that can begin a line only there.
_BLOCK_BY_WORD = {
    "game": BlockKind.FILE,
    "shown": BlockKind.MEMBERS,
    "seed": BlockKind.TEST,
    "shuffle": BlockKind.RULE,
}


class _Extent(NamedTuple):
    tokens: list[Lexeme]
    unclosed: list[Lexeme]
    end: int


@define(eq=False, repr=False)
class ParseFailure:
    """`token` cannot follow `stack`, in the line that began at `start` on top of `opening`."""

    driver: Driver
    scanner: Scanner
    opening: Stack
    stack: Stack
    accepted: list[Lexeme]  # the tokens before `token`, as the parser read them
    token: Lexeme
    start: int
    limit: int

    @cached_property
    def expected(self) -> frozenset[str]:
        return self.driver.expected(self.stack)

    @cached_property
    def _extent(self) -> _Extent:
        """The line's tokens, the brackets that it leaves open, and the offset after it."""
        scanner = self.scanner
        indent = self.start - scanner.text.rfind("\n", 0, self.start) - 1
        tokens: list[Lexeme] = []
        opened: list[Lexeme] = []
        at = self.start
        while True:
            token = scanner.token(at, self.limit)
            at = token.end
            if token.kind != "_NEWLINE":
                tokens.append(token)
                if token.kind in BRACKETS:
                    opened.append(token)
                elif token.kind in CLOSERS and opened:
                    opened.pop()
                continue
            following = scanner.next_line(at) if opened and at < self.limit else None
            if following is None or tokens[-1].kind == "UNCLOSED":
                return _Extent(tokens, opened, at)
            last, first = tokens[-1].kind, scanner.text[following.start]
            opens_block = last == ":" and opened[-1].kind != "{"
            if opens_block or (len(following.indent) <= indent and first not in CLOSERS):
                return _Extent(tokens, opened, at)
            at = following.start

    @property
    def tokens(self) -> list[Lexeme]:
        return self._extent.tokens

    @property
    def unclosed(self) -> list[Lexeme]:
        return self._extent.unclosed

    @property
    def end(self) -> int:
        return self._extent.end

    @cached_property
    def before(self) -> list[Lexeme]:
        return [token for token in self.tokens if token.start < self.token.start]

    @cached_property
    def open_brackets(self) -> list[Lexeme]:
        """Those that the offending token stands inside, outermost first."""
        opened: list[Lexeme] = []
        for token in self.before:
            if token.kind in BRACKETS:
                opened.append(token)
            elif token.kind in CLOSERS and opened:
                opened.pop()
        return opened

    @property
    def brackets(self) -> list[str]:
        return [token.kind for token in self.open_brackets]

    @cached_property
    def block(self) -> BlockKind:
        """The kind of block that the line is in."""
        fitting = (kind for word, kind in _BLOCK_BY_WORD.items() if self.could_begin(word))
        return next(fitting, BlockKind.OTHER)

    @cached_property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    @property
    def first(self) -> str:
        """The word that says what kind of line this is."""
        return next((word for word in self.words if word not in ("replace", "extend")), "")

    @property
    def previous(self) -> str:
        return self.before[-1].text if self.before else ""

    @property
    def rest(self) -> str:
        """The source from the offending token to the end of its line."""
        end = min(self.limit, self.scanner.line_end(self.token.start))
        return self.scanner.text[self.token.start : end]

    def accepts(self, *kinds: str) -> bool:
        return self.driver.accepts(self.stack, *kinds)

    def could_begin(self, *kinds: str) -> bool:
        return self.driver.accepts(self.opening, *kinds)

    def report(
        self, code: str, message: str, fix: str, at: Lexeme | tuple[int, int] | None = None
    ) -> Diagnostic:
        at = at or self.token
        if isinstance(at, Lexeme):
            after = self.before[-1].end if self.before else at.start
            at = (after, after) if at.kind == "_NEWLINE" else (at.start, at.end)
        return Diagnostic(code, message, self.scanner.span(*at), fix)
