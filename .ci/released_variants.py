"""Holds the promise that a variant written for the release means the same over today's books.

Each def, procedure, phase and action of a released book is replaced, by its own text and by an
empty or constant body. The release's tests that run that rule give positions, under their options.
Each is played on from at random, over the released book and over today's, which must keep step.

`--rules options`, the default, is quick: it tries a constant for each rule from which an option's
branch has been moved. After rewriting a book, run `--rules changed` on it, or `--rules all`,
which takes some minutes for each book. `--only` names the rules to try again.
"""

from __future__ import annotations

import argparse
import gc
import random
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from released_rules import RELEASE, extract, in_parallel

import ruledeck
from ruledeck.check.passes import check_sources
from ruledeck.engine import Game, Inspector, State, Tracer
from ruledeck.errors import CheckError, RuledeckError, RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis import usage
from ruledeck.testing import Scenario

BOOKS = ("netwar", "windows93", "terminal01", "harddrive", "cpu")  # the slowest first

# The tests, lines of a story, rules and moves whose reading has been corrected since the release.
CORRECTED_TESTS = re.compile(
    "rollback_cap=amount_stolen"  # CPU: a Rollback retakes while shut down
    "|the board shows current numbers"  # NetWar: a panel says "rank 0", not "rank 0 or lower"
    "|counts a replacement as a Program"  # Terminal 01: Replace keeps the card's place
    "|Packrat holds 8|Packrat may wait|second card must fit|gives no second move"  # and its powers
)
CORRECTED_WORDS = re.compile("power state|power_state|power_uses|clicks_granted")
CORRECTED_RULES = ("power",)
CORRECTED_MOVES = re.compile(r"(power|replace|reclaim)\b")
# The setting that gives the release's reading, where today's default is the book's.
RELEASED_SETTINGS = {"harddrive": {"first_lead": "by_lot"}}

OTHER_TESTS = 4  # for a variant, besides those that set its options
MOST_MOVES = 40  # in a test
FURTHER_MOVES = 8  # after a test's last line
VARIANT = "variant.rules"

Replaceable = model.Def | model.Routine


class TooLong(Exception):
    """The test makes more moves than are worth comparing."""


def _stop_if_long(state: State, _index: int) -> None:
    if state.moves_made > MOST_MOVES:
        raise TooLong


