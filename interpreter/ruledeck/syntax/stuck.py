"""What is known about a line that does not parse: its tokens, its end, and what could have come."""

from __future__ import annotations

from functools import cached_property

from ruledeck.source import Diagnostic
from ruledeck.syntax.machine import Machine, Stack
from ruledeck.syntax.scan import BRACKETS, CLOSERS, Token


class Stuck:
    """`token` cannot follow `stack`, in the line that began at `start` on top of `opening`."""

    def __init__(
        self, machine: Machine, opening: Stack, stack: Stack, token: Token, start: int, limit: int
    ) -> None:
        self.machine = machine
        self.scanner = machine.scanner
        self.opening = opening
        self.stack = stack
        self.token = token
        self.start = start
        self.limit = limit

    @cached_property
    def expected(self) -> frozenset[str]:
        return self.machine.expected(self.stack)

    @cached_property
    def _extent(self) -> tuple[list[Token], list[Token], int]:
        """The line's tokens, the brackets that it leaves open, and the offset after it."""
        scanner = self.scanner
        indent = self.start - scanner.text.rfind("\n", 0, self.start) - 1
        tokens: list[Token] = []
        opened: list[Token] = []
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
                return tokens, opened, at
            last, first = tokens[-1].kind, scanner.text[following.start]
            opens_block = last == ":" and opened[-1].kind != "{"
            if opens_block or (len(following.indent) <= indent and first not in CLOSERS):
                return tokens, opened, at
            at = following.start

    @property
    def tokens(self) -> list[Token]:
        return self._extent[0]

    @property
    def unclosed(self) -> list[Token]:
        return self._extent[1]

    @property
    def end(self) -> int:
        return self._extent[2]

    @cached_property
    def before(self) -> list[Token]:
        return [token for token in self.tokens if token.start < self.token.start]

    @cached_property
    def open_brackets(self) -> list[Token]:
        """Those that the offending token stands inside, outermost first."""
        opened: list[Token] = []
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
    def place(self) -> str:
        """The kind of block that the line is in: file, members, test, rule or other."""
        signs = {"game": "file", "shown": "members", "seed": "test", "shuffle": "rule"}
        return next((place for word, place in signs.items() if self.could_begin(word)), "other")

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
        return self.machine.accepts(self.stack, *kinds)

    def could_begin(self, *kinds: str) -> bool:
        return self.machine.accepts(self.opening, *kinds)

    def report(
        self, code: str, message: str, fix: str, at: Token | tuple[int, int] | None = None
    ) -> Diagnostic:
        at = at or self.token
        if isinstance(at, Token):
            after = self.before[-1].end if self.before else at.start
            at = (after, after) if at.kind == "_NEWLINE" else (at.start, at.end)
        return Diagnostic(code, message, self.scanner.span(*at), fix)
