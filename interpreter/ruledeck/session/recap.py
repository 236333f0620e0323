"""What has happened since a seat last decided, in a few lines. The log has the detail."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from attrs import Factory, define, frozen

from ruledeck.engine import Inspector, State, VarView, View, ZoneView
from ruledeck.session.history import PastStep


@define
class Run:
    """One player's moves in a row, and what the game said of them. `seat` is None before any."""

    seat: int | None
    moves: list[str] = Factory(list)
    remarks: list[str] = Factory(list)

    @property
    def moves_text(self) -> str:
        """`load Scanner, build Scanner, idle ×7`."""
        return ", ".join(_counted(move, len(list(same))) for move, same in groupby(self.moves))

    @property
    def remarks_text(self) -> str:
        """As sentences, each said once."""
        return " ".join(
            f"{_counted(remark.rstrip('.'), times)}{'' if remark[-1] in '!?' else '.'}"
            for remark, times in Counter(self.remarks).items()
        )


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
        changes = tuple(_changes(first.before.view(seat), steps[-1].after.view(seat)))
    skipped = Counter(past.step.text for past in unasked)
    played = tuple(_counted(move, times) for move, times in skipped.items())
    return Recap(_runs(steps, seat), changes, played)


def _runs(steps: Sequence[PastStep], seat: int | None) -> tuple[Run, ...]:
    runs = [Run(None)]
    for past in steps:
        mover = past.step.seat
        for event in Inspector(past.after).log_since(past.before, seat):
            is_move = event.kind == "move" or (event.kind == "choice" and not _goes_on(runs, past))
            if is_move and mover is not None:
                if runs[-1].seat != mover:
                    runs.append(Run(mover))
                runs[-1].moves.append(_without_mover(event.text, past.before))
            elif event.kind == "say" and event.text:
                runs[-1].remarks.append(event.text)
    return tuple(run for run in runs if run.moves or run.remarks)


def _goes_on(runs: list[Run], past: PastStep) -> bool:
    """Whether a choice is only a detail of its player's own move, such as how they paid."""
    return runs[-1].seat == past.step.seat and Inspector(past.before).is_mid_action


def _without_mover(text: str, before: State) -> str:
    return text.removeprefix(before.game.seats[before.player]).lstrip(":, ")


def _counted(words: str, times: int) -> str:
    return words if times == 1 else f"{words} ×{times}"


def _changes(before: View, after: View) -> Iterator[str]:
    for seat, (old, new) in enumerate(zip(before.players, after.players, strict=True)):
        changes = list(_counter_changes(old.vars, new.vars))
        if seat == after.seat:
            changes += _zone_changes(old.zones, new.zones)
        if changes:
            yield f"{new.name}'s {', '.join(changes)}"


def _counter_changes(before: Sequence[VarView], after: Sequence[VarView]) -> Iterator[str]:
    values = {var.name: var.value for var in before}
    for var in after:
        old = values.get(var.name, var.value)
        if old != var.value and not var.quiet and var.value not in ("true", "false"):
            yield f"{var.name.replace('_', ' ')} {old} → {var.value}"


def _zone_changes(before: Sequence[ZoneView], after: Sequence[ZoneView]) -> Iterator[str]:
    """The known pieces that have come into each zone."""
    held = {zone.title: _names(zone) for zone in before}
    for zone in after:
        if not zone.quiet and (gained := _names(zone) - held.get(zone.title, Counter())):
            names = " and ".join(_counted(name, copies) for name, copies in gained.items())
            yield f"{zone.title} gained {names}"


def _names(zone: ZoneView) -> Counter[str]:
    return Counter(piece.name for piece in zone.pieces if piece.name)
