"""The command as a process: how it ends when its output fails or Ctrl-C comes, and what it keeps."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ruledeck import paths
from ruledeck.session.saving import find_save
from ruledeck.source.text import for_shell
from ruledeck.ui import windows
from ruledeck.ui.terminal.layout.screen import Screen

COMMAND = [sys.executable, "-m", "ruledeck"]
STUCK = 'game "G"\nplayers 2\naction a:\n    require "no": false\nplay: offer players[0]: a\n'


def run(*arguments, stdout):
    return subprocess.run([*COMMAND, *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("arguments", [["--help"], ["check", "kuhn"], ["check", "kuhn", "--json"]])
def test_a_closed_pipe_is_not_a_fault_in_the_rules(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = run(*arguments, stdout=pipe)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a full device")
def test_a_full_output_is_explained_and_files_are_still_written(tmp_path):
    rows = tmp_path / "rows.csv"
    with open("/dev/full", "wb") as full:
        done = run("simulate", "kuhn", "--games", "3", "--jobs", "1", "--csv", rows, stdout=full)
    assert done.returncode == 2
    assert done.stderr.endswith("error: the output cannot be written: no space left on device\n")
    assert len(rows.read_text(encoding="utf-8").splitlines()) == 4


@pytest.mark.parametrize("module", ["attrs", "typer", "ruledeck.engine"])
def test_ctrl_c_while_importing(module):
    script = f"""if True:
        import signal, sys
        def hook(event, arguments):
            if event == "import" and arguments[0].startswith({module!r}):
                signal.raise_signal(signal.SIGINT)
        sys.addaudithook(hook)
        sys.argv[1:] = ["check", "kuhn"]
        from ruledeck.ui.cli import main
        main()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "")


def test_the_library_leaves_the_process_as_it_found_it(tmp_path):
    """Each def needs more of Python's frames than the usual limit allows."""
    chain = "".join(f"def f{n}(x: Int) -> Int = 1 + f{n + 1}(x)\n" for n in range(300))
    (tmp_path / "deep.rules").write_text(
        'game "G"\nplayers 2\nvar n = 190\naction a\n'
        "def down(x: Int) -> Int = sum(1 + down(y) for y in [x - 1] if y >= 0)\n"
        f"{chain}def f300(x: Int) -> Int = x\n"
        f'play:\n    offer players[0]: a\n    finish "{{down(n)}} {{f0(n)}} {{n{" + n" * 189}}}"\n'
    )
    script = """if True:
        import gc, logging, signal, sys, warnings
        def settings():
            return (sys.getrecursionlimit(), gc.isenabled(), gc.get_threshold(), logging.root.level,
                    logging.root.handlers[:], signal.getsignal(signal.SIGINT), warnings.showwarning)
        before = settings()
        import ruledeck
        from ruledeck.fuzz import fuzz
        game = ruledeck.load("deep.rules")
        for optimize in (False, True):
            state = game.configured(optimize=optimize).start(1)
            state.apply("a")
            print(state.result.ending)
        print(fuzz(ruledeck.load("kuhn"), games=2, jobs=1).games, settings() == before)
    """
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path
    )
    assert (done.stdout, done.stderr) == ("190 490 36100\n" * 2 + "2 True\n", "")


def test_an_output_may_not_be_the_deck_list(shell):
    Path("g.rules").write_text(
        'game "G"\nplayers 2\nkind Card\ncard "Fox": Card\n'
        'option list: List of Design of Card = []\nplay: finish "{list}"\n'
    )
    Path("deck.csv").write_text("Fox,2\n")
    for flag in ("--set", "--sweep"):
        result = shell(
            "simulate", "g.rules", flag, "list=deck.csv", "--csv", "./deck.csv", status=2
        )
        assert "one of the game's own files" in result.stderr
    assert Path("deck.csv").read_text() == "Fox,2\n"


def test_a_full_disk_keeps_the_old_finding_and_gives_the_report(shell, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    Path("stuck.rules").write_text(STUCK)
    arguments = ("fuzz", "stuck.rules", "--games", "1", "--jobs", "1")
    shell(*arguments, status=1)
    [finding] = Path("findings").iterdir()
    before = finding.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    output = shell(*arguments, status=1).stdout
    assert "no legal move" in output and "no space left" in output
    assert [path.read_bytes() for path in Path("findings").iterdir()] == [before]


def test_a_save_is_found_in_the_new_folder_or_the_old(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEDECK_SAVES", str(tmp_path / "new"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    for folder in (paths.saves_folder(), tmp_path / "ruledeck"):
        folder.mkdir()
        (folder / f"{folder.name}.json").touch()
        assert find_save(f"{folder.name}.json") == str(folder / f"{folder.name}.json")


def test_words_for_a_windows_shell(shell, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert for_shell("C:\\Ann's games\\a.json") == '"C:\\Ann\'s games\\a.json"'
    assert for_shell("findings\\a-1.rules") == "findings\\a-1.rules"
    given = ["*.rules", "--set", "name=*", "--set", "x=*.rules", "*"]
    assert windows.expanded(given) == ["race.rules", *given[1:]]


def test_an_old_windows_console_is_cleared_without_escape_codes(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    commands = []
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command))
    screen = Screen(Terminal())
    screen.console.legacy_windows = True
    screen.clear()
    screen.status("thinking")
    assert commands == ["cls"]
    assert "\x1b" not in screen.console.file.getvalue()
