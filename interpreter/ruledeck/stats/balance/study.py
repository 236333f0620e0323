"""Runs the experiments on a game, and says which cards and actions stand out.

A pilot finds how each card is come by. Then one run bans chosen cards while it notes the draws of
dealt ones, and another bans actions. What the bots pass over may be bad, or only one of several
equals, so a last run forces it on them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import pi, sqrt
from statistics import fmean, median
from typing import Literal

from attrs import Factory, define, evolve, frozen

from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.stats import intervals, playing
from ruledeck.stats.balance import trials
from ruledeck.stats.balance.draws import Draws
from ruledeck.stats.balance.restrictions import OWN, TAKEN, Contrast
from ruledeck.stats.balance.trials import Experiment, Trial
from ruledeck.stats.intervals import Estimate
from ruledeck.stats.playing import Lineup, Played
from ruledeck.stats.tally import Category, UseKey, shown_names
from ruledeck.workers import Workers

Method = Literal["dealt", "chosen"]
Label = Literal["", "too strong", "weak", "needed", "never worth it", "seldom chosen"]
Progress = Callable[[float, str], None]

# Unless told how many, the cards get about so many moves of games, within these bounds.
_MOVES = 400_000
_FEWEST_GAMES = 600
_MOST_GAMES = 6_000
_PILOT_GAMES = 60
_SIDE_RUN_SHARE = 3  # the runs for actions and for forcing each get one part in this many
_CARDS_BANNED = 3  # on average, in a game
_ACTIONS_BANNED = 1
_MOST_BANNED = 1 / 3  # of all that could be
# Shares of the games in which something was on offer
_SELDOM = 0.25
_OFTEN = 0.75
_NOTABLE = 0.05  # the least gap in win rate for which a card is singled out


@frozen
class Worth:
    """`effect` is the gain in win rate from being dealt one copy, or from being free to choose it.

    `chosen` is the share of the games with it on offer in which the bot wanted it. `forced` is
    the loss in win rate from being made to take it, if that is why it is never worth it.
    """

    name: str
    category: Category
    method: Method
    value: float
    error: float
    chosen: float | None = None
    label: Label = ""
    forced: Estimate | None = None

    @property
    def effect(self) -> Estimate:
        return _change_in_wins(self.value, self.error)


def _change_in_wins(value: float, error: float) -> Estimate:
    low, middle, high = (
        max(-1.0, min(1.0, value + side * intervals.Z * error)) for side in (-1, 0, 1)
    )
    return Estimate(middle, low, high)


@define
class Balance:
    """Strongest first. `unjudged` cards were never dealt by lot to a player, and never on offer."""

    game: Game
    lineup: Lineup
    seed: int
    games: list[Played] = Factory(list)
    cards: list[Worth] = Factory(list)
    actions: list[Worth] = Factory(list)
    unjudged: list[str] = Factory(list)
    limited: float = 0.0  # the share of the cards' games that ended at a limit


def balance(
    game: Game,
    games: int | None = None,
    lineup: Lineup | None = None,
    seed: int = 0,
    *,
    workers: Workers | None = None,
    show: Progress = lambda share, note: None,
) -> Balance:
    """`games` is how many judge the cards. The actions, and forcing, take up to a third as many."""
    if games is not None and (type(games) is not int or games < 1):
        raise UsageError(f"the number of games is a whole number from 1, not {games!r}")
    if workers is None:
        with Workers(1) as own:
            return balance(game, games, lineup, seed, workers=own, show=show)
    found = Balance(game, lineup or Lineup(("learned",)), seed)
    found.lineup.kinds(game.players)
    ready = found.lineup.ready(
        game, workers=workers, progress=lambda done, total: show(done / total, "training the bots")
    )

    def run(experiment: Experiment, count: int, note: str) -> list[Trial]:
        first, done = len(found.games), list[Trial]()
        parts = playing.batches(count, workers.size, ready.batch_size)
        numbers = (range(first + part.start, first + part.stop) for part in parts)
        for batch in workers.map(trials.play, game, ((experiment, each) for each in numbers)):
            done += batch
            show(len(done) / count, note)
        found.games += (trial.game for trial in done)
        return done

    plain = Experiment(ready, seed)
    pilot = run(plain, min(games or _PILOT_GAMES, _PILOT_GAMES), "seeing how cards are come by")
    if not pilot:
        return found
    games = games or _default_games(pilot)
    side_games = max(1, games // _SIDE_RUN_SHARE)
    cards = _chosen_cards(pilot)
    actions = sorted({key for t in pilot for key in t.offered if key.category == "action"})
    of_cards = run(_banning(plain, cards, _CARDS_BANNED), games, "judging cards")
    of_actions = run(
        _banning(plain, actions, _ACTIONS_BANNED), side_games * bool(actions), "judging actions"
    )
    worths = {key: _by_bans(key, of_cards) for key in cards if of_cards}
    worths |= {key: _by_bans(key, of_actions) for key in actions if of_actions}
    suspects = tuple(key for key, worth in worths.items() if _is_suspect(worth))
    forced = run(
        evolve(plain, forcible=suspects), side_games * bool(suspects), "forcing what is passed over"
    )
    costs = {key: _by_forcing(key, forced) for key in suspects if forced}
    dealt = _by_draws(pilot + of_cards, {key.name for key in cards}, game.players)
    _conclude(
        found, _labelled([*worths.values(), *dealt], {worths[k]: c for k, c in costs.items()})
    )
    found.limited = fmean(trial.game.is_at_limit for trial in pilot + of_cards)
    return found


def _default_games(pilot: Sequence[Trial]) -> int:
    games = _MOVES * len(pilot) // max(1, sum(trial.game.moves for trial in pilot))
    return max(_FEWEST_GAMES, min(_MOST_GAMES, round(games, -2)))


def _chosen_cards(pilot: Sequence[Trial]) -> list[UseKey]:
    """Those that can be taken, and those that a player can use and is never dealt."""
    offered = {key for trial in pilot for key in trial.offered if key.category == "card"}
    others = {key.name for key in offered if key.role == TAKEN}
    others |= {name for trial in pilot for (_, name), luck in trial.luck.items() if luck}
    return sorted(key for key in offered if key.role != OWN or key.name not in others)


def _banning(plain: Experiment, keys: Sequence[UseKey], average: int) -> Experiment:
    return evolve(
        plain, bannable=tuple(keys), chance=min(_MOST_BANNED, average / max(1, len(keys)))
    )


def _is_suspect(worth: Worth) -> bool:
    """Whether the bots seldom want it, or often do without it and seem none the worse."""
    return (worth.chosen or 0) < (_OFTEN if worth.value < 0 else _SELDOM)


def _by_bans(key: UseKey, done: Sequence[Trial]) -> Worth:
    contrast = Contrast(games=len(done))
    contrast.cells.update((key in t.restricted, t.has_won) for t in done if key in t.wanted)
    offered = sum(key in trial.offered for trial in done)
    chosen = contrast.cells.total() / offered if offered else None
    return Worth(key.name, key.category, "chosen", *contrast.effect(), chosen)


def _by_forcing(key: UseKey, done: Sequence[Trial]) -> tuple[float, float]:
    """What it costs to be made to take it, and the standard error of that."""
    own = [trial for trial in done if trial.restricted <= {key}]
    contrast = Contrast(games=max(1, len(own)))
    contrast.cells.update((bool(t.restricted), t.has_won) for t in own if key in t.offered)
    return contrast.effect()


def _by_draws(done: Sequence[Trial], chosen: set[str], players: int) -> list[Worth]:
    seats = range(players)
    win_rates = [fmean(seat in trial.game.winners for trial in done) for seat in seats]
    draws: dict[str, Draws] = {}
    for trial in done:
        for name in {name for _, name in trial.luck} - chosen:
            luck = [trial.luck.get((seat, name), 0.0) for seat in seats]
            draws.setdefault(name, Draws()).games.append((luck, trial.game.winners))
    effects = {name: draws[name].effect(win_rates) for name in sorted(draws)}
    return [Worth(name, "card", "dealt", *effect) for name, effect in effects.items() if effect]


def _labelled(worths: Sequence[Worth], costs: dict[Worth, tuple[float, float]]) -> list[Worth]:
    """Every claim shares one risk, by Holm's method."""
    claims: list[tuple[Worth, Worth, float]] = []  # each as it is, as it would be, and the p-value
    for worth in worths:
        label, p_value = _claim(worth, worths)
        claims.append((worth, evolve(worth, label=label), p_value))
        if cost := costs.get(worth):
            claimed = evolve(worth, label="never worth it", forced=_change_in_wins(*cost))
            claims.append((worth, claimed, intervals.normal_tails(*cost) if cost[0] > 0 else 1.0))
    found = {worth: worth for worth in worths}
    found |= {w: evolve(w, label="seldom chosen") for w in costs if (w.chosen or 0) < _SELDOM}
    real = intervals.holm([p_value for _, _, p_value in claims])
    for (worth, claimed, _), is_real in zip(claims, real, strict=True):
        if is_real and claimed.label and found[worth].label not in ("too strong", "needed"):
            found[worth] = claimed
    return list(found.values())


