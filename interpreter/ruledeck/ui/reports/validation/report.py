"""The verdict with its reason and warnings, and the order of the evidence."""

from __future__ import annotations

from collections.abc import Iterator

from ruledeck.fuzz import Finding
from ruledeck.fuzz.report import also_lines, marked_story, suspect_lines, value_lines
from ruledeck.source import Span
from ruledeck.source.text import counted, for_shell
from ruledeck.ui.reports.blocks import (
    Block,
    Heading,
    Lines,
    Paragraph,
    Table,
    Tone,
)
from ruledeck.ui.reports.figures import clipped
from ruledeck.ui.reports.validation import changed_tests, shifts, summary
from ruledeck.ui.reports.validation.changed_tests import BRIEF, rest
from ruledeck.validation import Validation
from ruledeck.validation.comparison import Comparison, Effect
from ruledeck.validation.divergence import Divergence
from ruledeck.validation.verdict import Verdict

_TONES: dict[Verdict, Tone] = {
    "sound": "good",
    "broken": "bad",
    "no effect": "doubt",
    "inconclusive": "doubt",
}
_MOST = 0.5
_STORY = 12  # last lines of a finding's game, likewise
_BRIEF_FINDINGS = 3
_HEADLINE_DIFFERENCES = 2

# The widths at which users' texts are clipped.
_HEADLINE_WIDTH = 50
_OPTION_WIDTH = 40
_AMENDMENT_WIDTH = 42
_LOG_WIDTH = 120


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
        if compared.diverged:
            return f"the rules did nothing different in {counted(pairs, 'pair')} of games"
        return f"play is the same in all {counted(pairs, 'pair')} of games, move for move"
    news = list(map(shifts.in_brief, shifts.notable(found.differences)[:_HEADLINE_DIFFERENCES]))
    if found.differences and not news:
        is_open = any(difference.is_open for difference in found.differences)
        news.append("no shift is certain" if is_open else "no figure shifts by more than luck")
    if changed:
        news.append(
            f"{counted(changed, 'inherited test')} {'changes' if changed == 1 else 'change'}"
        )
    return "; ".join(["nothing new broke", *news])


def _what_broke(found: Validation) -> str:
    first, *others = summary.faults(found)
    return f"{first} (and {counted(len(others), 'more problem')})" if others else first


def warnings(found: Validation) -> list[str]:
    """Unfinished games are left to the table, where the plain game's stand beside them."""
    said = [f"{each.message} ({each.span})" for each in found.game.checked.warnings]
    if found.fuzzed:
        is_tabled = bool(found.differences) and bool(found.fuzzed.report.unfinished)
        fuzzer_warnings = list(found.fuzzed.report.warnings())
        said += fuzzer_warnings[1:] if is_tabled else fuzzer_warnings
        said += (f"{tell.message} ({tell.span})" for tell in found.fuzzed.report.tells)
    said += _doubts(found)
    if found.lost:
        said.append(
            f"{counted(found.lost, 'lot')} of pairs killed a worker twice, and went uncounted"
        )
    return said


def _doubts(found: Validation) -> Iterator[str]:
    """Reasons to think that the figures do not show what the rule would do at a real table."""
    compared = found.comparison
    if not (compared and compared.pairs and compared.differs):
        return
    if zone := compared.only_reorders:
        yield f"the variant only reorders the cards in `{zone}`: the same cards end up there"
    games = [game for pair in compared.pairs for game in (pair.base, pair.variant)]
    for name, side in (("plain", games[::2]), ("variant's", games[1::2])):
        if (share := sum(game.is_at_limit for game in side) / len(side)) > _MOST:
            yield f"{share:.0%} of the {name} games ended at a limit, so they are unlike real ones"
    watched = counted(len(compared.watches), "game")
    for effect in found.effects:
        amendment = effect.amendment
        if effect.is_reached and not (effect.applied or amendment.is_no_op):
            text = clipped(amendment.text, _HEADLINE_WIDTH)
            what = (
                f"the bots never chose `{text}`" if amendment.is_move else f"`{text}` never applied"
            )
            yield f"{what} in {watched}, so the figures say nothing of it"


