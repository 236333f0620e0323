"""Text and files: decoding, spans, diagnostics and atomic writes."""

from ruledeck.source.decoding import decode, decode_text, read_source
from ruledeck.source.diagnostics import Diagnostic, Mistake, did_you_mean, nearest
from ruledeck.source.positions import Position
from ruledeck.source.spans import Source, Span

__all__ = [
    "Diagnostic",
    "Mistake",
    "Position",
    "Source",
    "Span",
    "decode",
    "decode_text",
    "did_you_mean",
    "nearest",
    "read_source",
]
