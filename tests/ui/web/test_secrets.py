"""A browser is sent the same bytes in any two games that its seat cannot tell apart."""

import json
import random
import re
from collections import defaultdict
from contextlib import suppress

import pytest
from attrs import evolve

from ruledeck.engine import Playthrough, Step
from ruledeck.errors import RuledeckError
from ruledeck.session import Session, Setup
from ruledeck.session.seats import Seats
from ui.web.tables import BOOKS, cards, load, orchard, scripted_game

MOVES = 14
SWAPS = 14
DEALT = 14  # cards at either end of a shuffled zone, among which are the other player's


def played_out(game, steps, chance="new"):
    played = Playthrough(game, 1, log=True)
    for step in steps:
        played.take(step, chance)
    return played


def first_moves(game):
    """Up to a choice of the first seat's, so that moves and their targets are sent too."""
    played = played_out(game, [Step("start")])
    for move in scripted_game(game, 1, 200)[0]:
        state = played.state
        if state.moves_made >= MOVES and state.player == 0 and state.move_count > 1:
            break
        played.take(Step("move", state.player, move))
    return played


def redealt(played, seat):
    """The same moves after other shuffles: each swap of two cards is kept if the seat misses it."""
    choices, seen = random.Random(1), played.state.information_state(seat)
    for _ in range(SWAPS):
        steps = played.steps
        chance = list(steps[0].chance)
        shuffles = [n for n, each in enumerate(chance) if len(each.drawn) > 2]
        at = choices.choice(shuffles)
        order = list(chance[at].drawn)
        end, middle = choices.randrange(-DEALT, DEALT) % len(order), choices.randrange(len(order))
        order[end], order[middle] = order[middle], order[end]
        chance[at] = evolve(chance[at], drawn=tuple(order), names=())
        with suppress(RuledeckError):
            other = played_out(
                played.game, [evolve(steps[0], chance=tuple(chance)), *steps[1:]], "recorded"
            )
            if other.state.information_state(seat) == seen:
                played = other
    return played


def all_bytes(client):
    """The answer to everything that the link can ask, "why not?" of each piece included."""
    scene = client.send("GET", "scene").data
    sent = [scene, *(client.send("GET", path).data for path in ("log", "rules", "past?move=1"))]
    body = {"position": json.loads(scene)["position"], "beginnings": []}
    ids = re.findall(r'"id":"([^"]+)","name":[^,]*,"face"', scene.decode())
    for target in dict.fromkeys(ids):
        sent.append(client.send("POST", "why", json.dumps({**body, "target": target})).data)
    sent.append(client.send("POST", "move", json.dumps({**body, "move": "no such move"})).data)
    return sent


def at_table(serve, played):
    return serve(Session(played, Seats(["human"], played.game)))


@pytest.mark.parametrize("name", [*BOOKS, "hearts"])
def test_a_redeal_changes_no_byte_sent_to_the_seat_or_a_spectator(serve, name):
    played = first_moves(load(name))
    other = redealt(played, 0)
    assert other.state.view(None) != played.state.view(None)
    first, second = at_table(serve, played), at_table(serve, other)
    assert first[0].scene()["question"] and second[0].scene()["question"]
    assert all_bytes(first[0]) == all_bytes(second[0])
    assert all_bytes(first.spectator) == all_bytes(second.spectator)


def test_the_bytes_follow_a_seats_own_card_and_nothing_else(serve):
    """In Kuhn poker each of the six deals is met, and only the three own cards can be told apart."""
    sessions = {}
    for seed in range(60):
        session = Setup(["human"]).new(load("kuhn"), seed)
        session.advance()
        hands = tuple(player.zones[0].pieces[0].name for player in session.state.view(None).players)
        sessions.setdefault(hands, session)
    assert len(sessions) == 6
    by_card, public = defaultdict(set), set()
    for (own, _), session in sessions.items():
        table = serve(session)
        by_card[own].add(tuple(all_bytes(table[0])))
        public.add(tuple(all_bytes(table.spectator)))
    assert [len(sent) for sent in by_card.values()] == [1, 1, 1]
    assert len(set.union(*by_card.values())) == 3
    assert len(public) == 1


def test_a_spectator_sees_what_is_played_and_no_hand(serve, variant):
    """Both hold a Pear, so a panel's line that they share would tell each of the other's."""
    house = variant(
        'show "Yours": [card.name for card in viewer.hand]\nshow "Deck": "{count(deck)} left"\n'
        "after plant: reveal players[1].hand to players[0]"
    )
    table = serve(orchard(variants=(house,)))
    table[0].play("plant Apple a0")
    scene = table.spectator.scene()
    assert [cards(mat, "hand") for mat in scene["table"]["players"]] == [[None] * 2, [None] * 3]
    assert scene["table"]["panels"] == [{"title": "Deck", "lines": ["2 left"]}]
    assert scene["log"]["entries"][-1]["text"] == "A: plant Apple a0."
    assert "Pear" not in json.dumps(scene)


def test_a_seat_cannot_ask_for_another_viewers_side(serve):
    client = serve(orchard())[0]
    assert client.get("past", move=0, viewer="Everything") == client.get("past", move=0)
