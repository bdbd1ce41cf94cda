// The extension starts `regimen lsp`, which does all the work.
//
// A folder can name the binary in its settings, or hold it in .venv. So package.json declares
// that untrusted workspaces are not supported, and VS Code runs none of this code in one.

import * as vscode from "vscode";

import { Server } from "./server";

let server: Server | undefined;

/** VS Code calls this when the first TOML file opens. */
export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("regimen", { log: true });
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.toml");
  server = new Server(log, watcher);
  context.subscriptions.push(
    log,
    watcher,
    vscode.commands.registerCommand("regimen.restart", () => server?.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("regimen.path")) {
        await server?.restart();
      }
    }),
  );
  await server.restart();
}

/** VS Code calls this when the window closes. */
export async function deactivate(): Promise<void> {
  await server?.stop();
}
