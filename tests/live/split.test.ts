// A fleet that release 0.1.0 deployed as one stack is split into three. Each stack has a file and a salt of its own.
import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { deepMerge } from "../../components/common";
import { KUEUE_API } from "../../components/kueue";
import { jobManifest, spokeThatRan } from "../../sandbox/first-job";
import { type Live, startLive, temporaryFolder } from "../support/live";
import { ROOT } from "../support/offline";
import { checkOut, RELEASES } from "../support/release";
import { passwordsOf } from "../support/secrets";

const site = (name, n) => ({
  context: name,
  network: { podCidr: `10.${n}0.0.0/16`, serviceCidr: `10.${n}1.0.0/16`, wireguardCidr: `10.4.${n}.0/24` },
  nodes: { n1: {} },
  kilo: { gateway: { node: "n1", endpoint: `198.51.100.${n}:51820` } },
  ...(name !== "hub" && { kueue: { quotas: { [name]: { cpu: { cpu: 4, memory: "8Gi" } } } } }),
});
const queue = { namespaces: ["team"], flavors: ["cpu"] };
const ONE_STACK = {
  "flotilla:protect": true,
  "flotilla:kueue": { mode: "direct", flavors: { cpu: {} }, queues: { east: queue, west: queue } },
  "flotilla:clusters": {
    hub: { ...site("hub", 1), role: "hub" },
    east: { ...site("east", 2), wave: 0 },
    west: site("west", 3),
  },
};
const grouped = (east, west) =>
  deepMerge(ONE_STACK, { "flotilla:clusters": { east: { group: east }, west: { group: west } } });

const KINDS = [
  ["v1", "Secret"],
  ["apps/v1", "DaemonSet"],
  ["kilo.squat.ai/v1alpha1", "Peer"],
  [KUEUE_API, "ClusterQueue"],
  [KUEUE_API, "MultiKueueCluster"],
];
const BACKUPS = join(ROOT, ".flotilla", "backups");

