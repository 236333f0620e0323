"""Spades, Euchre, hold'em and Gin Rummy against OpenSpiel: who moves, what is legal, and each score.

Each of our deals is copied into a game of OpenSpiel's. Where that departs from the usual rules, a
variant in `openspiel/` says how. `RULEDECK_MATCHES` sets how many matches are played.
"""

import os
import random
from collections import Counter
from pathlib import Path

import pyspiel
import pytest

import ruledeck
from ruledeck import paths
from ruledeck.engine import Outcome

MATCHES = int(os.environ.get("RULEDECK_MATCHES", "5"))
AS_OPENSPIEL = Path(__file__).with_name("openspiel")
HOUSE_RULES = paths.ROOT / "examples" / "house-rules"
RANKS = [*map(str, range(2, 11)), "J", "Q", "K", "A"]
SUITS = ["clubs", "diamonds", "hearts", "spades"]


class Table:
    """All of a position, hidden or not."""

    def __init__(self, state):
        self.view = state.view(None)
        self.vars = {each.name: each.value for each in self.view.vars}
        self.dealer = state.game.seats.index(self.vars["dealer"])

    def cards(self, name, seat=None):
        """A zone's cards, from the top down."""
        holder = self.view if seat is None else self.view.players[seat]
        zone = next(zone for zone in holder.zones if zone.name == name)
        return [piece.name for piece in reversed(zone.pieces)]

    def numbers(self, name):
        players = self.view.players
        return [int(each.value) for p in players for each in p.vars if each.name == name]


def matches(game):
    """Each match at the start of each of its deals, with a source of choices."""
    for seed in range(MATCHES):
        state, choices = game.start(seed), random.Random(seed)
        while not state.over:
            yield state, choices


def gains(before, state):
    """What each seat's total has gained since that table."""
    totals = zip(before.numbers("total"), Table(state).numbers("total"), strict=True)
    return [new - old for old, new in totals]


def assert_same_turn(state, seat, moves):
    assert (state.player, sorted(map(str, state.moves()))) == (seat, sorted(moves))


def report(seen, *wanted):
    print(dict(sorted(seen.items())))
    assert [case for case in wanted if not seen[case]] == []


def by_rank_then_suit(ranks):
    return [rank + suit for rank in ranks for suit in "CDHS"]


def test_spades():
    game, theirs = ruledeck.load(AS_OPENSPIEL / "spades.rules"), pyspiel.load_game("spades")
    cards = [rank + suit for suit in "CDHS" for rank in RANKS]
    texts = [f"play {card}" for card in cards] + [f"bid {n}" for n in range(14)]
    seen = Counter()
    for state, choices in matches(game):
        table, peer = Table(state), theirs.new_initial_state()
        seats = [(table.dealer + 1 + n) % 4 for n in range(4)]
        bags = table.numbers("bags")
        peer.set_current_scores([bags[seat] for seat in seats[:2]])  # their last digit is the bags
        for dealt in zip(*(table.cards("hand", seat) for seat in seats), strict=True):
            for card in dealt:
                peer.apply_action(cards.index(card))
        while not peer.is_terminal():
            legal = peer.legal_actions()
            assert_same_turn(state, seats[peer.current_player()], [texts[n] for n in legal])
            is_modest = legal[0] >= len(cards) and choices.random() < 0.95
            action = choices.choice(legal[:4] if is_modest else legal)
            state.apply(texts[action])
            peer.apply_action(action)
            seen["nils"] += texts[action] == "bid 0"
        assert [gains(table, state)[seat] for seat in seats] == peer.returns()
        seen["deals"] += 1
        seen["bag penalties"] += Table(state).numbers("bags")[0] < bags[0]
    report(seen, "nils", "bag penalties")


@pytest.mark.parametrize("house_rules", [[], ["stick-the-dealer", "defend-alone"]], ids=len)
def test_euchre(house_rules):
    game = ruledeck.load("euchre", *(HOUSE_RULES / "euchre" / f"{x}.rules" for x in house_rules))
    is_on = bool(house_rules)
    theirs = pyspiel.load_game("euchre", {"stick_the_dealer": is_on, "allow_lone_defender": is_on})
    cards, seen = by_rank_then_suit(RANKS[-6:]), Counter()
    for state, choices in matches(game):
        table, peer, passes = Table(state), theirs.new_initial_state(), 0
        peer.apply_action(table.dealer)
        hands = [table.cards("hand", (table.dealer + n) % 4) for n in range(4)]
        for dealt in [*zip(*hands, strict=True), table.cards("upcard")]:
            for card in dealt:
                peer.apply_action(cards.index(card))
        while not peer.is_terminal():
            is_discard = peer.current_phase() == pyspiel.euchre.Phase.DISCARD
            texts = [f"{'discard' if is_discard else 'play'} {card}" for card in cards]
            calls = ["order_up" if passes < 4 else f"call {suit}" for suit in SUITS]
            texts += ["pass", *calls, "yes", "no"]
            legal = {texts[action]: action for action in peer.legal_actions()}
            assert_same_turn(state, peer.current_player(), legal)
            text = choices.choice([*legal, *["pass"] * 6 * ("pass" in legal)])
            state.apply(text)
            peer.apply_action(legal[text])
            passes += text == "pass"
        gained = gains(table, state)
        assert [gained[seat] - gained[seat - 1] for seat in range(4)] == peer.returns()
        seen["deals"] += 1
        seen[f"{max(gained)} points"] += 1
    report(seen, "1 points", "2 points", "4 points" if is_on else "0 points")


