/** For unit tests: stacks and components as recorded. A `config` has the `flotilla:` keys without that prefix. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { formatPath, ProblemsError, USUAL_PROJECT } from "../../components/common";
import { plan } from "../../fleet/plan";
import { record } from "../../fleet/recording/record";
import { isObject } from "../../fleet/recording/recording";

export const ROOT = join(__dirname, "..", "..");

/** `secrets` maps the entries of `flotilla:secrets` to a tag that stands for their value. */
export function sourcesOf({ secrets = {}, ...data }) {
  return { stackName: "test", layers: [{ data, placeOf: () => undefined }], secrets, problems: [] };
}

export function planOf(config) {
  return plan(sourcesOf(config));
}

/** Every error and warning, as `{ severity, path, cause, fix, text }` with the path as text. */
export async function problemsOf(config) {
  const problems = await planOf(config).then(
    ({ warnings }) => warnings,
    (cause) => {
      if (cause instanceof ProblemsError) return cause.problems;
      throw cause;
    },
  );
  return problems.map((each) => ({ ...each, path: formatPath(each.path), text: `${each.cause} ${each.fix}` }));
}

/** Asserts that the stack has exactly one error, at `path`, whose cause and fix together match `pattern`. */
export async function assertRefused(config, path, pattern) {
  const errors = (await problemsOf(config)).filter(({ severity }) => severity === "error");
  assert.deepEqual(
    errors.map((each) => each.path),
    [path],
    errors.map(({ text }) => text).join("\n"),
  );
  assert.match(errors[0].text, pattern);
}

/** Records one component: `recordComponent(() => new KiloMesh("a/kilo", args))`. */
export function recordComponent(build, stack = "test") {
  return record(stack, { next: () => ({ done: true, value: build() }) }, USUAL_PROJECT);
}

/** The recorded manifests of a kind, optionally on one cluster. */
export function manifests(recording, kind, clusterId?) {
  return recording.resources
    .filter(
      (each) => isObject(each) && each.inputs.kind === kind && (!clusterId || each.name.startsWith(`${clusterId}/`)),
    )
    .map(({ inputs }) => inputs);
}

/** The one recorded manifest of that kind and name. */
export function manifest(recording, kind, name, clusterId?) {
  const found = manifests(recording, kind, clusterId).filter(({ metadata }) => metadata.name === name);
  assert.equal(found.length, 1, `${found.length} of ${kind} ${name}`);
  return found[0];
}

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** A temporary folder with these files, removed at exit. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "flotilla-test-"));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The text of each YAML file below a folder, by its path. */
export function yamlFilesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".yaml"));
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

export function stackFileText(config) {
  return stringify(
    { config: Object.fromEntries(Object.entries(config).map(([key, value]) => [`flotilla:${key}`, value])) },
    { version: "1.1" },
  );
}

const NO_LOGIN = { PULUMI_HOME: "/dev/null", PULUMI_BACKEND_URL: "file:///dev/null", PULUMI_SKIP_UPDATE_CHECK: "true" };

/** Runs the real command, with no kubeconfig and no Pulumi login unless `env` gives one. */
export function flotilla(args, { cwd = ROOT, env = {} } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(ROOT, "bin", "flotilla.js"), ...args], {
    cwd,
    env: { ...process.env, KUBECONFIG: "/dev/null", ...NO_LOGIN, ...env },
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return { status, stdout, stderr };
}