def blocks(found: Validation, is_brief: bool, is_page: bool = False) -> Iterator[Block]:
    yield Paragraph(_scope(found), "aside")
    yield from summary.opening(found, is_brief)
    if said := warnings(found):
        yield Lines("")
        yield from (Paragraph(f"warning: {warning}", "doubt") for warning in said)
    yield from _problems(found, is_brief)
    for tell in found.fuzzed.report.tells if found.fuzzed else ():
        yield Heading(f"A tell: {tell.message}")
        yield Lines("\n".join(tell.lines()))
    parts = [changed_tests.blocks(found, is_brief)]
    compared = found.comparison
    if compared and (compared.pairs or not found.is_broken):
        parts.append(_amendments(found, compared))
        if summary.has_figures(found):
            parts += [_divergence(compared), shifts.blocks(found, compared, is_brief)]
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
        done.append(f"{counted(len(compared.pairs), 'pair')} of games")
    base = found.base
    is_plain = not base or (base.title == found.game.rules.title and not base.rules.variants)
    against = "" if not base or is_plain else f", against {base.title}"
    return f"{title(found)}{against}: {', '.join(done)}, seed {found.seed}"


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
        if untested := [each.line for each in found.overruled if each not in tested.overruled]:
            yield Paragraph("If you mean to overrule it, add to the variant:", "aside")
            yield Lines("\n".join(untested))
        if pair_failure := fuzzed.pair_failure:
            yield Paragraph(
                f"error: in a paired game, after {counted(pair_failure.moves, 'move')}", "bad"
            )
            yield Lines(pair_failure.failure or "")
    if tested.failed:
        yield Heading("Failing tests")
        for result in tested.failed[: BRIEF if is_brief else None]:
            yield Paragraph(result.name, "bad")
            yield Lines(result.failure or "")
        yield from rest(len(tested.failed), is_brief)
    old = [f"{f.kind}: {f.message} ({f.span or 'no place'})" for f in fuzzed.old] if fuzzed else []
    old += [f'the test "{result.name}" fails' for result in tested.failed_before]
    if old:
        yield Heading("Problems that the plain game has too")
        yield from map(Paragraph, old[: BRIEF if is_brief else None])
        yield from rest(len(old), is_brief)


def _finding(finding: Finding, is_brief: bool, has_story: bool) -> Iterator[Block]:
    yield Paragraph(f"{finding.kind}: {finding.message}", "bad")
    evidence = [finding.span.excerpt()] if finding.span else []
    evidence += value_lines(finding)
    if evidence:
        yield Lines("\n".join(evidence))
    if finding.suspects:
        yield Paragraph("Suspects:")
        yield Lines("\n".join([*suspect_lines(finding), *also_lines(finding)]))
    if has_story:
        moves = counted(len(finding.turns), "move")
        story = marked_story(finding, _STORY if is_brief else None, ", which --all shows")
        yield Paragraph(f"The game, in {moves} with {counted(finding.players, 'player')}:")
        yield Lines("\n".join(story))
    if finding.test_file:
        yield Paragraph(
            f"Step through it: `ruledeck replay {for_shell(finding.test_file.as_posix())}`",
            "aside",
        )


def _amendments(found: Validation, compared: Comparison) -> Iterator[Block]:
    if not compared.pairs and not found.interrupted:
        yield Paragraph("The plain game does not allow this many players, so nothing is compared.")
    if not found.effects:
        return
    games = len(compared.watches)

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
    if changing := sum(effect.changed_results > 0 for effect in found.effects):
        each = " It counts for each amendment that applied in that game." if changing > 1 else ""
        note = f"A changed result may be only changed luck: the shifts say who gains.{each}"
        yield Paragraph(note, "aside")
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
    return list(dict.fromkeys(map(_place, spans)))[:BRIEF]


def _place(span: Span | None) -> str:
    return f"{span.source.name.rpartition('/')[2]}:{span.line}" if span else ""


def _divergence(compared: Comparison) -> Iterator[Block]:
    story: Divergence | None = compared.divergence
    watched = counted(len(compared.watches), "pair")
    first = "the first " if len(compared.watches) < len(compared.pairs) else ""
    yield Heading(f"Where games part: {compared.diverged:,} of {first}{watched} did")
    if story is None:
        yield Paragraph("The rules differed on the way, but no pair of games parted over it.")
        return
    when = f"after {counted(story.moves, 'move')}" if story.moves else "at the start"
    if story.players != compared.game.players:
        when += f" in a game of {counted(story.players, 'player')}"
    yield Paragraph(f"For example, {when}: {story.reason}.")
    parts = {"both": story.before, "plain": story.base, "variant": story.variant}
    lines = [
        f"{'' if i else label + ':':9}{clipped(line, _LOG_WIDTH)}"
        for label, log in parts.items()
        for i, line in enumerate(log)
    ]
    if story.base:
        yield Lines("\n".join(lines))
