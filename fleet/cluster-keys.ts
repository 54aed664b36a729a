/** The keys that every cluster has. */
import { z } from "zod";
import {
  annotations,
  cidr,
  dnsLabel,
  dnsSubdomain,
  FIRST_GENERATION,
  generation,
  type Images,
  labels,
  mapValues,
  matching,
  patches,
  readinessPolicy,
  refusal,
  scalarText,
  taint,
  withDefault,
  workloadOptions,
} from "../components/common";
import { fleetImagesFor } from "./logins/schema";

export const REQUEST_TIMEOUT_SECONDS = 15;

/** As an `apiServer`: the gateway's WireGuard address. */
export const MESH = "mesh";

/** Several lines, JSON or a long run of base64: a file's contents, which later messages would quote as a name. */
const CONTENTS = /\n|^\s*\{.*:|(^|\/)[^/]{256}/;

function nameOf(what: string, example: string): z.ZodString {
  const cause = `This must be ${what}, but it has a line break or looks like a file's contents.`;
  return z
    .string()
    .min(1)
    .refine((name) => !CONTENTS.test(name), refusal(cause, `Write it as ${example}, without fromFile.`));
}

const NOT_A_SOURCE = refusal(
  "This must say where the kubeconfig is, but it is text.",
  "Write it as { path: FILE } or { secret: NAME }, without fromFile.",
);

const kubeconfigSource = z
  .strictObject(
    {
      path: nameOf("a path", "path: FILE")
        .optional()
        .describe("A file. A relative path starts at the project's folder, and `~/` at the home folder."),
      secret: nameOf("a secret's name", "secret: NAME")
        .optional()
        .describe("The entry of `flotilla:secrets` that holds the kubeconfig."),
      stack: nameOf("a stack's name", "stack: ORG/PROJECT/STACK")
        .optional()
        .describe("Another Pulumi stack, as `organization/project/stack`."),
      output: nameOf("an output's name", "output: NAME")
        .optional()
        .describe("That stack's output that holds the kubeconfig."),
    },
    { error: ({ input }) => (typeof input === "string" ? NOT_A_SOURCE : undefined) },
  )
  .refine(
    (source) => ["path", "secret", "output,stack"].includes(Object.keys(source).sort().join()),
    refusal(
      "A kubeconfig has one source.",
      "Give path, or secret, or stack with output. null removes an inherited key.",
    ),
  );

/** The codes are checked later, against the warnings of all features. */
export const accept = z.union([z.array(z.string()), z.record(z.string(), z.union([z.string().min(1), z.boolean()]))]);

export type Accept = z.output<typeof accept>;

const network = z.strictObject({
  podCidr: cidr.optional().describe("The range of all pods, as the cluster was installed."),
  serviceCidr: cidr.optional().describe("The range of all Services, as the cluster was installed."),
  wireguardCidr: cidr.optional().describe("A free range for this cluster's WireGuard addresses."),
  nodeCidrs: z.array(cidr).optional().describe("The ranges of the nodes' private addresses."),
});

const taints = z
  .array(taint)
  .default([])
  .describe("The taints that it has. They inform checks and the sandbox, and are never applied.");

const node = z.strictObject({
  labels: labels.default({}).describe("Labels that Flotilla sets on the node."),
  annotations: annotations.default({}).describe("Annotations that Flotilla sets on the node."),
  taints,
});

const nodePool = z.strictObject({ labels: labels.default({}).describe("The labels that its nodes have."), taints });

/** The features add their images, their keys of a node and their credentials. */
export function clusterShapeFor(
  images: Images,
  nodeKeys: z.ZodRawShape,
  credentials: Readonly<Record<string, { description: string }>>,
) {
  const rotate = z.strictObject(
    mapValues(credentials, ({ description }) => generation.optional().describe(description)),
  );
  return {
    id: dnsLabel
      .optional()
      .describe(
        "Goes into logical names; by default the cluster's name. To rename a cluster, set this to its old name.",
      ),
    role: z.enum(["hub", "spoke"]).default("spoke").describe("A fleet has at most one hub."),
    profiles: z
      .array(z.string().min(1))
      .default([])
      .describe("Entries of `flotilla:profiles`, merged in order beneath the cluster's own keys."),
    vars: z
      .record(z.string(), scalarText())
      .optional()
      .describe(
        `Values for \`\${vars.NAME}\` in the cluster's keys and values. With this key, \`\${cluster.name}\` is filled in too.`,
      ),
    group: dnsLabel.optional().describe("Puts a spoke into the Pulumi stack `<fleet>.<group>`."),
    context: nameOf("a context's name", "context: NAME").describe("The kubeconfig context that leads to the cluster."),
    kubeconfig: kubeconfigSource
      .optional()
      .describe("Where that context is. By default `$KUBECONFIG`, else `~/.kube/config`."),
    uid: matching("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "a UID", "Copy it from: flotilla init --context CONTEXT")
      .optional()
      .describe(
        "The UID of the cluster's `kube-system` namespace. The preflight refuses a context that leads elsewhere. By default, the one that the last `up` saw.",
      ),
    requestTimeoutSeconds: z
      .int()
      .min(1)
      .max(3600)
      .default(REQUEST_TIMEOUT_SECONDS)
      .describe(
        "How long the preflight, the provider and `flotilla` wait for each answer of the cluster's API server.",
      ),
    wave: z.int().min(0).default(1).describe("A cluster changes only once the workloads of all lower waves are ready."),
    retire: z
      .union([z.boolean(), z.literal("dead")])
      .default(false)
      .describe(
        "The step before removing the entry. `true` takes everything off the cluster; `dead` forgets it without contacting it.",
      ),
    apiServer: matching(`${MESH}|https://[^\\s@]+`, "an https address", `Write it as https://host:port, or ${MESH}.`)
      .refine(
        (address) => address === MESH || URL.canParse(address),
        refusal("This is not a valid URL.", "Write it as https://host:port."),
      )
      .optional()
      .describe(
        "The address at which the hub's pods reach this spoke. `mesh` is its gateway's WireGuard address. By default the kubeconfig's.",
      ),
    tlsServerName: dnsSubdomain
      .optional()
      .describe("The name in the API server's certificate, if `apiServer` is not in it."),
    network: network.prefault({}).describe("The cluster's address ranges."),
    nodes: z
      .record(dnsSubdomain, node.extend(nodeKeys) as unknown as typeof node)
      .default({})
      .describe("Nodes that exist, by name."),
    nodePools: z
      .record(dnsLabel, nodePool)
      .default({})
      .describe("Autoscaled nodes. They inform checks and the sandbox, and are never applied."),
    images: fleetImagesFor(images).prefault({}).describe("Merged over `flotilla:images`."),
    workloadDefaults: workloadOptions.prefault({}).describe("Workload options beneath those of every component."),
    readiness: readinessPolicy.prefault({}).describe("How long to wait for workloads, and whether dead nodes count."),
    patches: patches.optional(),
    protect: z
      .boolean()
      .optional()
      .describe("Overrides `flotilla:protect` for this cluster, and for what the hub holds for it."),
    accept: accept
      .optional()
      .describe(
        "Like `flotilla:accept`, for the warnings under this cluster. In a map, `false` shows one that the fleet accepts.",
      ),
    rotate: rotate
      .prefault({})
      .describe(withDefault("The generation of each generated credential. Raise it to rotate.", FIRST_GENERATION)),
  };
}
