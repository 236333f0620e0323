"""What every node has."""

from __future__ import annotations

from attrs import frozen

from ruledeck.source import Span


@frozen(eq=False, repr=False)
class Node:
    span: Span
