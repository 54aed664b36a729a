#!/usr/bin/env node
const { existsSync } = require("node:fs");
const { join } = require("node:path");

function hasDependencies() {
  try {
    return Boolean(require.resolve("esbuild/package.json"));
  } catch {
    return false;
  }
}

if (!hasDependencies()) {
  console.error(`Flotilla's dependencies are not installed. In ${join(__dirname, "..")}, run: npm ci`);
  process.exit(1);
}

// The package holds no sources. A clone does, and never runs a dist/ that may be older than they are.
if (existsSync(join(__dirname, "..", "cli", "main.ts"))) {
  require("./load-typescript.js");
  require("../cli/main.ts");
} else {
  require("./defer-imports.js");
  require("../dist/bin/flotilla.js");
}
