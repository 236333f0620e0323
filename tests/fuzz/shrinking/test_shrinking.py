"""Faults with a known simplest example, which the shrinker must reach."""

import pytest

from ruledeck.engine import Outcome
from ruledeck.errors import InternalWarning
from ruledeck.fuzz import Failure, fuzz
from ruledeck.fuzz.common.setups import Setup, target_for
from ruledeck.fuzz.search.corpus import GamePath
from ruledeck.fuzz.search.records import FailureRecord
from ruledeck.fuzz.shrinking import rounds
from ruledeck.fuzz.shrinking.examples import Start
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.limits import SHRINK_SECONDS


@pytest.fixture(autouse=True)
def less_effort(monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 30_000)


def only_finding(game, **arguments):
    (finding,) = fuzz(game, **{"games": 100, **arguments}).findings
    return finding


@pytest.mark.parametrize("seed", range(3))
def test_moves_shrink_to_the_fewest(game_of, seed):
    game = game_of("""
        players 1
        var total = 0
        action add(n in [1, 2, 5]): total += n
        action halve: total = total // 2
        phase turn: offer players[0]: add, halve
        play:
            repeat 200 times: turn
            finish "time"
        invariant "never 17": total != 17
    """)
    assert only_finding(game, seed=seed).moves == ["add 2", "add 5", "add 5", "add 5"]


def test_a_lock_that_chance_alone_would_never_open_is_picked(game_of):
    game = game_of("""
        players 1
        var opened = 0
        def code = [3, 1, 4, 1, 5, 2, 6, 5]
        phase turn:
            let digit = choose(players[0], "Dial", 1..6)
            opened = opened + 1 if digit == code[opened] else 0
            assert "the safe stays shut": opened < count(code)
        play:
            repeat 30 times: turn
            finish "time"
    """)
    assert only_finding(game, games=1200, until=bool).moves == list("31415265")


def test_players_shrink_to_the_fewest_that_fail(game_of):
    game = game_of("""
        players 2..8
        zone chairs: Piece public
        action sit
        play:
            for p in players:
                offer p: sit
                assert "there are three chairs": p.seat < 3
            finish "seated"
    """)
    finding = only_finding(game)
    assert (finding.players, finding.moves) == (4, ["sit"] * 4)


def test_dice_shrink_to_the_lowest_faces_that_fail(game_of):
    game = game_of("""
        players 1
        action throw:
            let first = roll(20)
            let second = roll(1000)
            assert first < 15 or second < 900
        play:
            repeat 50 times:
                turn
            finish "time"
        phase turn: offer players[0]: throw
    """)
    finding = only_finding(game)
    assert (finding.moves, finding.seed, finding.chance) == (["throw"], 0, (15, 900))


def test_a_card_deep_in_the_deck_is_dealt_at_once(game_of, failures, tmp_path):
    game = game_of("""
        players 2..4
        use playing_cards
        zone deck: Card hidden = cards(Card)
        zone pile: Card public
        each player:
            zone hand: Card private
        action draw:
            require "none left": not empty(deck)
            move deck.top to me.hand
        action play(card in me.hand):
            assert "no queen on her king": empty(pile) or pile.top is not "KH" or card is not "QH"
            move card to pile
        action pass
        phase turn(p: Player): offer p: draw, play, pass
        play:
            shuffle deck
            for p in players: move deck.top to p.hand
            repeat 60 times:
                for p in players: turn(p)
            finish "time"
    """)
    finding = only_finding(game, games=400, until=bool, out=tmp_path)
    assert finding.turns == (("A", "play KH"), ("B", "play QH"))
    assert (finding.seed, finding.chance) == (0, (("KH", "QH"),))
    assert finding.shrunk_from > 2
    assert "no queen on her king" in failures(finding.test_file)[0]


def test_options_shrink_to_those_that_matter(game_of, failures, tmp_path):
    game = game_of("""
        players 2
        option colour = red | blue
        option jokers = off | on
        option wild = false | true
        option size = 5
        require "too small": size >= 5
        action go: assert not (jokers and size == 6)
        play:
            offer players[0]: go
            finish "done"
    """)
    assert fuzz(game, games=50).findings == ()
    finding = only_finding(game, games=20_000, until=bool, vary_options=True, out=tmp_path)
    assert finding.options == {"jokers": "on", "size": "6"}
    assert len(failures(finding.test_file)) == 1


