"""Each broken example is found, shrunk, and written as a test that passes once it is mended."""

import shutil

import pytest

import ruledeck
from ruledeck import limits, paths
from ruledeck.fuzz import fuzz

BROKEN = paths.ROOT / "examples" / "broken"

# The kind, the fewest moves that show it, and the mend that the file's comment describes.
EXAMPLES = {
    "invariant": ("invariant", 5, "victim.coins > 0", "victim.coins >= 2"),
    "stuck": ("stuck", 1, "    offer p: play\n", "    offer p: play, pass\n\naction pass\n"),
    "error": ("error", 2, "    let share =", "    if empty(party): return\n    let share ="),
    "loop": ("loop", 3, "action dig:", 'action dig:\n    require "no gem": any(c is "Gem" for c in deck)'),
    "repeat": ("repeat", 2, "me.coins += 2", "me.coins += 1"),
    "leak": ("leak", 1, 'in p.hand)}"', 'in p.hand if sees(viewer, card))}"'),
    "opening-wild": ("stuck", 0, "move deck.top to pile", "move find(c for c in reversed(deck) if c.colour != none) to pile"),
    "stale-suit": ("invariant", 4, "    move pile to deck", "    named_suit = none\n    move pile to deck"),
    "feedback": ("loop", 3, "p.charms: heal(p)", "p.charms: p.health += 1"),
    "doubling": ("error", 333, "    stake *= 2", '    require "the limit is 64": stake < 64\n    stake *= 2'),
    "telltale-moves": ("leak", 1, "worth_asking(other),", "Fish,"),
}  # fmt: skip


def test_every_example_is_listed():
    assert {path.stem for path in BROKEN.glob("*.rules")} == set(EXAMPLES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_fault_is_found_and_its_test_fails_until_it_is_mended(
    name, tmp_path, failures, monkeypatch
):
    monkeypatch.setattr(limits, "STEPS", 20_000)  # a loop is the same at a fiftieth of the wait
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 20_000)
    kind, length, faulty, mended = EXAMPLES[name]
    path = tmp_path / f"{name}.rules"
    shutil.copy(BROKEN / path.name, path)

    (finding,) = fuzz(ruledeck.load(path), games=150, until=bool, out=tmp_path / "out").findings
    assert (finding.kind, len(finding.moves), finding.players) == (kind, length, 2)
    assert finding.span.source.name == path.as_posix()
    assert finding.story
    assert len(failures(finding.test_file)) == 1

    text = path.read_text(encoding="utf-8")
    assert text.count(faulty) == 1
    path.write_text(text.replace(faulty, mended), encoding="utf-8")
    assert failures(finding.test_file) == []
    assert fuzz(ruledeck.load(path), games=40).findings == ()


def test_a_loop_of_hooks_names_them_all(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 20_000)
    (finding,) = fuzz(ruledeck.load(BROKEN / "feedback.rules"), games=40, shrink=False).findings
    assert "instead of heal (Curse)" in finding.message
    assert "after hurt (Leech)" in finding.message
    assert finding.story[-1] == "and so on, without end"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("invariant", {"p": "B", "p.coins": "-1"}),
        ("error", {"count(party)": "0"}),
        ("opening-wild", {"`pass`": "refused: nobody may pass before a colour is named"}),
    ],
)
def test_a_finding_shows_the_values_that_broke_the_rule(name, values, monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 20_000)
    (finding,) = fuzz(ruledeck.load(BROKEN / f"{name}.rules"), games=150).findings
    assert values.items() <= dict(finding.values).items()
