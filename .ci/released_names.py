"""Holds the promise that a name which a bundled game gains stops no variant of the release.

It takes a census of each released game's names, then and now. For each sort of declaration, a
variant declares every name that has been gained, and tests that its lines mean its own.

It also checks that no name has been lost, and that `released.json` is the census of the release.
`--print` gives that file.
"""

from __future__ import annotations

import json
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path

from released_rules import RELEASE, extract, in_parallel

from ruledeck import paths
from ruledeck.check import Sort, Symbol, analyze, check_sources, function_names
from ruledeck.check.load import released
from ruledeck.check.load.files import Files
from ruledeck.check.load.layers import PLAY, player_key
from ruledeck.check.load.modules import Loader
from ruledeck.engine import Game
from ruledeck.errors import RuledeckError
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.syntax import quote
from ruledeck.testing import Scenario

Census = dict[str, set[str]]  # names by group, as in `released.json`

VARIANT = "variant.rules"
OWN_TEST = "its own names"
NAMED = (
    Sort.OPTION, Sort.KIND, Sort.ENUM, Sort.RECORD, Sort.VARIABLE, Sort.ZONE, Sort.TAG, Sort.DEF,
    Sort.PROCEDURE, Sort.PHASE, Sort.ACTION, Sort.SEAT,
)  # fmt: skip
LABELLED = (Sort.HOOK, Sort.REQUIRE, Sort.WHENEVER, Sort.INVARIANT, Sort.SHOW, Sort.TEST, Sort.CARD)

# A declaration of the name `{0}`, and a test's lines that hold only if `{0}` means it.
# `{1}` is a number of its own, and `probe` is a variable.
BY_NAME = {
    "def": ("def {0}(n: Int) = n + {1}", "expect {0}(1) == {1} + 1"),
    "procedure": ("to {0}: probe += 1\nafter {0}: probe = {1}", "given: {0}\nexpect probe == {1}"),
    "phase": ("phase {0}: probe = {1}", "given: {0}\nexpect probe == {1}"),
    "action": ("action {0}: probe = {1}", "expect can(players[0], {0})"),
    "variable": ("var {0} = {1}", "given: {0} += 1\nexpect {0} == {1} + 1"),
    "zone": ("zone {0}: Probe = [Probe()]", "expect count({0}) == 1"),
    "tag": ("tag {0}\naction a{1} is {0}: nothing", "expect can(players[0], {0})"),
    "option": ("option {0} = 1\nset {0} = {1}", "expect {0} == {1}"),
    "option's word": ("option o{1} = {0} | other", "expect {0} == o{1} and o{1} == {0}"),
    "enum": ("enum {0}: first{1}", "expect count({0}) == 1"),
    "member": ("enum E{1}: {0}\nvar v{1} = {0}", "expect v{1} == E{1}.{0}"),
    "record": ("record {0}:\n    n: Int", "expect {0}({1}).n == {1}"),
    "kind": ("kind {0}:\n    n: Int", "expect {0}({1}).n == {1}"),
}
BY_PLAYERS_NAME = ("each player:\n    var {0} = {1}", "expect players[0].{0} == {1}")
# Here `{2}` is the kind that has gained the member.
BY_MEMBER = {
    "field": (
        "extend kind {2}:\n    {0}: Int = {1}",
        "expect all(x.{0} == {1} for x in every({2}))",
    ),
    "kind's variable": (
        "extend kind {2}:\n    var {0} = {1}",
        "expect all(x.{0} == {1} for x in every({2}))",
    ),
    "child's field": (
        "kind K{1} is {2}:\n    {0}: Int = {1}\ndef d{1}(x: K{1}) -> Int = x.{0}",
        "",
    ),
}
BY_LABEL = {
    Sort.HOOK: "before probed named {0}: probe = -1\nremove hook {0}",
    Sort.REQUIRE: 'require {0} "never": false\nremove require {0}',
    Sort.WHENEVER: "whenever {0} if probe < 0: probe = 0",
    Sort.INVARIANT: "invariant {0}: probe >= 0",
    Sort.SHOW: "show {0}: probe",
    Sort.TEST: "test {0}: expect probe == 0",
}
SHARED = "var probe = 0\nkind Probe:\n    var worn = false\nto probed: nothing"


