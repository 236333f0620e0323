"""Saved games: what they keep, what outlives them, and how a bad one is refused."""

import gzip
import json
import os
import pickle
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruledeck
from engine.records.make_golden import facts
from ruledeck import paths
from ruledeck.engine import saves

HERE = Path(__file__).parent
MARKET = HERE.parents[1] / "ui" / "terminal" / "market.rules"
GOLDEN = sorted(HERE.glob("v*/*.json.gz"))


def played(game, moves, seed=1):
    state, chance = game.start(seed), random.Random(seed)
    while not state.over and state.moves_made < moves:
        state.apply(chance.choice(state.moves()))
    return state


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    state = ruledeck.load(MARKET).start(1)
    for move in ("work", "0", "decline"):
        state.apply(move)
    path = tmp_path_factory.mktemp("saves") / "sound.json"
    state.save(path)
    return path


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_golden_save_opens_at_its_position_and_plays_on(path):
    expected = path.with_name(path.name.replace(".json.gz", ".expected.json"))
    state = ruledeck.restore(path)
    assert facts(state) == json.loads(expected.read_text(encoding="utf-8"))
    state.apply(state.moves()[0])


def test_a_save_keeps_the_semantics_that_it_was_played_under(tmp_path):
    def made(state):
        return facts(state)["vars"][""]["made"]

    old = ruledeck.restore(HERE / "v1" / "doublers.json.gz")
    old.save(tmp_path / "again.json")
    assert made(old) == made(ruledeck.restore(tmp_path / "again.json")) == "16"
    assert made(pickle.loads(pickle.dumps(old))) == "16"
    assert made(ruledeck.restore(HERE / "v2" / "doublers.json.gz")) == "4"


def test_a_save_reads_its_tables_as_they_were_read():
    """Both have a `Qty` column and a `# Sideboard`."""

    def names(path):
        zones = facts(ruledeck.restore(HERE / path))["zones"][""]
        return sorted(zones["deck"] + zones["pile"])

    assert names("v1/quantities.json.gz") == ["Badger"] * 2 + ["Owl"] * 3
    assert names("v2/workbook.json.gz") == ["Badger"] * 4 + ["Owl"] * 2


def test_every_bundled_game_has_a_golden_save():
    names = {path.name.removesuffix(".json.gz") for path in GOLDEN}
    assert names >= set(paths.bundled_games())


def test_a_game_saved_at_any_decision_plays_on_as_it_would_have(tmp_path):
    state, chance, path = (
        ruledeck.load(MARKET, players=3, options={"target": 99}).start(5),
        random.Random(5),
        tmp_path / "g",
    )
    copy, prompts = state.clone(), set()
    for _ in range(30):
        copy.save(path)
        copy = ruledeck.restore(path)
        assert all(copy.view(seat) == state.view(seat) for seat in (0, 1, 2, None))
        prompts.add(state.prompt)
        move = str(chance.choice(state.moves()))
        state.apply(move)
        copy.apply(move)
    assert "Keep how many?" in prompts


def test_a_finished_game_keeps_its_result(tmp_path):
    state = played(ruledeck.load("hearts"), 100)
    state.save(tmp_path / "g.json")
    assert state.over and ruledeck.restore(tmp_path / "g.json").result == state.result


def test_it_opens_after_its_files_have_changed_or_gone(tmp_path):
    rules = tmp_path / "rules"
    rules.mkdir()
    shutil.copy(MARKET, rules)
    (rules / "more.csv").write_text("name,price\nPlum,1\n")
    (rules / "deck.txt").write_text("2 Plum\n")
    (rules / "more.rules").write_text(
        'variant "More" of "market.rules"\ncards Card from "more.csv"\n'
        "option spare: List of Design of Card = []\nzone box: Card = spare\n"
    )
    options = {"target": 30, "spare": rules / "deck.txt"}
    state = played(ruledeck.load(rules / "more.rules", options=options), 9)
    state.save(tmp_path / "game.json")
    (rules / "more.csv").write_text("name,price\nPear,9\n")
    assert ruledeck.restore(tmp_path / "game.json").view(None) == state.view(None)
    shutil.rmtree(rules)
    assert ruledeck.restore(tmp_path / "game.json").view(None) == state.view(None)


