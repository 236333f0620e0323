"""Properties of card games, stated with Hypothesis. Run them with `pytest examples/properties`."""

from hypothesis import given, settings

from ruledeck import strategies

# Whole games take longer than Hypothesis expects of an example.
quick = settings(max_examples=25, deadline=None, derandomize=True)


@quick
@given(strategies.games(strategies.setups("kuhn")))
def test_poker_is_zero_sum_for_any_number_of_players(played):
    assert sum(played.final.result.scores) == 0


@quick
@given(strategies.games("hearts"))
def test_a_deal_of_hearts_costs_26_points_unless_someone_shoots_the_moon(played):
    scores = sorted(played.final.result.scores)
    assert sum(scores) == 26 or scores == [0, 26, 26, 26]


@quick
@given(strategies.positions(strategies.setups("crazy-eights"), max_moves=60))
def test_nobody_may_pass_while_they_have_another_move(state):
    moves = [str(move) for move in state.moves()]
    assert "pass" not in moves or moves == ["pass"]


@quick
@given(strategies.games("leduc"))
def test_a_player_never_sees_the_other_hand_before_the_end(played):
    for state in played.states():
        if not state.over:
            rival = state.view(0).players[1]
            assert all(card.name is None for zone in rival.zones for card in zone.pieces)
