"""How a report opens: the rule's own text, and what it breaks, changes and leaves alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import frozen

from ruledeck.source.text import counted
from ruledeck.stats import measures
from ruledeck.ui.reports.blocks import Block, Lines, Paragraph
from ruledeck.ui.reports.figures import listed
from ruledeck.ui.reports.validation import shifts
from ruledeck.validation import Validation
from ruledeck.validation.amendments import own_files
from ruledeck.validation.differences import Difference

_LEADS = {"stuck": "the game can get stuck: ", "error": "a rule can fail: "}
_BRIEF_LINES = 12
_FIGURES_NAMED = 4  # in one sentence
_VAGUE_RATE = 0.2
_VAGUE_MEAN = 0.5  # of the plain game's
_SELDOM = 0.25  # of the games
_WORTH_SAYING_UNCHANGED = ("first", measures.COMEBACKS, measures.ROUNDS, measures.MARGIN)


@frozen
class Sentences:
    breaks: str
    changes: str
    leaves_alone: str


def opening(found: Validation, is_brief: bool) -> Iterator[Block]:
    if found.base is None:
        return
    lines = _rule_text(found)
    if is_brief and len(lines) > _BRIEF_LINES + 1:
        lines[_BRIEF_LINES:] = [f"# and {len(lines) - _BRIEF_LINES} more lines, which --all shows"]
    yield Lines("\n".join(["", *lines, ""]), is_rules=True)
    said = sentences(found)
    yield from map(Paragraph, (said.breaks, said.changes, said.leaves_alone))


def _rule_text(found: Validation) -> list[str]:
    """The variant's files less their tests, and then the options that were set."""
    assert found.base
    rules = found.game.rules
    lines = []
    own = own_files(found.base, found.game)
    in_order = dict.fromkeys([*rules.sources.roots, *rules.sources.texts])
    for name in (name for name in in_order if name in own and name.endswith(".rules")):
        is_skipped = False
        for line in rules.sources.texts[name].split("\n"):
            if line[:1].strip():
                is_skipped = line.startswith(("variant ", "ruledeck ", "test ", "replace test "))
            if line.strip() and not is_skipped:
                lines.append(line)
    given = found.game.options.items()
    return lines + [
        f"set {n} = {value}" for n, value in given if found.base.options.get(n) != value
    ]


def has_figures(found: Validation) -> bool:
    """Games that a new fault cut short would skew every figure."""
    compared = found.comparison
    return bool(compared and compared.pairs and compared.differs and not found.is_broken)


def faults(found: Validation, with_checks: bool = True) -> list[str]:
    """Each reason that the verdict is `broken`; the checks that it overrules are optional."""
    fuzzed = found.fuzzed
    new = [f for f in fuzzed.new if with_checks or not found.overruled_in(f)] if fuzzed else []
    causes = [_LEADS.get(finding.kind, "") + finding.message for finding in new]
    if fuzzed and fuzzed.pair_failure:
        causes.append(_LEADS["error"] + (fuzzed.pair_failure.failure or "").partition("\n")[0])
    causes += [f'the test "{result.name}" fails' for result in found.tested.failed]
    return list(dict.fromkeys(causes))


def sentences(found: Validation) -> Sentences:
    if has_figures(found):
        return Sentences(_breaks(found), _changes(found), _leaves_alone(found))
    compared = found.comparison
    if compared and compared.pairs and not found.is_broken:
        games = counted(len(compared.pairs), "pair")
        return Sentences(
            _breaks(found),
            f"It changes nothing in {games} of games.",
            "It leaves every figure alone.",
        )
    until = " until that is settled" if found.is_broken else ", since no games were compared"
    return Sentences(
        _breaks(found),
        f"What it changes cannot be measured{until}.",
        "Nor can what it leaves alone.",
    )


def _breaks(found: Validation) -> str:
    fuzzed = counted(found.fuzzed.report.games if found.fuzzed else 0, "fuzzed game")
    if checks := found.overruled:
        titles, lines = listed([c.title for c in checks]), listed([f"`{c.line}`" for c in checks])
        what = titles if found.is_broken else f"nothing in {fuzzed}, but in tests it fails {titles}"
        others = faults(found, with_checks=False)
        also = f" Besides, {others[0]}." if others else ""
        return f"It breaks {what}; if you mean it to, add {lines} to the variant.{also}"
    if found.is_broken:
        return f"It breaks play: {faults(found)[0]}."
    tested = found.tested
    tried = [counted(tested.total, "test")] if tested.total and not tested.changed else []
    tried.append(fuzzed)
    changed = f", but overrules {counted(len(tested.changed), 'test')} of the game"
    return f"It breaks nothing in {listed(tried)}{changed if tested.changed else ''}."


