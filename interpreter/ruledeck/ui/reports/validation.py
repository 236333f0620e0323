"""What `validate` says: the verdict and its reason, the evidence, and the JSON fields."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledeck.fuzz import Finding
from ruledeck.fuzz.report import value_lines
from ruledeck.source import Span
from ruledeck.source.text import counted, for_shell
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
from ruledeck.validation.differences import Difference
from ruledeck.validation.divergence import Divergence
from ruledeck.validation.verdict import Verdict

_TONES: dict[Verdict, Tone] = {
    "sound": "good",
    "broken": "bad",
    "no effect": "doubt",
    "inconclusive": "doubt",
}
_LEADS = {"stuck": "the game can get stuck: ", "error": "a rule can fail: "}
_BRIEF = 8  # entries of a list, in the terminal
_STORY = 12  # last lines of a finding's game, likewise
_BRIEF_FINDINGS = 3
_HEADLINE_DIFFERENCES = 2

# The widths at which users' texts are clipped.
_HEADLINE_WIDTH = 50
_OPTION_WIDTH = 40
_AMENDMENT_WIDTH = 42
_LOG_WIDTH = 120
_ENDING_WIDTH = 28


def headline(found: Validation) -> Paragraph:
    return Paragraph(f"{found.verdict}: {reason(found)}", _TONES[found.verdict])


def reason(found: Validation) -> str:
    verdict, compared = found.verdict, found.comparison
    changed = len(found.tested.changed)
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
        also = f" or {counted(len(others), 'other amendment')}" if others else ""
        text = clipped(first, _HEADLINE_WIDTH)
        return f"no game reached `{text}`{also}, so nothing can be said of it"
    if compared is None:
        return "every test passes and the fuzzer found nothing"
    if verdict == "no effect":
        if compared.amendments and all(amendment.is_no_op for amendment in compared.amendments):
            return "play is the same, since no option that play reads has a new value"
        pairs = len(compared.pairs) + len(compared.steered)
        return f"play is the same in all {counted(pairs, 'pair')} of games, move for move"
    news = [_in_words(difference) for difference in _notable(found.differences)]
    if found.differences and not news:
        news.append("no figure shifts by more than luck")
    if changed:
        news.append(
            f"{counted(changed, 'inherited test')} {'changes' if changed == 1 else 'change'}"
        )
    return "; ".join(["nothing new broke", *news])


def _notable(differences: Sequence[Difference]) -> list[Difference]:
    """The significant differences to lead with. Of each measure, the largest gain."""
    found = []
    for measure in ("unfinished", "first", "wins", "length", "draws", "ending"):
        if real := [
            difference
            for difference in differences
            if difference.is_significant and difference.measure == measure
        ]:
            found.append(max(real, key=lambda difference: difference.change.value))
    return found[:_HEADLINE_DIFFERENCES]


def _what_broke(found: Validation) -> str:
    fuzzed, failed = found.fuzzed, found.tested.failed
    causes = [_LEADS.get(f.kind, "") + f.message for f in fuzzed.new] if fuzzed else []
    if fuzzed and fuzzed.pair_failure:
        causes.append(_LEADS["error"] + (fuzzed.pair_failure.failure or "").partition("\n")[0])
    causes += [f'the test "{result.name}" fails' for result in failed]
    first, *others = causes
    return f"{first} (and {counted(len(others), 'more problem')})" if others else first


def _in_words(difference: Difference) -> str:
    old, new = difference.base.value, difference.variant.value
    if difference.measure == "length":
        word = "longer" if new > old else "shorter"
        return f"games get {word} ({number(old)} to {number(new)} moves)"
    subjects = {
        "wins": f"{difference.name}'s wins",
        "first": "wins by whoever acts first",
        "draws": "draws",
        "unfinished": "unfinished games",
        "ending": f'"{difference.name}" endings',
    }
    return (
        f"{subjects[difference.measure]} {'rise' if new > old else 'fall'} ({old:.0%} to {new:.0%})"
    )


def warnings(found: Validation) -> list[str]:
    """Unfinished games are left to the table, where the plain game's stand beside them."""
    said = [f"{each.message} ({each.span})" for each in found.game.checked.warnings]
    if found.fuzzed:
        is_tabled = bool(found.differences) and bool(found.fuzzed.report.unfinished)
        fuzzer_warnings = list(found.fuzzed.report.warnings())
        said += fuzzer_warnings[1:] if is_tabled else fuzzer_warnings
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
            parts += [_divergence(compared), _differences(found, compared)]
    # A page leads with its charts. In a terminal, what comes last stays on the screen.
    for part in reversed(parts) if is_page else parts:
        yield from part


def _scope(found: Validation) -> str:
    compared = found.comparison
    done = [counted(found.tested.total, "test")]
    if found.fuzzed:
        report = found.fuzzed.report
        done.append(
            f"{counted(report.games, 'fuzzed game')} reaching {report.coverage.rules} rules"
        )
    if compared and compared.pairs:
        steered = f" and {len(compared.steered):,} steered ones" if compared.steered else ""
        done.append(f"{counted(len(compared.pairs), 'pair')} of games{steered}")
    return f"{title(found)}: {', '.join(done)}, seed {found.seed}"


def title(found: Validation) -> str:
    options = (
        clipped(f"{name}={value}", _OPTION_WIDTH) for name, value in found.game.options.items()
    )
    return ", ".join([found.game.title, *options])