CHIP = 60  # every stake is a multiple, so that up to six players split any pot exactly
POKER_CARDS = by_rank_then_suit(RANKS)


def poker_peer(stacks):
    """The last seat deals."""
    blinds = [2 * CHIP, CHIP] if len(stacks) == 2 else [CHIP, 2 * CHIP] + [0] * (len(stacks) - 2)
    settings = {
        "numPlayers": len(stacks),
        "stack": " ".join(map(str, stacks)),
        "blind": " ".join(map(str, blinds)),
        "firstPlayer": f"{min(len(stacks), 3)} 1 1 1",
        "numRounds": 4,
        "numRanks": 13,
        "numHoleCards": 2,
        "numBoardCards": "0 3 1 1",
        "bettingAbstraction": "fullgame",
    }
    return pyspiel.load_game("universal_poker", settings)


def play_poker_deal(state, peer, choices):
    table, seats = Table(state), range(state.game.players)
    cards = [card for seat in seats for card in table.cards("hand", seat)] + table.cards("deck")
    while not peer.is_terminal():
        if peer.is_chance_node():
            peer.apply_action(POKER_CARDS.index(cards.pop(0)))
            continue
        # OpenSpiel numbers a fold 0, a call or check 1, and a raise by the stake for the whole deal.
        legal, collected = peer.legal_actions(), int(Table(state).vars["collected"])
        raises = [action - collected for action in legal if action > 1]
        plain = ["fold", "call"] if 0 in legal else ["check"]
        listed = [move for move in state.moves() if move.action in ("bet", "raise_to")]
        assert state.player == peer.current_player()
        assert [move for move in state.moves() if move not in listed] == plain
        sizes = [int(move.words[1]) for move in listed]
        assert sizes[:1] + sizes[-1:] == raises[:1] + raises[-1:]
        if raises and choices.random() < 0.25:
            size = choices.choice([raises[0], raises[-1], choices.choice(raises[::CHIP])])
            state.apply(f"{listed[0].action} {size}")
            peer.apply_action(size + collected)
        else:
            text = choices.choice([*plain, plain[-1], plain[-1]])
            state.apply(text)
            peer.apply_action(0 if text == "fold" else 1)
    assert list(state.result.scores) == peer.returns()


def low_cards_on_top(choices):
    """A shuffle that deals only aces to sixes, so that the rarest hands come up."""
    low = [13 * suit + rank for suit in range(4) for rank in (0, 1, 2, 3, 4, 12)]
    choices.shuffle(low)
    return Outcome("shuffle", (*(card for card in range(52) if card not in low), *low))


def test_holdem():
    options = {"small_blind": CHIP, "big_blind": 2 * CHIP, "deals": 1}
    game, seen = ruledeck.load(AS_OPENSPIEL / "holdem.rules", options=options), Counter()
    for match in range(MATCHES):
        choices = random.Random(match)
        stacks = [CHIP * choices.randint(3, 30) for _ in range(2 + match % 5)]
        ours, theirs = game.configured(len(stacks), {"stacks": stacks}), poker_peer(stacks)
        for deal in range(10):
            chance = [low_cards_on_top(choices)] if deal % 2 else []
            state = ours.start(10 * match + deal, chance=chance)
            play_poker_deal(state, theirs.new_initial_state(), choices)
            scores = state.result.scores
            lost = {stack for stack, score in zip(stacks, scores, strict=True) if score == -stack}
            seen["deals"] += 1
            seen["with a straight flush"] += "straight flush" in Table(state).vars["shown"]
            seen["with unequal stacks lost"] += len(lost) > 1
            seen["with several winners"] += sum(score > 0 for score in scores) > 1
    report(seen, "with unequal stacks lost", "with several winners")


GIN = pyspiel.gin_rummy.GinRummyUtils(13, 4, 10)
GIN_CARDS = [rank + suit for suit in "SCDH" for rank in ["A", *RANKS[:-1]]]
TAKE, DRAW, PASS, KNOCK, FIRST_MELD = range(52, 57)
Phase = pyspiel.gin_rummy.Phase


