"""`ruledeck balance` finds a planted card, leaves equal ones alone, and measures known effects."""

from pathlib import Path
from random import Random

import pytest

import ruledeck
from ruledeck.bots import Policy
from ruledeck.engine import Inspector
from ruledeck.stats.balance.restrictions import TAKEN, Restricted
from ruledeck.stats.tally import UseKey

GEMS = """game "Gems"
players 2
kind Gem:
    worth: Int
cards Gem:
    | name  | worth | copies |
    | Amber | 2     | 6      |
    | Jade  | 2     | 6      |
    | Opal  | 2     | 6      |
    | Ruby  | 2     | 6      |
each player:
    zone purse: Gem public
    var points = 0
to gain(p: Player, gem: Gem):
    move gem to p.purse
    let luck = roll(6)
    p.points += gem.worth + luck
"""
END = '    finish "end": scores {p: p.points for p in players}\n'
SHOP = f"""{GEMS}zone shop: Gem public = cards(Gem)
action buy(gem in shop): gain(me, gem)
play:
    repeat 3 times:
        for p in players: offer p: buy
{END}"""
# Whoever is ahead draws a card more, so those who drew any given card win more than those who did not.
DECK = f"""{GEMS}zone deck: Gem hidden = cards(Gem)
action draw: gain(me, deck.top)
play:
    shuffle deck
    repeat 2 times:
        for p in players: offer p: draw
    for p in [p for p in players if p.points > left_of(p).points]:
        repeat 3 times: offer p: draw
{END}"""


@pytest.fixture
def judged(shell, monkeypatch):
    monkeypatch.setenv("RULEDECK_TRAINING_MOVES", "12000")

    def run(rules, amendment, *flags):
        Path("gems.rules").write_text(rules)
        found = shell.json("balance", shell.variant(amendment, of="gems"), "--games", "900", *flags)
        return {each["name"]: each for each in found["cards"] + found["actions"]}

    return run


def labelled(found, *labels):
    return [name for name, each in found.items() if each["verdict"] in labels]


@pytest.mark.parametrize(
    ("rules", "method"), [(SHOP, "chosen"), (DECK, "dealt")], ids=["shop", "deck"]
)
def test_a_card_made_too_strong_is_singled_out_and_no_equal_card_is(judged, rules, method):
    found = judged(rules, 'extend card "Opal":\n    worth = 6')
    assert labelled(found, "too strong") == ["Opal"] == list(found)[:1]
    assert found["Opal"]["method"] == method and found["Opal"]["effect_interval"][0] > 0.1
    equal = judged(rules, "")
    assert labelled(equal, "too strong", "weak", "never worth it") == []
    assert all(abs(each["effect"]) < 0.08 for each in equal.values())


def test_a_move_that_only_loses_points_is_never_worth_it(judged, shell):
    waste = "action waste: nothing\nreplace play:\n    repeat 3 times:\n        for p in players: offer p: buy, waste\n"
    found = judged(SHOP, waste + END)
    assert labelled(found, "never worth it") == ["waste"] and labelled(found, "needed") == ["buy"]
    # Its own row is near zero, since the bots avoid it, so the report gives the evidence.
    text = shell("balance", "house.rules", "--games", "300").stdout
    assert "A player made to take `waste` wins less, by" in text


def test_kuhn_pokers_cards_have_their_known_worth(shell):
    """Random play shows down 5 games in 8. A king wins those, and the other cards 1 in 4."""
    found = shell.json("balance", "kuhn", "--seats", "random", "--games", "1500")
    effects = sorted(card["effect_interval"] for card in found["cards"])
    for (low, high), known in zip(effects, (-15 / 32, 0, 15 / 32), strict=True):
        assert (low + high) / 2 == pytest.approx(known, abs=0.06) and high - low < 0.1


def test_the_report_has_a_chart_and_workers_change_nothing(shell):
    Path("gems.rules").write_text(SHOP)
    call = "balance", "gems.rules", "--games", "60"
    text = shell(*call, "--report", "page.html").stdout
    assert "●" in text and "image/svg+xml" in Path("page.html").read_text()
    assert text == shell(*call, "--jobs", "2").stdout


@pytest.mark.parametrize(
    ("interest_in_waiting", "share_bought"),
    [(20, 1), (90, 0.25)],  # the three other gems have an interest of 30 between them
)
def test_a_bot_that_is_barred_from_a_card_buys_another_if_it_still_likes_buying_best(
    tmp_path, interest_in_waiting, share_bought
):
    rules = SHOP.replace("offer p: buy", "offer p: buy, wait")
    hint = f"modify interest(m) if m is wait: {interest_in_waiting}"
    path = tmp_path / "gems.rules"
    path.write_text(f"{rules}action wait\n{hint}\n")
    state = ruledeck.load(path).start(0)
    moves = [str(move) for move in state.moves()]
    banned = {UseKey("card", "Ruby", TAKEN)}
    restricted = Restricted(
        lambda _: moves.index("buy Ruby"),
        Policy(),
        Inspector(state),
        set(),
        Random(0),
        banned,
        None,
    )
    made = [moves[restricted(state)] for _ in range(200)]
    assert set(made) - {"wait"} == {"buy Amber", "buy Jade", "buy Opal"}
    assert 1 - made.count("wait") / len(made) == pytest.approx(share_bought, abs=0.1)
