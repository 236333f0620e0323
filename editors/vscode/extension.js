// Starts `ruledeck lsp` for .rules files. The server does the rest.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const PATH_SETTING = "ruledeck.path";
const documentSelector = [
  { language: "ruledeck", scheme: "file" },
  { language: "ruledeck", scheme: "untitled" },
];

let client;
let started = Promise.resolve(); // so that one restart ends before the next begins

function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerTextEditorCommand("ruledeck.runTestAtCursor", runTestAtCursor),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(PATH_SETTING)) restart();
    }),
  );
  return restart();
}

function restart() {
  started = started.then(deactivate).then(start, start);
  return started;
}

async function start() {
  const command = vscode.workspace.getConfiguration().get(PATH_SETTING);
  client = new LanguageClient("ruledeck", "Ruledeck", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    offerSetting(command);
  }
}

async function offerSetting(command) {
  const message = `Cannot start "${command} lsp". Install Ruledeck, or put its full path in the setting ${PATH_SETTING}.`;
  if (await vscode.window.showErrorMessage(message, "Open the setting")) {
    vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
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
