"""Feeds one logical line to the driver, deciding which of its words are keywords.

A word that could be either is read the likelier way first, and the other way if the line then
fails. Strings are parsed here too, since their braces hold expressions.
"""

from __future__ import annotations

import functools
import re
from typing import NamedTuple, cast

from ruledeck import limits
from ruledeck.source import Mistake, Source
from ruledeck.source.readonly import readonly
from ruledeck.syntax import lalr, nodes
from ruledeck.syntax.builders.expressions import number
from ruledeck.syntax.driver import Driver, Stack
from ruledeck.syntax.hints import ParseFailure, explain
from ruledeck.syntax.scanner import BRACKETS, CLOSERS, QUOTES, RESERVED, Lexeme, Scanner
from ruledeck.syntax.strings import string_parts

# These are keywords first even in `return(x)` and `return -1`, where `pay(x)` is a call.
_KEYWORD_FIRST = frozenset(
    {"return", "while", "repeat", "assert", "expect", "chance", "proceed", "winners"}
)
_USED_AS_NAME = re.compile(r"[(\[.]|[ \t]*-")
_RAW_TERMINALS = ("MODULE", "ROW", "MOVE_TEXT", "MOVE_LIST")
_TERMINALS_WITH_VALUES = frozenset({"NAME", "NUMBER", "STRING", "_NEWLINE", *_RAW_TERMINALS})
_MAX_RETRIES = 16
_MAX_STRING_NESTING = 16


@functools.cache
def _keywords() -> frozenset[str]:
    return frozenset(word for word in lalr.load()["literals"] if word.isalpha())


@functools.cache
def _raw_states() -> dict[int, tuple[str, re.Pattern[str]]]:
    """The states in which raw text comes next, with its kind and pattern."""
    tables = lalr.load()
    return {
        state: (kind, re.compile(tables["patterns"][kind]))
        for kind in _RAW_TERMINALS
        for state, row in enumerate(tables["actions"])
        if kind in row
    }


@readonly
class ParsedLine:
    stack: Stack
    tokens: list[Lexeme]
    end: int  # the offset after its line end


class _Alternative(NamedTuple):
    """The untried reading of a word, and the state to go back to."""

    kind: str
    token: Lexeme
    stack: Stack
    open_brackets: int
    token_count: int
    mistake_count: int


