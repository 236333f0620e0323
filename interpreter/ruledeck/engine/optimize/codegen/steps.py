"""Makes optimised code charge the step budget at least as much as the tree walk would.

Counting exactly would cost as much as the work. So code that runs straight through is tallied as if
every branch were taken, and the tally is charged once: by its function, or by its loop for all the
items. A value that is worked out once and used again is charged for at each use. If the budget
lasts, it would have lasted the walk too; if not, the walk decides.

Fragments begin by counting *roughly*: a short loop or a kept result is tallied at a flat rate, and
only a long one is counted. That can be a thousand times the walk's count, so they count more
closely if the budget keeps running out on moves that the walk can make.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from attrs import define, frozen

from ruledeck import limits
from ruledeck.engine.optimize.codegen.builder import Block, Builder, name, py
from ruledeck.engine.optimize.failures import TooManyPieces
from ruledeck.engine.optimize.modes import SET_ASIDE_ONE_IN
from ruledeck.engine.runtime.primitives import out_of_steps
from ruledeck.engine.runtime.values import PIECES, STEPS

LAP_STEPS = 2  # for an item, and for a built-in that goes through the list made of them
_SMALL_BRANCH = 150  # steps that are tallied whether or not the branch is taken
_SMALL_LOOP = 2000  # steps of a loop over a constant, which are tallied like straight code
_FEWEST_ITEMS = 4  # that must count as short, or the loop is charged for each item
_FEW_FLAT_RATES = 2  # that may be tallied for a loop that never has more items than that
_MOST_ITEMS = 32  # that need count as short
_COUNT = name("s")

assert STEPS == 0, "the templates write it as h[0]"


@frozen
class Roughness:
    """How far the count may be from the walk's."""

    flat_rate: int = 0  # steps that may be tallied for a loop, in place of counting its items
    most_pieces: int | None = None  # if set, the code may be run only on a game with no more


CLOSE = Roughness()


@define
class Tally:
    """What a stretch of code costs."""

    steps: int = 0  # at most, besides what it charges for itself
    charges: bool = False  # whether it has code that charges
    calls: bool = False  # whether it calls a function that charges


