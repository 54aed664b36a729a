import type { Hazard } from "../findings/stacks";
import type { Report } from "../report";
import type { Section } from "./layout";
import { code, row, shortList, tableHead } from "./text";

const RETIRE = "Deploy `retire: true` first, or `retire: dead`, and remove the entry after that.";

function describeHazard({ kind, clusters, from = "", to = "" }: Hazard): string {
  const names = shortList(clusters);
  const command = `flotilla move ${clusters.length === 1 ? clusters[0] : "--all"}`;
  return {
    move: `- **Needs a move:** ${names} from stack ${code(from)} to ${code(to)}. Both refuse to run until you have run ${code(command)}.`,
    dropped: `- **Removed without being retired:** ${names}. Stack ${code(from)} refuses to run while it holds their objects. ${RETIRE}`,
    vanished: `- **A group vanishes:** stack ${code(from)} still holds ${names}, and the fleet refuses to run. ${RETIRE}`,
    "lock-out": `- **May lock you out of** ${names}. The hub's new key or endpoint cuts their links. If Pulumi reaches them only through the mesh, it could not tell them, and the preflight refuses. Point their kubeconfigs at another route for this run.`,
  }[kind];
}

export function hazardsSection({ hazards }: Report): Section {
  return { title: "Before you deploy", items: hazards.map(describeHazard) };
}

/** Only if there is more than one step. */
export function orderSection({ order }: Report): Section {
  return {
    title: "Order",
    lead: tableHead(["Wave", "Stack", "Clusters that change"]),
    items:
      order.length > 1 ? order.map(({ wave, stack, clusters }) => row([wave, code(stack), shortList(clusters)])) : [],
  };
}
