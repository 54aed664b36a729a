import assert from "node:assert/strict";
import fc from "fast-check";
import { ProblemsError } from "../../../components/common";
import { imagesOf } from "../../../fleet/recording/recording";
import { assertRefused, planOf, problemsOf } from "../../support/offline";
import { reportBetween } from "../review/fleet";
import { crd, list, object, podSpec, RBAC, recorded, stackWith, workload } from "./support";

const FROM_SERVER = { uid: "1", resourceVersion: "2", generation: 3, creationTimestamp: "2025-01-02T03:04:05Z" };
const CLAIM = { spec: { resources: { requests: { storage: "1Gi" } } } };

async function one(manifest, cluster?, stack?) {
  return Object.values(await recorded({ mine: manifest }, cluster, stack))[0];
}

function exported(apiVersion, kind, name, { metadata = {}, ...fields }) {
  return one(
    object(apiVersion, kind, name, { ...fields, metadata: { ...FROM_SERVER, ...metadata }, status: { a: 1 } }),
  );
}

describe("a user's object", () => {
  it("has this stack's marks in place of the server's and any earlier owner's", async () => {
    const metadata = {
      labels: { team: "a", "app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/part-of": "shop" },
      annotations: {
        note: "kept",
        "flotilla/project": "other",
        "flotilla/stack": "other",
        "kubectl.kubernetes.io/last-applied-configuration": "{}",
        "meta.helm.sh/release-name": "shop",
      },
      finalizers: ["example.com/hold"],
      managedFields: [{ manager: "helm" }],
      ownerReferences: [{ uid: "9" }],
    };
    assert.deepEqual((await exported("v1", "ConfigMap", "team/x", { metadata, data: { a: "b" } })).inputs, {
      ...object("v1", "ConfigMap", "team/x", {
        metadata: {
          labels: { team: "a", "app.kubernetes.io/managed-by": "flotilla", "app.kubernetes.io/part-of": "shop" },
          annotations: {
            note: "kept",
            "flotilla/cluster": "a",
            "flotilla/stack": "test",
            "pulumi.com/patchFieldManager": "flotilla/a/test",
          },
        },
      }),
      data: { a: "b" },
    });
  });

  it("loses what a cluster has allocated, and keeps what somebody has chosen", async () => {
    const service = async (spec) => (await exported("v1", "Service", "team/x", { spec })).inputs.spec;
    const [address, ports] = [{ clusterIP: "10.0.0.9", clusterIPs: ["10.0.0.9"] }, [{ port: 80, nodePort: 30080 }]];
    assert.deepEqual(await service({ ...address, type: "NodePort", ports }), { type: "NodePort", ports });
    assert.deepEqual((await service({ ...address, type: "LoadBalancer", ports })).ports, [{ port: 80 }]);
    assert.deepEqual(await service({ clusterIP: "None" }), { clusterIP: "None" });
    assert.deepEqual((await one(object("v1", "Service", "team/x", { spec: address }))).inputs.spec, address);

    const labels = { app: "x", "controller-uid": "1", "batch.kubernetes.io/job-name": "x" };
    const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec() } };
    assert.deepEqual((await exported("batch/v1", "Job", "team/x", { spec })).inputs.spec, {
      template: { metadata: { labels: { app: "x" } }, spec: podSpec() },
    });

    const claim = async (annotations) => {
      const fields = { metadata: { annotations }, spec: { ...CLAIM.spec, volumeName: "disk" } };
      return (await exported("v1", "PersistentVolumeClaim", "team/x", fields)).inputs.spec.volumeName;
    };
    assert.deepEqual(
      [await claim({ "pv.kubernetes.io/bound-by-controller": "yes" }), await claim({})],
      [undefined, "disk"],
    );

    const token = { name: "kube-api-access-abcde" };
    const pod = podSpec({ nodeName: "n1", volumes: [token] }, { volumeMounts: [{ ...token, mountPath: "/t" }] });
    const bare = podSpec({ volumes: [] }, { volumeMounts: [] });
    assert.deepEqual((await exported("v1", "Pod", "team/x", { spec: pod })).inputs.spec, bare);
  });

  it("is the same resource under another entry and another API version", async () => {
    const at = async (entry, version) =>
      (await planOf(stackWith({ [entry]: object(`example.com/${version}`, "Thing", "team/x") }))).recording;
    const { changes } = reportBetween(await at("old", "v1beta1"), await at("new", "v2"));
    assert.deepEqual(
      changes.map(({ action, resource, fields }) => [action, resource, fields.map(({ path }) => path.join())]),
      [["update", "a/objects/thing.example.com/team/x", ["apiVersion"]]],
    );
  });

  it("is retained if it holds data, protected unless it is a Job, and awaited if it runs pods", async () => {
    const all = list(
      object("v1", "Namespace", "team"),
      crd("Thing", "Cluster"),
      object("v1", "PersistentVolumeClaim", "team/x", CLAIM),
      object("batch/v1", "Job", "team/x", { spec: { template: { spec: podSpec() } } }),
      workload("DaemonSet", "team/x"),
      workload("StatefulSet", "team/x"),
      object("example.com/v1", "Thing", "x", {
        metadata: { annotations: { "pulumi.com/waitFor": "condition=Ready" } },
      }),
    );
    const own = await recorded({ all }, { readiness: { allowDeadNodes: true, timeoutSeconds: 9 } }, { protect: true });
    const facts = ({ inputs, options, traits }) =>
      [
        inputs.kind,
        options.retainOnDelete && "retained",
        !options.protect && "unprotected",
        traits.awaited && "awaited",
        ...["waitFor", "skipAwait", "timeoutSeconds"].map((key) => inputs.metadata.annotations[`pulumi.com/${key}`]),
      ].filter(Boolean);
    assert.deepEqual(Object.values(own).map(facts), [
      ["Namespace", "retained"],
      ["CustomResourceDefinition", "retained", "condition=Established"],
      ["PersistentVolumeClaim", "retained", "true"],
      ["Job", "unprotected", "awaited", "9"],
      ["DaemonSet", "awaited", "true"],
      ["StatefulSet", "awaited", "9"],
      ["Thing", "awaited", "condition=Ready", "9"],
    ]);
  });

  it("goes when its cluster is retired", async () => {
    assert.deepEqual(await recorded({ mine: object("v1", "ConfigMap", "team/x") }, { retire: true }), {});
  });

  it("has its images listed as they are written, whatever the mirror", async () => {
    const stack = stackWith({ mine: workload("Deployment", "team/x") }, {}, { images: { registry: "mirror.example" } });
    assert.deepEqual(imagesOf((await planOf(stack)).recording), ["example.com/web:1"]);
  });

  it("takes a Secret's values from the stack's secrets, and leaves the same words alone in other kinds", async () => {
    const values = { stringData: { a: { secret: "login" } }, data: { b: { secret: "login" } } };
    const { inputs } = await one(object("v1", "Secret", "team/x", values), {}, { secrets: { login: "ab" } });
    const placeholder = "placeholder~secrets~login~ab";
    assert.deepEqual([inputs.stringData, inputs.data], [{ a: placeholder }, { b: placeholder }]);
    assert.deepEqual((await one(object("example.com/v1", "Secret", "team/x", values))).inputs.data, values.data);
  });

  it("loses a namespace that its kind does not have", async () => {
    assert.equal(
      (await one(object(RBAC, "ClusterRole", "team/x"))).name,
      "a/objects/clusterrole.rbac.authorization.k8s.io/x",
    );
  });

  const owned = { metadata: { ownerReferences: [{ controller: true }] } };
  const refusals = [
    [{}, "", /holds no object/],
    [{ apiVersion: "v1", kind: "ConfigMap", metadata: { generateName: "x-" } }, ".metadata.name", /required/],
    [object("v1", "Configmap", "team/x"), ".kind", /Did you mean "ConfigMap"/],
    [object("extensions/v1beta1", "Deployment", "team/x"), ".apiVersion", /Use apps\/v1/],
    [object("v1", "Namespace", "kube-system"), ".metadata.name", /belongs to Kubernetes/],
    [object("v1", "Node", "n1"), ".kind", /under the cluster's nodes/],
    [object("v1", "ConfigMap", "team/x", owned), ".metadata.ownerReferences", /declare its owner/],
    [object("v1", "ConfigMap", "team/x", { data: { port: 80 } }), ".data.port", /Put it in quotes/],
    [object("v1", "Secret", "team/x", { stringData: { a: "b" } }), ".stringData.a", /unencrypted/],
    [object("v1", "Secret", "team/x", { data: { a: { secret: "b" } } }), ".data.a.secret", /names no entry/],
    [
      list(crd("Thing", "Cluster"), object("example.com/v1", "Thing", "team/x")),
      ".items[1].metadata.namespace",
      /has no namespace/,
    ],
    [
      list(crd("Thing", "Namespaced"), object("example.com/v1", "Thing", "x")),
      ".items[1].metadata.namespace",
      /names none/,
    ],
    [
      list(crd("Thing", "Cluster"), object("example.com/v2", "Thing", "x")),
      ".items[1].apiVersion",
      /serves no version v2/,
    ],
    [
      workload("Deployment", "team/x", {}, { resources: { limits: { memory: "1GB" } } }),
      ".spec.template.spec.containers[0].resources.limits.memory",
      /not a quantity/,
    ],
    [
      workload("Deployment", "team/x", {}, { resources: { requests: { cpu: 1.5 }, limits: { cpu: 1 } } }),
      "",
      /above its limit/,
    ],
  ];
  for (const [manifest, path, pattern] of refusals) {
    it(`is refused: ${pattern.source}`, () =>
      assertRefused(stackWith({ mine: manifest }), `clusters.a.objects.mine${path}`, pattern));
  }

  it("is refused if another entry or a component declares it too", async () => {
    const [old, fresh] = ["v1", "v2"].map((version) =>
      object(`autoscaling/${version}`, "HorizontalPodAutoscaler", "team/x"),
    );
    await assertRefused(
      stackWith({ old, fresh }),
      "clusters.a.objects.old",
      /declared twice: here, and in objects.fresh/,
    );
    const stack = stackWith({ mine: object("v1", "Namespace", "gpu") }, { devicePlugin: { namespace: "gpu" } });
    await assertRefused(stack, "clusters.a.objects.mine", /declared twice: here, and by devicePlugin.*use patches/);
  });

  it("is not mistaken for a kind of Kubernetes that has its name", async () => {
    const spec = { template: { spec: { containers: "none" } }, resourceGroups: 1, installStrategy: { placements: 1 } };
    const kinds = [
      "Node",
      "DaemonSet",
      "Pod",
      "PersistentVolumeClaim",
      "ClusterQueue",
      "ClusterManagementAddOn",
      "ImagePatch",
    ];
    const all = list(...kinds.map((kind) => object("example.com/v1", kind, "team/x", { spec })));
    const [before, after] = [await planOf(stackWith({})), await planOf(stackWith({ all }))];
    assert.deepEqual(after.warnings, []);
    assert.deepEqual(
      reportBetween(before.recording, after.recording)
        .changes.map(({ kind }) => kind)
        .sort(),
      kinds.sort(),
    );
  });
});

