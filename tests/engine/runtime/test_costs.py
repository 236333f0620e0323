"""Every built-in is charged for its real work.

The judge is a number that counts how often Python compares, hashes or adds it.
"""

from functools import total_ordering

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import small_games
from ruledeck import RuleError, limits
from ruledeck.engine.optimize.expressions.functions import Functions
from ruledeck.engine.runtime.values import STEPS
from ruledeck.ir import nodes as ir
from ruledeck.ir.builtins import BUILTINS
from ruledeck.ir.operations import Map

TOUCHES_IN_A_STEP = 32
PASSES = 6  # a key may be hashed, and compared, more than once
FREE_TOUCHES = 200  # short lists are not charged

# Over `a` and `b`, which are lists of rows, and `m`, a map from rows.
EXPRESSIONS = [
    *(f"a {operator} b" for operator in ("==", "!=", "<", "<=", ">", ">=")),
    *("b[0] in a", "b[0] in m", "a - b", "a + b", "a * 2", "position(a, b[0])", "a[0] == b[0]"),
    *("unique(a)", "sorted(a)", "sorted(a[0])", "reversed(a)", "sum(a[0])", "subsets(a, 1)"),
    *("max(a)", "min(a)", "max(a, b)", "min(a, b)", "max(a, default: [])", "min(a, default: [])"),
    *("sorted(r in a by r)", "highest(r in a by r)", "lowest(r in a by r)"),
    *("take(a, 2)", "drop(a, 2)", "top(a, 2)", "{r: 1 for r in a}", "{a: 1, b: 2}"),
    *("m[b[0]]", "get(m, b[0])", "without(m, b[0])", "values(m)", "[r for r in m]"),
    *("Boxed(a) == Boxed(b)", "Boxed(b) in [Boxed(a)]", "Token(rows: a)", "same(a, b)"),
]
# The built-ins whose work does not depend on what a list holds, or that are tested below.
OTHERS = """
    not between negate + - bounded+ bounded- * / // % abs floor ceil present all_present as_number
    as assumed count empty item with_item .top .bottom range is_action argument .actor .seat is_kind
    is_card .name .text .design contents in_zone in_family located where usable sees .zone .owner
    .holder .exists zone.owner with_entry fraction_sum phrase join same_text in_text among_texts
    typed words aims targets .has_targets is_player as_player as_piece piece_or_none belongs_to
    aimed_at .targets_players .targets_pieces nested
"""
RULES = """
record Boxed:
    rows: List of List of Int
kind Token:
    rows: List of List of Int
def same(x: T, y: T) = x == y
""" + "".join(
    f"def f{n}(a: List of List of Int, b: List of List of Int, m: Map of List of Int to Int) = {e}\n"
    for n, e in enumerate(EXPRESSIONS)
)


@total_ordering
class Counted:
    touches = 0

    def __init__(self, number):
        self.number = number

    def _touched(self):
        Counted.touches += 1
        return self.number

    def __eq__(self, other):
        return self._touched() == other.number

    def __lt__(self, other):
        return self._touched() < other.number

    def __hash__(self):
        return self._touched()

    def __radd__(self, other):
        return other + self._touched()


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return small_games.load(tmp_path_factory.mktemp("costs"), RULES)


@pytest.fixture(scope="module", params=["walked", "optimised"])
def evaluator(game, request):
    return game._program.walker if request.param == "walked" else Functions(game._program)


def rows(width, endings):
    """Rows that differ only in their last item, so that each comparison goes all through."""
    made = {end: (*(Counted(0) for _ in range(width)), Counted(end)) for end in endings}
    return tuple(made[end] for end in endings)


@settings(max_examples=6, phases=[Phase.generate], deadline=None, database=None, derandomize=True)
@given(st.integers(300, 500), st.lists(st.integers(0, 9), min_size=1, max_size=8))
def test_the_charge_keeps_up_with_the_work(evaluator, width, endings):
    program = evaluator.program
    definitions = {each.name: each for each in program.rules.defs}
    operands = rows(width, endings), rows(width, endings), Map.fromkeys(rows(width, endings), 1)
    for number, expression in enumerate(EXPRESSIONS):
        heap = program.first_heap[:]
        heap[STEPS], Counted.touches = limits.STEPS, 0
        evaluator.defs[definitions[f"f{number}"]](heap, *operands)
        paid_for = (limits.STEPS - heap[STEPS]) * TOUCHES_IN_A_STEP * PASSES
        assert Counted.touches <= paid_for + FREE_TOUCHES, expression