class Reach(Tracer):
    """Notes the rules that run."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def _noting(self, name: str, code: Any) -> Any:
        def noted(*arguments: object) -> object:
            self.names.add(name)
            return code(*arguments)

        return noted

    def watches(self, rule: model.Def | model.Hook) -> bool:
        return True

    def rule(self, rule: model.Routine | model.Hook, op: Any) -> Any:
        return self._noting(rule.name, op)

    def function(self, rule: model.Def | model.Hook, function: Any) -> Any:
        return self._noting(rule.name, function)


class Story:
    """Each question in a test and in a few random moves after it; then the log and variables."""

    def __init__(self, game: Game, test: model.Test, set_ups: dict[Hashable, Game]) -> None:
        self.lines: list[str] = []
        self.has_crashed = False
        self._scenario = Scenario(game, test, log=True, on_move=self._on_move, games=set_ups)

    def _note_question(self, state: State) -> list[str]:
        moves = [text for text in map(str, state.moves()) if not CORRECTED_MOVES.match(text)]
        self.lines.append(f"{state.player} is asked {state.prompt!r}: {moves}")
        return moves

    def _on_move(self, state: State, index: int) -> None:
        _stop_if_long(state, index)
        self._note_question(state)

    def play(self, variables: set[str]) -> Story:
        try:
            self._run_test()
            if not hasattr(self._scenario, "state"):  # it expects the set-up to be refused
                return self
            state, luck = self._scenario.state, random.Random(0)
            for _ in range(FURTHER_MOVES):
                if moves := self._note_question(state):
                    state.apply(luck.choice(moves))
        except (RuledeckError, TooLong) as error:
            self.has_crashed = True
            self.lines.append(f"it stops: {error}")
            return self
        inspector = Inspector(state)
        ending = [event.text for event in state.log(0)]
        ending += sorted(
            f"{inspector.text(holder)}.{declared.name} = {inspector.text(value)}"
            for holder, declared, zone, value in inspector.places()
            if zone is None and declared.name in variables
        )
        self.lines += [line for line in ending if not CORRECTED_WORDS.search(line)]
        self.lines.append(str(state.result))
        return self

    def _run_test(self) -> None:
        """A variant may well make a step fail. Play goes on from there."""
        scenario = self._scenario
        try:
            scenario.run()
        except RuleError as error:
            if scenario.step is None or error.span != scenario.step.span:
                raise
            self.lines.append(f"this step fails: {scenario.step.span.text}")


def _constants(type: t.Type) -> list[str]:
    if isinstance(type, t.Optional):
        return ["none"]
    if isinstance(type, t.ListType):
        return ["[]"]
    plain = {t.BOOL: ["true", "false"], t.INT: ["1"], t.NUMBER: ["1"], t.PLAYER: ["players[0]"]}
    return plain.get(type, [])  # type: ignore[call-overload, no-any-return]


def constant_bodies(rule: Replaceable) -> Iterator[str]:
    if isinstance(rule, model.Def):
        yield from (f"replace def {rule.name} = {value}" for value in _constants(rule.returns))
    elif rule.returns is t.VOID:
        yield f"replace {rule.word} {rule.name}: nothing"
    else:
        for value in _constants(rule.returns):
            yield f"replace {rule.word} {rule.name}: return {value}"


class Book:
    """One book as it was released and as it is today, both with the release's tests."""

    def __init__(self, name: str, release: Path) -> None:
        self.name = name
        self.released = ruledeck.load(release / "games" / name / f"{name}.rules")
        self.today = ruledeck.load(name)
        # The release's files take the bundled names, so that a variant `of` the book finds them.
        old = {
            key.replace(f"{release.as_posix()}/", "@"): text
            for key, text in self.released.rules.sources.texts.items()
        }
        new = self.today.rules.sources.texts
        self.old_texts = old
        self.new_texts = new | {key: old.get(key, "") for key in new if "/tests/" in key}
        self.reach = dict(self._rules_reached())
        rules = self.released.rules
        in_play = usage.in_play(rules, tools=False) - {rules.play}
        declared: list[Replaceable] = [*rules.defs, *rules.routines]
        self.rules = [
            rule
            for rule in declared
            if rule in in_play and rules.origins.get(rule.span.source.name) == "game"
            if rule.name not in CORRECTED_RULES
        ]

    def _rules_reached(self) -> Iterator[tuple[model.Test, set[str]]]:
        """Each short test whose reading stands, with the names of the rules that it runs."""
        reach = Reach()
        game = self.released.configured(tracer=reach)
        set_ups: dict[Hashable, Game] = {}
        for test in game.rules.tests:
            if CORRECTED_TESTS.search(test.name):
                continue
            test.unchecked = True
            with suppress(TooLong, RuledeckError):
                Scenario(game, test, on_move=_stop_if_long, games=set_ups).run()
                yield test, reach.names
            reach.names = set()

    def changed_rules(self) -> list[Replaceable]:
        old, new = _outlines(self.released.rules), _outlines(self.today.rules)
        return [rule for rule in self.rules if old[rule.name] != new.get(rule.name)]

    def options_in(self, text: str) -> set[str]:
        return set(re.findall(r"\w+", text)) & self.released.rules.options.keys()

    def tests_of(self, rule: Replaceable, is_quick: bool) -> set[str]:
        """Tests that run the rule: one for each value of the options near it, and a few others."""
        running = [test for test, names in self.reach.items() if rule.name in names]
        nearby = [
            other.span.text
            for other in self.rules
            if rule.name in other.span.text or other.name in rule.span.text
        ]
        options = self.options_in(rule.span.text if is_quick else " ".join(nearby))
        by_setting = {
            (option, value.span.text): test.name
            for test in running
            for option, value in test.options.items()
            if option in options
        }
        shortest_first = sorted(running, key=lambda test: len(self.reach[test]))
        spread = shortest_first[:: max(1, len(running) // OTHER_TESTS)][:OTHER_TESTS]
        return {*by_setting.values(), *(test.name for test in spread if not is_quick)}

    def _game(self, texts: dict[str, str], variant: str, tests: set[str]) -> Game:
        roots = (self.today.rules.sources.roots[0], VARIANT)
        text = f'variant "Probe" of {self.name}\n{variant}\n'
        return Game(check_sources(model.Sources(roots, texts | {VARIANT: text}), tests))

    def stories(self, game: Game, invariants: bool) -> dict[str, Story]:
        variables = {place.name for place in self.released.rules.places}
        set_ups: dict[Hashable, Game] = {}
        for test in game.rules.tests:
            test.unchecked |= not invariants
        return {test.name: Story(game, test, set_ups).play(variables) for test in game.rules.tests}

    def difference(self, variant: str, tests: set[str], invariants: bool) -> str | None:
        """Where the two first part, if they do. Raises CheckError if the release refuses it."""
        released = self._game(self.old_texts, variant, tests)
        try:
            today = self._game(self.new_texts, variant, tests)
        except CheckError as error:
            return f"it no longer loads: {error}"
        today = today.configured(options=RELEASED_SETTINGS.get(self.name))
        old, new = self.stories(released, invariants), self.stories(today, invariants)
        for name, story in old.items():
            # What follows an error in the release had no meaning to keep.
            kept = len(story.lines) - 1 if story.has_crashed else None
            for then, now in zip_longest(story.lines[:kept], new[name].lines[:kept]):
                if then != now:
                    return f'in "{name}"\n  released: {then}\n  today:    {now}'
        return None


def _outlines(rules: model.Rules) -> dict[str, object]:
    """For each rule, its text, how many hooks and alternatives it has, and what calls it."""
    callers: dict[str, set[str]] = defaultdict(set)
    for rule in usage.in_play(rules, tools=False):
        for node in usage.own_nodes(rule):
            if isinstance(node, ir.CallDef):
                callers[node.definition.name].add(rule.name)
            elif isinstance(node, ir.Call | ir.Cost):
                callers[node.routine.name].add(rule.name)
    return {
        rule.name: (rule.span.text, len(rule.hooks), len(rule.alternatives), callers[rule.name])
        for rule in [*rules.defs, *rules.routines]
    }


def check(book: Book, rules: list[Replaceable], is_quick: bool) -> int:
    """Prints each variant whose meaning has changed, and gives their number."""
    tried = failed = 0
    for rule in rules:
        tests = book.tests_of(rule, is_quick)
        own_text = f"replace {rule.span.text}"
        variants = list(constant_bodies(rule)) if is_quick else [own_text, *constant_bodies(rule)]
        for variant in variants if tests else ():
            gc.collect(0)
            try:
                difference = book.difference(variant, tests, invariants=variant == own_text)
            except CheckError:
                if variant == own_text:
                    raise
                continue  # the constant does not fit its uses
            tried += 1
            if difference:
                failed += 1
                print(f"FAILED: {book.name}: {variant.splitlines()[0]}\n{difference}", flush=True)
    print(f"The release's variants of {book.name}: {tried} tried, {failed} changed their meaning")
    return failed


def check_book(release: Path, scope: str, only: list[str] | None, name: str) -> int:
    gc.disable()  # it would take most of the time; `check` collects after each variant
    book = Book(name, release)
    if only:
        return check(book, [rule for rule in book.rules if rule.name in only], is_quick=False)
    rules = book.rules if scope == "all" else book.changed_rules()
    return check(book, rules, is_quick=scope == "options")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="*", default=BOOKS)
    parser.add_argument("--rules", choices=("options", "changed", "all"), default="options")
    parser.add_argument("--only", nargs="+", metavar="RULE")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        extract(RELEASE, Path(folder))
        work = partial(check_book, Path(folder), arguments.rules, arguments.only)
        return 1 if any(in_parallel(work, arguments.books, arguments.jobs)) else 0


if __name__ == "__main__":
    sys.exit(main())