describe("every reader of the recording", () => {
  const data = { name: "data", optional: true, items: [{ key: "a", path: "a" }] };
  const term = { matchExpressions: [{ key: "zone", operator: "In", values: ["a"] }] };
  const pod = {
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] } } },
    imagePullSecrets: [{ name: "pull" }],
    nodeSelector: { zone: "a" },
    tolerations: [{ key: "a", operator: "Exists" }],
    volumes: [
      { name: "p", projected: { sources: [{ configMap: data }] } },
      { name: "e", projected: {} },
    ],
  };
  const container = {
    env: [{ name: "A", valueFrom: { secretKeyRef: { name: "s", key: "k" } } }],
    envFrom: [{ configMapRef: { name: "c" } }],
    resources: { requests: { cpu: 0.5, memory: 1e9 }, limits: { cpu: 2 } },
    securityContext: { capabilities: { add: ["NET_ADMIN"] } },
    volumeMounts: [{ name: "p", mountPath: "/p" }],
  };
  const flavors = [{ name: "f", resources: [{ name: "cpu", nominalQuota: 4 }] }];
  const valid = [
    workload("DaemonSet", "team/x", pod, container),
    workload(
      "StatefulSet",
      "team/x",
      { tolerations: pod.tolerations },
      { volumeMounts: [{ name: "d", mountPath: "/d" }] },
      { volumeClaimTemplates: [{ metadata: { name: "d" } }] },
    ),
    object("batch/v1", "CronJob", "team/x", {
      spec: { jobTemplate: { spec: { template: { spec: podSpec(pod, container) } } } },
    }),
    object("v1", "PersistentVolumeClaim", "team/x", CLAIM),
    object(RBAC, "ClusterRole", "x", { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }] }),
    object(RBAC, "RoleBinding", "team/x", {
      roleRef: { kind: "ClusterRole", name: "x" },
      subjects: [{ kind: "User", name: "u" }],
    }),
    object("kueue.x-k8s.io/v1beta2", "ClusterQueue", "x", { spec: { resourceGroups: [{ flavors }] } }),
    crd("Thing", "Cluster"),
    object("example.com/v1", "Thing", "x"),
  ];
  const stackOf = (items) =>
    stackWith(
      { all: list(...items) },
      { nodes: { n1: { labels: { zone: "a" }, taints: [{ key: "a", effect: "NoSchedule" }] } } },
    );

  it("takes valid manifests", async () => {
    assert.deepEqual(await problemsOf(stackOf(valid)), []);
  });

  it("gives a message or a result, whichever part is malformed", async () => {
    const pathsIn = (value) =>
      typeof value === "object"
        ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((rest) => [key, ...rest])])
        : [];
    const before = (await planOf(stackOf(valid))).recording;
    const junk = fc.constantFrom(null, 7, "x", true, [], {}, [null], ["x"], [{}]);
    const property = fc.asyncProperty(fc.constantFrom(...pathsIn(valid)), junk, async (path, value) => {
      const items = JSON.parse(JSON.stringify(valid));
      path.slice(0, -1).reduce((part, key) => part[key], items)[path.at(-1)] = value;
      try {
        const plan = await planOf(stackOf(items));
        assert.ok(plan.requirements.a.length > 0);
        reportBetween(before, plan.recording);
      } catch (cause) {
        if (!(cause instanceof ProblemsError)) throw cause;
      }
    });
    await fc.assert(property, { seed: 15, numRuns: Number(process.env.RUNS ?? 200) });
  });
});
