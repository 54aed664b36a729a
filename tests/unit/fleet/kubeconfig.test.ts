import assert from "node:assert/strict";
import { join } from "node:path";
import { stringify } from "yaml";
import { findAccess } from "../../../fleet/live/access";
import { accessTo, parseKubeconfig, readKubeconfig } from "../../../fleet/live/kubeconfig";
import { aimedAt } from "../../../fleet/live/requirements";
import { folderWith } from "../../support/offline";

const config = (name, cluster = {}, user = { token: `token-of-${name}` }) => ({
  contexts: [{ name, context: { cluster: name, user: name, namespace: "elsewhere" } }],
  clusters: [{ name, cluster: { server: `https://${name}.invalid`, ...cluster } }],
  users: [{ name, user }],
});

describe("kubeconfigs", () => {
  it("are cut down to one context, so that no other credential reaches the state", () => {
    const { kubeconfig, server } = accessTo("b", [
      parseKubeconfig(config("a"), "a"),
      parseKubeconfig(config("b"), "b"),
    ]);
    assert.equal(server, "https://b.invalid");
    assert.match(kubeconfig, /token-of-b/);
    assert.doesNotMatch(kubeconfig, /token-of-a|elsewhere/);
  });

  it("take a name from the first file that has it", () => {
    const files = [config("a", { server: "https://first.invalid" }), config("a")].map((each) =>
      parseKubeconfig(each, "file"),
    );
    assert.equal(accessTo("a", files).server, "https://first.invalid");
  });

  it("hold their files as data, found beside the kubeconfig", () => {
    const text = stringify(
      config(
        "a",
        { "certificate-authority": "ca.pem", extensions: [] },
        { tokenFile: "token", exec: { command: "./login" } },
      ),
    );
    const folder = folderWith({ config: `\uFEFF${text.replaceAll("\n", "\r\n")}`, "ca.pem": "CA", token: "T\n" });
    const { clusters, users } = JSON.parse(accessTo("a", [readKubeconfig(join(folder, "config"))]).kubeconfig);
    assert.deepEqual(clusters[0].cluster, { server: "https://a.invalid", "certificate-authority-data": btoa("CA") });
    assert.deepEqual(users[0].user, { token: "T", exec: { command: join(folder, "login") } });
  });

  it("come from a file, a secret or another stack, and each failure is reported without its content", async () => {
    const path = join(folderWith({ config: stringify(config("file")) }), "config");
    const clusters = [
      { name: "file", context: "file", kubeconfig: { path } },
      { name: "secret", context: "secret", kubeconfig: { secret: "good" } },
      { name: "output", context: "output", kubeconfig: { stack: "org/infra/prod", output: "kubeconfig" } },
      { name: "typo", context: "flie", kubeconfig: { path } },
      { name: "gone", context: "x", kubeconfig: { path: `${path}-gone` } },
      { name: "garbage", context: "x", kubeconfig: { secret: "bad" } },
    ];
    const { access, problems } = await findAccess(clusters, {
      secret: async (name) => (name === "good" ? stringify(config("secret")) : "users: [hunter2"),
      stackOutput: async () => config("output"),
    });
    assert.deepEqual([...access.keys()].sort(), ["file", "output", "secret"]);
    assert.deepEqual(
      problems.map(({ path }) => path.join(".")),
      ["clusters.typo.context", "clusters.gone.kubeconfig.path", "clusters.garbage.kubeconfig"],
    );
    assert.equal(problems[0].fix, 'Did you mean "file"?');
    assert.doesNotMatch(JSON.stringify(problems), /hunter2/);
  });

  it("keep the plugin's own extension, and no other", () => {
    const extensions = ["minikube", "client.authentication.k8s.io/exec"].map((name) => ({ name, extension: { a: 1 } }));
    const { clusters } = JSON.parse(accessTo("a", [parseKubeconfig(config("a", { extensions }), "a")]).kubeconfig);
    assert.deepEqual(clusters[0].cluster.extensions, [extensions[1]]);
  });

  it("say so when another stack's secret could not be decrypted", async () => {
    const cluster = { name: "a", context: "a", kubeconfig: { stack: "org/infra/prod", output: "kubeconfig" } };
    const [{ cause, fix }] = (await findAccess([cluster], { stackOutput: async () => ({}) })).problems;
    assert.match(`${cause} ${fix}`, /could not decrypt\. Give both stacks the same passphrase/);
  });
});

describe("a command that mends something", () => {
  it("keeps an awkward context and path as one word each", () => {
    const cluster = { context: "it's $& prod", kubeconfig: { path: "~/my configs/a" } };
    assert.equal(
      aimedAt(cluster, "kubectl --context CONTEXT get nodes"),
      `kubectl --context 'it'\\''s $& prod' --kubeconfig ~/'my configs/a' get nodes`,
    );
  });
});
