"""Completion, quick fixes and renaming, case by case, and every request on half-typed text."""

from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ruledeck.errors import UsageError
from ruledeck.source import Position
from ruledeck.ui.editor import colouring, completion, fixes, navigation, renaming, scenarios
from ruledeck.ui.editor.edits import applied
from ruledeck.ui.editor.workspace import Workspace

HEADER = 'variant "V" of "duel.rules"\n'
TEST = 'test "t":\n    given: move_named(deck, A.hand, ["Fire Bolt", "Pebble"])\n    start at turn(A)\n'


def editing(path, marked):
    """A workspace with this text unsaved, the file's path, and the position of the `^`."""
    workspace, before = Workspace(), marked.partition("^")[0]
    workspace.buffers[str(path)] = marked.replace("^", "")
    return workspace, str(path), Position(before.count("\n"), len(before.rpartition("\n")[2]))


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("after play: me.score += card.^", ["power", "colour", "owner"], ["score"]),
        ("after turn:\n    draw(p.ha^\n    p.score = 1", ["hand"], ["power"]),
        ('after turn: say "{p.hand.top.^', ["power"], ["hand"]),
        ("def f = [\n    deck.top.^\n]", ["power"], []),
        ("def f = max(c.^ for c in deck)", ["power"], []),
        ("def f = Colour.^", ["red"], ["power"]),
        ("after turn:\n    for card in deck if card.^", ["power"], []),
        ("after turn:\n    let spare = 1\n    if ^\n        let inner = 2", ["spare", "p", "hand_limit", "count"], ["inner"]),
        ("after turn:\n    let spare = 1\n    ^", ["spare", "draw", "shuffle"], ["expect"]),
        ('def f = deck.top is "Fire B^', ["Fire Bolt", "Pebble"], ["deck"]),
        ('after turn: say "the ^', [], ["Pebble", "deck"]),
        ("# the ^", [], ["deck"]),
        ("mod^", ["modify", "replace"], ["deck"]),
        ("modify ^", ["hand_limit(p)"], ["draw(p, n)"]),
        ("instead of dr^", ["draw(p, n)", "play(card)", "Main", "move(piece, source, destination)"], ["hand_limit(p)"]),
        ("waive ^", ["strong of play"], []),
        ("replace ^", ["def", "phase"], []),
        ("replace to ^", ["draw(p, n)"], ["turn(p)"]),
        ('remove card "Pebble"\nextend card ^', ['"Fire Bolt"'], ['"Pebble"']),
        ('remove invariant "^', ["scores grow"], ["Pebble"]),
        ("bot b:\n    pre^", ["prefer"], ["shuffle"]),
        ("bot b: prefer pass\nextend bot ^", ["b"], []),
        ("set ^", ["hand_size", "ties"], ["deck"]),
        ("set ties = ^", ["shared", "nobody"], ["deck"]),
        ("use ^", ["tricks"], ["prelude"]),
        ('use "tests/^', ["tests/turns.rules"], []),
        (TEST + "    A: ^\n    expect over", ["play Fire Bolt", "pass"], ["play Pebble"]),
        (TEST + "    expect refused A: play ^", ["play Pebble"], []),
        (TEST + "    B: ^", ["play", "pass"], ["play Fire Bolt"]),
        (TEST + "    expect A.^", ["score"], []),
        (TEST + "    ex^", ["expect", "A"], []),
    ],
)  # fmt: skip
def test_completion(duel, text, wanted, unwanted):
    labels = {item.label for item in completion.complete(*editing(duel / "v.rules", HEADER + text))}
    assert labels >= set(wanted)
    assert not labels & set(unwanted)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("def f = hand_sise\ndef g = hand_sise", "def f = hand_size\ndef g = hand_size"),
        ('def f = deck.top is "Fire Blot"', 'def f = deck.top is "Fire Bolt"'),
        ('remove invariant "scores grew"', 'remove invariant "scores grow"'),
        ("after turn: draw(p, nn: 1)", "after turn: draw(p, n: 1)"),
        ("def f = grid(2, 2)", "use grids\ndef f = grid(2, 2)"),
        ("after turn: score += 1", "after turn: p.score += 1"),
        ("after turn if p.hand: nothing", "after turn if not empty(p.hand): nothing"),
        ("after turn if p.score = 1: nothing", "after turn if p.score == 1: nothing"),
        ("def f = hand_size == 1 or 2", "def f = hand_size in [1, 2]"),
        ("after turn  # c\n    nothing", "after turn:  # c\n    nothing"),
        ("def f = count(deck", "def f = count(deck)"),
        ("after turn: draw p, 1", "after turn: draw(p, 1)"),
        ("after turn: move deck.top to p.hand at 1", "after turn: move deck.top to p.hand"),
        ("replace to turn(p): nothing", "replace phase turn(p): nothing"),
        ("each player:\n    pegs = 0", "each player:\n    var pegs = 0"),
        ("def f = 1;", "def f = 1"),
        ("cards Card:\n | name | power | colour |\n | A | 1 | gren |", "cards Card:\n | name | power | colour |\n | A | 1 | green |"),
        ("after turn: run p", None),
        ("after turn: move deck.top", None),
    ],
)  # fmt: skip
def test_quick_fix(duel, wrong, right):
    workspace, path, _ = editing(duel / "v.rules", f"{HEADER}{wrong}\n")
    check = workspace.check(path)
    (found,) = check.errors
    texts = [applied(workspace, fix.edits)[path] for fix in fixes.fixes(workspace, check, found)]
    assert texts == ([f"{HEADER}{right}\n"] if right else [])


