"""The changes in the figures: as a table, and as phrases for sentences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ruledeck.engine import AT_LIMIT, Hints
from ruledeck.stats import measures
from ruledeck.ui.reports import figures
from ruledeck.ui.reports.blocks import Block, Charts, Heading, Paragraph, Table
from ruledeck.ui.reports.figures import bounds, clipped, number, percent
from ruledeck.validation import Validation
from ruledeck.validation.comparison import Comparison
from ruledeck.validation.differences import Difference, variant_only

_NAME_WIDTH = 28
_BRIEF_ENDINGS = 8

# What a group asks about first. An author's own measures come before all but the first of these.
_PRIORITY = (
    "unfinished", "first", "wins", measures.COMEBACKS, measures.ROUNDS, AT_LIMIT, "scores",
    measures.MARGIN, measures.ELIMINATIONS, measures.LEAD_CHANGES, "length", "draws", "ending",
    measures.CHOICES, measures.TURNS,
)  # fmt: skip
_LENGTHS = ("length", measures.ROUNDS, measures.TURNS)
_SUBJECTS = {
    "first": "wins by whoever acts first",
    "unfinished": "unfinished games",
    "length": "moves",
    measures.MARGIN: "winning margins",
    AT_LIMIT: "games cut short by a limit",
}
_MEANINGS = {
    measures.TURNS: "A turn lasts until another seat acts.",
    measures.MARGIN: "The margin is from the winner to the nearest loser.",
    measures.COMEBACKS: "A comeback is a win by someone behind in `standing` at halfway or later.",
    measures.CHOICES: "A real choice has more than one answer.",
}


def topic(difference: Difference) -> str:
    return difference.name if difference.measure == "figure" else difference.measure


def family(difference: Difference) -> str:
    """Its topic, with moves, turns and rounds as one."""
    return "length" if topic(difference) in _LENGTHS else topic(difference)


def rank(difference: Difference) -> float:
    name = topic(difference)
    return _PRIORITY.index(name) if name in _PRIORITY else 0.5


def notable(differences: Sequence[Difference]) -> list[Difference]:
    """The real differences, most telling first: of each family, the largest gain."""
    real = [difference for difference in differences if difference.is_significant]
    found: dict[str, Difference] = {}
    for difference in sorted(real, key=lambda each: (rank(each), -each.change.value)):
        found.setdefault(family(difference), difference)
    first = found.get("first")
    if first and is_a_seats_row(first, real):
        del found["first"]
    return list(found.values())


def is_a_seats_row(first: Difference, differences: Sequence[Difference]) -> bool:
    """Whether the wins of whoever acts first only repeat a seat's, since it always begins."""
    seats = (each for each in differences if each.measure == "wins")
    return any((each.base, each.change) == (first.base, first.change) for each in seats)


def contrary_lengths(differences: Sequence[Difference]) -> list[Difference]:
    """A real length that goes against the notable one, as when more rounds take fewer moves."""
    real = (each for each in differences if each.is_significant and family(each) == "length")
    lengths = sorted(real, key=rank)
    return [each for each in lengths if each.change.value * lengths[0].change.value < 0][:1]


def counts_rounds(differences: Sequence[Difference]) -> bool:
    """Whether to chart length in rounds: the report quotes them, or quotes none and they vary."""
    quoted = [topic(each) for each in notable(differences) if family(each) == "length"]
    if quoted:
        return quoted == [measures.ROUNDS]
    rounds = [each for each in differences if topic(each) == measures.ROUNDS]
    return any(each.base.low != each.base.high for each in rounds)


def subject(difference: Difference) -> str:
    """A plural noun, unless it is an author's measure."""
    name = topic(difference)
    if difference.is_shared:
        return "everyone's scores"
    if difference.measure in ("wins", "scores"):
        return f"{difference.name}'s {difference.measure}"
    if difference.measure == "ending":
        return f'"{clipped(difference.name, _NAME_WIDTH)}" endings'
    return _SUBJECTS.get(name, name) if name in _PRIORITY else f'"{clipped(name, _NAME_WIDTH)}"'


def _sides(difference: Difference) -> str:
    old, new = difference.base.value, difference.variant.value
    for places in range(4):  # enough to tell them apart
        if difference.is_rate:
            was, now = f"{old:.{places}%}", f"{new:.{places}%}"
        else:
            was, now = (number(value, extra=places) for value in (old, new))
        if was != now:
            break
    return f"{was} to {now}"