def _group_and_name(symbol: Symbol) -> tuple[str, str] | None:
    if symbol.sort is Sort.LABEL:  # one `waive` reaches these and restrictions alike
        return Sort.HOOK, symbol.name
    if symbol.sort in LABELLED:
        return symbol.sort, symbol.name
    if isinstance(symbol.owner, t.Kind) or symbol.sort is Sort.MEMBER:
        return released.MEMBER, f"{symbol.owner}.{symbol.name}"
    if isinstance(symbol.rule, model.Routine) and symbol.rule.word == "play":
        return released.NAME, PLAY
    if symbol.sort not in NAMED or (symbol.sort is Sort.SEAT and symbol.declaration is None):
        return None
    is_players = symbol.owner is t.PLAYER and symbol.sort is not Sort.SEAT
    return released.NAME, player_key(symbol.name) if is_players else symbol.name


def texts_in(folder: Path) -> dict[str, str]:
    """The games and the library, by their bundled names."""
    files = [path for part in ("games", "stdlib") for path in (folder / part).rglob("*.*")]
    return {f"@{path.relative_to(folder).as_posix()}": path.read_text("utf-8") for path in files}


def census(texts: dict[str, str], root: str) -> Census:
    """What the game or module itself declares, even if only under `with variant_uses`."""
    buffers = {str(paths.ROOT / name[1:]): text for name, text in texts.items()}
    loader = Loader(Files(texts))
    loader.load([root])
    layer = loader.layers[-1]
    files = [root]
    if words := set(
        re.findall(r"variant_uses\(\s*(\w+)", "".join(texts[name] for name in layer.files))
    ):
        parameters = ", ".join(f"{word}: Int" for word in words)
        buffers[VARIANT] = f'variant "V" of {Path(root).stem}\ndef _f({parameters}) = 0\n'
        files.append(VARIANT)
    analysis = analyze(files, buffers)
    own = {*layer.files, *(name for name in analysis.files if name.endswith(".csv"))}
    found: Census = defaultdict(set)
    found[released.MODULE] = {module.root for module in layer.imports}
    for symbol in analysis.symbols:
        is_own = symbol.definition and symbol.definition.source.name in own
        if is_own and (key := _group_and_name(symbol)):
            found[key[0]].add(key[1])
    return found


def censuses_of(texts: dict[str, str], roots: Container[str]) -> dict[str, Census]:
    """For each game among `roots`, and each module."""
    games = [
        f"@{path.relative_to(paths.ROOT).as_posix()}" for path in paths.bundled_games().values()
    ]
    modules = [f"@stdlib/{word}.rules" for word in paths.stdlib_modules()]
    wanted = [game for game in games if game in roots] + [each for each in modules if each in texts]
    return dict(zip(wanted, in_parallel(partial(census, texts), wanted), strict=True))


def as_json(censuses: dict[str, Census]) -> str:
    """A line for each group. Cards are left out, since none can be hidden."""

    def lines(groups: Census) -> str:
        listed = {group: json.dumps(sorted(groups[group]), ensure_ascii=False) for group in groups}
        return ",\n".join(
            f'  "{group}": {listed[group]}' for group in sorted(listed.keys() - {Sort.CARD})
        )

    return (
        "{" + ",\n".join(f'"{r}": {{\n{lines(c)}\n}}' for r, c in sorted(censuses.items())) + "}\n"
    )


def in_reach(root: str, censuses: dict[str, Census]) -> Census:
    """The game's names, with those of its modules."""
    found: Census = defaultdict(set)
    for each in (root, *censuses[root][released.MODULE]):
        for group, names in censuses[each].items():
            found[group] |= names
    return found


