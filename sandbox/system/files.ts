import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Writes a file that only its owner can read, and that no reader sees half written. */
export function writePrivate(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}.draft`;
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, file);
}

export function writeJson(file: string, value: unknown): void {
  writePrivate(file, JSON.stringify(value));
}

/** Reads a file that `writeJson` wrote. A power cut can leave one empty, which counts as missing. */
export function readJson<T>(file: string): T | undefined {
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  return text ? (JSON.parse(text) as T) : undefined;
}

export function replaceLink(target: string, link: string): void {
  mkdirSync(dirname(link), { recursive: true, mode: 0o700 });
  rmSync(link, { force: true });
  symlinkSync(target, link);
}
