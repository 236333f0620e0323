"""What each form of the language parses to."""

from fractions import Fraction

import attrs
import pytest

from ruledeck.errors import CheckError
from ruledeck.source import Source
from ruledeck.syntax import lalr, nodes, parse, parse_expression, parse_statements
from ruledeck.syntax.scanner import RESERVED


def sketch(value):
    """A tree on one line, without its spans and its absent parts."""
    if isinstance(value, nodes.Name | nodes.Cell):
        return value.text
    if isinstance(value, nodes.Constant):
        return str(value.value)
    if isinstance(value, nodes.String):
        parts = (part if isinstance(part, str) else f"<{sketch(part)}>" for part in value.parts)
        return f"'{''.join(parts)}'"
    if isinstance(value, nodes.Binary):
        return f"({sketch(value.left)} {value.operator} {sketch(value.right)})"
    if isinstance(value, tuple):
        return f"[{', '.join(map(sketch, value))}]"
    if not isinstance(value, nodes.Node):
        return str(value)
    fields = [(field.name, getattr(value, field.name)) for field in attrs.fields(type(value))[1:]]
    parts = [name if part is True else sketch(part) for name, part in fields if part]
    if isinstance(value, nodes.Argument | nodes.TypeName | nodes.Pattern) and len(parts) == 1:
        return parts[0]
    return f"{type(value).__name__}({' '.join(parts)})"


def expression(text):
    return parse_expression(Source("t", text))


def declarations(text):
    tree, mistakes = parse(Source("t", text))
    assert [str(mistake) for mistake in mistakes] == []
    return tree.declarations


def cases(table):
    """Rows of `source => sketch`, in which `⏎` ends a line of source."""
    rows = [row.split(" => ") for row in table.strip().split("\n")]
    return [(source.replace("⏎", "\n"), tree) for source, tree in rows]


EXPRESSIONS = r"""
1 + 2 * 3 - 4 => ((1 + (2 * 3)) - 4)
a or b and not c == d => (a or (b and Unary(not (c == d))))
a if b else c if d else e => Conditional(b a Conditional(d c e))
n not in 0..w - 1 => (n not in (0 .. (w - 1)))
a otherwise b is not Rom => Is((a otherwise b) Rom negated)
x is "Spike" == true => (Is(x 'Spike') == True)
-x as Binary // 2 => (Unary(- As(x Binary)) // 2)
a.b[-1].c => Attribute(Index(Attribute(a b) Unary(- 1)) c)
f(1, to: 2,) => Call(f [1, Argument(to 2)])
[x for x in a if x let y = x] => Comprehension(x [ForClause(x a), IfClause(x), LetClause(y x)])
max(x for x in a, default: 0) => Call(max [Comprehension(x [ForClause(x a)]), Argument(default 0)])
highest(p in a by p) => Call(highest [Comprehension(p [ForClause(p a)] p)])
highest(p in a if b by c) => Call(highest [Comprehension(p [ForClause(p a), IfClause(b)] c)])
{a: 1, b: 2,} => MapOf([[a, 1], [b, 2]])
{p: 0 for p in a} => MapComprehension(p 0 [ForClause(p a)])
[1, # one⏎⏎2,⏎] => ListOf([1, 2])
"a {join(xs, "+")} \{b\} # c" => 'a <Call(join [xs, '+'])> {b} # c'
“Spike” + „Ping“ => ('Spike' + 'Ping')
"the “best” \u{2660}" => 'the “best” ♠'
épée + 手札 + किताब => ((épée + 手札) + किताब)
from "deck.txt" => DeckFile('deck.txt')
  from + 1 => (from + 1)
"""

