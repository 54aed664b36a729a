import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { toolsFor } from "../../sandbox/cluster/local-cluster";
import { folderOf, installTools, isInstalled } from "../../sandbox/tools/cache";
import { choosePulumi, PROVIDER_VERSIONS, PULUMI_VERSION } from "../../sandbox/tools/pulumi";
import { temporaryFolder } from "../support/clusters";

const ROOT = join(__dirname, "../..");
const quietly = () => {};

describe("the sandbox's tools", () => {
  const saved = { ...process.env };
  let installs: string[];
  const tool = (name, more = {}) => ({
    name,
    inputs: ["1.0"],
    seconds: 120,
    async install(folder) {
      mkdirSync(folder, { recursive: true });
      installs.push(name);
    },
    ...more,
  });

  beforeEach(() => {
    installs = [];
    process.env.XDG_CACHE_HOME = temporaryFolder();
  });

  afterEach(() => {
    for (const name of ["XDG_CACHE_HOME", "PATH", "FLOTILLA_TOOLS"]) {
      if (name in saved) process.env[name] = saved[name];
      else delete process.env[name];
    }
  });

  it("are installed once, after their parts, however many ask at the same time", async () => {
    const whole = tool("whole", { madeFrom: [tool("part")] });
    await Promise.all([1, 2, 3].map(() => installTools([whole, whole], quietly)));
    assert.deepEqual(installs, ["part", "whole"]);
  });

  it("say beforehand how long they take, and nothing once installed", async () => {
    const lines = [];
    const tools = [tool("a", { lane: "one" }), tool("b", { lane: "one" })];
    await installTools(tools, (line) => lines.push(line));
    assert.match(lines[0], /takes about 4 min/);
    assert.match(lines[2], /a is ready after \d+ s\. 1 of 2 done, about \d+ s left/);
    await installTools(tools, assert.fail);
  });

  it("go slowest first, and download while the one before compiles", async () => {
    const { promise: downloaded, resolve: download } = withResolvers();
    const slow = tool("slow", { lane: "one", seconds: 300 });
    const waiting = { ...slow, install: (folder) => downloaded.then(() => slow.install(folder)) };
    await installTools([tool("quick", { lane: "one", download: async () => download() }), waiting], quietly);
    assert.deepEqual(installs, ["slow", "quick"]);
  });

  it("are installed anew when a pin changes", async () => {
    await installTools([tool("a")], quietly);
    await installTools([tool("a", { inputs: ["2.0"] })], quietly);
    assert.deepEqual(installs, ["a", "a"]);
  });

  it("are installed side by side, and one's failure stops the others", async () => {
    const { promise: begun, resolve: begin } = withResolvers();
    const { promise: stopped, resolve: stop } = withResolvers();
    const slow = tool("slow", {
      async install(_folder, signal) {
        begin();
        await once(signal, "abort");
        stop();
        throw signal.reason;
      },
    });
    const broken = tool("broken", { install: () => begun.then(() => assert.fail("no compiler")) });
    await assert.rejects(installTools([slow, broken], quietly), /no compiler/);
    await stopped;
  });

  it("resume after an interruption: finished ones stay, and a half-made one is made afresh", async () => {
    const interrupted = async (folder) => {
      mkdirSync(join(folder, "half"), { recursive: true });
      throw new Error("interrupted");
    };
    const lane = "shared";
    const first = [tool("a", { lane }), tool("b", { lane, install: interrupted })];
    await assert.rejects(installTools(first, quietly), /interrupted/);
    assert.deepEqual(first.map(isInstalled), [true, false]);
    await installTools([tool("a", { lane }), tool("b", { lane })], quietly);
    assert.deepEqual(installs, ["a", "b"]);
    assert.deepEqual(readdirSync(folderOf(tool("b"))), [".complete"]);
  });

  it("name each missing prerequisite with the command that installs it, before anything starts", async () => {
    process.env.PATH = temporaryFolder();
    const tools = [tool("a", { prerequisite: "go" }), tool("b", { prerequisite: "micromamba" }), tool("c")];
    await assert.rejects(installTools(tools, quietly), ({ message }) => {
      const named = [
        ...message.matchAll(/^(\w+) is needed, and is not on PATH\. To install it:\n {2}.*(curl|apt-get) /gm),
      ].map(([, name]) => name);
      assert.deepEqual(named, ["flock", "go", "micromamba"]);
      return true;
    });
    assert.deepEqual(installs, []);
  });

  it("are only those that a cluster needs", () => {
    const namesFor = (...apiVersions) =>
      toolsFor({ requirements: apiVersions.map((apiVersion) => ({ type: "api", apiVersion })) }).map(
        ({ name }) => name,
      );
    assert.deepEqual(namesFor("v1", "apps/v1"), ["kubernetes", "kwok"]);
    assert.deepEqual(namesFor("kueue.x-k8s.io/v1beta2"), ["kubernetes", "kwok", "kueue", "kueue-manifests"]);
    assert.deepEqual(namesFor("work.open-cluster-management.io/v1"), ["kubernetes", "kwok", "ocm-crds"]);
  });

  describe("Pulumi", () => {
    /** Puts a `pulumi` that only knows its version first on PATH, and returns its folder's parent. */
    function putOnPath(version) {
      const root = temporaryFolder();
      mkdirSync(join(root, "bin"));
      writeFileSync(join(root, "bin/pulumi"), `#!/bin/sh\necho ${version}\n`, { mode: 0o755 });
      process.env.PATH = [join(root, "bin"), process.env.PATH].join(delimiter);
      return root;
    }

    /** Makes the one from source look installed, so that no choice can lead to a download. */
    async function pretendBuilt() {
      process.env.FLOTILLA_TOOLS = "source";
      const built = await choosePulumi(quietly);
      mkdirSync(folderOf(built.tools[0]), { recursive: true });
      writeFileSync(join(folderOf(built.tools[0]), ".complete"), "");
      delete process.env.FLOTILLA_TOOLS;
      return built.program;
    }

    it("is the user's own, and not the link of a sandbox before it on PATH", async () => {
      await pretendBuilt();
      const own = putOnPath("v3.1000.0");
      writeFileSync(join(putOnPath("v3.1000.0"), "environment.json"), "{}");
      const { program, tools } = await choosePulumi(quietly);
      assert.deepEqual([program, tools], [join(own, "bin/pulumi"), []]);
    });

    it("is not one so old that it would ignore the overlay", async () => {
      const built = await pretendBuilt();
      putOnPath("v3.99.0");
      const lines = [];
      assert.equal((await choosePulumi((line) => lines.push(line))).program, built);
      assert.match(lines[0], /is v3\.99\.0\. The sandbox needs v3\.\d+\.0 or later/);
    });

    it("comes from source when FLOTILLA_TOOLS says so, which takes no other value", async () => {
      const built = await pretendBuilt();
      putOnPath("v3.1000.0");
      process.env.FLOTILLA_TOOLS = "source";
      assert.equal((await choosePulumi(quietly)).program, built);
      process.env.FLOTILLA_TOOLS = "sources";
      await assert.rejects(choosePulumi(quietly), /Set it to "source", or unset it/);
    });

    it("is stamped with the versions that go.mod and package.json pin", () => {
      const goMod = readFileSync(join(ROOT, "sandbox/go/cli/go.mod"), "utf8");
      assert.ok(goMod.includes(`github.com/pulumi/pulumi/pkg/v3 v${PULUMI_VERSION}`));
      const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
      for (const [name, version] of Object.entries(PROVIDER_VERSIONS)) {
        assert.equal(packages[`node_modules/@pulumi/${name}`].version, version);
      }
    });
  });
});

function withResolvers() {
  let resolve = quietly;
  const promise = new Promise((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
