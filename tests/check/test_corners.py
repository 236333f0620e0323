"""Slips that the checker must not let through, and amendments that it must not turn away."""

import pytest

import ruledeck
from ruledeck.errors import CheckError
from ruledeck.testing import run_tests
from small_games import load

CARDS = 'kind Card\ncard "Owl": Card\nzone deck: Card = cards(Card)\n'


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (CARDS + "zone stall[3]: Card", "`1..3`"),
        ("tag Main\naction go is Main\nplay: offer players[0]: Main(mispelt)", "`mispelt`"),
        ("var m = {1: 1}\nto f: m[1.5] = 2", "needs an Int"),
        (CARDS + 'def f = "Owel" == deck.top.name', 'no Card is called "Owel"'),
        ("to f(a: Int, b: Int): nothing\nafter f(n, n): nothing", "two patterns"),
        ("def f(c: Bool):\n  if c:\n    let x = 1\n  else: return 0\n  return x", "`x`"),
        ("def home(x: T) = x.zone\ndef f = home(3)", "needs pieces"),
        (
            CARDS + "to put(x: T): move x to deck\nto via(x: U): put(x)\nto f: via(3)",
            "needs pieces",
        ),
    ],
)
def test_a_slip_is_refused(tmp_path, rules, words):
    with pytest.raises(CheckError) as refusal:
        load(tmp_path, rules)
    assert any(words in f"{d.message} {d.fix}" for d in refusal.value.diagnostics)


@pytest.mark.parametrize(
    ("hook", "words"),
    [
        ("after lead(heart): nothing", "hearts"),
        ("after lead(trump): nothing", "== trump"),
        ("after lead(suit): nothing", None),
        ('after lead(trump): say "{trump}"', None),
    ],
)
def test_a_pattern_that_only_seems_to_match_is_warned_of(tmp_path, hook, words):
    rules = f"enum Suit: clubs, hearts\nvar trump = clubs\nto lead(s: Suit): nothing\n{hook}"
    found = [d for d in load(tmp_path, rules).rules.warnings if d.code == "shadowed"]
    assert [words in d.fix for d in found] == ([True] if words else [])


APPLE = """
kind Card
kind Fruit is Card:
    juice: Int = 1
var n = 0
zone table: Card = cards(Card)
card "Apple": Fruit
    action eat: n += this.juice
    whenever "ripe" if n == 0: n = 10
play:
    repeat: offer players[0]: eat, wait
action wait
"""
RESET = "var n = 0 resets after tick named clear\nto tick: n += 1"
ALTERNATIVE = "option is_on = true\ndef f = 1\nwith is_on:\n  replace def f = 2"
PUNCH = """
var n = 0
action punch:
    require rested "tired": n == 0
restrict punch fair "unfair": n < 5
waive fair of punch if n == 7
waive rested of punch if n == 7
after punch named tally: n += 1
play:
    repeat: offer players[0]: punch, wait
action wait
"""
OPTION_LINES = f"""{PUNCH}
option is_on = true
with is_on:
    extend action punch:
        require timely "not now": false
    after punch named bonus: n += 10
"""
ADDED = """
var seen = 0
phase tick: tick.n += 1
extend phase tick:
    var n = 0
after tick: seen = tick.n
"""
WEAR = """
kind Unit:
    var hurt = 0 resets after this leaves field
zone field: Unit = [Unit()]
zone camp: Unit
before move(unit: Unit, _, _): unit.hurt = 4
"""
EARLIER = "def f = 1\ndef old = 7\nwith variant_uses(old):\n  replace def f = old"


