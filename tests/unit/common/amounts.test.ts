import assert from "node:assert/strict";
import { DevicePlugin } from "../../../components";
import { assertRefused, problemsOf, recordComponent } from "../../support/offline";

const PLUGIN = "clusters.gpu.devicePlugin";
const stackWith = (cluster, more = {}) => ({ clusters: { gpu: { context: "gpu", ...cluster } }, ...more });
const pluginWith = (options) => stackWith({ devicePlugin: { nodeSelector: { gpu: "yes" }, ...options } });
const found = async (config) => (await problemsOf(config)).map(({ code, path }) => `${code} ${path}`);

describe("an amount in the wrong unit", () => {
  const refused = [
    ["limits", "memory", "200m", /200m is 0.2 bytes.*Write 200Mi/],
    ["limits", "memory", 512, /512 is 512 bytes.*512Mi or 512Gi/],
    ["limits", "memory", "0.5", /0.5Gi/],
    ["limits", "memory", "64Ki", /less than 1Mi/],
    ["limits", "ephemeral-storage", "900m", /Write 900Mi/],
    ["requests", "cpu", "500M", /500000000 cores.*Write 500m/],
    ["limits", "cpu", "2Gi", /or 2 for cores/],
    ["limits", "mem", "1Gi", /Did you mean "memory"/],
    ["limits", "storage", "1Gi", /Did you mean "ephemeral-storage"/],
    ["limits", "gpu", 1, /nvidia.com\/gpu/],
  ];
  for (const [part, resource, amount, pattern] of refused) {
    it(`is refused as ${part}.${resource}: ${amount}`, () =>
      assertRefused(
        pluginWith({ resources: { [part]: { [resource]: amount } } }),
        `${PLUGIN}.resources.${part}.${resource}`,
        pattern,
      ));
  }

  it("is not suspected in a large amount of millibytes, as kubectl prints 1.2Gi, or in zero", async () => {
    const resources = {
      requests: { memory: 0, cpu: "0.1" },
      limits: { memory: "1288490188800m", "ephemeral-storage": 10 ** 9 },
    };
    assert.deepEqual(await found(pluginWith({ resources })), []);
  });

  it("is a warning in a request, with which the pod still starts", async () => {
    assert.deepEqual(await found(pluginWith({ plugin: { resources: { requests: { memory: "64m" } } } })), [
      `doubtful-unit ${PLUGIN}.plugin.resources.requests.memory`,
    ]);
  });

  it("is told once for a profile that many clusters use", async () => {
    const profiles = { small: { workloadDefaults: { resources: { limits: { memory: "200m" } } } } };
    const clusters = Object.fromEntries(["a", "b"].map((name) => [name, { context: name, profiles: ["small"] }]));
    await assertRefused({ profiles, clusters }, "profiles.small.workloadDefaults.resources.limits.memory", /200Mi/);
  });

  it("is refused in a volume's limit and in a divisor", async () => {
    const volumes = (sizeLimit) => [{ name: "scratch", emptyDir: { sizeLimit } }];
    await assertRefused(pluginWith({ volumes: volumes("500m") }), `${PLUGIN}.volumes[0].emptyDir.sizeLimit`, /500Mi/);
    const env = (divisor) => [{ name: "MB", valueFrom: { resourceFieldRef: { resource: "limits.memory", divisor } } }];
    await assertRefused(pluginWith({ env: env("1m") }), `${PLUGIN}.env[0].valueFrom.resourceFieldRef.divisor`, /1Mi/);
    assert.deepEqual(await found(pluginWith({ volumes: volumes("64Ki"), env: env("1Mi") })), []);
  });

  it("is a warning in each form of a quota, and in a claim", async () => {
    const plain = { cpu: "4Gi", memory: "512m", "ephemeral-storage": { nominalQuota: "1Gi", borrowingLimit: 20 } };
    const kueue = {
      mode: "local",
      flavors: { plain: {} },
      queues: { work: { namespaces: ["lab"], flavors: ["plain"], cohort: "all" } },
    };
    const cluster = {
      kueue: { quotas: { work: { plain } } },
      nodes: { n1: {} },
      nodeAgent: { ejabberd: { storage: { size: 10 } } },
    };
    const problems = (await problemsOf(stackWith(cluster, { kueue }))).filter(({ code }) => code === "doubtful-unit");
    assert.deepEqual(
      problems.map(({ code, path }) => `${code} ${path.replace(/^clusters.gpu.(kueue.quotas.work.)?/, "")}`).sort(),
      [
        "doubtful-unit nodeAgent.ejabberd.storage.size",
        "doubtful-unit plain.cpu",
        "doubtful-unit plain.ephemeral-storage.borrowingLimit",
        "doubtful-unit plain.memory",
      ],
    );
    assert.match(problems.find(({ path }) => path.endsWith("memory")).fix, /512Mi/);
  });

  it("is refused in a library user's program too", async () => {
    const build = () => new DevicePlugin("gpu", { resources: { limits: { memory: "200m" } } });
    await assert.rejects(recordComponent(build), /resources.limits.memory\n.*0.2 bytes/);
  });
});

describe("a container that Kubernetes would refuse", () => {
  const account = { existingSecret: "login" };
  const backends = {
    database: { account },
    messaging: { account },
    placement: { account, authUrl: "http://keystone:5000/v3" },
  };
  const schedulerWith = (options) =>
    stackWith({ novaScheduler: { namespace: "cloud", release: "2025.1", ...backends, ...options } });
  const cases = {
    "root and not root": [{ securityContext: { runAsUser: 0 } }, /runAsUser: 0 and runAsNonRoot/],
    "a device without a limit": [{ resources: { requests: { "example.com/fpga": 1 } } }, /without the same limit/],
    "half a device": [{ resources: { limits: { "example.com/fpga": "0.5" } } }, /only whole/],
    "a profile without a file": [
      { securityContext: { seccompProfile: { type: "Localhost" } } },
      /needs a localhostProfile/,
    ],
    "a mount that needs privilege": [
      {
        volumes: [{ name: "v", emptyDir: {} }],
        volumeMounts: [{ name: "v", mountPath: "/v", mountPropagation: "Bidirectional" }],
      },
      /only a privileged container/,
    ],
  };
  for (const [title, [options, pattern]] of Object.entries(cases)) {
    it(`is refused for ${title}`, async () => {
      const errors = (await problemsOf(schedulerWith(options))).filter(({ severity }) => severity === "error");
      assert.match(errors.map(({ text }) => text).join("\n"), pattern);
    });
  }
});
