"""Each rule of the state machine notices a bug planted in what it tests."""

import pytest
from hypothesis.stateful import run_state_machine_as_test

from ruledeck import State, UsageError, paths, strategies
from ruledeck.engine import Playthrough
from ruledeck.errors import IllegalMove
from ruledeck.session import Session

TABLE = {"house_rules": [], "players": 2, "options": {}}


class Cave(strategies.GameMachine):
    """It rolls a die after each round, and is sound while everyone stays."""

    game = paths.ROOT / "examples" / "broken" / "error.rules"


def moving(state):
    state.apply_index(0)
    return state


def refusing_too_late(state, _):
    moving(state)
    raise IllegalMove("no")


def other_luck(state, detached=Playthrough.detached):
    state = detached(state)
    state._machine.script = None
    state._machine.chance_counter += 1
    return state


def play_on(machine):
    for _ in range(3):
        machine.apply([str(machine.state.moves()[0])])


# The step, what is broken for it, and how the machine says so.
PLANTED = {
    "clone": (
        lambda machine: (machine.clone(), play_on(machine)),
        (State, "clone", lambda state: state),
        "moves made elsewhere changed, in a clone",
    ),
    "illegal": (
        lambda machine: machine.try_illegal("fold"),
        (State, "apply", refusing_too_late),
        "a refused move changed",
    ),
    "resample": (
        lambda machine: machine.resample(0, 1),
        (State, "resample", lambda state, *_: moving(state.clone())),
        "a sample differs",
    ),
    "restore": (
        lambda machine: (machine.save_and_restore("game.json"), play_on(machine)),
        (Playthrough, "detached", other_luck),
        "a restored game played on to differ",
    ),
    "undo": (
        lambda machine: machine.undo(1),
        (Session, "undo", lambda _: None),
        "undo did not restore",
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_bug_is_noticed(name, monkeypatch):
    step, bug, complaint = PLANTED[name]
    sound, broken = Cave(), Cave()
    for machine in (sound, broken):
        machine.start(TABLE, seed=1, moves=["stay"])
    step(sound)
    monkeypatch.setattr(*bug)
    with pytest.raises(AssertionError, match=complaint):
        step(broken)


def test_a_machine_needs_a_game(brief):
    class Nameless(strategies.GameMachine):
        pass

    with pytest.raises(UsageError, match="Nameless needs a game"):
        run_state_machine_as_test(Nameless, settings=brief)
