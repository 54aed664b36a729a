import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { UserError } from "../../components/common";

/** Contents by path. */
export type Files = Readonly<Record<string, string | Buffer>>;

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "flotilla-new-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** `path`, then each folder above it. */
export function upwardsFrom(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...upwardsFrom(dirname(path))];
}

/** Throws unless a project can be written to `folder`, an absolute path, with nothing lost. */
export function checkFolder(folder: string): void {
  const nearest = upwardsFrom(folder).findLast((path) => !existsSync(path) || !statSync(path).isDirectory());
  // `lstat` also sees a link that leads nowhere.
  if (nearest && lstatSync(nearest, { throwIfNoEntry: false })) {
    throw new UserError(`${nearest} is not a folder.\n  Name a new folder, or an empty one.`);
  }
  const [first] = nearest ? [] : readdirSync(folder).filter((name) => name !== ".git");
  if (first !== undefined) {
    throw new UserError(`${folder} is not empty: it has ${first}.\n  Name a new folder, or an empty one.`);
  }
  accessSync(nearest ? dirname(nearest) : folder, constants.W_OK);
}

/** Writes all of the files or none, and never over another. */
export function writeFiles(folder: string, files: Files): void {
  const made: string[] = [];
  try {
    for (const [name, content] of Object.entries(files)) {
      const path = join(folder, name);
      const newFolder = mkdirSync(dirname(path), { recursive: true });
      if (newFolder) made.push(newFolder);
      // Empty at first, so that a file counts as ours before a full disk can cut it short.
      writeFileSync(path, "", { flag: "wx" });
      made.push(path);
      writeFileSync(path, content);
    }
  } catch (cause) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw cause;
  }
}
