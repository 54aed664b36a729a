/** What the scheduler's pod has that `conf` may rely on. */
import { isUpstream, mergeOptions } from "../common";
import type { Settings } from "./args";
import { imageOf } from "./pinned-image";

export interface UserMount {
  readonly path: string;
  readonly isReadOnly: boolean;
  /** It starts with no folder or file in it. */
  readonly isEmpty: boolean;
}

/** True for the folder itself too. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.replace(/\/?$/, "/"));
}

export function hasStockImage(settings: Settings): boolean {
  return isUpstream(settings.images, "novaScheduler", imageOf(settings));
}

function userMounts(settings: Settings): UserMount[] {
  const { volumes = [], volumeMounts = [] } = mergeOptions(settings.workloadDefaults, settings);
  return volumeMounts.map(({ name, mountPath, readOnly }) => {
    const { configMap, secret, emptyDir, persistentVolumeClaim, csi } =
      volumes.find((each) => each.name === name) ?? {};
    const isReadOnly = Boolean(readOnly || configMap || secret || (persistentVolumeClaim ?? csi)?.readOnly);
    return { path: mountPath, isReadOnly, isEmpty: emptyDir !== undefined };
  });
}

/** The innermost of the user's own mounts that holds the path. */
export function mountOver(settings: Settings, path: string): UserMount | undefined {
  const holding = userMounts(settings).filter((mount) => isWithin(path, mount.path));
  return holding.sort((a, b) => b.path.length - a.path.length)[0];
}

/** Whether Python could find modules that the stock image lacks. */
export function mayHaveOwnCode(settings: Settings): boolean {
  const { env = [] } = mergeOptions(settings.workloadDefaults, settings);
  const hasSearchPath = env.some(({ name }) => name === "PYTHONPATH");
  const bringsCode = ({ path }: UserMount): boolean => hasSearchPath || /\/(site|dist)-packages(\/|$)/.test(path);
  return !hasStockImage(settings) || userMounts(settings).some(bringsCode);
}
