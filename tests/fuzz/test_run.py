"""The command and its report: the same on any workers, and never lost."""

import functools
import json
import os
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import ruledeck
from ruledeck import paths
from ruledeck.fuzz import fuzz
from ruledeck.fuzz.search import batches
from ruledeck.ui.cli import build_app

BROKEN = paths.ROOT / "examples" / "broken"
STALE_SUIT = str(BROKEN / "stale-suit.rules")
GAMES = 60
EFFORT = 3000


@pytest.fixture(autouse=True)
def less_effort(monkeypatch, tmp_path):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", EFFORT)
    monkeypatch.chdir(tmp_path)


@functools.cache
def report_alone():
    """What one undisturbed process reports, for the other ways of running to agree with."""
    report = fuzz(ruledeck.load(STALE_SUIT), games=GAMES).as_json()
    assert report["findings"]
    return report


def run(*arguments):
    return CliRunner().invoke(build_app(["fuzz"]), ["fuzz", "--jobs", "1", *map(str, arguments)])


def test_the_json_has_the_promised_fields(failures):
    result = run(STALE_SUIT, "--games", 100, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["games"], report["unfinished"]) == (1, 100, 0)
    assert report["moves"] > 100
    assert report["coverage"]["rules"] == {"reached": 7, "total": 7}
    assert report["coverage"]["statements"] == {"reached": 22, "total": 22}
    assert report["coverage"]["unreached"] == []
    (finding,) = report["findings"]
    assert (finding["kind"], finding["line"]) == ("invariant", 52)
    assert finding["moves"][-2].startswith("play 8")
    assert finding["test_file"].startswith("findings")
    assert finding["message"] in failures(finding["test_file"])[0]


def test_a_sound_game_exits_with_0_and_writes_nothing(tmp_path):
    result = run("kuhn", "--games", 50)
    assert result.exit_code == 0
    assert "Kuhn poker: no findings in 50 games" in result.stdout
    assert "2 to 4 players" in result.stdout
    assert "3 players" in run("kuhn", "--games", 5, "--players", 3).stdout
    assert list(tmp_path.iterdir()) == []


def test_unfinished_games_are_a_warning_unless_strict():
    result = run("hearts", "--games", 3, "--max-moves", 20)
    assert result.exit_code == 0
    assert "3 of 3 games had not ended after 20 moves" in result.stdout
    assert run("hearts", "--games", 3, "--max-moves", 20, "--strict").exit_code == 1


def test_seconds_end_a_run_even_in_an_endless_game(game_of):
    game = game_of(
        "players 1\naction go\nphase turn: offer players[0]: go\nplay:\n    repeat: turn"
    )
    report = fuzz(game, seconds=0.2, max_moves=10**12)
    assert (report.games, report.unfinished, report.findings) == (0, 0, ())
    assert report.moves > 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["kuhn", "--seconds", "0"], "above 0"),
        (["kuhn", "--seconds", "nan"], "above 0"),
        (["kuhn", "--players", "9"], "2 to 4 players"),
        (["kuhn", "--out", STALE_SUIT], "not a folder"),
        (["crazy-eights", "--set", "hand_size=40"], "too small"),
        (["kunh"], "did you mean `kuhn`"),
    ],
)
def test_a_wrong_call_is_explained(arguments, words):
    result = run(*arguments)
    assert result.exit_code == 2
    assert words in result.output


def test_player_counts_that_the_rules_refuse_are_left_out():
    report = json.loads(run("crazy-eights", "--set", "hand_size=15", "--games", 4, "--json").stdout)
    assert report["players"] == [2, 3]


def test_awkward_names_survive_the_test_file(game_of, failures, tmp_path):
    game = game_of(
        r"""
        players Zoë, 北
        kind Card
        card "\"A\" \{b\} # [/] \\": Card
        card "two  spaces:": Card, 30 copies
        zone deck: Card hidden = cards(Card)
        zone hand: Card public
        action play(card in hand): nothing
        play:
            shuffle deck
            move deck.top to hand
            offer players[1]: play
            finish "done"
        """,
        'after play(card): assert "odd \\{name\\}": card is "two  spaces:"',
    )
    (finding,) = fuzz(game, games=300, out=tmp_path / "some where").findings
    assert finding.turns == (("北", 'play "A" {b} # [/] \\'),)
    assert "odd {name}" in failures(finding.test_file)[0]


def test_a_variant_of_a_bundled_game_is_written_over_it(failures, tmp_path):
    variant = tmp_path / "no-eights.rules"
    variant.write_text('variant "Few" of crazy_eights\ninvariant "small": count(pile) < 9\n')
    (finding,) = fuzz(ruledeck.load(variant), games=10, out="out").findings
    assert any('"small" does not hold' in failure for failure in failures(finding.test_file))
    variant.write_text('variant "Few" of crazy_eights\n')
    assert failures(finding.test_file) == []


def test_the_report_is_the_same_for_any_number_of_workers():
    game = ruledeck.load(STALE_SUIT)
    assert fuzz(game, games=GAMES, jobs=3).as_json() == report_alone()
    assert fuzz(game, games=GAMES, seed=6, shrink=False).moves != report_alone()["moves"]


def test_the_report_is_the_same_whatever_the_hash_seed():
    script = f"""
import json, ruledeck, ruledeck.fuzz.run as run
run.EFFORT = {EFFORT}
print(json.dumps(run.fuzz(ruledeck.load({STALE_SUIT!r}), games={GAMES}).as_json()))
"""
    other_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    environment = {**os.environ, "PYTHONHASHSEED": other_seed}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, timeout=120)
    assert printed.decode().strip() == json.dumps(report_alone())


def test_the_report_is_the_same_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    game = ruledeck.load(STALE_SUIT)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        remote = fuzz(game, games=GAMES, scheduler=cluster.scheduler_address).as_json()
    assert remote == report_alone()


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_gives_what_was_found(jobs, failures):
    def interrupt(share, note):
        if note.endswith(", 1 finding") and not sent:
            sent.append(signal.raise_signal(signal.SIGINT))

    sent = []
    game = ruledeck.load(STALE_SUIT)
    report = fuzz(game, games=10**9, jobs=jobs, out="out", on_progress=interrupt)
    assert report.interrupted
    assert len(failures(report.findings[0].test_file)) == 1
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def dying_once(game, batch):
    if batch.number == 5 and not os.path.exists("died"):
        open("died", "w").close()
        os.kill(os.getpid(), signal.SIGKILL)
    return batches.play_batch(game, batch)


@pytest.mark.skipif(sys.platform != "linux", reason="the workers must inherit this module")
def test_a_killed_worker_changes_nothing(monkeypatch):
    game = ruledeck.load(STALE_SUIT)
    undisturbed = report_alone()
    monkeypatch.setattr("ruledeck.fuzz.run.play_batch", dying_once)
    monkeypatch.setattr("threading.active_count", lambda: 1)
    assert fuzz(game, games=GAMES, jobs=2).as_json() == undisturbed
    assert os.path.exists("died")
