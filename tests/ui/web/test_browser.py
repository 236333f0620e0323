"""The table in real Chromium: whole games by mouse, finger and keyboard, and axe's checks."""

import os
import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ruledeck.session import Setup, open_replay
from ruledeck.ui.web.drawing.sight import Onlooker
from ruledeck.ui.web.replays import ReplayTable
from ui.web.tables import BOOKS, LocalThinker, Served, eventually, load, orchard, scripted_game

IS_THOROUGH = bool(os.environ.get("RULEDECK_ALL_TESTS"))
WHOLE_GAMES = BOOKS if IS_THOROUGH else ("hearts",)
# Terminal 01 is audited where it is crowded.
AUDITED = [name for name in BOOKS if name != "terminal01"] if IS_THOROUGH else ["windows93"]
MIDDLE = 40  # moves into a game
LATE = 178  # the same, with every location out and the stacks filling
LONGEST_GAME = 600
HOSTILE = "<img src=x onerror=alert(1)></span>&amp;"


def check_page(page):
    violations = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []
    assert is_within_window(page)


def is_within_window(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def piece(page, name):
    return page.locator(f'#table [aria-label^="{name}"].target').last


def shows(page, position):
    page.locator(f'body[data-position="{position}"]').wait_for(state="attached")


def click_out(page, move, has_been_played):
    """Clicks each piece and square that the move names, and then its buttons until it is made."""
    for step in move["steps"]:
        if step["targets"]:
            page.locator(f'[data-key="{step["targets"][0]}"][data-lit]').click()
    words = [step["word"].replace("_", " ") for step in move["steps"]]
    labels = [" ".join(words), *(" ".join(words[:n]) + " …" for n in range(len(words), 0, -1))]
    while not has_been_played():
        if page.locator("#dock details:not([open])").count():
            page.locator("#dock summary").click()
        offered = page.locator(".move b").all_text_contents()
        label = next(label for label in labels if label in offered)
        page.locator(".move").nth(offered.index(label)).click()


def play_script(page, table, script):
    """Plays the first seat's part. Gives how many of its moves began with a click on the table."""
    clicked = 0
    is_busy = page.locator("body[data-sending]")
    while True:
        scene = eventually(lambda: (s := table[0].scene()) and (s["question"] or s["result"]) and s)
        shows(page, scene["position"])
        if scene["result"]:
            return clicked
        text = script[scene["moves_made"]]
        move = next(move for move in scene["question"]["moves"] if move["text"] == text)
        has_left = page.locator(f'body:not([data-position="{scene["position"]}"])').or_(is_busy)
        click_out(page, move, has_left.count)
        eventually(lambda scene=scene: table.table.position != scene["position"])
        clicked += any(step["targets"] for step in move["steps"])


@pytest.mark.parametrize("name", WHOLE_GAMES)
def test_a_whole_game_is_played_by_clicking(serve, visit, name):
    game = load(name)
    scripts = (scripted_game(game, seed, LONGEST_GAME) for seed in range(1, 30))
    seed, (script, end) = next((n, each) for n, each in enumerate(scripts, 1) if each[1].over)
    session = Setup(["human", "random"], skips=True).new(game, seed)
    table = serve(session, thinker=LocalThinker(script))
    page = visit(table[0].url)
    assert play_script(page, table, script) > 0
    assert [step.text for step in session.history.played.steps[1:]] == script
    expect(page.locator(".result")).to_contain_text(end.result.ending)


@pytest.mark.parametrize("name", AUDITED)
def test_each_books_table_passes_axe(serve, visit, name):
    session = Setup(["human"]).new(load(name), 1)
    session.advance()
    for move in scripted_game(load(name), 1, MIDDLE)[0][:-1]:
        session.play(session.state.player, move)
    page = visit(serve(session)[session.state.player].url)
    page.locator(".move").first.wait_for()
    check_page(page)
    page.set_viewport_size({"width": 360, "height": 740})
    assert is_within_window(page)


def test_a_crowded_table_fits_a_small_window(serve, visit):
    game = load("terminal01", players=4)
    session = Setup(["human"]).new(game, 1)
    session.advance()
    for move in scripted_game(game, 1, LATE)[0]:
        session.play(session.state.player, move)
    page = visit(serve(session)[session.state.player].url)
    expect(page.locator(".shared .card[data-bare]").first).to_be_visible()
    assert page.locator(".mats").evaluate("mats => mats.scrollHeight <= mats.clientHeight")
    check_page(page)


def test_a_card_that_is_not_lit_is_picked_and_not_played(serve, visit, variant):
    house = variant('replace action rest(seed in me.hand if seed is "Quince"): move seed to deck')
    table = serve(orchard(variants=(house,)))
    page = visit(table[0].url)
    piece(page, "Apple").click()
    piece(page, "Quince").click()
    expect(page.locator("[data-picked]")).to_contain_text("Quince")
    assert table[0].scene()["moves_made"] == 0
    piece(page, "Quince").click()
    expect(page.locator("#log [aria-current]")).to_contain_text("A: rest Quince.")


def test_a_number_can_be_typed(serve, visit, variant):
    house = variant("replace action rest(n in typed(1..5000)): me.coins += n")
    page = visit(serve(orchard(variants=(house,)))[0].url)
    box = page.get_by_label("rest: 1 to 5000")
    box.fill("5001")
    box.press("Enter")
    expect(page.locator("#notes")).to_contain_text("from 1 to 5000")
    box.fill("4321")
    box.press("Enter")
    expect(page.locator("[data-own] .counter")).to_have_text("coins 4324")


def test_two_friends_and_a_spectator_play_a_whole_game(serve, visit):
    table = serve(orchard())
    desk, phone = visit(table[0].url), visit(table[1].url, phone=True)
    watching = visit(table.spectator.url)

    piece(desk, "Quince").click()
    expect(desk.locator("#detail")).to_contain_text("it costs 9, and you have 3")
    expect(desk.locator("#detail")).to_contain_text("Too dear to plant.")
    check_page(desk)
    piece(desk, "Apple").click()
    expect(desk.locator(".cell[data-lit]")).to_have_count(6)
    piece(desk, "a0").click()
    expect(watching.locator("#log [aria-current]")).to_contain_text("A: plant Apple a0.")
    expect(watching.locator(".cell[data-changed]")).to_have_text("Apple")

    expect(phone.locator(".card[data-lit]")).to_have_count(2)
    piece(phone, "Pear").tap()
    expect(phone.locator("#detail")).to_contain_text("Ripens late.")
    piece(phone, "a0").tap()
    expect(phone.locator("#detail")).to_contain_text("that bed is taken")
    button(phone, "Close").tap()
    piece(phone, "b0").tap()
    expect(desk.locator("#log [aria-current]")).to_contain_text("B: plant Pear b0.")

    expect(phone.locator(".waiting")).to_have_text("Waiting for A…")
    button(phone, "Undo").tap()
    button(desk, "Agree").click()
    phone.reload()
    expect(phone.locator("#notes")).to_contain_text("B took back a move.")
    check_page(phone)
    for page in (phone, desk, phone, desk, phone):
        page.locator('[data-move="rest"]').click()
    for page in (desk, phone, watching):
        expect(page.locator(".result h2")).to_have_text("A wins")
    expect(watching.locator("#table")).not_to_contain_text("Quince")


def tab_to(page, selector):
    for _ in range(30):
        if page.locator(f"{selector}:focus").count():
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {selector}")


def test_a_whole_game_by_keyboard_alone(serve, visit):
    table = serve(orchard("human", "random"), thinker=LocalThinker(["rest"] * 6))
    page = visit(table[0].url)
    expect(page.locator(".card[data-lit]")).to_have_count(2)
    tab_to(page, ".card[data-lit]")
    expect(page.locator("#detail")).to_contain_text("Keeps well.")
    for key in ("Enter", "Escape", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    tab_to(page, '[aria-label^="a1"]')
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    for made in (2, 4):
        expect(page.locator("#log b", has_text="B: rest")).to_have_count(made // 2)
        tab_to(page, '[data-move="rest"]')
        page.keyboard.press("Enter")
    expect(page.locator(".result h2")).to_have_text("A wins")
    expect(page.locator("#log")).to_contain_text("A: plant Pear b0.")


def test_hint_save_rules_and_looking_back(serve, visit):
    table = serve(orchard())
    page = visit(table[0].url)
    button(page, "Why not…?").click()
    button(page, "sell").click()
    expect(page.locator("#notes")).to_contain_text("nobody is buying")
    button(page, "Hint").click()
    button(page, "Play it").click()
    expect(page.locator("#log [aria-current]")).to_contain_text("A: ")
    button(page, "Save").click()
    expect(page.locator("#notes")).to_contain_text("table0-move-1.json")
    button(page, "Rules").click()
    expect(page.locator("dialog")).to_contain_text("Puts a seed in an empty bed.")
    check_page(page)
    page.keyboard.press("Escape")
    button(page, "Replay").click()
    button(page, "Start").click()
    expect(page.locator("#log [aria-current]")).to_have_count(0)
    table[1].play("rest")
    button(page, "Return to the game").click()
    expect(page.locator("#log [aria-current]")).to_contain_text("B: rest.")


def test_a_lost_connection_mends_itself(serve, visit):
    table = serve(orchard())
    page = visit(table[1].url)
    expect(page.locator(".waiting")).to_be_visible()
    page.route("**/scene*", lambda route: route.abort())
    table[0].scene()  # news, which ends the request that was already waiting
    expect(page.locator("#connection")).to_contain_text("connection is lost")
    table[0].play("plant Apple a0")
    page.unroute("**/scene*")
    expect(page.locator(".card[data-lit]")).to_have_count(2)
    expect(page.locator("#connection")).to_be_empty()


def test_a_finding_is_stepped_through_to_its_failure(visit, variant):
    finding = variant(
        'invariant "nobody is poor": all(p.coins == 3 for p in players)\n'
        'test "found":\n    given:\n        move_named(deck, B.hand, ["Pear"])\n    start at turns\n'
        "    A: rest\n    B: plant Pear a0"
    )
    table = Served(ReplayTable(open_replay(str(finding))), [Onlooker.AUTHOR])
    try:
        page = visit(table[Onlooker.AUTHOR].url)
        expect(piece(page, "Pear")).to_be_visible()
        button(page, "Next").click()
        expect(page.locator("#notes pre")).to_contain_text(
            re.compile("plant Pear a0.*nobody is poor", re.S)
        )
        check_page(page)
        page.get_by_label("Seen by").select_option("As A saw it")
        expect(page.locator("#table")).not_to_contain_text("Pear")
    finally:
        table.stop()


def test_an_authors_text_stays_text(serve, visit, tmp_path):
    text = Path("orchard.rules").read_text()
    for words in ("Orchard", "Apple", "Keeps well.", "rests", "nobody is buying", "Does nothing."):
        text = text.replace(words, f"{words} {HOSTILE}")
    Path("hostile.rules").write_text(text + f'\nshow "{HOSTILE}": "{HOSTILE}"\n')
    session, _ = Setup(["human"]).from_test(load(tmp_path / "hostile.rules"), "each holds")
    page = visit(serve(session)[0].url)
    expect(page.locator('[data-move="rest"]')).to_contain_text(HOSTILE)
    page.locator('[data-move="rest"]').click()
    for part in ("h1", "#table", "#panels", "#log"):
        expect(page.locator(part)).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0
