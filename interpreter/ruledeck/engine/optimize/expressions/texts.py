"""The Python form of a text with braces, where its parts are sure to read alike to everybody."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from ruledeck.engine.optimize.codegen.builder import call, joined, name, py
from ruledeck.engine.optimize.expressions import tables
from ruledeck.engine.runtime.formatter import SHORT_TEXT
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t

if TYPE_CHECKING:
    from ruledeck.engine.optimize.expressions.emitter import Emitter


def phrase(emitter: Emitter, node: ir.Primitive, values: list[ast.expr]) -> ast.expr | None:
    """A long text, or one that turns out to mention a piece, is made in the usual way."""
    types = [part.type for part in node.arguments]
    if not all(_is_plain(emitter, type) for type in types):
        return None
    constant, atoms = emitter.constant, [*map(emitter.atom, values)]
    words = [_words(emitter, type, atom) for type, atom in zip(types, atoms, strict=True)]
    text, most = emitter.fresh(), constant(SHORT_TEXT - len(words))
    is_short = py("len(t := x) <= n", t=text, x=joined(words), n=most)
    for type, word in zip(types, words, strict=True):
        if (type is t.TEXT or isinstance(type, t.RecordType)) and not emitter.known(word):
            is_short = py("type(x) is str and y", x=word, y=is_short)
    emitter.note_call()
    usual = call(constant(emitter.functions.as_call(node).function), [name("h"), *atoms])
    return py("t if c else x", t=text, c=is_short, x=usual)


def _is_plain(emitter: Emitter, type: t.Type) -> bool:
    if isinstance(type, t.RecordType):
        is_steady = type.shown is not None and emitter.summaries.is_plain_text(type.shown)
        is_flat = all(field.type is t.INT for field in type.fields.values())
        return is_steady and is_flat and emitter.is_outermost  # its text counts as a call
    return type in (t.TEXT, t.INT, t.PLAYER) or isinstance(type, t.EnumType)


def _words(emitter: Emitter, type: t.Type, value: ast.expr) -> ast.expr:
    if isinstance(type, t.RecordType):
        assert isinstance(type.shown, model.Def)
        emitter.tally.steps += len(type.fields)
        return tables.look_up(emitter, emitter.functions.caches[type.shown, (None,)], [value])
    if isinstance(type, t.EnumType):
        return py("x.label", x=value)
    return py("x.name" if type is t.PLAYER else "'%d' % x" if type is t.INT else "x", x=value)
