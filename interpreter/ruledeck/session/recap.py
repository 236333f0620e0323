"""What has happened since a seat last decided, in a few lines. The log has the detail."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from attrs import frozen

from ruledeck.engine import Event, Inspector, VarView, View, ZoneView
from ruledeck.session.history import PastStep

_ASKED = re.compile(r'^, asked ".*",')  # how the log quotes a prompt
_MOST_IN_ORDER = 6  # moves
_MOST_NAMED = 4  # cards, in one change


@frozen
class Run:
    """One player's moves in a row, with all the `events` of them. `seat` is None before any move.

    `remarks` are what the game said and the dice showed.
    """

    seat: int | None
    moves: tuple[str, ...]
    remarks: tuple[str, ...]
    events: tuple[Event, ...]

    @property
    def moves_text(self) -> str:
        """`load Scanner, build Scanner, idle ×7`. A long run names each move only once."""
        if len(self.moves) > _MOST_IN_ORDER:
            return ", ".join(_counted(move, times) for move, times in Counter(self.moves).items())
        return ", ".join(_counted(move, len(list(same))) for move, same in groupby(self.moves))

    @property
    def opens_with_a_choice(self) -> bool:
        """Then its first move reads on from the player's name: `picks Leech`."""
        kinds = (event.kind for event in self.events if event.kind in ("move", "choice"))
        return next(kinds, None) == "choice"

    @property
    def remarks_text(self) -> str:
        """As sentences, each said once."""
        return " ".join(_sentence(*each) for each in Counter(self.remarks).items())


@frozen
class Recap:
    """`changes` are the net changes to the table, such as `B's cycles 10 → 8`.

    `played_for_you` has the moves that were made for the seat without asking.
    """

    runs: tuple[Run, ...]
    changes: tuple[str, ...]
    played_for_you: tuple[str, ...]


def recap(steps: Sequence[PastStep], seat: int | None, unasked: Sequence[PastStep]) -> Recap:
    """`steps` run from the oldest to the newest, and `unasked` are among them."""
    changes: tuple[str, ...] = ()
    if first := next((past for past in steps if past.step.kind != "start"), None):
        own_moves = "\n".join(past.step.text for past in steps if past.step.seat == seat)
        changes = tuple(_changes(first.before.view(seat), steps[-1].after.view(seat), own_moves))
    skipped = Counter(past.step.text for past in unasked)
    played = tuple(_counted(move, times) for move, times in skipped.items())
    return Recap(tuple(_runs(steps, seat)), changes, played)


def _runs(steps: Sequence[PastStep], seat: int | None) -> Iterator[Run]:
    """A run ends where the seat sees another player do more than let a window go by."""
    groups: list[list[PastStep]] = []
    for past in steps:
        if groups and (
            groups[-1][0].step.seat == past.step.seat or not _is_seen_to_act(past, seat)
        ):
            groups[-1].append(past)
        else:
            groups.append([past])
    for first, *later in groups:
        events = Inspector((later or [first])[-1].after).log_since(first.before, seat)
        mover = first.step.seat
        name = "" if mover is None else first.before.game.seats[mover]
        remarks = (event.text for event in events if _is_remark(event))
        yield Run(mover, tuple(_moves(events, name)), tuple(remarks), tuple(events))


def _is_seen_to_act(past: PastStep, seat: int | None) -> bool:
    events = Inspector(past.after).log_since(past.before, seat)
    return any(event.kind in ("move", "choice") for event in events)


def _is_remark(event: Event) -> bool:
    is_roll = event.kind == "chance" and not event.text.endswith("shuffled")
    return bool(event.text) and (is_roll or event.kind == "say")


def _moves(events: Sequence[Event], mover: str) -> Iterator[str]:
    """A choice that follows a move is a detail of it, such as how it was paid for."""
    has_moved = False
    for event in events:
        has_moved |= event.kind == "move"
        if event.kind == "move" or (event.kind == "choice" and not has_moved):
            yield _ASKED.sub("", event.text.removeprefix(mover)).lstrip(": ")


def _sentence(remark: str, times: int) -> str:
    if times > 1:
        return f"{remark.rstrip('.')}, {'twice' if times == 2 else f'{times} times'}."
    return remark if remark.endswith((".", "!", "?")) else f"{remark}."


def _counted(words: str, times: int) -> str:
    return words if times == 1 else f"{words} ×{times}"


def _changes(before: View, after: View, own_moves: str) -> Iterator[str]:
    for seat, (old, new) in enumerate(zip(before.players, after.players, strict=True)):
        changes = list(_counter_changes(old.vars, new.vars))
        if seat == after.seat:
            changes += _zone_changes(old.zones, new.zones, own_moves)
        if changes:
            yield f"{new.name}'s {', '.join(changes)}"
    if shared := list(_counter_changes(before.vars, after.vars)):
        told = ", ".join(shared)
        yield told[0].upper() + told[1:]


def _counter_changes(before: Sequence[VarView], after: Sequence[VarView]) -> Iterator[str]:
    values = {var.name: var.value for var in before}
    for var in after:
        old = values.get(var.name, var.value)
        if old != var.value and not var.quiet and var.value not in ("true", "false"):
            yield f"{var.name.replace('_', ' ')} {old} → {var.value}"


def _zone_changes(
    before: Sequence[ZoneView], after: Sequence[ZoneView], own_moves: str
) -> Iterator[str]:
    """The cards that a seat has gained, and those that it has lost but did not itself play."""
    held = {zone.title: _names(zone) for zone in before}
    had = sum(held.values(), Counter[str]())
    has = sum(map(_names, after), Counter[str]())
    for zone in after:
        new = _names(zone) - held.get(zone.title, Counter())
        gained = new if zone.visibility == "private" else new & (has - had)
        lost = (held.get(zone.title, Counter()) - _names(zone)) & (had - has)
        played = Counter({name: n for name, n in lost.items() if name in own_moves})
        for verb, names in (("gained", gained), ("lost", lost - played)):
            told = [_counted(name, copies) for name, copies in names.items()]
            if told and not zone.quiet:
                yield f"{zone.title} {verb} {_listed(told)}"


def _listed(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _names(zone: ZoneView) -> Counter[str]:
    return Counter(piece.name for piece in zone.pieces if piece.name)