def test_the_recorded_chance_outranks_the_seed(sound, tmp_path):
    fields = json.loads(sound.read_text()) | {"seed": 99}
    (tmp_path / "g.json").write_text(json.dumps(fields))
    assert ruledeck.restore(tmp_path / "g.json").view(None) == ruledeck.restore(sound).view(None)


def test_a_state_whose_rule_failed_is_restored_to_just_before(tmp_path):
    variant = tmp_path / "zero.rules"
    variant.write_text(f'variant "Zero" of "{MARKET.as_posix()}"\nbefore work: divisor = 0\n')
    state = ruledeck.load(variant).start(1)
    state.apply("work")
    with pytest.raises(ruledeck.RuleError):
        state.apply("1")
    state.save(tmp_path / "g.json")
    assert saves.read(tmp_path / "g.json").failed.text == "1"
    assert ruledeck.restore(tmp_path / "g.json").prompt == "Keep how many?"


def test_an_imagined_state_cannot_be_saved(sound, tmp_path):
    with pytest.raises(ruledeck.UsageError, match="resampled"):
        ruledeck.restore(sound).resample(0, 1).save(tmp_path / "g.json")


def test_a_failed_write_leaves_the_old_file_whole(sound, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = Path(shutil.copy(sound, tmp_path))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ruledeck.UsageError, match="no space left"):
        ruledeck.load("kuhn").start(1).save(path)
    assert path.read_bytes() == sound.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_opens_after_an_editor_has_saved_it(sound, tmp_path, encoding):
    (tmp_path / "g").write_bytes(sound.read_text().replace("\n", "\r\n").encode(encoding))
    assert ruledeck.restore(tmp_path / "g").moves_made == 3


def edited(**fields):
    return lambda text: json.dumps(json.loads(text) | fields).encode()


def replaced(old, new):
    return lambda text: text.replace(old, new, 1).encode()


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (edited(version=saves.VERSION + 1, surprise=1), "saved by a newer Ruledeck"),
        (edited(version=0), "no format version 0"),
        (edited(semantics=99), "no semantics numbered 99"),
        (edited(format="other"), "is not a saved game"),
        (lambda text: b"game 'Market'", "is not a saved game"),
        (lambda text: b"", "it is empty"),
        (lambda text: text[:300].encode(), "cut short"),
        (lambda text: gzip.compress(text.encode())[:300], "damaged"),
        (lambda text: b"[" * 100_000, "cannot be read as JSON"),
        (lambda text: b"\xff\xfe\xfd", "cannot be read as JSON"),
        (edited(players="2"), r"expected a whole number @ \$.players"),
        (edited(invariants="false"), "expected true or false"),
        (edited(roots="abc"), "expected a list"),
        (edited(surprise=1), "extra fields found"),
        (edited(players=9), "2 to 3 players"),
        (edited(files={}), "not among the saved files"),
        (edited(test="no such test"), "no test called"),
        (replaced('"text": "0"', '"text": "77"'), r"step 3 \(`77`\) cannot be played"),
        (replaced('"seat": 1', '"seat": 0'), "it is B's move"),
        (replaced('"kind": "roll"', '"kind": "pick"'), "step 2"),
        (
            replaced('"text": "0"', '"text": "0", "chance": [{"kind": "roll", "drawn": [1]}]'),
            "dice",
        ),
        (replaced("var coins = 2", "var coins = = 2"), "its rules do not load"),
    ],
)
def test_a_bad_file_gets_a_clear_refusal(sound, tmp_path, damage, problem):
    (tmp_path / "g.json").write_bytes(damage(sound.read_text()))
    with pytest.raises(ruledeck.UsageError, match=problem):
        ruledeck.restore(tmp_path / "g.json")


def places(value):
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


ODD = [None, True, -1, 0, 7, 10**30, 1.5, "", "start", "run", "test", "\ud800", [], [[]], {}]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_no_damage_gives_a_traceback(sound, data):
    fields = json.loads(sound.read_text())
    holder, key = data.draw(st.sampled_from(list(places(fields))))
    if data.draw(st.integers(0, 4)):
        holder[key] = data.draw(st.sampled_from(ODD))
    else:
        del holder[key]
    path = sound.with_name("damaged.json")
    path.write_text(json.dumps(fields))
    try:
        state = ruledeck.restore(path)
    except ruledeck.UsageError as error:
        assert "damaged.json" in str(error)
    else:
        assert state.moves_made <= 3
