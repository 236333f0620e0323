"""Finds a tell: one move shows a seat different things in two positions that looked the same.

It is no tell if a card is turned up meanwhile, if the rules `announce` something, or if only some
seats are told: those give a secret away on purpose.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from random import Random

from attrs import frozen

from ruledeck.engine.knowledge import story
from ruledeck.engine.knowledge.sampling.redeal import redealt
from ruledeck.engine.knowledge.sampling.sampler import QUICK, Sampler, is_large
from ruledeck.engine.knowledge.sampling.swaps import has_secret_variables
from ruledeck.engine.runtime import chance, events, log
from ruledeck.engine.runtime.chance import Outcome, Script
from ruledeck.engine.runtime.events import Entry, GameEvent
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.frames import SITE
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import PIECES
from ruledeck.errors import RuleError, UsageError
from ruledeck.ir import nodes as ir
from ruledeck.source import Span

_TINY_TABLE = 80  # heap slots
_EARLY = 20  # moves, within which a replay is cheap enough to look for every sort of secret
_CONFIRMING_SAMPLES = 6


@frozen
class Tell:
    """`story` and `other_story` are the seat's logs of the move in the two positions."""

    seat: int
    message: str
    span: Span
    story: tuple[str, ...]
    other_story: tuple[str, ...]


def find(machine: Machine, index: int | None, seat: int, seed: int, deals: int) -> Tell | None:
    """For the answer at this position, or with None for the start of play."""
    random = Random(seed)
    try:
        true = _Step(machine, index, seat, None)
    except RuleError:
        return None
    if true.after.over:
        return None
    if index is None:
        return _first(true, (_with_other_luck(machine, random) for _ in range(deals)), random)
    if machine.moves_made > _EARLY or not _may_hide_values(machine.program):
        # A quick deal may belie the past, so what it finds is only a reason to look properly.
        others = (redealt(machine, seat, random.getrandbits(64)) for _ in range(deals))
        if not _first(true, filter(None, others), random):
            return None
        deals = _CONFIRMING_SAMPLES
    try:
        sampler = Sampler(machine, seat, seed, QUICK)
    except UsageError:
        return None
    return _first(true, (sampler.sample() for _ in range(deals)), random)


@lru_cache(maxsize=8)
def _may_hide_values(program: Program) -> bool:
    """Whether it is worth a replay to vary secrets that a quick deal leaves as they are."""
    if len(program.first_heap) < _TINY_TABLE or has_secret_variables(program):
        return True
    bodies = [
        *(each.body for each in program.rules.routines),
        *(h.body for h in program.rules.hooks),
    ]
    nodes = ir.walk(*(node for body in bodies for node in body))
    return not is_large(program) and any(isinstance(n, ir.Offer) and n.secret for n in nodes)


def _with_other_luck(machine: Machine, random: Random) -> Machine:
    other = machine.clone()
    other.chance_counter = chance.first_counter(random.getrandbits(64))
    return other


def _first(true: _Step, others: Iterator[Machine], random: Random) -> Tell | None:
    return next(filter(None, (_compare(true, other, random) for other in others)), None)


class _Step:
    """One move, as one seat sees it. With `luck`, it has those rolls and picks."""

    def __init__(
        self, before: Machine, index: int | None, seat: int, luck: Sequence[Outcome] | None
    ) -> None:
        self.before = before
        self.index = index
        self.seat = seat
        self.drawn: list[Outcome] = []
        self.after = after = before.clone()
        after.events = ()
        after.checks_invariants = False
        after.drawn_chance = self.drawn
        if luck is not None:
            after.script = Script(lenient=True).followed_by(d for d in luck if d.kind != "shuffle")
        if index is None:
            after.begin()
        else:
            after.apply(index)
        self.entries = [entry for entry in events.entries(after.events) if entry.seen_by(seat)]

    def seen(self) -> Iterator[tuple[GameEvent, Entry]]:
        return ((event, entry) for entry in self.entries if (event := entry.seen_by(self.seat)))

    def told_on_purpose(self) -> list[object]:
        """What it turns up or announces, and where it moves pieces that stay unseen."""
        knows = self.before.formatter(self.seat).knows
        known = {piece.design.name for piece in self.before.heap[PIECES] if knows(piece)}
        now_known = self.after.formatter(self.seat).knows
        older = (piece for piece in self.before.heap[PIECES] if not knows(piece))
        found: list[object] = [sorted(piece.design.name for piece in older if now_known(piece))]
        if self.index is not None and self.index >= 0:
            # Two moves that show different cards are different moves, even from a known hand.
            named = log.pieces_of_answer(self.before.answers[self.index])
            found.append([piece.design.name for piece in named if now_known(piece)])
        for event, entry in self.seen():
            if isinstance(event, events.Shuffled):
                known.clear()  # any card that comes up now may be news
            elif isinstance(event, events.Moved | events.Revealed):
                found += (piece for piece in event.pieces if piece.design not in known)
            elif isinstance(event, events.Created):
                found.append(event.piece)
            elif (
                isinstance(event, events.Answered) or _is_announced(event) or None in entry.by_seat
            ):
                found.append(event)
        return found

    def story(self) -> tuple[str, ...]:
        seats = [player.name for player in self.after.program.players]
        lines = [line.text for line in story.story(self.after.events, seats, self.seat)]
        quiet = (e for e, _ in self.seen() if isinstance(e, events.Changed) and e.quiet)
        lines += (f"({event.variable} is now {str(event.new).lower()})" for event in quiet)
        return (*lines, _asked(self.after))


