import { error, type Problem, type Problems, tolerates } from "../../common";
import type { Flavor, Topology } from "../schema/flavors";
import { warning } from "../warnings";
import { checkRepeats } from "./values";

const MOST_NODE_LABELS = 8;
const HOST_LABEL = "kubernetes.io/hostname";

function* checkTaints({ nodeTaints, tolerations }: Flavor): Problems {
  for (const [index, taint] of nodeTaints.entries()) {
    const idle = (why: string, fix: string): Problem =>
      warning("kueue-taint-without-effect", ["nodeTaints", index], `This taint keeps no job out, because ${why}.`, fix);
    if (taint.effect === "PreferNoSchedule")
      yield idle("Kueue ignores the effect PreferNoSchedule", "To keep jobs out, use NoSchedule. Otherwise remove it.");
    else if (tolerations.some((each) => tolerates(each, taint)))
      yield idle(
        "the flavor's own tolerations give every job a toleration of it",
        "To keep jobs out, remove that toleration. To let all in, remove this taint.",
      );
  }
}

export function* checkFlavor(flavor: Flavor): Problems {
  const { nodeLabels, nodeTaints, topologyName } = flavor;
  const labels = Object.keys(nodeLabels).length;
  if (labels > MOST_NODE_LABELS) {
    const fix = "Keep those that tell this flavor's nodes from the others.";
    yield error("too-large", ["nodeLabels"], `This has ${labels} labels, and Kueue allows ${MOST_NODE_LABELS}.`, fix);
  }
  if (topologyName !== undefined && labels === 0)
    yield error("missing-key", ["topologyName"], "A flavor with a topology needs a node label.", "Add nodeLabels.");
  const taints = nodeTaints.map(({ key, effect }) => `${key}:${effect}`);
  yield* checkRepeats("nodeTaints", taints);
  yield* checkTaints(flavor);
}

export function* checkTopology({ levels }: Topology): Problems {
  const labels = levels.map(({ nodeLabel }) => nodeLabel);
  yield* checkRepeats("levels", labels);
  const host = labels.lastIndexOf(HOST_LABEL);
  if (host >= 0 && host < labels.length - 1)
    yield error("invalid-value", ["levels", host], "No level is narrower than a host.", "Move this one to the end.");
}
