import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import fc from "fast-check";
import { z } from "zod";
import { formatProblem, nearest, parse, suggest } from "../../../components/common";
import { mergeSources } from "../../../fleet/stack/settings";
import { parseStack } from "../../../fleet/stack/stack";
import { sourcesOf } from "../../support/offline";
import { assertProblems, read, withCluster } from "./support";

describe("problems of the schema", () => {
  const cases = {
    "contxt: b": /"contxt" is not a known key here.*Did you mean "context"/,
    "podCidr: 10.0.0.0/16": /It belongs under clusters.a.network/,
    "network: { zzzzzz: 1 }": /Use one of: podCidr, serviceCidr/,
    "role: Hub": /Did you mean "hub"/,
    'wave: "2"': /must be a .*number, but is text.*without quotes/,
    "wave: -1": /at least 0/,
    "wave: 1.5": /must be a whole number/,
    "id: true": /must be text.*Put it in quotes/,
    "network: []": /must be a map, but is a list/,
    "network: { nodeCidrs: 10.0.0.0/24 }": /must be a list.*\[first, second\]/,
    "nodes: { Bad_Name: {} }": /nodes.Bad_Name\n.*not a valid name/,
    "readiness: { maxUnavailable: half }": /percentage/,
    "devicePlugin: { gfd: { noTimestamps: true } }": /gfd.noTimestamps\n.*Did you mean "noTimestamp"/,
    "kubeconfig: { path: a, secret: b }": /has one source/,
  };
  for (const [line, pattern] of Object.entries(cases)) {
    it(`explains ${line}`, () => assertProblems(read(withCluster(line)), pattern));
  }

  it("lists every problem at once, and keeps the rest for further checks", () => {
    const result = read(`${withCluster("role: x", "wave: 4", "nodez: {}")}    b: { wave: 1 }\n`);
    assertProblems(result, /clusters.a.role/, /clusters.a.nodez/, /:8:5 clusters.b.context\n.*required/);
    assert.deepEqual(
      result.stack.clusters.map(({ name, wave }) => [name, wave]),
      [["a", 4]],
    );
  });

  it("does not call a value missing that it has just refused", () => {
    assertProblems(read(withCluster().replace("context: a", "context: []")), /must be text/);
    assertProblems(read(withCluster().replace("context: a", "context: 2025-01-02")), /unquoted date/);
  });

  it("says that an Output must be a plain value", () => {
    const { problems } = parse(z.strictObject({ nodes: z.strictObject({ a: z.string() }) }), {
      nodes: pulumi.output({ a: "x" }),
    });
    assert.deepEqual(
      problems.map((problem) => formatProblem(problem).split("\n").slice(0, 2).join("")),
      ["nodes  This is an Output or a Promise, but must be a plain value."],
    );
  });

  it("gives a stack or a problem for any data, and never throws", () => {
    const key = fc.constantFrom(
      ..."context role nodes labels profiles network images devicePlugin configs p constructor".split(" "),
    );
    const data = fc.anything({ key, maxDepth: 4, values: [key, fc.boolean(), fc.integer(), fc.constant(null)] });
    fc.assert(
      fc.property(data, data, (a, p) => {
        const { stack, problems } = parseStack(mergeSources(sourcesOf({ clusters: { a }, profiles: { p } })));
        assert.ok(stack?.clusters.length === 1 || problems.length > 0);
        for (const { cause, fix } of problems)
          assert.doesNotMatch(`${cause} ${fix}`, /undefined|\[object|Invalid input/);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe("suggestions", () => {
  it("take the nearest word, in any case, and none that is far", () => {
    assert.equal(nearest("PODCIDR", ["nodeCidrs", "podCidr"]), "podCidr");
    assert.equal(nearest("tolerations", ["nodes", "id"]), undefined);
    assert.equal(nearest("xy", ["id"]), undefined);
  });

  it("otherwise list the choices, up to a limit", () => {
    assert.equal(suggest("zzz", ["alpha", "beta"]), "Use one of: alpha, beta.");
    assert.match(
      suggest(
        "zzz",
        Array.from({ length: 99 }, (_, n) => `site-${n}`),
      ),
      /site-29, \.\.\.$/,
    );
    assert.equal(suggest("zzz", [], "Add it."), "Add it.");
  });
});
