"""Uses each dependency once, through the Ruledeck that this Python has installed.

It needs nothing else, so it also serves to try a new Python or another system.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

WORKBOOK_GAME = Path(__file__).resolve().parents[1] / "tests/tables/libreoffice/beasts.rules"
STUCK = 'variant "Stuck" of kuhn\nrestrict bet "no": false\nrestrict pass "no": false\n'
# Libraries that only a terminal, a browser or an editor would bring in.
MODULES = ("strategies", "ui.editor.server", "ui.terminal.keyboard", "ui.web.server")


def run(*arguments: str, shows: str = "", status: int = 0, typed: str = "") -> None:
    done = subprocess.run(
        [sys.executable, *arguments], input=typed, capture_output=True, encoding="utf-8"
    )
    output = done.stdout + done.stderr
    if done.returncode != status or shows not in output or "Traceback" in output:
        raise SystemExit(f"{output}\nFAILED with {done.returncode}: {' '.join(arguments)}")
    print("ok", *arguments, flush=True)


def ruledeck(*arguments: str, shows: str, status: int = 0, typed: str = "") -> None:
    run("-m", "ruledeck", *arguments, shows=shows, status=status, typed=typed)


def main() -> None:
    ruledeck("--help", shows="simulate")
    ruledeck("play", "--help", shows="--seats")
    ruledeck("check", "--wrong", shows="--wrong", status=2)
    ruledeck("test", str(WORKBOOK_GAME), shows="1 passed")
    ruledeck("play", "kuhn", "--seats", "human", typed="bet\nsave game.json\n", shows="game.json")
    ruledeck("replay", "game.json", shows="unfinished")
    Path("stuck.rules").write_text(STUCK, encoding="utf-8")
    ruledeck("fuzz", "stuck.rules", "--games", "20", "--jobs", "2", shows="stuck", status=1)
    ruledeck("simulate", "hearts", "--games", "4", "--report", "page.html", shows="page.html")
    ruledeck("train", "kuhn", "--moves", "200", "--jobs", "1", shows="Kuhn")
    run("-c", "; ".join(f"import ruledeck.{module}" for module in MODULES))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["RULEDECK_CACHE"] = os.environ["RULEDECK_SAVES"] = folder
        main()
