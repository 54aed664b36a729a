import assert from "node:assert/strict";
import { checkVolumes } from "../../../fleet/live/volumes";

const claim = (storage, storageClassName?) => ({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name: "data", namespace: "agents" },
  spec: { storageClassName, resources: { requests: { storage } } },
});
const fixed = { metadata: { name: "fixed", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } } };
const elastic = { metadata: { name: "elastic" }, allowVolumeExpansion: true };

describe("the preflight's check of a volume", () => {
  for (const [what, wanted, live, classes, cause] of [
    ["accepts a new one of the default class", claim("1Gi"), undefined, [fixed]],
    ["accepts a new one of a named class", claim("1Gi", "elastic"), undefined, [elastic]],
    ["accepts a kept one as it is", claim("1024Mi"), claim("1Gi", "gone"), []],
    ["accepts growth where the class allows it", claim("2Gi"), claim("1Gi", "elastic"), [elastic]],
    ["refuses one that no class would serve", claim("1Gi"), undefined, [elastic], /needs a default StorageClass/],
    ["refuses another class", claim("1Gi", "elastic"), claim("1Gi", "fixed"), [fixed, elastic], /has the class fixed/],
    ["refuses shrinking", claim("1G"), claim("1Gi", "elastic"), [elastic], /cannot shrink/],
    ["refuses growth elsewhere", claim("2Gi"), claim("1Gi", "fixed"), [fixed], /cannot grow/],
  ]) {
    it(what, async () => {
      const client = { get: async () => live, list: async () => classes };
      const problems = await checkVolumes(client, { name: "a", context: "a" }, [
        { name: "a/node-agent/volume", inputs: wanted },
      ]);
      assert.match(problems.map((each) => each.cause).join(), cause ?? /^$/);
    });
  }
});
