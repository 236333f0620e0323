"""The symbol index, judged by planted answers, by the syntax tree, and by renaming whole games."""

import re
from collections import defaultdict
from pathlib import Path

import attrs
import pytest

import ruledeck
from ruledeck import paths
from ruledeck.check import Role, Sort, analyze, function_names, game_file, location
from ruledeck.source import Source
from ruledeck.syntax import nodes, parse
from ruledeck.testing import run_tests

HERE = Path(__file__).parent
BASE, VARIANT, TABLE = (str(HERE / name) for name in ("base.rules", "unsaved.rules", "unsaved.csv"))
TEXTS = {
    VARIANT: """variant "Every name" of "base.rules"
use tricks
set steal = full
record Spot:
    across: Int
    shade: Colour = green
extend kind Spell:
    tints: List of Colour = []
    var charges = 0
cards Spell from "unsaved.csv"
extend card "Rock":
    power = 3
replace def hand_limit(who) = who.score + Spot(across: 2).across
def strongest(pile: List of Card):
    let best = highest(c in pile by c.power)
    if best is Spell:
        let boost = best.charges
        return boost
    return 0 if best is "Frost Bolt" or best.name == "Spark" else round
action zap(card in me.hand) is Main:
    cost fee: draw_one(me)
    say "{card} is not {Colour.red}"
waive strong of play
waive fee of zap
after play, zap: me.score += card.power
before turn(mover): draw_one(p: mover)
remove hook bonus
remove invariant "scores are not negative"
test "a zap":
    A: zap Frost Bolt
""",
    TABLE: 'name,colour,tints,kind\n"Frost Bolt",green,"red, green, red",Spell\n',
}
TEXTS[BASE] = Path(BASE).read_text()


@pytest.fixture(scope="module")
def index():
    analysis = analyze([VARIANT], TEXTS)
    assert [str(found) for found in analysis.diagnostics if found.severity == "error"] == []
    return analysis.symbols


def place(marked):
    """The file, line and column of the `^` in a stretch of one of the texts."""
    plain = marked.replace("^", "")
    (file,) = [file for file, text in TEXTS.items() if text.count(plain) == 1]
    before = TEXTS[file][: TEXTS[file].index(plain) + marked.index("^")]
    return file, before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


def start(span):
    return span.source.name, span.line, span.column