def variants(gained: Census, kinds: set[str]) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """For each sort of declaration, the lines that declare and test each name that was gained."""

    def filled(forms: tuple[str, str], names: list[tuple[str, str]]) -> list[tuple[str, str]]:
        numbered = [(name, number, kind) for number, (kind, name) in enumerate(names, 100)]
        return [(forms[0].format(*each), forms[1].format(*each)) for each in numbered]

    keys = [key.rpartition(".") for key in sorted(gained[released.NAME] | gained[released.MEMBER])]
    plain = [("", name) for _, dot, name in keys if not dot]
    players = [("", name) for owner, dot, name in keys if dot and not owner]
    members = [(owner, name) for owner, _, name in keys if owner in kinds]
    for sort, forms in BY_NAME.items():
        yield sort, filled(forms, plain)
    yield "player's variable", filled(BY_PLAYERS_NAME, players)
    for sort, forms in BY_MEMBER.items():
        yield sort, filled(forms, members)
    for label, form in BY_LABEL.items():
        written = str if label in (Sort.HOOK, Sort.REQUIRE) else quote
        yield label, [(form.format(written(name)), "") for name in sorted(gained[label])]


def variant_text(root: str, lines: list[tuple[str, str]]) -> str:
    declarations = "\n".join(declaration for declaration, _ in lines)
    steps = "".join(f"    {step}\n" for _, test in lines for step in test.splitlines())
    test = f'test "{OWN_TEST}":\n    unchecked\n    expect probe == 0\n{steps}'
    return (
        f'variant "Probe" of {Path(root).stem.replace("-", "_")}\n{SHARED}\n{declarations}\n{test}'
    )


def failure(root: str, texts: dict[str, str], variant: str) -> str | None:
    """Why the variant does not load, or its own test fails."""
    sources = model.Sources((root, VARIANT), texts | {VARIANT: variant})
    try:
        game = Game(check_sources(sources, {OWN_TEST}))
        (test,) = game.rules.tests
        Scenario(game, test).run()
    except RuledeckError as error:
        return str(error)
    return None


def unhideable(gained: Census, old_enums: set[str], taken: set[str]) -> list[str]:
    """The names that cannot give way to a variant's, so that a released game must not gain them.

    Players type cards and enums' members, so two cannot be alike. And a name in `taken` would
    capture a variant's uses of the library or of a built-in.
    """
    members = {key for key in gained[released.MEMBER] if key.partition(".")[0] in old_enums}
    return sorted(gained[Sort.CARD] | members | (gained[released.NAME] & taken))


def check_game(
    texts: dict[str, str], then: dict[str, Census], now: dict[str, Census], root: str
) -> int:
    """Prints what fails, and gives how many things did."""
    had, has = in_reach(root, then), in_reach(root, now)
    library = (then[each][released.NAME] for each in then if each.startswith("@stdlib/"))
    taken = {*function_names(), *model.FACTS}.union(*library)
    gained: Census = defaultdict(set, {group: has[group] - had[group] for group in has})
    rules = check_sources(model.Sources((root,), texts), ()).rules
    kinds = {kind.name for kind in rules.kinds} & had[released.NAME]
    enums = {enum.name for enum in rules.enums} & had[released.NAME]
    problems = [f"it must not gain `{name}`" for name in unhideable(gained, enums, taken)]
    lost = [name for group in had.keys() - {released.MODULE} for name in had[group] - has[group]]
    problems += [f"it must keep `{name}`" for name in sorted(lost)]
    tried = 0
    for sort, lines in variants(gained, kinds):
        if not lines:
            continue
        text = variant_text(root, lines)
        tried += len(lines)
        if why := failure(root, texts, text):
            problems.append(f"with each {sort} declared:\n{why}")
    for problem in problems:
        print(f"FAILED: {root}: {problem}")
    print(f"Names gained by {Path(root).stem}: {tried} declarations, {len(problems)} failures")
    return len(problems)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        extract(RELEASE, Path(folder))
        old = texts_in(Path(folder))
    new = texts_in(paths.ROOT)
    then = censuses_of(old, old)
    if sys.argv[1:] == ["--print"]:
        print(as_json(then), end="")
        return 0
    if released.LIST.read_text("utf-8") != as_json(then):
        print(f"FAILED: {released.LIST.name} is not the census of the release")
        return 1
    now = censuses_of(new, old)
    games = [root for root in then if root.startswith("@games/")]
    return 1 if any(in_parallel(partial(check_game, new, then, now), games)) else 0


if __name__ == "__main__":
    sys.exit(main())
