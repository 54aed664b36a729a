import { z } from "zod";
import { dnsLabel, dnsSubdomain, duration, matching, scopeShape, workloadShape } from "../common";
import { FEATURES, rule } from "./rule-format";

/** In the order in which they stand in a label. */
export const PCI_FIELDS = ["class", "vendor", "device", "subsystem_vendor", "subsystem_device"] as const;

const SOURCES = [...Object.keys(FEATURES), "custom"];

const sources = z.array(z.enum(["all", ...SOURCES, ...SOURCES.map((name) => `-${name}`)])).default(["all"]);

const pci = z.strictObject({
  deviceClassWhitelist: z
    .array(
      matching("[0-9a-fA-F]{1,4}", "the start of a PCI class", 'Write hexadecimal digits in quotes, such as "03".'),
    )
    // NVIDIA's choice, network and display, and upstream's accelerators.
    .default(["02", "03", "0b40", "12"])
    .describe("The classes of device that get a label, each as the start of its number."),
  deviceLabelFields: z
    .array(z.enum(PCI_FIELDS))
    .min(1)
    .default(["vendor"])
    .describe("What a device's label is made of. The default gives `pci-10de.present`, which NVIDIA's charts select."),
});

const passedOn = z.record(z.string(), z.unknown()).optional().describe("Passed on as it is.");

const workerConfig = z.strictObject({
  core: z
    .strictObject({
      sleepInterval: duration.optional().describe("The time between two searches. Upstream's default is `60s`."),
      featureSources: sources.describe("The sources that the worker reads. `-NAME` takes one out."),
      labelSources: sources.describe("The sources that give labels without a rule."),
    })
    .prefault({})
    .describe("What the worker does."),
  sources: z
    .strictObject({ pci: pci.prefault({}).describe("PCI devices."), cpu: passedOn, kernel: passedOn, usb: passedOn })
    .prefault({})
    .describe("The options of single sources."),
});

export const nodeFeatureDiscoverySettings = z.strictObject({
  namespace: dnsLabel.default("node-feature-discovery").describe("Where it runs."),
  createNamespace: z
    .boolean()
    .default(true)
    .describe("False leaves the namespace to you. `default` and `kube-*` are never created."),
  createCrds: z.boolean().default(true).describe("False uses the CRDs that an earlier installation has left."),
  rules: z
    .record(dnsSubdomain, rule)
    .default({})
    .describe("Rules of your own. They apply in the order of their names."),
  prune: z
    .boolean()
    .default(false)
    .describe(
      "Stops it, and removes all that it has set from every node. Deploy this before you remove the component.",
    ),
  ...workloadShape,
  master: z.strictObject(workloadShape).prefault({}).describe("Options of the master alone, which labels the nodes."),
  worker: z
    .strictObject({ ...workloadShape, config: workerConfig.prefault({}).describe("Its config, in upstream's format.") })
    .prefault({})
    .describe("Options of the worker alone, which searches each node."),
  gc: z.strictObject(workloadShape).prefault({}).describe("Options of the garbage collector alone."),
});

export const nodeFeatureDiscoveryArgs = nodeFeatureDiscoverySettings.extend(scopeShape);

export type NodeFeatureDiscoveryArgs = z.input<typeof nodeFeatureDiscoveryArgs>;
export type Settings = z.output<typeof nodeFeatureDiscoverySettings>;
export type WorkerConfig = z.output<typeof workerConfig>;
