/** The chart's values, and the Deployment that they give. */
import {
  canonical,
  containerImage,
  deepMerge,
  IMAGES,
  mergeOptions,
  type PinnedImage,
  type PlainObject,
  parse,
  RESTRICTED_CONTAINER,
  RESTRICTED_POD,
  rollOnChange,
  toYaml,
  unlessEmpty,
  valueAt,
} from "../../../../components/common";
import { valuesOf } from "../../../helm/values";
import { loginsNeededFor, pullSecretName } from "../../../logins/schema";
import type { Manifest } from "../../../recording/recording";
import type { Site } from "../../../site";
import type { Installation, Level } from "./levels";
import { OPTION_VALUES, type PodOptions, podOptions } from "./schema";

export const RELEASE_NAME = "kueue";
export const LABELS = { "app.kubernetes.io/name": "kueue" };

export const DEPLOYMENT = `${RELEASE_NAME}-controller-manager`;
export const SELECTOR = {
  ...LABELS,
  "app.kubernetes.io/instance": RELEASE_NAME,
  "control-plane": "controller-manager",
};

/** The chart's own. They are repeated, so that the checks see a request beside the limit that it must fit under. */
const DEFAULT_OPTIONS: PodOptions = {
  resources: { requests: { cpu: "500m", memory: "512Mi" }, limits: { cpu: "2", memory: "512Mi" } },
  securityContext: RESTRICTED_CONTAINER,
  podSecurityContext: RESTRICTED_POD,
};

export function pinnedImage(version: string): PinnedImage {
  return { ...IMAGES.kueue, tag: `v${version.replace(/^v|\+.*/g, "")}` };
}

/** The chart always puts a colon between the two. Beside a digest, a runtime ignores the tag. */
function imageValues({ cluster: { images } }: Installation, version: string) {
  const pinned = pinnedImage(version);
  const { image, imagePullPolicy: pullPolicy } = containerImage(images, "kueue", pinned);
  const [, repository = "", tag = pinned.tag, digest = ""] = /^(.*?)(?::([^:/@]+))?(@.*)?$/.exec(image) ?? [];
  return { repository, tag: `${tag}${digest}`, pullPolicy };
}

function optionValues({ cluster, levels }: Installation): PlainObject {
  const options = mergeOptions(DEFAULT_OPTIONS, cluster.workloadDefaults, ...levels.map(({ entry }) => entry));
  return Object.entries(OPTION_VALUES)
    .map(([option, path]) => path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), valueAt(options, [option])))
    .reduce(deepMerge) as PlainObject;
}

export function ownValues({ entry }: Level, secret: Site["secret"]): PlainObject {
  return valuesOf({ ...entry, chart: "" }, secret);
}

/** The user's come last. */
export function allValues(
  installation: Installation,
  { version, config, secret }: { version: string; config: PlainObject; secret: Site["secret"] },
): PlainObject {
  const { pullSecrets = [], logins } = installation.cluster.images;
  const image = imageValues(installation, version);
  const names = [...pullSecrets, ...loginsNeededFor(logins, [image.repository]).map(pullSecretName)];
  const ours = {
    controllerManager: deepMerge(optionValues(installation), {
      manager: { image },
      imagePullSecrets: unlessEmpty(names.map((name) => ({ name }))),
    }),
    managerConfig: { controllerManagerConfigYaml: toYaml(canonical(config), { version: "1.1", lineWidth: 0 }) },
  };
  return canonical(installation.levels.map((level) => ownValues(level, secret)).reduce(deepMerge, ours));
}

/** An option that a user's values give in a form that Flotilla does not know is left out. */
export function deploymentOf(namespace: string, values: PlainObject): Manifest {
  const at = (...path: readonly string[]): unknown => valueAt(values, ["controllerManager", ...path]);
  const given = Object.fromEntries(Object.entries(OPTION_VALUES).map(([option, path]) => [option, at(...path)]));
  const { annotations, resources, securityContext, podSecurityContext, ...placing } =
    parse(podOptions, given).value ?? {};
  const image = `${at("manager", "image", "repository")}:${at("manager", "image", "tag")}`;
  const containers = [{ name: "manager", image, resources, securityContext }];
  const template = {
    metadata: { annotations: { ...annotations, ...rollOnChange("config", values.managerConfig) } },
    spec: { ...placing, containers, securityContext: podSecurityContext, imagePullSecrets: at("imagePullSecrets") },
  };
  const metadata = { name: DEPLOYMENT, namespace };
  return canonical({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata,
    spec: { selector: { matchLabels: SELECTOR }, template },
  });
}
