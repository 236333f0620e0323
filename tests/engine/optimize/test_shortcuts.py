"""Each piece of work that the optimiser saves, in a game that would show a stale or wrong result."""

import random

import pytest

from ruledeck import limits
from ruledeck.engine import Harness
from ruledeck.engine.optimize.expressions import invariants, tables
from ruledeck.engine.optimize.machine import OptimizedMachine
from ruledeck.engine.optimize.modes import NO_MEMOS
from ruledeck.engine.optimize.statements import fragments
from small_games import load
from twin_play import both, play_both, warming_up

TABLE = """
kind Card:
    rank: Int = 1
    var wear = 0
    var heat = 0 resets after this leaves pile
card "Lamp": Card, 2 copies
    while this in this.owner.field:
        modify lit(p) if p == this.owner: it + 10
zone deck: Card hidden = cards(Card) + [Card(rank: r) for r in [2, 2, 2, 3, 3, 4]]
zone pile: Card public
zone cell[0..2]: Card public
var chosen: Card? = none
var reading: List of Int = []
each player:
    zone hand: Card private
    zone field: Card public
def worn = sum(c.wear for c in every(Card))
def hot = sum(c.heat for c in every(Card))
def order = sum(n * deck[n].rank for n in 0..count(deck) - 1)
def piled = count(c for c in every(Card) if c in pile)
def laid = sum(c.rank * s for s in 0..2 for c in cell[s])
def seen(p: Player) = count(c for c in every(Card) if sees(p, c))
def owned(p: Player) = count(c for c in every(Card) if c.owner == p)
def lit(p: Player) = sum(n for n in [1, count(pile)])
action scuff(c in pile): c.wear = 1 - c.wear
action warm(c in pile): c.heat += 1
action mix: shuffle deck
action peek: reveal top(deck, 1) to me
action deal: move top(deck, 2) to me.hand
action turn_up: move top(deck, 1) to pile
action lay(c in me.hand + pile, s in 0..2): move c to cell[s]
action light(c in me.hand + pile): move c to me.field
action point(c in me.hand + pile): chosen = c
action bury(c in every(Card) if c not in deck and sees(me, c)): move c to bottom of deck
action make: create Card(rank: 2) in pile
action take:
    let c = choose(me, "Which?", pile + me.hand + me.field, skip: "none")
    if c != none: move c to me.hand
play:
    repeat:
        for p in players:
            reading = [worn, hot, order, piled, laid, seen(p), owned(p), lit(p)]
            offer p: scuff, warm, mix, peek, deal, turn_up, lay, light, point, bury, make, take
"""


def test_kept_results_and_merged_copies_follow_every_kind_of_change(tmp_path):
    twins = both(load(tmp_path, TABLE))
    with warming_up(1):
        assert sum(play_both(twins, seed, 40) for seed in range(8)) > 200


@pytest.mark.parametrize("condition", ["hot == 0", "laid < 4", "worn == 0"])
def test_an_invariant_that_is_skipped_still_fails_at_the_same_move(
    tmp_path, monkeypatch, condition
):
    monkeypatch.setattr(invariants, "_WORTH_SKIPPING", 0)
    twins = both(load(tmp_path, f'{TABLE}invariant "low": {condition}'))
    with warming_up(1):
        lengths = [play_both(twins, s, 30, invariants=True, check_every=30) for s in range(12)]
    assert any(1 < length < 30 for length in lengths[4:])


BOARD = """
zone cell[0..5]: Piece public
var at = [0, 2]
def spots(p: Player) = [s for s in at + [p.seat] if s >= 0]
def near(s: Int) = [s + d for d in [-2, -1, 1, 2] if s + d in 0..5]
def load(s: Int) = count(cell[s]) + sum(count(cell[n]) for n in near(s))
def ratio(a: Int, b: Int) = (a * a + b * b + a * b + a + b) // (a + b - 5)
action build(s in spots(me), n in near(s)):
    require "crowded": load(s) < 3 and empty(cell[n])
    create Piece() in cell[n]
action shift(s in spots(me), n in near(s)):
    require "steep": load(s) > 0 and s + n != 5 and ratio(s, n) != 1
    at = [n, at[0]]
action clear(s in spots(me)):
    require "may build": load(s) > 0 and not can(me, build)
    for n in near(s) + [s]: destroy cell[n]
action wait:
    require "may move": not can(me, build, shift)
play:
    repeat:
        for p in players: offer p: wait, clear, build, shift
"""


