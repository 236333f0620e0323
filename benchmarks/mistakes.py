"""Plants one mistake at a time in the bundled games and house rules, and counts the messages.

    python benchmarks/mistakes.py [--each 50] [--pairs 100] [--seed 0] [KIND...]

It fails if a mistake gets a second message, or if a suggested word is nowhere in the game or the
language. An edit that leaves a sound game gets no message, and is counted apart. Last it plants two
at once, since a checker that hid every second message would pass the first count.
"""

from __future__ import annotations

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice, pairwise, repeat
from pathlib import Path
from typing import NamedTuple

from ruledeck import paths
from ruledeck.check import analyze, function_names, location
from ruledeck.source import Diagnostic, Source
from ruledeck.syntax import Token, TokenKind, tokenize

RULEBOOKS = ("cpu", "harddrive", "netwar", "terminal01", "windows93")
RULEBOOK_WEIGHT = 0.25  # against a short game, since each takes several times as long to check
TYPES = ("Int", "Number", "Bool", "Text", "Player", "Move", "List of Int", "Piece")
EFFECTS = ("choose", "random", "roll", "slide", "start_clock")
VALUES = ("0", "1.5", '"none"', "true", "none", "[]", "players")
DECLARING_WORDS = (
    ("def", "to", "phase", "action"),
    ("var", "option", "def", "let", "zone"),
    ("kind", "record", "enum"),
    ("before", "after", "instead of", "modify"),
    ("replace", "extend", "remove", "set"),
)
DECLARED_NAME = re.compile(
    r"^ *(?:def|to|phase|action|var|let|option|zone|kind|record|enum|tag|for) (\w+)"
    r"|(?:^ +|[(,] ?)(\w+): [A-Z]",
    re.MULTILINE,
)
PARAMETERS = re.compile(r"^(?:replace )?(?:def|to|phase|action) \w+\(([^()\n]+)\)", re.MULTILINE)
COLUMNS = ("No message", "One", "More", "Invented advice")
SUGGESTION = re.compile(r"did you mean `([^`]+)`")


class Edit(NamedTuple):
    start: int
    end: int
    text: str

    def applied(self, sound: str) -> str:
        return sound[: self.start] + self.text + sound[self.end :]


Planter = Callable[[str, random.Random], Iterator[Edit]]  # every place for one kind of mistake


@cache
def tokens(text: str) -> list[tuple[Token, int]]:
    """Those that are code, each with its offset."""
    source = Source("", text)
    layout = (TokenKind.SPACE, TokenKind.NEWLINE, TokenKind.COMMENT, TokenKind.ROW, TokenKind.MOVE)
    return [
        (token, source.offset(token.span.line, token.span.column))
        for token in tokenize(source)
        if token.kind not in layout
    ]


def each_token(text: str, change: Callable[[str], str], *kinds: TokenKind) -> Iterator[Edit]:
    for token, start in tokens(text):
        if token.kind in kinds or not kinds:
            yield Edit(start, start + len(token.text), change(token.text))


def each_match(text: str, pattern: str, change: Callable[[str], str]) -> Iterator[Edit]:
    """Changes the pattern's first group."""
    for found in re.finditer(pattern, text, re.MULTILINE):
        yield Edit(*found.span(1), change(found[1]))


def misspelt(word: str, chance: random.Random) -> str:
    at = chance.randrange(len(word))
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    slips = [head + letter * 2 + tail, head + tail[:1] + letter + tail[1:], f"{word}s"]
    return chance.choice([*slips, head + tail or "x", word[0].swapcase() + word[1:]])


def misspelt_name(text: str, chance: random.Random) -> Iterator[Edit]:
    return each_token(text, lambda word: misspelt(word, chance), TokenKind.NAME)


def misspelt_keyword(text: str, chance: random.Random) -> Iterator[Edit]:
    return each_token(text, lambda word: misspelt(word, chance), TokenKind.KEYWORD)


def misspelt_declaration(text: str, chance: random.Random) -> Iterator[Edit]:
    for found in DECLARED_NAME.finditer(text):
        group = 1 if found[1] else 2
        yield Edit(*found.span(group), misspelt(found[group], chance))


def misspelt_text(text: str, chance: random.Random) -> Iterator[Edit]:
    pattern = r'(?:\b(?:is|card|use|of|from|test|invariant) |[(\[])"([^"{\n]+)"'
    return each_match(text, pattern, lambda words: misspelt(words, chance))


def deleted_token(text: str, chance: random.Random) -> Iterator[Edit]:
    return each_token(text, lambda _: "")


def doubled_token(text: str, chance: random.Random) -> Iterator[Edit]:
    return each_token(text, lambda word: f"{word} {word}")


def deleted_mark(text: str, chance: random.Random) -> Iterator[Edit]:
    return each_match(text, r'([":,()\[\]{}=])', lambda _: "")


