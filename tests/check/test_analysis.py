"""`analyze` gives diagnostics and the rules so far for any text, saved or not."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ruledeck
from random_sources import TOKEN, generated, mutated
from ruledeck import paths
from ruledeck.check import analyze, check_files

HERE = Path(__file__).parent
BASE = HERE / "base.rules"
UNSAVED = str(HERE / "messages" / "unsaved.rules")
HEADER = 'variant "Unsaved" of "../base.rules"\n'
SAMPLES = [path.read_text() for path in sorted([BASE, *HERE.glob("messages/*.rules")])]
WORDS = sorted({word for text in SAMPLES for word in TOKEN.findall(text)})


def codes(analysis):
    return [found.code for found in analysis.diagnostics]


def test_warnings_alone_leave_a_game_to_play():
    analysis = analyze([BASE])
    assert (set(codes(analysis)), analysis.has_errors) == ({"unused"}, False)
    assert analysis.checked().rules.title == "Base"


def test_it_goes_on_past_a_syntax_error():
    text = HEADER + "def broken = (1 +)\ndef later = hand_size > 1\ndef wrong = hand_sise\n"
    analysis = analyze([UNSAVED], {UNSAVED: text})
    assert [found.span.line for found in analysis.diagnostics] == [2, 4]
    assert str({rule.name: rule for rule in analysis.rules.defs}["later"].returns) == "Bool"
    (use,) = analysis.symbols.at(UNSAVED, 3, 14)
    assert (use.symbol.name, use.symbol.definition.line) == ("hand_size", 7)
    with pytest.raises(ruledeck.CheckError) as raised:
        analysis.checked()
    assert raised.value.diagnostics == analysis.diagnostics


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('variant "V" of nowhere', "unknown-game"),
        ('variant "V" of "absent.rules"', "unreadable-file"),
        ('variant "V" of "own.rules"', "import-cycle"),
        ('game "G"\nuse "empty.rules"', "empty-file"),
    ],
)
def test_without_a_whole_game_it_says_why_and_still_lists_the_names(tmp_path, line, code):
    (tmp_path / "empty.rules").touch()
    own = tmp_path / "own.rules"
    own.write_text(f"{line}\ndef mine = from_the_base + 1\n")
    analysis = analyze([own])
    assert codes(analysis) == [code]
    assert "mine" in {each.symbol.name for each in analysis.symbols.in_file(str(own))}
    with pytest.raises(ruledeck.CheckError) as raised:
        check_files([str(own)])
    assert [str(found) for found in raised.value.diagnostics] == [str(analysis.diagnostics[0])]


@pytest.mark.parametrize("files", [["absent.rules"], [HERE], ["a\0b"], [BASE, BASE]])
def test_a_wrongly_named_file_is_a_diagnostic(files):
    analysis = analyze(files)
    (found,) = analysis.diagnostics
    with pytest.raises(ruledeck.UsageError) as raised:
        analysis.checked()
    assert str(raised.value) == found.message


def test_a_buffer_stands_in_for_a_file_by_any_path_to_it(tmp_path):
    (tmp_path / "link.rules").symlink_to(BASE)
    edited = BASE.read_text().replace('game "Base"', 'game "Edited"').replace("\n", "\r\n")
    analysis = analyze([UNSAVED], {UNSAVED: HEADER, str(tmp_path / "link.rules"): edited})
    assert (analysis.rules.title, codes(analysis)) == ("Edited", [])
    assert analyze([BASE]).rules.title == "Base"


def test_a_buffer_stands_in_for_a_table_and_a_deck_list():
    buffers = {
        UNSAVED: HEADER + 'cards Spell from "new.csv"\noption mine: List of Design of Card = from "new.txt"\n',
        str(HERE / "messages" / "new.csv"): "name,colour\nFrost,green\nFlame,rde\n",
        str(HERE / "messages" / "new.txt"): "2 Frost\n1 Frots\n",
    }  # fmt: skip
    found = analyze([UNSAVED], buffers).diagnostics
    places = {(each.code, Path(each.span.source.name).name, each.span.line) for each in found}
    assert places == {("bad-cell", "new.csv", 3), ("bad-deck", "new.txt", 2)}


def test_a_buffer_stands_in_for_a_bundled_file():
    turns = paths.STDLIB / "turns.rules"
    analysis = analyze([BASE], {str(turns): turns.read_text() + "\ndef added = 1\n"})
    assert "added" in [rule.name for rule in analysis.rules.defs]


@pytest.mark.parametrize(
    ("line", "code"),
    [("kind K{n} is K{next}", "circular"), ("def K{n} = K{next}", "too-deep")],
)
def test_a_very_long_chain_is_an_error(line, code):
    length = 3_500
    chain = [line.format(n=n, next=n + 1) for n in range(length)]
    last = f"kind K{length}" if line.startswith("kind") else f"def K{length} = 1"
    assert code in codes(analyze([UNSAVED], {UNSAVED: HEADER + "\n".join([*chain, last])}))


def edited(text, start, length, inserted):
    start %= len(text)
    return text[:start] + inserted + text[start + length :]


ANY_TEXT = st.text(st.characters(exclude_categories=()))
WORD_SALAD = st.lists(st.sampled_from([*WORDS, "\n", "\n    ", ":\n    "])).map(" ".join)
SEEDS = st.integers().map(random.Random)
RULES_TEXTS = st.one_of(
    ANY_TEXT,
    WORD_SALAD.map(HEADER.__add__),
    st.builds(generated, SEEDS),
    st.builds(mutated, st.sampled_from(SAMPLES), SEEDS),
    st.builds(
        edited,
        st.sampled_from(SAMPLES),
        st.integers(0),
        st.sampled_from([0, 1, 10, 10_000]),
        st.sampled_from(WORDS) | ANY_TEXT,
    ),
)


def assert_well_formed(analysis):
    for symbol in analysis.symbols:
        for each in analysis.symbols.occurrences(symbol):
            assert 1 <= each.span.line <= len(each.span.source.lines)
    if not analysis.has_errors:
        assert analysis.checked().rules.play


@settings(max_examples=200, deadline=None, database=None)
@given(RULES_TEXTS)
def test_no_text_of_a_game_makes_it_raise(text):
    assert_well_formed(analyze([UNSAVED], {UNSAVED: text}))


@settings(max_examples=40, deadline=None, database=None)
@given(st.sampled_from([BASE, paths.STDLIB / "prelude.rules"]), RULES_TEXTS)
def test_no_text_of_a_file_beneath_makes_it_raise(path, text):
    assert_well_formed(analyze([UNSAVED], {UNSAVED: SAMPLES[-1], str(path): text}))


CELLS = st.sampled_from(["name", "colour", "kind", "Spell", "red", "2", ",", ",", "\n", '"', "/"])


@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(CELLS | ANY_TEXT).map("".join), st.sampled_from(["", "name,colour,power\n"]))
def test_no_text_of_a_table_or_deck_list_makes_it_raise(text, header):
    rules = 'cards Spell from "t.csv"\noption mine: List of Design of Card = from "t.csv"\n'
    buffers = {UNSAVED: HEADER + rules, str(HERE / "messages" / "t.csv"): header + text}
    assert_well_formed(analyze([UNSAVED], buffers))
