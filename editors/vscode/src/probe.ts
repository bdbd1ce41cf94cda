// Trying a binary before the client depends on it.

import { execFile, type ExecFileException } from "node:child_process";

const timeoutSeconds = 30;

/**
 * Rejects, with the reason, unless the binary runs and has the command `lsp`.
 * The client alone would only report that its connection has closed.
 */
export function probe(binary: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const options = { timeout: timeoutSeconds * 1000 };
    const child = execFile(binary, ["lsp", "--help"], options, (failure, _stdout, stderr) => {
      if (failure === null) {
        resolve();
      } else {
        reject(new Error(explain(binary, failure, stderr)));
      }
    });
    child.stdin?.end();
  });
}

function explain(binary: string, failure: ExecFileException, stderr: string): string {
  // The code is a name, such as EACCES, if the program never ran. Otherwise it is the exit status.
  if (typeof failure.code === "string") {
    return `${binary} cannot be run (${failure.code}).`;
  }
  if (failure.killed === true) {
    return `${binary} did not answer within ${String(timeoutSeconds)} seconds.`;
  }
  const problem = `${binary} failed to run the command lsp, so it may be too old.`;
  const [firstLine] = stderr.trim().split(/\r?\n/);
  return firstLine ? `${problem} It said: ${firstLine}` : problem;
}
