/** Repositories for tests, and a server for them on loopback. */
import { spawn } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { run } from "../../sandbox/system/processes";
import type { Loopback } from "./api-servers";
import { ROOT } from "./offline";

/** As in a user's shell, and not inside `npm test` or a git hook. */
export const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_local_prefix|GIT_(DIR|INDEX))/.test(name),
  ),
);

export async function git(cwd, ...args) {
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
  return (await run(["git", ...settings.flatMap((each) => ["-c", each]), ...args], { cwd, env: USER_ENV })).trim();
}

/** Copies the project's files as they are, committed or not. Returns the folder. */
export async function copyWorkingTree(folder) {
  const files = await git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter((each) => each && existsSync(join(ROOT, each))))
    cpSync(join(ROOT, file), join(folder, file));
  return folder;
}

/** Commits all that is in a folder, which need not be a repository yet. Returns the commit. */
export async function commitAll(folder) {
  await git(folder, "init");
  await git(folder, "add", "--all");
  await git(folder, "commit", "--no-verify", "--allow-empty", "--message=A change");
  return git(folder, "rev-parse", "HEAD");
}

/** Returns the URL at which anyone can clone the repository in `folder`. */
export async function serveGit(loopback: Loopback, folder) {
  const daemon = ["daemon", "--inetd", "--export-all", "--log-destination=none", `--interpolated-path=${folder}`];
  const server = createServer((socket) => {
    const child = spawn("git", daemon, { env: USER_ENV, stdio: ["pipe", "pipe", "ignore"] });
    child.stdin.on("error", () => socket.destroy());
    socket.pipe(child.stdin);
    child.stdout.pipe(socket);
  });
  return `git://127.0.0.1:${await loopback.listen(server)}/flotilla.git`;
}
