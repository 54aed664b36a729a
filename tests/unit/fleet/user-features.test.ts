import assert from "node:assert/strict";
import { join } from "node:path";
import Ajv from "ajv";
import { editorSchema } from "../../../cli/schema/editor-schema";
import { planFile } from "../../../fleet/plan";
import { imagesOf } from "../../../fleet/recording/recording";
import { blocksOf } from "../../support/manual";
import { flotilla, folderWith, manifest, stackFileText } from "../../support/offline";

/** The manual's own example, so that it cannot go stale. */
const BEACON = blocksOf("docs/features.md").find(({ file }) => file === "features/beacon.ts").text;

const stackWith = (edge, more = {}) => ({
  features: ["features/beacon.ts"],
  clusters: { edge: { context: "edge", beacon: {}, ...edge } },
  ...more,
});

/** A project outside the checkout, with no node_modules. */
function projectOf(config, files = {}) {
  return folderWith({ "Pulumi.test.yaml": stackFileText(config), "features/beacon.ts": BEACON, ...files });
}

const planIn = (config, files?) => planFile(join(projectOf(config, files), "Pulumi.test.yaml"));

/** A feature `mine` in plain JavaScript, whose `deploy` runs `body`. */
function mine(body = "", more = "") {
  return `const k8s = require("@pulumi/kubernetes");
    const { Scope, scopeOf, warningFrom, z } = require("flotilla/feature");
    exports.mine = { title: "Mine", keys: { cluster: { mine: z.strictObject({}).optional() } },
      deploy({ cluster, site, name }) { const scope = new Scope(name, "mine", scopeOf(cluster)); ${body} }, ${more} };`;
}

function planOfModule(text, file = "mine.js") {
  return planIn({ features: [file], clusters: { edge: { context: "edge", mine: {} } } }, { [file]: text });
}

