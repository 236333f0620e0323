"""The bundled games with cards of our own: their bots play them, and house rules reach their cells."""

import pytest

import ruledeck
from ruledeck.bots import make_bot
from ruledeck.testing import run_tests


@pytest.mark.parametrize(
    ("name", "bot"), [("deck-builder", "big_money"), ("duel", "brawler"), ("draft", "greedy")]
)
def test_the_scripted_bot_beats_random_play(name, bot):
    game, wins = ruledeck.load(name), 0
    for seed in range(10):
        seat, state = seed % 2, game.start(seed)
        bots = [
            make_bot(bot if each == seat else "random", seed=seed, game=game) for each in range(2)
        ]
        while not state.over:
            state.apply(bots[state.player].choose(state))
        wins += state.result.winners == (seat,)
    assert wins >= 8


@pytest.mark.parametrize(("name", "bot"), [("co-op", "careful"), ("solitaire", "walker")])
def test_the_scripted_bot_can_win_where_random_play_does_not(name, bot):
    game = ruledeck.load(name)

    def wins(kind):
        states = [game.start(seed) for seed in range(6)]
        player = make_bot(kind, seed=1, game=game)
        for state in states:
            while not state.over:
                state.apply(player.choose(state))
        return sum(not state.result.is_loss for state in states)

    assert wins(bot) > wins("random") == 0


def test_a_house_rule_changes_an_effect_from_the_spreadsheet(tmp_path):
    path = tmp_path / "forge.rules"
    path.write_text(
        'variant "Weak Forge" of deck-builder\n'
        'extend card "Forge":\n'
        "    action effect(n in 1..2): draw(me, n)\n"
        'test "chosen":\n'
        '    given: deal(A, ["Forge"])\n'
        "    start at turn(A)\n"
        "    A: play Forge\n"
        "    A: 2\n"
        "    expect A.coins == 2\n"
    )
    failed = [result.name for result in run_tests(ruledeck.load(path)) if not result.passed]
    assert failed == ["a Tavern lets two more workers be played"]
