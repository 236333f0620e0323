"""The language server: keeps the editor's texts, publishes diagnostics and routes each request."""

from __future__ import annotations

import asyncio
import gc
import logging
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from urllib.parse import quote

from attrs import evolve
from lsprotocol import types as lsp
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from ruledeck.check import identity
from ruledeck.errors import CheckError, UsageError
from ruledeck.source import Diagnostic, Position, Source, Span
from ruledeck.syntax import formatted
from ruledeck.ui.editor import colouring, completion, fixes, navigation, renaming, scenarios
from ruledeck.ui.editor.edits import Edit, by_file
from ruledeck.ui.editor.protocol import position_of, range_of
from ruledeck.ui.editor.workspace import Check, Workspace, is_bundled, path_of

RUN_TEST = "ruledeck.runTest"

_TYPING_PAUSE = 0.15  # seconds without a change before the rules are checked
_DISK_POLL = 1.0  # seconds between looks at the files that are not open
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


class _Protocol(LanguageServerProtocol):
    @lsp_method(lsp.INITIALIZE)
    def lsp_initialize(
        self, params: lsp.InitializeParams
    ) -> Generator[object, object, lsp.InitializeResult]:
        """Columns are always in UTF-16, which every editor must accept, whatever it prefers."""
        if params.capabilities.general:
            params.capabilities.general.position_encodings = None
        result: lsp.InitializeResult = yield from super().lsp_initialize(params)
        return result


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts are sent, so that only `Source` ever counts lines and columns.
        super().__init__(
            "ruledeck",
            "",
            lsp.TextDocumentSyncKind.Full,
            protocol_cls=_Protocol,
        )
        self.files = Workspace()
        self._uris: dict[str, str] = {}  # of the open files, as the editor spells them
        self._edited: set[str] = set()
        self._published: dict[str, list[lsp.Diagnostic]] = {}
        self._checks: list[Check] = []  # those that were last published
        self._timer: asyncio.TimerHandle | None = None

    def path(self, uri: str) -> str:
        """A text that was never saved counts as a file in the working folder."""
        return identity(uris.to_fs_path(uri) or f"{quote(uri, safe='')}.rules")

    def uri(self, path: str) -> str:
        return self._uris.get(path) or uris.from_fs_path(path) or path

    def place(self, params: _AtPosition) -> tuple[Workspace, str, Position]:
        return self.files, self.path(params.text_document.uri), position_of(params.position)

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self.uri(path_of(span)), range_of(span))

    def workspace_edit(self, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        changes = {
            self.uri(path): [lsp.TextEdit(range_of(span), text) for span, text in in_file]
            for path, in_file in by_file(edits).items()
        }
        return lsp.WorkspaceEdit(changes)

    def diagnostic(self, found: Diagnostic) -> lsp.Diagnostic:
        related = [
            lsp.DiagnosticRelatedInformation(self.location(span), "also here")
            for span in found.related
        ]
        return lsp.Diagnostic(
            range_of(found.span),
            f"{found.message}\n{found.fix}" if found.fix else found.message,
            _SEVERITIES[found.severity],
            found.code,
            source="ruledeck",
            related_information=related or None,
        )

    def store(self, uri: str, text: str | None) -> None:
        """Takes a file's new text, or None when it is closed."""
        path = self.path(uri)
        self._uris[path] = uri
        self._edited.add(path)
        self.files.store(path, text)
        self.refresh_after(_TYPING_PAUSE)

    def refresh_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._refresh)

    def _refresh(self) -> None:
        self.refresh_after(_DISK_POLL)
        if self._edited or not all(each.is_current(self.files.buffers) for each in self._checks):
            edited, self._edited, self._checks = self._edited, set(), []
            gc.collect(0)  # now, while it has only the last check to go through, and can free it
            self._checks = self.files.open_checks()
            self._publish(edited)

    def _publish(self, edited: set[str]) -> None:
        """Sends the diagnostics of the edited files, and of any others whose have changed."""
        by_path: dict[str, list[lsp.Diagnostic]] = defaultdict(list)
        for check in self._checks:
            for found in map(partial(_where_editable, check), check.diagnostics):
                if (shown := self.diagnostic(found)) not in by_path[path_of(found.span)]:
                    by_path[path_of(found.span)].append(shown)
        for path in sorted({*self._published, *by_path, *edited}):
            if path in edited or by_path[path] != self._published.get(path, []):
                params = lsp.PublishDiagnosticsParams(self.uri(path), by_path[path])
                self.text_document_publish_diagnostics(params)
        self._published = by_path


_AtPosition = (
    lsp.CompletionParams | lsp.HoverParams | lsp.DefinitionParams | lsp.ReferenceParams
    | lsp.PrepareRenameParams | lsp.RenameParams
)  # fmt: skip


