"""A checked game: its declarations with every variant applied. The engine runs nothing else.

A rule's locals live in numbered slots. Parameters come first, an action's `me` before them. A hook
has its target's parameters in the same slots, then `this`, then `it` or `result`. A rule's `size`
is how many slots its frame needs.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Literal

from attrs import Factory, define, frozen

from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.types import ERROR, VOID, EnumType, Kind, RecordType, Type
from ruledeck.source import Diagnostic, Span
from ruledeck.syntax.nodes import Cell

Level = Literal["public", "private", "hidden", "outward"]
Origin = Literal["library", "game", "variant"]
Holder = Kind | Literal["player", "game"]
Verb = Literal["add", "set", "replace", "extend", "remove"]
HOOK_SLOTS = 2  # after its target's parameters, a hook has `this`, then `it` or `result`


@define(eq=False, repr=False)
class Rule:
    """Anything with a name. `span` is the declaration in force, a replacement if there is one."""

    name: str
    span: Span

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def description(self) -> str:
        """The comment just above the declaration, or failing that beside it."""
        lines = self.span.source.lines
        above: list[str] = []
        for line in reversed(lines[: self.span.line - 1]):
            if not line.lstrip().startswith("#"):
                break
            above.insert(0, line.strip().lstrip("#").strip())
        _, found, beside = self.span.source.line(self.span.line).rpartition("  # ")
        return " ".join(above) or (beside.strip() if found else "")


@define(eq=False, repr=False)
class Option(Rule):
    type: Type = ERROR
    default: ir.Expr | None = None
    listed: tuple[int | str | bool, ...] = ()  # the values written with `|`
    any_number: bool = False


@define(eq=False, repr=False)
class Tag(Rule):
    actions: list[Routine] = Factory(list)


@define(eq=False, repr=False)
class Field(Rule):
    """A record's field or a kind's printed field."""

    type: Type = ERROR
    has_default: bool = False
    is_added: bool = False  # by an `extend`
    quiet: bool = False  # left off the card's face
    default: ir.Expr | None = None
    index: int = 0


@frozen
class Visibility:
    level: Level | None  # None: whoever knows the piece that holds it
    condition: ir.Expr | None = None
    otherwise: Level | None = None

    @property
    def levels(self) -> set[Level | None]:
        """Each level that it can have, whatever the options."""
        return {self.level, self.otherwise or self.level}


@define(eq=False, repr=False)
class Place(Rule):
    """A variable or a zone. Its starting value has the holder in slot 0."""

    holder: Holder = "game"
    type: Type = ERROR
    visibility: Visibility = Visibility(None)
    quiet: bool = False
    initial: ir.Expr | None = None
    size: int = 1


@define(eq=False, repr=False)
class Var(Place):
    domain: ir.Expr | None = None
    clamp: Def | None = None  # of the holder and a new value, gives the value to store
    resets_as_holder_leaves: tuple[Zone, ...] = ()
    resets_as_value_leaves: tuple[Zone, ...] = ()
    phase: str | None = None  # the one that `extend phase` gave it to


@define(eq=False, repr=False)
class Zone(Place):
    kind: Kind | None = None
    keys: ir.Expr | None = None


@define(eq=False, repr=False)
class Card(Rule):
    kind: Kind
    values: dict[str, ir.Expr] = Factory(dict)  # printed fields, `text` and `copies`
    cells: dict[str, Cell] = Factory(dict)  # those of the values that stand in a table
    removed: bool = False


@define(eq=False)
class Parameter:
    name: str
    span: Span
    type: Type
    default: ir.Expr | None = None
    source: ir.Expr | None = None  # an action's parameter that the player chooses
    condition: ir.Expr | None = None


HookWord = Literal["before", "after", "instead", "modify", "restrict", "waive", "whenever", "offer"]


@define(eq=False, repr=False)
class Hook(Rule):
    """Whatever amends another rule, and a `whenever`. `name` is its label, if it has one."""

    word: HookWord
    target: Def | Routine | None
    order: tuple[int, tuple[int, ...]]  # priority, then declaration
    bearer: Kind | Card | None = None  # the pieces that carry it, if it is written in one
    zone: Zone | None = None  # it works only while its bearer is here
    bearer_slot: int | None = None  # it works only when this argument is its bearer
    guard: ir.Expr | None = None
    clauses: tuple[ir.Clause, ...] = ()  # of a `whenever`
    fired: Var | None = (
        None  # with `becomes true`: the values for which it has fired and still holds
    )
    body: ir.Block = ()
    value: ir.Expr | None = None  # of a `modify`; the condition of a `restrict`
    reason: ir.Expr | None = None
    size: int = 0

    @property
    def title(self) -> str:
        if self.target is None:
            return f'whenever "{self.name}"'
        word = "instead of" if self.word == "instead" else self.word
        label = f"{self.name} of " if self.word == "waive" else ""
        bearer = f" ({self.bearer.name})" if self.bearer else ""
        return f"{word} {label}{self.target.name}{bearer}"


@define(eq=False, repr=False)
class Callable(Rule):
    parameters: list[Parameter] = Factory(list)
    returns: Type = VOID
    hooks: list[Hook] = Factory(list)
    size: int = 0
    # Each `replace` or `extend` in a `with` group, with its conditions. They are part of the rule.
    alternatives: list[tuple[Span, tuple[Span, ...]]] = Factory(list)

    def hooked(self, word: HookWord) -> list[Hook]:
        return [hook for hook in self.hooks if hook.word == word]

    def waivers(self, label: str | None) -> list[Hook]:
        return [hook for hook in self.hooked("waive") if hook.name == label]


@define(eq=False, repr=False)
class Def(Callable):
    value: ir.Expr | None = None
    stateless: bool = False  # reads no variable or zone, even through other defs and hooks
    nests_deeply: bool = False  # it can begin a long chain of calls
    recursive: bool = False


@define(eq=False, repr=False)
class Routine(Callable):
    """A procedure, phase or action. `header` is its opening `require`, `cost` and `let` lines."""

    word: Literal["to", "phase", "action", "play"] = "to"
    tags: list[Tag] = Factory(list)
    header: ir.Block = ()
    body: ir.Block = ()
    removed: bool = False
    is_ability: bool = False  # then it is named like `Bolt.effect`, and `this` follows `me`

    @property
    def title(self) -> str:
        is_bare = self.word in ("to", "play") or self.is_ability
        return self.name if is_bare else f"{self.word} {self.name}"

    @property
    def given(self) -> int:
        """How many of an action's leading parameters the offer fills in, `me` included."""
        return sum(parameter.source is None for parameter in self.parameters)


