"""The JSON fields of `validate`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs

from ruledeck.fuzz.report import finding_json
from ruledeck.stats import measures
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.validation import summary
from ruledeck.ui.reports.validation.changed_tests import why
from ruledeck.ui.reports.validation.report import reason, warnings
from ruledeck.validation import Validation
from ruledeck.validation.comparison import Effect
from ruledeck.validation.differences import Difference, variant_only
from ruledeck.validation.pairs import Pair


def as_json(found: Validation) -> dict[str, object]:
    tested, fuzzed, compared = found.tested, found.fuzzed, found.comparison
    pairs = compared.pairs if compared else []
    players = (compared.game if compared else found.game).players
    inherited = tested.changed + tested.unusable
    story = compared and compared.divergence
    return {
        "verdict": found.verdict,
        "reason": reason(found),
        "summary": attrs.asdict(summary.sentences(found)),
        "title": found.game.title,
        "against": found.base and found.base.title,
        "seats": list(found.lineup.kinds(players)),
        "seed": found.seed,
        "tests": tested.total,
        "changed_tests": [result.name for result in tested.changed],
        "acknowledged_tests": [r.name for r in inherited if r.test.acknowledged],
        "unusable_tests": [result.name for result in tested.unusable],
        "test_failures": [{"name": result.name, "why": why(result, found)} for result in inherited],
        "overruled": [
            {
                "check": each.title,
                "declaration": each.line,
                "tests": [result.name for result in tested.overruled.get(each, ())],
            }
            for each in found.overruled
        ],
        "failed_tests": [result.name for result in tested.failed],
        "base_failed_tests": [result.name for result in tested.failed_before],
        "fuzzed_games": fuzzed.report.games if fuzzed else 0,
        "findings": list(map(finding_json, fuzzed.new if fuzzed else ())),
        "base_findings": list(map(finding_json, fuzzed.old if fuzzed else ())),
        "tells": [tell.as_json() for tell in fuzzed.report.tells] if fuzzed else [],
        "pair_failure": fuzzed and fuzzed.pair_failure and fuzzed.pair_failure.failure,
        "players": players,
        "pairs": len(pairs),
        "watched": len(compared.watches) if compared else 0,
        "parted": compared.diverged if compared else 0,
        "changed_results": sum(pair.changes_result for pair in pairs),
        "amendments": list(map(_effect_json, found.effects)),
        "parting": story and attrs.asdict(story),
        "shifts": [*map(_difference_json, found.differences), *_variant_only_json(pairs)],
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


def _measure(difference: Difference) -> str:
    if difference.measure != "figure":
        return difference.measure
    name = difference.name
    return name.replace(" ", "_") if name in measures.BUILT_IN else name


def _variant_only_json(pairs: Sequence[Pair]) -> Iterator[dict[str, object]]:
    for name, (average, _) in variant_only(pairs).items():
        yield {
            "measure": name,
            "name": name,
            **figures.fields("base", None),
            **figures.fields("variant", average),
            **figures.fields("change", None),
            "p_value": None,
            "real": False,
        }


def _difference_json(difference: Difference) -> dict[str, object]:
    return {
        "measure": _measure(difference),
        "name": difference.name or None,
        **figures.fields("base", difference.base),
        **figures.fields("variant", difference.variant),
        **figures.fields("change", difference.change),
        "p_value": difference.p_value,
        "real": difference.is_significant,
    }
