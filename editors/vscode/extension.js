// Starts `psigene lsp`. Highlighting needs none of this code.

const fs = require("node:fs");
const path = require("node:path");
const { commands, window, workspace } = require("vscode");
const { CloseAction, ErrorAction, LanguageClient } = require("vscode-languageclient/node");

const IN_VENV = process.platform === "win32" ? ".venv/Scripts/psigene.exe" : ".venv/bin/psigene";
const DOCUMENTS = [
  { scheme: "file", language: "pedit" },
  // TOML has no language id unless another extension gives it one.
  { scheme: "file", pattern: "**/*.toml" },
];

let client;
let outputChannel;

// The library's own pop-ups do not say what to do, so its errors go only to the log.
class QuietClient extends LanguageClient {
  error(message, data) {
    super.error(message, data, false);
  }
}

function findCommand() {
  const folders = workspace.workspaceFolders ?? [];
  const candidates = folders.map((folder) => path.join(folder.uri.fsPath, IN_VENV));
  const chosen = workspace.getConfiguration("psigene").get("command");
  return chosen || candidates.find(fs.existsSync) || "psigene";
}

async function offerHelp(command) {
  const actions = {
    Retry: restart,
    Settings: () => commands.executeCommand("workbench.action.openSettings", "psigene.command"),
    "Show Log": () => outputChannel.show(),
  };
  const choice = await window.showErrorMessage(
    `"${command} lsp" did not start, or has stopped. Install psigene with its extra "lsp" ` +
      "in the workspace's .venv, or set psigene.command to the path of your psigene.",
    ...Object.keys(actions),
  );
  actions[choice]?.();
}

function newClient(command) {
  return new QuietClient(
    "psigene",
    { command, args: ["lsp"] },
    {
      documentSelector: DOCUMENTS,
      outputChannel,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => {
          offerHelp(command);
          return { action: CloseAction.DoNotRestart };
        },
      },
    },
  );
}

async function restart() {
  // The server imports the workspace's Python modules, which runs their code.
  if (!workspace.isTrusted) return;
  const command = findCommand();
  const [previous, next] = [client, newClient(command)];
  client = next;
  await stop(previous);
  await next.start().catch(() => offerHelp(command));
  // A later restart could not stop this client while it was still starting.
  if (client !== next) await stop(next);
}

async function stop(which) {
  if (which?.isRunning()) await which.dispose();
}

exports.activate = (context) => {
  outputChannel = window.createOutputChannel("psigene", { log: true });
  context.subscriptions.push(
    outputChannel,
    commands.registerCommand("psigene.restart", restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("psigene.command")) restart();
    }),
  );
  restart();
};

exports.deactivate = () => stop(client);
