"""What is drawn: the table, the story and the list of moves."""

import random
import re

import pytest
from rich.cells import cell_len

import ruledeck
from ruledeck import paths

FIRST_SCREEN = """
━━ Market  turn (A) ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━
Shared   deck 4 cards
B (random)   coins 2   hand 2 cards
A (you)   coins 2
  hand  Apple, Apple Pie
Map
   a b
 1 X .
 2 . O
── What happened ───────────────────────────────────────────────────────────────
  The deck is shuffled. Apple and Apple Pie go from the deck to A's hand. 2
    cards go from the deck to B's hand.
turn (A)
Goal: Be ahead when the game ends, with "sold out".
`help rules` explains the game.
── A to move ───────────────────────────────────────────────────────────────────
    stock: Puts a card on your stall.
 1  stock Apple  Crisp.
 2  work         Rolls a die for coins, and may keep them.
 3  walk …       Walks to a square.
"""


def test_the_first_screen(play):
    assert play(seats="human,random", whole=True).startswith(FIRST_SCREEN)


def test_the_story_is_what_happened_since_the_seat_last_moved(play):
    told = play("walk a 1", "decline", "stock lamp")
    assert (
        "B: stock Lamp. B's coins drop from 2 to 0. Lamp goes from B's hand to B's stall." in told
    )
    assert "A: walk a 1." in told
    assert "shuffled" not in told and "B: decline" not in told
    assert "B: decline." in play("walk a 1", "decline", "log")


def test_a_cards_name_is_never_markup(play):
    assert "hand Lamp, [red]:fire:" in play("walk a 1")
    assert "Only text [/]" in play("card [red]")


def test_control_characters_do_not_reach_the_terminal(play):
    assert "\x1b" not in play('say "\\u{1b}[2J"', "\x1b[31m", flags=["--debug"], whole=True)


def test_a_long_pile_shows_its_top_until_asked_for(run):
    output = run("play", "crazy-eights", "--debug", "--seats", "human", typed=["table deck"])
    table, _, listed = output.rpartition("> table deck")
    size = int(re.search(r"deck +(\d+) cards; from the top:", table)[1])
    assert listed.count(",") == size - 1 > 20


def test_a_wide_grid_is_cut_into_strips_with_their_coordinates(play, folder):
    (folder / "wide.rules").write_text(
        'variant "Wide" of "market.rules"\n'
        'show "Wide": [[""] + ["c{x}" for x in 1..40], ["row"] + ["手札" for x in 1..40]]\n'
    )
    lines = play(flags=["wide.rules"], whole=True).partition("The game is saved")[0].split("\n")
    assert max(map(cell_len, lines)) <= 80
    assert [line.count("手札") for line in lines if line.startswith(" row")] == [15, 15, 10]


@pytest.mark.parametrize("name", paths.bundled_games())
def test_every_game_fits_80_columns(name, run):
    state, chance = ruledeck.load(name).start(1), random.Random(1)
    while not state.over and state.moves_made < 30:
        state.apply(chance.choice(state.moves()))
    state.save("game.json")
    typed = ["help actions", "table all", "moves", "card", "explain", "log", "undo", *["1"] * 3]
    lines = run("play", "game.json", "--seats", "human", typed=typed).split("\n")
    assert len(lines) > 40
    assert [x for x in lines if cell_len(x) > 80 and not x.startswith("ruledeck play")] == []


@pytest.mark.parametrize(("name", "corner"), [("netwar", "13"), ("windows93", "10")])
def test_boards_are_grids_with_coordinates(name, corner, run):
    rows = [line.split() for line in run("play", name, "--seats", "human").split("\n")]
    top = next(n for n, row in enumerate(rows) if row[:3] == ["a", "b", "c"])
    assert rows[top + 1][:2] == [corner, "."]


def test_a_move_says_whose_piece_it_names(play, folder):
    (folder / "spy.rules").write_text(
        'variant "Spy" of "market.rules"\n'
        "action spy(card in [p.hand[0] for p in players]) is Main: reveal card\n"
    )
    listed = play("moves spy", flags=["spy.rules"])
    assert "spy Apple (yours)" in listed and "spy B.hand[1] (B's)" in listed


def test_a_bots_long_turn_is_told_in_a_few_lines(run):
    flags = ["--seed", "3", "--seats", "human,random", "--auto", "all"]
    told = run("play", "cpu", *flags, typed=["idle 10"]).rpartition("\n  B: ")[2]
    assert 0 < len(told.partition("── A")[0].splitlines()) <= 6
    assert "B's free drops" not in told
    assert "B's free drops" in run("play", "cpu", *flags, typed=["idle 10", "log"])


def test_a_card_within_a_unit_is_said_to_be_on_its_cell(run):
    flags = ["--debug", "--from", "the board shows current numbers"]
    assert "In cell e6: Great Wyrm" in run("play", "netwar", *flags, typed=["card great wyrm"])


def test_a_flag_to_type_is_not_broken_over_lines(run):
    output = run("play", "cpu", "--seats", "human", typed=["help rules"])
    assert "`--set runs_per_binary=once_per_turn`" in output
    assert "Actions: decline" in output and ".effect" not in output
