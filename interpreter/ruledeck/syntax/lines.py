"""Feeds one logical line to the machine, deciding which of its words are keywords.

A word that could be either is read the likelier way first, and the other way if the line then
fails. Strings are parsed here too, since their braces hold expressions.
"""

from __future__ import annotations

import functools
import re
from typing import Any

from ruledeck import limits
from ruledeck.source import Mistake
from ruledeck.syntax import lalr, nodes
from ruledeck.syntax.build_expressions import number
from ruledeck.syntax.explain import explain
from ruledeck.syntax.machine import SPOILED, Machine, Stack
from ruledeck.syntax.scan import BRACKETS, CLOSERS, QUOTES, RESERVED, Scanner, Token
from ruledeck.syntax.strings import string_parts
from ruledeck.syntax.stuck import Stuck

# These are keywords first even in `return(x)` and `return -1`, where `pay(x)` is a call.
_FIRM = frozenset({"return", "while", "repeat", "assert", "expect", "chance", "proceed", "winners"})
_USED_AS_NAME = re.compile(r"[(\[.]|[ \t]*-")
_RAW = ("MODULE", "ROW", "MOVE_TEXT", "MOVE_LIST")
_SECOND_READINGS = 16
_STRING_NESTING = 16


@functools.cache
def _keywords() -> frozenset[str]:
    return frozenset(word for word in lalr.load()["literals"] if word.isalpha())


@functools.cache
def _raw_states() -> dict[int, tuple[str, re.Pattern[str]]]:
    """The states in which raw text comes next, with its kind and pattern."""
    grammar = lalr.load()
    return {
        state: (kind, re.compile(grammar["patterns"][kind]))
        for kind in _RAW
        for state, row in enumerate(grammar["actions"])
        if kind in row
    }


