import assert from "node:assert/strict";
import { planTakeovers } from "../../../cli/adopt/releases";
import { surveyObjects } from "../../../cli/status/survey";
import { describeMark } from "../../../components/common";
import { historyOf, recordFor } from "../../../fleet/live/release-history";
import { checkReleases } from "../../../fleet/live/releases";
import { planOf } from "../../support/offline";
import { deployment, stackWith } from "./support";

const OWNER = { project: "flotilla", stack: "test", clusterId: "site" };
const OURS = describeMark(OWNER);
const WITH_SECRETS = describeMark({ ...OWNER, secrets: true });
const REMEMBERED = { releases: { "apps/app": "urn" } };

/** A cluster with these revisions of the release, each as `[status, description]`. */
function clusterWith(revisions, others = [], chartVersion = "1.2.3") {
  const records = revisions.map(([status, description], index) =>
    recordFor({
      ...{ name: "app", namespace: "apps", version: index + 1, info: { status, description } },
      ...{ chart: { metadata: { name: "app", version: chartVersion } }, config: { password: "hunter2" } },
      manifest: JSON.stringify(deployment()),
    }),
  );
  const objects = [...records, ...others];
  const find = ({ kind, name }) => objects.find((each) => each.kind === kind && each.metadata.name === name);
  return {
    list: async ({ kind }) => objects.filter((each) => each.kind === kind),
    get: async (reference) => find(reference),
    create: async (object) => objects.push(object),
    patch: async (reference, body) => Object.assign(find(reference), body),
  };
}

