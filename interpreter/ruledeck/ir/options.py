"""Which values an option may take."""

from __future__ import annotations

from ruledeck.ir import model
from ruledeck.ir import types as t


def permitted(option: model.Option) -> str:
    """The option's values, as they are written."""
    listed = [str(item).lower() if isinstance(item, bool) else str(item) for item in option.listed]
    if option.any_number:
        listed.append("Int")
    return " | ".join(listed) or str(option.type)


def admits(option: model.Option, given: object) -> bool:
    word = given.name if isinstance(given, t.Member) else given
    return not option.listed or word in option.listed or (option.any_number and type(word) is int)
