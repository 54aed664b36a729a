import { execFileSync } from "node:child_process";
import { folderWith } from "../../support/offline";

export function repositoryWith(files) {
  const folder = folderWith({ ".gitignore": "node_modules\n", ...files });
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgSign=false"].flatMap((each) => [
    "-c",
    each,
  ]);
  const git = (...args) => execFileSync("git", [...settings, ...args], { cwd: folder, encoding: "utf8" });
  git("init", "--quiet", "--initial-branch=main");
  const commit = (branch) => {
    git("add", "--all");
    git("commit", "--quiet", `--message=${branch}`);
    git("branch", branch);
  };
  return { folder, git, commit };
}
