"""Follows `use` and `variant ... of` lines, and arranges the files in layers.

A layer is one set of names: a library module, the game with all its files, or one variant. Layers
are listed so that each comes after those it can see.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from attrs import Factory, define

from ruledeck import paths
from ruledeck.check.load.files import RULES, Files, beside, bundled_game
from ruledeck.errors import CheckError, UsageError
from ruledeck.source import Diagnostic, Span, did_you_mean
from ruledeck.syntax import nodes, parse

LANGUAGE_VERSION = 1
_NESTING = 50  # files within files


@define(eq=False, repr=False)
class Layer:
    origin: Literal["library", "game", "variant"]
    root: str
    below: Layer | None = None  # what a variant amends
    needs: tuple[str, ...] = ()  # the variants that this one is written over
    imports: list[Layer] = Factory(list)
    declarations: list[nodes.Declaration] = Factory(list)
    files: list[str] = Factory(list)
    names: dict[str, Any] = Factory(dict)  # a player's fields are kept as ".name"

    def stack(self) -> Iterator[Layer]:
        layer: Layer | None = self
        while layer:
            yield layer
            layer = layer.below

    def visible(self) -> list[Layer]:
        """The layers whose names this one sees, nearest first."""
        own = list(self.stack())
        return own + [module for layer in reversed(own) for module in reversed(layer.imports)]


class Loader:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.diagnostics: list[Diagnostic] = []
        self.layers: list[Layer] = []
        self._parsed: dict[str, nodes.File] = {}
        self._modules: dict[str, Layer] = {}
        self._taken: set[str] = set()

    def roots(self, names: Sequence[str]) -> list[str]:
        """The base game, then every variant that the named files need, in order."""
        roots = self._chain(names[0], ())
        for name in names[1:]:
            base, *variants = self._chain(name, ())
            if not variants:
                raise UsageError(f"`{name}` is not a variant: it has no `variant ... of` line")
            if Path(base).stem != Path(roots[0]).stem:
                raise UsageError(
                    f"`{name}` is a variant of {Path(base).stem}, not of {Path(roots[0]).stem}"
                )
            roots += variants
        return self._distinct(roots)

    def load(self, roots: Sequence[str]) -> None:
        below = None
        self._taken = {self.files.key(root) for root in roots}
        for root in roots:
            beneath = {self.files.key(name) for name in self._chain(root, ())}
            needs = tuple(name for name in roots if self.files.key(name) in beneath)
            below = self._layer(Layer("variant" if below else "game", root, below, needs))

    def _distinct(self, names: list[str]) -> list[str]:
        first: dict[str, str] = {}
        for name in names:
            first.setdefault(self.files.key(name), name)
        return list(first.values())

    def _chain(self, name: str, above: tuple[str, ...]) -> list[str]:
        declarations = self._parse(name).declarations
        header = next((d for d in declarations if isinstance(d, nodes.VariantHeader)), None)
        if header is None:
            return [name]
        above = (*above, name)
        if isinstance(header.base, nodes.Name):
            base = bundled_game(header.base.text)
            if base is None:
                fix = did_you_mean(header.base.text, paths.bundled_games())
                fix = fix or 'name your own game by its file: `of "my-game.rules"`'
                message = f"there is no bundled game called `{header.base.text}`"
                self._error("unknown-game", message, header.base.span, fix)
        else:
            base = beside(name, header.base.plain or "")
        if base is None or not self._open(base, header.base.span, above):
            raise CheckError(self.diagnostics)
        chain = self._chain(base, above)
        for use in declarations:
            if isinstance(use, nodes.Use) and isinstance(use.module, nodes.String):
                other = beside(name, use.module.plain or "")
                if self._open(other, use.module.span, above):
                    chain += self._chain(other, above)[1:]
        return self._distinct([*chain, name])

    def _layer(self, layer: Layer) -> Layer:
        if layer.root != "@stdlib/prelude.rules":
            layer.imports.append(self._module("prelude"))
        self._take(layer, layer.root, ())
        self.layers.append(layer)
        return layer

    def _module(self, word: str) -> Layer:
        if word not in self._modules:
            self._modules[word] = layer = Layer("library", f"@stdlib/{word}.rules")
            self._layer(layer)
        return self._modules[word]

    def _take(self, layer: Layer, name: str, above: tuple[str, ...]) -> None:
        layer.files.append(name)
        above = (*above, name)
        for node in self._parse(name).declarations:
            match node:
                case nodes.Use(module=nodes.Name() as module):
                    self._use_module(layer, module)
                case nodes.Use(module=nodes.String() as path):
                    other = beside(name, path.plain or "")
                    key = self._open(other, path.span, above) and self.files.key(other)
                    if key and key not in self._taken:
                        self._taken.add(key)
                        self._take(layer, other, above)
                case nodes.Version(number=number):
                    if number != LANGUAGE_VERSION:
                        message = f"this file is written for version {number} of the language"
                        fix = f"this Ruledeck reads version {LANGUAGE_VERSION}; upgrade it"
                        self._error("unknown-version", message, node.span, fix)
                case _:
                    layer.declarations.append(node)

    def _use_module(self, layer: Layer, module: nodes.Name) -> None:
        saved = self.files.saved
        known = paths.stdlib_modules()
        if module.text in known or f"@stdlib/{module.text}.rules" in (saved or ()):
            layer.imports.append(self._module(module.text))
        else:
            fix = did_you_mean(module.text, known)
            fix = fix or f'a file of your own goes in quotes: `use "{module.text}.rules"`'
            message = f"there is no library module called `{module.text}`"
            self._error("unknown-module", message, module.span, fix)

    def _open(self, name: str, span: Span, above: tuple[str, ...]) -> bool:
        try:
            self.files.read(name, RULES)
        except UsageError as error:
            path, fix = Path(name), ""
            if path.name in paths.stdlib_modules() or bundled_game(path.name):
                fix = f"what comes with Ruledeck is named without quotes: `{path.name}`"
            elif not path.suffix:
                fix = "write the file's whole name, with its `.rules`"
            self._error("unreadable-file", str(error), span, fix)
            return False
        if self.files.key(name) in map(self.files.key, above):
            message = "these files need each other: " + " -> ".join((*above, name))
            fix = "remove this line; a game's files already share their names"
            self._error("import-cycle", message, span, fix)
            return False
        if len(above) > _NESTING:
            message = f"files are nested more than {_NESTING} deep"
            self._error("too-deep", message, span, "`use` them all from the main file")
            return False
        return True

    def _parse(self, name: str) -> nodes.File:
        if name not in self._parsed:
            self._parsed[name], diagnostics = parse(self.files.read(name))
            self.diagnostics += diagnostics
        return self._parsed[name]

    def _error(self, code: str, message: str, span: Span, fix: str = "") -> None:
        self.diagnostics.append(Diagnostic(code, message, span, fix))


@cache
def _library_names() -> dict[str, str]:
    declaration = re.compile(r"^(?:def|to|phase|action|tag|kind|enum|record) (\w+)", re.MULTILINE)
    return {
        name: module
        for module, path in paths.stdlib_modules().items()
        for name in declaration.findall(path.read_text(encoding="utf-8"))
    }


def module_hint(name: str) -> str:
    module = _library_names().get(name)
    return f"it is in the library: add `use {module}`" if module else ""
