"""What every node has."""

from __future__ import annotations

from ruledeck.source import Span
from ruledeck.source.readonly import readonly


@readonly
class Node:
    span: Span
