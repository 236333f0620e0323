"""Text and files: decoding, spans, diagnostics, unsaved buffers and atomic writes."""

from ruledeck.source.decoding import decode, read_source
from ruledeck.source.diagnostics import Diagnostic, did_you_mean, nearest
from ruledeck.source.spans import Source, Span

__all__ = ["Diagnostic", "Source", "Span", "decode", "did_you_mean", "nearest", "read_source"]
