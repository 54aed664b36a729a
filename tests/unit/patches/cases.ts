/** Merge patches with their results. A live test gives the same ones to Kustomize. */

const pod = (spec) => ({ spec: { template: { spec } } });
const app = (fields) => pod({ containers: [{ name: "app", ...fields }] });
const podOf = ({ spec }) => spec.template.spec;
const appOf = (object) => podOf(object).containers.find(({ name }) => name === "app");

const DEPLOYMENT = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", finalizers: ["example.com/a"], ownerReferences: [{ uid: "1", name: "one" }] },
  ...pod({
    containers: [
      {
        name: "app",
        image: "app:1",
        args: ["a", "b"],
        env: [
          { name: "A", value: "1" },
          { name: "B", value: "2" },
        ],
        ports: [
          { containerPort: 53, protocol: "TCP" },
          { containerPort: 53, protocol: "UDP" },
        ],
        volumeMounts: [{ name: "data", mountPath: "/data" }],
        resources: { limits: { cpu: "1", memory: "1Gi" } },
      },
      { name: "proxy", image: "proxy:1" },
    ],
    volumes: [{ name: "data", emptyDir: {} }],
    tolerations: [{ key: "a", operator: "Exists" }],
  }),
};

const SERVICE = {
  apiVersion: "v1",
  kind: "Service",
  metadata: { name: "web" },
  spec: { ports: [{ port: 80, name: "http" }] },
};
const CUSTOM = { ...DEPLOYMENT, apiVersion: "example.com/v1" };

/** A title, the object, the patch, a part of the result, and what that must be. */
export const CASES = [
  [
    "merges a container by name",
    DEPLOYMENT,
    app({ image: "app:2" }),
    (each) => podOf(each).containers.map(({ image }) => image),
    ["app:2", "proxy:1"],
  ],
  [
    "merges variables by name, and adds a new one last",
    DEPLOYMENT,
    app({
      env: [
        { name: "C", value: "$(A)" },
        { name: "B", value: "3" },
      ],
    }),
    (each) => appOf(each).env,
    [
      { name: "A", value: "1" },
      { name: "B", value: "3" },
      { name: "C", value: "$(A)" },
    ],
  ],
  [
    "merges mounts by path",
    DEPLOYMENT,
    app({ volumeMounts: [{ name: "data", mountPath: "/more" }] }),
    (each) => appOf(each).volumeMounts.map(({ mountPath }) => mountPath),
    ["/data", "/more"],
  ],
  [
    "tells ports apart by protocol",
    DEPLOYMENT,
    app({ ports: [{ containerPort: 53, protocol: "UDP", name: "dns" }] }),
    (each) => appOf(each).ports,
    [
      { containerPort: 53, protocol: "TCP" },
      { containerPort: 53, protocol: "UDP", name: "dns" },
    ],
  ],
  [
    "merges a Service's ports by port",
    SERVICE,
    { spec: { ports: [{ port: 80, nodePort: 30080 }] } },
    ({ spec }) => spec.ports,
    [{ port: 80, name: "http", nodePort: 30080 }],
  ],
  [
    "merges owners by UID",
    DEPLOYMENT,
    { metadata: { ownerReferences: [{ uid: "2", name: "one" }] } },
    ({ metadata }) => metadata.ownerReferences.map(({ uid }) => uid),
    ["1", "2"],
  ],
  [
    "merges finalizers as a set",
    DEPLOYMENT,
    { metadata: { finalizers: ["example.com/b", "example.com/a"] } },
    ({ metadata }) => metadata.finalizers,
    ["example.com/a", "example.com/b"],
  ],
  ["replaces arguments", DEPLOYMENT, app({ args: ["c"] }), (each) => appOf(each).args, ["c"]],
  [
    "replaces tolerations",
    DEPLOYMENT,
    pod({ tolerations: [{ key: "b" }] }),
    (each) => podOf(each).tolerations,
    [{ key: "b" }],
  ],
  [
    "deletes a field that is null",
    DEPLOYMENT,
    app({ resources: { limits: { cpu: null } } }),
    (each) => appOf(each).resources,
    { limits: { memory: "1Gi" } },
  ],
  [
    "keeps an empty map",
    DEPLOYMENT,
    pod({ volumes: [{ name: "tmp", emptyDir: {} }] }),
    (each) => podOf(each).volumes,
    [
      { name: "data", emptyDir: {} },
      { name: "tmp", emptyDir: {} },
    ],
  ],
  [
    "changes a volume's source",
    DEPLOYMENT,
    pod({ volumes: [{ name: "data", emptyDir: null, hostPath: { path: "/d" } }] }),
    (each) => podOf(each).volumes,
    [{ name: "data", hostPath: { path: "/d" } }],
  ],
  [
    "deletes an entry",
    DEPLOYMENT,
    pod({ containers: [{ name: "proxy", $patch: "delete" }] }),
    (each) => podOf(each).containers.map(({ name }) => name),
    ["app"],
  ],
  ["deletes a map", DEPLOYMENT, app({ resources: { $patch: "delete" } }), (each) => appOf(each).resources, undefined],
  [
    "replaces a map",
    DEPLOYMENT,
    app({ resources: { $patch: "replace", requests: { cpu: "2" } } }),
    (each) => appOf(each).resources,
    { requests: { cpu: "2" } },
  ],
  [
    "replaces a list",
    DEPLOYMENT,
    app({ env: [{ $patch: "replace" }, { name: "C", value: "3" }] }),
    (each) => appOf(each).env,
    [{ name: "C", value: "3" }],
  ],
  [
    "replaces the lists of a custom resource",
    CUSTOM,
    app({ image: "app:2" }),
    podOf,
    { ...podOf(CUSTOM), containers: [{ name: "app", image: "app:2" }] },
  ],
];