def _where_editable(check: Check, found: Diagnostic) -> Diagnostic:
    """An error that a variant causes in a bundled file is shown at the top of the variant."""
    if not is_bundled(found.span):
        return found
    top = Span(Source(check.root, ""), 1, 1, 2, 1)
    message = f"at {found.span}: {found.message}"
    return evolve(found, message=message, span=top, related=(found.span, *found.related))


@contextmanager
def _refusing() -> Iterator[None]:
    """Gives the editor the reason why a request cannot be met, to show to the author."""
    try:
        yield
    except UsageError as error:
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed.value) from None


def serve() -> None:
    """Serves one editor on standard input and output, until it leaves."""

    def is_fault(record: logging.LogRecord) -> bool:
        return not (record.exc_info and type(record.exc_info[1]) is JsonRpcException)

    logging.getLogger("pygls.protocol.json_rpc").addFilter(is_fault)  # a refusal is none
    server.start_io()


server = Server()


@server.feature(lsp.INITIALIZED)
def initialized(params: lsp.InitializedParams) -> None:
    folders = [*server.workspace.folders, *filter(None, [server.workspace.root_uri])]
    server.files.folders = [server.path(uri) for uri in folders]


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
    server.store(params.text_document.uri, params.text_document.text)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
    for change in params.content_changes:
        server.store(params.text_document.uri, change.text)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
    server.store(params.text_document.uri, None)


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=[".", '"']))
def complete(params: lsp.CompletionParams) -> lsp.CompletionList:
    return lsp.CompletionList(False, completion.complete(*server.place(params)))


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    return navigation.hover(*server.place(params))


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
    return [server.location(span) for span in navigation.definitions(*server.place(params))]


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def references(params: lsp.ReferenceParams) -> list[lsp.Location]:
    spans = navigation.references(*server.place(params), params.context.include_declaration)
    return [server.location(span) for span in spans]


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    return navigation.outline(server.files, server.path(params.text_document.uri))


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: lsp.PrepareRenameParams) -> lsp.Range:
    with _refusing():
        return range_of(renaming.renamable(*server.place(params))[1].span)


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
def rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    with _refusing():
        return server.workspace_edit(renaming.rename(*server.place(params), params.new_name))


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def format_file(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    path = server.path(params.text_document.uri)
    source = server.files.source(path) if path.endswith(".rules") else None
    with suppress(CheckError):  # the editor is showing those errors already
        if source and (text := formatted(source)) != source.original:
            return [lsp.TextEdit(range_of(source.span(0, len(source.text))), text)]
    return []


@server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, colouring.LEGEND)
def semantic_tokens(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    path = server.path(params.text_document.uri)
    source = server.files.source(path) if path.endswith(".rules") else None
    return lsp.SemanticTokens(colouring.semantic_tokens(source) if source else [])


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)
def code_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction | lsp.Command]:
    uri, lines = params.text_document.uri, params.range
    path = server.path(uri)
    check = server.files.check(server.files.main_file(path))
    actions: list[lsp.CodeAction | lsp.Command] = []
    for found in check.analysis.diagnostics:
        marked = [range_of(span) for span in (found.span, *found.related) if path_of(span) == path]
        if any(m.start.line <= lines.end.line and lines.start.line <= m.end.line for m in marked):
            actions += [
                lsp.CodeAction(
                    fix.title,
                    lsp.CodeActionKind.QuickFix,
                    [server.diagnostic(found)],
                    edit=server.workspace_edit(fix.edits),
                )
                for fix in fixes.fixes(server.files, check, found)
            ]
    if not params.context.only:
        for test in map(range_of, (test.span for test in scenarios.tests_in(check, path))):
            if test.start.line <= lines.start.line <= test.end.line:
                actions.append(_run_command(uri, test))
    return actions


@server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
def code_lenses(params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    uri = params.text_document.uri
    path = server.path(uri)
    tests = scenarios.tests_in(server.files.mended(server.files.main_file(path)), path)
    ranges = [range_of(test.span) for test in tests]
    return [lsp.CodeLens(lsp.Range(r.start, r.start), _run_command(uri, r)) for r in ranges]


def _run_command(uri: str, test: lsp.Range) -> lsp.Command:
    return lsp.Command(title="Run test", command=RUN_TEST, arguments=[uri, test.start.line])


@server.command(RUN_TEST)
def run_test(uri: str, line: int) -> dict[str, object] | None:
    """`line` counts from 0, and is any line of the test."""
    path = server.path(uri)
    source = server.files.source(path)
    try:
        result = scenarios.run(
            server.files, path, source.from_editor(Position(line, 0))[0] if source else 0
        )
    except UsageError as error:
        server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, str(error)))
        return None
    if result.passed:
        message = lsp.ShowMessageParams(lsp.MessageType.Info, f"Passed: {result.name}")
    else:
        text = f"Failed: {result.name}\n{result.failure}"
        message = lsp.ShowMessageParams(lsp.MessageType.Error, text)
    server.window_show_message(message)
    return {"name": result.name, "passed": result.passed, "failure": result.failure}