@pytest.mark.parametrize("divisor", ["5", "50"])
def test_actions_that_share_a_loop_and_its_columns_are_listed_alike(tmp_path, divisor):
    """With 5, a column fails for a row in which the rules never ask for it."""
    twins = both(load(tmp_path, BOARD.replace("- 5)", f"- {divisor})")))
    with warming_up(1):
        for seed in range(3):
            assert play_both(twins, seed, 30, may_redo=divisor == "5") == 30


def test_steps_are_counted_more_closely_each_time_that_it_costs_a_move(tmp_path, monkeypatch):
    rules = """
    var none_yet: List of Int = []
    var xs = 1..500
    action go: assert all(not any(y == x for y in none_yet) for x in xs)
    play:
        repeat: offer players[0]: go
    """
    monkeypatch.setattr(limits, "STEPS", 10_000)
    monkeypatch.setattr(fragments, "FLAT_RATES_IN_BUDGET", 10)
    redone, walk_again = [], OptimizedMachine._walk_again
    monkeypatch.setattr(
        OptimizedMachine, "_walk_again", lambda *given: redone.append(walk_again(*given))
    )
    with warming_up(0):
        state = load(tmp_path, rules).start(0)
        for _ in range(fragments.RARE_OVERRUNS + 10):
            state.apply_index(0)
    assert len(redone) == fragments.RARE_OVERRUNS + 2


@pytest.mark.parametrize("maker", ["for _ in 1..40: create Piece() in pile", "grow"])
@warming_up(1)
def test_steps_are_not_undercounted_once_there_are_more_pieces_than_expected(tmp_path, maker):
    rules = f"""
    zone pile: Piece public
    var laps = 0
    to grow:
        for _ in 1..40: create Piece() in pile
    action wait
    play:
        repeat:
            laps += 1
            if laps % 5 == 0:
                {maker}
            assert all(c.exists for c in pile)
            offer players[0]: wait
    """
    assert play_both(both(load(tmp_path, rules)), 0, 20) == 20


@pytest.mark.parametrize("is_edited", [False, True])
@warming_up(100)
def test_a_move_keeps_its_text_and_value_for_as_long_as_it_is_held(tmp_path, is_edited):
    game, found = load(tmp_path, TABLE), []
    for twin in both(game):
        state, choices, held = twin.start(1), random.Random(1), []
        for made in range(80):
            move = choices.choice(state.moves())
            if made % 20 == 19:
                held.append((move, move.value))
                if is_edited:
                    edit = game.checked.snippet("move pile + players[1].hand to deck", game.seats)
                    Harness(state).run_snippet(edit)
                    move = state.moves()[0]
            state.apply(move)
        assert all(move.value is value for move, value in held)
        found.append([str(move) for move, _ in held])
    assert found[0] == found[1]


@warming_up(1)
def test_a_result_is_used_again_only_for_the_same_ending_and_scores(tmp_path):
    rules = """
    play:
        let stake = choose(players[0], "How much?", 1..3)
        let die = roll(2)
        finish "die {die}": scores {players[0]: stake, players[1]: 2}
    """
    twins = both(load(tmp_path, rules))
    assert sum(play_both(twins, seed, 2) for seed in range(30)) == 30


@pytest.mark.parametrize("other", ["", "zone shelf[0..1]: Piece public"])
@warming_up(1)
def test_a_piece_that_has_left_the_board_has_no_square(tmp_path, other):
    rules = f"""
    zone cell[0..2]: Piece public
    zone box: Piece public = [Piece()]
    {other}
    def square(c: Piece) -> Int = where(c, cell)
    action step(s in 0..2): move every(Piece) to cell[s]
    play:
        move box to cell[0]
        for n in 1..9:
            if n == 9: move every(Piece) to {"shelf[1]" if other else "box"}
            assert all(square(c) < 3 for c in every(Piece))
            offer players[0]: step
    """
    assert play_both(both(load(tmp_path, rules)), 0, 20) == 8


IF_ABLE = """
kind Card:
    suit: Int
    rank: Int
zone deck: Card hidden = [Card(suit: s, rank: r) for s in 0..2 for r in 0..2]
zone pile: Card public
each player:
    zone hand: Card private
    zone kept: Card private
action lay(card in me.hand):
    require "follow": empty(pile) or card.suit == pile.top.suit or not any({search})
    move card to pile
action keep(card in me.hand): move card to me.kept
play:
    reveal top(deck, 2)
    shuffle deck
    for p in players: move top(deck, 4) to p.hand
    reveal players[0].hand
    offer players[0]: keep
    shuffle deck
    repeat 3 times:
        for p in players: offer p: lay
    finish "done"
"""