STATEMENTS = r"""
var x: List of Card = [] => Let(x TypeName(List [Card]) ListOf() mutable)
x[0] += pick secretly p "?": a, b(1) => Assign(Index(x 0) += Offer(p '?' [a, Call(b [1])] only_pick secret))
return create f() in p.hand => Return(Create(Call(f) Attribute(p hand)))
let x = proceed(1) => Let(x Proceed([1]))
if a: b⏎else if c: d⏎else: e => If(a [Do(b)] [If(c [Do(d)] [Do(e)])])
if a:⏎ if b: c⏎else: d => If(a [If(b [Do(c)])] [Do(d)])
for x in a if b: offer x: c, d => For(x a b [Do(Offer(x [c, d]))])
repeat times times: break => Repeat(times [Word(break)])
move a to bottom of b => Move(a b to_bottom)
move top to bottom => Move(top bottom)
move (a + b) to c => Move((a + b) c)
pay m => Command(pay m)
pay(m) => Do(Call(pay [m]))
return(1) => Return(1)
return -1 => Return(Unary(- 1))
conceal a from b => Sight(conceal a b)
say verdict(p) to p => Say('<Call(verdict [p])>' p)
assert "a" == b => Assert(('a' == b))
assert "a": b => Assert('a' b)
require paid "why":⏎ a => Require(paid 'why' a)
cost fee: spend(1) => Cost(fee Call(spend [1]))
if a: finish "x": winners [p] => If(a [Finish('x' ListOf([p]))])
finish "x":⏎ winners w⏎ scores s => Finish('x' s w)
"""

DECLARATIONS = r"""
variant "T" of hit-or-miss-2 => VariantHeader('T' hit-or-miss-2)
players 2..4 => Players(2 4)
players South, North => Players(2 2 [South, North])
option a = end | finish | d10 | 5 => Option(a [end, finish, d10, 5])
option a: Design of Card? = none => Option(a TypeName(Design [Card] optional) [None])
option a: (List of Int)? = none => Option(a TypeName(List [Int] optional) [None])
var a: Map of List of A to B? = 0 => Var(a TypeName(Map [TypeName(List [A]), TypeName(B optional)]) 0)
var bid private quiet in 0..5 = 0 => Var(bid Visibility(private) quiet (0 .. 5) 0)
zone z[k]: C public if a else hidden = b => Zone(z k C Visibility(public a hidden) b)
require a "why" for p in b: c => Setup(Require(a 'why' c) [ForClause(p b)])
enum E:⏎ a "A",⏎ b, c => Enum(E [EnumMember(a 'A'), EnumMember(b), EnumMember(c)])
kind A is B => Kind(A B)
kind A:⏎ cost: Int = 0⏎ shown as "x" => Kind(A [Field(cost Int 0), ShownAs('x')])
card "X": K, 1 copy => Card('X' K 1)
card "X": K, n copies⏎ while a:⏎  b = 1 => Card('X' K n [WhileGroup(a [Printed(b 1)])])
cards K:⏎ | a | b |⏎ |--|:-:|⏎ | (# \| " | | # c => Cards(K [[a, b], [(# | ", ]])
def f =⏎ pay - 1 => Def(f [Return((pay - 1))])
def f(a: A = 1) -> B:⏎ return a => Def(f [Parameter(a A 1)] B [Return(a)])
action play(c in h if c) is A, B => Routine(action play [Parameter(c h c)] [A, B])
play: go => Routine(play play [Do(go)])
instead of move(b: B, _) if c named d priority -2: proceed => Hook(instead [Target(move [Pattern(b B), _])] c d -2 [Do(Proceed())])
modify f:⏎ it + 1 => Hook(modify [Target(f)] [Return((it + 1))])
modify f: nothing => Hook(modify [Target(f)] [Return(nothing)])
restrict a, b label "why": c => Restrict([Target(a), Target(b)] label 'why' c)
waive x of a, b(this) if c => Waive(x [Target(a), Target(b [this])] c)
whenever "w" if a priority 1: b => Whenever('w' [IfClause(a)] 1 [Do(b)])
show "s":⏎ a => Show('s' a)
replace def f(p) = 9 => Replace(Def(f [Parameter(p)] [Return(9)]))
replace each player:⏎ var a = 1 => Replace(EachPlayer([Var(a 1)]))
extend card "X":⏎ copies = 8 => Extend(Card('X' [Printed(copies 8)]))
remove action draw => Remove(action draw)
changes test "a", "b" => Changes(['a', 'b'])
"""