class Meter(Builder):
    """`tally` is for the code since the innermost place that will charge.

    A function counts in its variable `s`, and takes that from the budget as it leaves.
    """

    def __init__(self, roughness: Roughness) -> None:
        super().__init__()
        self.roughness = roughness
        self.is_rough = roughness != CLOSE
        self.checks_on_entry = True  # if not, it must `check_budget` wherever it could recurse
        self.tally = Tally()
        self._repeats: list[ast.expr] = []  # the walk runs this code so many times, multiplied

    @contextmanager
    def tallied(self) -> Iterator[Tally]:
        """Counts steps apart. The caller must charge them, or add them to the outer tally."""
        outer, inner = self.tally, Tally()
        self.tally = inner
        try:
            yield inner
        finally:
            self.tally = outer
            outer.charges |= inner.charges
            outer.calls |= inner.calls

    def note_call(self) -> None:
        self.tally.calls = True

    @property
    def is_repeated(self) -> bool:
        return bool(self._repeats)

    def _in_all(self, steps: ast.expr) -> ast.expr:
        for times in self._repeats:
            steps = py("n * x", n=steps, x=times)
        return steps

    def charge(self, steps: ast.expr, stops: bool = False) -> None:
        """Code that could run for ever must stop once the budget is gone."""
        self.tally.charges = True
        self.do("s += n", s=_COUNT, n=self._in_all(steps))
        if stops:
            self.do("if s > h[0]: raise stop()", stop=self.constant(out_of_steps))

    def check_budget(self) -> None:
        """Rules that call rules can take exponential time with no loop at all."""
        self.do("if h[0] < 0: raise stop()", stop=self.constant(out_of_steps))

    def check_pieces(self) -> None:
        """For after whatever may have made some."""
        if (most := self.roughness.most_pieces) is not None:
            given = {"i": self.constant(PIECES), "stop": self.constant(TooManyPieces)}
            self.do("if len(h[i]) > n: raise stop", n=self.constant(most), **given)

    def end_function(self, result: ast.expr) -> None:
        """Returns the result, having charged for the whole function."""
        self.do("return x", x=result)
        tally, body = self.tally, self.block
        self.block = []
        if tally.calls and self.checks_on_entry:
            self.check_budget()
        if tally.charges:
            self.do("s = n", s=_COUNT, n=self.constant(tally.steps))
            self.do("try: pass\nfinally: h[0] = h[0] - s").body = body
            return
        if tally.steps:
            self.do("h[0] = h[0] - n", n=self.constant(tally.steps))
        self.block += body

    def end_with_cost(self, result: ast.expr) -> None:
        """Returns the result and its steps, for a caller that charges them at each use."""
        tally, budget = self.tally, self.lasting()
        self.do("return x, s + b - h[0]" if tally.calls else "return x, s", x=result, b=budget)
        with self.inside([]) as opening:
            self.do("s = n", s=_COUNT, n=self.constant(tally.steps))
            if tally.calls:
                self.do("b = h[0]", b=budget)
        self.block[:0] = opening

    def charge_first(self, block: Block, steps: int, stops: bool = False) -> None:
        """Charges at the start of a block that is already written."""
        if steps or stops:
            with self.inside([]) as charging:
                self.charge(self.constant(max(steps, 1)), stops)
            block[:0] = charging

    def charge_loop(
        self, items: ast.expr, lap: Tally, most: int | None = None, is_last: bool = False
    ) -> None:
        """Charges ahead of a loop for each of its items, and stops if that is too much.

        `most` is the greatest length that the list can have, if that is known. With `is_last`,
        the move ends with this loop, so the steps that every move sets aside may pay for it.
        """
        known, flat_rate = self.known(items), self.roughness.flat_rate
        if known and len(known[0] or ()) * lap.steps <= _SMALL_LOOP:
            self.tally.steps += len(known[0] or ()) * lap.steps
            return
        if known:
            self.charge(self.constant(len(known[0]) * lap.steps), stops=True)
            return
        if (
            most is not None
            and most * lap.steps <= (_FEW_FLAT_RATES if most <= _FEWEST_ITEMS else 1) * flat_rate
        ):
            self.tally.steps += most * lap.steps
            return
        if most is not None and is_last and most * lap.steps <= limits.STEPS // SET_ASIDE_ONE_IN:
            return
        self.tally.charges = True
        steps = self._in_all(py("len(x) * n", x=items, n=self.constant(lap.steps)))
        is_too_much = py("(s := s + n) > h[0]", s=_COUNT, n=steps)
        if (short := min(flat_rate // lap.steps, _MOST_ITEMS)) >= _FEWEST_ITEMS:
            self.tally.steps += short * lap.steps
            is_too_much = py("len(x) > n and y", x=items, n=self.constant(short), y=is_too_much)
        self.do("if x: raise stop()", x=is_too_much, stop=self.constant(out_of_steps))

    @contextmanager
    def branch(self, block: Block) -> Iterator[None]:
        """For statements that may not run."""
        with self.inside(block), self.tallied() as tally:
            yield
            if not block:
                self.do("pass")
        if tally.steps > max(_SMALL_BRANCH, self.roughness.flat_rate):
            self.charge_first(block, tally.steps)
        else:
            self.tally.steps += tally.steps

    @contextmanager
    def only_if(self, test: ast.expr) -> Iterator[ast.If]:
        """For the statements that run when the test holds."""
        statement = self.do("if x: pass", x=test)
        statement.body = []
        with self.branch(statement.body):
            yield statement
        if self.known(test) == (True,):
            self.block[-1:] = statement.body
        elif self.known(test) == (False,):
            self.block.pop()

    def repeated(self, items: ast.expr) -> AbstractContextManager[Tally]:
        """For statements that run once, where the walk runs them for each item of the list."""
        return self.multiplied(py("len(x)", x=items))

    @contextmanager
    def multiplied(self, times: ast.expr) -> Iterator[Tally]:
        """For statements that run once, where the walk may run them so many times.

        What they charge is multiplied. Their tally is added once, so each use must add it too.
        """
        self._repeats.append(times)
        with self.inside([]) as work, self.tallied() as tally:
            yield tally
        self._repeats.pop()
        self.tally.steps += tally.steps
        if not tally.calls:
            self.block += work
            return
        budget = self.store(py("h[0]"))
        self.block += work
        self.charge(py("(b - h[0]) * x", b=budget, x=times))

    @contextmanager
    def measured(self, cost: ast.expr) -> Iterator[Tally]:
        """For statements whose result is kept. If they charge, `cost` is set to how much."""
        repeats, self._repeats = self._repeats, []
        with self.inside([]) as work, self.tallied() as tally:
            yield tally
        self._repeats = repeats
        self.tally.steps += tally.steps
        if tally.charges or tally.calls:
            self.tally.charges = True
            used = py("s - h[0]") if tally.calls else _COUNT
            self.do("c = x", c=cost, x=used)
            self.block += work
            self.do("c = x - c", c=cost, x=used)
        else:
            self.block += work
