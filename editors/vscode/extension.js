// Starts `ruledeck lsp` for .rules files. The server does the rest.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function activate(context) {
  const command = vscode.workspace.getConfiguration("ruledeck").get("path");
  const documentSelector = [
    { language: "ruledeck", scheme: "file" },
    { language: "ruledeck", scheme: "untitled" },
  ];
  client = new LanguageClient("ruledeck", "Ruledeck", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(
    vscode.commands.registerTextEditorCommand("ruledeck.runTestAtCursor", runTestAtCursor),
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot start "${command} lsp". Install Ruledeck, or put its full path in the setting ruledeck.path.`,
    );
  }
}

function runTestAtCursor(editor) {
  const uri = editor.document.uri.toString();
  vscode.commands.executeCommand("ruledeck.runTest", uri, editor.selection.active.line);
}

function deactivate() {
  return client?.isRunning() ? client.stop() : undefined;
}

module.exports = { activate, deactivate };
