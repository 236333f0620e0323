"""What a variant is found to depend on, in a game where the answer is planted."""

from ruledeck.fuzz.focus.dependencies import focus_of

WORKSHOP = """
players 2
option sparks = off | on
enum Trait: sharp, blunt
kind Card:
    trait: Trait = blunt
card "Knife": Card
    trait = sharp
card "Flint": Card
card "Rope": Card
card "Lamp": Card
card "Sack": Card
zone deck: Card hidden = cards(Card)
var heat = 0
each player:
    zone hand: Card private
    zone belt: Card public
action wear(card in me.hand): move card to me.belt
action cut:
    require "you need a blade": any(card.trait == sharp for card in me.belt)
    scrape
action sing
action rub: heat += 1
to scrape: nothing
after sing if sparks and any(card is "Flint" for card in me.hand): say "Sparks"
play:
    shuffle deck
    for p in players: offer p: wear, cut, sing, rub
    finish "done"
"""


def test_a_hook_leads_to_its_action_and_to_what_that_requires(game_of):
    focus = focus_of(game_of(WORKSHOP, 'after scrape: say "Ouch"'))
    assert list(focus.cards) == [("Knife",)]
    assert list(focus.actions) == ["cut", "wear"]


def test_a_guard_leads_to_its_cards_and_to_the_writers_of_its_state(game_of):
    variant = 'after sing if heat > 2 and any(card is "Rope" for card in me.hand): say "Fire"'
    focus = focus_of(game_of(WORKSHOP, variant))
    assert list(focus.cards) == [("Rope",)]
    assert list(focus.actions) == ["sing", "rub"]


def test_an_option_leads_to_the_rules_that_read_it(game_of):
    focus = focus_of(game_of(WORKSHOP, options={"sparks": "on"}))
    assert (list(focus.cards), list(focus.actions)) == ([("Flint",)], ["sing"])


def test_a_plain_game_has_no_focus_and_nor_do_tests_and_hints(game_of):
    assert not focus_of(game_of(WORKSHOP))
    variant = 'modify appeal(_, c: Card) if c is "Lamp": 1\ntest "t": expect deck.top is "Sack"'
    assert not focus_of(game_of(WORKSHOP, variant))