def test_a_long_list_is_not_hashed_to_find_a_cached_result(tmp_path):
    rules = "def ends(xs: List of Int, n: Int) = sum(count(xs) + i for i in 1..n)\n"
    program = small_games.load(tmp_path, rules)._program
    [ends] = [each for each in program.rules.defs if each.name == "ends"]
    heap = program.first_heap[:]
    heap[STEPS], Counted.touches = limits.STEPS, 0
    assert Functions(program).calls[ends](heap, (Counted(0),) * 1000, 2) == 2003
    assert Counted.touches == 0


def test_no_built_in_is_left_out(game):
    bodies = [each.value for each in game.rules.defs if each.name[1:].isdigit()]
    tried = {node.name for node in ir.walk(*bodies) if isinstance(node, ir.Primitive)}
    assert set(BUILTINS) - tried - set(OTHERS.split()) == set()


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    "expression",
    [
        "[[n] * 300] * 300",
        "unique([row for row in [[n] * 300] for _ in 1..300])",
        "unique([[[[n] * 1000] * 1000] * 1000] * 1000)",
        "sum([n / 3] * 1000 + [n / 7] * 200)",
        '"{n}" in long',
        '"{n}{long}"',
        "words([long, long][n % 2])",
        '"{n}" in [long] * 1000',
        '"{[long] * 1000}{n}"',
        'join([""] * 1000, "{n}")',
    ],
)
def test_heavy_work_reaches_the_limit_in_few_turns(tmp_path, monkeypatch, optimize, expression):
    """Uncharged, each line would leave the loop to finish."""
    monkeypatch.setattr(limits, "STEPS", 30_000)
    game = small_games.load(
        tmp_path,
        f"""
        play:
            var long = "0123456789"
            repeat 13 times: long = "{{long}}{{long}}"
            for n in 1..20:
                let _x = {expression}
            finish "done"
        """,
    )
    with pytest.raises(RuleError, match="took over 30,000 steps"):
        game.configured(optimize=optimize).start(0)


def test_a_shown_as_that_comes_round_to_itself_is_stopped(tmp_path):
    game = small_games.load(
        tmp_path,
        """
        record Square:
            file: Int
            shown as "{Square(this.file + 1)}"
        play: finish "{Square(1)}"
        """,
    )
    with pytest.raises(RuleError, match="`shown as of Square` calls itself too deeply"):
        game.start(0)


def test_a_long_chain_of_replacements_is_not_called_a_loop(tmp_path):
    rules = 'var x = 0\nto bump: x += 1\nplay:\n    bump\n    finish "{x}"\n'
    chain = "instead of bump: proceed\n"
    assert small_games.load(tmp_path, rules + chain * 90).start(0).result.ending == "1"
    with pytest.raises(RuleError, match="each `instead of` that proceeds takes two") as raised:
        small_games.load(tmp_path, rules + chain * 100).start(0)
    assert raised.value.kind == "error"


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    "lines",
    [
        "let _x = [row for _ in 1..200]",
        "let _x = {n: row for n in 1..200}",
        "var x = [row]\n    repeat 8 times: x = x + x",
        "var x = [row]\n    repeat 200 times: x += [row]",
        "var x = {0: [0]}\n    for n in 1..200: x[n] = row",
        "var x = [[0]] * 200\n    for n in 0..199: x[n] = row",
        "let _x = subsets([row] * 8)",
        "let _x = [Boxed(row) for _ in 1..200]",
    ],
)
def test_a_list_inside_another_is_charged_as_a_copy(tmp_path, monkeypatch, optimize, lines):
    """Each holds over a million numbers, which tools would go through."""
    monkeypatch.setattr(limits, "STEPS", 30_000)
    opening = "record Boxed:\n    row: List of Int\nplay:\n    let row = 1..10000"
    game = small_games.load(tmp_path, f'{opening}\n    {lines}\n    finish "done"')
    with pytest.raises(RuleError, match="took over 30,000 steps"):
        game.configured(optimize=optimize).start(0)
