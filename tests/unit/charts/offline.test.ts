import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse, parseAllDocuments } from "yaml";
import { predictSteps } from "../../../cli/review/compare/predict";
import { GATES } from "../../../cli/review/gates";
import { toMarkdown } from "../../../cli/review/markdown";
import { buildReport } from "../../../cli/review/report";
import { plan } from "../../../fleet/plan";
import { flotilla, folderWith, sourcesOf, stackFileText, yamlFilesIn } from "../../support/offline";
import { APP, crd, deployment, opener, stackWith } from "./support";

async function review(old, fresh, charts?) {
  const recordingOf = async (config) => (await plan(sourcesOf(config), charts?.lookInside)).recording;
  const [before, after] = [await recordingOf(old), await recordingOf(fresh)];
  const steps = predictSteps(before, after);
  const report = buildReport({
    stack: "test",
    base: "main",
    before,
    after,
    steps,
    drift: [],
    warnings: [],
    errors: [],
  });
  return {
    ...report,
    text: toMarkdown(report),
    listed: report.changes.map(({ action, object }) => `${action} ${object}`),
  };
}

const NONE = { clusters: { site: { context: "site" } } };
const role = (...verbs) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  metadata: { name: "web" },
  rules: [{ apiGroups: [""], resources: ["secrets"], verbs }],
});

