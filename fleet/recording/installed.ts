/** What is known of a release that installs one of Flotilla's prerequisites, without a look inside its chart. */
import { apiGroupOf, type Requirement } from "../../components/common";
import { type Manifest, podOf, type RecordedObject, type RecordedResource } from "./recording";
import type { RecordedRelease } from "./releases";

/** The release's Deployment, under the release's own logical name. It is empty for any other release. */
export function foreseenIn(release: RecordedResource): RecordedObject[] {
  const { installs, origin, interrupts } = release.traits ?? {};
  if (!installs) return [];
  const [inputs, options] = [installs.deployment as Manifest, { dependsOn: [] }];
  return [
    { type: "kubernetes:apps/v1:Deployment", name: release.name, inputs, options, traits: { origin, interrupts } },
  ];
}

/** All that is known to be inside a release. */
export function knownIn(release: RecordedRelease): readonly RecordedObject[] {
  return release.contents ?? foreseenIn(release);
}

/** The release that brings a required API or namespace. */
export function installerOf(
  requirement: Requirement,
  releases: readonly RecordedRelease[],
): RecordedRelease | undefined {
  return releases.find(({ inputs, traits: { installs } = {} }) =>
    requirement.type === "api"
      ? installs?.apiGroup === apiGroupOf(requirement)
      : installs && requirement.kind === "Namespace" && requirement.name === inputs.namespace,
  );
}

/** True if the release's webhooks could refuse the object, or its pods. */
export function isGuardedBy({ traits }: RecordedRelease, object: RecordedObject): boolean {
  const guards = traits?.installs?.guards ?? [];
  const { inputs } = object;
  return (
    guards.includes(`${inputs.kind}.${apiGroupOf(inputs)}`) || (guards.includes("Pod.") && podOf(object) !== undefined)
  );
}

function minorOf(version: string): [major: number, minor: number] | undefined {
  const [, major, minor] = /^v?(\d+)\.(\d+)\.\d/.exec(version) ?? [];
  return major === undefined ? undefined : [Number(major), Number(minor)];
}

/** Why the program cannot go from one version to the other in one step. Each minor version migrates what the last stored. */
export function faultOfUpgrade(from: string, to: string): { cause: string; fix: string } | undefined {
  const [old, fresh] = [minorOf(from), minorOf(to)];
  if (!old || !fresh) return undefined;
  const steps = old[0] === fresh[0] ? fresh[1] - old[1] : fresh[0] > old[0] ? fresh[1] + 1 : -1;
  if (steps < 0) {
    const cause = `cannot go back from ${from} to ${to}, which may not read what ${from} has stored`;
    return { cause, fix: `Set version to ${from.replace(/^v/, "")}, or to another of ${old.join(".")}.` };
  }
  if (steps <= 1) return undefined;
  const fix = `Set version to one of ${old[0]}.${old[1] + 1} and deploy that first.`;
  return { cause: `cannot go from ${from} to ${to}, which skips a minor version`, fix };
}
