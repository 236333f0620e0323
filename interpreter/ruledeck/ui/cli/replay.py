"""`ruledeck replay`: the story of a saved game or a finding."""

from __future__ import annotations

from typing import Annotated

import typer

from ruledeck.ui.cli.shared import common

File = Annotated[
    str, typer.Argument(metavar="FILE", help="A saved game, or a .rules file that holds a test.")
]
Stepwise = Annotated[bool, typer.Option("--step", help="Go a move at a time, with the table.")]
Seat = Annotated[
    str | None, typer.Option("--seat", metavar="NAME", help="Tell only what this player saw.")
]
Test = Annotated[
    str | None,
    typer.Option("--test", metavar="TEXT", help="Replay this test, not the file's last."),
]
Trace = Annotated[bool, typer.Option("--trace", help="Show each hook as it fires.")]


def replay(
    file: File, step: Stepwise = False, seat: Seat = None, test: Test = None, trace: Trace = False
) -> None:
    """Tell the story of a saved game or a finding, or step through it."""
    from ruledeck.session import open_replay
    from ruledeck.ui.terminal.keyboard import keyboard
    from ruledeck.ui.terminal.layout.screen import Screen
    from ruledeck.ui.terminal.replaying import ReplayViewer

    screen = Screen()
    with common.reporting():
        opened = open_replay(file, test, trace)
        common.warn_of_cards(opened.state.game.checked.warnings)
        told_to = None if seat is None else opened.seat_named(seat)
        viewer = ReplayViewer(screen, opened, told_to, trace)
        if step:
            viewer.step_through(keyboard(screen))
        else:
            viewer.tell()
    if opened.failure:
        raise typer.Exit(common.RULES_PROBLEM)