describe("a feature of the user's", () => {
  it("has its keys and rules checked, with file and line", async () => {
    const { message } = await planIn(stackWith({ beacon: { port: 80, prot: 1 } })).catch((cause) => cause);
    assert.match(message, /Pulumi.test.yaml:8:15 clusters.edge.beacon.port\n {2}Only root/);
    assert.match(message, /Pulumi.test.yaml:9:15 clusters.edge.beacon.prot\n.*\n.*"port"/);
  });

  it("takes images, workload options, rotation and protection from the stack", async () => {
    const images = { registry: "mirror.example.com", overrides: { beacon: { tag: "2" } } };
    const edge = { rotate: { beacon: 3 }, workloadDefaults: { priorityClassName: "high" } };
    const plan = await planIn(stackWith(edge, { images, protect: true }));
    assert.deepEqual(imagesOf(plan.recording), ["mirror.example.com/registry.example.com/beacon:2"]);
    assert.deepEqual(manifest(plan.recording, "Secret", "beacon").stringData, { token: "placeholder~edge~beacon~3" });
    assert.ok(plan.recording.resources.find(({ name }) => name === "edge/beacon/deployment").options.protect);
    assert.ok(plan.requirements.edge.some(({ kind, name }) => kind === "PriorityClass" && name === "high"));
  });

  it("stands beside the built-in components, objects and charts", async () => {
    const charts = { app: { chart: "oci://registry.example.com/app", version: "1.0.0", namespace: "app" } };
    const objects = { note: { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "note", namespace: "default" } } };
    const patches = { more: { target: { component: "beacon", kind: "Deployment" }, merge: { spec: { replicas: 3 } } } };
    const { recording } = await planIn(stackWith({ nodes: { n1: {} }, kilo: {}, charts, objects, patches }));
    assert.equal(manifest(recording, "Deployment", "beacon").spec.replicas, 3);
  });

  it("is turned off by false and by retire", async () => {
    for (const edge of [{ beacon: false }, { retire: true }])
      assert.deepEqual(imagesOf((await planIn(stackWith(edge))).recording), []);
  });

  it("belongs to the stack that lists it, and to no other in the same process", async () => {
    await planIn(stackWith({}));
    await assert.rejects(planIn(stackWith({}, { features: [] })), /"beacon" is not a known key/);
  });

  it("counts from every file, once, with its path starting at that file", async () => {
    const files = {
      "stacks/base.yaml": stackFileText({ features: ["../features/beacon.ts", "../mine.js"] }),
      "mine.js": mine(),
    };
    const { stack } = await planIn(stackWith({ mine: {} }, { extends: ["stacks/base.yaml"] }), files);
    assert.deepEqual(
      stack.catalog.features.slice(-2).map(({ key }) => key),
      ["beacon", "mine"],
    );
  });

  it("has warnings that the stack can accept", async () => {
    const check = `warnings: { "mine-odd": "It is odd." },
      check: () => [warningFrom({})("mine-odd", [], "Odd.", "Even it.")]`;
    const config = { features: ["mine.js"], accept: ["mine-odd"], clusters: { edge: { context: "edge" } } };
    const { warnings, accepted } = await planIn(config, { "mine.js": mine("", check) });
    assert.deepEqual([warnings.length, accepted.length], [0, 1]);
  });

  it("is in the editor's schema that flotilla schema prints", () => {
    const { status, stdout } = flotilla(["schema", "--stack", "test"], { cwd: projectOf(stackWith({})) });
    assert.equal(status, 0);
    const accepts = (schema, beacon) =>
      new Ajv({ strict: false, logger: false }).validate(JSON.parse(schema), {
        config: { "flotilla:clusters": { edge: { beacon } } },
      });
    assert.deepEqual(
      [accepts(stdout, { port: 1 }), accepts(stdout, { prot: 1 }), accepts(editorSchema(), {})],
      [true, false, false],
    );
  });

  const faultyModules = {
    "a syntax error": ["export const mine = {", /mine.ts cannot be loaded: .*mine.ts:1:21/s, "mine.ts"],
    "a missing package": ['require("no-such-package")', /Cannot find module 'no-such-package'.*npm install/s],
    "a throw": ['\nthrow new Error("no luck")', /no luck\n.*mine.js:2/],
    "no feature": ["exports.other = 1", /exports no feature/],
    "a default export": [mine().replace("exports.mine", "exports.default"), /exported under its key/],
    "a misspelt hook": [mine("", "chek() {}"), /exports mine.chek. .*\n.*"check"/],
    "no deploy": [mine("", "deploy: undefined"), /exports mine.deploy. This must be a function/],
    "a key that every cluster would need": [mine().replace(".optional()", ""), /end it with .optional/],
    "a key of Flotilla's": [
      mine().replace("{ mine:", "{ kilo: z.any(), mine:"),
      /mine.keys.cluster.kilo. .*has this name/,
    ],
    "a key of the loader": [mine().replace("keys: {", "keys: { stack: { secrets: z.any() },"), /keys.stack.secrets/],
    "an image of Flotilla's": [mine("", 'images: { redis: { repository: "r", tag: "1" } }'), /mine.images.redis/],
    "a need that nothing offers": [mine("", 'needs: ["msh"]'), /offers "msh"/],
  };
  for (const [fault, [text, pattern, file]] of Object.entries(faultyModules)) {
    it(`is refused at its entry for ${fault}`, async () => {
      const { message } = await planOfModule(text, file).catch((cause) => cause);
      assert.match(message, /Pulumi.test.yaml:3:7 features\[0\]/);
      assert.match(message, pattern);
    });
  }

  it("is refused if its file is missing, or the key is no list", async () => {
    await assert.rejects(
      planIn(stackWith({}, { features: ["features/beacon"] })),
      /beacon does not exist.*\n.*its ending/,
    );
    await assert.rejects(planIn(stackWith({}, { features: "features/beacon.ts" })), /must be a list of files/);
  });

  const marked = '{ metadata: scope.metadata({ name: "a" }) }';
  const namespace = (id, args, options) => `new k8s.core.v1.Namespace(${id}, ${args}, ${options});`;
  const good = namespace('scope.id("a")', marked, "{ parent: site, provider: site.provider }");
  const faultyResources = {
    "no parent": [namespace('scope.id("a")', marked, "{}"), /is not under its cluster/],
    "a name of its own": [
      namespace('"a"', marked, "{ parent: site, provider: site.provider }"),
      /logical name that does not start/,
    ],
    "no owner's marks": [
      namespace('scope.id("a")', '{ metadata: { name: "a" } }', "{ parent: site, provider: site.provider }"),
      /marks of its owner/,
    ],
    "a name twice": [good + good, /logical name of another/],
    "hidden objects": ['new k8s.yaml.v2.ConfigFile(scope.id("a"), { file: "a.yaml" }, site.options());', /cannot see/],
  };
  for (const [fault, [body, pattern]] of Object.entries(faultyResources))
    it(`is refused for a resource with ${fault}`, () => assert.rejects(planOfModule(mine(body)), pattern));

  it("may make an object directly under its cluster", async () => {
    assert.ok(manifest((await planOfModule(mine(good))).recording, "Namespace", "a"));
  });
});
