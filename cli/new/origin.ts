/** The git URL and commit from which anyone can get a copy of Flotilla. */
import { execFile } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { valueAt } from "../../components/common";
import { inScratchFolder } from "./folder";

const TIMEOUT_MS = 30_000;

/** `why` ends a sentence that starts "Flotilla goes in as a tarball, because". */
export type Origin = { readonly url: string } | { readonly why: string };

interface Source {
  readonly commit: string;
  readonly remotes: readonly string[];
}

/** Its output, or nothing if it fails. A failure only ever leads to a tarball, which is always right. */
async function git(args: readonly string[], cwd: string, more: NodeJS.ProcessEnv = {}): Promise<string | undefined> {
  // Git's own variables may name another repository, or bring credentials.
  const ambient = Object.entries(process.env).filter(([name]) => !/^(GIT_(?!SSL_CA)|SSH_ASKPASS)/.test(name));
  const env = { ...Object.fromEntries(ambient), ...more };
  return promisify(execFile)("git", args, { cwd, env, timeout: TIMEOUT_MS }).then(
    ({ stdout }) => stdout.trim(),
    () => undefined,
  );
}

/** A remote as somebody without credentials would ask for it. A folder of this machine has no such address. */
export function anonymousUrl(remote: string): string | undefined {
  const url = URL.parse(remote.replace(/^git\+/, "").replace(/^([^/:]+):(?!\/\/|:)\/?/, "ssh://$1/"));
  if (!url?.hostname) return undefined;
  if (url.protocol === "ssh:") return `https://${url.hostname}${url.pathname}`;
  return ["https:", "http:", "git:"].includes(url.protocol) ? `${url.protocol}//${url.host}${url.pathname}` : undefined;
}

/** Clones as a workflow would, with no login. A commit that no branch or tag holds is not safe from deletion. */
function isPublished(url: string, commit: string): Promise<boolean> {
  return inScratchFolder(async (home) => {
    const nobody = { HOME: home, XDG_CONFIG_HOME: home, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };
    await git(["clone", "--quiet", "--bare", "--filter=tree:0", "--", url, "copy"], home, nobody);
    return Boolean(await git(["--git-dir=copy", "for-each-ref", "--count=1", `--contains=${commit}`], home, nobody));
  });
}

async function sourceOfClone(root: string): Promise<Source | string> {
  const commit = await git(["rev-parse", "--verify", "HEAD"], root);
  const changes = await git(["--no-optional-locks", "status", "--porcelain", "--untracked-files=normal"], root);
  if (commit === undefined || changes === undefined) return "git cannot tell which commit this is";
  if (changes !== "") return "this clone has changes that are not committed";
  const lines = (await git(["config", "--get-regexp", "^remote\\..*\\.url$"], root))?.split("\n") ?? [];
  return { commit, remotes: lines.map((line) => line.slice(line.indexOf(" ") + 1)) };
}

/** npm notes where each package came from, in a lock file of its own inside node_modules. */
function sourceOfPackage(root: string): Source | string {
  const lock = join(dirname(root), ".package-lock.json");
  const installed: unknown = existsSync(lock) ? JSON.parse(readFileSync(lock, "utf8")) : undefined;
  const resolved = valueAt(installed, ["packages", `node_modules/${basename(root)}`, "resolved"]);
  const [, remote, commit] = /^(git[+:].+)#([0-9a-f]{40,64})$/.exec(String(resolved)) ?? [];
  return remote && commit ? { commit, remotes: [remote] } : "this copy did not come from git";
}

/** `root` is the folder of Flotilla's package.json. The URL is in npm's spelling. */
export async function originOf(root: string): Promise<Origin> {
  const source = existsSync(join(root, ".git")) ? await sourceOfClone(root) : sourceOfPackage(realpathSync(root));
  if (typeof source === "string") return { why: source };
  for (const url of new Set(source.remotes.flatMap((remote) => anonymousUrl(remote) ?? []))) {
    console.error(`Looking for this Flotilla's commit at ${url}.`);
    if (await isPublished(url, source.commit)) return { url: `${url.replace(/^http/, "git+http")}#${source.commit}` };
  }
  return { why: `no remote serves commit ${source.commit.slice(0, 7)} without a login` };
}
