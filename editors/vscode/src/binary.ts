// Finding the binary that the setting regimen.path names.

import * as path from "node:path";

/** What a search depends on, apart from the setting. */
export interface Surroundings {
  readonly platform: NodeJS.Platform;
  /** The workspace's first folder. A window may have none. */
  readonly folder: string | undefined;
  readonly home: string;
  /** The value of the variable PATH. */
  readonly searchPath: string;
  readonly isFile: (file: string) => boolean;
}

const folderVariable = "${workspaceFolder}";

/** Returns the absolute path of the binary, or throws an error that says where it was expected. */
export function findBinary(untrimmed: string, surroundings: Surroundings): string {
  const { platform, isFile } = surroundings;
  function firstOf(files: string[], ifMissing: string): string {
    const found = files.map((file) => withExtension(file, platform)).find(isFile);
    if (found === undefined) {
      throw new Error(ifMissing);
    }
    return found;
  }

  const setting = untrimmed.trim();
  if (setting === "") {
    return firstOf(
      [...inVirtualEnvironment(surroundings), ...onPath("regimen", surroundings)],
      "There is no regimen in the workspace's .venv or on PATH. " +
        "Install it, or name the binary in the setting regimen.path.",
    );
  }
  const isBareName = pathsOf(platform).basename(setting) === setting;
  if (isBareName) {
    return firstOf(
      onPath(setting, surroundings),
      `The setting regimen.path names ${setting}, which is not on PATH. ` +
        `For a file in the workspace, write ./${setting} instead.`,
    );
  }
  const file = absolute(setting, surroundings);
  return firstOf([file], `The setting regimen.path names ${file}, but there is no such file.`);
}

function inVirtualEnvironment({ platform, folder }: Surroundings): string[] {
  if (folder === undefined) {
    return [];
  }
  const scripts = platform === "win32" ? "Scripts" : "bin";
  return [pathsOf(platform).join(folder, ".venv", scripts, "regimen")];
}

function onPath(name: string, { platform, searchPath }: Surroundings): string[] {
  const paths = pathsOf(platform);
  const entries = searchPath.split(paths.delimiter);
  // Windows allows quotes around an entry.
  const folders = platform === "win32" ? entries.map((entry) => entry.replaceAll('"', "")) : entries;
  // A relative entry would start at the editor's working directory, which the user did not choose.
  return folders.filter((folder) => paths.isAbsolute(folder)).map((folder) => paths.join(folder, name));
}

function absolute(setting: string, { platform, folder, home }: Surroundings): string {
  const paths = pathsOf(platform);
  if (paths.isAbsolute(setting)) {
    return setting;
  }
  const [first, ...rest] = setting.split(platform === "win32" ? /[\\/]/ : "/");
  if (first === "~") {
    return paths.join(home, ...rest);
  }
  if (folder === undefined) {
    throw new Error(`The setting regimen.path names ${setting} in the workspace, but no folder is open.`);
  }
  return first === folderVariable ? paths.join(folder, ...rest) : paths.join(folder, setting);
}

/** Adds what Windows needs at the end of a program's name, so that one setting serves a team on any system. */
function withExtension(file: string, platform: NodeJS.Platform): string {
  const lacksExtension = platform === "win32" && !file.toLowerCase().endsWith(".exe");
  return lacksExtension ? `${file}.exe` : file;
}

function pathsOf(platform: NodeJS.Platform): path.PlatformPath {
  return platform === "win32" ? path.win32 : path.posix;
}
