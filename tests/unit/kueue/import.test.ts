import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { selectQueueing } from "../../../cli/import/select";
import { planFile } from "../../../fleet/plan";
import { flotilla, folderWith, manifest } from "../../support/offline";
import { byName, essenceOf, FOLDER, manifestsOf, roundTrip, SETUPS, TWO_SIDED } from "./setups";

const object = (kind, name, spec, metadata = {}, version = "v1beta2") => ({
  apiVersion: `kueue.x-k8s.io/${version}`,
  kind,
  metadata: { name, ...metadata },
  spec,
});
const resourceGroups = [
  { coveredResources: ["cpu"], flavors: [{ name: "any", resources: [{ name: "cpu", nominalQuota: 0.5 }] }] },
];
const FLAVOR = object("ResourceFlavor", "any");
const queue = (spec = {}, ...rest) =>
  object("ClusterQueue", "q", { namespaceSelector: {}, resourceGroups, ...spec }, ...rest);
const essences = (objects) => objects.map(essenceOf).sort(byName);

async function assertKept(manifests) {
  const result = await roundTrip(manifests);
  assert.deepEqual(
    essences(result.objects),
    essences(manifests.filter(({ apiVersion }) => apiVersion.startsWith("kueue."))),
  );
  return result;
}

describe("flotilla import", () => {
  for (const setup of SETUPS) {
    it(`gives back the objects of ${setup}, with no patch`, async () => {
      const manifests = manifestsOf(setup);
      const { objects, settings } = await roundTrip(manifests);
      assert.deepEqual(essences(objects), essences(selectQueueing(manifests, assert.fail)));
      assert.equal(objects.length, manifests.length);
      assert.equal(settings.clusters.main.patches, undefined);
    });
  }

  it("converts what v1beta1 spells otherwise", async () => {
    const older = {
      cohort: "all",
      admissionChecks: ["c"],
      flavorFungibility: { whenCanBorrow: "Borrow", whenCanPreempt: "Preempt" },
    };
    const check = object("AdmissionCheck", "c", { controllerName: "a/b", retryDelayMinutes: 15 }, {}, "v1beta1");
    const { objects, notes } = await roundTrip([FLAVOR, queue(older, {}, "v1beta1"), check]);
    const { cohortName, admissionChecksStrategy, flavorFungibility } = objects.find(
      ({ kind }) => kind === "ClusterQueue",
    ).spec;
    assert.deepEqual(
      [cohortName, admissionChecksStrategy, Object.values(flavorFungibility)],
      ["all", { admissionChecks: [{ name: "c" }] }, ["MayStopSearch", "MayStopSearch"]],
    );
    assert.match(notes.join(), /Left out retryDelayMinutes of AdmissionCheck c/);
  });

  it("keeps by a patch what is idle or unknown, and labels and annotations", async () => {
    const preemption = {
      reclaimWithinCohort: "Any",
      borrowWithinCohort: { policy: "LowerPriority", maxPriorityThreshold: 9 },
      withinClusterQueue: "LowerPriority",
    };
    const marks = { labels: { team: "red" }, annotations: { note: "no" } };
    const { objects, notes } = await assertKept([
      FLAVOR,
      queue({ preemption, fairSharing: { weight: 2 }, later: { a: 1 } }, marks),
    ]);
    const { labels, annotations } = objects.find(({ kind }) => kind === "ClusterQueue").metadata;
    assert.deepEqual([labels.team, annotations.note], ["red", "no"]);
    assert.deepEqual(notes.map((note) => note.split(" ")[0]).sort(), ["fairSharing", "later", "preemption"]);
  });

  it("keeps under objects what no queue with quota uses", async () => {
    const localQueue = (name, clusterQueue) => object("LocalQueue", name, { clusterQueue }, { namespace: "a" });
    const spare = [
      object("ClusterQueue", "empty", { namespaceSelector: {} }),
      localQueue("e", "empty"),
      localQueue("x", "elsewhere"),
      object("Topology", "t", { levels: [{ nodeLabel: "a" }] }),
    ];
    assert.equal(Object.keys((await assertKept([FLAVOR, queue(), ...spare])).settings.clusters.main.objects).length, 4);
    assert.equal((await assertKept([FLAVOR, ...spare])).settings.kueue, undefined);
  });

  it("keeps a queue shut that has LocalQueues and no selector", async () => {
    await assertKept([
      FLAVOR,
      queue({ namespaceSelector: undefined }),
      object("LocalQueue", "q", { clusterQueue: "q" }, { namespace: "a" }),
    ]);
  });

  it("makes a namespace only if the input has it, with its labels and its level", async () => {
    const labels = { crew: "red", "pod-security.kubernetes.io/enforce": "baseline" };
    const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "a", labels } };
    const feeders = ["a", "b"].map((name) => object("LocalQueue", "q", { clusterQueue: "q" }, { namespace: name }));
    const { kueue } = (await assertKept([FLAVOR, queue(), namespace, ...feeders])).settings;
    assert.deepEqual(
      [kueue.tenants, kueue.existingNamespaces],
      [{ a: { labels: { crew: "red" }, podSecurity: "baseline" } }, ["b"]],
    );
  });

  it("names all that it leaves out or lacks", async () => {
    const job = { apiVersion: "batch/v1", kind: "Job", metadata: { generateName: "sample-" } };
    const notes = (await roundTrip([...manifestsOf(TWO_SIDED), job, queue()])).notes.join("\n");
    const named = [
      "Job",
      "MultiKueueCluster east",
      "AdmissionCheck dispatch",
      "fleet dispatches its jobs",
      "all but the last LocalQueue",
      "lacks ResourceFlavor any",
    ];
    for (const text of named) assert.ok(notes.includes(text), `${text} in:\n${notes}`);
  });

  describe("as a command", () => {
    it("prints the same stack for a List saved on Windows, with what a server adds", async () => {
      const setup = join(FOLDER, "aks-mig-teams.yaml");
      const added = { uid: "1", resourceVersion: "2", finalizers: ["kueue.x-k8s.io/resource-in-use"] };
      const items = manifestsOf("aks-mig-teams.yaml").map((each) => ({
        ...each,
        metadata: { ...each.metadata, ...added },
        status: {},
      }));
      const text =
        `\ufeff${stringify({ apiVersion: "v1", kind: "List", items }, { aliasDuplicateObjects: false })}`.replaceAll(
          "\n",
          "\r\n",
        );
      const [clean, saved] = [setup, join(folderWith({ "list.yaml": text }), "list.yaml")].map((file) =>
        flotilla(["import", "--from", file]),
      );
      assert.deepEqual(saved, clean);
      assert.match(clean.stdout, /^# ResourceFlavor slice-small is under objects/);
      const { stack, recording } = await planFile(join(folderWith({ "Pulumi.a.yaml": clean.stdout }), "Pulumi.a.yaml"));
      assert.deepEqual([stack.kueue.mode, stack.clusters.map(({ name }) => name)], ["local", ["main"]]);
      assert.deepEqual(manifest(recording, "ClusterQueue", "commons").spec.namespaceSelector, {});
    });

    it("prints the stack and exits 1 if Kueue would refuse the input too", () => {
      const text = readFileSync(join(FOLDER, "kueue-single-queue.yaml"), "utf8").replace("48Gi", "48GB");
      const { status, stdout, stderr } = flotilla(["import", "--from", join(folderWith({ "a.yaml": text }), "a.yaml")]);
      assert.deepEqual([status, parse(stdout).config["flotilla:kueue"].mode], [1, "local"]);
      assert.match(stderr, /quotas\.pool\.any-node\.memory/);
    });

    it("says what is wrong with an input that it cannot read", () => {
      const folder = folderWith({ "text.yaml": "just text\n", "job.yaml": "apiVersion: batch/v1\nkind: Job\n" });
      const answers = [["--from", "text.yaml"], ["--from", "job.yaml"], []].map((args) =>
        flotilla(["import", ...args], { cwd: folder }),
      );
      assert.deepEqual(
        answers.map(({ status, stdout }) => [status, stdout]),
        [
          [1, ""],
          [1, ""],
          [2, ""],
        ],
      );
      assert.match(
        answers.map(({ stderr }) => stderr).join(""),
        /text\.yaml:1:1\n.*not a Kubernetes manifest[\s\S]*none of Kueue's[\s\S]*pass --from/,
      );
    });
  });
});
