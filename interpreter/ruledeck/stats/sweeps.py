"""One game for each value of an option, of the number of players, or of a card's field."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from ruledeck.check import beside, check_sources, find_option
from ruledeck.engine import Game
from ruledeck.errors import CheckError, UsageError
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.source import did_you_mean
from ruledeck.syntax import quote

_MOST_VALUES = 50


def swept(game: Game, sweep: str) -> dict[str, Game]:
    """The game under each value, by its label."""
    name, _, given = (part.strip() for part in sweep.partition("="))
    rules = game.rules
    if name == "players" and name not in rules.options:
        counts = _values(given or f"{rules.least}..{rules.most}")
        if wrong := [count for count in counts if not re.fullmatch("[0-9]{1,3}", count)]:
            raise UsageError(f"`{wrong[0]}` is not a number of players")
        return {f"players={n}": Game(game.checked, int(n), game.options) for n in counts}
    if "." in name:
        return _for_each_value(game, name, _values(given))
    option = find_option(rules, name)
    listed = [
        str(value).lower() if isinstance(value, bool) else str(value) for value in option.listed
    ]
    if isinstance(option.type, t.EnumType):
        listed = listed or list(option.type.members)
    elif option.type is t.BOOL:
        listed = listed or ["false", "true"]
    values = _values(given) or listed
    if not values:
        raise UsageError(
            f"say which values to try, such as `--sweep {option.name}=4,6,8` or `=4..8`"
        )
    return {f"{option.name}={v}": game.configured(options={option.name: v}) for v in values}


def _values(text: str) -> list[str]:
    values: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if ends := re.fullmatch(r"(-?[0-9]{1,18}) *\.\. *(-?[0-9]{1,18})", part):
            first, last = sorted(map(int, ends.groups()))
            values += map(str, range(first, last + 1)[: _MOST_VALUES + 1])
        else:
            values.append(part)
    if len(values) > _MOST_VALUES:
        raise UsageError(f"a sweep has at most {_MOST_VALUES} values; list fewer, with commas")
    return values


def _for_each_value(game: Game, name: str, values: list[str]) -> dict[str, Game]:
    """`name` is `CARD.FIELD`."""
    written, _, field = name.rpartition(".")
    card = _card(game.rules, written.strip().strip('"'))
    types = {each.name: each.type for each in model.printed_fields(card.kind)} | {"copies": t.INT}
    if field not in types:
        hint = did_you_mean(field, types) or f"it has {', '.join(types)}"
        raise UsageError(f'"{card.name}" has no field `{field}`; {hint}')
    if not values:
        raise UsageError(f"say which values to try, such as `--sweep {name}=4,5`")
    games = {}
    for value in values:
        if not value.isprintable():
            raise UsageError(f"{value!r} cannot be a card's `{field}`")
        is_text = t.present(types[field]) is t.TEXT and not value.startswith('"')
        line = f"{field} = {quote(value) if is_text else value}"
        try:
            games[f"{card.name}.{field}={value}"] = _extended(game, card, line)
        except CheckError as error:
            cause = next(each.message for each in error.diagnostics if each.severity == "error")
            raise UsageError(f'"{card.name}" cannot have `{line}`: {cause}') from None
    return games


def _card(rules: model.Rules, name: str) -> model.Card:
    cards = {card.name: card for card in rules.cards.values() if not card.removed}
    alike = (card for own, card in cards.items() if own.casefold() == name.casefold())
    if card := cards.get(name) or next(alike, None):
        return card
    hint = did_you_mean(name, cards) or "`ruledeck rules` lists them"
    raise UsageError(f'there is no card called "{name}"; {hint}')


def _extended(game: Game, card: model.Card, line: str) -> Game:
    """The game under one more variant, which exists only in memory."""
    sources = game.rules.sources
    last = sources.roots[-1]
    name = beside(last, "(sweep).rules")
    header = f'variant "sweep" of {quote(PurePosixPath(last).name)}'
    text = f"{header}\nextend card {quote(card.name)}:\n    {line}\n"
    checked = check_sources(model.Sources((*sources.roots, name), sources.texts | {name: text}))
    return Game(checked, game.players, game.options)