@frozen
class Ability:
    """The value of a printed field of the type `Ability`."""

    action: Routine
    text: str  # as it is written, on one line
    targets_players: bool
    targets_pieces: bool


@define(eq=False, repr=False)
class Invariant(Rule):
    clauses: tuple[ir.Clause, ...]
    condition: ir.Expr
    size: int


@define(eq=False, repr=False)
class Requirement(Rule):
    """A top-level `require`."""

    clauses: tuple[ir.Clause, ...]
    reason: ir.Expr
    condition: ir.Expr
    size: int


@define(eq=False, repr=False)
class Panel(Rule):
    """A `show`. The viewer is in slot 0."""

    value: ir.Expr
    size: int


@define(eq=False, repr=False)
class Measure(Rule):
    """A figure of a finished game. Like a test, it has the facts in its first slots."""

    value: ir.Expr
    size: int


BUILT_IN_BOTS = ("random", "learned", "mcts")

# What a preference is about: the moves of some actions, answers of a type, or one by its text.
Subject = frozenset[Routine] | Type | str


@frozen(eq=False)
class Preference:
    """One move on a line of a bot. Its frame is `me`, then the arguments or the answer."""

    span: Span  # of the whole line
    is_avoided: bool
    subject: Subject
    prompt: str  # what the question's prompt must contain
    tests: tuple[ir.Expr, ...]
    rank: ir.Expr | None  # of the moves that pass the tests, only the highest match
    size: int


@define(eq=False, repr=False)
class Bot(Rule):
    """A scripted bot. `fallback` is the built-in bot that decides what its lines do not."""

    preferences: tuple[Preference, ...]
    fallback: str


@frozen(eq=False)
class Step:
    """A line of a test. Which fields matter depends on `word`."""

    span: Span
    word: Literal[
        "run", "start", "others", "chance", "play", "expect", "legal", "refused", "error", "no",
        "repeat",
    ]  # fmt: skip
    values: tuple[ir.Expr, ...] = ()  # for a move: the player, the text, then any reason
    texts: tuple[str, ...] = ()
    block: ir.Block = ()
    steps: tuple[Step, ...] = ()


