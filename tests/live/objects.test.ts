import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { type Live, startLive } from "../support/live";
import { folderWith } from "../support/offline";
import { crd, list, object, podSpec, RBAC, workload } from "../unit/objects/support";

const PASSWORD = "correct-horse-battery";

function config(objects) {
  const a = {
    context: "a",
    nodes: { n1: { labels: { gpu: "yes" } } },
    devicePlugin: { namespace: "gpu", nodeSelector: { gpu: "yes" }, priorityClassName: "platform" },
    objects,
  };
  return { "flotilla:secrets": { password: PASSWORD, encoded: btoa(PASSWORD) }, "flotilla:clusters": { a } };
}

const login = (...keys) =>
  object("v1", "Secret", "team/login", {
    stringData: Object.fromEntries(keys.map((key) => [key, { secret: "password" }])),
  });
const thing = (version) => object(`example.com/${version}`, "Thing", "one", { spec: { any: {}, size: 1.5 } });
const selector = { matchExpressions: [{ key: "app", operator: "In", values: ["web"] }] };
const WEB = workload("Deployment", "team/web", {}, { envFrom: [{ secretRef: { name: "login" } }] }, { selector });

const COMMON = {
  priority: object("scheduling.k8s.io/v1", "PriorityClass", "platform", { value: 1000 }),
  limits: object("v1", "LimitRange", "gpu/limits", {
    spec: { limits: [{ type: "Container", defaultRequest: { cpu: "100m" } }] },
  }),
  // The sandbox stands in for this kind.
  monitor: object("monitoring.example.com/v1alpha1", "Monitor", "all"),
  base: list(crd("Thing", "Cluster", ["v1beta1", "v2"]), object("v1", "Namespace", "team")),
};

