"""Makes the README's pictures, by running the real commands and photographing them in Chromium.

python docs/pictures/make.py [table] [verdict]
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

import ruledeck
from ruledeck.bots import make_bot

HERE = Path(__file__).resolve().parent
RULEDECK = [sys.executable, "-m", "ruledeck"]
WIDTH = 1360
TABLE_HEIGHT = 820
VERDICT_WIDTH = 1000
VERDICT_HEIGHT = 900

SEEDS = range(50)
FEWEST_ON_BOARD = 11
FEWEST_IN_HAND = 4
FEWEST_MOVES = 5
HOUSE_RULE = """\
variant "No early queen" of hearts

restrict play "the queen of spades waits until the fifth trick":
    card is not "QS" or tricks_played >= 4
"""


def busy_position() -> ruledeck.State:
    """The first that bots come to in which A has a full board, a hand and a choice."""
    game = ruledeck.load("windows93")
    for seed in SEEDS:
        state = game.start(seed)
        bot = make_bot("mcts", seed, budget=4)
        while not state.over:
            view = state.view(0)
            zones = {zone.name: zone.pieces for zone in (*view.zones, *view.players[0].zones)}
            is_full = (
                len(zones["table"]) >= FEWEST_ON_BOARD and len(zones["hand"]) >= FEWEST_IN_HAND
            )
            if is_full and state.player == 0 and state.move_count >= FEWEST_MOVES:
                return state
            state.apply(bot.choose(state))
    raise SystemExit("no game came to a position worth a picture")


def table(page: Page, scratch: Path) -> None:
    busy_position().save(scratch / "game.json")
    command = [*RULEDECK, "serve", "game.json", "--save", "table.json", "--seats", "human,medium"]
    with subprocess.Popen(
        [*command, "--port", "0", "--no-browser"], cwd=scratch, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            links = (link for line in server.stdout or () for link in re.findall(r"http\S+", line))
            page.set_viewport_size({"width": WIDTH, "height": TABLE_HEIGHT})
            page.goto(next(links))
            page.locator(".move").first.wait_for()
            page.screenshot(path=HERE / "table.png")
        finally:
            server.terminate()


def verdict(page: Page, scratch: Path) -> None:
    (scratch / "queen.rules").write_text(HOUSE_RULE, encoding="utf-8")
    command = [*RULEDECK, "validate", "queen.rules", "--games", "60", "--report", "verdict.html"]
    subprocess.run(command, cwd=scratch, check=False)  # a broken rule exits with 1
    page.set_viewport_size({"width": VERDICT_WIDTH, "height": VERDICT_HEIGHT})
    page.goto((scratch / "verdict.html").as_uri())
    page.screenshot(path=HERE / "verdict.png")


def main() -> None:
    pictures = {"table": table, "verdict": verdict}
    chromium = shutil.which(os.environ.get("RULEDECK_CHROMIUM", "chromium"))
    with sync_playwright() as playwright, TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=chromium)
        for name in sys.argv[1:] or pictures:
            pictures[name](browser.new_page(reduced_motion="reduce"), Path(scratch))


if __name__ == "__main__":
    main()
