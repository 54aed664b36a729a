import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Volume, VolumeMount } from "./workload";

/** A volume, and where a container sees it. */
export interface Mounted {
  readonly volume: Volume;
  readonly mounts: readonly VolumeMount[];
}

export function mounted(volume: Volume, at: string | readonly string[], readOnly?: boolean): Mounted {
  return { volume, mounts: [at].flat().map((mountPath) => ({ name: volume.name, mountPath, readOnly })) };
}

type HostPath = { path: string; type?: string; at?: string | readonly string[]; readOnly?: boolean };

/** A file or folder of the node, mounted at the same path unless `at` is given. */
export function fromHost(name: string, { path, type, at = path, readOnly }: HostPath): Mounted {
  return mounted({ name, hostPath: { path, type } }, at, readOnly);
}

/** Where pods see their component's scripts. */
export const SCRIPTS_FOLDER = "/opt/flotilla";

/** The data of a ConfigMap with these files from the folder `scripts` of a component. */
export function readScripts(component: string, names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(component, "scripts", name), "utf8")]));
}
