import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { markIn } from "../../../components/common";
import { planFile } from "../../../fleet/plan";
import { isRelease } from "../../../fleet/recording/releases";
import { assertRefused, folderWith, planOf, problemsOf, stackFileText } from "../../support/offline";
import { APP, releaseOf, stackWith } from "./support";

const AT = "clusters.site.charts.app";
const TOKEN = "placeholder~secrets~token~aaaa";
const PRIVATE = {
  chart: "app",
  repository: "https://charts.example.com",
  login: { user: "me", passwordFrom: "token" },
};

describe("where a chart comes from", () => {
  for (const version of ["1.2", "^1.2.3", "1.x", ">=1.0.0", "1.2.3 || 2.0.0", "latest", "*", "~1.2.3"])
    it(`refuses the version ${version}`, () =>
      assertRefused(stackWith({ version }), `${AT}.version`, /one exact version/));

  const refusals = [
    [{ version: undefined }, "version", /needs an exact version/],
    [{ chart: "app" }, "chart", /which repository/],
    [{ chart: "jetstack/app" }, "chart", /every machine/],
    [{ chart: "/srv/charts/app" }, "chart", /every machine/],
    [{ chart: "--post-renderer=sh", repository: PRIVATE.repository }, "chart", /every machine/],
    [{ chart: `${APP.chart}:1.2.3` }, "chart", /tag goes under version/],
    [{ chart: "./nowhere" }, "chart", /Chart.yaml does not exist/],
    [{ repository: PRIVATE.repository }, "repository", /already says/],
    [{ chart: "app", repository: "https://me:word@example.com" }, "repository", /goes under login/],
    [{ login: PRIVATE.login }, "login", /helm registry login/],
    [{ ...PRIVATE, login: { user: "me", passwordFrom: "tokn" } }, "login.passwordFrom", /Did you mean "token"/],
    [{ after: ["ap"] }, "after[0]", /no entry "ap"/],
  ];
  for (const [chart, key, pattern] of refusals)
    it(`refuses ${JSON.stringify(chart)} at ${key}`, () => assertRefused(stackWith(chart), `${AT}.${key}`, pattern));

  it("gives a private repository its password from the secrets, and warns of plain http", async () => {
    const { inputs } = await releaseOf(stackWith(PRIVATE));
    assert.deepEqual(inputs.repositoryOpts, { repo: PRIVATE.repository, username: "me", password: TOKEN });
    const problems = await problemsOf(stackWith({ ...PRIVATE, repository: "http://charts.example.com" }));
    assert.deepEqual(
      problems.map(({ code }) => code),
      ["chart-login-unencrypted"],
    );
  });

  describe("a folder", () => {
    const project = (files = {}, chart = {}) =>
      folderWith({
        "Pulumi.yaml": "name: ours\n",
        "Pulumi.dev.yaml": stackFileText({
          clusters: {
            site: { context: "site", charts: { app: { chart: "./charts//app/", namespace: "apps", ...chart } } },
          },
        }),
        "charts/app/Chart.yaml": "\ufeffname: app\r\nversion: 1.10.0\r\n",
        "charts/app/templates/a.yaml": "kind: A",
        ...files,
      });
    const inputsIn = async (folder) =>
      (await planFile(join(folder, "Pulumi.dev.yaml"))).recording.resources.find(isRelease).inputs;

    it("is recorded alike in every checkout", async () => {
      const inputs = await inputsIn(project());
      assert.deepEqual([inputs.chart, inputs.version], ["./charts/app", "1.10.0"]);
      assert.deepEqual(
        await inputsIn(project({ "charts/app/templates/.a.yaml.swp": "", "charts/app/.DS_Store": "" })),
        inputs,
      );
    });

    it("changes with each file, also behind a link", async () => {
      const linked = (text) => {
        const folder = project({ "shared/b.yaml": text });
        symlinkSync("../../shared", join(folder, "charts/app/files"));
        return folder;
      };
      const sums = new Set();
      for (const folder of [project(), project({ "charts/app/templates/a.yaml": "kind: B" }), linked("1"), linked("2")])
        sums.add(markIn((await inputsIn(folder)).description).files);
      assert.equal(sums.size, 4);
    });

    it("must hold the version that the stack names", () =>
      assert.rejects(inputsIn(project({}, { version: "1.9.0" })), /Pulumi.dev.yaml:\d+.*holds version 1.10.0/s));
  });
});

