"""Outside --debug, nothing on the screen depends on what the seat may not know."""

import io
import random
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ruledeck
from ruledeck.engine import Harness, Inspector, Position, StatementListener, Step
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.session import Setup
from ruledeck.ui.terminal import reference
from ruledeck.ui.terminal.context import Context
from ruledeck.ui.terminal.dispatch import execute
from ruledeck.ui.terminal.keyboard import Keyboard
from ruledeck.ui.terminal.layout.screen import Screen
from ruledeck.ui.terminal.loop import Repl

SECRETS = ruledeck.load(Path(__file__).with_name("secrets.rules"))
GAMES = ["cpu", "harddrive", "terminal01", "windows93", "netwar"]

CARDS = ["B.hand[0]", "B.hand.top", "deck.top", "every(Card)[1]", "find(every(Trap))"]
OF_A_CARD = [
    "{}", "{}.name", "{}.power", "{}.design", "{}.text", "{}.marks", "{}.under", "{}.zone",
    "{} is Trap", '{} is "Badger"', "{} as Trap", "bite({})", '"{{{}}}" == "Cougar"',
    '"a" in "{{{}}}"', "position(A.hand, {})", "sees(B, {})", 'Card(name: "{{{}}}", power: 1)',
]  # fmt: skip
OTHERS = [
    "code", "B.bid", "best(B)", "strength(A)", "strength(B)", "B.hand", "moves(B, stash)",
    "can(A, crack)", "count(c for c in B.hand if c.power > 3)", 'named(B.hand, "Dingo")',
    "sorted(c in deck by c.power)", "1 // (code - 3)", "offered", "prompt",
]  # fmt: skip
PROBES = [form.format(card) for form in OF_A_CARD for card in CARDS] + OTHERS
LINES = [
    *(f"explain {probe}" for probe in PROBES),
    *("why grab", "why grab B.hand[1]", "why crack", "grab B.hand[2]", "grab Badger", "crack"),
    *("card", "card Badger", "card e", "table all", "table hand", "log", "moves", "hint"),
    *("guess 1", "guess 2", "undo", "redo", "B.bid", "eval B.bid", "help actions", "explain"),
]


def transcript(seed, lines, debug=False):
    output, setup = io.StringIO(), Setup(["human", "random"], debug, budget=1)
    screen = Screen(output, 80)
    script = Keyboard(screen, io.StringIO("".join(f"{line}\n" for line in lines)))
    Repl(setup.new(SECRETS, seed), setup, screen, script).run()
    # A hint and its reason may differ with the bot's seed, so they are checked across deals further down.
    return re.sub(r"Hint: .*(\n  .*)*|ruledeck play .*", "", output.getvalue())


def test_no_line_tells_one_deal_from_another():
    lines = ["guess 1", *LINES]
    assert len({transcript(seed, lines) for seed in range(6)}) == 1


def test_the_deals_do_differ_to_an_author():
    assert len({transcript(seed, ["guess 1"], debug=True) for seed in range(6)}) == 6


@settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.lists(st.sampled_from(LINES) | st.just("guess 3"), max_size=12),
    st.integers(0, 10**6),
    st.integers(0, 10**6),
)
def test_no_session_tells_one_deal_from_another(lines, one, other):
    assert transcript(one, lines) == transcript(other, lines)


def test_what_is_public_is_still_answered():
    told = transcript(1, ["guess 2", "explain strength(A)", "explain count(B.hand)", "why crack"])
    assert "strength(A) = 2" in told and "Cards that you cannot see may change it" in told
    assert "count(B.hand) = 3" in told and "me.score = 2" in told


def test_a_failing_rule_does_not_name_a_hidden_card(run, folder):
    (folder / "nosy.rules").write_text(
        'variant "Nosy" of "market.rules"\n'
        'after walk: assert "{top(left_of(me).hand, 2)} are held": left_of(me).hand.top.price > 7\n'
    )
    output = run("play", "nosy.rules", "--from", "known hands", typed=["walk a 1"], status=1)
    assert "a card, a card are held" in output and "Lamp" not in output and "price = " not in output


def answers(game, state, lines):
    """What the seat to move is told, at this state alone."""
    output, setup = io.StringIO(), Setup(["human"], budget=2)
    screen, session = Screen(output, 80), setup.new(game, 0)
    session.history.played.positions.append(Position(Step("start"), state))
    context = Context(session, setup, screen, is_terminal=False)
    context.hot_seat.viewer = state.player
    for line in lines:
        execute(context, line)
    return output.getvalue()


def questions(state, chance):
    seats, rules = state.game.seats, state.game.rules
    lines = ["table all", "moves", "card", "hint"]
    lines += [f"why {action.name}" for action in reference.actions(state).values()]
    lines += [f"card {name}" for name in chance.sample(sorted(rules.cards), 6)]
    of_players = [d for d in rules.defs if [p.type for p in d.parameters] == [t.PLAYER]]
    lines += [f"explain {d.name}({chance.choice(seats)})" for d in chance.sample(of_players, 6)]
    return lines + [f"explain [c.name for c in {seat}.hand]" for seat in seats]


@pytest.mark.parametrize("name", GAMES)
def test_commands_answer_alike_however_the_unseen_cards_lie(name):
    game, chance, differed = ruledeck.load(name), random.Random(2), 0
    state = game.start(2)
    while not state.over and state.moves_made < 100:
        if state.moves_made % 30 == 9:
            twin, lines = state.resample(state.player, state.moves_made), questions(state, chance)
            assert answers(game, state, lines) == answers(game, twin, lines)
            differed += twin.view(None) != state.view(None)
        state.apply(chance.choice(state.moves()))
    assert differed


@pytest.mark.parametrize("name", GAMES)
def test_the_rules_own_reasons_need_nothing_hidden(name):
    """So redaction costs the players of these games no explanation."""
    state, chance, reasons = ruledeck.load(name).start(3), random.Random(3), 0
    while not state.over and state.moves_made < 60:
        for action in reference.actions(state) if state.moves_made % 6 == 0 else ():
            found = [reason.refusal for reason in Inspector(state).why(action, state.player)]
            assert not any("cannot see" in refusal.reason for refusal in found), action
            reasons += sum(refusal.condition is not None for refusal in found)
        state.apply(chance.choice(state.moves()))
    assert reasons


class Sightings(StatementListener):
    """The name of every card that seat 0 has known, however briefly."""

    def __init__(self):
        self.names = set()
        self.inspector = None

    def look(self):
        if inspector := self.inspector:
            self.names |= {p.design.name for p in inspector.pieces() if inspector.knows(0, p)}

    def listener(self, node):
        return self.look if isinstance(node, ir.Move | ir.Effect) else lambda: None


@pytest.mark.parametrize("name", GAMES)
def test_the_log_names_no_card_that_the_seat_has_never_seen(name):
    seen, chance = Sightings(), random.Random(4)
    game = ruledeck.load(name).configured(optimize=False, tracer=seen)
    state = game.lay_table(4, log=True)
    seen.inspector = Inspector(state)
    Harness(state).begin()
    while not state.over and state.moves_made < 40:
        state.apply(chance.choice(state.moves()))
    seen.look()

    def unseen_names(seat):
        story = "\n".join(event.text for event in state.log(seat))
        for known in sorted(seen.names, key=len, reverse=True):
            story = story.replace(known, "")
        return [card for card in game.rules.cards if re.search(rf"\b{re.escape(card)}\b", story)]

    assert unseen_names(0) == []
    # Hard Drive has few cards, and even an author's log leaves NetWar's face down.
    assert unseen_names(None) or name in ("harddrive", "netwar")
