/** Follows docs/tutorial.md in one shell: it runs each command, saves each file, makes each edit and reads each output. */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../fleet/live/requirements";
import { start } from "../../sandbox/system/processes";
import { Servers } from "../../sandbox/system/servers";
import { commitAll, copyWorkingTree, USER_ENV } from "../support/git";
import { blocksOf } from "../support/manual";
import { folderWith } from "../support/offline";

const EDIT = `const fs = require("node:fs"), [, file, before, after] = process.argv;
  const parts = fs.readFileSync(file, "utf8").split(before);
  require("node:assert").equal(parts.length, 2, before);
  fs.writeFileSync(file, parts.join(after));`;

function commandFor({ language, file, text, line }) {
  const side = (other) => shellWord(text.replace(new RegExp(`^[${other}].*\n`, "gm"), "").replace(/^./gm, ""));
  if (language === "diff") return `node -e ${shellWord(EDIT)} ${file} ${side("+")} ${side("-")}`;
  if (file) return `printf %s ${shellWord(text)} > ${file}`;
  return language === "sh" ? `echo "@@ ${line}"\n${text}` : "";
}

describe("the tutorial", () => {
  const home = folderWith();
  after(() => new Servers(join(home, "my-fleet/.sandbox/dev")).stop());

  it("works as it is written, and prints what it shows", async () => {
    const clone = await copyWorkingTree(join(home, "flotilla"));
    await commitAll(clone);
    const blocks = blocksOf("docs/tutorial.md");
    writeFileSync(join(home, "steps.sh"), blocks.map(commandFor).join("\n"));
    const gitConfig = join(folderWith({ config: "[user]\nname = test\nemail = test@example.com\n" }), "config");
    const env = {
      ...USER_ENV,
      GIT_CONFIG_GLOBAL: gitConfig,
      KUBECONFIG: "/dev/null",
      npm_config_prefer_offline: "true",
      npm_config_audit: "false",
    };
    const { code, output, stdout } = await start(["bash", "-e", join(home, "steps.sh")], { cwd: clone, env }).done;
    assert.equal(code, 0, output);

    const shown = blocks.filter(({ language }) => language === "text");
    assert.ok(shown.length >= 5);
    for (const block of shown) {
      const command = blocks[blocks.indexOf(block) - 1];
      const printed = stdout.split(/^@@ (?=\d+$)/m).find((part) => part.startsWith(`${command.line}\n`));
      for (const line of block.text.trimEnd().split("\n"))
        assert.ok(printed.includes(`\n${line.replace(/ \.\.\.$/, "")}`), `${line}\nis not in:\n${printed}`);
    }
  });
});