describe("a review of charts", () => {
  it("shows a new version, changed values and a rotated secret, and says what it did not see", async () => {
    const values = (replicas) => ({ replicas, password: { secret: "token" } });
    const report = await review(
      stackWith({ values: values(1) }),
      stackWith({ version: "1.3.0", values: values(2) }, {}, { secrets: { token: "bbbb" } }),
    );
    assert.match(report.text, /Not seen:.*`Helm release apps\/app` on `site`: version `1.2.3` → `1.3.0`/s);
    assert.match(report.text, /@@ values.password changes \(not shown\)\n@@ values.replicas\n- 1\n\+ 2/);
    assert.deepEqual(
      [report.charts[0].seen, report.rotations[0].credential, GATES.delete(report)],
      [false, "token", false],
    );
  });

  it("shows the values of a new release", async () => {
    assert.match(
      (await review(NONE, stackWith({ values: { admin: true } }))).text,
      /installs version `1.2.3`.*values.admin\n\+ true/s,
    );
  });

  const renamed = { clusters: { site: { context: "site", charts: { other: APP } } } };
  const removals = {
    removed: NONE,
    renamed,
    moved: stackWith({ namespace: "other" }),
    retired: stackWith({}, { retire: true }),
  };
  for (const [how, config] of Object.entries(removals)) {
    it(`counts a ${how} release as a deletion that takes its CRDs along`, async () => {
      const report = await review(stackWith(), config);
      assert.match(report.text, /### Deleted or replaced.*`Helm release apps\/app`.*CRDs among its templates too/s);
      assert.ok(GATES.delete(report));
    });
  }

  it("knows that protection blocks a removal, and that a dead cluster loses nothing", async () => {
    assert.equal((await review(stackWith({}, {}, { protect: true }), NONE)).changes[0].blocked, "protected");
    const dead = await review(stackWith(), stackWith({}, { retire: "dead" }));
    assert.deepEqual([dead.listed, GATES.delete(dead)], [["forget Helm release apps/app"], false]);
  });

  describe("from inside", () => {
    const holding = (values) => stackWith({ values });

    it("finds restarts, rights and what an upgrade deletes", async () => {
      const report = await review(
        holding({ "templates/a": [deployment(), role("get"), crd("old")], "crds/a": crd("once") }),
        holding({
          "templates/a": [deployment({ image: "example.com/web:2" }), role("get", "list")],
          "crds/a": crd("later"),
        }),
        opener(),
      );
      assert.deepEqual(report.listed.toSorted(), [
        "delete CustomResourceDefinition old.example.com",
        "update ClusterRole web",
        "update Deployment apps/web",
        "update Helm release apps/app",
      ]);
      assert.deepEqual([report.restarts[0].reasons, report.access[0].grants], [["image"], ["list on secrets"]]);
      assert.match(report.text, /old.example.com`: by Helm; with every object of its kind/);
      assert.doesNotMatch(report.text, /Not seen/);
    });

    it("tells what an uninstall deletes from what it keeps", async () => {
      const kept = crd("kept", { "helm.sh/resource-policy": "keep" });
      const values = {
        "templates/crds/a": [crd("gone"), kept, crd("hook", { "helm.sh/hook": "pre-install" })],
        "charts/db/crds/a": [crd("first"), crd("second")],
      };
      assert.deepEqual((await review(holding(values), NONE, opener())).listed.toSorted(), [
        "delete CustomResourceDefinition gone.example.com",
        "delete Helm release apps/app",
        ...["first", "kept", "second"].map((name) => `release CustomResourceDefinition ${name}.example.com`),
      ]);
    });

    it("knows that Helm cannot change a selector", async () => {
      const [old, fresh] = [deployment(), deployment({}, { app: "new" })].map((each) =>
        holding({ "templates/a": each }),
      );
      assert.ok(GATES.blocked(await review(old, fresh, opener())));
    });
  });
});

describe("a check of what charts hold", () => {
  const check = (objects, cluster?) =>
    plan(sourcesOf(stackWith({ values: { "templates/a": objects } }, cluster)), opener().lookInside);

  it("refuses a pod that cannot start, at its chart", async () => {
    const resources = { requests: { cpu: 2 }, limits: { cpu: 1 } };
    await assert.rejects(check(deployment({ resources })), /charts.app\n.*Deployment apps\/web requests 2 of cpu/);
    await assert.rejects(
      check(deployment({ resources: { ...resources, limits: { cpu: "1 core" } } })),
      /charts.app\n.*1 core/,
    );
  });

  it("refuses an object that a component or another chart makes too", async () => {
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "gpus" } };
    const devicePlugin = { namespace: "gpus", nodeSelector: { gpu: "yes" } };
    await assert.rejects(check(namespace, { devicePlugin }), /this chart and devicePlugin make Namespace gpus/);
    const twin = (objects) => ({
      charts: { twin: { ...APP, namespace: "other", values: { "templates/a": objects } } },
    });
    await assert.rejects(
      check(role("get"), twin(role("get"))),
      /charts.twin\n.*Helm release apps\/app make ClusterRole web/,
    );
    await check(deployment(), twin(deployment()));
  });
});

describe("the offline commands with a chart", function () {
  this.timeout(120_000);
  /** Stands in for Helm. It prints the chart's one file, and a Secret. */
  const HELM = `#!${process.execPath}
    const [dashes, name, chart] = process.argv.slice(-3);
    if (dashes !== "--" || name !== "app") throw new Error("no such chart");
    console.log("Digest: sha256\\n---\\n# Source: app/templates/a.yaml");
    console.log(require("fs").readFileSync(chart + "/templates/a.yaml", "utf8"));
    console.log("---\\n{ apiVersion: v1, kind: Secret, metadata: { name: key }, data: { key: " + Math.random() + " } }");`;
  const app = { chart: "./my $(charts)", namespace: "apps", values: { password: { secret: "token" } } };
  const folder = folderWith({
    "bin/helm": HELM,
    "Pulumi.yaml": "name: ours\n",
    "Pulumi.dev.yaml": stackFileText({
      secrets: { token: { secure: "x" } },
      clusters: { site: { context: "site", charts: { app } } },
    }),
    "my $(charts)/Chart.yaml": "version: 1.0.0",
    "my $(charts)/templates/a.yaml": JSON.stringify(deployment()),
  });
  const run = (...args) =>
    flotilla(args, { cwd: folder, env: { PATH: [join(folder, "bin"), process.env.PATH].join(delimiter) } });
  before(() => chmodSync(join(folder, "bin/helm"), 0o755));

  it("say what they did not see, which fails no strict check", () => {
    const { status, stdout } = run("check", "--strict", "--json");
    assert.deepEqual([status, JSON.parse(stdout).clusters[0].charts[0].seen], [0, false]);
    const images = run("images");
    assert.deepEqual([images.stdout, /Not seen: .* apps\/app/.test(images.stderr)], ["", true]);
  });

  it("list and render what is inside, with placeholders for secrets", () => {
    assert.deepEqual(run("images", "--charts"), { status: 0, stdout: "example.com/web:1\n", stderr: "" });
    const out = folderWith();
    run("render", "--charts", "--out", out);
    const files = yamlFilesIn(out);
    assert.match(parse(files["site/charts.app_values.yaml"]).password, /^placeholder~secrets~token~/);
    const [web, secret] = parseAllDocuments(files["site/charts.app.yaml"]).map((each) => each.toJS());
    assert.deepEqual([web.metadata.namespace, secret.stringData], ["apps", { key: "placeholder~chart~key~key" }]);
  });

  it("fail where Helm is missing", () => {
    const { status, stderr } = flotilla(["check", "--charts"], { cwd: folder, env: { PATH: folderWith() } });
    assert.equal(status, 1);
    assert.match(stderr, /Pulumi.dev.yaml:\d+.*helm is not on PATH/s);
  });

  it("review a changed template against the folder as it was at a git ref", () => {
    const settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"];
    for (const args of [["init"], ["add", "--all"], ["commit", "--message=first"]])
      execFileSync("git", [...settings, ...args], { cwd: folder, stdio: "ignore" });
    writeFileSync(
      join(folder, "my $(charts)/templates/a.yaml"),
      JSON.stringify(deployment({ image: "example.com/web:2" })),
    );
    const { charts, restarts } = JSON.parse(run("review", "--charts", "--json", "--base=HEAD").stdout);
    assert.deepEqual([charts[0].filesChanged, charts[0].seen, restarts[0].reasons], [true, true, ["image"]]);
  });
});
