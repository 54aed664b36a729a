import assert from "node:assert/strict";
import { join } from "node:path";
import { predictSteps } from "../../../cli/review/compare/predict";
import { sameOwner } from "../../../fleet/live/ownership";
import { plan } from "../../../fleet/plan";
import { sourcesFromFile } from "../../../fleet/stack/sources";
import { ROOT } from "../../support/offline";

const markedBy = (project) => ({
  metadata: {
    annotations: { "flotilla/stack": "prod", "flotilla/cluster": "a", ...(project && { "flotilla/project": project }) },
  },
});

describe("stacks of one name", () => {
  for (const [own, found, isNewHere, isOurs] of [
    [undefined, undefined, true, true],
    [undefined, "other", false, false],
    ["other", "other", true, true],
    ["other", "third", false, false],
    ["other", undefined, true, false],
    ["other", undefined, false, true],
  ]) {
    const who = `project ${own ?? "flotilla"}, ${isNewHere ? "new to" : "known on"} a cluster,`;
    it(`${who} ${isOurs ? "owns" : "does not own"} what has the project mark ${found}`, () => {
      assert.equal(sameOwner(markedBy(own), markedBy(found), isNewHere), isOurs);
    });
  }

  it("differ by one annotation, or a release's description, which restarts and replaces nothing", async () => {
    const sources = sourcesFromFile(join(ROOT, "Pulumi.dev.yaml"));
    const [usual, other] = [await plan(sources), await plan({ ...sources, project: "other" })];
    const changes = predictSteps(usual.recording, other.recording).flatMap(({ op, fields }) =>
      op === "same" ? [] : `${op} ${fields.map(({ path }) => path.join("."))}`,
    );
    assert.deepEqual([...new Set(changes)], ["update metadata.annotations.flotilla/project", "update description"]);
  });
});