@pytest.mark.parametrize(
    "search",
    [
        "c.suit == pile.top.suit for c in me.hand",
        "c.rank == pile.top.suit for c in me.hand",
        "c.suit == pile.bottom.suit for c in me.hand",
        "c.suit == pile.top.suit for c in me.kept",
    ],
)
@warming_up(1)
def test_one_pass_answers_a_search_only_if_it_is_the_same_test_of_the_same_list(tmp_path, search):
    twins = both(load(tmp_path, IF_ABLE.format(search=search)))
    assert sum(play_both(twins, seed, 8) for seed in range(12)) > 40


@pytest.mark.parametrize("sought", ["3", "spare[0]"])
@warming_up(1)
def test_actions_that_search_one_list_are_skipped_together_unless_they_could_fail(tmp_path, sought):
    rules = f"""
    kind Card:
        var signs: List of Int = []
    zone pile: Card public = [Card(), Card()]
    var spare: List of Int = [3]
    def own(p: Player) = [c for c in pile if p.seat >= 0]
    def signs_of(c: Card) = [n for n in c.signs if n > 0]
    action one(c in own(me)):
        require "r": 1 in signs_of(c)
        c.signs = [2]
    action two(c in own(me)):
        require "r": 2 in signs_of(c)
        c.signs = [3]
    action three(c in own(me)):
        require "r": {sought} in signs_of(c)
        c.signs = []
        spare = []
    action sign(c in own(me)): c.signs = [1]
    play:
        repeat: offer players[0]: one, two, sign, three
    """
    twins = both(load(tmp_path, rules))
    assert sum(play_both(twins, seed, 20) for seed in range(4)) > 12


@warming_up(1)
def test_a_list_from_any_zone_outdates_what_was_kept_about_each_of_its_zones(tmp_path):
    action = "action gather: move [c for c in every(Card) if c.rank == 2 and c not in deck] to deck"
    rules = TABLE.replace("play:", f"{action}\nplay:").replace("scuff, warm,", "gather,")
    twins = both(load(tmp_path, rules))
    assert sum(play_both(twins, seed, 30) for seed in range(3)) == 90


@warming_up(1)
def test_a_callee_that_is_written_out_returns_from_inside_its_loops(tmp_path):
    rules = """
    var found: Int? = none
    var laps = 0
    to search(goal: Int) -> Int?:
        for a in 1..3:
            var b = 0
            repeat:
                b += 1
                laps += 1
                if a * b == goal: return a
                if b == 3: break
        return none
    action seek(goal in 1..7): found = search(goal)
    play:
        repeat: offer players[0]: seek
    """
    assert play_both(both(load(tmp_path, rules)), 0, 30) == 30


@pytest.mark.parametrize("reach", [1, 20])
@warming_up(1)
def test_actions_that_share_a_loop_over_records_find_each_player_s_own_lists(tmp_path, reach):
    """The longer lists are too long to be filed under their item."""
    rules = f"""
    record Spot:
        x: Int
    zone cell[[Spot(x) for x in 0..3]]: Piece public
    def spots(p: Player) = [Spot(x) for x in 0..3 if count(cell[Spot(x)]) < 3]
    def ahead(p: Player, s: Spot) = [Spot((s.x + p.seat + n) % 4) for n in 1..{reach}]
    def behind(s: Spot) = [Spot((s.x + 4 * n - 1) % 4) for n in 1..{reach}]
    action fill(s in spots(me), to in ahead(me, s)):
        require "taken": count(cell[to]) <= count(cell[s])
        create Piece() in cell[to]
    action clear(s in spots(me), to in behind(s)):
        require "empty": not empty(cell[to])
        destroy cell[to]
    play:
        repeat:
            for p in players: offer p: fill, clear
    """
    assert play_both(both(load(tmp_path, rules)), 0, 20) == 20


@pytest.mark.parametrize("work", [1, 3000])
@warming_up(1)
def test_actions_that_look_at_the_same_neighbours_each_pay_for_them(tmp_path, monkeypatch, work):
    rules = f"""
    record Spot:
        x: Int
    zone cell[[Spot(x) for x in 0..7]]: Piece public
    var at = [Spot(1), Spot(5)]
    def spots(p: Player) = [s for s in at if s.x >= p.seat]
    def beside(s: Spot) = [Spot((s.x + d + 0 * sum(n for n in 1..{work})) % 8) for d in [1, 7]]
    action clear(s in spots(me), to in beside(s)):
        require "empty": not empty(cell[to])
        destroy cell[to]
    action jump(s in spots(me), to in beside(s)):
        require "empty": not empty(cell[to])
        at = [to, at[0]]
    action fill(n in 0..7): create Piece() in cell[Spot(n)]
    play:
        repeat:
            for p in players: offer p: clear, jump, fill
    """
    shared, take_over = [], tables.Table._take_over
    monkeypatch.setattr(tables.Table, "_take_over", lambda *given: shared.append(take_over(*given)))
    assert play_both(both(load(tmp_path, rules)), 0, 25) == 25
    assert shared