describe("a chart's values", () => {
  const valuesOf = async (chart) => (await releaseOf(stackWith(chart))).inputs.values;

  it("reads a file as Helm does", async () => {
    const values = [
      "base: &base { on: yes, mode: 0644, tag: 1.10, big: 1_000, day: 2025-01-02, time: 12:30, e: e3 }",
      'merged: { <<: *base, tag: "1.10", text: !!str no, list: [], map: {} }',
      "twice: 1",
      "twice: 2",
      "---",
      "---",
      "base: { big: 1e3 }",
    ].join("\n");
    const base = { true: true, mode: 420, tag: 1.1, big: 1000, day: "2025-01-02", time: "12:30", e: "e3" };
    assert.deepEqual(await valuesOf({ values }), {
      base,
      merged: { ...base, tag: "1.10", text: "no", list: [], map: {} },
      twice: 2,
    });
    assert.deepEqual(await valuesOf({ values: "# Nothing yet.\n" }), {});
  });

  it("merges files in order, beneath the entry's own", async () => {
    const valueFiles = [
      "a: { x: 1, w: 1 }\nlist: [1]\nauth: { secret: tls }",
      "a: { w: 2, z: 2 }\nauth: { enabled: true }",
    ];
    assert.deepEqual(await valuesOf({ valueFiles, values: { a: { z: 3 }, list: [] } }), {
      a: { x: 1, w: 2, z: 3 },
      list: [],
      auth: { secret: "tls", enabled: true },
    });
  });

  it("refuses a file that holds no values, and quotes none of it", async () => {
    await assertRefused(stackWith({ values: "values.yaml" }), `${AT}.values`, /fromFile/);
    await assertRefused(
      stackWith({ valueFiles: ["a: 1\nb: [hunter2"] }),
      `${AT}.valueFiles[0]`,
      /^(?!.*hunter2).*line 2/,
    );
    await assertRefused(stackWith({ values: "a: *nowhere" }), `${AT}.values`, /alias/);
    await assertRefused(stackWith({ values: "a: &a { b: *a }" }), `${AT}.values`, /alias/);
  });

  it("puts in each secret, and leaves a chart's own key of that name", async () => {
    const values = {
      secret: "top",
      a: { secret: "token" },
      b: [{ secret: "token" }],
      tls: { secret: { literal: "token" } },
    };
    const expected = { secret: "top", a: TOKEN, b: [TOKEN], tls: { secret: "token" } };
    assert.deepEqual(await valuesOf({ values }), expected);
    assert.deepEqual(await valuesOf({ values: JSON.stringify(values) }), expected);
  });

  it("refuses a name that is no secret's without quoting it, and says how to write a real key", async () => {
    const pattern = /^(?!.*hunter2).*secret: \{ literal: TEXT \}/s;
    await assertRefused(stackWith({ values: { tls: { secret: "hunter2" } } }), `${AT}.values.tls.secret`, pattern);
    await assertRefused(
      stackWith({ values: "tls: { secret: hunter2 }" }),
      `${AT}.values`,
      /At tls.secret in this file/,
    );
  });

  it("warns of a null that the provider would drop, but not of one that removes an inherited value", async () => {
    const profiles = { base: { charts: { app: { values: { replicas: 3 } } } } };
    const config = stackWith(
      { values: { replicas: null, limits: { cpu: null } } },
      { profiles: ["base"] },
      { profiles },
    );
    const [problem, ...others] = await problemsOf(config);
    assert.deepEqual([problem.code, others], ["chart-null-ignored", []]);
    assert.match(problem.cause, /stays for limits.cpu, because/);
    assert.deepEqual((await releaseOf(config)).inputs.values, { limits: {} });
  });

  it("refuses a number that would not reach Helm as it was typed", async () => {
    const text = stackFileText({ clusters: stackWith({ values: { tag: "TAG" } }).clusters }).replace("TAG", "1.10");
    await assert.rejects(
      planFile(join(folderWith({ "s.yaml": text }), "s.yaml")),
      /values.tag.*Write "1.10" in quotes/s,
    );
  });
});

describe("a chart in a fleet", () => {
  it("is protected, awaited by later waves, and waits as the cluster says", async () => {
    const { options, traits, inputs } = await releaseOf(
      stackWith({}, { readiness: { timeoutSeconds: 90 } }, { protect: true }),
    );
    assert.deepEqual([options.protect, traits.awaited, inputs.timeout, inputs.skipAwait], [true, true, 90, false]);
    const skips = async (wait) =>
      (await releaseOf(stackWith({ wait }, { readiness: { allowDeadNodes: true } }))).inputs.skipAwait;
    assert.deepEqual([await skips(undefined), await skips(true)], [true, false]);
  });

  it("comes after the entries that it names, and after a namespace that a component makes", async () => {
    const cluster = { devicePlugin: { namespace: "apps", nodeSelector: { gpu: "yes" } }, charts: { db: APP } };
    const { options } = await releaseOf(stackWith({ after: ["db"] }, cluster));
    assert.deepEqual(options.dependsOn.toSorted(), ["site/charts/db", "site/device-plugin/namespace"]);
  });

  it("leaves a retired cluster", async () => {
    assert.deepEqual((await planOf(stackWith({}, { retire: true }))).recording.resources.filter(isRelease), []);
  });
});
