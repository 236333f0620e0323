"""`--watch` runs a command again when any file of the game changes."""

import sys
from pathlib import Path

import pexpect
import pytest

from ruledeck.ui.watching import Watcher


def test_the_watcher_follows_the_files_that_the_rules_name(shell):
    house = shell.variant('use "later.rules"')
    watcher = Watcher([house])
    assert watcher.changed() == []
    Path("later.rules").write_text('kind More\ncards More from "more.csv"\n')
    assert watcher.changed() == ["later.rules"]
    Path("more.csv").write_text("name\n")
    Path("unrelated.rules").write_text("play\n")
    assert watcher.changed() == ["more.csv"]
    Path("race.rules").unlink()
    assert watcher.changed() == ["race.rules"]
    assert watcher.changed() == []


@pytest.mark.parametrize(("command", "good"), [("check", "no errors"), ("test", "0 failed")])
def test_a_command_outlives_an_error_and_ends_at_ctrl_c(shell, command, good):
    house = shell.variant("set gaol = 9")
    arguments = ["-m", "ruledeck", command, house, "--watch"]
    with pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=120) as child:
        child.expect("did you mean `goal`.*Watching")
        shell.variant("")
        child.expect(f"Changed: house.rules.*{good}.*Watching")
        child.sendintr()
        child.expect(pexpect.EOF)
    assert child.exitstatus == 0
