"""What counts towards coverage, and what is set apart."""

from ruledeck.fuzz import fuzz

GAME = """
players 2..3
use decks
option extras = off | on
kind Card
card "Common": Card, 2 copies
    after arrive(this): seen += 1
card "Promo": Card, 0 copies
    after arrive(this): seen += 2
zone deck: Card hidden = cards(Card)
var seen = 0
var bonus = false
each player:
    zone hand: Card private
to arrive(card: Card): nothing
def worth = 1
modify worth if seen > 100: it + 1
modify interest(m): 20
action pass
action boost:
    require "not in this game": extras
    bonus = true
to for_tests_only:
    create "Promo" in deck
to forgotten: seen = 0
play:
    deal_from(deck, [players[0].hand], 1)
    arrive(players[0].hand.top)
    offer players[0]: pass, boost
    if bonus: say "A bonus"
    if count(players) == 3: say "Three"
    if worth == 2: finish "unlikely"
    finish "done"
test "helpers":
    given: for_tests_only
"""


def names(points):
    return [point.name for point in points]


def test_unreached_code_is_listed_and_other_options_and_tests_are_set_apart(game_of):
    coverage = fuzz(game_of(GAME), games=20).coverage
    assert names(coverage.unreached) == ["modify worth", "forgotten", 'finish "unlikely"']
    assert names(coverage.elsewhere) == [
        "after arrive (Promo)",
        "action boost",
        "for_tests_only",
        'say "A bonus"',
    ]
    assert (coverage.rules.reached, coverage.rules.total) == (5, 8)
    assert (coverage.statements.reached, coverage.statements.total) == (10, 12)
    assert coverage.unreached[1].span.text == "to forgotten: seen = 0"


def test_a_fixed_player_count_sets_the_others_apart(game_of):
    coverage = fuzz(game_of(GAME), games=20, vary_players=False).coverage
    assert 'say "Three"' in names(coverage.elsewhere)


def test_varying_the_options_counts_their_code_and_reaches_it(game_of):
    coverage = fuzz(game_of(GAME), games=60, vary_options=True).coverage
    assert names(coverage.elsewhere) == ["after arrive (Promo)", "for_tests_only"]
    assert "action boost" not in names(coverage.unreached)


def test_an_amendment_can_be_asked_about(game_of):
    variant = """
        replace def worth = 0
        def unused = 3
        after pass if seen > 100: seen = unused
        var spare = 0
    """
    game = game_of(GAME, variant)
    coverage = fuzz(game, games=20).coverage
    spans = sorted((amendment.span for amendment in game.rules.amendments), key=lambda s: s.line)
    answers = list(map(coverage.reached, spans))
    assert answers == [True, False, False, None]


def test_hints_lead_where_chance_would_not(game_of):
    maze = """
        players 1
        action go(door in 1..10)
        play:
            var depth = 0
            repeat 12 times:
                let taken = offer players[0]: go
                if taken is go and taken.door == 1 + depth * 7 % 10: depth += 1
                else: finish "lost"
                steps += 1
            finish "out"
        var steps: Number = 0
    """
    hint = "modify interest(m) if m is go: 1000 if m.door == 1 + floor(steps) * 7 % 10 else 1"
    assert 'finish "out"' in names(fuzz(game_of(maze), games=20).coverage.unreached)
    assert fuzz(game_of(maze, hint), games=20).coverage.unreached == []
