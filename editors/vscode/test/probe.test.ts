import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";

import { probe } from "../src/probe";

const posixOnly = { skip: process.platform === "win32" };

function shellScript(t: TestContext, commands: string, mode = 0o700): string {
  const folder = mkdtempSync(join(tmpdir(), "regimen $probe "));
  t.after(() => {
    rmSync(folder, { recursive: true });
  });
  const file = join(folder, "ours");
  writeFileSync(file, `#!/bin/sh\n${commands}\n`, { mode });
  return file;
}

test("a binary passes if it has help for lsp", posixOnly, async (t) => {
  await assert.doesNotReject(probe(shellScript(t, '[ "$*" = "lsp --help" ]')));
});

test("a binary that reads its input does not wait for any", posixOnly, async (t) => {
  await assert.doesNotReject(probe(shellScript(t, "cat")));
});

test("a binary without the command is quoted", posixOnly, async (t) => {
  const binary = shellScript(t, "echo 'unknown command' >&2; echo usage >&2; exit 2");
  const message = `${binary} failed to run the command lsp, so it may be too old. It said: unknown command`;
  await assert.rejects(probe(binary), { message });
});

test("a silent failure has no quote", posixOnly, async (t) => {
  await assert.rejects(probe(shellScript(t, "exit 1")), /too old\.$/);
});

test("a file that is no program is named with the cause", posixOnly, async (t) => {
  const file = shellScript(t, "", 0o600);
  await assert.rejects(probe(file), { message: `${file} cannot be run (EACCES).` });
});
