"""What `simulate` says to programs: as JSON fields and as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from fractions import Fraction

from ruledeck.source.text import harmless
from ruledeck.stats import Simulation, measures
from ruledeck.stats.tally import Answer, Use
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.simulation import Run, by_count, slowest, spread, turn_rates

_SEAT_COLUMNS = ("bot", "won", "score")


def as_json(runs: Sequence[Run], seed: int) -> dict[str, object]:
    """A sweep's own fields are those of all its games together."""
    whole = Simulation()
    for run in runs:
        whole.merge(run.result)
    widest = max(runs, key=lambda run: run.game.players)
    found: dict[str, object] = {
        "title": widest.game.title,
        "seed": seed,
        **_fields(Run("", widest.game, widest.lineup, whole)),
    }
    if runs[0].label:
        found["sweep"] = [
            dict(zip(("option", "value"), run.label.split("=", 1), strict=True)) | _fields(run)
            for run in runs
        ]
    if lines := slowest(runs):
        found["profile"] = lines
    return found


def _fields(run: Run) -> dict[str, object]:
    tally, failed = run.tally, run.result.first_failure

    def use_fields(use: Use) -> dict[str, object]:
        return {"uses": use.times, "users": use.users} | figures.fields("win_rate", use.win_rate)

    roles: dict[str, list[dict[str, object]]] = {}
    for use in run.roles():
        roles.setdefault(use.name, []).append({"role": use.role} | use_fields(use))

    return {
        "games": tally.games,
        "moves": tally.moves,
        "unfinished": tally.statuses["unfinished"],
        "draws": tally.draws,
        "losses": tally.losses.total(),
        "failed": tally.statuses["failed"],
        "first_failure": failed and {"seed": failed.seed, "message": failed.failure},
        "seats": [
            {"name": name, "wins": tally.wins(seat)}
            | figures.fields("win_rate", tally.win_rate(seat))
            | figures.fields("mean_score", tally.mean_score(seat))
            for seat, name in enumerate(run.game.seats)
        ],
        "places": [figures.fields("win_rate", rate) for rate in turn_rates(run)],
        "bots": [
            {"name": kind, "wins": tally.bot_wins[kind]}
            | figures.fields("win_rate", tally.bot_win_rate(kind))
            for kind in run.bots
        ],
        "length": figures.fields("mean", tally.mean_length()) | spread(tally),
        "endings": [{"name": name, "games": games} for name, games in by_count(tally.endings)],
        "measures": [
            {"name": name} | figures.fields("mean", measures.average(sample))
            for name, sample in tally.samples().items()
        ],
        "answers": list(map(_answer_fields, tally.answered())),
        "actions": [{"name": use.name} | use_fields(use) for use in run.uses("action")],
        "cards": [
            {"name": use.name, **use_fields(use), "roles": roles.get(use.name, [])}
            for use in run.uses("card")
        ],
    }


def _answer_fields(answer: Answer) -> dict[str, object]:
    shares = [
        {"value": value} | figures.fields("share", share) for value, share in answer.shares.items()
    ]
    return {"question": answer.question, **figures.fields("mean", answer.mean), "shares": shares}


def as_csv(runs: Sequence[Run]) -> bytes:
    """A row a game. The byte-order mark makes spreadsheets read it as UTF-8."""
    seats = max((run.game.seats for run in runs), key=len)
    swept = ["sweep"] if runs[0].label else []
    text = io.StringIO()
    writer = csv.writer(text)
    by_seat = [f"{word}_{seat}" for seat in seats for word in _SEAT_COLUMNS]
    writer.writerow([*swept, "game", "seed", "status", "moves", "ending", "winners", *by_seat])
    for run in runs:
        for game in run.result.rows:
            result, kinds = game.result, run.lineup.kinds(run.game.players, game.number)
            row: list[object] = [_as_text(run.label)] if swept else []
            row += [game.number + 1, game.seed, game.status, game.moves]
            row += [
                _as_text(result.ending if result else ""),
                " ".join(seats[s] for s in game.winners),
            ]
            for seat, kind in enumerate(kinds):
                row += [
                    kind,
                    int(seat in game.winners),
                    _as_number(result.scores[seat]) if result else "",
                ]
            writer.writerow(row + [""] * len(_SEAT_COLUMNS) * (len(seats) - len(kinds)))
    return text.getvalue().encode("utf-8-sig", "replace")


def _as_text(text: str) -> str:
    """A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first."""
    text = harmless(text)
    return (
        f"'{text}"
        if text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text[:1] in ("\t", "\n")
        else text
    )


def _as_number(score: int | Fraction) -> int | float:
    """A spreadsheet would take `1/2` for a date."""
    return int(score) if score.denominator == 1 else float(score)
