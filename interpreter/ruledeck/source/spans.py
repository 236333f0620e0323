"""A decoded file, and places in it."""

from __future__ import annotations

from functools import cached_property

from attrs import field, frozen

_WIDEST = 200  # characters of a source line in a message


@frozen(eq=False)
class Source:
    """One decoded file. `name` is how messages refer to it."""

    name: str
    text: str = field(repr=False)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""


@frozen
class Span:
    """A stretch of a source. Lines and columns count from 1; the end column is exclusive."""

    source: Source
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}"

    @property
    def text(self) -> str:
        lines = self.source.lines[self.line - 1 : self.end_line] or [""]
        lines[-1] = lines[-1][: self.end_column - 1]
        lines[0] = lines[0][self.column - 1 :]
        return "\n".join(lines)

    def excerpt(self) -> str:
        """The place, then its first source line with the span marked."""
        line = self.source.line(self.line)
        end = self.end_column if self.end_line == self.line else len(line) + 1
        start = self.column - 1
        if len(line) > _WIDEST:
            skipped = max(0, start - _WIDEST // 2)
            line, start = line[skipped : skipped + _WIDEST], start - skipped
            end = min(end, self.column + len(line) - start)
        if not line.strip():
            return f" --> {self}:{self.column}"
        indent = "".join(c if c == "\t" else " " for c in line[:start])
        gutter = " " * len(str(self.line))
        return (
            f"{gutter}--> {self}:{self.column}\n"
            f"{self.line} | {line}\n"
            f"{gutter} | {indent}{'^' * max(1, end - self.column)}"
        )