def deleted_line(text: str, chance: random.Random) -> Iterator[Edit]:
    return each_match(text, r"^( *[^\s#].*\n)", lambda _: "")


def doubled_line(text: str, chance: random.Random) -> Iterator[Edit]:
    return each_match(text, r"^( *[^\s#].*\n)", lambda line: line * 2)


def deleted_declaration(text: str, chance: random.Random) -> Iterator[Edit]:
    return each_match(text, r"^([a-z].*\n(?:[ )\]].*\n)*)", lambda _: "")


def wrong_indent(text: str, chance: random.Random) -> Iterator[Edit]:
    def shifted(indent: str) -> str:
        return " " * abs(len(indent) + chance.choice((-4, -1, 1, 4)))

    return each_match(text, r"^( *)[^\s#]", shifted)


def wrong_name(text: str, chance: random.Random) -> Iterator[Edit]:
    names = [token.text for token, _ in tokens(text) if token.kind is TokenKind.NAME]
    declared = {found.start(1 if found[1] else 2) for found in DECLARED_NAME.finditer(text)}
    edits = each_token(text, lambda _: chance.choice(names), TokenKind.NAME)
    return (edit for edit in edits if edit.start not in declared)


def wrong_value(text: str, chance: random.Random) -> Iterator[Edit]:
    pattern = r"^ *(?:var|let|option|def|set) [^=\n]*= ([^\n#]*[^\s(\[{,#])$"
    return each_match(text, pattern, lambda _: chance.choice(VALUES))


def wrong_type(text: str, chance: random.Random) -> Iterator[Edit]:
    kinds = re.findall(r"^(?:kind|enum|record) (\w+)", text, re.MULTILINE)
    pattern = r"^[^#\n]*?(?:\w: |-> | is )([A-Z]\w+(?: of \w+)*\??)"
    return each_match(text, pattern, lambda _: chance.choice([*TYPES, *kinds]))


def wrong_sort(text: str, chance: random.Random) -> Iterator[Edit]:
    for words in DECLARING_WORDS:
        for found in re.finditer(rf"^ *({'|'.join(words)}) ", text, re.MULTILINE):
            yield Edit(*found.span(1), chance.choice([w for w in words if w != found[1]]))


def wrong_parameters(text: str, chance: random.Random) -> Iterator[Edit]:
    for found in PARAMETERS.finditer(text):
        parameters = found[1].split(", ")
        lost = chance.choice(parameters)
        fewer = [parameter for parameter in parameters if parameter != lost]
        for changed in (fewer, [*parameters, "extra: Int"], parameters[::-1]):
            yield Edit(*found.span(1), ", ".join(changed))
    yield from each_match(text, r"^[a-z].*( -> [^:=\n]*[^:=\s])", lambda _: "")


def wrong_cell(text: str, chance: random.Random) -> Iterator[Edit]:
    def changed(cell: str) -> str:
        return chance.choice([misspelt(cell, chance), "", "1.5", "?", f'"{cell}', f"{cell},"])

    return each_match(text, r'(?:^|(?<=,))([^,"\n]+)(?=,|$)', changed)


def wrong_heading(text: str, chance: random.Random) -> Iterator[Edit]:
    return wrong_cell(text.partition("\n")[0], chance)


def deleted_comma(text: str, chance: random.Random) -> Iterator[Edit]:
    return each_match(text, "(,)", lambda _: "")


def wrong_inline_cell(text: str, chance: random.Random) -> Iterator[Edit]:
    def changed(cell: str) -> str:
        return chance.choice([misspelt(cell, chance), "", "1.5", "?", f"{cell} |"])

    return each_match(text, r"(?<=\| )([^|\n]*[^|\s])(?= +\|)", changed)


IN_RULES: tuple[Planter, ...] = (
    misspelt_name, misspelt_keyword, misspelt_declaration, misspelt_text, deleted_token,
    doubled_token, deleted_mark, deleted_line, doubled_line, deleted_declaration, wrong_indent,
    wrong_name, wrong_value, wrong_type, wrong_sort, wrong_parameters, wrong_inline_cell,
)  # fmt: skip
IN_TABLES: tuple[Planter, ...] = (wrong_cell, wrong_heading, deleted_comma)
PLANTERS = {planter.__name__: planter for planter in (*IN_RULES, *IN_TABLES)}


class Planted(NamedTuple):
    root: Path
    file: Path
    edit: Edit

    def messages(self) -> tuple[Diagnostic, ...]:
        return analyze([self.root], {str(self.file): self.text()}).diagnostics

    def text(self) -> str:
        return self.edit.applied(read(self.file))

    def __str__(self) -> str:
        sound, (start, end, text) = read(self.file), self.edit
        before, after = sound[:start].rpartition("\n")[2], sound[end:].partition("\n")[0]
        place = f"{self.file.relative_to(paths.ROOT)}:{sound.count(chr(10), 0, start) + 1}"
        return f"{place}: {before}[-{sound[start:end]}-][+{text}+]{after}"


