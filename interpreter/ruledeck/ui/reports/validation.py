"""What `validate` says: the verdict and its reason, the evidence, and the JSON fields."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from ruledeck.fuzz import Finding
from ruledeck.fuzz.report import finding_json
from ruledeck.source import Span
from ruledeck.source.text import counted
from ruledeck.testing import TestResult
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.blocks import (
    Block,
    Charts,
    Glossary,
    Heading,
    Lines,
    Paragraph,
    Table,
    Tone,
)
from ruledeck.ui.reports.figures import bounds, clipped, number, percent
from ruledeck.validation import Validation
from ruledeck.validation.comparison import Comparison, Effect
from ruledeck.validation.parting import Parting
from ruledeck.validation.shifts import Shift

_TONES: dict[str, Tone] = {
    "sound": "good",
    "broken": "bad",
    "no effect": "doubt",
    "inconclusive": "doubt",
}
_LEADS = {"stuck": "the game can get stuck: ", "error": "a rule can fail: "}
_BRIEF = 8  # entries of a list, in the terminal
_STORY = 12  # last lines of a finding's game, likewise
_BRIEF_FINDINGS = 3


def headline(found: Validation) -> Paragraph:
    return Paragraph(f"{found.verdict}: {reason(found)}", _TONES[found.verdict])


def reason(found: Validation) -> str:
    verdict, compared, changed = found.verdict, found.comparison, len(found.tested.changed)
    if verdict == "broken":
        return _what_broke(found)
    if found.interrupted:
        return "the run was interrupted before anything new was found"
    if found.is_cut_short:
        return "the fuzzer had no time to finish a game; give it more `--seconds`"
    if verdict == "inconclusive":
        first, *others = (
            effect.amendment.text for effect in found.effects if not effect.is_reached
        )
        also = f" or {counted(len(others), 'other amendment')}" * bool(others)
        return f"no game reached `{clipped(first, 50)}`{also}, so nothing can be said of it"
    if compared is None:
        return "every test passes and the fuzzer found nothing"
    if verdict == "no effect":
        if compared.amendments and all(amendment.is_void for amendment in compared.amendments):
            return "play is the same, since no option that play reads has a new value"
        pairs = len(compared.pairs) + len(compared.steered)
        return f"play is the same in all {counted(pairs, 'pair')} of games, move for move"
    news = [_in_words(shift) for shift in _notable(found.shifts)]
    news = news or ["no figure shifts by more than luck"] * bool(found.shifts)
    if changed:
        news.append(
            f"{counted(changed, 'inherited test')} {'changes' if changed == 1 else 'change'}"
        )
    return "; ".join(["nothing new broke", *news])


def _notable(shifts: Sequence[Shift]) -> list[Shift]:
    """At most two real shifts. Of the seats, or the endings, only the one that gains most."""
    found = []
    for measure in ("unfinished", "first", "wins", "length", "draws", "ending"):
        if real := [shift for shift in shifts if shift.is_real and shift.measure == measure]:
            found.append(max(real, key=lambda shift: shift.change.value))
    return found[:2]


def _what_broke(found: Validation) -> str:
    fuzzed, failed = found.fuzzed, found.tested.failed
    causes = [_LEADS.get(f.kind, "") + f.message for f in fuzzed.new] if fuzzed else []
    if fuzzed and fuzzed.stray:
        causes.append(_LEADS["error"] + (fuzzed.stray.failure or "").partition("\n")[0])
    causes += [f'the test "{result.name}" fails' for result in failed]
    return causes[0] + f" (and {counted(len(causes) - 1, 'more problem')})" * (len(causes) > 1)


def _in_words(shift: Shift) -> str:
    old, new = shift.base.value, shift.variant.value
    if shift.measure == "length":
        word = "longer" if new > old else "shorter"
        return f"games get {word} ({number(old)} to {number(new)} moves)"
    subjects = {
        "wins": f"{shift.name}'s wins",
        "first": "wins by whoever acts first",
        "draws": "draws",
        "unfinished": "unfinished games",
        "ending": f'"{shift.name}" endings',
    }
    return f"{subjects[shift.measure]} {'rise' if new > old else 'fall'} ({old:.0%} to {new:.0%})"


def warnings(found: Validation) -> list[str]:
    """Unfinished games are left to the table, where the plain game's stand beside them."""
    said = [f"{each.message} ({each.span})" for each in found.game.rules.warnings]
    if found.fuzzed:
        is_tabled = bool(found.shifts) and bool(found.fuzzed.report.unfinished)
        said += list(found.fuzzed.report.warnings())[is_tabled:]
    if found.lost:
        said.append(
            f"{counted(found.lost, 'lot')} of pairs killed a worker twice, and went uncounted"
        )
    return said


