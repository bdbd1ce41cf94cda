// The life of the language server.

import { statSync } from "node:fs";
import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient, type MessageSignature } from "vscode-languageclient/node";

import { findBinary } from "./binary";
import { probe } from "./probe";

class Client extends LanguageClient {
  /** A request that races a restart is refused by the old server. The user need not hear of that. */
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: vscode.CancellationToken | undefined,
    error: unknown,
    defaultValue: T,
    ...options: boolean[]
  ): T {
    return this.isRunning() ? super.handleFailedRequest(type, token, error, defaultValue, ...options) : defaultValue;
  }
}

/** The one `regimen lsp` of a window. */
export class Server {
  private client: Client | undefined;
  /** Starts and stops run one after another, so that two quick restarts cannot leave two servers. */
  private lastTask = Promise.resolve();

  /** The server logs to `log`, and is told of the changes that `watcher` sees. */
  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly watcher: vscode.FileSystemWatcher,
  ) {}

  /** Starts the binary that the settings now name, in place of any that runs. A failure is shown to the user. */
  restart(): Promise<void> {
    return this.enqueue(async () => {
      await this.stopClient();
      await this.startClient();
    });
  }

  /** Ends the server, if it runs. */
  stop(): Promise<void> {
    return this.enqueue(() => this.stopClient());
  }

  private enqueue(task: () => Promise<void>): Promise<void> {
    this.lastTask = this.lastTask.then(task).catch((error: unknown) => {
      // The next task must not wait until the user closes the message.
      void this.report(error);
    });
    return this.lastTask;
  }

  private async startClient(): Promise<void> {
    const binary = configuredBinary();
    this.log.info(`Starting ${binary} lsp`);
    await probe(binary);
    this.client = new Client(
      "regimen",
      "regimen",
      { command: binary, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file", language: "toml" }],
        synchronize: { fileEvents: this.watcher },
        outputChannel: this.log,
      },
    );
    await this.client.start();
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    try {
      await client?.dispose();
    } catch (error) {
      // A server that hangs is the usual reason for a restart. The client ends its process in any case.
      this.log.warn(`The server did not stop cleanly: ${messageOf(error)}`);
    }
  }

  private async report(error: unknown): Promise<void> {
    const message = messageOf(error);
    this.log.error(message);
    const openSetting = "Open the Setting";
    const tryAgain = "Try Again";
    const choice = await vscode.window.showErrorMessage(message, openSetting, tryAgain);
    if (choice === openSetting) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "regimen.path");
    } else if (choice === tryAgain) {
      await this.restart();
    }
  }
}

function configuredBinary(): string {
  // A settings file can hold any JSON, whatever type the manifest declares.
  const setting = vscode.workspace.getConfiguration("regimen").get<unknown>("path") ?? "";
  if (typeof setting !== "string") {
    throw new Error("The setting regimen.path must be a string.");
  }
  return findBinary(setting, {
    platform: process.platform,
    folder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
    home: homedir(),
    searchPath: process.env.PATH ?? "",
    isFile,
  });
}

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false; // A folder on PATH that cannot be read must not end the search.
  }
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