describe("a user's own objects", () => {
  let live: Live;
  let later: object;
  const kube = () => live.kube("a");
  const uids = async () => {
    const found = [kube().get("example.com/v2", "Thing", "one"), kube().get("apps/v1", "Deployment", "web", "team")];
    return (await Promise.all(found)).map(({ metadata }) => metadata.uid);
  };

  before(async () => {
    live = await startLive(config({ ...COMMON, login: login("a", "b"), thing: thing("v1beta1"), web: WEB }));
  });
  after(() => live?.stop());

  it("deploy in order with a component, and show no secret", async () => {
    const { changes, output } = await live.up();
    const at = (name) => changes.findIndex((each) => each.name === `a/${name}`);
    assert.ok(at("device-plugin/namespace") < at("objects/limitrange/gpu/limits"));
    assert.ok(at("objects/priorityclass.scheduling.k8s.io/platform") < at("device-plugin/plugin"));
    assert.equal(atob((await kube().get("v1", "Secret", "login", "team")).data.a), PASSWORD);
    assert.deepEqual((await kube().get("example.com/v2", "Thing", "one")).spec, { any: {}, size: 1.5 });
    for (const form of [PASSWORD, btoa(PASSWORD)]) assert.ok(!`${output}${live.state()}`.includes(form));
  });

  it("are refused while they are somebody else's or in the wrong scope, and are adopted from what kubectl prints", async () => {
    const theirs = list(
      object("v1", "Service", "team/old", { spec: { ports: [{ port: 80 }] } }),
      object("v1", "PersistentVolumeClaim", "team/old", {
        spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
      }),
      object("v1", "Secret", "team/old", { stringData: { a: "old" } }),
    );
    await live.kubectl("a", ["apply", "-f", "-"], stringify(theirs));
    const printed = await live.kubectl("a", ["get", "service,pvc", "--namespace", "team", "-o", "yaml"]);
    const folder = folderWith({ "old.yaml": printed, "app.yaml": `${stringify(WEB)}---\n${stringify(thing("v2"))}` });
    later = {
      ...COMMON,
      login: login("a"),
      app: { fromFile: join(folder, "app.yaml") },
      old: { fromFile: join(folder, "old.yaml") },
      "old-secret": object("v1", "Secret", "team/old", { data: { a: { secret: "encoded" } } }),
    };
    const scoped = object("monitoring.example.com/v1alpha1", "Monitor", "team/scoped");
    await live.setConfig(config({ ...later, scoped }));
    const { code, output } = await live.pulumi(["preview"]);
    assert.notEqual(code, 0);
    assert.match(
      output,
      /old\.yaml:3:3 clusters\.a\.objects\.old\.fromFile\[0\]\.items\[0\].*Service team\/old: made by kubectl/s,
    );
    assert.match(output, /The kind Monitor has no namespace/);

    await live.setConfig(config(later));
    const adopted = await live.flotilla(["adopt", "a", "--stack", "test", "--yes"]);
    assert.match(adopted.output, /sets data\.a from flotilla:secrets.*Adopted 3 objects/s);
  });

  it("keep their UID under another entry and another API version, and then preview no change", async () => {
    const before = await uids();
    const { changes } = await live.up();
    assert.deepEqual(changes.map(({ op, name }) => `${op} ${name}`).sort(), [
      "create a/objects/persistentvolumeclaim/team/old",
      "create a/objects/secret/team/old",
      "create a/objects/service/team/old",
      "update a/objects/secret/team/login",
      "update a/objects/thing.example.com/one",
    ]);
    assert.deepEqual(await uids(), before);
    assert.deepEqual(Object.keys((await kube().get("v1", "Secret", "login", "team")).data), ["a"]);
    assert.deepEqual((await live.preview()).changes, []);
  });

  it("are covered by status", async () => {
    await kube().delete("v1", "LimitRange", "limits", "gpu");
    const { stdout } = await live.flotilla(["status", "--stack", "test", "--json"]);
    const failing = JSON.parse(stdout).clusters[0].objects.filter(
      ({ ready, object }) => !ready && !/Claim/.test(object),
    );
    assert.deepEqual(
      failing.map(({ component, object }) => `${component} ${object}`),
      ["objects LimitRange gpu/limits"],
    );
  });

  it("fail the preview of a replacement where review says that they are blocked, and pass under a new name", async () => {
    const changing = (word, prefix = "same") => ({
      ...later,
      more: list(
        object(RBAC, "RoleBinding", `team/${prefix}`, {
          roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: word },
        }),
        object("v1", "Pod", `team/${prefix}`, { spec: podSpec({}, { command: [word] }) }),
        object("v1", "Service", `team/${prefix}`, {
          spec: { ports: [{ port: 80 }], clusterIP: word === "view" ? undefined : "None" },
        }),
        object("storage.k8s.io/v1", "StorageClass", prefix, { provisioner: `example.com/${word}` }),
        workload("StatefulSet", `team/${prefix}`, {}, {}, { serviceName: word, replicas: 0 }),
        workload(
          "Deployment",
          `team/${prefix}`,
          {},
          {},
          { selector: { matchExpressions: [{ key: word, operator: "DoesNotExist" }] } },
        ),
      ),
    });
    await live.setConfig(config(changing("view")));
    await live.up();
    const base = join(live.folder, "base.yaml");
    cpSync(live.stackFile, base);
    await live.setConfig(config(changing("edit")));
    const { changes } = JSON.parse(
      (await live.flotilla(["review", "--json", `--file=${live.stackFile}`, `--base=${base}`])).stdout,
    );
    assert.equal(changes.filter(({ action }) => action === "replace").length, 6);
    const previews = await Promise.all(
      changes.map(({ resource }) => live.pulumi(["preview", `--target=**::${resource}`])),
    );
    assert.deepEqual(
      changes.map(({ object }, index) => [object, previews[index].code !== 0]),
      changes.map(({ object, blocked }) => [object, blocked === "immutable"]),
    );
    await live.setConfig(config(changing("edit", "renamed")));
    await live.preview();
  });

  it("are destroyed, except for namespaces, CRDs and volumes", async () => {
    await live.destroy();
    const left = await live.kubectl("a", [
      "get",
      "deployments,services,secrets,pvc,things",
      "--namespace",
      "team",
      "-o",
      "name",
    ]);
    assert.equal(left.trim(), "persistentvolumeclaim/old");
  });
});