def blocks(found: Validation, is_brief: bool, is_page: bool = False) -> Iterator[Block]:
    yield Paragraph(_scope(found), "aside")
    yield from (Paragraph(f"warning: {warning}", "doubt") for warning in warnings(found))
    yield from _problems(found, is_brief)
    parts = [_changed_tests(found, is_brief)]
    if compared := found.comparison:
        parts.append(_amendments(found, compared))
        # Games that a new fault cut short would skew every figure.
        is_skewed = found.verdict == "broken" and any(p.variant.failure for p in compared.pairs)
        if compared.differs and not is_skewed:
            parts += [_parting(compared), _shifts(found, compared)]
    # A page leads with its charts. In a terminal, what comes last stays on the screen.
    for part in reversed(parts) if is_page else parts:
        yield from part


def _scope(found: Validation) -> str:
    compared, done = found.comparison, [counted(found.tested.total, "test")]
    if found.fuzzed:
        report = found.fuzzed.report
        done.append(
            f"{counted(report.games, 'fuzzed game')} reaching {report.coverage.rules} rules"
        )
    if compared and compared.pairs:
        steered = f" and {len(compared.steered):,} steered ones" * bool(compared.steered)
        done.append(f"{counted(len(compared.pairs), 'pair')} of games{steered}")
    return f"{title(found)}: {', '.join(done)}, seed {found.seed}"


def title(found: Validation) -> str:
    options = (clipped(f"{name}={value}", 40) for name, value in found.game.options.items())
    return ", ".join([found.game.title, *options])


def _problems(found: Validation, is_brief: bool) -> Iterator[Block]:
    fuzzed, tested = found.fuzzed, found.tested
    if fuzzed and (fuzzed.new or fuzzed.stray):
        yield Heading("New findings" if found.comparison else "Findings")
        for index, finding in enumerate(fuzzed.new):
            yield from _finding(finding, is_brief, is_told=not is_brief or index < _BRIEF_FINDINGS)
        if stray := fuzzed.stray:
            yield Paragraph(f"error: in a paired game, after {counted(stray.moves, 'move')}", "bad")
            yield Lines(stray.failure or "")
    if tested.failed:
        yield Heading("Failing tests")
        for result in tested.failed[: _BRIEF if is_brief else None]:
            yield Paragraph(result.name, "bad")
            yield Lines(result.failure or "")
        yield from _rest(len(tested.failed), is_brief)
    old = [f"{f.kind}: {f.message} ({f.span or 'no place'})" for f in fuzzed.old] if fuzzed else []
    old += [f'the test "{result.name}" fails' for result in tested.failed_before]
    if old:
        yield Heading("Problems that the plain game has too")
        yield from map(Paragraph, old[: _BRIEF if is_brief else None])
        yield from _rest(len(old), is_brief)


def _rest(total: int, is_brief: bool) -> Iterator[Block]:
    if is_brief and total > _BRIEF:
        yield Paragraph(f"and {total - _BRIEF} more, which --all lists", "aside")


