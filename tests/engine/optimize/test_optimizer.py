"""Holds the optimiser to the plain tree walk: same moves, same states, same errors."""

import random
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ruledeck
from random_programs import programs
from ruledeck import limits, paths
from ruledeck.engine.optimize.codegen.steps import CLOSE, Roughness
from ruledeck.engine.optimize.expressions.functions import Functions
from ruledeck.engine.optimize.expressions.memos import Memos
from ruledeck.engine.optimize.profile import Profile
from ruledeck.engine.optimize.statements import fragments
from ruledeck.engine.runtime.values import MODE, STEPS
from ruledeck.ir.operations import Fault
from ruledeck.testing.coverage import Points, Recorder
from twin_play import both, outcome, play_both, warming_up

EXAMPLES = sorted((paths.ROOT / "examples").glob("**/*.rules"))
LANGUAGE = [
    paths.ROOT / "tests" / "language" / f"{name}.rules"
    for name in ("variables", "betting", "together")
]
GAMES = [*paths.bundled_games(), *EXAMPLES, *LANGUAGE]


@cache
def loaded(name):
    return ruledeck.load(name)


@pytest.mark.parametrize("name", GAMES, ids=lambda name: Path(name).stem)
def test_optimized_play_matches_the_walk(name, monkeypatch):
    if Path(name).parent.name == "broken":
        monkeypatch.setattr(limits, "STEPS", 20_000)  # so that an endless loop is soon over
    game, choices = loaded(name), random.Random(Path(name).stem)
    rules, is_bundled = game.rules, isinstance(name, str)
    with warming_up(1):
        twins = both(game)
        for seed in range(2 if is_bundled else 1):
            play_both(twins, seed, 150 if is_bundled else 60, invariants=seed == 0, check_every=20)
        if is_bundled:
            play_both(twins, 2, 30, log=True, check_every=20)
            listed = {n: choices.choice(o.listed) for n, o in rules.options.items() if o.listed}
            with suppress(ruledeck.SetupError):
                play_both(both(game, rules.most, listed), 3, 100, check_every=20)


@settings(max_examples=18, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(programs(), st.sampled_from([(0, 0), (1, 0), (3, 0), (1, 6)]))
def test_any_program_plays_as_it_does_on_the_walk(tmp_path_factory, text, warm_up):
    path = tmp_path_factory.getbasetemp() / "program.rules"
    path.write_text(text)
    twins = both(ruledeck.load(path))
    with warming_up(*warm_up), pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "STEPS", 20_000)  # so that an endless loop is soon over
        patch.setattr(fragments, "FLAT_RATES_IN_BUDGET", 20)  # a flat rate as in real play
        for seed in range(4):
            play_both(twins, seed, 12, log=seed == 3, invariants=seed == 2, may_redo=True)


@pytest.mark.parametrize("name", ["hearts", "cpu"])
def test_coverage_is_reached_in_the_same_order(name):
    game, found = loaded(name), []
    for optimize in (False, True):
        recorder, reached = Recorder(Points.scored(game.rules)), []
        traced = game.configured(optimize=optimize, tracer=recorder)
        with warming_up(1):
            for seed in range(2):
                recorder.reset()
                state, choices = traced.start(seed), random.Random(seed)
                while state.move_count and state.moves_made < 100:
                    state.apply_index(choices.randrange(state.move_count))
                    reached.append(recorder.fresh[:])
        found.append(reached)
    assert found[0] == found[1]


