"""What an answer is called, for the weights that the table's facts have on it.

The subjects of `buy Shire` are `buy` and `buy Shire`. An argument is named only if each of its
values comes up often enough to learn when it is good.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ruledeck.engine.observe import traits
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.primitives import plain
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, Design, Heap, Piece, Skip
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

_LARGEST_WORD = 30  # a larger number is too rare to be a subject

Subjects = tuple[str, ...]


class Naming:
    """For one action, or the answers to one `choose`. `types` are those of its arguments."""

    def __init__(self, program: Program, seat: int, name: str, types: list[t.Type | None]) -> None:
        self.alone: Subjects = (name,)
        self._bit = 1 << seat
        self._has_few_designs = Lazy(partial(traits.has_few_designs, program))
        self._subjects = Lazy(self._named)
        self._of_designs = Lazy(self._of_design)
        first, second, *_ = *[each and t.present(each) for each in types], None, None
        self._kind = first if isinstance(first, t.Kind) else None
        has_many = self._kind is not None and not self._has_few_designs[self._kind]
        self.is_constant = not types or has_many or isinstance(first, t.RecordType)
        self._has_pair = isinstance(first, t.EnumType) and isinstance(second, t.EnumType)

    def of(self, heap: Heap, row: Sequence[Value], start: int) -> Subjects:
        """The arguments are in `row`, from `start` on."""
        value = row[start]
        kind = type(value)
        if kind is Piece:
            is_known = heap[value.at + KNOWN] & self._bit
            return self._of_designs[value.design] if is_known else self.alone
        if self._has_pair:
            return self._subjects[value, row[start + 1]]
        if kind is Skip:
            return self._subjects["(skipped)"]
        is_small = isinstance(value, int) and abs(value) <= _LARGEST_WORD
        return self._subjects[value] if is_small or isinstance(value, str | Design) else self.alone

    def of_design(self, design: Design) -> Subjects:
        """For a first argument that is a known piece."""
        return self._of_designs[design]

    def _of_design(self, design: Design) -> Subjects:
        """A library's question does not say what kind of piece it is about."""
        is_common = self._has_few_designs[self._kind or design.shape.lineage[-1]]
        return self._subjects[design] if is_common else self.alone

    def _named(self, key: Value) -> Subjects:
        (name,) = self.alone
        words = [plain(each) or "none" for each in (key if type(key) is tuple else (key,))]
        return name, " ".join([name, *words])
