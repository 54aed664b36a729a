import assert from "node:assert/strict";
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { run } from "../../sandbox/system/processes";
import { installCondaPrograms } from "../../sandbox/tools/conda";
import { Loopback } from "../support/api-servers";
import { serveChart } from "../support/chart-server";
import { startLive, temporaryFolder } from "../support/live";
import { ROOT } from "../support/offline";
import { assertHidden } from "../support/secrets";
import { object } from "../unit/objects/support";

const SECRETS = { app: "app-4f1c9a7e52d0b368", repository: "repo-91be07d3c5a2f846" };
/** What somebody gave to a release by hand, before the stack took it over. */
const OLD_PASSWORD = "old-6a0d83f1e97c45b2";
const GADGET_API = "example.com/v1";
const RELEASE = "kubernetes:helm.sh/v3:Release";
const TYPED = { ports: [], empty: {}, big: 12345678, ratio: 0.5, zero: 0, off: false, blank: "", holes: [null, 1] };

/** A component that needs one of the user's objects, a patch of it, and an object of a kind that a chart brings. */
function besideCharts(version) {
  return {
    devicePlugin: { nodeSelector: { accelerator: "nvidia" } },
    workloadDefaults: { priorityClassName: "platform" },
    patches: { release: { target: { kind: "DaemonSet" }, merge: { metadata: { labels: { release: version } } } } },
    objects: {
      priority: object("scheduling.k8s.io/v1", "PriorityClass", "platform", { value: 1000 }),
      login: object("v1", "Secret", "gadgets/login", {
        stringData: { password: { secret: "app" } },
        after: ["gadget"],
      }),
      first: object(GADGET_API, "Gadget", "gadgets/first", { after: ["gadget"] }),
    },
  };
}

