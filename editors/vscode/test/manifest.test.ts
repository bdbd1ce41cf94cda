import assert from "node:assert/strict";
import { test } from "node:test";

import manifest from "../package.json";

test("the extension does not run in an untrusted folder, which could choose the binary", () => {
  assert.equal(manifest.capabilities.untrustedWorkspaces.supported, false);
});
