import { warningFrom } from "../common";

export const WARNINGS = {
  "device-plugin-mps-replicas": "A config has more MPS replicas than older GPUs allow.",
  "device-plugin-mps-with-mig": "A config uses MPS with `migStrategy: single`, which fails on partitioned GPUs.",
  "device-plugin-unused-gfd-flags": "A config has flags for GPU feature discovery, which is off.",
  "device-plugin-no-runtime-class": "The cluster runs k3s, and the device plugin's pods name no runtime class.",
  "device-plugin-no-nfd": "The device plugin relies on Node Feature Discovery, whose API the cluster does not serve.",
} as const;

export const warning = warningFrom(WARNINGS);
