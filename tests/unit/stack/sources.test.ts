import assert from "node:assert/strict";
import { sourcesFromEngine } from "../../../fleet/stack/sources";
import { assertProblems, read, STACK, withCluster } from "./support";

const withSecrets = (secrets: string) => `${withCluster()}  flotilla:secrets: ${secrets}\n`;

/** Reads a file as a program does that the engine has handed this cluster. */
function underEngine(files, cluster, { secretKeys = [], ...more } = {}) {
  const config = { "flotilla:clusters": JSON.stringify({ a: { context: "a", ...cluster } }), ...more };
  return read(files, (file) => sourcesFromEngine("test", file, config, secretKeys));
}

describe("secrets in a stack file", () => {
  it("have a tag that follows the ciphertext", () => {
    const tags = (text: string) => read(withSecrets(`{ db: { secure: ${text} }, gone: null }`)).sources.secrets;
    assert.deepEqual(Object.keys(tags("v1:a")), ["db"]);
    assert.deepEqual(tags("v1:a"), tags("v1:a"));
    assert.notDeepEqual(tags("v1:a"), tags("v1:b"));
  });

  it("are not inherited", () => {
    const { stack } = read({
      "base.yaml": withSecrets("{ db: { secure: x } }"),
      [STACK]: "config: { extends: [base.yaml] }",
    });
    assert.deepEqual(stack.secretNames, []);
  });

  const refused = {
    "{ db: hunter2 }": /:5:\d+ secrets.db\n.*not encrypted.*--secret --path 'flotilla:secrets.db'/,
    hunter2: /must be a map of secrets/,
    "{ secure: hunter2 }": /must be a map of secrets/,
    "{ db: { prod: { secure: hunter2 } } }": /A dot splits a path/,
  };
  for (const [secrets, pattern] of Object.entries(refused)) {
    it(`refuses ${secrets}, and does not quote it`, () => {
      assertProblems(read(withSecrets(secrets)), pattern);
      assert.doesNotMatch(read(withSecrets(secrets)).problems[0], /hunter2/);
    });
  }

  it("are refused among the settings, even in a profile that nothing uses", () => {
    const text = `${withCluster("role: { secure: x }", "wave: x")}  flotilla:profiles: { p: { id: { secure: x } } }\n`;
    assertProblems(
      read(text),
      /:5:7 clusters.a.role\n.*Move it to flotilla:secrets/,
      /profiles.p.id\n.*Move it/,
      /wave/,
    );
  });

  it("are not quoted if typed as a number in the wrong place", () => {
    assertProblems(read(withCluster("kubeconfig: { secret: 73915528 }")), /^(?!.*73915528).*as a number/);
  });
});

describe("under the engine", () => {
  it("takes the engine's value, and gives no place where the file has another", () => {
    assert.equal(underEngine(withCluster("wave: 2"), { wave: 3 }).cluster.wave, 3);
    assertProblems(
      underEngine(withCluster("role: hubb", "wave: 2"), { role: "hubb", wave: "x" }),
      /^Pulumi.test.yaml:5:13 clusters.a.role/,
      /^clusters.a.wave/,
    );
    assertProblems(underEngine({}, { wave: "x" }), /^clusters.a.wave/);
  });

  it("knows from the file how a value was typed", () => {
    const text = withCluster("nodes: { n: { labels: { a: 1.0, b: 2025-01-02 } } }", "devicePlugin:");
    const labels = { a: 1, b: "2025-01-02 00:00:00 +0000 UTC" };
    const { problems } = underEngine(text, { nodes: { n: { labels } }, devicePlugin: null });
    assert.equal(problems.length, 3);
    assert.deepEqual(problems, read(text).problems);
  });

  it("never quotes a setting that the engine has decrypted", () => {
    const secretKeys = ["flotilla:clusters"];
    const text = withCluster("role: { secure: x }");
    assert.deepEqual(underEngine(text, { role: "hunter2" }, { secretKeys }).problems, read(text).problems);
    assertProblems(
      underEngine(withCluster(), { role: "hunter2" }, { secretKeys }),
      /^clusters\n(?!.*hunter2).*is a secret/,
    );
  });

  it("keeps the names of secrets, and not their values", () => {
    const more = { "flotilla:secrets": '{"db":"hunter2"}', secretKeys: ["flotilla:secrets"] };
    const { sources, stack, problems } = underEngine(withSecrets("{ db: { secure: x } }"), {}, more);
    assert.deepEqual([problems, stack.secretNames], [[], ["db"]]);
    assert.doesNotMatch(JSON.stringify([sources, stack]), /hunter2/);
  });

  it("sees Pulumi ESC, of which offline commands warn", () => {
    const text = `environment: [shared]\n${withCluster()}`;
    assertProblems(read(text), /^warning: .*cannot see Pulumi ESC/);
    assertProblems(underEngine(text, {}));
  });
});
