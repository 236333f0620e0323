"""The CI script that runs the release's rules fails when they break. CI runs it in full."""

import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / ".ci" / "released_rules.py"))

GAME = 'game "Old"\nplayers 2\ndef prize = 1\nplay: finish "done"\ntest "t": expect prize == 1\n'
FILES = {
    "games/kuhn/kuhn.rules": GAME,
    "games/classics/wrong.rules": GAME.replace("== 1", "== 2"),
    "examples/games/sound.rules": GAME,
    # Today's `kuhn` has no `prize`, as if it had been renamed.
    "examples/house-rules/kuhn/stale.rules": 'variant "V" of kuhn\nreplace def prize = 2 - 1\n',
    "examples/properties/test_sound.py": "def test(): pass\n",
}


def test_a_failed_test_and_a_lost_name_are_both_caught(tmp_path, capsys):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert SCRIPT["check"](tmp_path, jobs=1) == 1
    lines = capsys.readouterr().out.replace("\\", "/").splitlines()
    assert [line for line in lines if line.startswith("FAILED: ")] == [
        "FAILED: ruledeck test games/classics/wrong.rules",
        "FAILED: ruledeck check examples/house-rules/kuhn/stale.rules",
    ]
    assert lines[-1].endswith("6 checks, 2 failed")


def test_having_nothing_to_check_is_a_failure(tmp_path):
    with pytest.raises(SCRIPT["MissingFiles"], match="has no games"):
        SCRIPT["check"](tmp_path)
    with pytest.raises(SCRIPT["MissingFiles"], match="cannot read commit"):
        SCRIPT["extract"]("0" * 40, tmp_path)
