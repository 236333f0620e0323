"""Single passes, each on a game that deleting moves cannot shorten."""

import math

import pytest

from ruledeck.fuzz import Failure, fuzz
from ruledeck.fuzz.common.setups import Setup, target_for
from ruledeck.fuzz.search.corpus import GamePath
from ruledeck.fuzz.search.records import FailureRecord
from ruledeck.fuzz.shrinking import rounds
from ruledeck.fuzz.shrinking.examples import Start
from ruledeck.fuzz.shrinking.passes import new_games, thinning
from ruledeck.fuzz.shrinking.passes.state import ShrinkState
from ruledeck.fuzz.shrinking.reproducer import Reproducer

PACK = tuple(f"{rank}{suit}" for suit in "CDHS" for rank in (*range(2, 11), *"JQKA"))


def failing(game, players, chance, moves):
    """The shrinker's state for a game that breaks the invariant "sound" with these moves."""
    failure = Failure("invariant", 'invariant "sound"', "", game.rules.invariants[-1].span, "play")
    reproducer = Reproducer(target_for(game, "run"), failure)
    start = Start(Setup(players), 0, chance)

    def choose(inspector):
        return inspector.state.index_of(moves[inspector.state.moves_made])

    example = reproducer.example(start, reproducer.attempt(start, choose, len(moves)))
    assert len(example.steps) == len(moves)
    shrink = ShrinkState(reproducer, example, (players,), 0)
    shrink.limit = math.inf
    return shrink


def shrunk(game, shrink, counts, effort):
    example = shrink.best
    path = GamePath(example.start.setup, 0, example.indexes, example.start.chance)
    case = rounds.case_of("run", FailureRecord(example.failure, path), counts, effort, seconds=1000)
    while case.share_done < 1:
        case = rounds.shrink_once(game, case)
    return case


def test_a_later_deal_is_played_first_with_the_seats_turned(game_of):
    game = game_of("""
        players 3
        use playing_cards
        zone deck: Card hidden = cards(Card)
        var is_broken = false
        each player:
            zone hand: Card private
        action pass
        action claim: is_broken = all(card.suit == spades for card in me.hand)
        play:
            for first in players:
                for p in players: move p.hand to deck
                shuffle deck
                for p in players: move top(deck, 6) to p.hand
                offer first: pass
                offer left_of(first): pass, claim
            finish "time"
        invariant "sound": not is_broken
    """)
    shrink = failing(game, 3, (PACK, PACK, PACK[-6:]), ["pass"] * 5 + ["claim"])
    new_games.start_later(shrink)
    assert [(step.seat, *step.signature) for step in shrink.best.steps] == [
        (0, "pass"),
        (1, "claim"),
    ]


def test_cards_that_a_new_deal_has_no_room_for_are_kept_out_of_the_deck(game_of):
    game = game_of("""
        players 2
        use playing_cards
        zone deck: Card hidden = cards(Card)
        zone pile: Card public
        var is_broken = false
        each player:
            zone hand: Card private
        action play(card in me.hand):
            move card to pile
            let unseen = [other for zone in [deck, left_of(me).hand] for other in zone]
            is_broken = card is "KH" and not any(other.rank == ace for other in unseen)
        play:
            shuffle deck
            for p in players: move top(deck, 4) to p.hand
            move deck.top to pile
            for p in players: offer p: play
            finish "time"
        invariant "sound": not is_broken
    """)
    deal = ("AC", "2C", "3C", "4C", "KH", "AD", "AH", "5C", "AS")
    shrink = failing(game, 2, (deal,), ["play AC", "play KH"])
    new_games.start_later(shrink)
    assert [step.signature for step in shrink.best.steps] == [("play", "KH")]