describe("a stack with patches, objects and charts of the user's", () => {
  const loopback = new Loopback();
  const shown = {};
  let live;
  let env;
  let folder;
  let host;

  const helm = (...args) => run(["helm", "--namespace=tools", ...args], { env: { ...live.env, ...env() } });
  const keep = (outcome) => {
    shown[`output ${Object.keys(shown).length}`] = outcome.output;
    shown[`state ${Object.keys(shown).length}`] = live.state();
    return outcome;
  };
  const pulumi = async (...args) => keep(await live.pulumi(args, { env: env() }));
  const deploy = async (verb, ...args) => keep(await live[verb](["--diff", ...args], { env: env() }));
  const flotilla = async (...args) => keep(await live.flotilla([...args, "--stack=test"], { env: env() }));
  const changed = ({ changes }) => changes.map(({ op, name }) => `${op} ${name}`).sort();
  const plugin = () => live.kube("site").get("apps/v1", "DaemonSet", "nvidia-device-plugin", "nvidia-device-plugin");
  const received = async (name, namespace) => {
    const { data } = await live.kube("site").get("v1", "Secret", name, namespace);
    return { version: atob(data.version), ...JSON.parse(atob(data.values)) };
  };

  function stack({ version = "1.0.0", values = {}, ...cluster } = {}) {
    const password = { secret: "app" };
    const charts = {
      gadget: {
        chart: relative(ROOT, join(folder, "gadget")),
        namespace: "gadgets",
        values: {
          operator: true,
          password,
          store: { kind: "Secret", password },
          list: [password],
          ...TYPED,
          ...values,
        },
      },
      private: {
        chart: "gadget",
        repository: `https://${host}/private`,
        login: { user: "reader", passwordFrom: "repository" },
        version,
        namespace: "gadgets",
        after: ["gadget"],
        values: version === "1.0.0" ? { tag: "first" } : {},
      },
      legacy: { chart: `oci://${host}/gadget`, version, namespace: "tools", values: { password } },
    };
    const nodes = { "gpu-1": { labels: { accelerator: "nvidia" } } };
    const site = { context: "site", nodes, charts, ...besideCharts(version), ...cluster };
    return { "flotilla:secrets": SECRETS, "flotilla:clusters": { site } };
  }

  before(async () => {
    folder = temporaryFolder();
    const bin = await installCondaPrograms(["kubernetes-helm=4.2.0"]);
    const homes = { HELM_CACHE_HOME: folder, HELM_CONFIG_HOME: folder, HELM_DATA_HOME: folder, DOCKER_CONFIG: folder };
    env = () => ({ ...homes, SSL_CERT_FILE: join(folder, "ca.pem"), PATH: [bin, live.env.PATH].join(delimiter) });
    cpSync(join(ROOT, "tests/fixtures/charts/gadget"), join(folder, "gadget"), { recursive: true });
    const packages = {};
    for (const version of ["1.0.0", "1.1.0"]) {
      await run([join(bin, "helm"), "package", "gadget", `--version=${version}`], { cwd: folder, env: homes });
      packages[version] = readFileSync(join(folder, `gadget-${version}.tgz`));
    }
    const served = await serveChart(loopback, "gadget", packages, `reader:${SECRETS.repository}`);
    host = served.host;
    writeFileSync(join(folder, "ca.pem"), served.authority);
    live = await startLive(stack());
    await helm("install", "legacy", join(folder, "gadget"), "--create-namespace", `--set=old=${OLD_PASSWORD}`);
  });
  after(async () => {
    loopback.close();
    await live?.stop();
  });
  afterEach(() => assertHidden({ ...SECRETS, OLD_PASSWORD }, shown));

  it("refuses somebody else's release, until adopt has taken it over", async () => {
    const { code, output } = await pulumi("preview");
    assert.notEqual(code, 0);
    assert.match(output, /Helm release tools\/legacy exists, and was installed by somebody else.*flotilla adopt site/s);
    const adopted = await flotilla("adopt", "site", "--yes");
    assert.match(adopted.output, /drops values\.old.*Adopted 0 objects and 1 Helm release/s);
  });

  it("deploys from a folder, a private repository and a registry, with each value as it was typed", async () => {
    const before = await live.kube("site").get("v1", "Secret", "legacy", "tools");
    await deploy("up");
    const { app: password } = SECRETS;
    assert.deepEqual(await received("gadget", "gadgets"), {
      ...{ version: "1.0.0", tag: "1", limits: { cpu: "100m" }, operator: true, ...TYPED },
      ...{ password, store: { kind: "Secret", password }, list: [password] },
    });
    assert.equal((await received("private", "gadgets")).tag, "first");
    const legacy = await received("legacy", "tools");
    assert.deepEqual([legacy.password, legacy.old], [password, undefined]);
    assert.equal((await live.kube("site").get("v1", "Secret", "legacy", "tools")).metadata.uid, before.metadata.uid);
    const { metadata } = await live.kube("site").get("v1", "Namespace", "tools");
    assert.equal(metadata.annotations, undefined);
    assert.equal(atob((await live.kube("site").get("v1", "Secret", "login", "gadgets")).data.password), password);
    assert.ok(await live.kube("site").find(GADGET_API, "Gadget", "first", "gadgets"));
    assert.equal((await plugin()).spec.template.spec.priorityClassName, "platform");
  });

  it("previews no change, and is ready", async () => {
    const preview = await deploy("preview", "--refresh", "--expect-no-changes");
    assert.doesNotMatch(preview.output, /Code: chart-/);
    const { code, output } = await flotilla("status");
    assert.equal(code, 0, output);
    assert.match(output, /charts +ready, 9 objects/);
  });

  it("reviews an upgrade through helm template, and makes it", async () => {
    await helm(
      "repo",
      "add",
      "ours",
      `https://${host}/private`,
      "--username=reader",
      `--password=${SECRETS.repository}`,
    );
    const base = join(folder, "base.yaml");
    cpSync(live.stackFile, base);
    await live.setConfig(stack({ version: "1.1.0", values: { tag: "2", verbs: ["get", "delete"] } }));
    const offline = keep(
      await live.flotilla(["review", "--charts", `--file=${live.stackFile}`, `--base=${base}`], { env: env() }),
    );
    assert.match(offline.stdout, /`Helm release tools\/legacy` on `site`: version `1.0.0` → `1.1.0`/, offline.output);
    assert.match(offline.stdout, /`Deployment gadgets\/gadget` \| `site` \| `image`.*grants `delete on nodes`/s);
    assert.doesNotMatch(offline.stdout, /Not seen/);

    appendFileSync(join(folder, "gadget/templates/settings.yaml"), "  added: now\n");
    assert.match((await flotilla("review", "--live")).stdout, /Not seen.*the chart's files change.*@@ values\.tag/s);
    assert.deepEqual(
      changed(await deploy("up")),
      ["charts/gadget", "charts/legacy", "charts/private", "device-plugin/plugin"].map((name) => `update site/${name}`),
    );
    assert.equal((await plugin()).metadata.labels.release, "1.1.0");
    const { version, tag } = await received("private", "gadgets");
    assert.deepEqual([version, tag], ["1.1.0", "1"]);
    assert.ok((await live.kube("site").get("v1", "Secret", "gadget", "gadgets")).data.added);
  });

  it("keeps a secret out of a chart's own error", async () => {
    await live.setConfig(stack({ version: "1.1.0", values: { refuse: true } }));
    assert.match((await pulumi("up", "--yes", "--skip-preview")).output, /the password \[secret\] is too weak/);
  });

  it("destroys all but the namespaces", async () => {
    await deploy("destroy");
    const kube = live.kube("site");
    assert.deepEqual(
      [...(await kube.list("v1", "Secret", "gadgets")), ...(await kube.list("v1", "Secret", "tools"))],
      [],
    );
    assert.equal((await kube.get("v1", "Namespace", "gadgets")).status.phase, "Active");
  });

  it("writes no release to a cluster that it cannot see, and forgets those of a dead one", async () => {
    const charts = { only: { chart: relative(ROOT, join(folder, "gadget")), namespace: "gadgets" } };
    const alone = { charts, nodes: {}, devicePlugin: false, patches: {}, objects: {} };
    await live.setConfig(stack(alone));
    await deploy("up");
    await live.stopApiServer("site");
    const fenced = await pulumi("preview", "--exclude=**::site/fence");
    assert.notEqual(fenced.code, 0);
    assert.match(fenced.output, /The preflight could not see this cluster/);
    await live.setConfig(stack({ ...alone, retire: "dead" }));
    await deploy("up");
    await deploy("up");
    assert.ok(!live.state().includes(RELEASE));
  });
});