def gin_moves(peer):
    """OpenSpiel's legal actions, each under the text of our move. One move may be two actions."""
    phase, moves = peer.current_phase(), {}
    verb = {Phase.KNOCK: "knock", Phase.LAYOFF: "lay_off"}.get(phase, "discard")
    words = {TAKE: "take", DRAW: "draw", PASS: "pass" if verb == "discard" else "done"}
    for action in peer.legal_actions():
        if action >= FIRST_MELD:
            cards = sorted(GIN_CARDS[card] for card in GIN.int_to_meld[action - FIRST_MELD])
            moves["meld " + "+".join(cards)] = [action]
        elif action == KNOCK and phase == Phase.WALL:
            moves["take_last"] = [KNOCK]
        elif action == KNOCK:
            moves |= {
                f"knock {GIN_CARDS[n]}": [KNOCK, n] for n in peer.child(KNOCK).legal_actions()
            }
        else:
            moves[words.get(action) or f"{verb} {GIN_CARDS[action]}"] = [action]
    return moves


def in_order(move):
    if move.action != "meld":
        return str(move)
    return "meld " + "+".join(sorted(move.words[1].split("+")))


def is_overlooked(peer, text):
    """Whether this is one of two legal moves that OpenSpiel misses, by its own helpers' account."""
    hand, (verb, _, card) = peer.hands()[peer.current_player()], text.partition(" ")
    if verb == "lay_off":  # a third card on one end of a run
        n = GIN_CARDS.index(card)
        return any({n + step, n + 2 * step} <= set(peer.layoffs()) for step in (1, -1))
    # A knock that needs other melds than the best for all eleven cards.
    if verb == "take_last":
        return bool(GIN.legal_discards([*hand, peer.upcard()], peer.knock_card()))
    return verb == "knock" and GIN_CARDS.index(card) in GIN.legal_discards(hand, peer.knock_card())


def keen_move(peer, moves, choices):
    """Mostly a move that lowers deadwood, since random play seldom knocks."""
    hand = peer.hands()[peer.current_player()]
    if choices.random() < 0.15:
        return choices.choice(list(moves))
    if "take" in moves and any(peer.upcard() in m for m in GIN.all_melds([*hand, peer.upcard()])):
        return "take"
    if peer.current_phase() == Phase.DISCARD:
        verb = choices.choice(["discard", "knock"])
        texts = [text for text in moves if text.startswith(verb)] or list(moves)
        left = {text: [card for card in hand if card != moves[text][-1]] for text in texts}
        return min(texts, key=lambda text: GIN.min_deadwood(left[text]))
    return choices.choice([text for text in moves if text not in ("take", "done")] or list(moves))


def best_returns(peer):
    """The result once the defender has laid their own melds as well as they can."""
    if peer.is_terminal():
        return peer.returns()
    endings = [best_returns(peer.child(action)) for action in peer.legal_actions()]
    return max(endings, key=lambda returns: returns[peer.current_player()])


@pytest.mark.parametrize("oklahoma", [False, True])
def test_gin_rummy(oklahoma):
    house_rules = [HOUSE_RULES / "gin-rummy" / "oklahoma.rules"] * oklahoma
    game = ruledeck.load(AS_OPENSPIEL / "gin-rummy.rules", *house_rules, options={"deals": 3})
    theirs, seen = pyspiel.load_game("gin_rummy", {"oklahoma": oklahoma}), Counter()
    for state, choices in matches(game):
        table, peer = Table(state), theirs.new_initial_state()
        seats = [1 - table.dealer, table.dealer]
        cards = [card for seat in seats for card in table.cards("hand", seat)]
        cards += table.cards("pile") + table.cards("stock")
        while not peer.is_terminal() and not peer.finished_layoffs():
            if peer.is_chance_node():
                peer.apply_action(GIN_CARDS.index(cards.pop(0)))
                continue
            moves = gin_moves(peer)
            if list(moves) == ["done"] and "done" not in state.moves():
                peer.apply_action(PASS)  # we do not ask when there is nothing left to lay
                continue
            ours = {in_order(move): move for move in state.moves()}
            overlooked = {text for text in ours if text not in moves and is_overlooked(peer, text)}
            assert state.player == seats[peer.current_player()]
            assert set(ours) - overlooked == set(moves)
            text = keen_move(peer, moves, choices)
            state.apply(ours[text])
            for action in moves[text]:
                peer.apply_action(action)
            seen[text.split()[0]] += 1
            seen["turns with a move overlooked"] += bool(overlooked)
        first, second = (gains(table, state)[seat] for seat in seats)
        assert [first - second, second - first] == best_returns(peer)
        seen["deals"] += 1
    report(seen, "knock", "meld", "lay_off")
