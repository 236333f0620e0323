"""Lines that save typing: repeats, whole payments, short names, typed numbers and `back`."""

import shutil
from pathlib import Path

import pytest

import ruledeck

PAID = ["buy Lamp", "Half Crown", "Penny", "done"]


@pytest.fixture
def shop(run, folder):
    """Gives what was printed after the last line, and the moves that were made."""
    shutil.copy(Path(__file__).with_name("shop.rules"), folder)

    def shop(*typed, variant=""):
        (folder / "v.rules").write_text(f'variant "V" of "shop.rules"\n{variant}\n')
        output = run("play", "v.rules", "--save", "game.json", typed=typed)
        moves = [text for _, text in ruledeck.restore("game.json").transcript().moves]
        return " ".join(output.rpartition(f"> {typed[-1]}\n")[2].split()), moves

    return shop


@pytest.mark.parametrize(
    ("typed", "moves"),
    [
        (["rest 3"], ["rest"] * 3),
        (["re x2, wave 1"], ["rest", "rest", "wave 1"]),
        (["rest 9"], ["rest"] * 5),
        (["rest 0"], []),
        (["wave 7"], []),
        (["buy 2"], []),
        (["buy lamp half crown penny"], PAID),
        (["buy la with half and pen"], PAID),
        (["buy lamp", "half penny"], PAID),
        (["buy lamp half penny, rest"], [*PAID, "rest"]),
        (["buy lamp groat"], ["buy Lamp", "Groat"]),
        (["buy lamp half shilling"], []),
        (["buy lamp groat groat"], []),
        (["buy lamp", "groat", "back"], ["buy Lamp"]),
        (["rest", "buy lamp", "groat", "back", "back", "back"], ["rest"]),
    ],
)
def test_what_a_line_plays(shop, typed, moves):
    assert shop(*typed)[1] == moves


def test_numbers_on_one_line_are_those_of_the_list_shown(shop):
    listed = shop("buy lamp")[0].partition("Pay 4 with")[2]
    first, second = (listed.partition(f" {name}")[0].split()[-1] for name in ("Groat", "Half"))
    assert shop("buy lamp", f"{first} {second}")[1] == ["buy Lamp", "Groat", "Half Crown", "done"]


@pytest.mark.parametrize("typed", ["buy ember", "bu em", "buy e e", "why buy emb"])
def test_a_refused_move_that_is_cut_short_gives_the_rules_reason(shop, typed):
    assert "that costs 20" in shop(typed)[0]


def test_a_number_that_is_not_listed_can_be_typed(shop):
    variant = 'replace action rest: me.rests = choose(me, "How long?", typed(1..5000))'
    assert "any number from 1 to 5000" in shop("rest", variant=variant)[0]
    assert shop("rest", "4321", variant=variant)[1] == ["rest", "4321"]


def test_a_move_shows_its_price_and_its_card(shop):
    assert "buy Lamp charge 4 Lights a way." in shop("back")[0]


def test_help_gives_the_games_own_rules_and_terms(shop):
    assert "Goal: Rest five times. Shop until you are tired." in shop("help rules")[0]
    assert "ware Something on the shelf." in shop("help wares")[0]
    assert "How often you have sat down." in shop("help rests")[0]
    assert "Lights a way." in shop("help lamp")[0]
    assert "no action, term or command called `xyzzy`" in shop("help xyzzy")[0]


def test_a_card_leaves_out_the_columns_that_it_leaves_empty(shop):
    assert shop("card lamp")[0].startswith("Lamp Ware price 4 Lights a way.")


def test_a_hint_has_a_reason(shop):
    assert " because " in shop("hint")[0]
