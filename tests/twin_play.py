"""Plays one game on the tree walk and on optimised code side by side, and compares everything."""

import random
from contextlib import contextmanager

import pytest

import ruledeck
from ruledeck.engine import TIME_OUT_INDEX
from ruledeck.engine.optimize import compiler, optimizer, profile
from ruledeck.engine.optimize.failures import TooManyPieces
from ruledeck.engine.optimize.machine import OptimizedMachine
from ruledeck.engine.optimize.statements import fragments
from ruledeck.engine.runtime.frames import CODE, ON_END, RESUME
from ruledeck.engine.runtime.values import STEPS, Design, Piece, Player, Zone


@contextmanager
def warming_up(runs, first_moves=0):
    """Code is optimised after this many runs. With no first moves, all that can be kept is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(profile, "FIRST_MOVES", first_moves)
        patch.setattr(optimizer, "WARM_UP", runs)
        patch.setattr(fragments, "WARM_UP", runs)
        patch.setattr(compiler, "_MOVES_PER_CHECKPOINT", 64)  # so that short games pass one
        yield


def both(game, players=None, options=None):
    return [game.configured(players, options, optimize=optimize) for optimize in (False, True)]


def outcome(action):
    try:
        return action()
    except ruledeck.RuleError as error:
        return error.kind, str(error), error.values


def plain(value):
    """The value in terms that two programs share."""
    if isinstance(value, Piece | Player | Zone):
        return type(value), value.at
    if isinstance(value, Design):
        return value.name, plain(value.printed)
    if isinstance(value, dict):
        return dict, plain(tuple(value.items()))
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return value


def plain_frame(frame):
    """A resume point is given by its number, as in a pickle."""
    code, found = frame[CODE], list(frame)
    for slot in (RESUME, ON_END):
        found[slot] = frame[slot] and code.resume_points.index(frame[slot])
    return code.rule, plain(found[:CODE])


def insides(state, with_heap=True):
    machine = state._machine
    return {
        "heap": plain(machine.heap[STEPS + 1 :]) if with_heap else None,
        "frames": [plain_frame(frame) for frame in machine.frames if machine.question],
        "calls": [frame[CODE].rule for frame in machine.frames],
        "answers": plain(machine.answers),
        "counts": (machine.chance_counter, machine.phase_changes, machine.up_to_date),
        "face": (state.player, state.result, state.moves_made, state.clock),
    }


def play_both(games, seed, moves, *, log=False, invariants=False, check_every=1, may_redo=False):
    """Gives the number of moves made.

    Unless `may_redo`, the walk must never have made a move that the optimiser failed at.
    """
    redone = []
    walk_again = OptimizedMachine._walk_again

    def spy(machine, failure):
        walk_again(machine, failure)
        if not isinstance(failure, TooManyPieces):
            redone.append(failure)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(OptimizedMachine, "_walk_again", spy)
        made = _play_both(games, seed, moves, log, invariants, check_every)
    assert may_redo or not redone
    return made


def _play_both(games, seed, moves, log, invariants, check_every):
    states = [
        outcome(lambda g=game: g.start(seed, log=log, invariants=invariants)) for game in games
    ]
    if not all(isinstance(state, ruledeck.State) for state in states):
        assert states[0] == states[1]
        return 0
    walked, optimized = states
    choices = random.Random(seed)
    for made in range(moves):
        is_full = made % check_every == 0 or not walked.move_count
        assert insides(walked, is_full) == insides(optimized, is_full)
        if is_full:
            assert outcome(lambda: list(map(str, walked.moves()))) == outcome(
                lambda: list(map(str, optimized.moves()))
            )
        if not walked.move_count:
            break
        is_late = walked.clock and choices.random() < 0.1
        index = TIME_OUT_INDEX if is_late else choices.randrange(walked.move_count)
        assert outcome(lambda i=index: walked.apply_index(i)) == outcome(
            lambda i=index: optimized.apply_index(i)
        )
        if walked.move_count:
            assert optimized._machine.heap[STEPS] <= walked._machine.heap[STEPS]
    assert outcome(lambda: walked.view(None)) == outcome(lambda: optimized.view(None))
    if log:
        assert walked.events(None) == optimized.events(None)
    return walked.moves_made
