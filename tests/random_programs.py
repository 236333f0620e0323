"""A Hypothesis strategy for whole, well-typed games: rules, hooks, cards, choices and loops.

A form is a line or an expression with holes, such as `<N>` for a number. The simplest form of each
list comes first, and a block is a list of statements, so a failing program shrinks to a few lines.
"""

import re

from attrs import evolve, frozen
from hypothesis import strategies as st

_HOLE = re.compile(r"<(\w+)>")
_DEEPEST_EXPRESSION = 2
_DEEPEST_BLOCK = 2

# For each type: the forms with no further hole of note, and the others.
EXPRESSIONS = {
    "N": (
        ["1", "0", "2", "3", "<number>", "total", "<P>.coins", "count(<Z>)", "<number>"],
        [
            "(<N> + <N>)", "(<N> - <N>)", "(<N> * <N> % 7)", "(<N> if <T> else <N>)", "bent(<N>)",
            "steady(<N>)", "apart(<S>, <N>)", "plain(<N>)", "wealth(<P>)", "sum(<L>)", "max(<L>, default: <N>)", "(<N> // <N>)",
            "sum(worth(c) for c in <Z>)", "(find(x for x in <L> if x > <N>) otherwise <N>)",
        ],
    ),
    "T": (
        ["true", "false", "flag", "empty(<Z>)", "(total % 2 == 0)"],
        [
            "(<N> < <N>)", "(<N> == <N>)", "(<T> and <T>)", "(<T> or <T>)", "(not <T>)",
            "(<N> in <L>)", "any(c.rank > <N> for c in <Z>)", "all(q.coins >= <N> for q in players)",
            "any(empty(cell[s]) for s in beside(<S>))", "can(<P>, wager, toss)",
            "any(c.wear > <N> for c in [cell[s].top for s in beside(<S>) if not empty(cell[s])])",
            "any(cell[s].top.rank > <N> for s in beside(<S>) if not empty(cell[s]))",
            "all(wealth(players[0]) > c.wear or plain(c.rank) < 3 for c in <P>.field)",
        ],
    ),
    "L": (
        ["[1, 2]", "(1..3)", "marks", "[c.rank for c in <Z>]"],
        [
            "[<N>, <N>]", "take(<L> + <L>, 4)", "(<L> - <L>)", "drop(<L>, <N>)", "(1..<N> % 20)",
            "[c.wear for c in <Z> + top(<Z>, <N>)]", "[x + <N> for x in <L> if <T>]",
            "[count(cell[s]) + steady(s) for s in beside(<S>) if <T>]",
        ],
    ),
    "P": (["players[0]", "players[1]", "<player>", "<player>"], ["left_of(<P>)"]),
    "Z": (["pile", "deck", "<P>.hand", "<P>.field", "cell[<S>]"], []),
    "S": (["0", "3", "(total % 4)"], []),
}  # fmt: skip

# A line that ends in a colon takes a block. `<new_number>` binds a name for the lines after it.
CHANGES = [
    "total += <N>", "flag = <T>", "<P>.coins = <N> % 9", "marks = take(<L>, 3)", "nothing",
    "let <new_number> = <N>", "var <new_variable> = <N>", "<variable> += <N> % 3",
    "move top(<Z>, <N> % 3) to <Z>", "move top(deck, 2) to <P>.field", "move <Z> to bottom of <Z>",
    "if not empty(pile): move pile.top to <Z>", "if not empty(deck): move deck.top to <Z>",
    "shuffle <Z>", "reveal <Z>", "let <new_number> = roll(3)", "create Card(rank: 2) in <Z>",
    'label = "{Spot(<N>, 1)}!"', 'say "{<N>} in {<Z>}"', "settle", 'assert "it fits": <N> < 40',
    "for c in <Z> if c.rank < <N>: c.wear += 1", "deal(<Z>, <Z>, <N> % 3)",
    "marked = find(c for c in <Z> if c.rank > <N>)", "for c in <Z> if c.rank == <N>: move c to <Z>",
    "repeat 2 times: create Chip() in <P>.purse",
]  # fmt: skip
BLOCKS = [
    "if <T>:", "if <T>:\nelse:", "for <new_number> in <L>:", "for <new_number> in <L> if <T>:",
    "for <new_player> in players:", "repeat 2 times:", "while total < <N>:",
]  # fmt: skip
QUESTIONS = [
    'let <new_number> = choose(<P>, "Which?", <L> + [0])', "offer <P>: Main",
    "offer <P>: rest, bid(<N>)", "offer <P>: rest", "offer <P>: wager, toss, rest",
    "gather(<P>, <Z>, <Z>)",
    'marked = choose(<P>, "Which?", <Z> + <Z>, skip: "none")',
    "for c in <Z> if c.rank > <N>: offer <P>: rest",
    "if <T> and can(players[0], swap, toss): offer players[0]: toss, swap, rest",
]  # fmt: skip
CALLS = {
    "small": "small(<P>, <N>)",
    "valued": "let <new_number> = valued(<N>)",
    "large": "large(<P>, <N>)",
}
EXITS = ["if <T>: end turn", 'if total > 9: finish "over": scores {players[0]: <N>}']

