"""Fuzzes a variant, and sets apart the findings that the plain game has too."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attrs import Factory, define

from ruledeck.engine import (
    Game,
    Harness,
    Script,
)
from ruledeck.errors import RuledeckError, RuleError
from ruledeck.fuzz import Finding, Report
from ruledeck.stats.playing import Played
from ruledeck.validation.pairs import Pair

Fuzzer = Callable[[Game, bool], Report]  # the second argument says whether to shrink


@define
class Fuzzed:
    """`pair_failure` is a paired game that failed only under the variant, and not in fuzzing."""

    report: Report
    new: list[Finding] = Factory(list)
    old: list[Finding] = Factory(list)
    pair_failure: Played | None = None

    def add_pairs(self, pairs: Sequence[Pair]) -> None:
        known = {pair.base.failed_at for pair in pairs} | {""}
        for finding in self.report.findings:
            known |= {str(finding.span), *(str(site) for _, site in finding.stack)}
        failures = (pair.variant for pair in pairs if pair.variant.failed_at not in known)
        self.pair_failure = next(failures, None)


def run(
    variant: Game, base: Game | None, run_fuzzer: Fuzzer, is_new: Callable[[Finding], bool]
) -> Fuzzed:
    """The plain game is fuzzed only for a finding that `is_new` does not vouch for."""
    fuzzed = Fuzzed(run_fuzzer(variant, True))
    findings = fuzzed.report.findings
    # A fault of the plain game must not hide one of the variant's that was joined to it.
    findings += tuple(
        other
        for each in findings
        if each.others and base and _recurs(each, base)
        for other in each.others
    )
    known = {finding.cause for finding in findings if base and _recurs(finding, base)}
    unexplained = [each for each in findings if each.cause not in known and not is_new(each)]
    if base and unexplained and not fuzzed.report.interrupted:
        known |= {finding.cause for finding in run_fuzzer(base, False).findings}
    for finding in findings:
        (fuzzed.old if finding.cause in known else fuzzed.new).append(finding)
    return fuzzed


def _recurs(finding: Finding, base: Game) -> bool:
    """Whether the same moves fail in the same way without the variant. Fuzzing might miss them."""
    script = Script(lenient=True).followed_by(finding.chance)
    try:
        state = base.configured(finding.players).lay_table(
            finding.seed, script, log=True, invariants=True
        )
        Harness(state).begin()
        for move in finding.moves:
            state.apply(move)
    except RuleError as error:
        places = {str(error.span), *(str(site) for _, site in error.stack)}
        return error.message == finding.message and str(finding.span) in places
    except RuledeckError:  # the plain game refuses this set-up, or one of the moves
        pass
    return False
