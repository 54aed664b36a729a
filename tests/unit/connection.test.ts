import assert from "node:assert/strict";
import { connectionTo } from "../../fleet/live/connection";

function kubeconfig(user, cluster = {}) {
  const address = {
    server: "https://127.0.0.1:1",
    "certificate-authority-data": btoa("ca"),
    "tls-server-name": "kubernetes",
  };
  return JSON.stringify({
    "current-context": "c",
    contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
    clusters: [{ name: "c", cluster: { ...address, ...cluster } }],
    users: [{ name: "u", user }],
  });
}

async function essentials(text) {
  const { server, options } = await connectionTo(text);
  const { ca, cert, key, servername, rejectUnauthorized } = options.agent.options;
  return { server, headers: options.headers, ca, cert, key, servername, rejectUnauthorized };
}

describe("connections", () => {
  const users = [{ token: "t" }, { "client-certificate-data": btoa("cert"), "client-key-data": btoa("key") }];
  for (const user of users) {
    it(`reads ${Object.keys(user)[0]} as the Kubernetes library does`, async () => {
      // Any further key leaves the kubeconfig to the library.
      const byLibrary = await essentials(kubeconfig(user, { "disable-compression": false }));
      assert.deepEqual(await essentials(kubeconfig(user)), byLibrary);
    });
  }

  it("runs a credential plugin", async () => {
    const credential = JSON.stringify({ status: { token: "from-plugin" } });
    const exec = { command: process.execPath, args: ["--print", JSON.stringify(credential)] };
    assert.equal((await essentials(kubeconfig({ exec }))).headers.Authorization, "Bearer from-plugin");
  });
});
