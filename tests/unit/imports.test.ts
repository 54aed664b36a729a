import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, ROOT } from "../support/offline";

// The configuration knows no component or feature named `one` or `two`, so these stand for any that is added later.
const REFUSED = {
  "an import against the layers": [
    ["cli/a.ts", "../scripts/start"],
    ["sandbox/cluster/a.ts", "../../cli/table"],
    ["fleet/a.ts", "../sandbox/sandbox"],
    ["fleet/live/a.ts", "../../cli/table"],
    ["fleet/features/one/a.ts", "../../../cli/table"],
    ["fleet/features/one/deep/a.ts", "../../../../sandbox/sandbox"],
    ["components/a.ts", "../fleet"],
    ["components/one/a.ts", "../../fleet"],
    ["components/one/deep/a.ts", "../../../fleet/model"],
    ["components/common/a.ts", "../one"],
  ],
  "an import of one component by another": [
    ["components/one/b.ts", "../two"],
    ["components/one/c.ts", ".."],
    ["components/one/d.ts", "../../components/two"],
    ["components/one/deep/b.ts", "../../two"],
    ["components/one/deep/deeper/a.ts", "../../../two"],
  ],
  "an import of one feature by another": [
    ["fleet/features/one/b.ts", "../two"],
    ["fleet/features/one/c.ts", "../two/check"],
    ["fleet/features/one/d.ts", "../list"],
    ["fleet/features/one/e.ts", "../../features/two"],
    ["fleet/features/one/deep/b.ts", "../../two"],
  ],
  "an import of a component's inner file": [
    ["a.ts", "./components/one/args"],
    ["scripts/a.ts", "../components/common/problems"],
    ["cli/b.ts", "../components/one/args"],
    ["sandbox/a.ts", "../components/one/deep/args"],
    ["fleet/b.ts", "../components/one/args"],
    ["fleet/features/one/f.ts", "../../../components/one/args"],
    ["components/b.ts", "./one/args"],
    ["components/one/e.ts", "../common/problems"],
  ],
};

const ALLOWED = [
  ["cli/ok.ts", "../sandbox/commands"],
  ["sandbox/ok.ts", "../fleet/plan"],
  ["fleet/ok.ts", "../components/one"],
  ["fleet/features/ok.ts", "./one"],
  ["fleet/features/one/ok.ts", "../feature"],
  ["fleet/features/one/deep/ok.ts", "../../../model"],
  ["components/ok.ts", "./one"],
  ["components/one/ok.ts", "../common"],
  ["components/one/deep/ok.ts", "../args"],
  ["components/one/deep/deeper/ok.ts", "../../../common"],
  ["tests/ok.ts", "../components/one/args"],
];

const CYCLES = {
  "fleet/hen.ts": 'import { egg } from "./egg";\nexport const hen = () => egg;',
  "fleet/egg.ts": 'import { hen } from "./hen";\nexport const egg = () => hen;',
  "fleet/left.ts": 'import type { Right } from "./right";\nexport type Left = Right[];',
  "fleet/right.ts": 'import type { Left } from "./left";\nexport type Right = Left[];',
};

const FORMS = {
  "fleet/type.ts": 'import type { A } from "../cli/table";\nexport type B = A;',
  "fleet/again.ts": 'export * from "../cli/table";',
  "fleet/late.ts": 'export const late = import("../cli/table");',
};

describe("the linter", () => {
  let report: string;
  const rulesBrokenBy = (file) =>
    [...report.matchAll(/title=lint\/\w+\/(\w+),file=([^,]+)/g)]
      .filter(([, , path]) => path.endsWith(`/project/${file}`))
      .map(([, rule]) => rule);

  before(() => {
    const importers = [...Object.values(REFUSED).flat(), ...ALLOWED].map(([file, source]) => [
      file,
      `import { a } from "${source}";\nexport const b = a;`,
    ]);
    const configuration = readFileSync(join(ROOT, "biome.json"), "utf8");
    const files = [
      ...importers,
      ...Object.entries({ ...CYCLES, ...FORMS, "biome.json": configuration, ".gitignore": "dist\n" }),
    ];
    const cwd = join(folderWith(Object.fromEntries(files.map(([file, text]) => [`project/${file}`, text]))), "project");
    const biome = [require.resolve("@biomejs/biome/bin/biome"), "lint", "--reporter=github", "--max-diagnostics=none"];
    const { status, stdout, stderr } = spawnSync(process.execPath, biome, { cwd, encoding: "utf8" });
    assert.equal(status, 1, stderr);
    report = stdout;
  });

  for (const [fault, imports] of Object.entries(REFUSED)) {
    it(`refuses ${fault}`, () => {
      assert.deepEqual(
        imports.filter(([file]) => !rulesBrokenBy(file).includes("noRestrictedImports")),
        [],
      );
    });
  }

  it("treats a type-only import, a re-export and a dynamic import like any other", () => {
    for (const file of Object.keys(FORMS)) assert.deepEqual(rulesBrokenBy(file), ["noRestrictedImports"], file);
  });

  it("refuses a cycle, also one of types alone", () => {
    for (const file of Object.keys(CYCLES)) assert.deepEqual(rulesBrokenBy(file), ["noImportCycles"], file);
  });

  it("accepts imports that follow the layers, and a test's import of an inner file", () => {
    assert.deepEqual(
      ALLOWED.filter(([file]) => rulesBrokenBy(file).length > 0),
      [],
    );
  });
});
