"""A bundled game's bots, measures and hints never stop a variant from loading."""

import pytest

import ruledeck

PLAIN_DISRUPT = (
    'variant "Plain" of terminal01\nreplace action disrupt(d in Dial) is Main: nothing\n'
)


def test_only_the_bot_that_names_the_old_parameters_is_left_out(tmp_path):
    (tmp_path / "plain.rules").write_text(PLAIN_DISRUPT)
    assert set(ruledeck.load("terminal01").rules.bots) == {"hacker", "miner"}
    assert set(ruledeck.load(tmp_path / "plain.rules").rules.bots) == {"hacker"}


def test_a_variants_own_faulty_bot_is_reported(tmp_path):
    (tmp_path / "plain.rules").write_text(PLAIN_DISRUPT + "bot mine:\n    prefer disrupt _ up\n")
    with pytest.raises(ruledeck.CheckError) as raised:
        ruledeck.load(tmp_path / "plain.rules")
    assert [found.span.line for found in raised.value.diagnostics] == [4]
