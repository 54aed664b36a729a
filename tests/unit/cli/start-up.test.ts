import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, ROOT } from "../../support/offline";

const HEAVY = ["typescript", "@npmcli/arborist"];

/** Runs a script after the loader. Gives what it prints, and the files that are loaded by its end. */
function run(script, args = [], cwd = ROOT) {
  const file = join(folderWith(), "script.js");
  writeFileSync(
    file,
    `process.on("exit", () => console.error(JSON.stringify(Object.keys(require.cache))));\n${script}`,
  );
  const argv = ["--require", join(ROOT, "bin", "load-typescript.js"), file, ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, argv, { cwd, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  const loaded = JSON.parse(stderr.trimEnd().split("\n").at(-1));
  return {
    stdout,
    loaded,
    heavy: HEAVY.filter((name) => loaded.some((each) => each.includes(`node_modules/${name}/`))),
  };
}

const required = (...path) => `require(${JSON.stringify(join(ROOT, ...path))})`;

describe("the start of a process", () => {
  it("loads one command, and neither a compiler nor npm", () => {
    const { loaded, heavy } = run(required("bin", "flotilla.js"), ["images"]);
    assert.deepEqual(heavy, []);
    assert.deepEqual(
      loaded.filter((each) => each.includes("cli/commands/")),
      [join(ROOT, "cli", "commands", "images.ts")],
    );
  });

  it("leaves Pulumi able to serialize a function, as a dynamic provider needs", () => {
    const script = `
      const { runtime } = ${required("node_modules", "@pulumi", "pulumi")};
      const captured = 41;
      (async () => {
        const { text } = await runtime.serializeFunction(() => captured + 1);
        const exports = {};
        new Function("exports", text)(exports);
        console.log(exports.handler(), [...(await runtime.computeCodePaths()).keys()].join());
      })();`;
    const project = folderWith({
      "package.json": JSON.stringify({ name: "project", dependencies: { own: "1.0.0" } }),
      "node_modules/own/package.json": JSON.stringify({ name: "own", version: "1.0.0" }),
    });
    const { stdout, heavy } = run(script, [], project);
    assert.equal(stdout, "42 node_modules/own\n");
    assert.deepEqual(heavy, HEAVY);
  });
});
