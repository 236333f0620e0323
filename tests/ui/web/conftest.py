import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from ui.web.tables import ORCHARD, PATIENCE, Served

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copy(ORCHARD, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RULEDECK_SAVES", str(tmp_path / "saves"))


@pytest.fixture
def variant(tmp_path):
    def write(text, of="orchard.rules"):
        path = tmp_path / "house.rules"
        base = ORCHARD.as_posix() if of == "orchard.rules" else of
        path.write_text(f'variant "House" of "{base}"\n{text}\n', encoding="utf-8")
        return path

    return write


@pytest.fixture
def serve(tmp_path):
    running = []

    def start(session, **options):
        running.append(Served.live(session, tmp_path / f"table{len(running)}.json", **options))
        return running[-1]

    yield start
    for served in running:
        served.stop()


@pytest.fixture(scope="module")
def browser():
    """Chromium, from RULEDECK_CHROMIUM, the PATH or Playwright's own download."""
    with sync_playwright() as playwright:
        names = (
            os.environ.get("RULEDECK_CHROMIUM", "chromium"),
            "chromium-browser",
            "google-chrome",
        )
        path = next(
            filter(None, map(shutil.which, (*names, playwright.chromium.executable_path))), None
        )
        if path is None:
            missing = "no Chromium was found: install it, or name one in RULEDECK_CHROMIUM"
            (pytest.fail if os.environ.get("RULEDECK_ALL_TESTS") else pytest.skip)(missing)
        expect.set_options(timeout=PATIENCE * 1000)
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET_BROWSER)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if any page throws, breaks its policy or asks another host."""
    contexts, problems = [], []

    def open_page(url, phone=False):
        contexts.append(browser.new_context(reduced_motion="reduce", **PHONE if phone else DESKTOP))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        own = url.partition("/t/")[0]
        page.on("pageerror", problems.append)
        page.on("console", lambda m: "Failed to load" in m.text or problems.append(m.text))
        page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
