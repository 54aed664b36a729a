/** Where an entry's chart comes from: a registry, a repository or a folder. */
import { posix, resolve } from "node:path";
import { type ChartSource, error, memoized, oncePer, type Problems } from "../../components/common";
import type { Stack } from "../model";
import { isFolder } from "../recording/releases";
import type { Site } from "../site";
import { Fault } from "../stack/marks";
import { checkSecretName } from "../stack/references";
import { type ChartFolder, readChartFolder } from "./folder";
import type { ChartEntry } from "./schema";
import { warning } from "./warnings";

const OCI = /^oci:\/\/([\w.-]+|\[[0-9a-f:]+\])(:\d+)?(\/[a-z0-9][\w.-]*)+$/;
const NAME = /^[A-Za-z0-9][\w.-]*$/;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** A profile may give one chart to 1,000 clusters. The next stack reads it anew. */
const readerFor = oncePer((_stack: Stack) => memoized(readChartFolder));

function folderOf(stack: Stack, chart: string): ChartFolder | Fault {
  return readerFor(stack)(resolve(stack.folder, chart));
}

function* checkFolder(stack: Stack, { chart, version }: ChartEntry): Problems {
  const folder = folderOf(stack, chart);
  if (folder instanceof Fault) yield error(folder.code, ["chart"], folder.cause, folder.fix);
  else if (version !== undefined && version.replace(/^v/, "") !== folder.version.replace(/^v/, "")) {
    const cause = `The folder holds version ${folder.version} of the chart.`;
    yield error("conflict", ["version"], cause, "Write that version, or remove this key.");
  }
}

function* checkAddress({ chart, repository, version }: ChartEntry): Problems {
  if (chart.startsWith("oci://")) {
    const fix = "Write it as oci://host/path/name. The tag goes under version, and no password goes into it.";
    if (!OCI.test(chart)) yield error("invalid-value", ["chart"], "This is not a chart's address in a registry.", fix);
  } else if (!NAME.test(chart)) {
    return yield error(
      "invalid-value",
      ["chart"],
      "This does not name a chart in a way that holds on every machine.",
      "Write an oci:// address, a bare name with repository, or a folder that starts with ./ or ../",
    );
  } else if (repository === undefined) {
    const fix = "Add repository with its address. For a folder, start the path with ./";
    return yield error("missing-key", ["chart"], "Nothing says which repository has this chart.", fix);
  }
  if (version === undefined)
    yield error("missing-key", ["version"], "A chart needs an exact version.", "Add one, such as version: 1.19.1");
}

function* checkLogin(stack: Stack, { chart, repository, login }: ChartEntry): Problems {
  if (!login) return;
  if (chart.startsWith("oci://")) {
    const fix = "Remove this key, and log in wherever pulumi runs, with: helm registry login HOST";
    return yield error("no-effect", ["login"], "Pulumi's provider sends this login to no OCI registry.", fix);
  }
  if (isFolder(chart)) return yield error("no-effect", ["login"], "A folder needs no login.", "Remove this key.");
  yield* checkSecretName(stack, ["login", "passwordFrom"], login.passwordFrom);
  if (repository?.startsWith("http:") && !LOOPBACK.test(new URL(repository).hostname)) {
    const cause = "With http, anybody on the way can read the repository's password.";
    yield warning("chart-login-unencrypted", ["repository"], cause, "Use https.");
  }
}

/** The paths start at the entry. */
export function* checkSource(stack: Stack, entry: ChartEntry): Problems {
  const { chart, repository } = entry;
  yield* isFolder(chart) ? checkFolder(stack, entry) : checkAddress(entry);
  if (repository !== undefined && (isFolder(chart) || chart.startsWith("oci://"))) {
    const cause = "chart already says where the chart is.";
    yield error("no-effect", ["repository"], cause, "Remove this key. null removes an inherited one.");
  }
  yield* checkLogin(stack, entry);
}

/** For an entry that has passed `checkSource`. A folder keeps its relative path, so every checkout records the same. */
export function sourceOf(stack: Stack, entry: ChartEntry, secret: Site["secret"]): ChartSource {
  const { chart, repository, version = "", login } = entry;
  if (!isFolder(chart))
    return { chart, repository, version, login: login && { user: login.user, password: secret(login.passwordFrom) } };
  const path = posix.join(chart, ".");
  return { chart: isFolder(path) ? path : `./${path}`, ...(folderOf(stack, chart) as ChartFolder) };
}
