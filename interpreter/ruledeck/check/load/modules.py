"""Follows `use` and `variant ... of` lines, and arranges the files in layers.

Layers are listed so that each comes after those it can see. Loading never raises: a file that
cannot be read counts as empty, and the reason is kept in `Loader.failure`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from attrs import frozen

from ruledeck import paths
from ruledeck.check.load.files import RULES, Files, beside, bundled_game
from ruledeck.check.load.layers import Layer
from ruledeck.errors import CheckError, UsageError
from ruledeck.source import Diagnostic, Source, Span, did_you_mean
from ruledeck.syntax import nodes, parse

LANGUAGE_VERSION = 1
_DEEPEST_NESTING = 50  # files within files


@frozen
class Failure:
    """A fault that leaves no whole game to check, so that no other message can be trusted."""

    error: CheckError | UsageError
    diagnostics: tuple[Diagnostic, ...]


def start_of(source: Source) -> Span:
    """Where a message about a whole file points."""
    return Span(source, 1, 1, 1, 2)


class Loader:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.diagnostics: list[Diagnostic] = []
        self.layers: list[Layer] = []
        self.failure: Failure | None = None  # the first
        self.is_incomplete = False  # a file or module that the rules name is missing
        self.links: list[tuple[nodes.Name | nodes.String, str]] = []  # each names this file
        self._parsed: dict[str, tuple[nodes.Declaration, ...]] = {}
        self._modules: dict[str, Layer] = {}
        self._added: set[str] = set()

    def roots(self, names: Sequence[str]) -> list[str]:
        """The base game, then every variant that the named files need, in order."""
        roots = self._chain(names[0], ())
        for name in names[1:]:
            base, *variants = self._chain(name, ())
            if not variants:
                message = f"`{name}` is not a variant: it has no `variant ... of` line"
                self._fail_on_file("not-a-game", UsageError(message), name)
            elif Path(base).stem != Path(roots[0]).stem:
                message = (
                    f"`{name}` is a variant of {Path(base).stem}, not of {Path(roots[0]).stem}"
                )
                self._fail_on_file("not-a-game", UsageError(message), name)
            else:
                roots += variants
        return self._distinct(roots)

    def load(self, roots: Sequence[str]) -> None:
        below = None
        self._added = {self.files.key(root) for root in roots}
        for root in roots:
            beneath = {self.files.key(name) for name in self._chain(root, ())}
            needs = tuple(name for name in roots if self.files.key(name) in beneath)
            below = self._layer(Layer("variant" if below else "game", root, below, needs))

    def source(self, name: str) -> Source:
        """The text of a file that was asked for; empty if it could not be read."""
        return self.files.sources.get(name) or Source(name, "")

    def _distinct(self, names: list[str]) -> list[str]:
        first: dict[str, str] = {}
        for name in names:
            first.setdefault(self.files.key(name), name)
        return list(first.values())

    def _chain(self, name: str, above: tuple[str, ...]) -> list[str]:
        """The game that `name` amends, the variants it is written over, then `name` itself."""
        declarations = self._parse(name)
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
            self._fail(CheckError(self.diagnostics))
            return [name]
        self.links.append((header.base, base))
        chain = self._chain(base, above)
        for use in declarations:
            if self.failure:
                break
            if isinstance(use, nodes.Use) and isinstance(use.module, nodes.String):
                other = beside(name, use.module.plain or "")
                if self._open(other, use.module.span, above):
                    chain += self._chain(other, above)[1:]
        return self._distinct([*chain, name])

    def _layer(self, layer: Layer) -> Layer:
        if layer.root != "@stdlib/prelude.rules":
            layer.imports.append(self._module("prelude"))
        self._add_file(layer, layer.root, ())
        self.layers.append(layer)
        return layer

    def _module(self, word: str) -> Layer:
        if word not in self._modules:
            self._modules[word] = layer = Layer("library", f"@stdlib/{word}.rules")
            self._layer(layer)
        return self._modules[word]

    def _add_file(self, layer: Layer, name: str, above: tuple[str, ...]) -> None:
        layer.files.append(name)
        above = (*above, name)
        for node in self._parse(name):
            match node:
                case nodes.Use(module=nodes.Name() as module):
                    self._use_module(layer, module)
                case nodes.Use(module=nodes.String() as path):
                    self._use_file(layer, path, above)
                case nodes.Version(number=number):
                    if number != LANGUAGE_VERSION:
                        message = f"this file is written for version {number} of the language"
                        fix = f"this Ruledeck reads version {LANGUAGE_VERSION}; upgrade it"
                        self._error("unknown-version", message, node.span, fix)
                case _:
                    layer.declarations.append(node)

    def _use_file(self, layer: Layer, path: nodes.String, above: tuple[str, ...]) -> None:
        name = beside(above[-1], path.plain or "")
        if not self._open(name, path.span, above):
            return
        self.links.append((path, name))
        key = self.files.key(name)
        if key not in self._added:
            self._added.add(key)
            self._add_file(layer, name, above)

    def _use_module(self, layer: Layer, module: nodes.Name) -> None:
        saved = self.files.saved
        known = paths.stdlib_modules()
        if module.text in known or f"@stdlib/{module.text}.rules" in (saved or ()):
            layer.imports.append(self._module(module.text))
            self.links.append((module, layer.imports[-1].root))
        else:
            self.is_incomplete = True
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
            self.is_incomplete = True
            return False
        except CheckError as error:
            self._fail(error)
            return False
        if self.files.key(name) in map(self.files.key, above):
            message = "these files need each other: " + " -> ".join((*above, name))
            fix = "remove this line; a game's files already share their names"
            self._error("import-cycle", message, span, fix)
            return False
        if len(above) > _DEEPEST_NESTING:
            message = f"files are nested more than {_DEEPEST_NESTING} deep"
            self._error("too-deep", message, span, "`use` them all from the main file")
            return False
        return True

    def _parse(self, name: str) -> tuple[nodes.Declaration, ...]:
        if name not in self._parsed:
            self._parsed[name] = ()
            try:
                source = self.files.read(name)
            except UsageError as error:
                self._fail_on_file("unreadable-file", error, name)
            except CheckError as error:
                self._fail(error)
            else:
                tree, diagnostics = parse(source)
                self._parsed[name] = tree.declarations
                self.diagnostics += diagnostics
        return self._parsed[name]

    def _fail(self, error: CheckError) -> None:
        self.failure = self.failure or Failure(error, error.diagnostics)

    def _fail_on_file(self, code: str, error: UsageError, name: str) -> None:
        found = Diagnostic(code, str(error), start_of(self.source(name)))
        self.failure = self.failure or Failure(error, (found,))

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


def module_words(module: str) -> set[str]:
    """Every word of a library module's code, and so every name that it declares."""
    text = paths.stdlib_modules()[module].read_text(encoding="utf-8")
    return set(re.findall(r"\w+", re.sub(r"#.*", "", text)))
