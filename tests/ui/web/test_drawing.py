"""How a view becomes a table: what lies where, and what can be clicked."""

from pathlib import Path

import pytest
from attrs import asdict

from ruledeck.engine import Piece
from ruledeck.ui.web.drawing import questions, scenes
from ruledeck.ui.web.drawing.sight import Onlooker
from ui.web.tables import BOOKS, cards, load, orchard, scripted_game

EXAMPLES = sorted((Path(__file__).parents[3] / "examples" / "games").glob("*.rules"))


def drawn(state):
    scene, layout = scenes.scene_at([state], 0, state.player, is_asked=True)
    assert scene.failure == ""
    return asdict(scene.table), questions.question(state, layout, False)


def cells(table):
    return {cell["name"]: cell for row in table["boards"][0]["rows"] for cell in row["cells"]}


@pytest.mark.parametrize(
    "name", [*BOOKS, "leduc", "crazy-eights", *EXAMPLES], ids=lambda n: Path(n).stem
)
def test_every_piece_that_a_move_names_can_be_clicked(name):
    game = load(name)
    state = game.start(1, log=True)
    for number, played in enumerate(scripted_game(game, 1, 60)[0]):
        if number % 10 == 0:
            _, question = drawn(state)
            for move, choice in zip(state.moves(), question.moves, strict=True):
                words = move.value[1 + move.value[0].given :] if move.action else [move.value]
                names_a_piece = any(type(each) is Piece for each in words)
                assert any(step.targets for step in choice.steps) or not names_a_piece
            assert scenes.scene_at([state], 0, Onlooker.SPECTATOR)[0].failure == ""
        state.apply(played)


def test_zones_lie_before_their_owners_and_squares_make_a_board():
    table, question = drawn(orchard().state)
    assert [(zone["title"], zone["layout"]) for zone in table["shared"]["zones"]] == [
        ("deck", "pile")
    ]
    assert [mat["zones"][0]["layout"] for mat in table["players"]] == ["row", "fan"]
    assert cards(table["players"][0], "hand") == ["Apple", "Pear", "Quince"]
    assert list(cells(table)) == ["a1", "b1", "c1", "a0", "b0", "c0"]
    pear = table["players"][0]["zones"][0]["pieces"][1]["id"]
    steps = next(move.steps for move in question.moves if move.text == "plant Pear c0")
    assert [step.targets for step in steps] == [(), (pear,), (cells(table)["c0"]["id"],)]


def test_a_quiet_supply_is_shown_whole_when_only_some_of_it_can_be_bought():
    state = load("deck-builder").start(1, log=True)
    while not any(move.action == "buy" for move in state.moves()):
        state.apply("done")
    titles = [zone["title"] for zone in drawn(state)[0]["shared"]["zones"]]
    assert "buy Shire" not in state.moves() and "supply Shire" in titles


def test_a_panel_that_draws_part_of_a_board_is_widened_to_the_squares_on_offer(variant):
    house = variant('show "Beds": [["", "b"], ["1", "x"]]')
    table, _ = drawn(orchard(variants=(house,)).state)
    assert len(table["boards"]) == 1
    assert {name: cell["mark"] for name, cell in cells(table).items() if cell["mark"]} == {
        "b1": "x"
    }
    assert list(cells(table)) == ["a1", "b1", "c1", "a0", "b0", "c0"]


def test_a_piece_stands_on_the_square_that_its_variable_names(variant):
    house = variant(
        "kind Gnome:\n    owner: Player\n    var at = Square(2, 1)\n    var facing: Facing = east\n"
        "zone lawn: Gnome quiet = [Gnome(owner: players[1])]\n"
        'show "Beds": [["", "a", "b", "c"], ["1", ".", ".", "."], ["0", ".", ".", "."]]'
    )
    cell = cells(drawn(orchard(variants=(house,)).state)[0])["c1"]
    assert (len(cell["pieces"]), cell["seat"], cell["facing"]) == (1, 1, "east")
