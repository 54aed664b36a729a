import assert from "node:assert/strict";
import { warning } from "../../../fleet/warnings";
import { assertRefused, flotilla, folderWith, planOf, problemsOf, stackFileText } from "../../support/offline";

const CODE = "no-node-matches";
const misplaced = { nodes: { n1: {} }, devicePlugin: { nodeSelector: { gpu: "yes" } } };

function stackWith(accept, a = {}, b = {}) {
  return { accept, clusters: { a: { context: "a", ...misplaced, ...a }, b: { context: "b", ...misplaced, ...b } } };
}

const warned = async (config) => (await planOf(config)).warnings.map(({ path }) => path[1]);

describe("accept", () => {
  it("silences a code for the fleet, as a list or as a map of reasons", async () => {
    assert.deepEqual(await warned(stackWith(["moving-tag"])), ["a", "b"]);
    for (const accept of [[CODE], { [CODE]: "The GPUs come next week." }, { [CODE]: true }])
      assert.deepEqual(await warned(stackWith(accept)), []);
  });

  it("silences it for one cluster, and a cluster can take the fleet's word back", async () => {
    assert.deepEqual(await warned(stackWith([], { accept: [CODE] })), ["b"]);
    assert.deepEqual(await warned(stackWith([CODE], { accept: { [CODE]: false } }, { accept: ["moving-tag"] })), ["a"]);
  });

  it("silences a profile's warning only if all of its clusters accept it", async () => {
    const profiles = { small: { workloadDefaults: { resources: { requests: { memory: "1m" } } } } };
    const [uses, accepts] = [{ profiles: ["small"] }, { profiles: ["small"], accept: ["doubtful-unit"] }];
    assert.deepEqual(await warned({ ...stackWith([CODE], accepts, uses), profiles }), ["small"]);
    assert.deepEqual(await warned({ ...stackWith([CODE], accepts, accepts), profiles }), []);
  });

  it("also covers the preflight's warnings, and those listed beside an error", async () => {
    const plan = await planOf(stackWith([], { accept: ["program-runs-twice"] }));
    const twins = ["a", "b"].map((name) => warning("program-runs-twice", ["clusters", name], "Twice.", "Once."));
    assert.deepEqual(plan.format(twins), ["warning: clusters.b\n  Twice.\n  Once.\n  Code: program-runs-twice"]);
    const broken = stackWith(["declares-nothing"], { kilo: null, wave: "x" });
    assert.deepEqual(
      (await problemsOf(broken)).map(({ code }) => code),
      ["wrong-type"],
    );
  });

  it("refuses an unknown code, and that of an error", async () => {
    await assertRefused(stackWith(["no-node-match"]), "accept[0]", /Did you mean "no-node-matches"/);
    await assertRefused(
      stackWith([], { accept: { overlap: "It is fine." } }),
      "clusters.a.accept.overlap",
      /only a warning/,
    );
  });
});

describe("flotilla check for CI", () => {
  function check(content, ...flags) {
    const cwd = folderWith({ "Pulumi.dev.yaml": typeof content === "string" ? content : stackFileText(content) });
    return flotilla(["check", ...flags], { cwd });
  }

  it("fails --strict on a warning that is not accepted", () => {
    const { status, stdout, stderr } = check(stackWith([], { accept: [CODE] }), "--strict");
    assert.equal(status, 1);
    assert.match(stdout, /Stack dev fails --strict: .* 1 warning \(and 1 accepted\)/);
    assert.match(stderr, /clusters.b.devicePlugin\n(.*\n)+ {2}Code: no-node-matches/);
  });

  it("prints warnings as JSON, each with its code and place", () => {
    const { status, stdout, stderr } = check(stackWith([], { accept: [CODE] }), "--json");
    const { passes, problems, accepted, clusters } = JSON.parse(stdout);
    assert.deepEqual([status, stderr, passes, accepted.length], [0, "", true, 1]);
    const [{ cause, fix, ...rest }] = problems;
    assert.deepEqual(rest, {
      severity: "warning",
      code: CODE,
      file: "Pulumi.dev.yaml",
      line: 16,
      column: 7,
      path: "clusters.b.devicePlugin",
    });
    assert.match(`${cause} ${fix}`, /matches no declared node.*nodeSelector/s);
    assert.deepEqual(
      clusters[0].workloads.map(({ kind, nodes }) => [kind, nodes]),
      [["DaemonSet", []]],
    );
  });

  it("prints errors as JSON too, also for a file that is no YAML", () => {
    for (const [content, expected] of [
      [stackWith([CODE], { rol: "hub" }), ["unknown-key", "clusters.a.rol"]],
      ["config: [", ["unreadable-file", ""]],
    ]) {
      const { status, stdout } = check(content, "--json");
      const { passes, problems } = JSON.parse(stdout);
      assert.deepEqual([status, passes, problems.map(({ code, path }) => [code, path])], [1, false, [expected]]);
      assert.equal(problems[0].file, "Pulumi.dev.yaml");
    }
  });

  for (const stack of ["dev", "staging", "prod"]) {
    it(`passes --strict for ${stack}`, () => {
      const { status, stderr } = flotilla(["check", "--strict", "--stack", stack]);
      assert.deepEqual([status, stderr], [0, ""]);
    });
  }
});
