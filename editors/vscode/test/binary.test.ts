import assert from "node:assert/strict";
import { test } from "node:test";

import { findBinary, type Surroundings } from "../src/binary";

function linux(...files: string[]): Surroundings {
  return {
    platform: "linux",
    folder: "/repo",
    home: "/home/me",
    searchPath: ":.:tools:/usr/local/bin:/usr/bin",
    isFile: (file) => files.includes(file),
  };
}

function windows(...files: string[]): Surroundings {
  return {
    platform: "win32",
    folder: "C:\\repo",
    home: "C:\\Users\\me",
    searchPath: '.;C:\\Windows;"C:\\Program Files\\Go"',
    isFile: (file) => files.includes(file),
  };
}

test("without a setting, the virtual environment comes first and then PATH in its order", () => {
  const files = ["/repo/.venv/bin/regimen", "/usr/local/bin/regimen", "/usr/bin/regimen"];
  for (const [index, file] of files.entries()) {
    assert.equal(findBinary("", linux(...files.slice(index))), file);
  }
});

test("a window without a folder still searches PATH", () => {
  assert.equal(findBinary("", { ...linux("/usr/bin/regimen"), folder: undefined }), "/usr/bin/regimen");
});

test("relative entries of PATH are passed over", () => {
  assert.throws(() => findBinary("", linux("regimen", "tools/regimen")), /no regimen in .* or on PATH/);
});

for (const [setting, file] of [
  ["ours", "/usr/bin/ours"],
  [" ours ", "/usr/bin/ours"],
  ["/opt/my tools/ours", "/opt/my tools/ours"],
  ["./ours", "/repo/ours"],
  ["../env/bin/regimen", "/env/bin/regimen"],
  ["${workspaceFolder}/bin/ours", "/repo/bin/ours"],
  ["~/go/bin/ours", "/home/me/go/bin/ours"],
  ["~old/ours", "/repo/~old/ours"],
] as const) {
  test(`on Linux, "${setting}" is ${file}`, () => {
    assert.equal(findBinary(setting, linux(file)), file);
  });
}

for (const [setting, file] of [
  ["", "C:\\repo\\.venv\\Scripts\\regimen.exe"],
  ["", "C:\\Program Files\\Go\\regimen.exe"],
  ["ours.EXE", "C:\\Windows\\ours.EXE"],
  ["bin/ours", "C:\\repo\\bin\\ours.exe"],
  ["${workspaceFolder}\\bin\\ours-1.2", "C:\\repo\\bin\\ours-1.2.exe"],
  ["~\\go\\bin\\ours", "C:\\Users\\me\\go\\bin\\ours.exe"],
  ["D:\\ours.exe", "D:\\ours.exe"],
] as const) {
  test(`on Windows, "${setting}" is ${file}`, () => {
    assert.equal(findBinary(setting, windows(file)), file);
  });
}

test("a setting that names nothing does not fall back to the stock binary", () => {
  const surroundings = linux("/repo/.venv/bin/regimen", "/usr/bin/regimen", "/repo/ours");
  assert.throws(() => findBinary("bin/ours", surroundings), /names \/repo\/bin\/ours, but there is no such file/);
  assert.throws(() => findBinary("ours", surroundings), /not on PATH.* write \.\/ours/);
});

test("a relative path needs a folder", () => {
  assert.throws(() => findBinary("bin/ours", { ...linux("bin/ours"), folder: undefined }), /no folder is open/);
});