class LineParser:
    def __init__(self, source: Source) -> None:
        self.scanner = Scanner(source)
        self.driver = Driver(source)
        self._string_nesting = 0
        self._characters_reread = 0
        self._strings: dict[int, tuple[nodes.String, int] | Mistake] = {}

    def line(self, stack: Stack, start: int, limit: int) -> ParsedLine | ParseFailure:
        """The line at `start`, or the failure of the reading that got furthest."""
        scanner, driver = self.scanner, self.driver
        keywords, raw_states, mistakes = _keywords(), _raw_states(), driver.mistakes
        opening = stack
        at = start
        brackets = 0
        retries = 0
        tokens: list[Lexeme] = []
        untried: list[_Alternative] = []
        furthest: ParseFailure | None = None
        while True:
            token = scanner.token(at, limit)
            if stack.state in raw_states:
                token = self._raw(token, *raw_states[stack.state], limit)
            kind = token.kind
            if kind == "_NEWLINE" and brackets and token.end < limit:
                at = token.end
                continue
            if kind == "NAME" and token.text in keywords:
                kind, other = self._readings(stack, token)
                if other:
                    untried.append(
                        _Alternative(other, token, stack, brackets, len(tokens), len(mistakes))
                    )
            while (fed := self._feed(stack, kind, token)) is None:
                if furthest is None or token.start > furthest.token.start:
                    furthest = ParseFailure(
                        driver, scanner, opening, stack, tokens.copy(), token, start, limit
                    )
                retries += 1
                if not untried or not self._may_backtrack(retries):
                    return furthest
                self._characters_reread += token.start - untried[-1].token.start
                kind, token, stack, brackets, token_count, mistake_count = untried.pop()
                del tokens[token_count:]
                del mistakes[mistake_count:]
            stack = fed
            at = token.end
            tokens.append(
                token if kind == token.kind else Lexeme(kind, token.text, token.start, at)
            )
            if kind == "_NEWLINE":
                return ParsedLine(stack, tokens, at)
            if kind in BRACKETS:
                brackets += 1
            elif kind in CLOSERS:
                brackets -= 1

    def _may_backtrack(self, retries: int) -> bool:
        """Bounded for the line and for the file, so that parsing takes linear time."""
        return retries <= _MAX_RETRIES and self._characters_reread <= limits.FILE_BYTES

    def _readings(self, stack: Stack, token: Lexeme) -> tuple[str, str | None]:
        """The kind to try first for a word of the grammar, and the kind to try next, if any."""
        word = token.text
        if word in RESERVED:
            return word, None
        if not self.driver.may_accept(stack, word):
            return "NAME", None
        if not self.driver.may_accept(stack, "NAME"):
            return word, None
        # A faulty `given: x` must not pass for the move of a player called `given`.
        if word == "given" and self.driver.accepts(stack, word):
            return word, None
        if word not in _KEYWORD_FIRST and _USED_AS_NAME.match(self.scanner.text, token.end):
            return "NAME", word
        return word, "NAME"

    def _raw(self, token: Lexeme, kind: str, pattern: re.Pattern[str], limit: int) -> Lexeme:
        if kind == "MOVE_TEXT" and token.text[:1] in QUOTES:
            return token
        found = pattern.match(self.scanner.text, token.start, limit)
        return Lexeme(kind, found[0], *found.span()) if found else token

    def _feed(self, stack: Stack, kind: str, token: Lexeme) -> Stack | None:
        text, start, end = token.text, token.start, token.end
        if kind not in _TERMINALS_WITH_VALUES:
            return self.driver.feed(stack, kind, text, start, end)
        value: object = text
        depth = 0
        try:
            if kind == "NAME" or kind == "MODULE":
                value = nodes.Name(self.scanner.span(start, end), text)
            elif kind == "_NEWLINE":
                start = end = stack.end
            elif kind == "NUMBER":
                value = number(self.scanner.span(start, end), text)
            elif kind == "STRING":
                value, depth = self._string(start, end)
            elif kind == "MOVE_TEXT":
                value = nodes.String(self.scanner.span(start, end), (text,))
            elif kind == "MOVE_LIST":
                value = self._move_list(start, end)
        except Mistake as mistake:
            self.driver.mistakes.append(mistake.diagnostic)
            return self.driver.feed(stack, kind, None, start, end, has_error=True)
        return self.driver.feed(stack, kind, value, start, end, depth)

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
        """The string and its depth. Cached, or backtracking in nested strings is exponential."""
        if start not in self._strings:
            self._string_nesting += 1
            try:
                self._strings[start] = self._read_string(start, end)
            except Mistake as mistake:
                self._strings[start] = mistake
            self._string_nesting -= 1
        found = self._strings[start]
        if isinstance(found, Mistake):
            raise found
        return found

    def _read_string(self, start: int, end: int) -> tuple[nodes.String, int]:
        if self._string_nesting > _MAX_STRING_NESTING:
            raise Mistake(
                "too-deep",
                f"this is too deep: it has over {_MAX_STRING_NESTING} texts within texts",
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
        driver = self.driver
        known = len(driver.mistakes)
        read = self.line(driver.begin("lone_value"), start, limit)
        if isinstance(read, ParseFailure):
            problem = explain(read)
        else:
            whole = driver.finish(read.stack, "lone_value")
            rest = self.scanner.next_line(read.end) if read.end < limit else None
            if len(driver.mistakes) > known:
                problem = driver.mistakes[known]
            elif rest:
                raise Mistake(
                    "unexpected",
                    "only one value is wanted here",
                    self.scanner.span(rest.start, self.scanner.line_end(rest.start)),
                    "a line may break only inside brackets",
                )
            else:
                assert whole
                return cast(nodes.Expr, whole.value), whole.depth
        del driver.mistakes[known:]
        raise Mistake(problem.code, problem.message, problem.span, problem.fix)