def _is_announced(event: GameEvent) -> bool:
    return isinstance(event, events.Said) and event.kind == "announce"


def _compare(true: _Step, other: Machine, random: Random) -> Tell | None:
    try:
        index = None
        if true.index is not None:
            indexes = _lookalikes(true, other)
            if not indexes:
                return _by_action(true, other)
            index = random.choice(indexes)
        imagined = _Step(other, index, true.seat, true.drawn)
    except RuleError:  # an imagined position can break rules that no real one would
        return None
    if imagined.after.over or true.told_on_purpose() != imagined.told_on_purpose():
        return None
    if _asked(true.after) != _asked(imagined.after):
        return _tell(true, imagined, "who is asked", _deeper_question(true, imagined))
    shown = _what_is_shown(true, imagined)
    return _tell(true, imagined, *shown) if shown else None


def _asked(machine: Machine) -> str:
    """Who is asked, and for what, which their answer will show to all."""
    name = machine.program.players[machine.player].name
    node = machine.question.node if machine.question else None
    if node is None or node.secret is True:
        return f"{name} is asked"
    if isinstance(node, ir.Offer):
        return f"{name} is offered {', '.join(each.action.name for each in node.selectors)}"
    return f"{name} is asked to choose"


def _tell(true: _Step, imagined: _Step, what: str, span: Span) -> Tell:
    message = f"{what} gives a secret away to {true.before.program.players[true.seat].name}"
    return Tell(true.seat, message, span, true.story(), imagined.story())


def _lookalikes(true: _Step, other: Machine) -> list[int]:
    """The answers in the other position that the seat would take for the true one."""
    told = next(true.seen())[0]
    assert isinstance(told, events.Answered) and true.index is not None
    if other.player != true.before.player:
        return []
    if told.seat == true.seat or told.kind == "time out":
        index = other.index_of(true.before.answer_text(true.index))
        return [] if index is None else [index]
    return [
        index
        for index, heard in enumerate(_overheard(other, true.seat))
        if told.words in (None, heard.words)
    ]


def _overheard(machine: Machine, seat: int) -> list[events.Answered]:
    formatter = machine.formatter(seat)
    with reading(machine.program, machine.heap):
        return [log.overheard(machine, formatter, machine.player, a) for a in machine.answers]


def _by_action(true: _Step, other: Machine) -> Tell | None:
    """An action lays a card face down, and another card would have needed another action."""
    told = next(true.seen())[0]
    assert isinstance(told, events.Answered) and true.index is not None
    if told.seat == true.seat or told.kind != "action" or other.player != true.before.player:
        return None
    assert told.words
    move, knows = true.before.answers[true.index], true.after.formatter(true.seat).knows
    is_face_down = any(not knows(piece) for piece in log.pieces_of_answer(move))
    if not is_face_down or any(_is_announced(event) for event, _ in true.seen()):
        return None
    for index, heard in enumerate(_overheard(other, true.seat)):
        if heard.kind == "action" and heard.words and heard.words[1:] == told.words[1:]:
            imagined = _Step(other, index, true.seat, true.drawn)
            sees = imagined.after.formatter(true.seat).knows
            if not any(map(sees, log.pieces_of_answer(other.answers[index]))):
                return _tell(true, imagined, f"the name of `{move[0].name}`", move[0].span)
    return None


def _deeper_question(true: _Step, imagined: _Step) -> Span:
    """The place of the question, or of the call in the game's own files that leads to it."""
    machine = max(true.after, imagined.after, key=lambda machine: len(machine.frames))
    assert machine.question
    places = [machine.question.node.span, *(frame[SITE] for frame in reversed(machine.frames))]
    origins = machine.program.rules.origins
    own = (span for span in places if span and origins.get(span.source.name) != "library")
    return next(own, machine.question.node.span)


def _what_is_shown(true: _Step, imagined: _Step) -> tuple[str, Span] | None:
    shown = events.Said | events.Changed | events.PhaseEntered
    mine, theirs = (
        [pair for pair in step.seen() if isinstance(pair[0], shown)] for step in (true, imagined)
    )
    for one, other in zip_longest(mine, theirs):
        if one is None or other is None or one[0] != other[0]:
            # The one to blame is that which the other position does not show at all.
            is_only_mine = one is not None and all(one[0] != event for event, _ in theirs)
            event, entry = one if is_only_mine or other is None else other
            what = (
                f"`{event.variable}`"
                if isinstance(event, events.Changed)
                else "this line of the log"
            )
            return (what, entry.span) if entry.span else None
    return None
