"""`ruledeck simulate`: its figures against known answers, its files, and its refusals."""

import csv
from pathlib import Path

import pytest

import ruledeck
from ruledeck.stats import Lineup, simulate
from ruledeck.workers import Workers


def test_kuhn_poker_has_its_known_values(shell):
    found = shell.json("simulate", "kuhn", "--games", "6000")
    assert (found["games"], found["unfinished"]) == (6000, 0)
    seat, (passes, bets) = (
        found["seats"][0],
        sorted(found["actions"], key=lambda a: a["name"])[::-1],
    )
    for known, figure, name in [
        (1 / 8, seat, "mean_score"),
        (9 / 16, seat, "win_rate"),
        (9 / 4, found["length"], "mean"),
    ]:
        low, high = figure[f"{name}_interval"]
        assert low < known < high and high - low < 0.08
    assert passes["uses"] + bets["uses"] == found["moves"]
    assert bets["win_rate"] > 0.6 > 0.4 > passes["win_rate"]


def test_workers_change_no_figure_and_the_seed_does(shell):
    call = "simulate", "race.rules", "--games", "90", "--seats", "mcts,random", "--budget", "3"
    assert shell.json(*call) == shell.json(*call, "--jobs", "2") != shell.json(*call, "--seed", "1")


def test_an_unfinished_game_is_a_warning_and_never_a_draw(shell):
    call = "simulate", "race.rules", "--games", "20", "--max-moves", "2"
    found = shell.json(*call)
    assert (found["unfinished"], found["draws"], found["moves"]) == (20, 0, 40)
    assert (found["seats"][0]["win_rate"], found["seats"][0]["mean_score"]) == (0, None)
    assert (
        "warning: 20 games had not ended after 2 moves" in shell(*call, "--strict", status=1).stdout
    )


def test_a_failing_rule_is_counted_and_shown(shell):
    file = shell.variant("after boost: assert me.seat == 0")
    found = shell.json("simulate", file, status=1)
    assert 0 < found["failed"] < found["games"] == 200
    assert "house.rules:2" in found["first_failure"]["message"]
    assert "A rule failed in" in shell("simulate", file, status=1).stdout


def test_an_advantage_is_named_only_when_luck_does_not_explain_it(shell):
    assert "Seat A has an advantage" in shell("simulate", "race.rules", "--set", "goal=3").stdout
    assert "No seat has an advantage" in shell("simulate", "race.rules", "--games", "20").stdout


def test_an_advantage_in_going_first_shows_though_a_lot_decides_who_does(shell):
    play = """replace play:
    let first = random(players)
    offer first: walk
    finish "home": winners [first]"""
    text = shell("simulate", shell.variant(play)).stdout
    assert "Seat A has" not in text and "The first player has an advantage over place 2" in text
    assert [place["win_rate"] for place in shell.json("simulate", "house.rules")["places"]] == [
        1,
        0,
    ]


def test_cards_and_actions_that_go_unused_are_listed(shell):
    text = shell("simulate", shell.variant('restrict boost "no": false')).stdout
    assert "Never used: boost." in text
    (nudge,) = shell.json("simulate", "race.rules")["cards"]
    assert nudge["name"] == "Nudge" and 0 < nudge["uses"] == nudge["users"] < 400
    assert nudge["win_rate"] < 0.5


def test_alternating_bots_each_get_both_seats(shell):
    call = "simulate", "race.rules", "--games", "40", "--seats", "mcts,random", "--alternate"
    found = shell.json(*call, "--set", "goal=3", "--csv", "games.csv")
    rows = list(csv.DictReader(Path("games.csv").read_text("utf-8-sig").splitlines()))
    assert [row["bot_A"] for row in rows[:3]] == ["mcts", "random", "mcts"]
    assert (
        found["bots"][0]["wins"] == sum(row[f"bot_{row['winners']}"] == "mcts" for row in rows) > 20
    )


@pytest.mark.parametrize(
    ("sweep", "values"),
    [
        ("sixes", ["count", "reroll"]),
        ("goal=3..5,40", ["3", "4", "5", "40"]),
        ("players", ["2", "3"]),
    ],
)
def test_a_sweep(shell, sweep, values):
    found = shell.json("simulate", "race.rules", "--games", "30", "--sweep", sweep)
    assert [run["value"] for run in found["sweep"]] == values and found["games"] == 30 * len(values)
    flag = (
        ["--players", values[-1]]
        if sweep == "players"
        else ["--set", f"{sweep.partition('=')[0]}={values[-1]}"]
    )
    assert (
        found["sweep"][-1]["seats"]
        == shell.json("simulate", "race.rules", "--games", "30", *flag)["seats"]
    )
    assert (
        f"={values[-1]}" in shell("simulate", "race.rules", "--games", "3", "--sweep", sweep).stdout
    )