describe("splitting a deployed fleet", () => {
  let live: Live;
  let before0;
  let passwords;
  const backups = new Set();

  const fileOf = (stack) => join(live.folder, `Pulumi.${stack}.yaml`);
  const pulumi = (stack, args) =>
    live.pulumi([...args, "--stack", stack], { env: { PULUMI_OPTION_CONFIG_FILE: fileOf(stack) } });
  async function flotilla(args, env = {}) {
    const outcome = await live.flotilla([...args, "--file", live.overlayFile], {
      env: { PULUMI_OPTION_CONFIG_FILE: "", ...env },
    });
    for (const [, file] of outcome.stdout.matchAll(/Backed up \S+ to (.*)/g)) backups.add(join(ROOT, file));
    return outcome;
  }

  async function objects() {
    const lists = ["hub", "east", "west"].flatMap((cluster) =>
      KINDS.map(async ([apiVersion, kind]) =>
        (await live.kube(cluster).list(apiVersion, kind, undefined, "app.kubernetes.io/managed-by=flotilla")).map(
          ({ metadata, spec, data }) => [
            `${cluster} ${kind} ${metadata.name}`,
            [metadata.uid, metadata.annotations, spec, data],
          ],
        ),
      ),
    );
    return Object.fromEntries((await Promise.all(lists)).flat());
  }

  async function uidsIn(...stacks) {
    const outputs = await Promise.all(stacks.map((stack) => pulumi(stack, ["stack", "output", "--json"])));
    return Object.fromEntries(
      outputs.flatMap(({ stdout }) =>
        Object.entries(JSON.parse(stdout).clusters).map(([name, { uid }]) => [name, uid]),
      ),
    );
  }

  async function assertSettled(...stacks) {
    for (const stack of stacks) {
      const { code, output } = await pulumi(stack, ["preview", "--expect-no-changes"]);
      assert.equal(code, 0, output);
    }
    assert.deepEqual({ objects: await objects(), uids: await uidsIn(...stacks) }, before0);
  }

  before(async () => {
    live = await startLive(ONE_STACK);
    await live.up([], { cwd: await checkOut(RELEASES["0.1.0"]) });
    await live.up();
    before0 = { objects: await objects(), uids: await uidsIn("test") };
    passwords = Object.values(await passwordsOf(live));
    assert.ok(Object.keys(before0.objects).length > 20 && passwords.length === 3);
  });
  after(async () => {
    for (const file of backups) rmSync(file);
    await live?.stop();
  });

  it("refuses to run either stack once a cluster has a group, and says what to do", async () => {
    await live.setConfig(grouped("east"));
    const refused = await flotilla(["up"]);
    assert.deepEqual(
      [
        refused.code,
        /belongs in stack test\.east, and stack test still has it\.\s+Run: flotilla move east/.test(refused.stderr),
      ],
      [1, true],
      refused.output,
    );
    await live.flotilla(["preview", "--file", live.overlayFile, "--only", "test.east"], {
      env: { PULUMI_OPTION_CONFIG_FILE: "" },
    });
    for (const stack of ["test", "test.east"]) {
      const { code, output } = await pulumi(stack, ["up", "--yes", "--skip-preview"]);
      assert.deepEqual([code !== 0, /Run: flotilla move east/.test(output)], [true, true], output);
    }
    assert.deepEqual(await objects(), before0.objects);
  });

  it("finishes a move that was killed between its two writes", async () => {
    const folder = temporaryFolder();
    const script = `#!/bin/sh\n[ "$2 $4" = "import test" ] && kill -9 $PPID && exit 1\nexec ${join(live.folder, "bin", "pulumi")} "$@"\n`;
    writeFileSync(join(folder, "pulumi"), script);
    chmodSync(join(folder, "pulumi"), 0o755);
    const killed = await flotilla(["move", "east"], { PATH: [folder, live.env.PATH].join(delimiter) });
    assert.doesNotMatch(killed.stdout, /Moved/);
    assert.match((await pulumi("test", ["preview"])).output, /Run: flotilla move east/);

    const { code, output } = await flotilla(["move", "east"]);
    assert.deepEqual([code, /Moved east from test to test\.east/.test(output)], [0, true], output);
    assert.match((await flotilla(["move", "east"])).stdout, /Nothing to move/);
    await assertSettled("test", "test.east");
  });

  it("moves into a stack that does not exist yet, and from one group to another", async () => {
    await live.setConfig(grouped("west", "west"));
    const { code, output } = await flotilla(["move", "--all"]);
    assert.equal(code, 0, output);
    await live.setConfig(grouped("east", "west"));
    assert.equal((await flotilla(["move", "east"])).code, 0);
    await assertSettled("test", "test.east", "test.west");
  });

  it("has written no secret as plain text, in a state or a backup", () => {
    const states = join(live.folder, ".pulumi");
    const files = [
      ...readdirSync(states, { recursive: true })
        .filter((name) => /\.json/.test(name))
        .map((name) => join(states, name)),
      ...backups,
    ];
    assert.ok(backups.size >= 8 && [...backups].every((file) => file.startsWith(BACKUPS)));
    assert.notEqual(
      ...["test", "test.east"].map((stack) => /encryptionsalt: (.*)/.exec(readFileSync(fileOf(stack), "utf8"))[1]),
    );
    for (const file of files) {
      const text = readFileSync(file, "utf8");
      assert.ok(![...passwords, live.access("east").token].some((secret) => text.includes(secret)), file);
    }
  });

  it("then deploys with no change, and a Job goes from the hub to a moved site", async () => {
    const { code, stdout, output } = await flotilla(["up"]);
    assert.equal(code, 0, output);
    assert.deepEqual(stdout.match(/^test\S*: .*/gm).sort(), [
      "test.east: no changes",
      "test.west: no changes",
      "test: no changes",
    ]);
    const job = await live
      .kube("hub")
      .create(jobManifest({ name: "moved", namespace: "team", queue: "east", requests: { cpu: "1" } }));
    assert.equal(await spokeThatRan(live.kube("hub").client, job), "east");
  });

  it("moves a cluster back into the fleet's own stack", async () => {
    await live.setConfig(grouped("east"));
    assert.equal((await flotilla(["move", "west"])).code, 0);
    await assertSettled("test", "test.east");
  });
});
