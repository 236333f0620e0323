"""`--debug`, `--from` and `ruledeck replay`."""

import io

import pytest

import ruledeck
from ruledeck.session import Setup
from ruledeck.ui.terminal.context import Context
from ruledeck.ui.terminal.dispatch import execute
from ruledeck.ui.terminal.layout.screen import Screen

DEBUG = ["--debug"]
LIT = ("play", "market.rules", "--from", "lamp is lit", "--debug")


def test_an_author_sees_everything(play):
    assert "hand Lamp, [red]:fire:" in play("table", flags=DEBUG)
    assert play("[c.price for c in B.hand]", flags=DEBUG).startswith("2, 1")
    assert "did you mean `hand`" in play("B.hnad", flags=DEBUG)


def test_a_statement_is_a_step_that_is_saved_and_undone(play):
    assert "A (you) coins 7" in play("A.coins = 7", flags=DEBUG)
    assert "A (you) coins 2" in play("A.coins = 7", "undo", flags=DEBUG)
    play("A.coins = roll(6)", "work", "save game.json", flags=DEBUG)
    state = ruledeck.restore("game.json")
    state.apply("0")
    state.save("later.json")
    assert ruledeck.restore("later.json").view(None) == state.view(None)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("A.coins = -1", "nobody is in debt"),
        ("A.coins = 1 // 0", "by zero"),
        ("turn(B)", "may not ask"),
    ],
)
def test_a_statement_that_fails_changes_nothing(play, line, problem):
    assert problem in play(line, flags=DEBUG)
    assert "A (you) coins 2" in play(line, "table", flags=DEBUG)


def test_trace(play):
    assert "hook" not in play("stock apple", flags=DEBUG)
    told = play("trace", "stock apple", flags=DEBUG)
    assert "hook after stock(A, Apple) market.rules:" in told and "call window" not in told
    assert "call window(B)" in play("trace all", "stock apple", flags=DEBUG)


def test_from_a_test_keeps_its_seats_and_options_and_can_undo_its_moves(run):
    output = run(*LIT, typed=["target", "undo"])
    assert "Bob: Respond?" in output and "> target\n9\n" in output
    assert "Ann to move" in output.rpartition("> undo")[2]


class Author:
    """A session in which the rules file can be edited between lines."""

    def __init__(self, folder, test="known hands"):
        self.path, self.output = folder / "market.rules", io.StringIO()
        setup, screen = Setup(["human"], debug=True), Screen(self.output, 200)
        session, _ = setup.from_test(ruledeck.load("market.rules"), test)
        self.context = Context(session, setup, screen, is_terminal=False)

    def edit(self, old, new):
        assert old in self.path.read_text()
        self.path.write_text(self.path.read_text().replace(old, new))

    def type(self, *lines):
        start = self.output.tell()
        for line in lines:
            execute(self.context, line)
        return " ".join(self.output.getvalue()[start:].split())


def test_reload_replays_the_game_under_the_edited_rules(folder):
    author = Author(folder)
    author.type("work", "1", "decline")
    author.edit("kept // divisor", "kept * 10")
    assert "replayed 3 moves" in author.type("reload")
    assert author.type("A.coins") == "12"


def test_reload_stops_where_a_move_is_no_longer_legal_and_can_go_on_later(folder):
    author = Author(folder)
    author.type("walk a 1", "decline", "stock lamp", "decline")
    author.edit("var coins = 2", "var coins = 1")
    told = author.type("reload")
    assert "move 3, `stock Lamp`, is no longer legal: Lamp costs 2" in told
    assert "The game is saved" in told and "replayed 2 moves" in told
    author.edit("var coins = 1", "var coins = 5")
    assert "replayed 4 moves" in author.type("reload")


def test_reload_warns_of_skipped_cards(folder):
    author = Author(folder)
    (folder / "spare.csv").write_text("name\n")
    with open(folder / "market.rules", "a") as rules:
        rules.write('kind Spare\ncards Spare from "spare.csv"\n')
    assert "warning: this table has a header and no cards (spare.csv:1" in author.type("reload")


def test_reload_of_broken_rules_keeps_the_game(folder):
    author = Author(folder)
    author.type("work")
    author.edit("var coins = 2", "var coins = = 2")
    assert "the game is as it was" in author.type("reload")
    assert author.type("prompt") == "Keep how many?"


def test_reload_takes_up_an_edited_test(folder):
    author = Author(folder, "lamp is lit")
    author.edit("    start at turn(Ann)", "    given: Ann.coins = 8\n    start at turn(Ann)")
    author.type("reload")
    assert author.type("Ann.coins") == "6"


@pytest.mark.parametrize(
    ("call", "typed"),
    [
        (LIT, ["Bob.coins = roll(6)"]),
        (("play", "market.rules", "--seed", "4", "--set", "target=7", "--debug"), ["work", "0"]),
        (("play", "market.rules", "--seats", "random", "--seed", "-4", "--debug"), []),
        (("play", "cpu", "--seats", "random", "--seed", "1", "--max-moves", "60", "--debug"), []),
    ],
)
def test_a_game_saved_as_a_test_passes(run, folder, call, typed):
    (folder / "kept").mkdir()
    output = run(*call, typed=[*typed, "save kept/story.rules"])
    assert "Written" in output and "look it over" not in output
    assert "1 passed" in run("test", "kept/story.rules", "--only", "story")


def test_a_failure_saved_as_a_test_fails_until_it_is_mended(play, run, folder):
    variant = folder / "zero.rules"
    variant.write_text('variant "Zero" of "market.rules"\nbefore work: divisor = 0\n')
    play("work", "1", "save bug.rules", flags=["zero.rules", "--debug"], status=1)
    assert "division by zero" in run("test", "bug.rules", "--only", "bug", status=1)
    story = run("replay", "bug.rules", status=1)
    assert story.index("A: work.") < story.index("Then `1` fails") < story.index("by zero")
    variant.write_text('variant "Zero" of "market.rules"\n')
    run("test", "bug.rules", "--only", "bug")


def test_replay_tells_all_or_what_one_seat_saw(play, run):
    play("stock apple", "save game.json")
    assert "Lamp and [red]:fire: go from the deck" in " ".join(run("replay", "game.json").split())
    seen = run("replay", "game.json", "--seat", "a")
    assert "A: stock Apple." in seen and "Lamp" not in seen
    assert "the seats are A, B" in run("replay", "game.json", "--seat", "Z", status=2)


def test_replay_steps_both_ways(play, run):
    play("stock apple", "decline", "walk b 2", "save game.json")
    screens = run("replay", "game.json", "--step", typed=["n", "end", "back", "0"]).split("replay>")
    assert [f"Move {n} of 3" in s for n, s in zip((0, 1, 3, 2, 0), screens, strict=True)] == [
        True
    ] * 5
    assert "A: stock Apple." in screens[1] and "B walks to b2" in screens[2]