@pytest.mark.parametrize(
    ("use", "definition", "sort", "type"),
    [
        ("set ^steal", "option ^steal", Sort.OPTION, "remainder | full"),
        ("steal = ^full", "remainder | ^full", Sort.OPTION_VALUE, "remainder | full"),
        ("best is ^Spell", "kind ^Spell is", Sort.KIND, "Spell"),
        ('red",^Spell', "kind ^Spell is", Sort.KIND, "Spell"),
        ("{^Colour.red", "enum ^Colour", Sort.ENUM, "Colour"),
        ("Colour.^red", "Colour: ^red", Sort.MEMBER, "Colour"),
        ("Colour = ^green", "Colour: red, ^green", Sort.MEMBER, "Colour"),
        ('green, ^red"', "Colour: ^red", Sort.MEMBER, "Colour"),
        ("^Spot(", "record ^Spot", Sort.RECORD, "Spot"),
        ("Spot(^across", "^across: Int", Sort.FIELD, "Int"),
        (").^across", "^across: Int", Sort.FIELD, "Int"),
        ("^power = 3", "^power: Int", Sort.FIELD, "Int"),
        ("name,^colour", "^colour: Colour", Sort.FIELD, "Colour"),
        ("else ^round", "var ^round", Sort.VARIABLE, "Int"),
        ("who.^score", "var ^score", Sort.VARIABLE, "Int"),
        ("best.^charges", "var ^charges", Sort.VARIABLE, "Int"),
        ("zap(card in me.^hand", "zone ^hand", Sort.ZONE, "Zone of Card"),
        ("is ^Main:\n    cost", "tag ^Main", Sort.TAG, "None"),
        ("replace def ^hand_limit", "def ^hand_limit(p", Sort.DEF, "Int"),
        ("fee: ^draw_one", "to ^draw_one", Sort.PROCEDURE, "nothing"),
        ("before ^turn", "phase ^turn", Sort.PHASE, "nothing"),
        ("of ^zap", "action ^zap", Sort.ACTION, "nothing"),
        ("A: ^zap", "action ^zap", Sort.ACTION, "nothing"),
        ("waive ^strong", "require ^strong", Sort.LABEL, "None"),
        ("waive ^fee", "cost ^fee", Sort.LABEL, "None"),
        ("hook ^bonus", "named ^bonus", Sort.HOOK, "None"),
        ('remove invariant "^scores', '"^scores are not negative":', Sort.INVARIANT, "None"),
        ('extend card "^Rock', '"^Rock": Card', Sort.CARD, "Design of Card"),
        ('is "^Frost Bolt', '"^Frost Bolt",', Sort.CARD, "Design of Spell"),
        ("zap ^Frost Bolt", '"^Frost Bolt",', Sort.CARD, "Design of Spell"),
        ('== "^Spark', 'card "^Spark', Sort.CARD, "Design of Spell"),
        ("in ^pile", "(^pile:", Sort.PARAMETER, "List of Card"),
        ("^who.score", "(^who)", Sort.PARAMETER, "Player"),
        ("(^p: mover", "draw_one(^p: Player", Sort.PARAMETER, "Player"),
        ("p: ^mover", "turn(^mover", Sort.PARAMETER, "Player"),
        ("{^card}", "zap(^card", Sort.PARAMETER, "Card"),
        ("by ^c.power", "(^c in pile", Sort.LOCAL, "Card"),
        ("return ^boost", "let ^boost", Sort.LOCAL, "Int"),
    ],
)
def test_a_use_leads_to_its_definition(index, use, definition, sort, type):
    (found,) = index.at(*place(use))
    symbol = found.symbol
    assert (start(found.span), start(symbol.definition)) == (place(use), place(definition))
    assert found.span.text == symbol.definition.text == symbol.name
    assert (symbol.sort, str(symbol.type)) == (sort, type)


@pytest.mark.parametrize(
    ("use", "file"),
    [("use ^tricks", "@stdlib/tricks.rules"), ('of "^base', BASE), ('from "^unsaved', TABLE)],
)
def test_a_module_or_file_leads_to_its_top(index, use, file):
    (found,) = index.at(*place(use))
    assert start(found.symbol.definition) == (file, 1, 1)


def test_references_tell_amendments_from_uses(index):
    (found,) = index.at(*place("phase ^turn"))
    assert {(start(each.span), each.role) for each in index.occurrences(found.symbol)} == {
        (place("phase ^turn"), Role.DEFINITION),
        (place("players: ^turn"), Role.USE),
        (place("before ^turn"), Role.AMENDMENT),
    }


def test_a_local_has_its_narrowed_type_at_a_use(index):
    (found,) = index.at(*place("^best.charges"))
    assert (str(found.symbol.type), str(found.type)) == ("Card", "Spell")
    names = [symbol.name for symbol in index.members_of(found.type)]
    assert sorted(names) == ["charges", "colour", "power", "tints"]


def test_parameters_that_share_a_use_are_renamed_together(index):
    assert len(index.at(*place("+= ^card.power\nbefore"))) == 2
    (found,) = index.at(*place("zap(^card"))
    assert place("play(^card") in map(start, index.spans_to_rename(found.symbol))


@pytest.mark.parametrize(
    ("where", "seen", "unseen"),
    [
        ("return ^boost", {"boost", "best", "pile", "deck", "red", "clamp"}, {"c", "me", "hand"}),
        ("return ^0", {"best", "pile"}, {"boost"}),
        ("by ^c.power", {"c", "pile"}, {"best"}),
        ("zap: ^me.score", {"me", "card"}, {"pile"}),
        ("^c.power\n\naction", {"c", "hand_limit"}, {"strongest"}),
    ],
)
def test_the_names_in_reach(index, where, seen, unseen):
    names = {symbol.name for symbol in index.visible_at(*place(where))}
    assert (seen - names, unseen & names) == (set(), set())


