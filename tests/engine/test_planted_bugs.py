"""The fuzzer's checks on the engine itself notice bugs that are planted in it."""

import pytest

import ruledeck
from ruledeck.engine import Inspector
from ruledeck.engine.runtime import chance
from ruledeck.engine.runtime.machine import Machine
from ruledeck.fuzz import fuzz
from ruledeck.testing import checks

RULES = """game "Planted"
players 1
kind Card
card "One": Card, 3 copies
card "Two": Card, 3 copies
zone deck: Card hidden = cards(Card)
zone hand: Card public
action draw:
    shuffle deck
    move deck.top to hand
play:
    repeat 3 times: offer players[0]: draw
    finish "done"
"""


@pytest.fixture
def game(tmp_path):
    path = tmp_path / "planted.rules"
    path.write_text(RULES)
    return ruledeck.load(path)


def test_a_lost_piece_and_a_doubled_one_are_noticed(game):
    state = game.start(1)
    state.apply("draw")
    deck, hand = Inspector(state).zones()
    checks.count_pieces(state)
    lost, doubled = state.clone(), state.clone()
    lost._machine.heap[deck.at] = Inspector(state).contents(deck)[1:]
    doubled._machine.heap[deck.at] += Inspector(state).contents(hand)
    with pytest.raises(ruledeck.RuleError, match="is lost"):
        checks.count_pieces(lost)
    with pytest.raises(ruledeck.RuleError, match="is in two places"):
        checks.count_pieces(doubled)


def test_a_clone_that_forgets_its_luck_is_a_finding(game, monkeypatch):
    faithful = Machine.clone

    def clone(machine):
        other = faithful(machine)
        other.chance_counter += 1
        return other

    monkeypatch.setattr(Machine, "clone", clone)
    causes = [finding.cause for finding in fuzz(game, games=20).findings]
    assert causes == ["a clone came out differently after the same move"]


def test_a_replay_that_ignores_its_record_is_a_finding(game, monkeypatch):
    monkeypatch.setattr(chance.Script, "followed_by", lambda script, _: script)
    causes = [finding.cause for finding in fuzz(game, games=5).findings]
    assert causes == ["a replay came out differently from its game"]


def test_a_python_error_in_the_engine_is_a_finding_against_ruledeck(game, monkeypatch):
    monkeypatch.setattr(chance, "shake_128", None)
    (finding,) = fuzz(game, games=5).findings
    assert finding.cause.startswith("TypeError in chance.py:")
    assert "a fault in Ruledeck, not in the rules" in finding.message
    assert finding.moves == ["draw"]
