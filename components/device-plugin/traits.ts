import type * as pulumi from "@pulumi/pulumi";
import { asWorkload, type Traits } from "../common";
import type { Daemon, Settings } from "./args";
import { CONFIG_LABEL, configsOf, defaultConfigOf, MPS_LABEL, type Usage } from "./usage";

/** The label that the MPS daemon waits for, on the nodes whose config uses MPS. */
function mpsLabel(settings: Settings): Traits["bringsLabels"] {
  const sharing = [...configsOf(settings)].filter(([, { sharing }]) => sharing?.mps).map(([name]) => name);
  const values = sharing.some((name) => name === defaultConfigOf(settings)) ? ["", ...sharing] : sharing;
  const where = settings.existingConfigMap === undefined ? { label: CONFIG_LABEL, values } : undefined;
  return { labels: { [MPS_LABEL]: "true" }, where, everywhere: settings.mps?.labelledElsewhere };
}

export function daemonTraits(settings: Settings, { mps }: Usage, daemon: Daemon): pulumi.ResourceOptions {
  const bringsLabels =
    mps && daemon === (settings.mps?.labelledElsewhere ? "mps" : "gfd") ? mpsLabel(settings) : undefined;
  if (daemon === "plugin") return asWorkload("New GPU pods wait on each node in turn. Running ones keep their GPUs.");
  if (daemon === "gfd") return asWorkload("Nothing stops; GPU labels are rewritten.", { bringsLabels });
  // Only the user's own ConfigMap knows which nodes use MPS.
  const standsBy = settings.existingConfigMap === undefined || "unforeseen";
  return asWorkload("**Pods that share a GPU through MPS lose their server.**", { bringsLabels, standsBy });
}
