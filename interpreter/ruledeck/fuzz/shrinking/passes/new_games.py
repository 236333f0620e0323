"""Passes that play a new game: with a simpler set-up, or by a shorter way to the same failure."""

from __future__ import annotations

from itertools import islice

from attrs import evolve

from ruledeck.fuzz.common.setups import SEED_BITS, Setup
from ruledeck.fuzz.shrinking import choosers, imitation, tuning
from ruledeck.fuzz.shrinking.examples import Start
from ruledeck.fuzz.shrinking.guided import GuidedSearch
from ruledeck.fuzz.shrinking.histories import History
from ruledeck.fuzz.shrinking.journeys import travellers
from ruledeck.fuzz.shrinking.passes.state import ShrinkState, by_size
from ruledeck.fuzz.shrinking.positions import Positions, cuts
from ruledeck.fuzz.shrinking.routes import RouteSearch


def fewer_options(shrink: ShrinkState) -> None:
    """Puts back the defaults of all the options, then of halves, and so on down to single ones."""
    options = shrink.base.start.setup.options
    size = len(options)
    while size and not shrink.is_exhausted():
        for at in range(0, len(options), size):
            setup = shrink.base.start.setup
            left = tuple(each for each in setup.options if each not in options[at : at + size])
            if left != setup.options:
                tries = 0 if size > 1 else tuning.SINGLE_OPTION_TRIES
                _adapt(shrink, evolve(setup, options=left), tries)
        size //= 2


def fewer_players(shrink: ShrinkState) -> None:
    setup = shrink.base.start.setup
    for count in shrink.counts:
        if count < setup.players and _adapt(shrink, evolve(setup, players=count), tuning.TRIES):
            return


def _adapt(shrink: ShrinkState, setup: Setup, tries: int) -> bool:
    """Plays the base's moves in another set-up, and failing that, so many games like it."""
    base = shrink.base
    most = 2 * len(base.steps) + tuning.ADAPT_EXTRA_MOVES
    if (setup, base.size) not in shrink.adapted and not shrink.is_exhausted():
        shrink.adapted.add((setup, base.size))
        start = Start(setup, base.start.seed, base.draws())
        seated = [step for step in base.steps if step.seat < setup.players]
        for choose in (
            choosers.following(seated, tuning.ADAPT_SKIPS),
            choosers.following(base.steps, tuning.ADAPT_SKIPS, any_seat=True),
        ):
            if shrink.try_game(start, choose, min(most, len(seated) + tuning.SHORT_GAME)):
                return True
    return any(
        _try_new_game(shrink, setup, most) for _ in range(tries) if not shrink.is_exhausted()
    )


def _try_new_game(shrink: ShrinkState, setup: Setup, most: int) -> bool:
    """Where a long game is allowed, the limit is drawn at random, so that many are tried."""
    if most > tuning.SHORT_GAME:
        factor = min(most / tuning.SHORT_GAME, tuning.MAX_LENGTH_FACTOR)
        most = round(tuning.SHORT_GAME * factor ** shrink.random.random() ** 0.5)
    return shrink.try_game(*imitation.new_game(shrink.base, setup, shrink.random), most)


def imitate(shrink: ShrinkState) -> None:
    """Random play that leans towards the base's last moves, from a new deal or from part-way."""
    random = shrink.random
    for _ in range(tuning.TRIES):
        base = shrink.base
        most = len(shrink.best.steps) - 1
        if most < 0 or shrink.is_exhausted():
            return
        odds = tuning.LONG_NEW_GAME_ODDS if most > tuning.LONG_GAME else tuning.NEW_GAME_ODDS
        if random.random() < odds:
            _try_new_game(shrink, base.start.setup, most)
        else:
            key_moves = imitation.KeyMoves(base.steps, random)
            kept = shrink.resumable(random.randrange(len(base.steps)))
            start = evolve(base.start, chance=base.draws(base.steps[:kept]))
            shrink.try_game(start, imitation.imitating(key_moves, random), most, kept)