def _problems(found: Validation, is_brief: bool) -> Iterator[Block]:
    fuzzed, tested = found.fuzzed, found.tested
    if fuzzed and (fuzzed.new or fuzzed.pair_failure):
        yield Heading("New findings" if found.comparison else "Findings")
        for index, finding in enumerate(fuzzed.new):
            yield from _finding(
                finding, is_brief, has_story=not is_brief or index < _BRIEF_FINDINGS
            )
        if pair_failure := fuzzed.pair_failure:
            yield Paragraph(
                f"error: in a paired game, after {counted(pair_failure.moves, 'move')}", "bad"
            )
            yield Lines(pair_failure.failure or "")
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


def _finding(finding: Finding, is_brief: bool, has_story: bool) -> Iterator[Block]:
    yield Paragraph(f"{finding.kind}: {finding.message}", "bad")
    evidence = [finding.span.excerpt()] if finding.span else []
    evidence += value_lines(finding)
    if evidence:
        yield Lines("\n".join(evidence))
    if has_story:
        moves = counted(len(finding.turns), "move")
        story = list(finding.story) or ["(nothing has happened yet)"]
        if is_brief and len(story) > _STORY + 1:
            story[:-_STORY] = [f"({len(story) - _STORY:,} earlier lines, which --all shows)"]
        yield Paragraph(f"The game, in {moves} with {counted(finding.players, 'player')}:")
        yield Lines("\n".join(story))
    if finding.test_file:
        yield Paragraph(
            f"Step through it: `ruledeck replay {for_shell(finding.test_file.as_posix())}`",
            "aside",
        )


def _changed_tests(found: Validation, is_brief: bool) -> Iterator[Block]:
    changed = found.tested.changed
    if not changed:
        return
    verb = "fails" if len(changed) == 1 else "fail"
    unacknowledged = [result for result in changed if not result.test.acknowledged]
    acknowledged = [result for result in changed if result.test.acknowledged]
    yield Heading(f"What this changes: {counted(len(changed), 'inherited test')} now {verb}")
    # Those that the author has yet to see are never cut.
    shown = unacknowledged + acknowledged[: _BRIEF if is_brief else None]
    if is_brief:
        yield Lines("\n".join(_test_name(r) for r in shown).strip())
    else:
        yield Glossary([(_test_name(r), _why(r)) for r in shown])
    yield from _rest(len(acknowledged), is_brief)
    if unacknowledged and found.game.rules.variants:
        yield Paragraph(
            'If you mean to, say so in the variant: `changes test "WORDS FROM THE NAME"`.',
            "aside",
        )


def _test_name(result: TestResult) -> str:
    return f"{result.name} (acknowledged)" if result.test.acknowledged else result.name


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
        if amendment.is_no_op:
            counts = "changes no value", ""
        elif not effect.is_reached:
            counts = "never reached", ""
        else:
            counts = f"{effect.applied:,} of {games:,}", f"{effect.changed_results:,}"
        return clipped(amendment.text, _AMENDMENT_WIDTH), _place(amendment.span), *counts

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


def _divergence(compared: Comparison) -> Iterator[Block]:
    story: Divergence | None = compared.divergence
    diverged = sum(pair.diverged_at is not None for pair in compared.pairs)
    yield Heading(f"Where games part: {diverged:,} of {counted(len(compared.pairs), 'pair')} did")
    if story is None:
        yield Paragraph("The moves on offer differed, but every pair still came to the same end.")
        return
    when = f"after {counted(story.moves, 'move')}" if story.moves else "at the start"
    if story.players != compared.game.players:
        when += f" in a game of {counted(story.players, 'player')}"
    yield Paragraph(f"Soonest, {when}: {story.reason}.")
    parts = {"both": story.before, "plain": story.base, "variant": story.variant}
    lines = [
        f"{'' if i else label + ':':9}{clipped(line, _LOG_WIDTH)}"
        for label, log in parts.items()
        for i, line in enumerate(log)
    ]
    if story.base:
        yield Lines("\n".join(lines))


def _differences(found: Validation, compared: Comparison) -> Iterator[Block]:
    if not found.differences:
        return
    yield Heading(f"Shifts, with {figures.lineup(found.lineup, compared.game.players)}")
    rows = [_difference_row(difference) for difference in found.differences]
    real = frozenset(
        index for index, difference in enumerate(found.differences) if difference.is_significant
    )
    yield Table(("", "Plain", "Variant", "Change", "95% interval", ""), rows, "<>>><<", real)
    yield Paragraph(
        "To be called real, a shift must stand out even among this many figures.",
        "aside",
    )
    if found.lineup.is_random:
        yield Paragraph("Random play says little about balance; `--seats mcts` says more.", "aside")
    yield Charts()


def _difference_row(difference: Difference) -> tuple[str, ...]:
    names = {
        "wins": f"{difference.name} wins",
        "ending": f'ends "{clipped(difference.name, _ENDING_WIDTH)}"',
        "first": "first to act wins",
        "length": "moves",
    }
    is_rate = difference.measure != "length"

    def signed(value: float) -> str:
        return f"{100 * value:+z.1f}" if is_rate else number(value, "+")

    old, new = (
        (percent if is_rate else number)(side.value)
        for side in (difference.base, difference.variant)
    )
    if difference.is_significant:
        note = "real"
    else:
        note = "could be luck" if difference.change.value else ""
    change = signed(difference.change.value), bounds(difference.change, signed)
    return (
        names.get(difference.measure, difference.measure),
        old,
        new,
        *change,
        note,
    )
