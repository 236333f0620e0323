"""The words that front ends are given: notes on moves, card faces, the rulebook and the recap."""

import ruledeck
from ruledeck.engine import Inspector
from ruledeck.session import CardFace, move_notes, piece_face, rulebook

SHOP = """
to charge(p: Player, n: Int):
    p.points -= n

# Shows off a card (DUEL-07). It stays in your hand.
action flaunt(card in me.hand, times in 0..2) is Main:
    cost charge(me, 3 * times)

action peek(card in left_of(me).hand) is Main:
    cost fee: charge(me, 1)
"""


def notes(session):
    moves = session.state.moves()
    return {
        " ".join(move.words[::2]): note
        for move, note in zip(moves, move_notes(session.state, moves), strict=True)
    }


def test_each_move_has_its_own_price(duel, play):
    play(session := duel(amended=SHOP))
    found = notes(session)
    assert [found[f"flaunt {n}"].price for n in range(3)] == ["", "charge 3", "charge 6"]
    assert found["flaunt 1"].about == "Shows off a card. It stays in your hand."


def test_a_price_is_in_the_games_words_and_follows_a_waiver(duel, play):
    words = 'modify price_text(label, n) if label == "charge": "{n} gold"\nwaive fee of peek'
    play(session := duel(amended=SHOP + words))
    assert (notes(session)["flaunt 2"].price, notes(session)["peek"].price) == ("6 gold", "")


def test_a_move_says_whose_piece_it_names(duel, play):
    play(session := duel(amended=SHOP))
    assert notes(session)["peek"].owners == (1,)


def test_an_effect_that_reads_a_secret_is_left_out(duel, play):
    words = """
modify effect_text(m) if m is peek: "power {m.card.power}"
modify effect_text(m) if m is flaunt: "strong" if m.card.power > 0 else "weak"
"""
    play(session := duel(amended=SHOP + words))
    assert (notes(session)["peek"].effect, notes(session)["flaunt 1"].effect) == ("", "strong")


def test_only_a_known_piece_has_a_face(duel, play):
    play(session := duel())
    inspector = Inspector(session.state)
    ant = next(piece for piece in inspector.pieces() if piece.design.name == "Ant")
    holder = inspector.owner(inspector.zone_of(ant)).seat
    assert piece_face(inspector, ant, holder) == CardFace("Ant", "Card", (("power", "1"),), "")
    assert piece_face(inspector, ant, 1 - holder) is None


def test_a_game_that_states_no_goal_names_its_endings(duel, play):
    play(session := duel())
    assert '"twenty"' in rulebook(session.state, 0).goal


def test_the_rulebook_has_the_goal_the_glossary_and_the_comments(duel, play):
    words = """
modify goal_text: "Reach {10 * 2}."
modify glossary: ["gambles: Luck.", "first game: Score."]
"""
    play(session := duel(amended=SHOP + words))
    book = rulebook(session.state, 0)
    assert (book.goal, book.first_game) == ("Reach 20.", "Score.")
    assert [term.sort for term in book.look_up("Gamble")] == ["term", "action"]
    assert [term.name for term in book.look_up("fla")] == ["flaunt CARD TIMES"]


def test_a_recap_counts_repeats_and_gives_net_changes(duel, play):
    thrice = """
replace phase turn(p: Player):
    repeat 3 times: offer p: tick
    say "{p} is done"
    offer p: score
action tick: me.points += 1
"""
    play(session := duel(amended=thrice), "tick", "tick", "tick", "score 1", *["tick"] * 3)
    play(session, "score 2")
    recap = session.recap(0)
    assert [(run.seat, run.moves_text, run.remarks_text) for run in recap.runs] == [
        (0, "score 1", ""),
        (1, "tick ×3, score 2", "B is done."),
    ]
    assert recap.changes == ("A's points 3 → 4", "B's points 0 → 5")


def test_a_variant_that_replaces_an_action_drops_the_words_for_the_old_one(folder):
    with (folder / "duel.rules").open("a") as rules:
        rules.write('modify effect_text(m) if m is score: "Scores {m.n}."\n')
        rules.write('modify effect_text(m) if m is gamble: "Rolls."\n')
    replaced = "replace action score(k in [1]) is Main: me.points -= k"
    (folder / "sour.rules").write_text(f'variant "Sour" of "duel.rules"\n{replaced}\n')
    for name, effect in (("duel.rules", "Scores 1."), ("sour.rules", "")):
        state = ruledeck.load(name).start(1)
        moves = [move for move in state.moves() if move in ("score 1", "gamble")]
        assert [note.effect for note in move_notes(state, moves)] == [effect, "Rolls."]


def test_a_recap_does_not_show_whether_a_secret_pick_was_a_decline(duel, play):
    secret = """
action shout
replace phase turn(p: Player):
    offer p: score
    let _m = pick secretly left_of(p): shout, decline
    offer p: score
"""
    recaps = []
    for answer in ("shout", "decline"):
        play(session := duel(amended=secret), "score 1", answer)
        recaps.append(session.recap(0))
    assert recaps[0] == recaps[1]