@warming_up(1)
def test_results_beyond_the_last_slot_are_worked_out_afresh(tmp_path):
    numbers = range(len(NO_MEMOS) + 2)
    defs = "".join(f"def worn{n} = sum(c.wear + {n} for c in every(Card))\n" for n in numbers)
    reading = ", ".join(f"worn{n}" for n in numbers)
    rules = TABLE.replace("play:", f"{defs}play:").replace("[worn,", f"[{reading}, worn,")
    assert play_both(both(load(tmp_path, rules)), 0, 8) == 8


@warming_up(1, first_moves=2)
def test_a_piece_that_is_made_after_the_first_moves_has_its_move_too(tmp_path):
    rules = """
    zone pile: Piece public = [Piece(name: "first")]
    action touch(c in pile)
    play:
        for n in 1..12:
            if n == 8: create Piece(name: "late") in pile
            offer players[0]: touch
        finish "done"
    """
    assert play_both(both(load(tmp_path, rules)), 0, 20) == 12


@warming_up(1)
def test_a_loop_over_a_few_constants_gives_the_same_when_it_is_written_out(tmp_path):
    rules = """
    var n = 0
    var reading: List of Int = []
    zone cell[1..3]: Piece public = [Piece(name: "chip")]
    each player:
        var stake = 0
    action bet(amount in 0..2): me.stake = amount
    action shift(a in 1..3, b in 1..3 if not empty(cell[a])): move cell[a].top to cell[b]
    play:
        repeat:
            for me in players:
                n = (n + 1) % 3
                reading = [
                    max(9 - k for k in 1..3 if k == 3 or n == k),
                    min([k - n for k in 1..3 if k > n + 1], default: 7),
                    sum(p.stake * count(cell[k]) for p in players for k in 1..3),
                    highest(p in players by p.stake).seat,
                    1 if any(6 // (k - n) > 0 for k in 1..3 if k != n) else 0,
                    1 if any(k >= n or 6 // (k - 3) > 0 for k in 1..3) else 0,
                    1 if all(p.stake > 0 for p in players) else 0]
                offer me: bet, shift
    """
    assert play_both(both(load(tmp_path, rules)), 0, 40) == 40


@warming_up(1)
def test_pieces_that_hold_others_are_made_shown_and_merged_alike_in_later_games(tmp_path):
    rules = """
    kind Box:
        size: Int
        var wear = 0
        zone inside: Piece
        modify weight: it + this.size
    zone yard: Box public
    zone vault: Box hidden
    var chosen: Box? = none
    var reading = 0
    def weight = 0
    action build(size in 1..2): create Box(size: size) in yard
    action store: create Box(size: 1) in vault
    action fill(box in yard + vault): create Piece(name: "chip") in box.inside
    action scuff(box in yard): box.wear = 1 - box.wear
    action point(box in yard): chosen = box
    action peek: reveal vault to me
    play:
        repeat:
            for p in players:
                reading = weight
                offer p: build, store, fill, scuff, point, peek
    """
    twins = both(load(tmp_path, rules))
    assert sum(play_both(twins, seed % 4, 25) for seed in range(8)) == 200


@warming_up(1)
def test_a_choice_may_list_players_after_pieces(tmp_path):
    rules = """
    zone pile: Piece public = [Piece(name: "chip"), Piece(name: "chip")]
    def marks -> List of Target = pile + players
    play:
        repeat 6 times:
            let mark = choose(players[0], "Which?", marks)
        finish "done"
    """
    assert play_both(both(load(tmp_path, rules)), 0, 10) == 6


@pytest.mark.parametrize("taken", ["Int", "Int?"])
@warming_up(1)
def test_a_kept_result_for_none_does_not_hide_a_missing_value(tmp_path, taken):
    rules = f"""
    var mark: Int? = 1
    def sure -> Int = mark
    def rich(n: {taken}) = sum(m * m for m in 1..3 if m != n)
    action go: assert rich({"none" if "?" in taken else 2}) + rich(mark otherwise 1) + rich(sure) > 0
    play:
        for n in 1..9:
            if n == 8: mark = none
            offer players[0]: go
        finish "done"
    """
    assert play_both(both(load(tmp_path, rules)), 0, 10) == 8