# Forms of number, list and test; the first line of each holds no further part.
FORMS = {
    "N": [
        "0|1|-2|7|n|n|p.score|maybe|big|pile.top.rank|deck.top.rank",
        "(N + N)|(N - N)|(N * N)|(N // N)|(N % N)|(N if T else N)|count(L)|sum(L)|max(L)|min(L)",
        "max(N, N)|min(N, N)|mixed(N, N)|L[N]|(find(L) otherwise N)|highest(n in L by N)|abs(N)",
        "lowest(n in L by N)|bent(N)|steady(N)|halved(N)|position(L, N)|max(L, default: N)",
        "ceil(N / N)|floor(N / N)",
    ],
    "L": [
        "[1, 2, 3]|(1..n)|nothing_yet|[c.rank for c in deck]|[0, 1, 2, 3, 7]",
        "[N, N]|[N for n in L if T]|[N for p in players for n in L]|[N for m in L let n = m + N]",
        "(L + L)|(L - L)|take(L, N)|drop(L, N)|top(L, N)|sorted(n in L by N)|unique(L)",
    ],
    "T": [
        "true|false|(maybe == none)|(deck.top.owner == p)|empty(pile)",
        "(N < N)|(N == N)|(N >= N)|(T and T)|(T or T)|(not T)|(N in L)|(N in (N)..(N))|(L == L)",
        "any(T for n in L)|all(T for n in L)|any(T for p in players if T for n in L)",
    ],
}


def expression(choices, sort, depth):
    lines = FORMS[sort]
    line = lines[0] if depth == 0 or choices.random() < 0.2 else choices.choice(lines[1:])
    form = choices.choice(line.split("|"))
    return re.sub(r"\b[NLT]\b", lambda part: expression(choices, part[0], depth - 1), form)


WORLD = """
game "Sums"
players 2
kind Card:
    rank: Int
zone deck: Card = [Card(rank: r) for r in 1..4]
zone pile: Card
var maybe: Int? = none
var nothing_yet: List of Int = []
var big = 1000000000000000000000000000000000000000000000000000000000000
each player:
    var score = me.seat + 2
def bent(n: Int) = n + count(deck)
modify bent(n) if n > 2: it * 2
def steady(n: Int) = sum(n // m for m in [1, 2, n])
def mixed(a: Int, b: Int) = a if maybe == none else b
def halved(n: Int) -> Int:
    return 0 if n == 0 else 1 + halved(n // 2)
action wait
play:
    offer players[0]: wait
    finish "done"
"""


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 10**9))
def test_any_expression_compiles_to_the_same_value_or_error(tmp_path_factory, seed):
    choices = random.Random(seed)
    text = expression(choices, choices.choice("NLT"), choices.randint(1, 4))
    path = tmp_path_factory.getbasetemp() / "sums.rules"
    path.write_text(WORLD)
    game = loaded(path)
    snippet = game.checked.snippet(f"[{text} for p in players for n in [0, 3]]", game.seats)
    heap, program = game.start(0)._machine.heap, game._program
    heap[STEPS] = limits.STEPS
    expected = outcome(lambda: program.walker.evaluate(snippet.value, heap, [None] * snippet.size))
    left, heap[STEPS] = heap[STEPS], limits.STEPS
    heap[MODE] = {}
    roughness = [CLOSE, Roughness(64), Roughness(1000, most_pieces=4)][seed % 3]
    memos = None if roughness is CLOSE else Memos(program, Profile(program))
    optimized = Functions(program, roughness, memos).function(snippet.value, 0, snippet.size)
    if expected[:1] in (("error",), ("loop",)):
        with pytest.raises((Fault, ruledeck.RuleError, ArithmeticError, LookupError, TypeError, ValueError, AttributeError, RecursionError)):  # fmt: skip
            optimized(heap)
    else:
        assert optimized(heap) == expected, text
        assert heap[STEPS] <= left, text


ALARMS = """\
game "Alarms"
players 1
var is_low = false
var alarms = 0
to tell(n: Int):
    for each in 1..n:
        say "{each}"
        let twice = each * 2
action flip:
    is_low = not is_low
    tell(2)
whenever "low" if is_low becomes true: alarms += 1
play:
    repeat 200 times: offer players[0]: flip
    finish "{alarms}"
"""


def test_a_trigger_is_rearmed_and_a_callee_speaks_before_all_its_locals_are_set(tmp_path):
    (tmp_path / "alarms.rules").write_text(ALARMS)
    with warming_up(5):  # a rule is written out in its caller only once it has been called
        state = ruledeck.load(tmp_path / "alarms.rules").start(1, invariants=True)
        while not state.over:
            state.apply_index(0)
    assert state.result.ending == "100"
