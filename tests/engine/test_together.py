"""A game that is paused halfway through moves that happen together is plain data, like any other."""

import pickle
from pathlib import Path

import pytest

import ruledeck

RULES = Path(__file__).parents[1] / "language" / "together.rules"
VARIANT = """\
variant "Wipe" of "{}"
replace play:
    move_named(box, players[0].field, ["Warden", "Mourner", "Rat"])
    move_named(box, players[1].field, ["Rat"])
    wipe
    finish "{{count(exile)}} exiled, {{tolls}} tolls"
"""


@pytest.mark.parametrize("optimize", [True, False])
def test_copies_play_on_apart(tmp_path, optimize):
    (tmp_path / "wipe.rules").write_text(VARIANT.format(RULES.as_posix()))
    state = ruledeck.load(tmp_path / "wipe.rules").configured(optimize=optimize).start(1)
    state.apply("yes")
    copy = pickle.loads(pickle.dumps(state))
    state.clone().apply("yes")
    state.apply("yes")
    copy.apply("no")
    assert (state.result.ending, copy.result.ending) == ("2 exiled, 1 tolls", "1 exiled, 2 tolls")