def renamed(duel, file, marked, new_name):
    text = (duel / file).read_text().replace(marked.replace("^", ""), marked, 1)
    workspace, path, position = editing(duel / file, text)
    return applied(workspace, renaming.rename(workspace, path, position, new_name))


@pytest.mark.parametrize(
    ("file", "marked", "old", "new"),
    [
        ("tests/turns.rules", "play ^Fire", "Fire Bolt", "Ice Spear"),
        ("cards.rules", "^power", "power", "might"),
        ("cards.rules", "^green", "green", "blue"),
        ("duel.rules", "def ^bonus", "bonus", "extra"),
    ],
)
def test_a_rename_reaches_every_file(duel, file, marked, old, new):
    texts = {str(path): path.read_text() for path in duel.rglob("*.*")}
    wanted = {path: text.replace(old, new) for path, text in texts.items() if old in text}
    assert renamed(duel, file, marked, new) == wanted


@pytest.mark.parametrize(
    ("marked", "new", "why"),
    [
        ("def ^bonus", "hand_limit", "already a def"),
        ("def ^bonus", "two words", "cannot be a name"),
        ("def ^bonus", "if", "cannot be a name"),
        ("n: Int):\n    let ^taken", "deck", None),
        ("draw(p: Player, ^n", "hand_size", None),
        ("hand_limit(^p: Player)", "hand_size", "would not do"),
        ("option ^hand_size", "n", None),
        ("^me.score", "you", "comes with Ruledeck"),
    ],
)
def test_a_rename_that_would_change_the_meaning_is_refused(duel, marked, new, why):
    if why is None:  # the new name hides another only where that is not used
        assert renamed(duel, "duel.rules", marked, new)
        return
    with pytest.raises(UsageError, match=why):
        renamed(duel, "duel.rules", marked, new)


def test_a_rename_may_not_capture_a_use_of_the_same_type(duel):
    editor = editing(duel / "v.rules", f"{HEADER}def f(^n: Int) = n + hand_size")
    with pytest.raises(UsageError, match="already means something else"):
        renaming.rename(*editor, "hand_size")


@settings(max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])  # fmt: skip
@given(st.sampled_from(["duel.rules", "tests/turns.rules", "house.rules", "cards.csv"]), st.randoms(use_true_random=True), st.text('a.:"({[|#, \n\t\r🂡\u200b\x0c', max_size=3))  # fmt: skip
def test_no_request_fails_on_half_typed_text(duel, file, random, typed):
    text = (duel / file).read_text()
    start = random.randrange(len(text))
    end = random.choice([start, text.index("\n", start), len(text)])
    workspace, path, position = editor = editing(duel / file, f"{text[:start]}{typed}^{text[end:]}")
    completion.complete(*editor)
    navigation.hover(*editor)
    navigation.references(*editor, True)
    for entry in navigation.outline(workspace, path):
        assert entry.range.start <= entry.selection_range.start <= entry.range.end
    with suppress(UsageError):
        renaming.rename(*editor, "other")
    with suppress(UsageError):
        scenarios.run(workspace, path, position.line + 1)
    if source := workspace.source(path):
        assert min(colouring.semantic_tokens(source), default=0) >= 0
    for check in workspace.open_checks():
        for found in check.diagnostics[:1]:
            fixes.fixes(workspace, check, found)