def test_each_cause_keeps_its_own_failure(game_of):
    game = game_of("""
        players 1
        var n = 0
        action up: n += 1
        action down: n -= 1
        phase turn: offer players[0]: up, down
        play:
            repeat 40 times: turn
            finish "time"
        invariant "not low": n > -2
        invariant "not high": n < 4
    """)
    found = {finding.cause: finding.moves for finding in fuzz(game, games=100).findings}
    assert found == {'invariant "not low"': ["down"] * 2, 'invariant "not high"': ["up"] * 4}


CHORES = """
players 2
kind Card
cards Card:
    | name    | copies |
    | Dust    | 12     |
    | Holiday | 2      |
zone deck: Card hidden = cards(Card)
var days = 0
each player:
    zone hand: Card private
action sweep
action read
action rest(card in me.hand):
    require "only on a holiday": card is "Holiday"
    days += 2
    move card to bottom of deck
    end turn
phase turn(p: Player):
    repeat 6 times: offer p: sweep, read, rest
play:
    shuffle deck
    for p in players: move deck.top to p.hand
    repeat 10 times:
        for p in players:
            turn(p)
            days += 1
    finish "time"
invariant "a short week": days < 6
"""


def test_a_card_that_the_game_did_not_use_is_dealt_to_save_turns(game_of):
    game = game_of(CHORES)
    dull = Outcome("shuffle", tuple(range(14))[::-1], ("Dust",) * 12 + ("Holiday",) * 2)
    failure = Failure("invariant", 'invariant "a short week"', "", None, "play")
    record = FailureRecord(failure, GamePath(Setup(2), 0, (0,) * 36, (dull,)))
    case = rounds.case_of("run", record, (2,), effort=30_000, seconds=1000)
    while case.share_done < 1:
        case = rounds.shrink_once(game, case)
    assert (case.found_in, len(case.indexes)) == (36, 2)


@pytest.mark.parametrize("index", [99, -1])
def test_moves_that_do_not_fit_the_game_are_no_example(game_of, index):
    failure = Failure("invariant", 'invariant "a short week"', "", None, "play")
    reproducer = Reproducer(target_for(game_of(CHORES), "run"), failure)
    assert reproducer.example(Start(Setup(2), 0), [0, index]) is None


def test_shrinking_tells_its_progress_and_keeps_to_its_time(game_of):
    notes = []
    game = game_of(CHORES)
    report = fuzz(game, games=1, on_progress=lambda _, note: notes.append(note))
    assert notes[-1] == f"shrinking 1 finding: {report.findings[0].shrunk_from} to 2 moves"
    assert "time ran out" not in str(report)
    report = fuzz(game, games=1, shrink_seconds=1e-9)
    (hurried,) = report.findings
    assert len(hurried.moves) == hurried.shrunk_from > 2
    assert "warning: time ran out in shrinking 1 failing game;" in str(report)


def test_more_time_than_the_default_buys_more_effort(game_of, monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 40)
    game = game_of(CHORES)
    usual = only_finding(game, games=1)
    longer = only_finding(game, games=1, shrink_seconds=20 * SHRINK_SECONDS)
    assert len(longer.moves) < len(usual.moves)


TALLY = """
players 1
var total = 0
action add(n in 1..9): total += n
action wait
phase turn: offer players[0]: add, wait
play:
    repeat: turn
invariant "under 60": total < 60
"""


def failing(*_):
    raise KeyError("planted")


@pytest.mark.parametrize(
    ("broken", "is_shrunk"),
    [
        ("shrinking.passes.edits.delete", True),
        ("shrinking.passes.edits.reorder", True),
        ("shrinking.reproducer.Reproducer.example", False),
        ("shrinking.chance_lines.with_written_chance", False),
        ("suspects.find", True),
    ],
)
def test_a_bug_in_shrinking_loses_no_finding(
    game_of, failures, tmp_path, monkeypatch, broken, is_shrunk
):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 2000)
    monkeypatch.setattr(f"ruledeck.fuzz.{broken}", failing)
    with pytest.warns(InternalWarning, match="KeyError.'planted'."):
        finding = only_finding(game_of(TALLY), games=1, out=tmp_path)
    assert (len(finding.moves) < finding.shrunk_from) == is_shrunk
    assert "under 60" in failures(finding.test_file)[0]
