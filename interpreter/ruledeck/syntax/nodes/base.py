"""What every node has."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import fields

from ruledeck.source import Span
from ruledeck.source.readonly import readonly


@readonly
class Node:
    span: Span


def walk(*roots: Node) -> Iterator[Node]:
    """These nodes and all that are inside them, in no particular order."""
    pending: list[object] = list(roots)
    while pending:
        value = pending.pop()
        if isinstance(value, Node):
            yield value
            pending += [getattr(value, field.name) for field in fields(type(value))]
        elif type(value) is tuple:
            pending += value
