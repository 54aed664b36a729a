import assert from "node:assert/strict";
import { mapValues } from "../../../components/common";
import { ALICE, east, edge, hub } from "../../support/mesh";
import { assertRefused, manifest, planOf, problemsOf } from "../../support/offline";

/** Each case is a title, the clusters besides the usual hub, the error's path below `clusters`, and its text. */
export function refuses(cases, stack = {}) {
  for (const [title, clusters, path, pattern] of cases) {
    it(`refuses ${title}`, () =>
      assertRefused(
        { clusters: { hub: hub(), ...clusters }, secrets: { key: "v1" }, ...stack },
        `clusters.${path}`,
        pattern,
      ));
  }
}

export async function assertWarnings(clusters, paths = [], stack = {}) {
  const problems = await problemsOf({ clusters: { hub: hub(), ...clusters }, ...stack });
  const found = problems.map(({ severity, path }) => `${severity} ${path}`);
  assert.deepEqual(
    found,
    paths.map((path) => `warning clusters.${path}`),
    problems.map(({ text }) => text).join("\n"),
  );
}

export const ranges = (network, kilo = {}) => east(kilo, { network });
export const dialledAt = (endpoint, kilo = {}) => east({ gateway: { node: "east-1", endpoint }, ...kilo });
export const withNode = (kilo, name = "edge-2") =>
  edge({}, { nodes: { "edge-1": {}, "edge-2": {}, [name]: { kilo } } });
export const lone = (kilo, rest = {}) => ({ lone: { context: "lone", kilo, ...rest } });
export const laptop = { publicKey: ALICE.publicKey, allowedIps: ["10.5.0.1/32"] };
export const withLaptop = (peer) => ({ hub: hub({ peers: { laptop: { ...laptop, ...peer } } }) });

/** Each problem of these clusters alone, as its severity, its code and its path below `clusters`. */
export async function findings(clusters) {
  const problems = await problemsOf({ clusters });
  return problems.map(({ severity, code, path }) => `${severity} ${code} ${path.replace("clusters.", "")}`);
}

/** The pod of a DaemonSet, in a stack of one cluster that has no problem. */
export async function podIn(clusters, name = "kilo") {
  const { recording, warnings } = await planOf({ clusters });
  assert.deepEqual(warnings, []);
  return manifest(recording, "DaemonSet", name).spec.template.spec;
}

export const flagsOf = (pod) => Object.fromEntries(pod.containers[0].args.map((arg) => arg.slice(2).split("=")));
export const nodesWith = (nodes) => ({ nodes: mapValues(nodes, (kilo) => ({ kilo })) });
