"""The defects of the books as written."""

from ruledeck import load
from ruledeck.fuzz import fuzz


def test_hard_drive_as_written_has_an_infinite_combo(monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 10_000)
    game = load("harddrive").configured(options={"spent_cards": "at_once"})
    (finding,) = fuzz(game, games=20, vary_players=False, until=bool).findings
    assert finding.kind == "repeat"
    assert sorted(finding.moves) == ["play Fetch", *["play Macro"] * 3]
