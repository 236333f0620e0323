"""Makes rules files at random: small games from a grammar, and real games with slips in them."""

import re

TOKEN = re.compile(r'"[^"\n]*"|\w+|[-+*/<>=!]=|\.\.|[^\w\s]')

TABLE = """game "Generated"
players 1..3
option limit = 3 | Int | off
enum Suit: red, black
record Spot:
    x: Int
    suit: Suit = red
kind Card:
    rank: Int
    var wear = 0
    var mate: Card? = none
    zone under: Card
kind Gem is Card:
    shine: Number = 1.5
zone deck: Card hidden = [Card(rank: r) for r in 1..4] + [Gem(rank: 2)] * 2
zone cell[1..2]: Card public
var n = 0
var marks: Map of Int to Int = {}
var last: Card? = none
each player:
    zone hand: Card private
    var score = 0
"""

# Each capital word stands for a form of that type. The first two of each need no others.
FORMS = {
    "INT": [
        "n", "2", "0", "-1", "(INT + INT)", "(INT * INT)", "(INT // INT)", "(INT % INT)", "count(CARDS)",
        "CARD.rank", "CARD.wear", "WHO.score", "WHO.seat", "sum(INTS)", "max(INTS)", "INTS[INT]",
        "(INT if BOOL else INT)", "marks[INT]", "(get(marks, INT) otherwise INT)", "floor(NUMBER)",
        "position(CARDS, CARD)", "Spot(INT).x", "worth(CARD)", "limit", "where(CARD, cell)",
        "clamp(INT, INT, INT)", "abs(INT)",
    ],
    "NUMBER": ["1.5", "n", "(INT / INT)", "(NUMBER * NUMBER)", "(CARD as Gem).shine"],
    "BOOL": [
        "true", "n < 2", "(INT < INT)", "(CARD == CARD)", "(CARD in CARDS)", "(CARD is Gem)", "(not BOOL)",
        "(BOOL and BOOL)", "(BOOL or BOOL)", "empty(CARDS)", "any(c.rank > INT for c in CARDS)",
        "sees(WHO, CARD)", "can(WHO, act)", "CARD.exists", "(TEXT < TEXT)", "(limit != off)",
        "(Spot(INT) < Spot(INT))", "(INTS == INTS)", "allowed(step(CARD))", "(last != none)",
    ],
    "CARD": [
        "deck.top", "deck.bottom", "CARDS.top", "CARDS[INT]", "last", "CARD.mate", "find(CARDS)",
        "highest(c in CARDS by c.rank)", "(last otherwise CARD)", "(CARD if BOOL else none)",
    ],
    "CARDS": [
        "deck", "every(Card)", "ZONE", "[CARD, CARD]", "(CARDS + CARDS)", "(CARDS - CARDS)",
        "take(CARDS, INT)", "top(CARDS, INT)", "[c for c in CARDS if BOOL]", "unique(CARDS)",
        "sorted(c in CARDS by c.wear)", "subsets(take(CARDS, 3), INT)[INT]", "reversed(CARDS)",
    ],
    "INTS": ["[1, 2]", "values(marks)", "(INT..INT)", "[c.rank for c in CARDS]", "(INTS * INT)", "sorted(INTS)"],
    "ZONE": ["deck", "cell[1]", "cell[INT]", "WHO.hand", "CARD.under"],
    "WHO": ["players[0]", "players[-1]", "players[INT]", "CARD.owner", "left_of(WHO, INT)"],
    "TEXT": ['"a"', '"{n}"', '"{CARD}"', '"{CARDS} {NUMBER}"', "CARD.name", 'join(INTS, "-")', '"{ZONE}"'],
    "LINE": [
        "n += 1", "shuffle deck", "n = INT", "WHO.score -= INT", "CARD.wear = INT", "CARD.mate = CARD",
        "last = CARD", "marks[INT] = INT", "move CARD to ZONE", "move CARDS to bottom of ZONE",
        "shuffle ZONE", "destroy CARD", "last = create Gem(rank: INT) in ZONE", "reveal CARDS to WHO",
        "conceal CARD", "say TEXT", "n = roll(INT)", "last = random(CARDS)", "step(CARD)", "end turn",
        "last = choose(WHO, TEXT, CARDS, skip: TEXT)", "n = choose(WHO, TEXT, INTS)", "settle",
        "offer WHO: act, pass", "start_clock(WHO, INT)", "finish TEXT: winners [WHO]", "assert BOOL",
    ],
    "STATEMENT": [
        "LINE", "LINE", "LINE", "if BOOL: LINE", "for c in CARDS: move c to ZONE", "while BOOL: LINE",
        "repeat INT times: LINE",
    ],
    "RULE": [
        "after step: LINE", "before act if BOOL: LINE", "instead of step if BOOL: proceed(CARD)",
        "instead of move if BOOL: LINE", "after move: LINE", "modify worth(k) if BOOL: it + INT",
        "restrict act TEXT: BOOL", "waive fee of act if BOOL", 'whenever "w#" if BOOL: LINE',
        'invariant "i#": BOOL', 'show "s#": TEXT', "modify caption(piece): TEXT",
        "extend kind Gem:\n    while this in ZONE:\n        after turn: LINE",
    ],
}  # fmt: skip
HOLE = re.compile(r"\b(" + "|".join(FORMS) + r")\b")