@cache
def read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


@cache
def files_of(root: Path) -> list[Path]:
    return [location(name) for name in analyze([root]).files]


@cache
def weighted_roots() -> dict[Path, float]:
    """The games, and the house rules, which together weigh half as much."""
    examples = paths.ROOT / "examples"
    games = [*paths.bundled_games().values(), *sorted(examples.glob("games/*.rules"))]
    weights = {game: RULEBOOK_WEIGHT if game.stem in RULEBOOKS else 1.0 for game in games}
    house_rules = sorted(examples.glob("house-rules/*/*.rules"))
    return weights | dict.fromkeys(house_rules, sum(weights.values()) / 2 / len(house_rules))


def plant(planter: Planter, chance: random.Random) -> Planted | None:
    """In a game drawn by lot. None if the file drawn has no place for the mistake."""
    roots = weighted_roots()
    [root] = chance.choices(list(roots), list(roots.values()))
    suffix = ".csv" if planter in IN_TABLES else ".rules"
    own = [root] if "house-rules" in root.parts else files_of(root)
    if files := [file for file in own if file.suffix == suffix and file.parent != paths.STDLIB]:
        file = chance.choice(files)
        if edits := list(planter(read(file), chance)):
            return Planted(root, file, chance.choice(edits))
    return None


def planted_mistakes(kinds: list[str], each: int, seed: int) -> list[tuple[str, Planted]]:
    """Each with its kind. Those of one game are together, so that it is parsed once."""
    found = []
    for kind in kinds:
        attempts = map(plant, repeat(PLANTERS[kind]), repeat(random.Random(f"{seed} {kind}")))
        found += [(kind, planted) for planted in islice(filter(None, attempts), each)]
    return sorted(found, key=lambda pair: pair[1].root)


def invented_words(planted: Planted, messages: tuple[Diagnostic, ...]) -> list[str]:
    """The suggestions that are not in the faulty game, the library, the grammar or a built-in."""
    files = [*files_of(planted.root), *paths.stdlib_modules().values(), paths.GRAMMAR]
    texts = [planted.text() if file == planted.file else read(file) for file in files]
    known = "\n".join([*texts, *function_names(), *EFFECTS, *TYPES, *paths.bundled_games()])
    suggested = (SUGGESTION.findall(f"{found.message} {found.fix}") for found in messages)
    return [word for words in suggested for word in words if word not in known]


def count_together(one: Planted, other: Planted) -> int:
    """How many messages two mistakes of one game get."""
    texts = {one.file: read(one.file), other.file: read(other.file)}
    for planted in sorted((one, other), key=lambda each: each.edit, reverse=True):
        texts[planted.file] = planted.edit.applied(texts[planted.file])
    return len(analyze([one.root], {str(file): texts[file] for file in texts}).diagnostics)


def are_apart(one: Planted, other: Planted) -> bool:
    """Whether they are in one game, and in different paragraphs of it."""
    first, second = sorted((one.edit, other.edit))
    between = read(one.file)[first.end : second.start]
    return one.root == other.root and (one.file != other.file or "\n\n" in between)


def main() -> int:
    parser = argparse.ArgumentParser(description="Counts the messages for planted mistakes.")
    parser.add_argument("kinds", nargs="*", default=list(PLANTERS), metavar="KIND")
    parser.add_argument("--each", type=int, default=50)
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in (*given.kinds, "all")}
    errors = []  # the mistakes that get just one message, an error
    for kind, planted in planted_mistakes(given.kinds, given.each, given.seed):
        messages = planted.messages()
        invented = invented_words(planted, messages)
        for row in (counts[kind], counts["all"]):
            row[COLUMNS[min(len(messages), 2)]] += 1
            row["Invented advice"] += bool(invented)
        if invented or len(messages) > 1:
            print(planted, *messages, sep="\n", file=sys.stderr)
        elif messages and messages[0].severity == "error":
            errors.append(planted)
    print(f"| Mistake | {' | '.join(COLUMNS)} |\n|---|--:|--:|--:|--:|")
    for kind, row in counts.items():
        print(f"| {kind} | {' | '.join(str(row[column]) for column in COLUMNS)} |")

    chance = random.Random(given.seed)
    errors.sort(key=lambda planted: (planted.root, chance.random()))
    pairs = [pair for pair in pairwise(errors) if are_apart(*pair)]
    pairs = sorted(chance.sample(pairs, min(given.pairs, len(pairs))))
    both = sum(count_together(*pair) > 1 for pair in pairs)
    print(f"\nOf {len(pairs)} pairs of those mistakes, {both} get more than one message.")
    return int(counts["all"]["More"] + counts["all"]["Invented advice"] > 0)


if __name__ == "__main__":
    sys.exit(main())