class LineParser:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.machine = Machine(scanner)
        self._nesting = 0
        self._reread = 0  # characters, in all
        self._strings: dict[int, tuple[nodes.String, int] | Mistake] = {}

    def line(self, stack: Stack, start: int, limit: int) -> tuple[Stack, int] | Stuck:
        """The stack and offset after the line at `start`, or the furthest that any reading got."""
        scanner, machine = self.scanner, self.machine
        keywords, raw_states, mistakes = _keywords(), _raw_states(), machine.mistakes
        opening, at, brackets = stack, start, 0
        untried: list[tuple[Stack, Token, str, int, int]] = []
        furthest: Stuck | None = None
        retries = 0
        while True:
            token = scanner.token(at, limit)
            if stack[0] in raw_states:
                token = self._raw(token, *raw_states[stack[0]], limit)
            kind = token.kind
            if kind == "_NEWLINE" and brackets and token.end < limit:
                at = token.end
                continue
            if kind == "NAME" and token.text in keywords:
                kind, other = self._readings(stack, token)
                if other:
                    untried.append((stack, token, other, brackets, len(mistakes)))
            while (fed := self._feed(stack, kind, token)) is None:
                if furthest is None or token.start > furthest.token.start:
                    furthest = Stuck(machine, opening, stack, token, start, limit)
                retries += 1
                if not untried or retries > _SECOND_READINGS or self._reread > limits.FILE_BYTES:
                    return furthest
                self._reread += token.start - untried[-1][1].start
                stack, token, kind, brackets, known = untried.pop()
                del mistakes[known:]
            stack, at = fed, token.end
            if kind == "_NEWLINE":
                return stack, at
            if kind in BRACKETS:
                brackets += 1
            elif kind in CLOSERS:
                brackets -= 1

    def _readings(self, stack: Stack, token: Token) -> tuple[str, str | None]:
        word = token.text
        row = self.machine.actions[stack[0]]
        if word in RESERVED:
            return word, None
        if word not in row:
            return "NAME", None
        # A faulty `given: x` must not pass for the move of a player called `given`.
        if "NAME" not in row or (word == "given" and self.machine.accepts(stack, word)):
            return word, None
        if word not in _FIRM and _USED_AS_NAME.match(self.scanner.text, token.end):
            return "NAME", word
        return word, "NAME"

    def _raw(self, token: Token, kind: str, pattern: re.Pattern[str], limit: int) -> Token:
        if kind == "MOVE_TEXT" and token.text[:1] in QUOTES:
            return token
        found = pattern.match(self.scanner.text, token.start, limit)
        return Token(kind, found[0], *found.span()) if found else token

    def _feed(self, stack: Stack, kind: str, token: Token) -> Stack | None:
        _, text, start, end = token
        value: Any = text
        depth = 0
        try:
            if kind == "NAME" or kind == "MODULE":
                value = nodes.Name(self.scanner.span(start, end), text)
            elif kind == "_NEWLINE":
                start = end = stack[4]
            elif kind == "NUMBER":
                value = number(self.scanner.span(start, end), text)
            elif kind == "STRING":
                value, depth = self._string(start, end)
            elif kind == "MOVE_TEXT":
                value = nodes.String(self.scanner.span(start, end), (text,))
            elif kind == "MOVE_LIST":
                value = self._move_list(start, end)
        except Mistake as mistake:
            self.machine.mistakes.append(mistake.diagnostic)
            depth = SPOILED
        return self.machine.feed(stack, kind, value, start, end, depth)

    def _move_list(self, at: int, end: int) -> tuple[str, ...]:
        """Move texts between commas. One that holds a comma is quoted."""
        text = self.scanner.text
        moves = []
        while at < end:
            token = self.scanner.token(at, end)
            comma = text.find(",", token.end if token.kind == "STRING" else at, end)
            stop = end if comma < 0 else comma
            move: str | None = text[at:stop].strip()
            if token.kind == "STRING" and token.text == move:
                move = self._string(token.start, token.end)[0].plain
            if not move or token.kind == "UNCLOSED":
                raise Mistake(
                    "bad-move-list",
                    "`others` takes the plain texts of moves",
                    self.scanner.span(token.start, max(stop, token.end)),
                    "separate them with commas, as in `others decline, no`",
                )
            moves.append(move)
            at = stop + 1
        return tuple(moves)

    def _string(self, start: int, end: int) -> tuple[nodes.String, int]:
        """Remembered, so that second readings of nested strings do not multiply."""
        if start not in self._strings:
            self._nesting += 1
            try:
                self._strings[start] = self._read_string(start, end)
            except Mistake as mistake:
                self._strings[start] = mistake
            self._nesting -= 1
        found = self._strings[start]
        if isinstance(found, Mistake):
            raise found
        return found

    def _read_string(self, start: int, end: int) -> tuple[nodes.String, int]:
        if self._nesting > _STRING_NESTING:
            raise Mistake(
                "too-deep",
                f"this is too deep: it has over {_STRING_NESTING} texts within texts",
                self.scanner.span(start, end),
                "name a part with `let` or `def`",
            )
        parts: list[str | nodes.Expr] = []
        depth = 0
        for part in string_parts(self.scanner, start, end):
            if isinstance(part, str):
                parts.append(part)
            else:
                value, inner = self.value(*part)
                parts.append(value)
                depth = max(depth, inner + 1)
        return nodes.String(self.scanner.span(start, end), tuple(parts)), depth

    def value(self, start: int, limit: int) -> tuple[nodes.Expr, int]:
        """The one expression between these offsets, and its depth."""
        machine = self.machine
        known = len(machine.mistakes)
        read = self.line(machine.begin("lone_value"), start, limit)
        if isinstance(read, Stuck):
            problem = explain(read)
        else:
            whole = machine.finish(read[0], "lone_value")
            rest = self.scanner.next_line(read[1]) if read[1] < limit else None
            if len(machine.mistakes) > known:
                problem = machine.mistakes[known]
            elif rest:
                raise Mistake(
                    "unexpected",
                    "only one value is wanted here",
                    self.scanner.span(rest.start, self.scanner.line_end(rest.start)),
                    "a line may break only inside brackets",
                )
            else:
                assert whole
                return whole[2], whole[5]
        del machine.mistakes[known:]
        raise Mistake(problem.code, problem.message, problem.span, problem.fix)
