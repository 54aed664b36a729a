const HEAD = `# yaml-language-server: $schema=./node_modules/flotilla/flotilla.schema.json
# What to deploy, and where. node_modules/flotilla/docs/reference.md has every key.
config:
  # Components of your own: docs/features.md
  # flotilla:features: [features/mine.ts]

  # A component's key in a cluster turns it on there: devicePlugin, kilo, kueue, nodeAgent, novaScheduler.
  # For anything else, a cluster takes patches, objects and charts. Each has a page in docs/.
  flotilla:clusters:
`;

const EXAMPLE = `# An example, which deploys on the sandbox. \`npx flotilla init --context NAME\` prints a real cluster's entry.
gpu:
  # The cluster's context in your kubeconfig.
  context: my-cluster
  # Nodes that come and go, with the labels that they have. Flotilla checks that each workload finds one.
  nodePools:
    gpus:
      labels: { accelerator: nvidia }
  # NVIDIA's device plugin, on those nodes alone.
  devicePlugin:
    nodeSelector: { accelerator: nvidia }`;

/** A commented stack file with these entries for `flotilla:clusters`. */
export function stackFileText(entries: readonly string[]): string {
  const clusters = (entries.length > 0 ? entries : [EXAMPLE]).map((entry) => entry.replace(/^/gm, "    "));
  return `${HEAD}${clusters.join("\n\n")}\n`;
}