describe("a release on its cluster", () => {
  let plan;
  let site;
  before(async () => {
    plan = await planOf(stackWith());
    [site] = plan.stack.clusters;
  });
  const check = (client, remembered?) => checkReleases(client, site, plan.releasesOf(site), remembered);

  describe("in the preflight", () => {
    const theirs = (owner) => [["deployed", describeMark({ ...OWNER, ...owner })]];
    const cases = {
      "installed by hand": [
        [["deployed", "Install complete"]],
        "foreign-object",
        /somebody else.*flotilla adopt site --stack test$/s,
      ],
      "of another stack": [theirs({ stack: "prod" }), "foreign-object", /--from-stack prod/],
      "of another project": [theirs({ project: "other" }), "foreign-object", /in project other/],
      "of another cluster": [theirs({ clusterId: "edge" }), "foreign-object", /cluster edge/],
      "taken over by another stack": [[["superseded", OURS], ...theirs({ stack: "prod" })], "foreign-object", /prod/],
      "stuck in its install": [
        [["pending-install", ""]],
        "unmet-requirement",
        /--kube-context site --namespace apps uninstall app/,
      ],
      "stuck in an upgrade": [
        [
          ["deployed", OURS],
          ["pending-upgrade", ""],
        ],
        "unmet-requirement",
        /rollback app/,
      ],
      "stuck in its uninstall": [
        [
          ["superseded", OURS],
          ["uninstalling", ""],
        ],
        "unmet-requirement",
        /uninstall app/,
      ],
      "left as history": [[["uninstalled", ""]], "unmet-requirement", /history still holds the name/],
      "whose first install failed": [[["failed", "hunter2 is invalid"]], "chart-release-failed", /name is in use/],
      "whose upgrade failed": [
        [
          ["deployed", OURS],
          ["failed", "hunter2"],
        ],
        "chart-release-failed",
        /history app$/,
      ],
      "rolled back by hand": [
        [
          ["superseded", OURS],
          ["deployed", "Rollback to 1"],
        ],
        "chart-release-changed",
        /revision 2/,
      ],
      "uninstalled by hand": [[], "chart-release-missing", /up --refresh/],
    };
    for (const [title, [revisions, code, pattern]] of Object.entries(cases)) {
      it(`reports one ${title}`, async () => {
        const { problems, imports } = await check(clusterWith(revisions), REMEMBERED);
        assert.deepEqual([problems.map((each) => each.code), imports], [[code], {}]);
        assert.match(`${problems[0].cause} ${problems[0].fix}`, pattern);
        assert.doesNotMatch(JSON.stringify(problems), /hunter2/);
      });
    }

    it("passes a new one, and the stack's own", async () => {
      assert.deepEqual(await check(clusterWith([])), { problems: [], imports: {} });
      assert.deepEqual(await check(clusterWith([["deployed", WITH_SECRETS]]), REMEMBERED), {
        problems: [],
        imports: {},
      });
    });

    it("imports one that the stack left behind, unless that would show a secret", async () => {
      assert.deepEqual(await check(clusterWith([["deployed", OURS]])), {
        problems: [],
        imports: { "site/charts/app": "apps/app" },
      });
      const { problems, imports } = await check(clusterWith([["deployed", WITH_SECRETS]]));
      assert.deepEqual([problems.map(({ code }) => code), imports], [["chart-release-untracked"], {}]);
    });
  });

  describe("in adopt", () => {
    const takeovers = (client, consent = {}) => planTakeovers(client, site, plan.releasesOf(site), consent);

    it("gets a revision without values, which the next run imports", async () => {
      for (const [description, consent] of [
        ["Install complete"],
        [WITH_SECRETS, { fromStack: "test" }],
        [OURS, { fromStack: "test" }],
      ]) {
        const client = clusterWith([["deployed", description]]);
        const [takeover] = await takeovers(client, consent);
        assert.deepEqual([takeover.obstacle, takeover.changes.at(-1)], [undefined, "drops values.password"]);
        await takeover.carryOut();
        const { newest } = await historyOf(client, { name: "app", namespace: "apps" });
        assert.deepEqual(
          [newest.version, newest.config, newest.manifest],
          [2, undefined, JSON.stringify(deployment())],
        );
        assert.deepEqual(await check(client, REMEMBERED), { problems: [], imports: { "site/charts/app": "apps/app" } });
        assert.deepEqual(await takeovers(client, consent), []);
      }
    });

    it("is left alone if it is the stack's, and needs consent if it is another's", async () => {
      assert.deepEqual(await takeovers(clusterWith([["deployed", WITH_SECRETS]])), []);
      const client = clusterWith([["deployed", describeMark({ ...OWNER, stack: "prod" })]]);
      assert.match((await takeovers(client))[0].obstacle, /--from-stack prod/);
      assert.equal((await takeovers(client, { fromStack: "prod" }))[0].obstacle, undefined);
    });

    it("must be at rest", async () => {
      for (const status of ["failed", "pending-upgrade"])
        assert.match(
          (
            await takeovers(
              clusterWith([
                ["deployed", ""],
                [status, ""],
              ]),
            )
          )[0].obstacle,
          /rollback app/,
        );
    });
  });

  describe("in status", () => {
    const faults = async (client) =>
      (await surveyObjects(client, plan, site)).flatMap(({ object, reasons }) =>
        reasons.map((each) => `${object} ${each}`),
      );
    const web = (availableReplicas) => ({
      ...deployment(),
      metadata: { name: "web", namespace: "apps" },
      spec: { ...deployment().spec, replicas: 1 },
      status: { updatedReplicas: 1, availableReplicas },
    });

    it("is ready only if it is deployed, in the stack's version, and its objects work", async () => {
      const ours = [["deployed", OURS]];
      assert.deepEqual(await faults(clusterWith(ours, [web(1)], "v1.2.3")), []);
      assert.deepEqual(await faults(clusterWith(ours, [web(0)])), ["Deployment apps/web has 0 of 1 pods available"]);
      assert.deepEqual(await faults(clusterWith(ours, [], "1.0.0")), [
        "Helm release apps/app has version 1.0.0, and the stack asks for 1.2.3",
        "Deployment apps/web does not exist",
      ]);
      assert.deepEqual(await faults(clusterWith([])), ["Helm release apps/app is not installed"]);
      assert.deepEqual(await faults(clusterWith([["deployed", ""]])), [
        "Helm release apps/app belongs to somebody else",
      ]);
      assert.deepEqual(await faults(clusterWith([["failed", ""]], [web(1)])), [
        "Helm release apps/app is failed, in revision 1",
      ]);
    });
  });
});
