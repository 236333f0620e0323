"""`ruledeck print`, measured in Chromium as it would come out of the printer."""

import re
from collections import Counter
from html import unescape
from pathlib import Path

import pytest

from ui.web.tables import BOOKS

HOUSE_RULES = Path(__file__).parents[3] / "examples" / "house-rules"
PIXELS_PER_MM = 96 / 25.4
OVERFLOWING = (
    "faces => faces.filter(f => f.scrollHeight > f.clientHeight + 1).map(f => f.textContent)"
)


@pytest.fixture
def printed(shell):
    def write(*arguments):
        shell("print", *map(str, arguments), "--out", "out.html")
        return Path("out.html").resolve()

    return write


def names(path):
    return Counter(map(unescape, re.findall(r'class="name">(.*?)<', path.read_text("utf-8"))))


def pages(page, paper):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper)))


def test_every_copy_is_printed(printed):
    assert names(printed("orchard.rules")) == {"Apple": 3, "Pear": 3, "Quince": 2}
    assert names(printed("orchard.rules", "--one-each")) == {"Apple": 1, "Pear": 1, "Quince": 1}
    assert names(printed("cpu")).total() == 128


def test_a_face_leaves_out_quiet_fields_and_abilities_that_its_text_explains(printed):
    netwar = printed("netwar", "--one-each").read_text("utf-8")
    assert "level" in netwar and "in starter" not in netwar
    duel = printed("duel", "--one-each").read_text("utf-8")
    assert "Deals 2 to any target." in duel and "damage(target, 2)" not in duel


def test_nine_poker_cards_fit_a_page_of_a4_or_letter(printed, visit):
    page = visit(printed("hearts").as_uri())
    assert (pages(page, "A4"), pages(page, "Letter")) == (6, 6)
    sheet = page.locator(".sheet").first
    boxes = [card.bounding_box() for card in sheet.locator(".frame").all()]
    sizes = [
        (round(b["width"] / PIXELS_PER_MM, 1), round(b["height"] / PIXELS_PER_MM, 1)) for b in boxes
    ]
    assert sizes == [(63.5, 88.9)] * 9
    marks = [mark.bounding_box() for mark in sheet.locator(".cut.down").all()]
    edges = [box["x"] for box in boxes[:3]] + [boxes[2]["x"] + boxes[2]["width"]]
    assert [mark["x"] + mark["width"] / 2 for mark in marks] == pytest.approx(edges, abs=0.5)


@pytest.mark.parametrize("book", BOOKS)
def test_no_books_text_is_cut_off(printed, visit, book):
    faces = visit(printed(book, "--one-each").as_uri()).locator(".face")
    assert faces.count() > 15 and faces.evaluate_all(OVERFLOWING) == []


def test_nine_hundred_characters_fit_a_card(printed, visit, variant):
    text = ("Whenever a rival draws, you may look at it. " * 21)[:900]
    page = visit(printed(variant(f'extend card "Pear":\n    text = "{text}"')).as_uri())
    assert page.locator(".face").evaluate_all(OVERFLOWING) == []


def test_a_variant_prints_what_it_changes(printed, variant):
    house = variant(
        '# Pears cost more.\nextend card "Pear":\n    price = 2\n\ncard "Fig": Seed, 2 copies\n    price = 1\n\n'
        'remove card "Quince"\nremove test "each holds one of each"\n\n'
        "# A rest earns a coin.\nafter rest: me.coins += 1\n"
    )
    path = printed(house)
    assert names(path) == {"Pear": 3, "Fig": 2}
    for words in (
        "Take out Pear ×3, Quince ×2.",
        "Put in Pear ×3, Fig ×2.",
        "A rest earns a coin.",
    ):
        assert words in path.read_text("utf-8")
    assert names(printed(house, "--all")) == {"Apple": 3, "Pear": 3, "Fig": 2}


def test_a_new_cards_own_rule_is_left_to_its_text(printed):
    page = printed(HOUSE_RULES / "cpu" / "tunnel.rules").read_text("utf-8")
    assert "pass the first daemon" in page and "instead of defend" not in page


def test_an_options_handout_gives_both_values(printed):
    path = printed(HOUSE_RULES / "cpu" / "fifteen-cycles.rules")
    assert "Starting cycles: 15, not 10." in path.read_text("utf-8") and not names(path)


def test_a_long_house_rule_still_takes_one_page(printed, visit, variant):
    hooks = [
        f"# {'Wordy rule number ' * 9}{n}.\nafter rest: me.coins += {n}\n" for n in range(1, 40)
    ]
    page = visit(printed(variant("\n".join(hooks))).as_uri())
    assert pages(page, "Letter") == 1
    assert page.locator(".handout").evaluate_all(OVERFLOWING) == []
    assert "more changes" in page.locator("li").last.text_content()


def test_an_authors_text_stays_text(printed, visit, variant):
    hostile = "<img src=x></span>'&amp;"
    house = variant(
        f'# {hostile}\nafter rest: say "{hostile}"\ncard "{hostile}": Seed\n    price = 1\n    text = "{hostile}"'
    )
    page = visit(printed(house).as_uri())
    assert page.locator(".name, .text").all_text_contents() == [hostile] * 2
    assert page.locator("img").count() == 0


def test_what_cannot_be_printed_gets_a_reason(shell):
    Path("bare.rules").write_text('game "Bare"\nplayers 1\nplay: finish "done"\n')
    assert "no cards to print" in shell("print", "bare.rules", status=2).output
    assert ".html" in shell("print", "orchard.rules", "--out", "orchard.rules", status=2).output
