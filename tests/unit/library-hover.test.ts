/** What an editor shows to a user of the built package. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { folderWith, ROOT } from "../support/offline";

const BUILT_FROM = [
  "components",
  "fleet",
  "sandbox",
  "cli",
  "scripts",
  "package.json",
  "tsconfig.json",
  "tsconfig.build.json",
];

const PROGRAM = `
import * as flotilla from "flotilla";
new flotilla.DevicePlugin("a", {
  staticManifest: true,
  gfd: { noTimestamp: true },
  configs: { shared: { sharing: { mps: { resources: [{ name: "gpu", replicas: 2 }] } } } },
  images: { overrides: { redis: { digest: "" } } },
});
new flotilla.KiloMesh("b", { listenPort: 1, peers: { laptop: { publicKey: "", allowedIps: [] } } });
new flotilla.KueueAddonHub("c", { mode: "ocm", ocm: { clusterProxy: { url: "" } } });
flotilla.kueueAddonSpokeRequirements({ mode: "local", quotas: { q: { f: { cpu: { nominalQuota: 1 } } } } });
new flotilla.NodeAgentStack("d", { ejabberd: { storage: { size: "1Gi" } } });
flotilla.novaSchedulerRequirements({ database: { account: { adminKeys: { username: "" } } } });
export const options: flotilla.WorkloadOptions = { priorityClassName: "" };
`;

const EXPECTED = {
  staticManifest: /upstream's static manifest/,
  noTimestamp: /time of labelling/,
  replicas: /share each device/,
  redis: /Replaces parts of `docker.io\/library\/redis:/,
  digest: /exact bytes/,
  listenPort: /WireGuard's UDP port.* @default 51820$/,
  publicKey: /WireGuard public key/,
  url: /Its user server/,
  nominalQuota: /own amount/,
  size: /volume's size/,
  username: /key of the user's name/,
  priorityClassName: /PriorityClass that exists/,
};

describe("an editor", function () {
  this.timeout(300_000);
  let service: ts.LanguageService;
  let file: string;

  before(() => {
    const folder = folderWith();
    for (const name of BUILT_FROM) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
    symlinkSync(realpathSync(join(ROOT, "node_modules")), join(folder, "node_modules"));
    execFileSync(process.execPath, [join(folder, "scripts", "build.js")]);
    // Inside a package, its own name leads to its `exports`.
    file = join(folder, "program.ts");
    writeFileSync(file, PROGRAM);
    service = ts.createLanguageService({
      ...ts.sys,
      useCaseSensitiveFileNames: () => true,
      getCompilationSettings: () => ({ strict: true, module: ts.ModuleKind.Node16, types: [] }),
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      getScriptFileNames: () => [file],
      getScriptVersion: () => "1",
      getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(ts.sys.readFile(name) ?? ""),
    });
  });

  for (const [key, expected] of Object.entries(EXPECTED)) {
    it(`shows the description of ${key} on hover`, () => {
      const { documentation, tags = [] } = service.getQuickInfoAtPosition(file, PROGRAM.indexOf(` ${key}:`) + 1);
      const notes = tags.map(({ name, text }) => `@${name} ${ts.displayPartsToString(text)}`);
      assert.match([ts.displayPartsToString(documentation), ...notes].join(" ").trim(), expected);
    });
  }
});
