"""Writes a golden save for each bundled game named, unless it has one in the present format.

A golden save is never written again: it stands for the files that users already hold.
"""

import json
import random
import sys
from pathlib import Path

import ruledeck
from ruledeck.engine import Inspector, saves

HERE = Path(__file__).parent
MOVES = 120


def facts(state):
    """What a position is, in terms that no change to the display can touch."""

    def zones(views):
        return {
            " ".join(filter(None, (zone.name, zone.key))): [piece.name for piece in zone.pieces]
            for zone in views
            if zone.pieces
        }

    view = state.view(None)
    holders = {"": view, **{player.name: player for player in view.players}}
    return {
        "player": state.player,
        "moves": [str(move) for move in state.moves()],
        "vars": {name: {v.name: v.value for v in of.vars} for name, of in holders.items()},
        "zones": {name: zones(of.zones) for name, of in holders.items()},
    }


def late_position(name):
    """The last one in the middle of an action, if the game has any."""
    state, chance = ruledeck.load(name).start(7), random.Random(7)
    latest = within = None
    while not state.over and state.moves_made < MOVES:
        latest = state.clone()
        within = latest if Inspector(state).is_mid_action else within
        state.apply(chance.choice(state.moves()))
    return within or latest


if __name__ == "__main__":
    for name in sys.argv[1:]:
        path = HERE / f"v{saves.VERSION}" / f"{name}.json.gz"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            state = late_position(name)
            state.save(path)
            expected = json.dumps(facts(state), ensure_ascii=False)
            path.with_name(f"{name}.expected.json").write_text(expected + "\n", encoding="utf-8")