WORLD = """\
game "Generated"
players 2
tag Main
kind Card:
    rank: Int = 1
    var wear = 0
kind Chip
record Spot:
    x: Int
    y: Int
    shown as "{this.x}/{this.y}"
var label = ""
var reading: List of Int = []
option bonus = false
var marked: Card? = none
zone deck: Card hidden = cards(Card) + [Card(rank: r) for r in 1..3]
zone pile: Card public
zone cell[0..3]: Card public
var total = 0
var flag = false
var marks: List of Int = []
each player:
    zone hand: Card private
    zone field: Card public
    zone purse: Chip public = [Chip(), Chip()]
    var coins = 2
def beside(s: Int) = [t for t in [s - 1, s + 1] if t in 0..3]
def steady(n: Int) = sum(n % m for m in [2, 3])
def apart(s: Int, n: Int) = sum(abs(t - n) for t in beside(s))
def bent(n: Int) = n + count(pile)
def worth(c: Card) = c.rank - c.wear
def wealth(p: Player) = p.coins + sum(worth(c) for c in p.field)
to spend(p: Player, n: Int):
    require funds "too dear": p.coins >= n
    p.coins -= n
def plain(n: Int) = n + total
modify plain(_) if bonus: it + 1
to deal(source: Zone of Card, destination: Zone of Card, n: Int):
    move top(source, n) to destination
to gather(p: Player, source: Zone of Card, destination: Zone of Card):
    let chosen = choose_some(p, "Which?", [c for c in source], least: 0, most: 2)
    move chosen to destination
action rest is Main
action wager(n in 1..2, q in players if q != me) is Main: q.coins = n
action toss(chip in me.purse + left_of(me).purse) is Main: move chip to left_of(me).purse
action swap(given in me.hand, taken in pile + me.field) is Main:
    move given to pile
    move taken to me.hand
"""
# Even the simplest program has these, so that each of the optimiser's shortcuts is taken often.
FIXTURES = """\
card "Lamp": Card, 2 copies
    modify worth(this) if <T>: it + 1
    while this in this.owner.field:
        modify wealth(q) if q == this.owner: it + this.rank
def spots(p: Player) = [s for s in 0..3 if count(cell[s]) <= p.coins]
def load(s: Int) = count(cell[s]) + sum(worth(c) for c in cell[s])
def strain(c: Card) = sum(c.wear * x + c.rank for x in marks + [1])
action build(s in spots(me), t in beside(s)) is Main:
    require "crowded": load(s) < 2 + <N> and strain(me.field[0]) >= 0 if not empty(me.field) else true
    move top(deck + pile, 1) to cell[t]
action clear(s in spots(me)) is Main:
    require "bare": load(s) > 0 and (can(me, build) or <T>)
    for c in cell[s] if c.rank > <N>: c.wear += 1
    deal(cell[s], me.hand, 2)
action follow(card in me.hand) is Main:
    require "must follow": empty(pile) or card.rank == pile.top.rank or not any(c.rank == pile.top.rank for c in me.hand)
    move card to pile
whenever "ruin" if any(wealth(q) + sum(strain(c) for c in q.field) > 40 for q in players):
    finish "ruin": scores {players[0]: <N>}
to survey(p: Player):
    reading = [sum(x * wealth(left_of(p)) for x in <L> if x > 0), count(spots(p) - marks), <N>]
    for c in every(Card) if c.wear > 1: c.wear = 0
    if can(p, swap, follow) and <T>: marked = find(c for c in pile if sees(p, c))
"""


@frozen
class Scope:
    """What the lines at one place can name and do."""

    names: dict
    callees: tuple = tuple(CALLS)
    jumps: tuple = ()
    depth: int = 0

    def knowing(self, **names):
        known = {sort: (*self.names.get(sort, ()), name) for sort, name in names.items()}
        return evolve(self, names=self.names | known)


