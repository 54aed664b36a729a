/** The files of a project's program, and the packages that they import. Nothing here runs any of them. */
import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import { build, type Plugin, transform } from "esbuild";

export interface Sources {
  /** A digest of each file, by its path from the project's folder. */
  readonly files: Readonly<Record<string, string>>;
  /** What they import besides Flotilla's fleet, such as `@pulumi/kubernetes` or `node:fs`. */
  readonly imports: readonly string[];
}

/** A recording shows all that these do. */
const RECORDED_EXPORTS = ["flotilla/fleet", "flotilla/register"];
const RECORDED_FILES = /[\\/](fleet[\\/]index\.ts|bin[\\/]load-typescript\.js)$/;
const CODE = /\.[cm]?[jt]sx?$/;

/** The same files, in a clone of Flotilla. */
function isRecorded(file: string): boolean {
  return RECORDED_FILES.test(file) && existsSync(join(file, "..", "..", "bin", "flotilla.js"));
}

const stopAtFlotilla: Plugin = {
  name: "stop-at-flotilla",
  setup: ({ onLoad }) =>
    onLoad({ filter: RECORDED_FILES }, ({ path }) => (isRecorded(path) ? { contents: "module.exports = {}" } : null)),
};

export function digestOf(text: string): string {
  // Git may check a file out with either line ending.
  return hash("sha256", text.replaceAll("\r\n", "\n")).slice(0, 16);
}

/** The file itself, or those in a folder. */
export function filesAt(path: string): string[] {
  if (statSync(path).isFile()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => !/^(\.|node_modules$)/.test(entry.name) && (entry.isFile() || entry.isDirectory()))
    .flatMap(({ name }) => filesAt(join(path, name)));
}

/** A program may read files. These are the ones that its texts name, as in `"team.yaml"` or `"manifests/*.yaml"`. */
function filesNamedIn(code: string, file: string, folder: string): string[] {
  const texts = Array.from(
    code.matchAll(/(?<!from|import|import\(|require\()["`}]\/?([\w.][\w./@ -]{0,200})/g),
    ([, text = ""]) => text,
  );
  const paths = texts.flatMap((text) => [folder, dirname(file)].map((start) => resolve(start, text)));
  const holdsProgram = (path: string): boolean =>
    `${file}${sep}`.startsWith(path.endsWith(sep) ? path : `${path}${sep}`);
  return paths
    .filter((path) => !holdsProgram(path) && !path.includes("node_modules") && existsSync(path))
    .flatMap(filesAt);
}

/** Gives nothing if an import cannot be followed. `entries` are as in a `require` in that folder. */
export async function sourcesOf(folder: string, entries: readonly string[]): Promise<Sources | undefined> {
  const stdin = { contents: entries.map((entry) => `require(${JSON.stringify(entry)});`).join(""), resolveDir: folder };
  const options = { bundle: true, write: false, metafile: true, platform: "node", packages: "external" } as const;
  const built = await build({
    ...options,
    stdin,
    absWorkingDir: folder,
    plugins: [stopAtFlotilla],
    logLevel: "silent",
  }).catch(() => undefined);
  if (!built) return undefined;
  const { inputs } = built.metafile;
  const imports = Object.values(inputs)
    .flatMap((input) => input.imports)
    .filter(({ external, path }) => external && !RECORDED_EXPORTS.includes(path) && !/^[.<]/.test(path))
    .map(({ path }) =>
      isBuiltin(path) ? path.replace(/^(node:)?/, "node:") : path.replace(/^((@[^/]+\/)?[^/]+).*/, "$1"),
    );
  const modules = Object.keys(inputs)
    .map((name) => resolve(folder, name))
    .filter((file) => existsSync(file) && !isRecorded(file));
  const texts = new Map<string, string>();
  for (const file of modules) {
    const text = readFileSync(file, "utf8");
    // Without its comments, types and layout.
    const loader = /\.[cm]?ts$/.test(file) ? "ts" : "tsx";
    const code = CODE.test(file) ? (await transform(text, { loader, minifyWhitespace: true })).code : text;
    texts.set(file, code);
    // Without an import, it can read nothing.
    for (const named of imports.length > 0 && CODE.test(file) ? filesNamedIn(code, file, folder) : [])
      if (!modules.includes(named)) texts.set(named, readFileSync(named, "latin1"));
  }
  const files = Array.from(texts, ([file, text]) => [relative(folder, file).replaceAll(sep, "/"), digestOf(text)]);
  return { files: Object.fromEntries(files), imports: [...new Set(imports)].sort() };
}