def _finding(finding: Finding, is_brief: bool, is_told: bool) -> Iterator[Block]:
    yield Paragraph(f"{finding.kind}: {finding.message}", "bad")
    joint = ":" if finding.kind == "leak" else " ="
    evidence = [finding.span.excerpt()] if finding.span else []
    evidence += [
        f"{name}{joint * (not value.startswith('refused: '))} {value}"
        for name, value in finding.values
    ]
    if evidence:
        yield Lines("\n".join(evidence))
    if is_told:
        moves = counted(len(finding.turns), "move")
        story = list(finding.story) or ["(nothing has happened yet)"]
        if is_brief and len(story) > _STORY + 1:
            story[:-_STORY] = [f"({len(story) - _STORY:,} earlier lines, which --all shows)"]
        yield Paragraph(f"The game, in {moves} with {counted(finding.players, 'player')}:")
        yield Lines("\n".join(story))
    if finding.test_file:
        yield Paragraph(
            f"Step through it: `ruledeck replay {shlex.quote(finding.test_file.as_posix())}`",
            "aside",
        )


def _changed_tests(found: Validation, is_brief: bool) -> Iterator[Block]:
    changed = found.tested.changed
    if not changed:
        return
    verb = "fails" if len(changed) == 1 else "fail"
    fresh = [result for result in changed if not result.test.acknowledged]
    told = [result for result in changed if result.test.acknowledged]
    yield Heading(f"What this changes: {counted(len(changed), 'inherited test')} now {verb}")
    # Those that the author has yet to see are never cut.
    shown = fresh + told[: _BRIEF if is_brief else None]
    if is_brief:
        yield Lines(
            "\n".join(r.name + " (acknowledged)" * r.test.acknowledged for r in shown).strip()
        )
    else:
        yield Glossary([(r.name + " (acknowledged)" * r.test.acknowledged, _why(r)) for r in shown])
    yield from _rest(len(told), is_brief)
    if fresh and found.game.rules.variants:
        yield Paragraph(
            'If you mean to, say so in the variant: `changes test "WORDS FROM THE NAME"`.',
            "aside",
        )


def _why(result: TestResult) -> str:
    return (result.failure or "").partition("\n")[0]


def _amendments(found: Validation, compared: Comparison) -> Iterator[Block]:
    if not compared.pairs and not found.interrupted:
        yield Paragraph("The plain game does not allow this many players, so nothing is compared.")
    if not found.effects:
        return
    games = len(compared.pairs)

    def row(effect: Effect) -> tuple[str, ...]:
        amendment = effect.amendment
        note = (
            "changes no value"
            if amendment.is_void
            else ""
            if effect.is_reached
            else "never reached"
        )
        counts = (
            (note, "")
            if note
            else (f"{effect.applied:,} of {games:,}", f"{effect.changed_results:,}")
        )
        return clipped(amendment.text, 42), _place(amendment.span), *counts

    unreached = frozenset(i for i, effect in enumerate(found.effects) if not effect.is_reached)
    yield Heading("Amendments")
    yield Table(
        ("", "", "Games it applied in", "Result changed"),
        list(map(row, found.effects)),
        "<<>>",
        unreached,
    )
    if sum(effect.changed_results > 0 for effect in found.effects) > 1:
        yield Paragraph("A changed result counts for each amendment that applied in it.", "aside")
    if lines := _unreached_within(found):
        yield Paragraph(f"Within them, the fuzzer never reached {', '.join(lines)}.", "doubt")
    if unreached and not found.interrupted:
        yield Paragraph(
            "Check its condition, set an option it needs with `--set-both`, or add `--games`.",
            "aside",
        )


def _unreached_within(found: Validation) -> list[str]:
    points = found.fuzzed.report.coverage.unreached if found.fuzzed else []
    origins = found.game.rules.origins
    spans = [p.span for p in points if p.is_statement and origins[p.span.source.name] == "variant"]
    return list(dict.fromkeys(map(_place, spans)))[:_BRIEF]


def _place(span: Span | None) -> str:
    return f"{span.source.name.rpartition('/')[2]}:{span.line}" if span else ""


