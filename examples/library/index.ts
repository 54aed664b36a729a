// docs/library.md says how to install Flotilla into this project, and how to run it.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { DevicePlugin } from "flotilla";

const config = new pulumi.Config();
const provider = new k8s.Provider("cluster", { context: config.require("context") });
const replicas = config.getNumber("replicas") ?? 4;

const gpus = new DevicePlugin(
  "gpus",
  {
    nodeSelector: { accelerator: "nvidia" },
    configs: {
      shared: { sharing: { timeSlicing: { resources: [{ name: "nvidia.com/gpu", replicas }] } } },
    },
  },
  { providers: [provider] },
);

export const resourceNames = gpus.resourceNames;
