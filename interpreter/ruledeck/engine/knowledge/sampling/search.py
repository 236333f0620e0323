"""Repairs a guess, one step of the game at a time, until it agrees with all that a seat has seen.

Where the wrong card turns up, the right one is swapped into its place in the shuffle that it came
from. Any other mismatch gets a small change at random, which is kept unless it makes things worse.
The search has a fixed seed, so it can go on from where it stopped as the game goes on.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from ruledeck.engine.knowledge.sampling.observation import Step
from ruledeck.engine.knowledge.sampling.starts import DEAL, Guess, Shuffle, Start
from ruledeck.engine.knowledge.sampling.trials import Choice, Mismatch, Replayed, Replayer, Trial
from ruledeck.engine.runtime import events, log
from ruledeck.engine.runtime.values import Piece, zones_of

_MOST_WORK = 48_000  # events replayed for each new step, before the search gives up
_WORSENING_ODDS = 0.005  # of keeping a change that makes things worse, to get out of a dead end
_LOOKING_BACK_ODDS = 0.5  # of passing over a choice for an earlier one
_SWAPPING_ODDS = 0.7  # of changing a shuffle and not a choice, where a hand is in question
_RESTART_ODDS = 0.02
_ANY_PIECE_ODDS = 0.1  # of swapping a piece that nobody holds

Change = tuple[Guess, int]  # a guess, and the first step at which it differs


def swap(guess: Guess, shuffle: Shuffle, one: Piece, other: Piece) -> None:
    """Makes two pieces trade places in the outcome of a shuffle."""
    ranks = guess.ranks[shuffle.site] = list(guess.ranks[shuffle.site])
    first, second = shuffle.pieces.index(one), shuffle.pieces.index(other)
    ranks[first], ranks[second] = ranks[second], ranks[first]


class Search:
    def __init__(self, start: Start) -> None:
        self.start = start
        self._steps: list[Step] = []
        self._random = Random(0)
        self._replayer = Replayer(start, self._steps, self._random)
        self._trial: Trial | None = self._replayer.play(Guess())

    def solve(self, steps: Sequence[Step]) -> Trial | None:
        """A trial that agrees with these steps, which begin with those of any earlier call."""
        for step in steps[len(self._steps) :]:
            self._steps.append(step)
            if self._trial:
                self._trial = self._repaired(self._trial)
        return self._trial

    def _repaired(self, earlier: Trial) -> Trial | None:
        replayer = self._replayer
        replayer.work = 0
        trial = replayer.play(earlier.guess.copy(), earlier, earlier.steps)
        while not replayer.agrees(trial):
            if replayer.work > _MOST_WORK:
                return None
            mismatch = trial.mismatch
            directed = mismatch and self._directed(trial.guess.copy(), mismatch)
            guess, step = directed or self._at_random(trial.guess.copy(), mismatch)
            changed = replayer.play(guess, trial, step)
            is_no_worse = _closeness(changed) >= _closeness(trial)
            if directed or is_no_worse or self._random.random() < _WORSENING_ODDS:
                trial = changed
        return trial

    def _directed(self, guess: Guess, mismatch: Mismatch) -> Change | None:
        """The change that the mismatch itself asks for, if there is one."""
        if self._random.random() < _RESTART_ODDS:  # it may be asking for what cannot be
            return None
        return self._put_in_place(guess, mismatch) or _pick_as_told(guess, mismatch)

    def _put_in_place(self, guess: Guess, mismatch: Mismatch) -> Change | None:
        if not mismatch.wanted:
            return None
        reached, (first, design) = mismatch.reached, mismatch.wanted[0]
        shuffles = [
            shuffle
            for shuffle in reached.shuffles
            if first in shuffle.pieces
            and reached.is_free(first, shuffle)
            and any(piece.design.name == design for piece in reached.free_pieces(shuffle))
        ]
        if not shuffles:
            return None
        shuffle = shuffles[-1]
        # Maps the position that each free piece now has to the piece that is to be there.
        occupants = {piece: piece for piece in reached.free_pieces(shuffle)}
        for position, design in mismatch.wanted:
            holding = [at for at, piece in occupants.items() if piece.design.name == design]
            if position in occupants and holding:
                source = self._random.choice(holding)
                swap(guess, shuffle, occupants[position], occupants[source])
                occupants[source] = occupants[position]
                del occupants[position]
        return guess, shuffle.site.step

    def _at_random(self, guess: Guess, mismatch: Mismatch | None) -> Change:
        if mismatch is None:
            return Guess(), DEAL
        reached, random = mismatch.reached, self._random
        choices = _suspect_choices(mismatch)
        swapping_odds = _SWAPPING_ODDS if mismatch.options else 1 - _SWAPPING_ODDS
        if not choices or random.random() < swapping_odds:
            if change := self._swap_suspect(guess, reached, mismatch):
                return change
            if not choices:
                return Guess(), DEAL
        choice = random.choice(choices)
        for latest in reversed(choices):
            if random.random() > _LOOKING_BACK_ODDS:
                choice = latest
                break
        del guess.fractions[choice.site]
        return guess, choice.site.step

    def _swap_suspect(self, guess: Guess, reached: Replayed, mismatch: Mismatch) -> Change | None:
        random = self._random
        free = {shuffle.site: reached.free_pieces(shuffle) for shuffle in reached.shuffles}
        shuffles = [shuffle for shuffle in reached.shuffles if len(free[shuffle.site]) > 1]
        if not shuffles:
            return None
        pairs = [(each, piece) for each in shuffles for piece in free[each.site]]
        suspects = _suspect_pieces(reached, mismatch, {piece for _, piece in pairs}, random)
        pairs = [pair for pair in pairs if pair[1] in suspects]
        if pairs:
            shuffle, piece = random.choice(pairs)
        else:
            shuffle = random.choice(shuffles)
            piece = random.choice(free[shuffle.site])
        swap(guess, shuffle, piece, random.choice(free[shuffle.site]))
        return guess, shuffle.site.step


def _closeness(trial: Trial) -> tuple[int, int]:
    """The events that agreed; then, if a line of the log came out wrong, how few words did."""
    mismatch = trial.mismatch
    if not (mismatch and isinstance(mismatch.expected, events.Said)):
        return trial.progress, 0
    found = mismatch.found.text if isinstance(mismatch.found, events.Said) else ""
    return trial.progress, -len(set(mismatch.expected.text.split()) ^ set(found.split()))


def _pick_as_told(guess: Guess, mismatch: Mismatch) -> Change | None:
    """A variable shows a number that was just picked at random, so pick the one that it should."""
    expected, choices = mismatch.expected, mismatch.reached.choices
    if not (isinstance(expected, events.Changed) and choices and type(expected.new) is int):
        return None
    site, _, items = choices[-1]
    if site.step != mismatch.step or expected.new not in items:
        return None
    index = items.index(expected.new)
    if index == int(guess.fractions[site] * len(items)):
        return None
    guess.fractions[site] = (index + 0.5) / len(items)
    return guess, site.step


def _suspect_choices(mismatch: Mismatch) -> Sequence[Choice]:
    """A move that is shown after it was picked in secret points to that player's picks."""
    choices, shown = mismatch.reached.choices, mismatch.found
    if isinstance(shown, events.Answered):
        return [choice for choice in choices if choice.seat == shown.seat] or choices
    return choices


def _suspect_pieces(
    reached: Replayed, mismatch: Mismatch, free: set[Piece], random: Random
) -> set[Piece]:
    """Of the `free` pieces: those offered or shown instead, or some player's, or all."""
    machine = reached.machine
    offered = {piece for answer in mismatch.options for piece in log.pieces_of_answer(answer)}
    offered = free & {*offered, *mismatch.pieces}
    hands = [
        free & {piece for zone in zones_of(player.zones) for piece in machine.heap[zone.at]}
        for player in machine.program.players
    ]
    movers = hands[machine.player] if mismatch.options else None
    held = movers or random.choice([hand for hand in hands if hand] or [free])
    if offered:
        return random.choice([offered, offered, held])
    return free if random.random() < _ANY_PIECE_ODDS else held
