"""Variants written for the first release keep their meaning over the books as they are now.

`.ci/released_variants.py` tries every rule against the release itself. These are its quick cases.
"""

import pytest

import ruledeck
from ruledeck.errors import CheckError
from ruledeck.testing import run_tests

FETCH = 'given: take_effect(A, named(A.deck, "Fetch"))\n'
HURT = 'given:\n  let wall = deploy(B, "Wall")\n  wall.damage = 1\n'
AIMED = HURT + '  let shell = create "Shell" in B.field\n  shell.target = wall\n'
HOP = 'given: line_up(["e4", "f5"], ["a9"])\nstart at take_turns(South)\nSouth: hop e4 g6\n'
STOP = "others stop\n"

CASES = {
    "a number in a column": (
        "harddrive",
        'extend card "Fetch":\n    draws = 1',
        FETCH + "expect count(A.hand) == 1",
    ),
    "a column that is read": (
        "harddrive",
        "after take_effect(p, card): p.change += card.draws",
        FETCH + "expect count(A.hand) == 3 and A.change == 3",
    ),
    "a column beside a cell": (
        "harddrive",
        'extend card "Miner":\n    draws = 2',
        'given: take_effect(A, named(A.deck, "Miner"))\n'
        "expect count(A.hand) == 2 and count(A.effects) == 1",
    ),
    "a cell run by a replacement": (
        "harddrive",
        "replace to take_effect(p, card): use_ability(p, card, card.effect)",
        'given: take_effect(A, named(A.deck, "Miner"))\nexpect count(A.effects) == 1',
    ),
    "a card sent to another field": (
        "harddrive",
        "",
        HURT + "  leave_field(wall)\n  move wall to A.field\nexpect wall.damage == 0",
    ),
    "resets that are taken over": (
        "harddrive",
        "replace to leave_field: nothing",
        HURT + "  move wall to B.bin\nexpect wall.damage == 1",
    ),
    "a card that the variant moves off the field": (
        "harddrive",
        "",
        HURT + "  move wall to B.hand\nexpect wall.damage == 1",
    ),
    "a target that the variant destroys": (
        "harddrive",
        "",
        "unchecked\n" + AIMED + "  destroy wall\nexpect shell.target == wall",
    ),
    "a card that the variant moves off the table": (
        "windows93",
        "to lift(c: Card):\n    disconnect(c)\n    move c to c.controller.hand",
        'given:\n  let minitel = host_at(B, "Minitel")\n  minitel.damage = 1\n  lift(minitel)\n'
        "expect minitel.damage == 1",
    ),
    "a column of prose": (
        "cpu",
        "cards Special:\n    | name | effect |\n    | Hoax | Looks scary |",
        'expect all(c.effect == none for c in cards(Special) if c is "Hoax")',
    ),
    "an option's branch that is replaced": (
        "terminal01",
        "replace def chain_score = 1.5",
        "set rounding = floor\nexpect chain_score(A) == 1.5",
    ),
    "a bound that is lifted": (
        "terminal01",
        "replace to set_dial(dial, value): board[dial] = value\nbefore Main: set_dial(ai_track, 4)",
        "given:\n  set_dial(ai_track, 12)\n  let high = board[ai_track]\n"
        "  set_dial(ai_track, 1)\nexpect high == 12",
    ),
    "a power of its own": (
        "terminal01",
        'card "Intern": Hacker\n    text = "Nothing."',
        'given: playing(A, "Intern")\nstart at turns\nA: power\nA: pass\nB: pass\n'
        "expect A.power_state == used",
    ),
    "a list that a limit reads": (
        "cpu",
        "before begin_turn(p): already_run += p.memory",
        'given: loaded(A, ["Ping"])\nstart at mid_game(A)\nothers decline\n'
        'expect refused "already run" A: execute Ping B',
    ),
    "a move that is not forgotten": (
        "netwar",
        "replace to let_go:\n    mover = none\n    arrival = none",
        HOP + STOP + 'expect asked == North and visited == [sq("e4")]',
    ),
    "a jump that follows the diagonals": (
        "netwar",
        "modify diagonals(_, distance) if distance == 2: []",
        'given: line_up(["e4", "f5"], ["a9"])\nexpect not can(South, hop)',
    ),
    "a picture beside a use of the older defs": (
        "netwar",
        'replace def hop_picture = [". . x", ". o .", "@ . ."]\ndef near = diagonals(sq("e6"), 1)',
        'expect hop_cells(South, near[0]) == [sq("h9")] and hop_cells(North, near[0]) == [sq("d5")]',
    ),
    "a name that the book has gained": (
        "cpu",
        "def spare_cycles(p: Player) = 99\nmodify hand_limit(p): spare_cycles(p)",
        "given: hijack(B)\nexpect hand_limit(A) == 99 and B.budget == 10",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_variant_keeps_its_meaning(tmp_path, name):
    book, rules, steps = CASES[name]
    path = tmp_path / "old.rules"
    test = 'test "it":\n    ' + steps.replace("\n", "\n    ")
    path.write_text(f'variant "Old" of {book}\n{rules}\n{test}\n')
    game = ruledeck.load(path)
    (result,) = run_tests(game, game.rules.tests[-1:])
    assert result.failure is None


def test_a_name_declared_again_and_never_used_lacks_a_replace(tmp_path):
    path = tmp_path / "slip.rules"
    path.write_text('variant "Slip" of kuhn\ndef pot = 9\ntest "t": expect pot == 9\n')
    with pytest.raises(CheckError, match="use `replace`"):
        ruledeck.load(path)
