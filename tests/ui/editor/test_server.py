"""The server as an editor meets it: a real client, talking to `ruledeck lsp` in another process."""

import asyncio
import sys

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from ruledeck import paths

pytestmark = pytest.mark.asyncio(loop_scope="module")
PATIENCE = 120  # seconds; only a fault makes a test wait this long


@pytest_lsp.fixture(
    scope="module",
    loop_scope="module",
    config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "ruledeck", "lsp"]),
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    capabilities.general.position_encodings = ["utf-8", "utf-16"]
    result = await lsp_client.initialize_session(lsp.InitializeParams(capabilities))
    assert result.capabilities.position_encoding == "utf-16"
    yield
    await lsp_client.shutdown_session()


class Document:
    def __init__(self, client, path, text=None):
        self.client, self.uri = client, path.as_uri()
        self.id = lsp.TextDocumentIdentifier(self.uri)
        self.text = path.read_text(encoding="utf-8") if text is None else text
        item = lsp.TextDocumentItem(self.uri, "ruledeck", 1, self.text)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def change(self, old, new):
        assert old in self.text
        self.text = self.text.replace(old, new)
        changes = [lsp.TextDocumentContentChangeWholeDocument(self.text)]
        version = lsp.VersionedTextDocumentIdentifier(version=2, uri=self.uri)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(version, changes))

    def at(self, marked):
        """The document, and the position of the `^` in a stretch of its text."""
        before = self.text[: self.text.index(marked.replace("^", "")) + marked.index("^")]
        units = len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
        return {"text_document": self.id, "position": lsp.Position(before.count("\n"), units)}


@pytest.fixture
def opened(client, duel):
    documents = []

    def open_document(name, text=None):
        documents.append(Document(client, duel / name, text))
        return documents[-1]

    yield open_document
    for document in documents:
        client.text_document_did_close(lsp.DidCloseTextDocumentParams(document.id))


async def published(client, uri, count, code=None):
    """Waits until the file has this many diagnostics, and one with this code among them."""

    def has_come():
        found = client.diagnostics.get(uri)
        return (
            found is not None and len(found) == count and code in (None, *(d.code for d in found))
        )

    async with asyncio.timeout(PATIENCE):
        while not has_come():
            await asyncio.sleep(0.02)
    return client.diagnostics[uri]


def applied(text, edits):
    """The editor's side of an edit, counted in UTF-16 and sharing no code with the server."""
    units = text.encode("utf-16-le")
    lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]

    def offset(position):
        return sum(map(len, lines[: position.line])) + 2 * position.character

    for edit in sorted(edits, key=lambda edit: -offset(edit.range.start)):
        start, end = offset(edit.range.start), offset(edit.range.end)
        units = units[:start] + edit.new_text.encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


async def test_a_mistake_is_marked_in_utf16_and_its_quick_fix_mends_it(client, opened):
    house = opened("house.rules")
    house.change("= 2\n", '= 2\r\nafter turn: say "🂡e\u0301 {p.scroe}"\r\n')
    (found,) = await published(client, house.uri, 1)
    assert (found.code, found.range.start) == ("unknown-field", house.at("^scroe")["position"])
    context = lsp.CodeActionContext([found])
    (action,) = await client.text_document_code_action_async(
        lsp.CodeActionParams(house.id, found.range, context)
    )
    mended = applied(house.text, action.edit.changes[house.uri])
    assert mended == house.text.replace("scroe", "score")
    house.change("scroe", "score")
    await published(client, house.uri, 0)


async def test_diagnostics_cross_files_and_follow_a_table_on_the_disk(client, opened, duel):
    cards = opened("cards.rules")
    await published(client, cards.uri, 0)
    table = duel / "cards.csv"
    table.write_text(table.read_text().replace("green", "gren"))
    (found,) = await published(client, table.as_uri(), 1)
    assert (found.code, found.range.start.line) == ("bad-cell", 2)
    cards.change("green", "gren")
    await published(client, table.as_uri(), 0)
    cards.change("cards Card from", "tag Main\ncards Card from")
    await published(client, (duel / "duel.rules").as_uri(), 1, "duplicate")