class Writer:
    def __init__(self, draw):
        self.draw = draw
        self.count = 0

    def pick(self, items):
        return self.draw(st.sampled_from(items))

    def fill(self, form, scope, depth=0):
        return _HOLE.sub(lambda hole: self.part(hole[1], scope, depth), form)

    def part(self, sort, scope, depth):
        if sort not in EXPRESSIONS:
            stand_in = "players[0]" if sort == "player" else "total"
            return self.pick(scope.names.get(sort, (stand_in,)))
        simple, nested = EXPRESSIONS[sort]
        forms = simple + nested if depth < _DEEPEST_EXPRESSION else simple
        return self.fill(self.pick(forms), scope, depth + 1)

    def block(self, scope, most=3):
        lines = []
        while not lines or (len(lines) < most and self.draw(st.booleans())):
            statement, scope = self.statement(scope)
            lines.append(statement)
        return "".join(f"    {line}\n" for statement in lines for line in statement.splitlines())

    def statement(self, scope):
        """Its text, and the scope of the lines after it."""
        groups = [CHANGES, CHANGES, [CALLS[name] for name in scope.callees], scope.jumps, QUESTIONS]
        groups += [BLOCKS, BLOCKS] if scope.depth < _DEEPEST_BLOCK else []
        form = self.pick(self.pick([group for group in (*groups, EXITS) if group]))
        after = scope
        if new := re.search(r"<new_(\w+)>", form):
            self.count += 1
            form = form.replace(new[0], name := f"v{self.count}")
            after = scope.knowing(**{new[1]: name})
            after = after.knowing(number=name) if new[1] == "variable" else after
        text = self.fill(form, scope)
        if not text.endswith(":"):
            return text, after
        inner = evolve(after, depth=scope.depth + 1)
        if not text.startswith("if"):
            inner = evolve(inner, jumps=(*inner.jumps, "if <T>: break", "if <T>: continue"))
        progress = "    total += 1\n" if text.startswith("while") else ""
        return "".join(f"{head}\n{progress}{self.block(inner)}" for head in text.split("\n")), scope

    def rule(self, head, scope, opening="", closing=""):
        lines = (self.fill(head, scope), "\n", self.fill(opening, scope), self.block(scope))
        return "".join(lines) + self.fill(closing, scope)

    def hook(self, is_borne):
        """One amendment, of the game's or of a card's."""
        names = list(CALLS)
        target = self.pick(names)
        scope = Scope({"number": ("n",)}, tuple(names[: names.index(target)]))
        scope = scope if target == "valued" else scope.knowing(player="p")
        pattern = "valued(n)" if target == "valued" else f"{target}(p, n)"
        again = "proceed(<N>)" if target == "valued" else "proceed(<P>, <N>)"
        plain, acting = Scope({}, ("small",)), Scope({"player": ("me",)}, ("small",))
        self.count += 1
        label, guard = f"h{self.count}", self.pick(["", " if <T>"])
        makers = [
            lambda: self.rule(f"after {pattern}{guard}:", scope),
            lambda: self.rule(f"before {pattern}{guard}:", scope),
            lambda: self.rule(f"instead of {pattern}{guard}:", scope, closing="    proceed\n"),
            lambda: self.rule(f"instead of {pattern}{guard}:", scope, closing=f"    {again}\n"),
            lambda: self.rule(f"instead of small(_, _){guard}:", Scope({}, ())),
            lambda: self.rule(f"after Main{guard}:", acting),
            lambda: self.rule(f"{self.pick(['before', 'after'])} turn{guard}:", plain),
            lambda: self.rule(f'whenever "{label}" if flag and <T>:', plain, "    flag = false\n"),
            lambda: self.fill("modify bent(n) if n > 1: it + total % 3\n", plain),
            lambda: self.fill("modify worth(c) if c.rank > 1: it + 1\n", plain),
            lambda: self.fill(f'restrict cast, bid {label} "not now": <T>\n', acting),
            lambda: self.fill("waive cheap of cast if <T>\n", acting),
        ]
        if is_borne:
            makers.append(lambda: self.rule("after cast(this):", acting))
        else:
            makers.append(lambda: "after move(_, _, zone) if zone == pile: total += 1\n")
        return self.pick(makers)()

    def card(self, name):
        hook = self.hook(is_borne=True)
        lines = "".join(f"        {line}\n" for line in hook.splitlines())
        return f'card "{name}": Card, 2 copies\n    while this in this.owner.field:\n{lines}'

    def program(self):
        given = Scope({"number": ("n",), "player": ("p",)}, jumps=("if <T>: return",))
        valued = Scope({"number": ("n",)}, ("small",), ("if <T>: return <N>",))
        acting = Scope({"player": ("me",), "number": ("card.rank",)}, ("small", "valued"))
        casting = '    require cheap "too high": <T>\n    cost spend(me, <N> % 2)\n'
        bidding = Scope({"player": ("me",), "number": ("n", "m")})
        parts = [
            WORLD,
            self.fill(FIXTURES, Scope({})),
            self.rule("to small(p: Player, n: Int):", evolve(given, callees=())),
            self.rule("to valued(n: Int) -> Int:", valued, closing="    return <N>\n"),
            self.rule("to large(p: Player, n: Int):", evolve(given, callees=("small", "valued"))),
            self.rule("action cast(card in me.hand) is Main:", acting, casting, "    move card to me.field\n"),
            self.rule("action bid(n: Int, m in 1..2):", bidding, self.pick(["", "    let held = me.coins\n"])),
            self.rule("phase turn(p: Player):", Scope({"player": ("p",)}), "    survey(p)\n    offer p: Main\n"),
        ]  # fmt: skip
        parts += [self.card(name) for name in "AB"[: self.draw(st.integers(0, 2))]]
        parts += [self.hook(is_borne=False) for _ in range(self.draw(st.integers(0, 4)))]
        parts.append(self.fill(self.pick(["", 'invariant "modest": <N> < 25\n']), Scope({})))
        parts.append(
            "play:\n    shuffle deck\n    for p in players:\n        move top(deck, 2) to p.hand\n"
            "        move top(deck, 1) to p.field\n    repeat:\n        for p in players: turn(p)\n"
        )
        return "".join(parts)


@st.composite
def programs(draw):
    """The text of a game that passes every check, though it may well fail in play."""
    return Writer(draw).program()
