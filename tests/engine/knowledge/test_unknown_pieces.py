"""An unknown piece shows nothing that would tell its kind, until the rules have marked it."""

import pytest

import ruledeck

GAME = """
game "Mixed deck"
players 2
kind Card:
    var worn public = false
kind Unit is Card:
    MEMBER
each player:
    zone deck: Card hidden = [Card(), Unit()]
    zone box: Card hidden
action wait
play:
    shuffle players[0].deck
    move players[0].deck.top to players[0].box
    offer players[0]: wait
    for unit in every(Unit) if unit.owner == players[0]: MARK
    offer players[0]: wait
"""


def load(tmp_path, member, mark):
    path = tmp_path / "game.rules"
    path.write_text(GAME.replace("MEMBER", member).replace("MARK", mark), encoding="utf-8")
    return ruledeck.load(path)


def own_pieces(state):
    return [piece for zone in state.view(0).players[0].zones for piece in zone.pieces]


@pytest.mark.parametrize(
    ("member", "mark"),
    [
        ("var orders: Player? private = none", "unit.orders = players[1]"),
        ("var rank public = 0", "unit.rank = 1"),
        ("zone gear: Card public", "create Card() in unit.gear"),
    ],
)
def test_what_only_one_kind_has_is_shown_once_it_is_used(tmp_path, member, mark):
    game = load(tmp_path, member, mark)
    states = [game.start(seed, log=True) for seed in range(8)]
    assert len({repr(state.view(None)) for state in states}) == 2
    assert len({repr((state.view(0), state.events(0))) for state in states}) == 1
    assert [[var.name for var in piece.vars] for piece in own_pieces(states[0])] == [["worn"]] * 2
    states[0].apply("wait")
    assert sorted(len(piece.vars + piece.zones) for piece in own_pieces(states[0])) == [1, 2]