# What a test can read about the game. They fill its first slots, in this order.
FACT_TYPES: dict[str, Type] = {
    "over": t.BOOL,
    "ending": t.TEXT,
    "winners": t.ListType(t.PLAYER),
    "scores": t.MapType(t.PLAYER, t.NUMBER),
    "asked": t.Optional(t.PLAYER),
    "prompt": t.TEXT,
    "offered": t.ListType(t.TEXT),
    "phases": t.ListType(t.TEXT),
}
FACTS = tuple(FACT_TYPES)


@define(eq=False, repr=False)
class Test(Rule):
    seats: tuple[str, ...] = ()
    options: dict[str, ir.Expr] = Factory(dict)
    seed: int = 0
    unchecked: bool = False
    while_legal: bool = False
    steps: tuple[Step, ...] = ()
    size: int = 0
    acknowledged: bool = False  # a variant says that it changes this test


@define(eq=False, repr=False)
class Snippet(Rule):
    """Lines typed at a running game. Like a test, it has the facts in its first slots."""

    body: ir.Block
    value: ir.Expr | None
    size: int
    is_pure: bool


@frozen
class Amendment:
    """One declaration of a variant. `rules` are those it adds, replaces, extends or removes."""

    verb: Verb
    span: Span
    rules: tuple[Rule, ...]


class Semantics(IntEnum):
    """Each correction that changes how the same files play, so that older saves can do without."""

    FIRST_RELEASE = 1
    REPLACE_ONCE = 2  # an `instead of` applies once to an event and to all that replaces it
    WHOLE_HANDS = 3  # onlookers keep track of a hand that is moved whole
    TABLE_FORMS = 4  # a `Qty` column gives the copies, and a sideboard is left out of a deck
    WHOLE_ABILITIES = 5  # performing an ability does not run the `whenever` rules
    SECRET_PLACES = 6  # a move does not give the place of an unknown piece from a variable


@frozen
class Sources:
    """Every file of a game, enough to check it again anywhere. `roots` is base, then variants."""

    roots: tuple[str, ...]
    texts: dict[str, str]
    semantics: int = max(Semantics)


@define(eq=False, repr=False)
class Rules:
    sources: Sources
    piece: Kind
    move: Routine  # the built-in `move`, as a target for hooks
    moves_together: bool = False  # whether any rule has a `together` block
    has_typed_numbers: bool = False
    title: str = ""
    variants: list[str] = Factory(list)
    least: int = 1
    most: int = 1
    seat_names: tuple[str, ...] = ()
    play: Routine | None = None
    announce: Routine | None = None  # the prelude's; a save from before it has none
    options: dict[str, Option] = Factory(dict)
    requirements: list[Requirement] = Factory(list)
    enums: list[EnumType] = Factory(list)
    records: list[RecordType] = Factory(list)
    kinds: list[Kind] = Factory(list)
    counted: list[Kind] = Factory(list)  # those that some rule lists with `every`
    cards: dict[str, Card] = Factory(dict)
    places: list[Place] = Factory(list)
    tags: list[Tag] = Factory(list)
    defs: list[Def] = Factory(list)
    routines: list[Routine] = Factory(list)
    hooks: list[Hook] = Factory(list)
    invariants: list[Invariant] = Factory(list)
    panels: list[Panel] = Factory(list)
    measures: list[Measure] = Factory(list)
    bots: dict[str, Bot] = Factory(dict)
    tests: list[Test] = Factory(list)
    prelude: dict[str, Def | Tag] = Factory(dict)  # what the tools ask a game, by name
    amendments: list[Amendment] = Factory(list)
    origins: dict[str, Origin] = Factory(dict)  # by source name
    warnings: list[Diagnostic] = Factory(list)

    def seats(self, count: int) -> tuple[str, ...]:
        return self.seat_names or lettered_seats(count)


def lettered_seats(count: int) -> tuple[str, ...]:
    """A, B, C and so on: the seats of a game that does not name its own."""
    return tuple(chr(ord("A") + seat) for seat in range(count))


def printed_fields(kind: Kind) -> list[Field]:
    return [member for member in kind.members().values() if isinstance(member, Field)]
