import assert from "node:assert/strict";
import { problemsOf } from "../../support/offline";
import { stackWith, templateOf } from "./fixtures";

/** The problems of this `conf`, besides that it may set no queue option. */
export async function confProblems(conf, more = {}, cluster = {}) {
  const problems = await problemsOf(stackWith({ conf, ...more }, cluster));
  return problems.filter(({ code, path }) => path.includes(".conf") && code !== "nova-no-queue-options");
}

/** Asserts that this `conf` has one problem. */
export async function assertOnly(conf, code, pattern, more = {}) {
  const problems = await confProblems(conf, more);
  assert.deepEqual(
    problems.map((each) => each.code),
    [code],
    problems.map(({ text }) => text).join("\n"),
  );
  assert.match(problems[0].text, pattern);
}

/** `{ "a.b": 1 }` as `{ a: { b: 1 } }`. */
export function sections(options) {
  const conf = {};
  for (const [name, value] of Object.entries(options)) {
    const [section, key] = name.split(".");
    conf[section] = { ...conf[section], [key]: value };
  }
  return conf;
}

/** Where the scheduler has an empty volume, besides /tmp. Its init container must have the same. */
export function emptyFolders(recording) {
  const { volumes, containers, initContainers } = templateOf(recording).spec;
  const [own, waits] = [containers[0], initContainers[0]].map(({ volumeMounts }) =>
    volumeMounts
      .filter(({ name }) => name !== "tmp" && volumes.some((volume) => volume.name === name && volume.emptyDir))
      .map(({ mountPath }) => mountPath),
  );
  assert.deepEqual(waits, own);
  return own;
}

export const OWN_IMAGE = { images: { overrides: { novaScheduler: { repository: "registry.example.com/our/nova" } } } };

export function withVolume(mountPath, source = { configMap: { name: "ours" } }) {
  return { volumes: [{ name: "ours", ...source }], volumeMounts: [{ name: "ours", mountPath }] };
}