def names_in(value):
    if isinstance(value, nodes.Name):
        yield value
    elif isinstance(value, nodes.Node | tuple):
        for part in value if isinstance(value, tuple) else attrs.astuple(value, recurse=False):
            yield from names_in(part)


LANGUAGE_WORDS = {
    *function_names(),
    *["Int", "Number", "Bool", "Text", "Player", "Move", "Target", "Ability", "Piece", "List", "Zone", "Design", "Map", "T", "K", "players", "letters", "_", "none"],
    *["roll", "random", "choose", "start_clock", "slide", "variant_uses", "this", "it", "has_targets", "targets_players", "targets_pieces", "move", "skip", "secret", "default", "leak", "repeat"],
    *["name", "text", "design", "zone", "owner", "holder", "exists", "top", "bottom", "actor", "seat"],
}  # fmt: skip


@pytest.mark.parametrize("game", paths.bundled_games())
def test_every_name_in_a_bundled_game_is_indexed(game, tmp_path):
    analyses = [analyze([game_file(game)])]
    texts = analyses[0].rules.sources.texts
    # The lines under `with variant_uses` are checked only beside a variant that has such a name.
    if used := set(re.findall(r"variant_uses\(\s*(\w+)", "".join(texts.values()))):
        parameters = ", ".join(f"{name}: Int" for name in used)
        variant = tmp_path / "older.rules"
        variant.write_text(f'variant "Older" of {game}\ndef _older({parameters}) = 0\n')
        analyses.append(analyze([variant]))
        analyses[-1].checked()
    missing = []
    for file, text in texts.items():
        if file.endswith(".rules"):
            indexed = {start(each.span) for one in analyses for each in one.symbols.in_file(file)}
            names = names_in(parse(Source(file, text))[0])
            missing += [
                f"{name.span} {name.text}"
                for name in names
                if start(name.span) not in indexed and name.text not in LANGUAGE_WORDS
            ]
    assert missing == []


def renamed(analysis, sorts):
    """The game's texts, with a name of its own for each of its symbols of these sorts."""
    index, rules = analysis.symbols, analysis.rules
    suffixes = defaultdict(dict)
    for number, symbol in enumerate(index):
        if symbol.sort in sorts and symbol.definition and symbol.name != "play":
            spans = index.spans_to_rename(symbol)
            if all(rules.origins.get(span.source.name) != "library" for span in spans):
                for span in spans:
                    suffixes[span.source.name][span.line, span.end_column] = f"_{number}"
    texts = {}
    for file, text in rules.sources.texts.items():
        lines = text.split("\n")
        for (line, column), suffix in sorted(suffixes[file].items(), reverse=True):
            lines[line - 1] = lines[line - 1][: column - 1] + suffix + lines[line - 1][column - 1 :]
        texts[str(location(file))] = "\n".join(lines)
    return texts


RENAMEABLE = {
    Sort.OPTION, Sort.KIND, Sort.ENUM, Sort.MEMBER, Sort.RECORD, Sort.FIELD, Sort.VARIABLE, Sort.ZONE,
    Sort.TAG, Sort.DEF, Sort.PROCEDURE, Sort.PHASE, Sort.ACTION, Sort.CARD, Sort.SEAT, Sort.PARAMETER,
    Sort.LOCAL, Sort.LABEL, Sort.HOOK, Sort.REQUIRE,
}  # fmt: skip


@pytest.mark.parametrize("game", paths.bundled_games())
def test_a_game_still_checks_with_every_name_changed(game):
    before = analyze([game_file(game)])
    after = analyze([game_file(game)], renamed(before, RENAMEABLE))
    assert [str(found) for found in after.diagnostics if found.severity == "error"] == []
    assert {rule.name for rule in after.rules.routines} != {
        rule.name for rule in before.rules.routines
    }


def test_a_game_passes_its_tests_with_its_actions_and_cards_renamed():
    files = [game_file("windows93")]
    after = analyze(files, renamed(analyze(files), {Sort.ACTION, Sort.CARD}))
    tests = [test for test in after.rules.tests if test.span.source.name.endswith("turns.rules")]
    results = list(run_tests(ruledeck.Game(after.checked()), tests))
    assert results
    assert [(result.name, result.failure) for result in results if not result.passed] == []
