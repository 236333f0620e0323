"""The JSON fields of `validate`."""

from __future__ import annotations

import attrs

from ruledeck.fuzz.report import finding_json
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.validation import reason, warnings
from ruledeck.validation import Validation
from ruledeck.validation.comparison import Effect
from ruledeck.validation.differences import Difference


def as_json(found: Validation) -> dict[str, object]:
    tested, fuzzed, compared = found.tested, found.fuzzed, found.comparison
    pairs = compared.pairs if compared else []
    story = compared and compared.divergence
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
        "pair_failure": fuzzed and fuzzed.pair_failure and fuzzed.pair_failure.failure,
        "players": (compared.game if compared else found.game).players,
        "pairs": len(pairs),
        "parted": sum(pair.diverged_at is not None for pair in pairs),
        "changed_results": sum(pair.changes_result for pair in pairs),
        "amendments": list(map(_effect_json, found.effects)),
        "parting": story and attrs.asdict(story),
        "shifts": list(map(_difference_json, found.differences)),
        "warnings": warnings(found),
        "interrupted": found.interrupted,
    }


def _effect_json(effect: Effect) -> dict[str, object]:
    span = effect.amendment.span
    return {
        "text": effect.amendment.text,
        "file": span and span.source.name,
        "line": span and span.line,
        "reached": effect.is_reached,
        "applied": effect.applied,
        "changed_results": effect.changed_results,
    }


def _difference_json(difference: Difference) -> dict[str, object]:
    return {
        "measure": difference.measure,
        "name": difference.name or None,
        **figures.fields("base", difference.base),
        **figures.fields("variant", difference.variant),
        **figures.fields("change", difference.change),
        "p_value": difference.p_value,
        "real": difference.is_significant,
    }