async def test_hover_and_completion_work_beside_a_broken_line(client, opened):
    house = opened("house.rules")
    house.change("= 2\n", "= 2\nafter turn(p):\n    if hand_limit(p) > count(p.\n")
    hover = await client.text_document_hover_async(lsp.HoverParams(**house.at("if ^hand_limit")))
    for part in ("def hand_limit(p: Player) -> Int", r"may \*hold\*", "`modify hand_limit(p) if"):
        assert part in hover.contents.value
    at = house.at("count(p.^")
    offered = await client.text_document_completion_async(lsp.CompletionParams(**at))
    assert [item.label for item in offered.items] == ["hand", "score", "name", "seat"]


async def test_a_definition_may_be_a_table_row_or_in_a_bundled_game(client, opened, duel):
    turns = opened("tests/turns.rules")
    mine = opened("mine.rules", 'variant "Mine" of hearts\nmodify penalty(card): it * 2\n')
    hearts = paths.bundled_games()["hearts"]
    for at, file, name in (
        (turns.at("play Fire ^Bolt"), duel / "cards.csv", "Fire Bolt"),
        (mine.at("^penalty"), hearts, "penalty"),
    ):
        (found,) = await client.text_document_definition_async(lsp.DefinitionParams(**at))
        start, end = found.range.start, found.range.end
        line = file.read_text().split("\n")[start.line]
        assert (found.uri, line[start.character : end.character]) == (file.as_uri(), name)
    with pytest.raises(JsonRpcException, match="comes with Ruledeck"):
        await client.text_document_rename_async(lsp.RenameParams(**at, new_name="fine"))


async def test_references_and_rename_reach_a_rule_that_the_variant_replaces(client, opened, duel):
    at = opened("house.rules").at("^hand_limit")
    params = lsp.ReferenceParams(**at, context=lsp.ReferenceContext(include_declaration=False))
    found = await client.text_document_references_async(params)
    assert [each.uri.rpartition("/")[2] for each in found] == ["duel.rules", "house.rules"]
    edit = await client.text_document_rename_async(lsp.RenameParams(**at, new_name="most"))
    for name in ("duel.rules", "house.rules"):
        text = (duel / name).read_text()
        assert applied(text, edit.changes[(duel / name).as_uri()]) == text.replace("hand_limit", "most")  # fmt: skip


async def test_the_outline_the_layout_and_the_colours(client, opened):
    cards = opened("cards.rules")
    tidy = cards.text
    cards.change("power: Int\n", "power :Int # 🂡\n")
    outline = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(cards.id))
    assert [(each.name, [part.name for part in each.children]) for each in outline] == [
        ("Colour", ["red", "green"]),
        ("Card", ["power", "colour"]),
        ('cards Card from "cards.csv"', []),
    ]
    params = lsp.DocumentFormattingParams(cards.id, lsp.FormattingOptions(2, False))
    edits = await client.text_document_formatting_async(params)
    assert applied(cards.text, edits) == tidy.replace("Int", "Int  # 🂡")
    tokens = await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(cards.id))  # fmt: skip
    assert list(tokens.data[2::5][:6]) == [4, 6, 4, 4, 3, 4]  # enum Colour kind Card Int, # 🂡


async def test_the_test_under_the_cursor_runs_unsaved(client, opened):
    turns = opened("tests/turns.rules")
    (lens,) = await client.text_document_code_lens_async(lsp.CodeLensParams(turns.id))
    cursor = turns.at("^expect")["position"]
    (action,) = await client.text_document_code_action_async(
        lsp.CodeActionParams(turns.id, lsp.Range(cursor, cursor), lsp.CodeActionContext([]))
    )
    assert action == lens.command
    run = lsp.ExecuteCommandParams(lens.command.command, lens.command.arguments)
    assert (await client.workspace_execute_command_async(run))["passed"]
    turns.change("== 4", "== 6")
    assert "A.score" in (await client.workspace_execute_command_async(run))["failure"]
    assert client.messages[-1].message.startswith("Failed: a bolt scores")


@pytest.mark.parametrize("text", ["", "\0", "\ud800", "(" * 5000, "\x0c\u2028play"], ids=range(5))
async def test_it_answers_for_any_text(client, opened, text):
    odd = opened("odd.rules", text)
    at = {"text_document": odd.id, "position": lsp.Position(7, 70)}
    await client.text_document_hover_async(lsp.HoverParams(**at))
    await client.text_document_completion_async(lsp.CompletionParams(**at))
    assert await published(client, odd.uri, 1)
