"""Each variant has one planted line at fault, marked `# here`, among lines that are not."""

import json

import pytest

from ruledeck.fuzz import fuzz


@pytest.fixture(autouse=True)
def less_effort(monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 3000)


SHOP = """
players 2
var visits = 0
each player:
    var coins = 2
    var hats = 0
def fee = 0
to pay(p: Player, n: Int): p.coins -= n
action shop:
    require funds "you have no coin": me.coins >= 1
    pay(me, 1 + fee)
    me.hats += 1
action sell:
    require "you have no hat": me.hats > 0
    me.hats -= 1
action leave
phase turn(p: Player):
    repeat:
        let taken = offer p: shop, sell, leave
        if taken is leave: return
play:
    for p in players: turn(p)
    finish "closed"
invariant "no debts" for p in players: p.coins >= 0
"""

INNOCENT = "\nbefore turn: visits += 1\n"

FAULTS = {
    "a write": ("invariant", "after shop:\n    say \"Thanks\"\n    me.coins -= 2  # here"),
    "a call that writes": ("invariant", "after shop: pay(me, 2)  # here"),
    "a modify": ("invariant", "modify fee: 2  # here"),
    "a waive": ("invariant", "waive funds of shop if me.hats == 2  # here"),
    "a write for another player": (
        "invariant",
        "before shop: left_of(me).coins += 1\nafter shop if me.seat == 0: me.coins -= 2  # here",
    ),
    "a restriction": ("stuck", 'restrict leave, sell "stay": me.coins > 0  # here'),
    "a refund": (
        "repeat",
        "after sell: me.coins += 1  # here",
    ),
    "a division": ("error", "after shop: visits = 4 // me.coins  # here"),
}  # fmt: skip


def lines_of(finding):
    return [each.span.source.line(each.span.line) for each in finding.suspects]


@pytest.mark.parametrize("fault", FAULTS)
def test_the_line_at_fault_is_the_only_suspect(fault, game_of):
    kind, variant = FAULTS[fault]
    (finding,) = fuzz(game_of(SHOP, variant + INNOCENT), games=30, max_moves=50).findings
    assert finding.kind == kind
    (line,) = lines_of(finding)
    assert line.endswith("# here")


def test_the_story_marks_where_it_acted_and_the_json_names_it(game_of):
    report = fuzz(game_of(SHOP, "after shop: me.coins -= 2" + INNOCENT), games=30)
    marked = [line.strip() for line in str(report).splitlines() if "<-" in line]
    assert marked == ["A's coins drop from 1 to -1  <- [1]"]
    (finding,) = json.loads(json.dumps(report.as_json()))["findings"]
    (suspect,) = finding["suspects"]
    assert (suspect["file"].endswith("variant 0.rules"), suspect["line"]) == (True, 2)
    assert [finding["story"][step] for step in suspect["steps"]] == [marked[0][:-8]]


def test_without_a_variant_the_last_writer_is_the_suspect(game_of):
    (finding,) = fuzz(game_of(SHOP.replace("fee = 0", "fee = 2")), games=30).findings
    assert lines_of(finding) == ["to pay(p: Player, n: Int): p.coins -= n"]


SOLVENT = 'invariant "no hat on credit" for p in players: p.hats < 2 or p.coins >= 0\n'


def test_one_line_that_breaks_two_invariants_is_one_finding(game_of):
    game = game_of(SOLVENT + SHOP, "after leave: me.coins -= 3")
    (finding,) = fuzz(game, games=60).findings
    assert (finding.cause, finding.moves) == ('invariant "no debts"', ["leave"])
    assert [other.cause for other in finding.others] == ['invariant "no hat on credit"']


def test_two_lines_at_fault_are_two_findings(game_of):
    variant = "after leave if me.hats == 2: me.coins -= 1\nafter sell: me.coins -= 2"
    assert len(fuzz(game_of(SOLVENT + SHOP, variant), games=100).findings) == 2


MARKET = """
players 2
kind Card:
    rank: Int
zone stock: Card hidden = [Card(rank: r) for r in 1..4]
def price = 2
def next_cards = take(stock, 2)
def extra = 0
show "Price": price + extra + count(next_cards)
action buy:
    require "it is too dear": price + extra < 3
action leave
play:
    shuffle stock
    offer players[0]: buy, leave
    finish "closed"
"""
HARMLESS = "\nmodify price: it + 0\nreplace def next_cards = take(stock, 3)\n"


@pytest.mark.parametrize(
    "fault",
    [
        "modify extra if stock.top.rank > 2: it + 1  # here" + HARMLESS,
        "modify price: it + stock.top.rank // 3  # here" + HARMLESS,
        "replace def extra = stock.top.rank // 3  # here\nmodify price: it + 0",
    ],
    ids=["a guard", "a value", "a def"],
)
def test_a_leak_that_shows_in_several_places_is_one_finding_with_its_origin(fault, game_of):
    (finding,) = fuzz(game_of(MARKET, fault), games=30).findings
    assert finding.kind == "leak" and finding.others
    (line,) = lines_of(finding)
    assert line.endswith("# here")