def test_the_csv_has_a_row_a_game_and_no_formula(shell):
    ending = 'finish "=HYPERLINK(\\"x\\"), ♠": scores {p: -1 / 2 for p in players}'
    shell(
        "simulate", shell.variant(f"after walk:\n    {ending}"), "--games", "12", "--csv", "out.csv"
    )
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [row["game"] for row in rows] == [str(n) for n in range(1, 13)]
    assert ('\'=HYPERLINK("x"), ♠', "-0.5", "A B") in {
        (r["ending"], r["score_A"], r["winners"]) for r in rows
    }


def test_the_profile_puts_a_slow_line_first(shell):
    file = shell.variant(
        "def slow(p: Player) = sum(n * p.distance % 7 for n in 1..4000)\nafter walk: assert slow(me) >= 0"
    )
    call = "simulate", file, "--games", "30"
    found = shell.json(*call, "--profile")
    first = found.pop("profile")[0]
    assert (first["file"], first["line"]) == ("house.rules", 2)
    assert found == shell.json(*call)


def test_an_interrupted_run_keeps_the_games_played():
    with Workers(1) as workers:
        found = simulate(
            ruledeck.load("kuhn"),
            1600,
            Lineup(),
            workers=workers,
            show=lambda _: workers.interrupt(),
        )
    assert found.tally.games == 100


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--seats mtcs", "did you mean `mcts`"),
        ("--seats human,random", "only bots"),
        ("--seats random,mcts --players 3", "2 seats are named, but the game has 3 players"),
        ("--budget 5", "--seats mcts"),
        ("--sweep gaol", "did you mean `goal`"),
        ("--sweep goal", "say which values"),
        ("--sweep goal=1..999999999999", "at most 50"),
        ("--sweep sixes=maybe", "count | reroll"),
        ("--sweep players=0", "2 to 3 players"),
        ("--csv race.rules", "ends in .csv"),
        ("--report nowhere/page.html", "no folder"),
    ],
)
def test_a_wrong_call_is_refused_before_any_game(shell, flags, message):
    assert message in shell("simulate", "race.rules", *flags.split(), status=2).stderr


def test_games_start_from_a_test_and_answer_questions(shell):
    spot = 'test "nearly":\n    given:\n        place(A, goal - 4)\n        place(B, goal - 1)\n    start'
    call = "simulate", shell.variant(spot), "--from", "nearly", "--games", "600"
    won, who = shell.json(*call, "--ask", "A in winners", "--ask", "winners.top")["answers"]
    low, high = won["mean_interval"]
    assert low < 1 / 3 * 1 / 2 < high  # A must sprint, and roll 4 or more
    assert [share["value"] for share in who["shares"]] == ["B", "A"]
    assert "nothing" in shell(*call, "--ask", "nothing_here", status=2).stderr


def test_a_sweep_of_a_cards_field(shell):
    call = "simulate", "race.rules", "--games", "100", "--sweep"
    weak, strong = shell.json(*call, "Nudge.worth=1,12")["sweep"]
    assert (strong["option"], strong["value"]) == ("Nudge.worth", "12")
    assert strong["length"]["shortest"] == 1 < weak["length"]["shortest"]
    assert "did you mean `worth`" in shell(*call, "Nudge.wroth=1", status=2).stderr
    assert "cannot have `worth = red`" in shell(*call, "Nudge.worth=red", status=2).stderr


def test_each_role_of_a_card_counts_apart_under_the_name_that_is_shown(shell):
    Path("roles.rules").write_text("""game "Roles"
players 2
kind Card:
    rank: Int
    shown as "red{this.rank}"
each player:
    zone field: Card public = [Card(1)]
action hit(card in me.field, target in left_of(me).field)
play:
    offer players[0]: hit
    finish "done": winners [players[0]]
""")
    (card,) = shell.json("simulate", "roles.rules", "--games", "10")["cards"]
    assert card["name"] == "red1" and card["uses"] == 20
    assert {each["role"]: each["uses"] for each in card["roles"]} == {
        "hit(card)": 10,
        "hit(target)": 10,
    }


def test_length_leaves_out_capped_games_and_a_seat_that_sits_out_is_eliminated(shell):
    found = shell.json("simulate", "race.rules", "--max-moves", "7")
    assert found["unfinished"] > 0 and found["length"]["mean"] < found["moves"] / found["games"]
    out = 'replace play:\n    for p in players: offer p: walk\n    repeat 3 times:\n        for p in take(players, 2): offer p: walk\n    finish "x": winners [players[0]]'
    for file, share in (("race.rules", 0), (shell.variant(out), 1)):
        measures = shell.json("simulate", file, "--players", "3", "--games", "9")["measures"]
        assert {each["name"]: each["mean"] for each in measures}["early eliminations"] == share
