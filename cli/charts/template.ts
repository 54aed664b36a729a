/** Runs `helm template` for a recorded release. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { UserError } from "../../components/common";
import { shellWord } from "../../fleet/live/requirements";
import { isFolder, type RecordedRelease } from "../../fleet/recording/releases";
import { run } from "../../fleet/run";

/** What charts see as the cluster's version. Helm's own default depends on how it was built. */
const KUBERNETES_VERSION = "1.34.0";

/** The flags that say where the chart is, and the chart's name. */
type Location = readonly [flags: readonly string[], chart: string];

/** Offline, no secret can be read. So a private repository is reached by a login that Helm itself has stored. */
async function storedRepository(address: string): Promise<string> {
  const listed = await run("Helm cannot list its repositories.", ["helm", "repo", "list", "--output=json"]);
  const bare = (url: string): string => url.replace(/\/+$/, "");
  const found = (JSON.parse(listed) as { name: string; url: string }[]).find(({ url }) => bare(url) === bare(address));
  if (found) return found.name;
  const command = `helm repo add NAME ${shellWord(address)} --username USER --password-stdin`;
  throw new UserError(`Its repository needs a login, and this command reads no secret.\n\nLog in with: ${command}`);
}

async function locate({ inputs }: RecordedRelease, folder: string): Promise<Location> {
  const { chart, version, repositoryOpts } = inputs;
  if (isFolder(chart)) return [[], resolve(folder, chart)];
  const pinned = `--version=${version}`;
  if (!repositoryOpts) return [[pinned], chart];
  const { repo, username } = repositoryOpts;
  return username === undefined
    ? [[pinned, `--repo=${repo}`], chart]
    : [[pinned], `${await storedRepository(repo)}/${chart}`];
}

/** `folder` is the project's. No user's text can be taken for a flag: each follows a `=` or the `--`. */
export async function helmTemplate(release: RecordedRelease, folder: string): Promise<string> {
  const { name, namespace, values = {} } = release.inputs;
  const [where, chart] = await locate(release, folder);
  // Helm runs in here, since it would prefer a folder that happens to have the chart's name.
  const scratch = mkdtempSync(join(tmpdir(), "flotilla-chart-"));
  try {
    writeFileSync(join(scratch, ".values.json"), JSON.stringify(values));
    const flags = [`--namespace=${namespace}`, `--kube-version=${KUBERNETES_VERSION}`, "--values=.values.json"];
    const argv = ["helm", "template", "--include-crds", "--skip-tests", ...flags, ...where, "--", name, chart];
    return await run("helm template failed.", argv, scratch, { KUBECONFIG: devNull });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