def follow_slices(shrink: ShrinkState) -> None:
    """Games dealt for, and guided by, the actions that the failure seems to depend on."""
    random, search = shrink.random, None
    for _ in range(min(tuning.TRIES, tuning.SLICES_PER_MOVE * len(shrink.best.steps))):
        best = shrink.best
        if shrink.is_exhausted() or not best.steps:
            return
        if search is None or search.example is not best:
            search = GuidedSearch(
                best, shrink.reproducer, shrink.pastimes, random, shrink.is_exhausted
            )
        setup = best.start.setup
        fewer = [count for count in shrink.counts if count < setup.players]
        if fewer and random.random() < tuning.FEWER_PLAYERS_ODDS:
            setup = evolve(setup, players=fewer[int(len(fewer) * random.random() ** 2)])
        example = search.try_slice(setup)
        if example and by_size(example) < by_size(best):
            shrink.take(example)


def start_later(shrink: ShrinkState) -> None:
    """Deals a later position at the start, with the seats turned, and plays on from there."""
    random, base = shrink.random, shrink.base
    if len(base.steps) < 2 or not any(draw.kind == "shuffle" for draw in base.opening):
        return
    positions = Positions(base, random)
    for cut in islice(cuts(base, random), tuning.TRIES):
        if shrink.is_exhausted():
            return
        shrink.reproducer.work += tuning.DEAL_WORK
        seats = positions.seats(cut)
        steps = [step._replace(seat=seats[step.seat]) for step in base.steps[cut:]]
        chance = (*positions.opening(cut, seats), *(draw for step in steps for draw in step.draws))
        skips = random.choice(tuning.DELETE_SKIPS)
        choose = choosers.following(steps, skips, patience=tuning.DELETE_PATIENCE)
        most = min(len(shrink.best.steps) - 1, len(steps) + tuning.ADAPT_EXTRA_MOVES)
        shrink.try_game(
            Start(base.start.setup, random.getrandbits(SEED_BITS), chance), choose, most
        )


def more_players(shrink: ShrinkState) -> None:
    """Takes a shorter game with more players, who may leave a smaller deck or act in between."""
    best, random = shrink.best, shrink.random
    more = [count for count in shrink.counts if count > best.start.setup.players]
    if not more or len(best.steps) < tuning.LEAST_FOR_MORE_PLAYERS:
        return
    search = GuidedSearch(best, shrink.reproducer, shrink.pastimes, random, shrink.is_exhausted)
    for _ in range(tuning.TRIES):
        if shrink.is_exhausted():
            return
        setup = evolve(best.start.setup, players=random.choice((more[0], more[-1])))
        example = search.try_slice(setup, len(shrink.best.steps) - 1)
        if example:
            shrink.take(example)


def reroute(shrink: ShrinkState) -> None:
    """Seeks a shorter way for a piece that has crossed a board. Each round takes the next piece."""
    if not shrink.best.steps:
        return
    history = History(shrink.best)
    if pieces := travellers(history):
        piece = pieces[shrink.round_number % len(pieces)]
        search = RouteSearch(history, piece, shrink.reproducer, shrink.pastimes, shrink.random)
        for example in search.shorter_games(shrink.is_exhausted):
            shrink.take(example)


def detour(shrink: ShrinkState) -> None:
    """Takes a new game that fails, though it is longer: it may shrink further than the best."""
    best, reproducer = shrink.best, shrink.reproducer
    most = round(tuning.DETOUR_FACTOR * len(best.steps))
    for _ in range(tuning.TRIES):
        if shrink.is_exhausted():
            return
        start, choose = imitation.new_game(best, best.start.setup, shrink.random)
        played = reproducer.attempt(start, choose, most)
        if played and (example := reproducer.example(start, played)):
            shrink.take(example)
            return
