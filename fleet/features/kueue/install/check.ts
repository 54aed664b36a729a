import * as pulumi from "@pulumi/pulumi";
import {
  chosenImage,
  error,
  formatPath,
  isBefore,
  isDamaged,
  isError,
  isUpstream,
  type Path,
  type Problem,
  type Problems,
  tagPath,
  under,
  uniqueBy,
  valueAt,
} from "../../../../components/common";
import { warning } from "../../../../components/kueue";
import { checkSource, sourceOf } from "../../../helm/source";
import { checkChartValues } from "../../../helm/values";
import { clusterPath } from "../../../model";
import { Fault } from "../../../stack/marks";
import { needsOf } from "../members";
import type { Stack } from "../schema";
import { checkConfig } from "./check-config";
import { configOf, locateInConfig, writtenConfig } from "./config";
import { chartOf, type Installation, installationOf, type Level, locate } from "./levels";
import { OPTION_VALUES } from "./schema";
import { ownValues, pinnedImage } from "./values";

/** The first that serves the API version of Flotilla's queues. */
const OLDEST = "0.16.0";

/** The values that Flotilla sets, or must know. */
const OWNED_VALUES: readonly (readonly [Path, instead: string])[] = [
  [["managerConfig"], "Put Kueue's configuration under config."],
  [["controllerManager", "featureGates"], "Put the gates under config.featureGates, as NAME: true."],
  [["controllerManager", "manager", "image"], "Set images.overrides.kueue."],
  [["controllerManager", "imagePullSecrets"], "Set images.logins or images.pullSecrets."],
  [["nameOverride"], "Remove it."],
  [["fullnameOverride"], "Remove it."],
];

/** The checks read no secret. */
const noSecret = (): pulumi.Output<string> => pulumi.output("");

function* checkLevel(stack: Stack, level: Level): Problems {
  yield* checkChartValues(stack, { ...level.entry, chart: "" });
  const values = ownValues(level, noSecret);
  for (const [path, instead] of OWNED_VALUES) {
    const value = valueAt(values, path);
    const isIdle = value === undefined || value === "" || (Array.isArray(value) && value.length === 0);
    if (!isIdle)
      yield error("conflict", ["values", ...path], `Flotilla decides the value ${formatPath(path)}.`, instead);
  }
  const config = writtenConfig(level);
  if (config instanceof Fault) yield error(config.code, ["config"], config.cause, config.fix);
}

function* checkPod({ cluster }: Installation, version: string): Problems {
  const lacking = Object.keys(cluster.workloadDefaults).filter((option) => !(option in OPTION_VALUES));
  for (const option of lacking)
    yield warning(
      "kueue-option-not-applied",
      ["workloadDefaults", option],
      `Kueue's chart has no value for ${option}, so this does not reach Kueue's pod.`,
      option === "affinity"
        ? "Place it with nodeSelector under kueue.install."
        : "If Kueue needs it, give kueue.install a chart that has it.",
    );
  const pinned = pinnedImage(version);
  const { tag = pinned.tag } = chosenImage(cluster.images, "kueue", pinned);
  const series = pinned.tag.replace(/\.\d+(-.*)?$/, "");
  if (isUpstream(cluster.images, "kueue", pinned) && (isBefore(tag, series) || isBefore(series, tag))) {
    const cause = `The image is Kueue ${tag}, but the CRDs and the configuration are those of ${version}.`;
    yield warning(
      "kueue-image-other-version",
      tagPath("kueue"),
      cause,
      "Set version under kueue.install, which moves both.",
    );
  }
}

function checkCertificates({ levels }: Installation, isInternal: boolean | undefined): Problem[] {
  const usesCertManager =
    levels.map((level) => ownValues(level, noSecret).enableCertManager).findLast((value) => value !== undefined) ===
    true;
  if (isInternal !== usesCertManager) return [];
  const cause = `This and the value enableCertManager are both ${isInternal ? "on" : "off"}, and just one must make Kueue's certificate.`;
  return [
    error("conflict", ["internalCertManagement", "enable"], cause, "Remove internalCertManagement. The chart sets it."),
  ];
}

function* checkFieldAge(installation: Installation, version: string): Problems {
  for (const { since, path } of needsOf(installation, installation.kueue, installation.cluster)) {
    if (!since || !isBefore(version, since.version)) continue;
    const cause = `This came with Kueue ${since.version}, and the stack installs ${version}.`;
    yield error("image-too-old", ["kueue", ...path], cause, "Raise version under kueue.install, or remove this key.");
  }
}

function checkCluster(stack: Stack, installation: Installation): Problem[] {
  const chart = chartOf(installation);
  const ofSource = under((path) => locate(installation, path), checkSource(stack, chart));
  if (ofSource.some(isError)) return ofSource;
  const { version } = sourceOf(stack, chart, noSecret);
  if (isBefore(version, OLDEST)) {
    const cause = `Kueue ${version} does not serve the API in which Flotilla writes its queues.`;
    return [error("image-too-old", locate(installation, ["version"]), cause, `Use ${OLDEST} or later.`)];
  }
  const configured = configOf(installation, version);
  const ofConfig = [
    ...checkConfig(installation, configured, version),
    ...checkCertificates(installation, configured.known.internalCertManagement?.enable),
  ];
  return [
    ...ofSource,
    ...checkFieldAge(installation, version),
    ...under((path) => locateInConfig(installation, path), ofConfig),
    ...under(clusterPath(installation.cluster), checkPod(installation, version)),
  ];
}

/** A fault in the fleet's `install` is one problem, however many clusters it reaches. */
export function checkInstalls(stack: Stack): Problem[] {
  const all = stack.clusters.flatMap((cluster) => installationOf(stack, cluster) ?? []);
  const levels = uniqueBy(
    all.flatMap((each) => each.levels),
    ({ path }) => path.join(),
  );
  const whole = all.filter((each) => !isDamaged(stack.dropped, ...each.levels.map(({ path }) => path)));
  const problems = [
    ...levels.flatMap((level) => under(level.path, checkLevel(stack, level))),
    ...whole.flatMap((each) => checkCluster(stack, each)),
  ];
  return uniqueBy(problems, ({ path, cause }) => `${formatPath(path)} ${cause}`);
}
