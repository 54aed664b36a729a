// Lets a clone run its sources: the command, the Pulumi program, the scripts and the tests.
// Types are stripped unchecked. For exact lines in a stack trace, set NODE_OPTIONS=--enable-source-maps.
const { hash } = require("node:crypto");
const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { basename, join } = require("node:path");
const { version } = require("esbuild/package.json");
require("./defer-imports.js");

const CACHE = join(__dirname, "..", "node_modules", ".cache", "flotilla");

// From Node 22 on, this also keeps what V8 compiles, for the dependencies too.
require("node:module").enableCompileCache?.(join(CACHE, "v8"));

function keep(file, code) {
  // Renamed into place, so that another process never reads half of it.
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(draft, code);
    renameSync(draft, file);
  } catch {
    // A checkout that cannot be written is only slower.
  }
}

function compiled(file) {
  const source = readFileSync(file, "utf8");
  const options = {
    loader: "ts",
    format: "cjs",
    target: "node20",
    sourcefile: basename(file),
    sourcemap: process.sourceMapsEnabled && "inline",
    tsconfigRaw: { compilerOptions: { strict: true } },
  };
  // Named by all that decides the result, so an entry cannot be stale.
  const cached = join(CACHE, hash("sha256", JSON.stringify([version, options, source])));
  if (existsSync(cached)) return readFileSync(cached, "utf8");
  const { code } = require("esbuild").transformSync(source, options);
  keep(cached, code);
  return code;
}

require.extensions[".ts"] = (module, file) => module._compile(compiled(file), file);
