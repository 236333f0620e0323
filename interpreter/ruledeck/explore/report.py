"""What an exploration found, as an object, as JSON and as words."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from attrs import frozen

from ruledeck.fuzz import Finding
from ruledeck.fuzz.report import Line, finding_json, finding_lines
from ruledeck.source.text import counted

_MOST_VALUES = 12  # of an answer, that are listed in words


@frozen
class SeatOdds:
    name: str
    mean_score: Fraction
    win_rate: Fraction


@frozen
class Answer:
    """`mean` is a condition's chance or a number's mean. `shares` has the chance of each value."""

    question: str
    mean: Fraction | None
    shares: dict[str, Fraction]


@frozen
class Exploration:
    """`stopped` says why it is not complete. Odds are given only if it is, with no failed move."""

    title: str
    scope: str
    stopped: str
    positions: int
    findings: tuple[Finding, ...]
    information_states: tuple[int, ...] | None = None
    seats: tuple[SeatOdds, ...] = ()
    answers: tuple[Answer, ...] = ()
    endless: Fraction = Fraction()

    @property
    def complete(self) -> bool:
        return not self.stopped

    def as_json(self) -> dict[str, object]:
        return {
            "game": self.title,
            "complete": self.complete,
            "stopped": self.stopped or None,
            "positions": self.positions,
            "information_states": self.information_states and list(self.information_states),
            "findings": list(map(finding_json, self.findings)),
            "seats": [
                {"name": s.name, "mean_score": str(s.mean_score), "win_rate": str(s.win_rate)}
                for s in self.seats
            ],
            "answers": [
                {
                    "question": answer.question,
                    "mean": None if answer.mean is None else str(answer.mean),
                    "shares": [{"value": v, "share": str(s)} for v, s in answer.shares.items()],
                }
                for answer in self.answers
            ],
            "endless": str(self.endless),
        }

    def lines(self) -> Iterator[Line]:
        for finding in self.findings:
            yield from finding_lines(finding)
            yield "", None
        if self.seats or self.answers:
            yield "Exact figures, if every move is picked at random:", "bold"
        for seat in self.seats:
            yield (
                f"  {seat.name}: wins {_share(seat.win_rate)}, mean score {_mean(seat.mean_score)}",
                None,
            )
        for answer in self.answers:
            yield from ((line, None) for line in _answer_lines(answer))
        if self.endless:
            yield f"warning: play never ends with a chance of {_share(self.endless)}", "yellow"
        if self.information_states:
            counts = ", ".join(f"{count:,}" for count in self.information_states)
            yield f"Information states at each seat's own decisions: {counts}", None
        yield f"{self.title}: {self._verdict()}", "bold"

    def _verdict(self) -> str:
        positions = counted(self.positions, "position")
        found = counted(len(self.findings), "finding") if self.findings else "no findings"
        if self.stopped:
            return f"not complete: {self.stopped}; {found} in the {positions} visited"
        if self.findings:
            return f"{found} in all {positions}{self.scope}"
        return f"no findings, proved for all {positions}{self.scope}"

    def __str__(self) -> str:
        return "\n".join(text for text, _ in self.lines())


def _share(chance: Fraction) -> str:
    return f"{chance} ({float(chance):.1%})"


def _mean(number: Fraction) -> str:
    return str(number) if number.denominator == 1 else f"{number} ({float(number):.3f})"


def _answer_lines(answer: Answer) -> Iterator[str]:
    if answer.mean is not None and answer.shares.keys() <= {"true", "false"}:
        yield f"  {answer.question}: {_share(answer.mean)}"
        return
    yield f"  {answer.question}:" + ("" if answer.mean is None else f" mean {_mean(answer.mean)}")
    for value, share in list(answer.shares.items())[:_MOST_VALUES]:
        yield f"    {value}: {_share(share)}"
    if len(answer.shares) > _MOST_VALUES:
        yield f"    and {len(answer.shares) - _MOST_VALUES:,} more, which --json lists"