def _claim(worth: Worth, worths: Iterable[Worth]) -> tuple[Label, float]:
    """What its effect suggests, and the p-value of that.

    Losing any one of several equal cards costs a little, so a card must differ from the median of
    its peers, as well as from zero.
    """
    p_value = intervals.normal_tails(worth.value, worth.error)
    if worth.method == "chosen" and worth.value < 0:
        return "never worth it", p_value
    if worth.category == "action":
        return "needed", p_value
    peers = [
        w for w in worths if w is not worth and (w.category, w.method) == ("card", worth.method)
    ]
    if not peers:
        return "needed" if worth.value > 0 else "weak", p_value
    gap = worth.value - median(peer.value for peer in peers)
    of_median = pi / 2 * fmean(peer.error**2 for peer in peers) / len(peers)
    if abs(gap) < _NOTABLE or gap * worth.value <= 0:
        return "", 1.0
    p_value = max(p_value, intervals.normal_tails(gap, sqrt(worth.error**2 + of_median)))
    return "too strong" if gap > 0 else "weak", p_value


def _conclude(found: Balance, worths: Sequence[Worth]) -> None:
    names = shown_names(found.game)
    for worth in sorted(worths, key=lambda each: (-each.value, each.name)):
        if worth.category == "card":
            found.cards.append(evolve(worth, name=names.get(worth.name, worth.name)))
        else:
            found.actions.append(worth)
    judged = {worth.name for worth in worths if worth.category == "card"}
    cards = found.game.rules.cards.values()
    found.unjudged = [card.name for card in cards if not card.removed and card.name not in judged]
