"""The Python API that scripts rely on."""

import random
from functools import cache

import pytest

import ruledeck
from ruledeck import paths

load = cache(ruledeck.load)
GAMES = list(paths.bundled_games())


def played(name, moves, seed=1, **start):
    state, choices = load(name).start(seed=seed, **start), random.Random(seed)
    while not state.over and state.moves_made < moves:
        state.apply(choices.choice(state.moves()))
    return state


def test_a_game_plays_to_a_result():
    state = played("kuhn", 10)
    assert state.over
    assert state.moves() == []
    assert len(state.result.winners) == 1
    assert sum(state.result.scores) == 0
    with pytest.raises(ruledeck.IllegalMove, match="the game is over"):
        state.apply("bet")


@pytest.mark.parametrize("name", GAMES)
def test_texts_replay_the_same_game_and_a_clone_is_independent(name):
    state, again, choices = load(name).start(seed=5), load(name).start(seed=5), random.Random(5)
    while not state.over and state.moves_made < 60:
        moves = state.moves()
        assert len(set(map(str, moves))) == len(moves)
        before = state.view(None)
        state.clone().apply(choices.choice(moves))
        assert state.view(None) == before
        move = choices.choice(moves)
        state.apply(move)
        again.apply(str(move))  # a move keeps its text after the game has moved on
    assert again.view(None) == state.view(None)


@pytest.mark.parametrize("name", GAMES)
def test_a_transcript_replays_under_any_seed(name):
    state = played(name, 80)
    transcript = state.transcript()
    again = load(name).start(seed=999, chance=transcript.chance)
    for seat, text in transcript.moves:
        assert again.player == seat
        again.apply(text)
    assert again.view(None) == state.view(None)


# A sample of these replays the game from its start, which is slow, so one position stands for each.
SAMPLED_ONCE = ("spades", "euchre", "holdem", "gin-rummy", "draft", "co-op", "solitaire")


@pytest.mark.parametrize(
    ("name", "moves"),
    [(name, n) for name in GAMES for n in ([9] if name in SAMPLED_ONCE else [0, 1, 25, 90])],
)
def test_a_resample_keeps_the_view_and_depends_on_nothing_hidden(name, moves):
    state = played(name, moves)
    for seat in range(state.game.players):
        other = state.resample(seat, seed=2)
        assert other.view(seat) == state.view(seat)
        if seat == state.player:
            assert other.moves() == state.moves()
            assert other.resample(seat, seed=3).view(None) == state.resample(seat, 3).view(None)


def test_a_resample_deals_every_unseen_card_and_no_other():
    state = load("leduc").start(seed=1)
    own = state.view(0).players[0].zones[0].pieces[0].name
    dealt = {
        state.resample(0, seed).view(1).players[1].zones[0].pieces[0].name for seed in range(60)
    }
    assert dealt == {"JS", "JH", "QS", "QH", "KS", "KH"} - {own}


def test_a_resample_redraws_a_private_variable_from_its_domain(tmp_path):
    (tmp_path / "bids.rules").write_text(
        'game "Bids"\nplayers 2\neach player:\n    var bid private in 0..3 = 0\n'
        'play:\n    for p in players: p.bid = choose(p, "Bid", 0..3, secret: true)\n    finish "done"\n'
    )
    state = ruledeck.load(tmp_path / "bids.rules").start(log=True)
    state.apply("2")
    assert state.view(1).players[0].vars == ()
    assert "2" not in " ".join(event.text for event in state.log(1))
    assert {state.resample(1, n).view(0).players[0].vars[0].value for n in range(40)} == set("0123")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("fold", "there is no bet to fold to"),
        ("rase", "did you mean `raise`?"),
        ("call 3", "takes nothing more"),
        ("", "the moves are call, raise"),
        (3, "is not a move"),
    ],
)
def test_an_illegal_move_gives_its_reason_and_changes_nothing(text, reason):
    state = load("leduc").start(seed=1)
    before = state.view(None)
    with pytest.raises(ruledeck.IllegalMove) as refusal:
        state.apply(text)
    assert reason in str(refusal.value)
    assert (state.view(None), state.moves_made) == (before, 0)


def test_a_move_from_another_position_is_taken_by_its_text():
    state = load("leduc").start(seed=1)
    call, _ = state.moves()
    state.apply("raise")
    fold = state.moves()[0]
    state.apply(call)
    with pytest.raises(ruledeck.IllegalMove):
        state.apply(fold)


def test_a_run_time_error_shows_the_rules_call_stack(tmp_path):
    path = tmp_path / "broken.rules"
    path.write_text(
        'game "Broken"\nplayers 1\nkind Card\nzone deck: Card\n'
        "def next_card = deck.top\n"
        "action peek: say_it(next_card)\n"
        'to say_it(card: Card): say "{card}"\n'
        "phase turn: offer players[0]: peek\n"
        "play: turn\n"
    )
    state = ruledeck.load(path).start()
    with pytest.raises(ruledeck.RuleError) as failure:
        state.apply("peek")
    assert failure.value.message == "`deck` is empty here"
    assert [(name, span.line) for name, span in failure.value.stack] == [
        ("def next_card", 5),
        ("action peek", 6),
        ("phase turn", 8),
        ("play", 9),
    ]
    assert state.transcript().moves == ((0, "peek"),)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ruledeck.load("kuhn", players=5),
        lambda: ruledeck.load("kuhn", players="2"),
        lambda: ruledeck.load("kuhn", options={"bet": 2}),
        lambda: load("kuhn").start(seed="one"),
        lambda: load("kuhn").start().view(2),
        lambda: load("kuhn").start().resample(-1),
        lambda: load("kuhn").start().resample(0).transcript(),
    ],
)
def test_a_wrong_call_is_a_usage_error(call):
    with pytest.raises(ruledeck.UsageError):
        call()