def _parting(compared: Comparison) -> Iterator[Block]:
    story: Parting | None = compared.parting
    parted = sum(pair.parted is not None for pair in compared.pairs)
    yield Heading(f"Where games part: {parted:,} of {counted(len(compared.pairs), 'pair')} did")
    if story is None:
        yield Paragraph("The moves on offer differed, but every pair still came to the same end.")
        return
    when = f"after {counted(story.moves, 'move')}" if story.moves else "at the start"
    others = f" of {counted(story.players, 'player')}" * (story.players != compared.game.players)
    yield Paragraph(f"Soonest, {when}{others and ' in a game' + others}: {story.reason}.")
    parts = {"both": story.before, "plain": story.base, "variant": story.variant}
    lines = [
        f"{'' if i else label + ':':9}{clipped(line, 120)}"
        for label, told in parts.items()
        for i, line in enumerate(told)
    ]
    if story.base:
        yield Lines("\n".join(lines))


def _shifts(found: Validation, compared: Comparison) -> Iterator[Block]:
    if not found.shifts:
        return
    yield Heading(f"Shifts, with {figures.lineup(found.lineup, compared.game.players)}")
    rows = [_shift_row(shift) for shift in found.shifts]
    real = frozenset(index for index, shift in enumerate(found.shifts) if shift.is_real)
    yield Table(("", "Plain", "Variant", "Change", "95% interval", ""), rows, "<>>><<", real)
    yield Paragraph(
        "To be called real, a shift must stand out even among this many figures.",
        "aside",
    )
    if found.lineup.is_random:
        yield Paragraph("Random play says little about balance; `--seats mcts` says more.", "aside")
    yield Charts()


def _shift_row(shift: Shift) -> tuple[str, ...]:
    names = {
        "wins": f"{shift.name} wins",
        "ending": f'ends "{clipped(shift.name, 28)}"',
        "first": "first to act wins",
        "length": "moves",
    }
    is_rate = shift.measure != "length"

    def signed(value: float) -> str:
        return f"{100 * value:+z.1f}" if is_rate else number(value, "+")

    old, new = (
        (percent if is_rate else number)(side.value) for side in (shift.base, shift.variant)
    )
    change = signed(shift.change.value), bounds(shift.change, signed)
    return (
        names.get(shift.measure, shift.measure),
        old,
        new,
        *change,
        "real" if shift.is_real else "could be luck" * (shift.change.value != 0),
    )


def as_json(found: Validation) -> dict[str, Any]:
    tested, fuzzed, compared = found.tested, found.fuzzed, found.comparison
    pairs, story = compared.pairs if compared else [], compared and compared.parting
    return {
        "verdict": found.verdict,
        "reason": reason(found),
        "title": found.game.title,
        "seed": found.seed,
        "tests": tested.total,
        "changed_tests": [result.name for result in tested.changed],
        "acknowledged_tests": [r.name for r in tested.changed if r.test.acknowledged],
        "failed_tests": [result.name for result in tested.failed],
        "base_failed_tests": [result.name for result in tested.failed_before],
        "fuzzed_games": fuzzed.report.games if fuzzed else 0,
        "findings": list(map(finding_json, fuzzed.new if fuzzed else ())),
        "base_findings": list(map(finding_json, fuzzed.old if fuzzed else ())),
        "pair_failure": fuzzed and fuzzed.stray and fuzzed.stray.failure,
        "players": (compared.game if compared else found.game).players,
        "pairs": len(pairs),
        "parted": sum(pair.parted is not None for pair in pairs),
        "changed_results": sum(pair.changes_result for pair in pairs),
        "amendments": list(map(_effect_json, found.effects)),
        "parting": story and attrs.asdict(story),
        "shifts": list(map(_shift_json, found.shifts)),
        "warnings": warnings(found),
        "interrupted": found.interrupted,
    }


def _effect_json(effect: Effect) -> dict[str, Any]:
    span = effect.amendment.span
    return {
        "text": effect.amendment.text,
        "file": span and span.source.name,
        "line": span and span.line,
        "reached": effect.is_reached,
        "applied": effect.applied,
        "changed_results": effect.changed_results,
    }


def _shift_json(shift: Shift) -> dict[str, Any]:
    return {
        "measure": shift.measure,
        "name": shift.name or None,
        **figures.fields("base", shift.base),
        **figures.fields("variant", shift.variant),
        **figures.fields("change", shift.change),
        "p_value": shift.p_value,
        "real": shift.is_real,
    }
