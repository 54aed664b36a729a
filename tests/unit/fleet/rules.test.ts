// The rules that prevent outages, held against every resource of the stacks that we ship.
import assert from "node:assert/strict";
import { join } from "node:path";
import { planFile } from "../../../fleet/plan";
import { clusterIdOf, isObject, podOf } from "../../../fleet/recording/recording";
import { ROOT } from "../../support/offline";

const names = (resources) => resources.map(({ name }) => name);

/** Each ConfigMap and Secret that a pod names, in any way, as "Kind name". */
function referencesIn(value, key = "") {
  if (value === null || typeof value !== "object") return [];
  const [, kind] = /^(configMap|secret)(Ref|KeyRef)?$/.exec(key) ?? [];
  if (kind) return [`${kind === "secret" ? "Secret" : "ConfigMap"} ${value.name ?? value.secretName}`];
  return Object.entries(value).flatMap(([inner, each]) => referencesIn(each, inner));
}

for (const stack of ["dev", "staging", "prod"]) {
  describe(`in stack ${stack}`, () => {
    let resources, objects, workloads, ids, byName;
    const closure = (resource, seen = new Set()) => {
      for (const name of [...resource.options.dependsOn, ...(resource.parent ? [resource.parent] : [])]) {
        if (!seen.has(name)) closure(byName.get(name), seen.add(name));
      }
      return seen;
    };

    before(async () => {
      const plan = await planFile(join(ROOT, `Pulumi.${stack}.yaml`));
      resources = plan.recording.resources;
      objects = resources.filter(isObject);
      workloads = objects.filter(podOf);
      ids = plan.stack.clusters.map(({ id }) => id);
      byName = new Map(resources.map((each) => [each.name, each]));
      assert.ok(workloads.length > 5);
    });

    it("logical names are unique and start with a cluster's id", () => {
      assert.equal(byName.size, resources.length);
      assert.deepEqual(
        names(resources.filter((each) => !/:(Fleet|Wave)$/.test(each.type) && !ids.includes(clusterIdOf(each)))),
        [],
      );
    });

    it("each cluster has one provider, with a fixed identity", () => {
      const providers = resources.filter(({ type }) => type === "pulumi:providers:kubernetes");
      assert.deepEqual(
        providers.map(({ inputs }) => inputs.clusterIdentifier),
        ids,
      );
    });

    it("every object has a fixed name and field manager, and names its owner", () => {
      for (const object of objects) {
        const { name, annotations } = object.inputs.metadata;
        const id = clusterIdOf(object);
        assert.equal(typeof name, "string", object.name);
        assert.deepEqual(
          [annotations["flotilla/stack"], annotations["flotilla/cluster"], annotations["pulumi.com/patchFieldManager"]],
          [stack, id, `flotilla/${id}/${stack}`],
          object.name,
        );
      }
    });

    it("no two resources make the same object", () => {
      const identities = objects.map((each) =>
        [clusterIdOf(each), each.inputs.kind, each.inputs.metadata.namespace, each.inputs.metadata.name].join(),
      );
      assert.equal(new Set(identities).size, identities.length);
    });

    it("CRDs, namespaces and volumes are retained", () => {
      const data = objects.filter(({ inputs }) =>
        ["CustomResourceDefinition", "Namespace", "PersistentVolumeClaim"].includes(inputs.kind),
      );
      assert.ok(new Set(data.map(({ inputs }) => inputs.kind)).size >= 2);
      assert.deepEqual(names(data.filter(({ options }) => !options.retainOnDelete)), []);
    });

    it("secrets come from RandomPassword, and stand in Secrets alone", () => {
      assert.deepEqual(
        [...new Set(resources.map(({ type }) => type).filter((type) => type.startsWith("random:")))],
        ["random:index/randomPassword:RandomPassword"],
      );
      const exposes = ({ inputs }) =>
        (JSON.stringify(inputs).match(/placeholder~[\w~.-]+/g) ?? []).some((each) => !/public/i.test(each));
      assert.ok(objects.some(exposes));
      assert.deepEqual(names(objects.filter((each) => each.inputs.kind !== "Secret" && exposes(each))), []);
    });

    it("a workload comes after each ConfigMap and Secret of ours that it names", () => {
      const ours = objects.filter(({ inputs }) => inputs.kind === "ConfigMap" || inputs.kind === "Secret");
      const seen = new Set();
      for (const workload of workloads) {
        const references = referencesIn(podOf(workload));
        const named = ours.filter(
          (each) =>
            clusterIdOf(each) === clusterIdOf(workload) &&
            each.inputs.metadata.namespace === workload.inputs.metadata.namespace &&
            references.includes(`${each.inputs.kind} ${each.inputs.metadata.name}`),
        );
        for (const each of named) seen.add(each);
        assert.deepEqual(
          names(named).filter((name) => !closure(workload).has(name)),
          [],
          workload.name,
        );
      }
      // No pod reads the Secrets by which the hub reaches its spokes.
      const unread = ours.filter((each) => !seen.has(each) && !/^[^/]+\/kueue\//.test(each.name));
      assert.deepEqual(names(unread), []);
      assert.ok(seen.size > 5);
    });

    it("nothing that a wave waits for depends on another cluster", () => {
      const spokeQueues = objects.filter(
        ({ inputs }) => inputs.kind === "ClusterQueue" && !inputs.spec.admissionChecksStrategy,
      );
      for (const gate of [...workloads, ...spokeQueues]) {
        assert.deepEqual(
          [...closure(gate)].filter((name) => name.includes("/") && !name.startsWith(`${clusterIdOf(gate)}/`)),
          [],
          gate.name,
        );
      }
    });

    it("no selector holds a version", () => {
      for (const { inputs } of workloads)
        assert.doesNotMatch(JSON.stringify(inputs.spec.selector ?? {}), /version|\d\.\d/);
    });
  });
}