def in_brief(difference: Difference) -> str:
    """`comebacks rise (20% to 31%)`."""
    has_risen, name = difference.change.value > 0, topic(difference)
    if name in _LENGTHS:
        word = "longer" if has_risen else "shorter"
        return f"games get {word} ({_sides(difference)} {subject(difference)})"
    verb = ("rise" if has_risen else "fall") + ("" if name in _PRIORITY else "s")
    whose = f"{difference.name}'s " if difference.is_shared else ""
    return f"{subject(difference)} {verb} ({whose}{_sides(difference)})"


def in_full(difference: Difference) -> str:
    """`comebacks from 20% to 31% (a rise of between 7.8 and 14.2 points)`, as in the table."""
    change = difference.change
    sizes = sorted((change.low or 0, change.high or 0), key=abs)
    least, most = (_signed(difference, size).lstrip("+-") for size in sizes)
    size = least if least == most else f"between {least} and {most}"
    way, unit = "rise" if change.value > 0 else "fall", " points" if difference.is_rate else ""
    moved = f"from {_sides(difference)}"
    if difference.is_shared:
        return f"{subject(difference)} ({difference.name}'s {moved}, a {way} of {size})"
    return f"{subject(difference)} {moved} (a {way} of {size}{unit})"


def amount(difference: Difference, size: float) -> str:
    return f"{100 * size:.1f} points" if difference.is_rate else number(size)


def _signed(difference: Difference, value: float) -> str:
    """A real change never has a bound that is rounded to zero."""
    for extra in range(6):
        text = f"{100 * value:+z.{1 + extra}f}" if difference.is_rate else number(value, "+", extra)
        if text.strip("+-0.") or not difference.is_significant:
            break
    return text if text.strip("+-0.") else text.lstrip("+")


def blocks(found: Validation, compared: Comparison, is_brief: bool) -> Iterator[Block]:
    endings = [each for each in found.differences if each.measure == "ending"]
    cut = {each for each in endings[_BRIEF_ENDINGS:] if is_brief and not each.is_significant}
    shown = [each for each in found.differences if each not in cut and not _is_empty(each)]
    rows = list(map(_row, shown))
    for name, (average, is_rate) in variant_only(compared.pairs).items():
        value = (percent if is_rate else number)(average.value)
        rows.append((clipped(name, _NAME_WIDTH), "-", value, "", "", "only the variant has it"))
    real = frozenset(index for index, each in enumerate(shown) if each.is_significant)
    yield Heading(f"Shifts, with {figures.lineup(found.lineup, compared.game.players)}")
    yield Table(("", "Plain", "Variant", "Change", "95% interval", ""), rows, "<>>><<", real)
    if cut:
        yield Paragraph(f"and {len(cut)} more endings, which --all lists", "aside")
    if any(each.is_open for each in shown):
        yield Paragraph(
            "Among so many figures a few lean by luck, so an interval reaches 0 until its shift is "
            "certain. A smaller `--precision` plays more games.",
            "aside",
        )
    if key := _key(compared, shown):
        yield Paragraph(key, "aside")
    if found.lineup.is_random:
        yield Paragraph("Random play says little about balance; `learned` seats say more.", "aside")
    yield Charts()


def _key(compared: Comparison, shown: Sequence[Difference]) -> str:
    """What the less obvious figures mean, unless the author has defined them."""
    topics = set(map(topic, shown))
    own = {measure.name for measure in compared.game.rules.measures}
    said = [meaning for name, meaning in _MEANINGS.items() if name in topics - own]
    if any(len(game.winners) > 1 for pair in compared.pairs for game in (pair.base, pair.variant)):
        said.insert(0, "A shared win counts for each winner.")
    if compared.game.players > 1 and not Hints(compared.game).has_standing:
        said.append("For comebacks and lead changes, say who is ahead: `modify standing(p): ...`.")
    return " ".join(said)


def _is_empty(difference: Difference) -> bool:
    """Whether it is a mishap that never came about."""
    is_mishap = topic(difference) in ("draws", "unfinished", AT_LIMIT)
    return is_mishap and not (difference.base.value or difference.variant.value)


def _row(difference: Difference) -> tuple[str, ...]:
    names = {
        "wins": f"{difference.name} wins",
        "scores": f"{difference.name} scores",
        "ending": f'ends "{clipped(difference.name, _NAME_WIDTH)}"',
        "first": "first to act wins",
        "length": "moves",
        "figure": clipped(difference.name, _NAME_WIDTH),
    }
    write = percent if difference.is_rate else number
    is_unsure = difference.is_open or difference.change.low is None
    return (
        names.get(difference.measure, difference.measure),
        write(difference.base.value),
        write(difference.variant.value),
        _signed(difference, difference.change.value),
        bounds(difference.change, lambda value: _signed(difference, value)),
        "real" if difference.is_significant else "too few games to say" if is_unsure else "",
    )
