"""Every bundled game fits the screen, in many positions, with what its question needs in view."""

import io
import random
import re

import pytest
from rich.cells import cell_len

import ruledeck
from ruledeck import paths
from ruledeck.engine import Inspector
from ruledeck.session import Setup, Stop
from ruledeck.ui.terminal import choices
from ruledeck.ui.terminal.context import Context
from ruledeck.ui.terminal.layout.screen import Screen

LONGEST_GAME = 180  # moves
EVERY = 15  # moves between the positions that are drawn


def tables():
    for name in paths.bundled_games():
        rules = ruledeck.load(name).rules
        yield from ((name, players) for players in sorted({rules.least, rules.most}))


def positions(name, players, seed=1, every=EVERY):
    """A session at the first move, and then at intervals in a game of random moves."""
    session = Setup(["human"]).new(ruledeck.load(name, players=players), seed)
    chance = random.Random(seed)
    while session.advance() is Stop.WAITING and session.state.moves_made < LONGEST_GAME:
        state = session.state
        if state.moves_made % every == 0:
            yield session
        weights = Inspector(state).hints().interests(state, range(state.move_count))
        session.play(state.player, chance.choices(state.moves(), [w + 1 for w in weights])[0])


def drawn(session, width, height, listing):
    out = io.StringIO()
    context = Context(session, Setup(), Screen(out, width, height), is_terminal=True)
    context.hot_seat.viewer = session.state.player
    if session.state.moves_made:  # the goal is on the first screen alone
        context.guide.opening(session, session.state.player)
    context.offer(listing)
    lines = out.getvalue().splitlines()
    shown = "\n".join(lines)
    # The blank line above the heading may scroll away, and the prompt takes a line.
    assert len(lines) <= height and max(map(cell_len, lines)) <= width, shown
    assert lines[1].startswith(f"━━ {session.state.game.title}"), shown
    return shown


def listings(state):
    """The whole list of moves, and its longest narrowed one."""
    whole = choices.listing(state.moves())
    group = max((entry.moves for entry in whole.entries), key=len)
    return [whole, choices.listing(group, narrow=True)] if len(group) > 1 else [whole]


def needed_names(state):
    """The player's hand with its captions, each grid, and the cards on offer in a market or as targets."""
    view = state.view(state.player)
    own = view.players[state.player].zones
    zones = [zone for zone in own if zone.name == "hand"]
    zones += [zone for zone in view.zones if zone.name.endswith("row") or zone.name == "locations"]
    yield from (piece.name for zone in zones for piece in zone.pieces if piece.name)
    yield from (piece.caption for zone in own if zone.name == "hand" for piece in zone.pieces)
    yield from (panel.title for panel in view.panels if panel.is_grid)
    if state.game.title.endswith("Terminal 01"):
        inspector = Inspector(state)
        for piece in inspector.pieces():
            if inspector.zone_of(piece).declared.name == "locations":
                yield inspector.piece_view(piece, state.player).caption.rpartition(": ")[2]


def test_a_panel_that_names_a_copy_of_a_top_card_does_not_hide_its_pile():
    for seed in range(1, 3):
        for session in positions("solitaire", 1, seed, every=3):
            shown = drawn(session, 100, 40, listings(session.state)[0])
            piles = [zone.title for zone in session.state.view(0).zones if zone.pieces]
            assert [title for title in piles if title not in shown] == [], shown


def test_rivals_share_lines_before_the_hand_loses_its_captions():
    session = next(each for each in positions("terminal01", 6) if each.state.moves_made >= EVERY)
    state = session.state
    own = state.view(state.player).players[state.player]
    hand = next(zone for zone in own.zones if zone.name == "hand")
    screens = (drawn(session, 100, height, listings(state)[0]) for height in range(40, 24, -1))
    shown = next(each for each in screens if re.search(r"(?m)^\w +fame \d+.* \w +fame", each))
    assert all(piece.caption in " ".join(shown.split()) for piece in hand.pieces)


def test_a_market_that_no_move_names_goes_before_the_captions_of_a_large_hand():
    session = next(positions("terminal01", 6))
    while "scan" not in session.state.moves():
        session.play(session.state.player, session.state.moves()[0])
    seat = session.state.player
    session.run(f"move top(deck, 17 - count(players[{seat}].hand)) to players[{seat}].hand")
    hand = next(
        zone for zone in session.state.view(seat).players[seat].zones if zone.name == "hand"
    )
    shown = drawn(session, 100, 40, listings(session.state)[0])
    assert len(hand.pieces) > 15 and "Targets" in shown and " hat " not in shown, shown
    assert all(piece.caption in " ".join(shown.split()) for piece in hand.pieces), shown


@pytest.mark.parametrize(("name", "players"), list(tables()))
def test_the_screen_fits(name, players):
    count = 0
    for session in positions(name, players):
        count += 1
        state = session.state
        for listing in listings(state):
            shown = drawn(session, 100, 40, listing)
            flat = " ".join(shown.split())
            assert "more in `moves`" not in shown, shown
            wanted = [*(entry.label for entry in listing.entries), *needed_names(state)]
            assert [each for each in wanted if each not in flat] == [], shown
        small = drawn(session, 80, 24, listings(state)[0])
        assert listings(state)[0].entries[0].label in small, small
        assert re.search(rf"(?m)^{state.game.seats[state.player]} \(you\)", small), small
    assert count
