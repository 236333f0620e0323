"""Holds the optimiser to the plain tree walk: same moves, same states, same errors."""

import random
import re
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruledeck
from ruledeck import paths
from ruledeck.engine.optimize import optimizer
from ruledeck.engine.runtime.values import STEPS

EXAMPLES = sorted((paths.ROOT / "examples").glob("**/*.rules"))
GAMES = [*paths.bundled_games(), *EXAMPLES]


@pytest.fixture(autouse=True, scope="module")
def optimize_at_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(optimizer, "WARM_UP", 0)
        yield


@cache
def loaded(name):
    return ruledeck.load(name)


@cache
def pair(name, players, options):
    game = loaded(name)
    return [
        game.configured(players, dict(options), optimize=optimized) for optimized in (False, True)
    ]


def outcome(action):
    try:
        return action()
    except ruledeck.RuleError as error:
        return error.kind, error.message, None if error.kind == "loop" else str(error)


def snapshot(state):
    heap = repr(state._machine.heap[STEPS + 1 :]).replace("ruledeck.engine.runtime.values.", "")
    heap = "".join(part.partition(">")[2] or part for part in heap.split("<Zone object at"))
    return heap, state.player, [str(move) for move in state.moves()], state.result


def play_both(games, seed, moves):
    states = [outcome(lambda game=game: game.start(seed, invariants=True)) for game in games]
    if not all(isinstance(state, ruledeck.State) for state in states):
        assert states[0] == states[1]
        return
    walked, optimized = states
    choices = random.Random(seed)
    for made in range(moves):
        assert walked.moves() == optimized.moves()
        if made % 20 == 0 or walked.over:
            assert snapshot(walked) == snapshot(optimized)
            assert walked.view(None) == optimized.view(None)
        if not walked.moves():
            return
        index = choices.randrange(len(walked.moves()))
        first, second = (outcome(lambda s=s, i=index: s.apply_index(i)) for s in states)
        assert first == second


@pytest.mark.parametrize("name", GAMES, ids=lambda name: Path(name).stem)
def test_optimized_play_matches_the_walk(name):
    rules = loaded(name).rules
    listed = {name: st.sampled_from(o.listed) for name, o in rules.options.items() if o.listed}

    @settings(max_examples=3 if isinstance(name, str) else 1, deadline=None, derandomize=True)
    @given(
        st.integers(0, 10**6),
        st.integers(rules.least, rules.most),
        st.fixed_dictionaries({}, optional=listed),
    )
    def check(seed, players, options):
        try:
            games = pair(name, players, tuple(options.items()))
            play_both(games, seed, 200 if isinstance(name, str) else 80)
        except ruledeck.SetupError:
            pass

    check()


# Forms of number, list and test; the first line of each holds no further part.
FORMS = {
    "N": [
        "0|1|-2|7|n|n|p.score|maybe|big|pile.top.rank|deck.top.rank",
        "(N + N)|(N - N)|(N * N)|(N // N)|(N % N)|(N if T else N)|count(L)|sum(L)|max(L)|min(L)",
        "max(N, N)|min(N, N)|mixed(N, N)|L[N]|(find(L) otherwise N)|highest(n in L by N)|abs(N)",
        "lowest(n in L by N)|bent(N)|steady(N)|halved(N)|position(L, N)|max(L, default: N)",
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


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.integers(0, 10**9))
def test_any_expression_compiles_to_the_same_value_or_error(tmp_path_factory, seed):
    choices = random.Random(seed)
    text = expression(choices, choices.choice("NLT"), choices.randint(1, 4))
    path = tmp_path_factory.getbasetemp() / "sums.rules"
    path.write_text(WORLD)
    game = loaded(path)
    snippet = game.checked.snippet(f"[{text} for p in players for n in [0, 3]]", game.seats)
    heap, program = game.start(0)._machine.heap, game._program
    results = []
    for evaluator in (program.walker, program.evaluator):
        heap[STEPS] = 10**6
        evaluate = evaluator.expression(snippet.value)
        results.append(outcome(lambda e=evaluate: e(heap, [None] * snippet.size)))
    assert results[0] == results[1], text
    # The fallback to the walker must not be what makes them agree.
    bare = program.evaluator.inner.function(snippet.value, 0, snippet.size)
    if results[0][:1] not in (("error",), ("loop",)):
        assert bare(heap) == results[0], text