def _changes(found: Validation) -> str:
    differences = found.differences
    real = sorted(
        shifts.notable(differences) + shifts.contrary_lengths(differences), key=shifts.rank
    )
    named = list(map(shifts.in_full, real[:_FIGURES_NAMED]))
    if others := real[_FIGURES_NAMED:]:
        also = f", and also {listed(list(map(shifts.subject, others)))}"
        what = ", ".join(named) + also
    elif real:
        what = listed(named)
    elif any(each.is_open for each in differences):
        what = "no figure for certain"
    else:
        what = "no figure by more than luck would"
    return "; ".join(filter(None, [f"It changes {what}", _unsure(found), _rarity(found)])) + "."


def _unsure(found: Validation) -> str:
    """Of each family of figures one at most, and none where another has a real change."""
    said = set(map(shifts.family, shifts.notable(found.differences)))
    leanings = []
    for each in sorted(found.differences, key=lambda each: (shifts.rank(each), -each.change.value)):
        if each.is_open and shifts.family(each) not in said and not _is_repeat(each, found):
            said.add(shifts.family(each))
            way = "rise" if each.change.value > 0 else "fall"
            leanings.append(f"{shifts.subject(each)} may {way}")
    if not leanings:
        return ""
    return f"{listed(leanings[:_FIGURES_NAMED])}, but there are too few games to say"


def _rarity(found: Validation) -> str:
    """A rule that seldom comes up moves no average, however much it matters when it does."""
    compared = found.comparison
    assert compared
    watched = len(compared.watches)
    if not 0 < compared.diverged < _SELDOM * watched:
        return ""
    return f"play went differently in only {compared.diverged:,} of {counted(watched, 'game')}"


def _leaves_alone(found: Validation) -> str:
    wins = [each for each in found.differences if each.measure == "wins"]
    are_wins_steady = all(map(_is_steady, wins))
    named = []
    if are_wins_steady:
        named.append(f"every seat's wins {_within(max(wins, key=_bound))}")
    has_new_length = "length" in map(shifts.family, shifts.notable(found.differences))
    known = (each for each in found.differences if _is_steady(each) and not _is_vague(each))
    for each in sorted(known, key=shifts.rank):
        topic = shifts.topic(each)
        is_own = each.measure == "figure" and topic not in measures.BUILT_IN
        is_seat = each.measure == "wins" and not are_wins_steady
        is_outdone = topic == measures.ROUNDS and has_new_length
        is_wanted = topic in _WORTH_SAYING_UNCHANGED or is_own or is_seat
        if is_wanted and not is_outdone and not _is_repeat(each, found):
            named.append(f"{shifts.subject(each)} {_within(each)}")
    if not named:
        return f"It leaves none of the main figures surely alone{_leaning_wins(wins)}."
    is_unsure = are_wins_steady and any(map(_is_vague, wins))
    doubt = "; that says little, so play more games" if is_unsure else ""
    return f"It leaves alone {listed(named[:_FIGURES_NAMED])}{doubt}{_leaning_wins(wins)}."


def _leaning_wins(wins: Sequence[Difference]) -> str:
    """Wins that may have moved are not left alone, but a group still asks how far at most."""
    if any(each.is_significant for each in wins) or not any(each.is_open for each in wins):
        return ""
    widest = max(wins, key=_bound)
    return f"; no seat's wins move by more than {shifts.amount(widest, _bound(widest))}"


def _is_repeat(difference: Difference, found: Validation) -> bool:
    return difference.measure == "first" and shifts.is_a_seats_row(difference, found.differences)


def _is_vague(difference: Difference) -> bool:
    """Whether a change that any table would notice still lies within its interval."""
    if difference.is_rate:
        return _bound(difference) > _VAGUE_RATE
    size = abs(difference.base.value)
    return size > 0 and _bound(difference) > _VAGUE_MEAN * size


def _is_steady(difference: Difference) -> bool:
    return not (difference.is_significant or difference.is_open or difference.change.low is None)


def _bound(difference: Difference) -> float:
    """The largest change, either way, that the interval allows."""
    return max(abs(difference.change.low or 0), abs(difference.change.high or 0))


def _within(difference: Difference) -> str:
    bound = _bound(difference)
    return f"to within {shifts.amount(difference, bound)}" if bound else "(the same in every game)"
