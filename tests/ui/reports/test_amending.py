"""`rules --find` finds rules by their words, and its amendments can be pasted as they are."""

from collections import defaultdict

import pytest

import ruledeck
from ruledeck.check import analyze
from ruledeck.ui.reports import amending, rules


def found(shell, game, words):
    hits = shell.json("rules", game, "--find", words)["rules"]
    return {hit["name"]: hit["amendment"] for hit in hits}


def test_a_name_comes_before_a_comment(shell):
    hits = found(shell, "cpu", "Hand Limits")
    assert next(iter(hits.items())) == ("hand_limit", "modify hand_limit(p): it + 1")
    assert "binary_in_hand" in hits


def test_a_refusal_leads_to_its_waiver(shell):
    assert found(shell, "hearts", "not broken yet")["play"] == "waive unbroken of play"


def test_no_hit_suggests_a_spelling_that_has_one(shell):
    assert 'Did you mean "penalty"?' in shell("rules", "hearts", "--find", "penalti").stdout
    assert "Try fewer words" in shell("rules", "hearts", "--find", "zeppelin").stdout
    assert "needs a word" in shell("rules", "hearts", "--find", "?", status=2).stderr


def test_the_list_opens_with_a_few_names(shell):
    opening = shell("rules", "cpu").stdout.split("\n\n")[1]
    assert opening.startswith("Where most house rules start")
    assert all(each in opening for each in ("set hand_size", "modify hand_limit(p)", "turn(p)"))
    assert opening.count("\n") < 24


@pytest.mark.parametrize("game", ["hearts", "harddrive", "duel", "deck-builder"])
def test_every_amendment_passes_the_checker(game):
    """They are pasted together by their first word, since one may remove what another replaces."""
    by_verb = defaultdict(list)
    for number, name in enumerate(rules.names(ruledeck.load(game))):
        lines = amending.amendment(name).replace("is_special", f"is_special_{number}")
        by_verb[lines.split()[0]].append(lines)
    for amendments in by_verb.values():
        text = "\n".join([f'variant "All" of {game}', *amendments])
        diagnostics = analyze(["all.rules"], {"all.rules": text}).diagnostics
        assert [str(each) for each in diagnostics if each.severity == "error"] == []
