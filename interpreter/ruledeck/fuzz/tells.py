"""Looks for tells at the moves that first reached each line, once the games have been played."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from random import Random

from attrs import frozen

from ruledeck.engine import Game, Harness, Inspector
from ruledeck.errors import RuleError
from ruledeck.fuzz.common.setups import target_for
from ruledeck.fuzz.search.check_times import thinned
from ruledeck.fuzz.search.corpus import Corpus, GamePath
from ruledeck.source import Span
from ruledeck.testing.coverage import Points

_MOVES_FOR_A_LOOK = 3000  # of the run, so that looking takes a small share of it
_FEWEST_LOOKS = 24
_MOST_LOOKS = 1000
_LOOKS_IN_A_TASK = 12
_OPENING = 4  # moves
_DEALS = 3
_MOST_STORY_LINES = 12


@frozen
class Tell:
    """`story` and `other_story` are a seat's logs of one move in two games that looked alike."""

    message: str
    span: Span
    story: tuple[str, ...]
    other_story: tuple[str, ...]

    def as_json(self) -> dict[str, object]:
        place = {"file": self.span.source.name, "line": self.span.line}
        stories = {"story": list(self.story), "other_story": list(self.other_story)}
        return {"message": self.message, **place, **stories}

    def lines(self) -> Iterator[str]:
        """All but the message."""
        yield self.span.excerpt()
        stories = {"In one game:": self.story, "In another that looked the same:": self.other_story}
        for heading, story in stories.items():
            yield f"  {heading}"
            yield from (f"    {line}" for line in story[:_MOST_STORY_LINES])
            if len(story) > _MOST_STORY_LINES:
                yield f"    ({len(story) - _MOST_STORY_LINES} more lines)"
        yield '  help: if it is meant, say so in the rules with `announce("...")`'


# A game, and how many moves had been made after each move to look at. 0 is the start of play.
Looks = tuple[GamePath, tuple[int, ...]]


def plan(game: Game, points: Points, corpus: Corpus, moves_played: int) -> list[list[Looks]]:
    """The looks, in tasks. A variant's lines come first, then log lines, then the earliest."""

    def priority(feature: object) -> int:
        if type(feature) is not int:
            return 3
        point = points.all[feature]
        if game.rules.origins.get(point.span.source.name) == "variant":
            return 0
        return 1 if point.name.startswith("say") else 2

    reached = sorted(corpus.checkpoints(), key=lambda each: (priority(each[0]), each[1].moves))
    count = min(_MOST_LOOKS, max(_FEWEST_LOOKS, thinned(moves_played) // _MOVES_FOR_A_LOOK))
    chosen = list(dict.fromkeys(checkpoint for _, checkpoint in reached))[:count]
    by_path: dict[GamePath, list[int]] = defaultdict(list)
    for checkpoint in chosen:
        by_path[checkpoint.path].append(checkpoint.moves)
    # A small game has few such moves, and the rest of the looks go to new games' openings.
    for seed in range((count - len(chosen)) // _OPENING if chosen else 0):
        by_path[GamePath(chosen[0].path.setup, seed, ())] = list(range(1, _OPENING + 1))
    tasks: list[list[Looks]] = []
    for path, moves in by_path.items():
        if not tasks or sum(len(looks) for _, looks in tasks[-1]) >= _LOOKS_IN_A_TASK:
            tasks.append([])
        tasks[-1].append((path, tuple(sorted(moves))))
    return tasks


def look(run_id: str, game: Game, task: list[Looks]) -> list[Tell]:
    target = target_for(game, run_id)  # whose games are already compiled
    found: list[Tell] = []
    for path, moves in task:
        with suppress(RuleError):  # a finding, which the run has reported
            found += _along(target.game(path.setup), path, moves)
    return found


def _along(game: Game, path: GamePath, moves: tuple[int, ...]) -> Iterator[Tell]:
    state = path.table(game)
    inspector = Inspector(state)
    random = Random(path.seed)
    for made in range(moves[-1] + 1):
        index = None
        if 0 < made <= len(path.indexes):
            index = path.indexes[made - 1]
        elif made and state.move_count:
            index = random.randrange(state.move_count)
        elif made:
            return
        # The mover and one onlooker, who differs from look to look.
        onlooker = (state.player + 1 + made % max(1, game.players - 1)) % game.players
        for seat in dict.fromkeys((onlooker, state.player)) if made in moves else ():
            if tell := inspector.tell(index, seat, path.seed + made, _DEALS):
                yield Tell(tell.message, tell.span, tell.story, tell.other_story)
                break
        if index is None:
            Harness(state).begin()
        else:
            state.apply_index(index)


def distinct(tells: list[Tell]) -> tuple[Tell, ...]:
    """One for each line, with its shortest stories."""
    by_line: dict[tuple[str, int], Tell] = {}
    for tell in sorted(
        tells, key=lambda tell: (len(tell.story), tell.message, tell.story, tell.other_story)
    ):
        by_line.setdefault((tell.span.source.name, tell.span.line), tell)
    return tuple(by_line[line] for line in sorted(by_line))