@pytest.mark.parametrize(
    ("rules", "variants", "steps"),
    [
        (
            APPLE,
            [
                'replace card "Apple": Card\n  action eat: n += 5\n  whenever "ripe" if n == 0: n = 1'
            ],
            "A: eat Apple\nexpect n == 6",
        ),
        (APPLE, ['replace card "Apple": Card'], 'expect offered == ["wait"] and n == 0'),
        (APPLE, ['remove card "Apple"', 'replace card "Apple": Card'], "expect count(table) == 1"),
        (
            PUNCH,
            ["remove hook tally", "replace after punch named tally: n += 2"],
            "A: punch\nexpect n == 2",
        ),
        (PUNCH, ["remove hook fair\nreplace action punch"], "A: punch\nexpect n == 1"),
        (
            "def f(a: Int, b: Int) = a - b",
            ["replace def f(b, a) = b * 10 + a"],
            "expect f(1, 2) == 12",
        ),
        (RESET, ["remove hook clear"], "given: tick\nexpect n == 1"),
        (RESET, ["replace after tick named clear: n += 10"], "given: tick\nexpect n == 11"),
        (RESET, ["replace var n = 5"], "given: tick\nexpect n == 5"),
        (RESET, ["var seen = 9\nafter tick: seen = n"], "given: tick\nexpect seen == 0"),
        (OPTION_LINES, [""], 'expect refused "not now" A: punch'),
        (OPTION_LINES, ["set is_on = false"], "A: punch\nexpect n == 1"),
        (OPTION_LINES, ["waive timely of punch"], "A: punch\nexpect n == 11"),
        (OPTION_LINES, ["replace action punch: n = 2"], "A: punch\nexpect n == 13"),
        (
            OPTION_LINES,
            ["set is_on = false\nreplace after punch named bonus: n += 5"],
            "A: punch\nexpect n == 6",
        ),
        (ADDED, ["def g = 1"], "given: tick\nexpect n == 0 and seen == 1"),
        (ADDED, ["replace phase tick: n += 2"], "given: tick\nexpect tick.n == 0 and seen == 2"),
        (ADDED, ["replace var n = 0"], "given: tick\nexpect tick.n == 1"),
        (WEAR, [""], "given: move field.top to camp\nexpect camp.top.hurt == 0"),
        (
            WEAR,
            ["replace kind Unit:\n  var hurt = 0"],
            "given: move field.top to camp\nexpect camp.top.hurt == 4",
        ),
        (EARLIER, ["def other = 1"], "expect f == 1"),
        (EARLIER, ["", "modify old: it + 1"], "expect f == 8"),
        (EARLIER, ['def text = "{old}"'], "expect f == 7"),
        (EARLIER, ["replace def f = old * 2"], "expect f == 14"),
        (ALTERNATIVE, ["modify f: it + 10"], "expect f == 12"),
        (ALTERNATIVE, ["replace def f = 3"], "expect f == 3"),
        (ALTERNATIVE, ["with not is_on:\n  replace def f = 4"], "expect f == 2"),
        ('test "old": expect A != B', ["replace players North, South"], "expect South.seat == 1"),
        (
            "kind Card\nkind Beast is Card:\n  power: Int = 0\ndef bear = Beast(5)",
            ["extend kind Card:\n  price: Int = 1"],
            "expect bear.power == 5 and bear.price == 1",
        ),
    ],
)
def test_an_amendment_takes_effect(tmp_path, rules, variants, steps):
    test = '\ntest "new":\n  ' + steps.replace("\n", "\n  ")
    results = list(run_tests(load(tmp_path, rules, *variants[:-1], variants[-1] + test)))
    assert results
    assert [result.failure for result in results if not result.passed] == []


def extended_owl(folder, *variants):
    """Loads variants together. Each is the file that it is written over, and a line for the Owl."""
    load(folder, CARDS.replace("kind Card", "kind Card:\n  power: Int = 1"))
    paths = [folder / f"v{number}.rules" for number in range(len(variants))]
    for path, (base, line) in zip(paths, variants, strict=True):
        path.write_text(f'variant "{path.stem}" of "{base}.rules"\nextend card "Owl":\n  {line}\n')
    return ruledeck.load(folder / "game.rules", *paths)


@pytest.mark.parametrize(
    "variants",
    [
        [("game", "power = 2"), ("game", "power = 3")],
        [("game", "copies = 2"), ("game", "copies = 3")],
        [("game", "power = 2"), ("game", "power = 2"), ("v0", "power = 3")],
    ],
)
def test_variants_that_print_one_field_differently_clash(tmp_path, variants):
    with pytest.raises(CheckError) as refusal:
        extended_owl(tmp_path, *variants)
    (found,) = refusal.value.diagnostics
    assert found.code == "clash"
    assert all(f"v{len(variants) - back}.rules" in found.message for back in (1, 2))


@pytest.mark.parametrize(
    "variants",
    [
        [("game", "power = 3"), ("game", "power = 3")],
        [("game", "power = 3"), ("game", "copies = 2")],
        [("game", "power = 2"), ("v0", "power = 3")],
        [("game", "power = 2"), ("v0", "power = 2 + 2"), ("v1", "power = 3")],
        [("game", "power = 2"), ("v0", "power = 3"), ("game", "power = 3")],
    ],
)
def test_variants_may_agree_on_a_field_or_overrule_it(tmp_path, variants):
    assert extended_owl(tmp_path, *variants).rules.cards["Owl"].values["power"].value == 3


@pytest.mark.parametrize(
    "rules",
    [
        "option z = deck",
        "option z: List of Zone of Card = [deck]",
        "def inner = deck\ndef outer = inner\noption z = outer",
        'kind Chart:\n  home: Zone of Card\ncard "Atlas": Chart\n  home = deck',
        "kind Chart:\n  home: Zone of Card = deck",
        "zone beside[[deck]]: Card",
        "zone box: Card public if deck == deck else hidden",
        'require "never": deck == deck',
    ],
)
def test_a_fixed_value_cannot_name_a_zone(tmp_path, rules):
    with pytest.raises(CheckError) as refusal:
        load(tmp_path, CARDS + rules)
    (found,) = refusal.value.diagnostics
    assert found.code == "not-constant" and "before there are zones" in found.message
    assert "`deck`" in found.message


def test_a_variable_may_start_as_a_zone_and_range_over_zones(tmp_path):
    rules = 'zone box: Card\nvar z in [deck, box] = deck\ntest "z": expect count(z) == 1'
    assert [result.passed for result in run_tests(load(tmp_path, CARDS + rules))] == [True]


def test_a_pattern_that_repeats_its_type_keeps_its_value(tmp_path):
    (tmp_path / "typed.rules").write_text(
        'game "G"\nplayers 1\nenum Hue: red, blue\nvar total = 0\n'
        "to add(n: Int, hue: Hue): nothing\n"
        "after add(n: Int, hue: Hue) if hue == red: total += n + 1\n"
        'play:\n    add(2, red)\n    finish "done": scores {players[0]: total}\n'
    )
    assert list(ruledeck.load(tmp_path / "typed.rules").start().result.scores) == [3]
