import assert from "node:assert/strict";
import { describeRequirement } from "../../../components/common";
import { impliedRequirements } from "../../../fleet/recording/implied";
import { assertRefused, planOf } from "../../support/offline";
import { crd, list, object, ownObjects, RBAC, stackWith, workload } from "./support";

const TEAM = object("v1", "Namespace", "team");
const PRIORITY = object("scheduling.k8s.io/v1", "PriorityClass", "platform", { value: 1 });

function objectsRequiredBy(requirements) {
  return requirements
    .filter(({ type }) => type === "object")
    .map((each) => `${describeRequirement(each)}${each.optional ? "?" : ""}`);
}

function before({ recording }, name) {
  return recording.resources.find((each) => each.name === `a/${name}`).options.dependsOn;
}

describe("what a user's objects require", () => {
  it("is all that their pods cannot start without, and nothing that a cluster makes itself", async () => {
    const volumes = [
      { name: "ca", configMap: { name: "kube-root-ca.crt" } },
      { name: "data", persistentVolumeClaim: { claimName: "data" } },
    ];
    const envFrom = [{ secretRef: { name: "login" } }, { configMapRef: { name: "extra", optional: true } }];
    const claims = { volumeClaimTemplates: [{ metadata: { name: "data" } }] };
    const mine = workload(
      "StatefulSet",
      "team/db",
      { serviceAccountName: "db", priorityClassName: "", volumes },
      { envFrom },
      claims,
    );
    const { requirements } = await planOf(stackWith({ mine }));
    assert.deepEqual(objectsRequiredBy(requirements.a), [
      "Namespace team",
      "Secret team/login",
      "ServiceAccount team/db",
    ]);
  });

  it("is only a warning if a custom resource of the stack names that Secret", async () => {
    const certificate = object("cert-manager.io/v1", "Certificate", "team/web", { spec: { secretName: "tls" } });
    const web = workload("Deployment", "team/web", { volumes: [{ name: "tls", secret: { secretName: "tls" } }] });
    const { requirements } = await planOf(stackWith({ all: list(TEAM, certificate, web) }));
    assert.deepEqual(objectsRequiredBy(requirements.a), ["Secret team/tls?"]);
  });

  describe("beside a chart", () => {
    const chart = {
      name: "a/charts/certs",
      inputs: { namespace: "certs" },
      options: { dependsOn: [] },
      traits: { addition: "certs" },
    };
    const issuer = (namespace, ...dependsOn) => ({
      type: "kubernetes:cert-manager.io/v1:Issuer",
      name: `a/objects/${namespace}`,
      inputs: object("cert-manager.io/v1", "Issuer", `${namespace}/ca`),
      options: { dependsOn },
      traits: { addition: "issuer" },
    });
    const required = (...objects) => impliedRequirements({ name: "a" }, objects, [], [chart]);

    it("is left to a chart that they come after, directly or not", () => {
      const found = required(issuer("certs", chart.name), issuer("team", "a/objects/certs"));
      assert.deepEqual(
        found.map((each) => [describeRequirement(each), each.code, each.fromChart]),
        [
          ["API Issuer (cert-manager.io/v1)", "may-come-later", true],
          ["Namespace team", "may-come-later", true],
        ],
      );
    });

    it("is firm otherwise, and the fix names after", () => {
      const [api, namespace] = required(issuer("certs"));
      assert.deepEqual([api.optional, namespace.optional], [undefined, undefined]);
      assert.match(api.fix, /name that chart in this entry's after/);
      assert.match(namespace.fix, /Add after: \[certs\]/);
    });
  });
});

describe("an object that the stack makes", () => {
  const devicePlugin = {
    namespace: "gpu",
    createNamespace: true,
    existingConfigMap: "sharing",
    defaultConfig: "shared",
  };
  const sharing = (data) => object("v1", "ConfigMap", "gpu/sharing", { data });

  it("comes before a component's pods that name it, and after the component's namespace", async () => {
    const objects = { priority: PRIORITY, sharing: sharing({ shared: "version: v1" }) };
    const plan = await planOf(
      stackWith(objects, { devicePlugin, workloadDefaults: { priorityClassName: "platform" } }),
    );
    assert.deepEqual(
      objectsRequiredBy(plan.requirements.a).filter((each) => /platform|sharing/.test(each)),
      [],
    );
    assert.deepEqual(before(plan, "objects/configmap/gpu/sharing"), ["a/device-plugin/namespace"]);
    assert.deepEqual(
      before(plan, "device-plugin/plugin")
        .filter((name) => name.startsWith("a/objects/"))
        .sort(),
      ["a/objects/configmap/gpu/sharing", "a/objects/priorityclass.scheduling.k8s.io/platform"],
    );
  });

  it("must have the keys and the content that are required of it", async () => {
    const refused = (data, pattern) =>
      assertRefused(stackWith({ mine: sharing(data) }, { devicePlugin }), "clusters.a.objects.mine", pattern);
    await refused({ other: "version: v1" }, /ConfigMap gpu\/sharing lacks the key shared/);
    await refused({ shared: "version: v9" }, /The stack's ConfigMap gpu\/sharing .*version/);
  });

  it("comes after what it works best with", async () => {
    const subjects = [{ kind: "ServiceAccount", name: "default" }];
    const operator = list(
      workload("Deployment", "team/x", {}, { envFrom: [{ configMapRef: { name: "x", optional: true } }] }),
      crd("Thing", "Cluster"),
    );
    const rest = list(
      object("example.com/v1", "Thing", "x"),
      object(RBAC, "RoleBinding", "team/x", { roleRef: { kind: "Role", name: "x" }, subjects }),
      object(RBAC, "Role", "team/x"),
      object("v1", "LimitRange", "team/x"),
      object("v1", "ConfigMap", "team/x"),
    );
    const own = Object.values(ownObjects(await planOf(stackWith({ operator, rest }))));
    const kindOf = (name) => own.find((each) => each.name === name).inputs.kind;
    const order = own.map(({ inputs, options }) => [inputs.kind, ...options.dependsOn.map(kindOf)].join(" "));
    assert.deepEqual(
      order.filter((line) => line.includes(" ")),
      ["Deployment ConfigMap RoleBinding LimitRange", "Thing CustomResourceDefinition Deployment", "RoleBinding Role"],
    );
  });

  it("cannot come after a pod that needs it", async () => {
    const objects = {
      priority: { ...PRIORITY, after: ["web"] },
      web: workload("Deployment", "team/web", { priorityClassName: "platform" }),
    };
    const ring = /PriorityClass platform waits for Deployment team\/web, which waits for PriorityClass platform/;
    await assertRefused(stackWith(objects), "clusters.a.objects.priority.after", ring);
  });
});
