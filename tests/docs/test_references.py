"""The reference pages leave nothing out: no word, name, flag, JSON field or message."""

import ast
import inspect
import json
import re

import attrs
import pytest

import ruledeck
from docs import pages, reader
from ruledeck import paths, strategies
from ruledeck.check import function_names
from ruledeck.engine.knowledge import views
from ruledeck.source import read_source
from ruledeck.syntax import nodes, parse
from ruledeck.ui.cli import COMMANDS

PACKAGE = pages.ROOT / "interpreter" / "ruledeck"
LANGUAGE = sorted((pages.ROOT / "docs" / "language").glob("*.md"))


def first_cells(markdown):
    """The names and flags that head the rows of a page's tables."""
    cells = re.findall(r"^\| (.*?) \|", pages.prose(markdown), re.MULTILINE)
    return {re.match(r"\.?([\w-]*)", span)[1] for span in pages.code_spans(" ".join(cells))}


def test_every_page_is_linked_from_another():
    linked = {
        (page.parent / link.partition("#")[0]).resolve()
        for page in pages.PAGES
        for link in pages.links(pages.read(page))
    }
    assert [pages.name(page) for page in pages.PAGES[1:] if page not in linked] == []


def test_every_word_of_the_grammar():
    grammar = re.sub(r"(?m)^//.*", "", paths.GRAMMAR.read_text(encoding="utf-8"))
    shown = set().union(*(pages.code_words(pages.read(page)) for page in LANGUAGE))
    assert set(re.findall(r'"([A-Za-z]+)"', grammar)) - shown == set()


def test_every_built_in_function():
    assert (
        set(function_names()) - pages.code_words(pages.read("docs/language/functions.md")) == set()
    )


def declared_names(declarations):
    for node in declarations:
        if isinstance(node, nodes.Tag):
            yield from (name.text for name in node.names)
        elif isinstance(getattr(node, "name", None), nodes.Name):
            yield node.name.text
        yield from declared_names(getattr(node, "members", ()))


@pytest.mark.parametrize("module", paths.stdlib_modules())
def test_every_library_name(module):
    source, _ = read_source(paths.stdlib_modules()[module], module)
    names = set(declared_names(parse(source)[0].declarations))
    section = pages.sections(pages.read("docs/stdlib.md"))[module]
    assert names - pages.code_words(section) == set()
    assert first_cells(section) - names == set()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag(command):
    sections = pages.sections(pages.read("docs/commands.md"))
    own = {word for word in pages.code_words(sections[command]) if word.startswith("-")}
    assert own == reader.flags(command)
    assert own <= first_cells(sections[command] + sections["Shared flags"])


FAULTY = """\
game "Faulty"
players 2
option risk = 1
var total = 0
def spare = 0
kind Coin
zone purse: Coin = [Coin()]
action add(_coin in purse): total += 1
action wait:
    if total < 0: say "never"
after add named noted: nothing
invariant "small": total < 4
play:
    repeat 4 times: offer players[0]: add, wait
    finish "done": scores {p: total * risk for p in players}
test "starts": expect not over
"""
CALLS = {
    "games": "",
    "rules": "faulty.rules",
    "new": "fresh.rules",
    "check": "faulty.rules",
    "test": "faulty.rules",
    "fuzz": "faulty.rules --games 60",
    "validate": "faulty.rules --set risk=2 --games 60",
    "explore": "faulty.rules --ask total",
    "balance": "faulty.rules --games 20 --jobs 1",
    "train": "faulty.rules --jobs 1",
    "simulate": "faulty.rules --games 9 --sweep risk=1,2 --profile --seats random,mcts --budget 1",
}


def json_fields(value):
    if isinstance(value, list):
        for item in value:
            yield from json_fields(item)
    elif isinstance(value, dict):
        for field, item in value.items():
            yield field
            if field not in ("values", "options"):  # these are keyed by the game's own names
                yield from json_fields(item)


@pytest.mark.parametrize("command", [name for name in COMMANDS if "--json" in reader.flags(name)])
def test_every_json_field(command, scratch):
    (scratch / "faulty.rules").write_text(FAULTY)
    report = json.loads(reader.ruledeck(command, *CALLS[command].split(), "--json").stdout)
    assert "error" not in report
    sections = pages.sections(pages.read("docs/json.md"))
    shown = pages.code_words(sections[command] + sections["Shared parts"])
    assert set(json_fields(report)) - shown == set()


def test_every_public_python_name():
    shown = pages.code_words(pages.read("docs/python.md"))
    records = [ruledeck.Result, *filter(attrs.has, filter(inspect.isclass, vars(views).values()))]
    fields = {
        field.name
        for record in records
        if record is ruledeck.Result or record.__module__ == views.__name__
        for field in attrs.fields(record)
    }
    assert {*ruledeck.__all__, *strategies.__all__, *fields} - shown == set()


def test_the_python_page_names_only_what_exists():
    game = ruledeck.load("kuhn")
    state = game.start(seed=1)
    sections = pages.sections(pages.read("docs/python.md"))
    for heading, thing in {"Game": game, "State": state, "Move": state.moves()[0]}.items():
        names = first_cells(sections[heading]) - {"str"}
        assert names
        assert [name for name in names if not hasattr(thing, name)] == []


REPORTER = re.compile("(Diagnostic|Mistake|error|warn|defer_warning|report)$")


def diagnostic_codes():
    """Hyphenated words in the parser and checker, and single words where only a code can stand."""
    for path in PACKAGE.rglob("*.py"):
        is_front_end = (
            path.relative_to(PACKAGE).parts[0] in ("source", "syntax", "tables", "check")
        ) and path.name != "survey.py"  # its hyphens are in XML names
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(func=function, args=[ast.Constant(value=str(code)), _, _, *_]):
                    if REPORTER.search(ast.unparse(function)):
                        yield code
                case ast.Tuple(elts=[_, ast.Constant(value=str(code)), _, _]):
                    if path.name in ("foreign.py", "prose.py") and code.isalpha():
                        yield code
                case ast.Constant(value=str(code)) if is_front_end:
                    if re.fullmatch("(?!utf-)[a-z]+(-[a-z0-9]+)+", code):
                        yield code


def test_every_diagnostic_code():
    assert set(diagnostic_codes()) == first_cells(pages.read("docs/messages.md"))
