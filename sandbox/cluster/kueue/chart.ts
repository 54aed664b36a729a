/** A chart that takes the values of Kueue's official one, and needs no registry. */
import { join } from "node:path";
import { stringify } from "yaml";
import { CONFIG_KEY } from "../../../components/kueue";
import { OPTION_VALUES } from "../../../fleet/features/kueue/install/schema";
import { DEPLOYMENT, SELECTOR } from "../../../fleet/features/kueue/install/values";
import { writePrivate } from "../../system/files";
import { type KueueSettings, kueueObjects } from "./objects";

export const CONFIG_MAP = { name: "kueue-manager-config", key: CONFIG_KEY };

const CONFIG = ".Values.managerConfig.controllerManagerConfigYaml";

/** Stands for a template's expression until the object has been written as JSON. */
function action(expression: string): string {
  return `{{ ${expression} }}`;
}

function value(...path: readonly string[]): string {
  return action(`toJson .Values.controllerManager.${path.join(".")}`);
}

function template(objects: readonly object[]): string {
  const texts = objects.map((object) => JSON.stringify(object).replace(/"(\{\{ .*? \}\})"/g, "$1"));
  return texts.map((text) => `---\n${text}\n`).join("");
}

function controller({ namespace }: KueueSettings): object[] {
  const option = (name: keyof typeof OPTION_VALUES): string => value(...OPTION_VALUES[name]);
  const image = ".Values.controllerManager.manager.image";
  const container = {
    name: "manager",
    image: action(`toJson (printf \`%s:%s\` ${image}.repository ${image}.tag)`),
    resources: option("resources"),
    securityContext: option("securityContext"),
  };
  const pod = {
    containers: [container],
    nodeSelector: option("nodeSelector"),
    tolerations: option("tolerations"),
    priorityClassName: option("priorityClassName"),
    securityContext: option("podSecurityContext"),
    imagePullSecrets: value("imagePullSecrets"),
  };
  const own = `.Values.controllerManager.${OPTION_VALUES.annotations.join(".")}`;
  const annotations = action(`toJson (merge (dict \`config-checksum\` (sha256sum ${CONFIG})) (default dict ${own}))`);
  return [
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: CONFIG_MAP.name, namespace },
      data: { [CONFIG_MAP.key]: action(`toJson ${CONFIG}`) },
    },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: DEPLOYMENT, namespace, labels: SELECTOR },
      spec: {
        selector: { matchLabels: SELECTOR },
        template: { metadata: { labels: SELECTOR, annotations }, spec: pod },
      },
    },
  ];
}

/** `version` is the stack's. The program is the sandbox's own, whatever it says. */
export function writeChart(folder: string, settings: KueueSettings, version: string): void {
  writePrivate(join(folder, "Chart.yaml"), stringify({ apiVersion: "v2", name: "kueue", version }));
  writePrivate(join(folder, "templates", "objects.yaml"), template(kueueObjects(settings)));
  writePrivate(join(folder, "templates", "controller.yaml"), template(controller(settings)));
}
