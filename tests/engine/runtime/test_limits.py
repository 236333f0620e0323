"""Rules that would hang or exhaust memory are refused, by both evaluators, under a memory cap."""

import json
import subprocess
import sys

import pytest

HEAD = 'game "Greedy"\nplayers 1\nkind Card:\n    zone held: Card\nzone deck: Card\n'
CHAIN = "def f0 = count(deck)\n" + "".join(f"def f{n + 1} = f{n} + f{n}\n" for n in range(60))
CASES = {
    "endless loop": ("play:\n    repeat: nothing", "steps without reaching a choice"),
    "endless trigger": ('whenever "w" if empty(deck): nothing\nplay: settle', "steps without"),
    "procedure recursion": ("to f: f\nplay: f", "`f` calls itself too deeply"),
    "def recursion": ("def f(n: Int) -> Int = f(n + 1)\nplay: assert f(0) > 0", "`f` calls itself"),
    "requirement recursion": (
        'action a:\n    require "r": can(me, a)\nplay: offer players[0]: a',
        "too deeply",
    ),
    "name recursion": (
        'kind Loop is Card:\n    shown as "{this if true else none}"\nplay:\n    create Loop in deck\n    finish "{deck.top}"',
        "too deeply",
    ),
    "squaring": ("play:\n    var n = 3\n    repeat: n *= n", "number too large"),
    "doubling": ("play:\n    var n = [1]\n    repeat: n = [n[0] + n[0]]", "number too large"),
    "halving": ("play:\n    var n = 0.5\n    repeat: n = n / 3 + 1", "number too large"),
    "long range": ("play: assert count(1..10000000000) > 0", "too many items"),
    "long bet": ("var most = 1000000\nplay: choose(players[0], \"?\", 1..most)", "written `typed("),
    "long repeat": ("play: assert count([1] * 10000000000) > 0", "too many items"),
    "doubling list": ("play:\n    var xs = [1]\n    repeat: xs += xs", "too many items"),
    "doubling text": ('play:\n    var s = "x"\n    repeat: s = "{s}{s}"', "too long"),
    "growing list": ("play:\n    var xs = [1]\n    repeat: xs += [1]", "steps without"),
    "growing map": (
        "play:\n    var m = {0: 0}\n    repeat: m[count(m)] = 1",
        "steps without",
    ),
    "sorting again": (
        "play:\n    let xs = 1..90000\n    repeat: assert count(sorted(xs)) > 0",
        "steps without",
    ),
    "searching again": (
        "play:\n    var xs = 1..90000\n    repeat: assert 0 not in xs",
        "steps without",
    ),
    "subsets": ("play: assert count(subsets(1..60)) > 0", "too many items"),
    "nested loops": (
        "play: assert all(a + b + c > 0 for a in 1..9999 for b in 1..9999 for c in 1..9999)",
        "steps without",
    ),
    "branching defs": (CHAIN + "play: assert f60 == 0", "steps without"),
    "endless pieces": ("play:\n    repeat: create Card in deck", "steps without"),
    "many copies": ('card "X": Card, 9999999999 copies\nzone box: Card = cards(Card)\nplay: nothing', "too many"),
    "nested pieces": ("kind Nest is Card:\n    zone young: Card = [Nest()]\nplay: create Nest in deck", "too deeply"),
    "wide zone": ("zone cell[1..999999999]: Card\nplay: nothing", "too many items"),
    "circular options": ("option a: Int = b\noption b: Int = a\nplay: nothing", "depends on itself"),
    "piece in itself": (
        "play:\n    let c = create Card in deck\n    move c to c.held",
        "inside itself",
    ),
    "chain of defs": (
        "".join(f"def f{n} = f{n + 1}\n" for n in range(2000)) + "def f2000 = 1\nplay: assert f0 == 1",
        "too deep",
    ),
    "no finish": ("play: nothing", "without a `finish`"),
}  # fmt: skip

RUNNER = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (600 * 2**20, 600 * 2**20))
import ruledeck
def refusal(path, optimize):
    try:
        ruledeck.load(path).configured(optimize=optimize).start()
    except ruledeck.RuledeckError as error:
        return str(error)
print(json.dumps([refusal(sys.argv[1], optimize) for optimize in (False, True)]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize("case", CASES)
def test_greedy_rules_are_refused(tmp_path, case):
    rules, words = CASES[case]
    path = tmp_path / "greedy.rules"
    path.write_text(f"{HEAD}{rules}\n")
    # The time limit only turns a hang into a failure.
    run = subprocess.run(
        [sys.executable, "-c", RUNNER, str(path)], capture_output=True, text=True, timeout=120
    )
    assert run.stderr == ""
    for refusal in json.loads(run.stdout):
        assert words in refusal
        assert "greedy.rules:" in refusal
