"""The library's side pots, against a judge that hands out the chips one layer at a time."""

import random
from fractions import Fraction

import pytest

import ruledeck

GAME = """\
game "Pots"
players 4
use betting
option stacks = [1, 1, 1, 1]
option ranks = [0, 0, 0, 0]
replace def starting_chips(p) = stacks[p.seat]
play:
    repeat 2 times: betting_round(players[0])
    say "{[p.stake for p in players]}"
    award_pots({p: [ranks[p.seat]] for p in contenders}, players[0])
    finish "shown": scores {p: p.chips for p in players}
"""


def winnings(stakes, folded, ranks):
    won = [Fraction(0)] * len(stakes)
    for layer in range(1, max(stakes) + 1):
        payers = [seat for seat, stake in enumerate(stakes) if stake >= layer]
        live = [seat for seat in payers if seat not in folded]
        takers = [seat for seat in live if ranks[seat] == max(ranks[other] for other in live)]
        for seat in takers:
            won[seat] += Fraction(len(payers), len(takers))
    return won


@pytest.mark.parametrize("seed", range(40))
def test_each_player_gets_their_share_to_within_the_odd_chips(tmp_path, seed):
    chance = random.Random(seed)
    stacks = [chance.randint(1, 60) for _ in range(4)]
    ranks = [chance.randint(0, 2) for _ in range(4)]
    (tmp_path / "pots.rules").write_text(GAME)
    game = ruledeck.load(tmp_path / "pots.rules", options={"stacks": stacks, "ranks": ranks})
    state, folded = game.configured(optimize=False).start(1, log=True), set()
    while not state.over:
        action = chance.choice(sorted({move.action for move in state.moves()}))
        folded |= {state.player} if action == "fold" else set()
        state.apply(chance.choice([move for move in state.moves() if move.action == action]))
    said = next(event.text for event in state.log(None) if event.kind == "say")
    stakes = [int(word) for word in said.split(", ")]
    shares = winnings(stakes, folded, ranks)
    assert sum(state.result.scores) == sum(stacks)
    for chips, stack, stake, share in zip(state.result.scores, stacks, stakes, shares, strict=True):
        assert abs(chips - (stack - stake + share)) < 2