STEPS = r"""
A: execute Ping#2 B.hand[2]  # why => Play(A 'execute Ping#2 B.hand[2]')
A: play Hacker's Den (5" +1 => Play(A 'play Hacker's Den (5" +1')
A: "play {card}" => Play(A 'play <card>')
others decline, time out, "a, b" # why => Others([decline, time out, a, b])
others => Others()
expect refused "why" A: draw => ExpectMove('why' Play(A 'draw'))
expect refused A: draw => ExpectMove(Play(A 'draw'))
expect legal A: draw => ExpectMove(legal Play(A 'draw'))
expect legal(m) => Expect(Call(legal [m]))
expect error == no => Expect((error == no))
expect no leak => ExpectNo(leak)
repeat 2 times:⏎  A: draw => RepeatSteps(2 [Play(A 'draw')])
given: a = 1 => Given([Assign(a = 1)])
start at turn(A) => Start(Call(turn [A]))
chance 6, [a] => Chance([6, ListOf([a])])
while legal => Mode(while legal)
"""


@pytest.mark.parametrize(("text", "tree"), cases(EXPRESSIONS))
def test_expression(text, tree):
    assert sketch(expression(text)) == tree


@pytest.mark.parametrize(("text", "tree"), cases(STATEMENTS))
def test_statement(text, tree):
    assert sketch(parse_statements(Source("t", text))) == f"[{tree}]"


@pytest.mark.parametrize(("text", "tree"), cases(DECLARATIONS))
def test_declaration(text, tree):
    assert sketch(declarations(text)) == f"[{tree}]"


@pytest.mark.parametrize(("text", "tree"), cases(STEPS))
def test_step(text, tree):
    assert sketch(declarations(f'test "t":\n {text}')[0].steps) == f"[{tree}]"


NAMED = """
option @ = @ | @
enum E: @, @ "x"
kind K:
    @: Int = @
    var @ public = @
    zone @: K hidden
card "C": K
    @ = @
def @(@: Int) = @ - @.@
modify @(@): @ + 1
action @(@ in @) is @:
    let @ = @ if @ else @
    @ = [@ for @ in @ if @]
    @ -= 1
    @.@ = @[0]
    offer @: @, @(@: @)
    move @ to @
    for @ in @: end @
    return @ * 2
after @(@) if @ named @: say "{@}"
test "t":
    let @ = 1
    set @ = @
    expect @ == @
"""


@pytest.mark.parametrize(
    "word", [word for word in lalr.load()["literals"] if word.isalpha() and word not in RESERVED]
)
def test_a_keyword_is_also_a_name(word):
    plain = sketch(declarations(NAMED.replace("@", "zzz")))
    assert sketch(declarations(NAMED.replace("@", word))) == plain.replace("zzz", word)


def test_decimals_are_exact():
    assert expression("0.1").value == Fraction(1, 10)


def test_spans_cover_what_was_written():
    first, second = declarations('to f:\n    say "é {g("x", (a) + b)}"  # c\n\n# d\nplay: f\n')
    assert first.span.text == 'to f:\n    say "é {g("x", (a) + b)}"'
    assert first.body[0].text.parts[1].arguments[1].span.text == "(a) + b"
    assert (second.span.line, second.name.span.text) == (5, "play")


def test_inline_cells_know_their_place():
    [table] = declarations("cards K:\n    | name |\n    |  Big Cat  |\n")
    assert (table.rows[1][0].span.line, table.rows[1][0].span.text) == (3, "Big Cat")


@pytest.mark.parametrize("text", ["", "1 +", "1\n2", "x = 1", "offer p: a", '"{"'])
def test_a_faulty_expression_is_refused(text):
    with pytest.raises(CheckError):
        expression(text)


def test_faulty_statements_are_all_reported():
    with pytest.raises(CheckError) as refusal:
        parse_statements(Source("t", "a++\nb = 1\nc--"))
    assert [problem.span.line for problem in refusal.value.diagnostics] == [1, 3]


def test_typing_in_one_file_does_not_make_another_be_parsed_again():
    other = Source("other.rules", "def one = 1\n")
    tree, _ = parse(other)
    for number in range(200):
        parse(Source("typed.rules", f"def two = {number}\n"))
    assert parse(other)[0] is tree