def test_a_later_position_is_dealt_with_luck_that_skips_what_led_to_it(game_of):
    game = game_of("""
        players 2
        use playing_cards
        zone deck: Card hidden = cards(Card)
        var is_broken = false
        each player:
            zone hand: Card private
        action give(card in me.hand): move card to left_of(me).hand
        action claim: is_broken = all(card.suit == spades for card in me.hand)
        play:
            let gifts = random([0, 6])
            shuffle deck
            for p in players: move top(deck, 6) to p.hand
            repeat gifts times:
                for p in players: offer p: give
            offer players[0]: claim
            finish "time"
        invariant "sound": not is_broken
    """)
    clubs, spades = PACK[:6], PACK[-6:]
    gifts = [f"give {card}" for pair in zip(clubs, spades, strict=True) for card in pair]
    shrink = failing(game, 2, ("6", (*clubs, *spades)), [*gifts, "claim"])
    new_games.start_later(shrink)
    assert [step.signature for step in shrink.best.steps] == [("claim",)]


STORE = """
players 2
use playing_cards
zone deck: Card hidden = cards(Card)
each player:
    zone hand: Card private
    zone store: Card public
action pass
action draw:
    require "none left": not empty(deck)
    move deck.top to me.hand
action keep(card in me.hand): move card to me.store
play:
    shuffle deck
    repeat 60 times:
        for p in players: offer p: pass, draw, keep
    finish "time"
"""


def test_draws_are_left_out_though_later_moves_then_name_other_cards(game_of):
    game = game_of(STORE + 'invariant "sound": count(players[1].store) < 4')
    wasteful = [move for n in range(4) for move in (*["draw"] * 5, f"keep {PACK[5 * n + 3]}")]
    shrink = failing(game, 2, (PACK,), wasteful)
    thinning.thin_out(shrink)
    assert (len(wasteful), len(shrink.best.steps)) == (24, 16)


CROWD = """
players 2..4
var stock = STOCK - SHARE * count(players)
action take: stock -= 1
play:
    repeat:
        for p in players: offer p: take
invariant "sound": stock > 0
"""


@pytest.mark.parametrize(("stock", "share", "wanted"), [(20, 4, (4, 4)), (42, 1, (2, 40))])
def test_more_players_win_only_if_the_game_is_clearly_shorter(game_of, stock, share, wanted):
    game = game_of(CROWD.replace("STOCK", str(stock)).replace("SHARE", str(share)))
    shrink = failing(game, 2, (), ["take"] * (stock - 2 * share))
    case = shrunk(game, shrink, (2, 3, 4), effort=60_000)
    assert (case.start.setup.players, len(case.indexes)) == wanted


def test_a_longer_game_gets_more_work_before_it_is_given_up(game_of):
    def work_on(moves):
        game = game_of(CROWD.replace("STOCK", str(moves)).replace("SHARE", "0"))
        return shrunk(game, failing(game, 2, (), ["take"] * moves), (2,), effort=2000).work_done

    assert work_on(6) < 2000 < work_on(30)


# What the panel shows goes wrong after 10 steps, and the rules ask for it only at the end.
LATE = """
players 2
use playing_cards
zone deck: Card hidden = cards(Card)
var steps = 0
action step: steps += 1
action rest
def shown = {shown}
show "Shown": shown
play:
    shuffle deck
    repeat 12 times: offer players[0]: step
    offer players[0]: rest
    finish "{{shown}}"
"""


def seen_late(game, failure, moves):
    """How long the case is after a round with no work to spare, if it began with so many moves."""
    path = GamePath(Setup(2), 0, (0,) * moves)
    case = rounds.case_of("run", FailureRecord(failure, path), (2,), effort=1, seconds=1000)
    return len(rounds.shrink_once(game, case).indexes)


def test_an_error_in_play_is_cut_to_where_drawing_the_table_meets_it(game_of):
    game = game_of(LATE.format(shown="1 // max(0, 10 - steps)"))
    (finding,) = fuzz(game, games=1, shrink=False).findings
    assert seen_late(game, Failure("error", finding.cause, "", finding.span, "play"), 13) == 10


def test_a_leak_is_cut_to_where_it_first_shows_whatever_the_question(game_of):
    game = game_of(LATE.format(shown='deck.top.name if steps >= 10 else ""'))
    (finding,) = fuzz(game, games=30, until=bool, shrink=False).findings
    failure = Failure("leak", finding.cause, "", finding.span, "leak", seat=0, part="panel")
    assert seen_late(game, failure, 12) == 10
