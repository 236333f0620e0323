"""Chance by streams is fair, and a draw from one source leaves the others alone."""

from collections import Counter

import pytest
from scipy import stats

import ruledeck
from ruledeck.engine import Harness, Inspector, Streams

GAME = """game "Luck"
players 1
option extra = false
kind Card
card "a": Card
card "b": Card
card "c": Card
card "d": Card
zone deck: Card hidden = [c for c in cards(Card) if extra or c.name != "d"]
zone spare: Card hidden = cards(Card)
var face = 0
var picked = ""
to waste:
    let wasted = roll(6)
    shuffle spare
to throw: face = roll(6)
play:
    if extra: waste
    throw
    let card = random(spare)
    picked = card.name
    shuffle deck
    finish "{face} {picked} {[c.name for c in deck if c.name != "d"]}"
"""


def endings(game, count):
    for seed in range(count):
        state = game.lay_table(0)
        Harness(state).draw_from(Streams(seed))
        Harness(state).begin()
        assert Inspector(state).failure is None
        yield state.result.ending


@pytest.fixture
def game(tmp_path):
    (tmp_path / "luck.rules").write_text(GAME)
    return ruledeck.load(tmp_path / "luck.rules")


def test_every_outcome_is_as_likely_as_any_other(game):
    counts = Counter(endings(game, 3000))
    assert len(counts) == 6 * 4 * 6 and stats.chisquare(list(counts.values())).pvalue > 0.001


def test_an_extra_roll_shuffle_or_card_leaves_the_rest_as_it_was(game, tmp_path):
    (tmp_path / "hook.rules").write_text(
        'variant "Hook" of "luck.rules"\nset extra = true\nbefore throw: waste\n'
    )
    assert list(endings(game, 50)) == list(endings(ruledeck.load(tmp_path / "hook.rules"), 50))