RULES = """
def worth(k: Card) -> Int = k.rank + INT
to step(k: Card):
    STATEMENT
action pass
action act(k in CARDS, amount in INTS):
    require fee TEXT: BOOL
    STATEMENT
    STATEMENT
phase turn(p: Player):
    offer p: act, pass
    STATEMENT
RULE
RULE
play:
    shuffle deck
    repeat 4 times:
        for p in players: turn(p)
    finish "done": scores {p: NUMBER for p in players}
"""


def generated(random):
    """A game that is mostly well typed, and free to go wrong in any way at run time."""

    def filled(text, depth):
        def form(hole):
            sort = hole[0]
            if depth > 1 and random.random() < 0.004:
                sort = random.choice(["INT", "BOOL", "CARD", "CARDS", "ZONE", "WHO", "TEXT"])
            is_leaf = depth > 1 and random.random() < depth / 4.5
            chosen = random.choice(FORMS[sort][:2] if is_leaf else FORMS[sort])
            return filled(chosen.replace("#", str(hole.start())), depth + (sort != "STATEMENT"))

        return HOLE.sub(form, text)

    return TABLE + filled(RULES, 0)


def mutated(text, random):
    """The same file with a word changed, or a line dropped, doubled, moved or indented."""
    lines = [line for line in text.split("\ntest ")[0].split("\n") if line.strip()[:1] not in "#"]
    tokens = TOKEN.findall("\n".join(lines))
    for _ in range(random.choice((1, 1, 2))):
        at, slip = random.randrange(len(lines)), random.random()
        if slip < 0.7:
            token = random.choice(list(TOKEN.finditer(lines[at])) or [re.match("", "")])
            alike = [t for t in tokens if _sort(t) == _sort(token[0])]
            other = random.choice(alike if slip < 0.6 and alike else [*tokens, "none", ""])
            lines[at] = lines[at][: token.start()] + other + lines[at][token.end() :]
        elif slip < 0.8:
            del lines[at]
        elif slip < 0.95:
            line = lines[at] if slip < 0.87 else lines.pop(at)
            lines.insert(max(0, at + random.randint(-3, 3)), line)
        else:
            lines[at] = random.choice((lines[at].lstrip(), "    " + lines[at]))
    return "\n".join(lines) + "\n"


def _sort(token):
    first = token[:1]
    return first.isdigit(), first.islower(), first.isupper(), first == '"'
