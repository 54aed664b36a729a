/** Workload options with which a pod is admitted, but one of its containers cannot start or do its work. */
import {
  error,
  IMAGES,
  isOlderThan,
  isUpstream,
  type MergedOptions,
  mergedOptions,
  type Problem,
  type Problems,
  type SecurityContext,
} from "../common";
import { WORK_FOLDER } from "./agents";
import type { Settings } from "./args";
import { DATA_FOLDER, EJABBERD_CAPABILITY, RUN_FOLDER } from "./servers";

/** The folders that each workload writes to, by the name of the volume there. */
const WRITTEN: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  agent: { work: WORK_FOLDER },
  clusterAgent: { work: WORK_FOLDER },
  ejabberd: { run: RUN_FOLDER, data: DATA_FOLDER },
};

/** Whether the main container is root, and has either all of `/sys` or a folder of the node. */
export function mayWriteToNode(settings: Settings, workload: string): boolean {
  const { securityContext, podSecurityContext, volumes = [] } = mergedOptions(settings, [[], [workload]]).options;
  const { runAsUser, privileged }: SecurityContext = { ...podSecurityContext, ...securityContext };
  return runAsUser === 0 && (privileged === true || volumes.some(({ hostPath }) => hostPath));
}

/** `securityContext` reaches only the main containers, so ejabberd's init container runs as its pod says. */
function* checkRoot(workload: string, { options, locate }: MergedOptions): Problems {
  const { securityContext: own, podSecurityContext: pod } = options;
  const isRefused = ({ runAsUser, runAsNonRoot = true }: SecurityContext): boolean => runAsUser === 0 && runAsNonRoot;
  if (isRefused({ ...pod, ...own })) {
    const level = own?.runAsUser === 0 ? "securityContext" : "podSecurityContext";
    const cause = "The pod has runAsNonRoot, so the kubelet would not start it as root.";
    yield error(
      "cannot-start",
      locate(level, "runAsUser"),
      cause,
      `Add runAsNonRoot: false to ${own?.runAsNonRoot ? "securityContext" : level}.`,
    );
  } else if (workload === "ejabberd" && isRefused({ ...pod })) {
    const cause = "ejabberd's pod has runAsNonRoot, so the kubelet would not start its init container as root.";
    const fix = "Add runAsNonRoot: false to podSecurityContext.";
    yield error("cannot-start", locate("podSecurityContext", "runAsUser"), cause, fix);
  }
}

/** A list of the user's replaces ours, and a runtime applies a capability's own drop last. */
function* checkEjabberdCapability({ images }: Settings, { options, locate }: MergedOptions): Problems {
  const { name, since } = EJABBERD_CAPABILITY;
  const { privileged, capabilities } = options.securityContext ?? {};
  if (privileged || !isUpstream(images, "ejabberd", IMAGES.ejabberd) || isOlderThan(images, "ejabberd", since)) return;
  const has = (list: readonly string[], wanted: string): boolean => list.some((each) => each.toUpperCase() === wanted);
  const { add = [name], drop = ["ALL"] } = capabilities ?? {};
  const cause = `ejabberd's program cannot be executed without the capability ${name}, even on a high port.`;
  const refuse = (list: string, fix: string): Problem =>
    error("cannot-start", locate("securityContext", "capabilities", list), cause, fix);
  if (has(drop, name)) yield refuse("drop", `Leave ${name} out of this list, at least for ejabberd.`);
  else if (has(drop, "ALL") && !has(add, name)) yield refuse("add", `Put ${name} in this list, at least for ejabberd.`);
}

/** A mount or a volume of the user's replaces ours of the same path or name. */
function* checkWritable(workload: string, { options, locate }: MergedOptions): Problems {
  const { volumes = [], volumeMounts = [] } = options;
  const isReadOnly = (name: string): boolean =>
    volumes.some((each) => each.name === name && (each.configMap ?? each.secret) !== undefined);
  for (const [volume, folder] of Object.entries(WRITTEN[workload] ?? {})) {
    const mount = volumeMounts.find(({ mountPath }) => mountPath === folder);
    if (!mount?.readOnly && !isReadOnly(mount?.name ?? volume)) continue;
    const cause = `This makes ${folder} read-only, and ${workload} must write there.`;
    const fix = mount ? "Mount it at another path." : `Give the volume "${volume}" another name.`;
    yield error("cannot-start", mount ? locate("volumeMounts") : locate("volumes"), cause, fix);
  }
}

export function checkStart(settings: Settings, workload: string, merged: MergedOptions): Problem[] {
  return [
    ...checkRoot(workload, merged),
    ...(workload === "ejabberd" ? checkEjabberdCapability(settings, merged) : []),
    ...checkWritable(workload, merged),
  ];
}
